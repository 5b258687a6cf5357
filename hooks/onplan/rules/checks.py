"""checks: the checks in the task's `onplan` blocks hold.

With `{file: src/a.py, contains: def total}`, a commit whose src/a.py has that text passes, and one without it fails.
`never_adds` and `only_adds` hold for each commit of a task, and the others for the commit that finishes it.
"""

from collections.abc import Iterator
from itertools import islice
from typing import Literal

from onplan.catalog.keys import summary_key
from onplan.checks.evaluator import COMPARE_IT, Evaluator, Failure
from onplan.checks.files import Selection, Snapshot
from onplan.history.records import current_tasks, tie_to
from onplan.plan.contract import Check, Fault
from onplan.plan.model import Task
from onplan.rules.case import Case
from onplan.scope.scope import Scope
from onplan.verdict import Finding

# Where a commit stands in its task. It is "unknown" if the task takes any number of commits, and nothing marks its end.
_Stage = Literal["on the way", "finished", "unknown", "follow-up"]

_MOST_FILES = 10
_STEPS = {
    "contains": "Write the text as the plan has it.",
    "lacks": "Take the text out.",
    "never_adds": "Take the text out of the lines that you add or change.",
    "only_adds": "Put the old lines back as they were, and only add new ones.",
    "same_as": "Make the file an exact copy.",
    "executable": "Set the mode with `git add --chmod=+x`, or clear it with `--chmod=-x`.",
    "lines": "Bring the file within the planned length.",
}


def check(case: Case) -> Iterator[Finding]:
    for scope in case.all_scopes:
        if scope.task.blocks or scope.contract.bad_blocks:
            yield from _check_task(case, scope, _stage(case, scope.task))
    if case.kind == "planning":
        for task in _marked_finished(case):
            yield from _check_task(case, Scope(task, case.change.before, case.change.files), "finished")


def _stage(case: Case, task: Task) -> _Stage:
    if task in case.identity.followed or (case.kind == "follow-up" and not task.is_open_ended):
        return "follow-up"
    if not task.takes_several_commits:
        return "finished"
    state = case.state(task)
    if not task.is_open_ended:
        used = next(subjects for other, subjects in case.identity.attributions if other is task)
        return "finished" if set(used).issuperset(state.unused_subjects()) else "on the way"
    if state.is_marked_finished:
        return "follow-up"
    if _is_marked_finished_after(case, task):
        return "finished"
    return "on the way" if task.can_be_marked_finished else "unknown"


def _marked_finished(case: Case) -> Iterator[Task]:
    """Yield the tasks with blocks that a planning commit marks as finished, where no subject could have."""
    plans = set()
    for path in filter(case.config.is_plan_file, case.change.files):
        plans.add(path)
        plans.update(task.plan for task in case.catalog.lookup(summary_key(path)))  # it may be a plan's summary
    for path in sorted(plans):
        for task in case.catalog.plan(path).tasks:
            is_marked = task.blocks and task.is_open_ended and _is_marked_finished_after(case, task)
            if is_marked and not case.state(task).is_marked_finished:
                yield task


def _is_marked_finished_after(case: Case, task: Task) -> bool:
    """Return True if the task has its tool's summary after this commit, or all its boxes ticked."""
    after = case.catalog.after(case.change.files.values())
    plan = after.plan(task.plan)
    if task.box:
        return any(after.plan(later.plan).is_ticked(later) for later in current_tasks(tie_to(task), after))
    is_ticked = any(other.id == task.id and plan.is_ticked(other) for other in plan.tasks)
    return is_ticked or after.summary_status(task) == "finished"


def _check_task(case: Case, scope: Scope, stage: _Stage) -> Iterator[Finding]:
    evaluator = case.evaluator(scope)
    unmatched = []
    for planned in scope.contract.checks_of("checks"):
        if stage == "on the way" and not planned.is_for_each_commit:
            continue
        selected = evaluator.selection(planned)
        if any(selected.paths()) or any(map(selected.may_come_from, [scope, *case.all_scopes])):
            findings = list(islice(_findings(case, scope, stage, planned, evaluator), _MOST_FILES))
            yield from findings
            if stage == "finished" and not findings:
                yield from _if_idle(case, scope, planned, evaluator)
        elif stage != "follow-up":  # by then, other work may have removed the files
            unmatched.append(selected.unmatched())
    yield from _unheld(case, scope, list(dict.fromkeys(unmatched)))


def _if_idle(case: Case, scope: Scope, planned: Check, evaluator: Evaluator) -> Iterator[Finding]:
    """Report a check on a file that the task was free to make, but that does not exist by its end."""
    if not evaluator.if_idle(planned):
        return
    touched = case.commits.paths_changed_by(case.commits.work_on(scope.task))
    for failure in evaluator.if_idle(planned, touched):
        step = f"If the task is to make that file, make it. If the path is misspelt, {case.stop(scope.task)}"
        finding = Finding("checks", failure.message, step, failure.path, None, scope.task.plan, planned.line)
        yield finding if failure.is_sure else finding._replace(severity="warning")


def _unheld(case: Case, scope: Scope, unmatched: list[Fault]) -> Iterator[Finding]:
    """Report the checks that cannot be run. Where a fault of the plan only warns, that must not let the commit by."""
    task = scope.task
    step = case.cannot_hold(task)
    for fault in unmatched:
        yield Finding("plan", fault.message, step, task.plan, fault.line, task.plan, fault.line)
    faults = [*scope.contract.bad_blocks, *unmatched]
    if faults and case.config.level("plan") != "error":
        message = f"not all the checks of task {task.id} can be run: {faults[0].message}"
        yield Finding("checks", message, step, None, None, task.plan, faults[0].line)


def _findings(case: Case, scope: Scope, stage: _Stage, planned: Check, evaluator: Evaluator) -> Iterator[Finding]:
    failures = evaluator.failures(planned)
    if stage == "follow-up" and not planned.is_for_each_commit:
        failures = _only_new(case, scope, planned, failures)
    for failure in failures:
        if failure.path and case.is_shared(failure.path, scope) and not scope.lists(failure.path):
            continue  # another part of the squash changed it
        step = _next_step(case, scope, planned, failure)
        finding = Finding("checks", failure.message, step, failure.path, failure.line, scope.task.plan, planned.line)
        finding = finding._replace(detail=failure.detail)
        if not failure.is_sure:
            yield finding._replace(help=COMPARE_IT, severity="warning")
        elif stage == "unknown" and not planned.is_for_each_commit:
            yield finding._replace(help="It must pass by the task's last commit. " + step, severity="warning")
        elif _may_be_anothers_doing(case, scope, planned, evaluator.selection(planned), failure):
            step = "Another commit of this squash may have done that. Check that the task's own commits did not."
            yield finding._replace(help=step, severity="warning")
        else:
            yield finding


def _only_new(case: Case, scope: Scope, planned: Check, failures: Iterator[Failure]) -> Iterator[Failure]:
    """Yield the failures that the parent did not have: a follow-up may not break a check, but need not mend one."""
    old: set[str | None] | None = None
    for failure in failures:
        if old is None:
            earlier = case.evaluator(scope, Snapshot(case.change.before, {}))
            old = {known.path for known in earlier.failures(planned)}
        if failure.path not in old:
            yield failure


def _may_be_anothers_doing(case: Case, scope: Scope, planned: Check, selected: Selection, failure: Failure) -> bool:
    """Return True if the failure is in a file that another part of a squash may have changed too."""
    squash = case.identity.squash
    paths = [failure.path] if failure.path else selected.changed()
    if planned.kind == "same_as":
        paths.append(scope.path_of(planned.texts[0]))
    return bool(squash and squash.has_unplanned) or any(case.is_shared(path, scope) for path in paths)


def _next_step(case: Case, scope: Scope, planned: Check, failure: Failure) -> str:
    path = failure.path
    may_change_it = not path or path in case.change.files or scope.allows(path, case.config)
    if path and not may_change_it and (not scope.task.box or scope.forbids(path)):
        return case.only_stop(scope.task)
    return f"{_STEPS[planned.kind]} If the check cannot be met, {case.stop(scope.task)}"

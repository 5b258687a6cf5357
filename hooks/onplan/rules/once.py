"""once: a task has one commit for each subject it plans.

A first "parser: accept tabs" passes; a second fails, unless the first was reverted. So does a merge of two branches
that each did it in their own way.
"""

from collections.abc import Iterator
from itertools import combinations

from onplan.base.errors import ShallowError
from onplan.plan.model import Task
from onplan.rules.case import Case
from onplan.verdict import Finding


def check(case: Case) -> Iterator[Finding]:
    if case.change.merge:
        yield from _check_merge(case)
    if case.identity.doubt:
        return  # it does not have the planned subject, which the rule `subject` reports
    for task, subjects in case.identity.attributions:
        for subject in subjects:
            yield from _check_subject(case, task, subject)


def _check_subject(case: Case, task: Task, subject: str) -> Iterator[Finding]:
    line = task.subjects[subject]
    earlier = case.commits.commit_for(task, subject)
    if earlier and any(step.source == earlier for step in case.identity.undone):
        return  # it is a squash of that commit's revert and the task's redoing
    if earlier and not task.has_fixed_subjects and not _both_hold_work(case, task, earlier):
        return  # such a tool commits its bookkeeping separately, under any subject
    if earlier:
        follow_up = f", or commit it under a subject of its own with the trailer `Plan-Task: {task.id}`"
        step = f"Fold this into that commit{follow_up if case.config.follow_ups else ''}."
        message = f'task {task.id} already has its commit: {earlier[:10]} "{subject}"'
        yield Finding("once", message, step, plan=task.plan, plan_line=line)
    elif case.commits.may_be_cut_off(task):
        unknown = f"it does not show whether task {task.id} already has a commit"
        if case.change.commit:
            raise ShallowError(unknown)
        step = "The check at the push will tell; `git fetch --unshallow` tells now."
        message = f"this clone is shallow: {unknown}"
        yield Finding("once", message, step, plan=task.plan, plan_line=line, severity="warning")


def _both_hold_work(case: Case, task: Task, earlier: str) -> bool:
    """Return True if this change and the earlier commit each change more than the tool's bookkeeping."""
    changed_then = case.commits.paths_changed_by([earlier])
    return not all(map(task.is_bookkeeping, case.change.files)) and not all(map(task.is_bookkeeping, changed_then))


def _check_merge(case: Case) -> Iterator[Finding]:
    """Yield a finding for each planned subject that two sides of the merge have each carried out in their own way."""
    if not case.catalog.plans and not case.config.exists:
        return
    from onplan.history.merges import done_twice  # only a merge needs it

    step = "Revert or drop one of the two on its own branch, and then merge."
    for side, other_side in combinations(case.change.parents, 2):
        for task, subject, (one, other) in done_twice(side, other_side, case.commits.records):
            where = f"on both sides of the merge, in {one[:10]} and {other[:10]}"
            message = f'task {task.id} was carried out {where}: "{subject}"'
            yield Finding("once", message, step, plan=task.plan, plan_line=task.subjects.get(subject, task.line))

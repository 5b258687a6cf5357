"""plan: the plan is readable and consistent in itself.

A task with a file list passes; one without, or with a path both allowed and forbidden, fails. Work on a plan that
has since been cancelled or narrowed where it lands gets a warning.
"""

from collections.abc import Iterable, Iterator
from functools import partial

from onplan.base import limits
from onplan.base.text import first_few
from onplan.catalog.catalog import Catalog
from onplan.catalog.consistency import plan_faults, task_faults
from onplan.change import FileChange
from onplan.config import CONFIG_PATH, ConfigError, parse_config
from onplan.history.state import is_met_by_row
from onplan.plan.contract import Fault
from onplan.plan.model import Task
from onplan.rules.case import Case
from onplan.verdict import Finding, Severity


def check(case: Case) -> Iterator[Finding]:
    if case.kind in ("planning", "exempt"):
        yield from _check_changed_plans(case)
    elif case.kind == "unplanned":
        for plan in case.catalog.unreadable_plans():
            if plan.faults[0].level == "error":  # its task might have been this commit's
                yield as_finding(plan.faults[0], plan.path, "warning")._replace(help=case.only_stop())
    for task in case.tasks:
        yield from _check_task(case, task)
    if case.change.merge or case.placement.target:
        yield from _check_landing(case)


def _check_landing(case: Case) -> Iterator[Finding]:
    """Warn of work on a task that has been cancelled or narrowed where it lands."""
    from onplan.history.merges import outdated_by_merge, outdated_work  # a commit that is being made does without it

    target = case.placement.target
    if target and not case.change.merge:
        branch = target.name
        outdated = iter(outdated_work(case.change, case.tasks, case.catalog, target.tip, case.commits.records))
    else:
        branch = "the branch that it is merged into"
        outdated = outdated_by_merge(case.change, case.commits.records)
    for work in outdated:
        task = work.task
        what = f"commit {work.commit[:10]}" if work.commit else "the commit"
        if work.withdrawn is None:
            message = f"{what} is for task {task.id}, which {branch} has since cancelled"
        else:
            message = f"{what} changes {first_few(work.withdrawn)}, which {branch} has since taken off task {task.id}"
        step = "Ask whoever plans the work whether it is still wanted."
        yield Finding("plan", message, step, plan=task.plan, plan_line=task.line, severity="warning")


def _check_task(case: Case, task: Task) -> Iterator[Finding]:
    """Report the faults that keep a commit from being held to its task."""
    contract = task.contract
    for fault in task_faults(task, case.config):
        if fault.level == "error" or not contract.is_readable:
            yield as_finding(fault, task.plan)._replace(help=case.cannot_hold(task), severity="error")
    # The other dialects mix prose into their lists; there, a scope finding names the entries it could not read.
    if task.has_exact_list or not contract.is_readable:
        for fault in case.unread_entries(task):
            yield as_finding(fault, task.plan, "warning")._replace(help=case.only_stop(task))


def _check_changed_plans(case: Case) -> Iterator[Finding]:
    after = case.catalog.after(case.change.files.values())
    if all(case.catalog.reads_the_same(path, after) for path in case.change.files):
        return
    for file in case.change.files.values():
        for fault in _new_faults(case, file, after):
            yield as_finding(fault, file.path, "error" if fault.level == "error" else "warning")
    yield from _lost_dependencies(case, after)


def _lost_dependencies(case: Case, after: Catalog) -> Iterator[Finding]:
    """Warn of each open task, in a plan that the commit leaves alone, whose dependency the commit takes away."""
    changed = case.change.files
    dependent = [path for path in after.plans_with_dependencies() if path not in changed]
    if not dependent or _task_ids(case.catalog, changed) <= _task_ids(after, changed):
        return
    for path in dependent:
        for task in after.plan(path).tasks:
            yield from _dependencies_lost_by(case, task, after)


def _task_ids(catalog: Catalog, paths: Iterable[str]) -> set[str]:
    return {task.id for path in paths for task in catalog.plan(path).tasks}


def _dependencies_lost_by(case: Case, task: Task, after: Catalog) -> Iterator[Finding]:
    for name, line in task.contract.depends_on.items():
        lost = [] if after.depended_on(name, task) else case.catalog.depended_on(name, task)
        if lost and not _is_met(case, name, lost[0], task) and not case.commits.has_commit(task):
            problem = f"task {task.id} depends on {name}, but the commit removes task {lost[0].id}"
            fault = Fault(problem, "Name the task that takes its place, or drop the dependency.", line, "warning")
            yield as_finding(fault, task.plan)


def _is_met(case: Case, name: str, removed: Task, dependent: Task) -> bool:
    """Return True if the dependent need not wait for a removed task, and will not be refused for lack of it."""
    if name in dependent.contract.loosely_named:
        return case.commits.has_commit(removed)
    return is_met_by_row(name, dependent, case.commits)


def _new_faults(case: Case, file: FileChange, after: Catalog) -> list[Fault]:
    """Return the faults that the commit brings into a plan. An old one must not block ticking a box."""
    plan = after.plan(file.path)
    source = file.moved_from
    is_only_moved = source and source.old == file.new
    if is_only_moved:
        return []
    has_row = partial(is_met_by_row, commits=case.commits)
    # The task of a plain plan binds no commit until one names it, so its faults can wait until then.
    found = plan_faults(plan, after, case.config, has_row) if plan.governs else plan.faults
    faults = [fault for fault in found if fault.level != "advice"]
    if not faults:
        return []
    earlier = case.catalog.plan(source.path if source else file.path)
    known = {fault.message for fault in plan_faults(earlier, case.catalog, case.config, has_row)}
    return [fault for fault in faults if fault.message not in known]


def config_findings(case: Case) -> Iterator[Finding]:
    """Yield the errors of a commit that breaks or removes the config. No preset or waiver softens these.

    A broken config stops all later checks, and a removed one drops the team's rules.
    """
    change = case.change
    file = change.files.get(CONFIG_PATH)
    if not file or (change.merge and CONFIG_PATH not in change.merge.differing):
        return
    if not file.new or not file.new.is_file:
        yield Finding("plan", f"the commit removes {CONFIG_PATH}", "Keep the file in the commit.", CONFIG_PATH)
        return
    try:
        parse_config(change.before.blobs.read(file.new.oid, limits.CONFIG_BYTES))
    except ConfigError as error:
        for fault in error.faults:
            message = f"{CONFIG_PATH}:{fault.line}: {fault.reason}"
            step = "Upgrade onplan first." if error.needs_upgrade else "Correct the config and stage it again."
            yield Finding("plan", message, step, CONFIG_PATH, fault.line)


def as_finding(fault: Fault, plan: str, severity: Severity = "error") -> Finding:
    """Return a plan's fault as a finding. `severity` is the most it can be: a fault that only warns stays a warning."""
    severity = "warning" if fault.level in ("warning", "advice") else severity
    return Finding("plan", fault.message, fault.fix, plan, fault.line, plan, fault.line, severity)

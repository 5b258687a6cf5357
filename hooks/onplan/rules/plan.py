"""plan: the plan is readable and consistent in itself.

A task with a file list passes; one without, or with a path both allowed and forbidden, fails.
"""

from collections.abc import Callable, Iterator

from onplan.base import limits
from onplan.catalog.catalog import Catalog
from onplan.catalog.consistency import relation_faults, task_faults
from onplan.config import CONFIG_PATH, Config, ConfigError, parse_config
from onplan.plan.model import Fault, Plan
from onplan.rules.case import WORK, Case, Rule
from onplan.verdict import Finding, Severity


def check(case: Case) -> Iterator[Finding]:
    if case.kind in ("planning", "exempt"):
        yield from _check_touched_plans(case)
    elif case.kind == "unplanned":
        unreadable = (plan for plan in case.catalog.unreadable_plans() if plan.faults[0].level == "error")
        for plan in unreadable:  # its task might have been this commit's
            yield as_finding(plan.faults[0], plan.path, "warning")._replace(help=case.only_stop)
    for scope in case.scopes:
        task, contract = scope.task, scope.contract
        for fault in task_faults(task, case.config):
            if fault.level == "error" or not contract.is_readable:
                step = "The commit cannot be held to this plan as it stands. " + case.only_stop
                yield as_finding(fault, task.plan)._replace(help=step, severity="error")
        # The other dialects mix prose into their lists; there, a scope finding names the entries it could not read.
        if task.dialect.has_exact_lists or not contract.is_readable:
            yield from (
                as_finding(fault, task.plan, "warning")._replace(help=case.only_stop) for fault in contract.unread
            )


def config_findings(case: Case) -> Iterator[Finding]:
    """Errors under every preset: a broken config stops all later checks, and a removed one drops the team's rules."""
    change, file = case.change, case.change.files.get(CONFIG_PATH)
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
            yield Finding("plan", message, "Correct the config and stage it again.", CONFIG_PATH, fault.line)


def _check_touched_plans(case: Case) -> Iterator[Finding]:
    """Only the faults that the commit brings in, so that an old one does not block ticking a box."""
    is_logged = case.task_commits.is_met_by_row
    after = case.catalog.after(case.change.files.values())
    if all(case.catalog.reads_the_same(path, after) for path in case.change.files):
        return
    for path, file in case.change.files.items():
        plan = after.plan(path)
        found = plan_faults(plan, after, case.config, is_logged) if plan.governs or not plan.tasks else ()
        if faults := [fault for fault in found if fault.level != "advice"]:
            earlier = case.catalog.plan(file.moved_from.path if file.moved_from else path)
            known = [fault.message for fault in plan_faults(earlier, case.catalog, case.config, is_logged)]
            if file.moved_from and file.moved_from.old == file.new:
                continue
            for fault in (fault for fault in faults if fault.message not in known):
                yield as_finding(fault, path, "error" if fault.level == "error" else "warning")


def plan_faults(plan: Plan, catalog: Catalog, config: Config, is_logged: Callable[[str], bool]) -> Iterator[Fault]:
    yield from plan.faults
    sharing = catalog.with_subjects([subject for task in plan.tasks for subject in task.subjects])
    for task in plan.tasks:
        yield from task_faults(task, config)
        yield from task.contract.unread
        yield from relation_faults(task, catalog, sharing, is_logged)


def as_finding(fault: Fault, plan: str, severity: Severity = "error") -> Finding:
    """`severity` is the most it can be: a fault that is only a warning stays one."""
    severity = "warning" if fault.level in ("warning", "advice") else severity
    return Finding("plan", fault.message, fault.fix, plan, fault.line, plan, fault.line, severity)


RULE = Rule(check, (*WORK, "planning", "exempt", "unplanned"))

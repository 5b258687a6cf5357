"""scope: every changed path is on the list.

With `Modify: src/a.py`, changing src/a.py passes; also deleting src/b.py fails.
"""

from collections.abc import Iterator

from onplan.base.paths import name_of
from onplan.change import FileChange, ReplayDiff
from onplan.rules.case import PAST_TENSE, REPLAYED, WORK, Case, Rule
from onplan.scope.scope import Scope
from onplan.verdict import Finding, Severity


def check(case: Case) -> Iterator[Finding]:
    if case.change.merge:
        yield from _check_merge(case, case.change.merge)
        return
    if case.kind in REPLAYED and case.identity.replayed:
        for path in sorted(case.identity.replayed.conflicts):
            step = f"Check that it holds the {case.kind} and nothing else."
            yield Finding("scope", f"{path} had a conflict", step, path, severity="warning")
    if not case.scopes or not all(scope.contract.is_readable for scope in case.scopes):
        return  # the plan rule says why there is no list to hold the commit to
    first = case.scopes[0]
    severity: Severity = "warning" if first.task.dialect.is_hint else "error"
    for path, file in case.change.files.items():
        if any(scope.allows(path, case.config) for scope in case.listing(path)):
            continue
        is_lost_record = _is_lost_record(case, file)
        if not is_lost_record and (allowing := [s for s in case.all_scopes if s.allows(path, case.config)]):
            yield from _check_grant(case, path, allowing)
            continue
        if case.holds_tasks(path):
            continue  # a changed plan is for plan-edit to judge
        task, line = first.task, first.contract.list_line
        problem = "records may only be added, changed or moved" if is_lost_record else "is not on the task's file list"
        for scope in case.scopes:
            if forbidden := scope.forbids(path):
                task, line, problem = scope.task, forbidden.line, "the plan says not to touch it"
        message = f"{path} is {_how(file)}, but {problem}"
        if unread := ", ".join(str(fault.line) for fault in first.contract.unread[:5]):
            message += f" (the list's entry on line {unread} could not be understood)"
        yield Finding("scope", message, case.leave_out(path), path, None, task.plan, line, severity)


def _check_grant(case: Case, path: str, allowing: list[Scope]) -> Iterator[Finding]:
    """Reading a file out of a sentence is a guess, so a reviewer is shown where it was read."""
    if all(steps := [scope.sole_step(path, case.config) for scope in allowing]) and steps[0]:
        message = f"{path} is not on the task's file list; it passes because the task's text says to change it"
        step = "Keep it, if that is what the plan's line means."
        yield Finding(
            "scope", message, step, path, None, allowing[0].task.plan, steps[0].line, "warning", is_granted=True
        )


def _is_lost_record(case: Case, file: FileChange) -> bool:
    """Bookkeeping that is deleted, unplanned, and nowhere else under its name. A hidden file is a tool's scratch."""
    path, name = file.path, name_of(file.path)
    if file.new or name.startswith(".") or path in case.config.allow:
        return False
    if not any(s.is_bookkeeping(path) for s in case.all_scopes) or case.listing(path):
        return False
    return not file.moved_to and not any(name_of(new) == name for new, f in case.change.files.items() if not f.old)


def _how(file: FileChange) -> str:
    if file.moved_to:
        return f"renamed to {file.moved_to}"
    if file.moved_from:
        return f"renamed from {file.moved_from.path}"
    if file.old and file.new and file.old.oid == file.new.oid:
        return "given another mode"
    return PAST_TENSE[file.action]


def _check_merge(case: Case, review: ReplayDiff) -> Iterator[Finding]:
    for path in review.differing:
        if path == case.config.log_path or path in case.config.allow:
            continue
        if review.is_certain and path not in review.conflicts:
            step = "Redo the merge without this change; it belongs in a task's commit."
            yield Finding("scope", f"{path} differs from git's own merge of the parents", step, path)
        else:
            why = "had a conflict" if review.is_certain else "differs from every parent; git 2.39 could say more"
            step = "Check that it holds the two sides' changes and nothing else."
            yield Finding("scope", f"{path} {why}", step, path, severity="warning")


RULE = Rule(check, (*WORK, *REPLAYED, "merge"), needs_a_list=True)

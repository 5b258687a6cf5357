"""scope: every changed path is on the list.

With `Modify: src/a.py`, changing src/a.py passes; also deleting src/b.py fails.
"""

from collections.abc import Iterator

from onplan.base.paths import name_of
from onplan.change import FileChange, ReplayDiff
from onplan.rules.cards import is_card, replans
from onplan.rules.case import PAST_TENSE, Case, git_command
from onplan.rules.line_limit import is_mended_by_merge
from onplan.scope.scope import Scope
from onplan.verdict import Finding


def check(case: Case) -> Iterator[Finding]:
    if case.change.merge:
        yield from _check_merge(case, case.change.merge)
        return
    if replay := case.trusted_replay:
        for path in sorted(replay.conflicts):
            step = f"Check that it has the {'revert' if case.identity.undone else 'backport'} and nothing else."
            yield Finding("scope", f"{path} had a conflict", step, path, severity="warning")
    if case.kind == "backport" and case.branches.is_left_to_server(None):
        message = "this clone cannot see the default branch, so it cannot tell whether that has the copied commit"
        yield Finding("scope", message, "The server will tell.", severity="warning")
    if not case.scopes or not all(scope.contract.is_readable for scope in case.scopes):
        return  # the plan rule says why there is no list to hold the commit to
    if findings := list(unlisted(case)):
        from onplan.rules.strays import with_companions_and_offers

        yield from with_companions_and_offers(case, findings)


def unlisted(case: Case) -> Iterator[Finding]:
    """Yield a finding for each changed file, but a plan, that the commit's tasks do not surely allow."""
    for file in case.change.files.values():
        yield from _check_file(case, file)


def _check_file(case: Case, file: FileChange) -> Iterator[Finding]:
    path = file.path
    if case.is_granted_by_squash(path) or any(scope.allows(path, case.config) for scope in case.listing(path)):
        return
    if case.has_free_files:
        if any(scope.forbids(path) for scope in case.forbidding):
            yield _stray(case, file, "")
        return
    if _is_lost_bookkeeping(case, file):
        problem = "records may only be added, changed or moved"
    elif is_card(case, path) and path not in case.config.allow and replans(case, file):
        problem = "what another card plans is not this task's to change"
    elif allowing := [scope for scope in case.all_scopes if scope.allows(path, case.config)]:
        yield from _check_grant(case, path, allowing)
        return
    else:
        problem = "is not on the task's file list"
    if not case.holds_tasks(path):  # a changed plan is for plan-edit to judge
        yield _stray(case, file, problem)


def _stray(case: Case, file: FileChange, problem: str) -> Finding:
    """Return the finding for a path that no task allows. It points at the line that forbids it, or else at the list."""
    first = case.scopes[0]
    forbidder = None
    line = first.contract.list_line
    for scope in case.scopes:
        if forbidden := scope.forbids(file.path):
            forbidder = scope.task
            line = forbidden.line
            problem = "the plan says not to touch it"
    message = f"{file.path} is {_how(file)}, but {problem}"
    if unread := ", ".join(str(fault.line) for fault in case.unread_entries(first.task)[:5]):
        message += f" (the list's entry on line {unread} could not be understood)"
    step = case.leave_out(file.path, forbidder)
    finding = Finding("scope", message, step, file.path, None, (forbidder or first.task).plan, line, is_stray=True)
    if case.identity.squash and case.identity.squash.has_unplanned:
        message += "; it may be from an unplanned commit of the squash"
        return finding._replace(message=message, severity="warning")
    if forbidder and forbidder.box:
        return finding
    is_binding = all(case.state(scope.task).is_list_binding for scope in case.all_scopes)
    if is_binding:
        return finding
    if not forbidder:
        step = "The list only hints, so keep the change if the task needs it."
    return finding._replace(severity="warning", help=step)


def _check_grant(case: Case, path: str, allowing: list[Scope]) -> Iterator[Finding]:
    """Warn of a path that only a step's sentence allows. Reading it there is a guess, which a reviewer should see."""
    grants = [scope.sole_step(path, case.config) for scope in allowing]
    if grants[0] and all(grants):
        message = f"{path} is not on the task's file list; it passes because the task's text says to change it"
        step = "Keep it, if that is what the plan's line means."
        plan = allowing[0].task.plan
        yield Finding("scope", message, step, path, None, plan, grants[0].line, "warning", is_granted=True)


def _is_lost_bookkeeping(case: Case, file: FileChange) -> bool:
    """Return True for a tool's bookkeeping that is deleted though no task lists it, and not just moved elsewhere."""
    name = name_of(file.path)
    is_scratch_file = name.startswith(".")
    if file.new or is_scratch_file or file.path in case.config.allow:
        return False
    if not any(scope.task.is_bookkeeping(file.path) for scope in case.all_scopes) or case.listing(file.path):
        return False
    created = (other.path for other in case.change.files.values() if not other.old)
    return not file.moved_to and name not in map(name_of, created)


def _how(file: FileChange) -> str:
    """Return what happened to the file, to follow "PATH is"."""
    if file.moved_to:
        return f"renamed to {file.moved_to}"
    if file.moved_from:
        return f"renamed from {file.moved_from.path}"
    if file.old and file.new and file.old.oid == file.new.oid:
        return "given another mode"
    return PAST_TENSE[file.action]


def _check_merge(case: Case, merge: ReplayDiff) -> Iterator[Finding]:
    """A merge may hold only what git's own merge does, except where git had a conflict."""
    from onplan.history.merges import carried_from_plans  # only a merge needs it

    carried = {found.path: found for found in carried_from_plans(case.change, case.history, case.catalog)}
    for path in sorted({*merge.differing, *merge.conflicts, *carried}):
        if case.is_log(path) or path in case.config.allow:
            continue
        if path in carried:
            yield from _check_carried(case, *carried[path])
        elif why := _why_a_merge_may_differ(case, merge, path):
            step = "Check that it has the two sides' changes and nothing else."
            yield Finding("scope", f"{path} {why}", step, path, severity="warning")
        else:
            step = "Redo the merge without this change; it belongs in a task's commit."
            yield Finding("scope", f"{path} differs from git's own merge of the parents", step, path)


def _why_a_merge_may_differ(case: Case, merge: ReplayDiff, path: str) -> str | None:
    if not merge.is_certain:
        return "differs from every parent; git 2.39 could say more"
    if path in merge.conflicts:
        return "had a conflict"
    if path in merge.expected_lines and is_mended_by_merge(case, path, merge.expected_lines[path]):
        return "was shortened, since git's own merge takes it over the line limit"
    return None


def _check_carried(case: Case, source: str, path: str, parent: str) -> Iterator[Finding]:
    kept = case.history.tree(parent).entry(path)
    if case.change.new_entry(path) != kept:
        message = f"the merge carries a change to the plan path {source} into {path}, which git took for its new name"
        command = git_command(["checkout", parent[:10]] if kept else ["rm", "-f"], path)
        yield Finding("scope", message, f"Redo the merge, and run `{command}` before you commit it.", path)

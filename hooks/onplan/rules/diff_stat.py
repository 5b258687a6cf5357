"""diff-stat: every required path changed in the planned way, and the plan's numbers hold.

With `Create: src/a.py (+3)`, a new file of three lines passes; four lines, or no such file, fails.
"""

from collections.abc import Iterator

from onplan.base.text import counted
from onplan.change import Change, FileChange
from onplan.plan.model import Listed, Number, Quantity
from onplan.rules.case import PAST_TENSE, Case, Rule
from onplan.scope.scope import Scope
from onplan.verdict import Finding

_UNITS = {"added": "added line", "removed": "removed line", "changed": "changed line", "files": "changed file"}


def check(case: Case) -> Iterator[Finding]:
    for scope in case.scopes:
        if not scope.contract.is_readable:
            continue
        reported = set()
        for listed in scope.files:
            if problem := _departure(case, scope, listed):
                reported.add(listed.path)
                step = f"Make and stage the planned change. If the plan does not fit the code, {case.stop(scope.task)}"
                yield Finding("diff-stat", problem, step, listed.path, None, scope.task.plan, listed.line)
        wrong_by_path: dict[str | None, list[Number]] = {}
        for number in numbers_to_hold(case, scope):
            if number.path not in reported and not _holds(case, number):
                wrong_by_path.setdefault(number.path, []).append(number)
        for path, wrong in wrong_by_path.items():
            yield _wrong_numbers(case, scope, path, wrong)


def _departure(case: Case, scope: Scope, listed: Listed) -> str | None:
    """Return, in words, how the commit departs from one entry of the list, or None if it does not."""
    file = case.change.files.get(listed.path)
    if not case.is_finished_state(scope) or case.is_shared(listed.path, scope):
        is_wrong = _departs_from_part(case, scope, listed, file)
    else:
        is_wrong = _departs_from_whole(case, listed, file)
    if not is_wrong:
        return None
    actual = PAST_TENSE[file.action] if file else "unchanged"
    return f"{listed.path} is {actual}, but the plan has it {PAST_TENSE[listed.action]}"


def _departs_from_whole(case: Case, listed: Listed, file: FileChange | None) -> bool:
    """Judge an entry for which this commit is all of the work."""
    if not listed.required:
        return False
    if not file:
        is_in_place = listed.given and case.given.entry(listed.given) == case.change.before.entry(listed.path)
        return not is_in_place
    starts_the_log = file.action == "create" and case.is_log(listed.path)
    return listed.action not in ("any", file.action) and not starts_the_log


def _departs_from_part(case: Case, scope: Scope, listed: Listed, file: FileChange | None) -> bool:
    """Judge an entry that other commits of the task, or other tasks of a squash, may change as well."""
    if file:
        is_alone = len(case.scopes) == 1 and scope.task.takes_several_commits and not case.is_shared(file.path, scope)
        return is_alone and file.action == "delete" and listed.action in ("create", "modify")
    # Within a squash one task may delete what another created, but a modified file must show.
    must_show = (
        listed.action == "modify" and case.is_finished_state(scope) and not case.is_granted_by_squash(listed.path)
    )
    return must_show and _departs_from_whole(case, listed, file)


def numbers_to_hold(case: Case, scope: Scope) -> list[Number]:
    """Return the task's numbers that this commit can be held to. In a squash, only those of its own files can."""
    if not case.is_finished_state(scope) or not scope.contract.numbers:
        return []
    squash = case.identity.squash
    if len(case.all_scopes) == 1 and not (squash and squash.granted):
        return scope.numbers
    return [number for number in scope.numbers if number.path and not case.is_shared(number.path, scope)]


def measured(change: Change, what: Quantity, path: str | None) -> int:
    """Return what the change really has, for one path or, with None, as a whole."""
    if what == "files":
        return sum(not file.moved_to for file in change.files.values())
    if what == "lines":
        entry = change.new_entry(path) if path else None
        return change.before.blobs.measure(entry.oid).newlines if entry and entry.is_file else 0
    files = [change.files.get(path)] if path else list(change.files.values())
    return sum(_line_count(change, file, what) for file in files if file)


def _line_count(change: Change, file: FileChange, what: Quantity) -> int:
    added, removed = change.line_counts(file)
    return {"added": added, "removed": removed, "changed": added + removed}[what]


def _holds(case: Case, number: Number) -> bool:
    actual = measured(case.change, number.what, number.path)
    excess = actual - number.value if number.is_ceiling else abs(actual - number.value)
    tolerance = 0 if number.what == "files" else case.config.tolerance
    return excess <= tolerance or _holds_without_rename(case.change, number)


def _holds_without_rename(change: Change, number: Number) -> bool:
    """A plan may count a new file whole, though git pairs it with a deleted one."""
    file = change.files.get(number.path) if number.path else None
    if not file or not (file.moved_from or file.moved_to) or number.what == "lines":
        return False
    return number.value == _line_count(change, FileChange(file.path, file.old, file.new), number.what)


def _wrong_numbers(case: Case, scope: Scope, path: str | None, wrong: list[Number]) -> Finding:
    wrong = [number for number in wrong if number.what != "changed"] or wrong  # a sum adds nothing to its parts
    found = " and ".join(counted(measured(case.change, n.what, path), _UNITS.get(n.what, "line")) for n in wrong)
    planned = " and ".join(f"at most {n.value}" if n.is_ceiling else str(n.value) for n in wrong)
    message = f"{path or 'the commit'} has {found}, but the plan says {planned}"
    step = f"Compare your change with the plan's steps. If the plan does not fit the code, {case.stop(scope.task)}"
    return Finding("diff-stat", message, step, path, None, scope.task.plan, wrong[0].line)


RULE = Rule(check, ("task",), needs_a_list=True)

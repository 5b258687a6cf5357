"""diff-stat: every required path changed in the planned way, and the plan's numbers hold.

With `Create: src/a.py (+3)`, a new file of three lines passes; four lines, or no such file, fails. `stat_table` is
the table of planned against actual changes that a report shows beside such a finding.
"""

from collections.abc import Iterator
from typing import NamedTuple

from onplan.base.text import counted
from onplan.change import Change, Entry, EntryAt, FileChange, Tree, settings_above
from onplan.checks.evaluator import planned_length
from onplan.config import Config
from onplan.plan.contract import Check, Listed, Number, Quantity
from onplan.rules.case import PAST_TENSE, Case
from onplan.scope.scope import Scope
from onplan.verdict import Finding, StatRow

IS_IGNORED = "git ignores {}, so no commit shows whether it is as planned"
UNITS = {"added": "added line", "removed": "removed line", "changed": "changed line", "files": "changed file"}
_FORMS = {"added": "+{}", "removed": "-{}", "changed": "{} changed", "files": "{} files"}
_TOTALS: tuple[Quantity, ...] = ("files", "added", "removed")


class _WrongFigure(NamedTuple):
    """A figure of the plan that the commit does not meet, with both in words."""

    path: str | None
    found: str
    planned: str
    line: int
    is_sum: bool = False


def starts_as_planned(listed: Listed, exists: bool) -> bool:
    """Return True if a file that is there before the work, or is not, can be changed as its entry says."""
    if listed.action == "any":
        return True
    return exists != (listed.action == "create")


def ends_as_planned(listed: Listed, file: FileChange) -> bool:
    """Return True if the work on a file leaves it as its entry says: gone, or there and changed."""
    if listed.action == "delete":
        return file.new is None
    return file.new != file.old and (file.new is not None or listed.action == "any")


def is_in_place(listed: Listed, entry: Entry | None, given: Tree) -> bool:
    """Return True if a file needs no work, since it is the copy that the entry asks for."""
    return bool(listed.given and given.entry(listed.given) == entry)


def admits(number: Number, actual: int, config: Config) -> bool:
    """Return True if a figure of the plan holds for the actual count."""
    excess = actual - number.value if number.is_ceiling else abs(actual - number.value)
    return excess <= (0 if number.what == "files" else config.tolerance)


def quantity(what: Quantity, added: int, removed: int) -> int:
    """Return the count of lines that a figure of this kind is about."""
    return {"added": added, "removed": removed, "changed": added + removed}[what]


def check(case: Case) -> Iterator[Finding]:
    for scope in case.scopes:
        if not scope.contract.is_readable:
            continue
        departures = {listed: problem for listed in scope.files if (problem := _departure(case, scope, listed))}
        absent = [listed.path for listed in departures if not case.change.old_entry(listed.path)]
        absent = [path for path in absent if path not in case.change.files]
        ignored = ignored_among(absent, scope, case.change.new_entry)
        for listed, problem in departures.items():
            step = f"Make and stage the planned change. If the plan does not fit the code, {case.stop(scope.task)}"
            finding = Finding("diff-stat", problem, step, listed.path, None, scope.task.plan, listed.line)
            if listed.path in ignored:
                step = "If it is meant to be committed, mend the pattern in `.gitignore`."
                finding = finding._replace(message=IS_IGNORED.format(listed.path), help=step, severity="warning")
            yield finding
        reported = {listed.path for listed in departures}
        yield from (finding for finding in wrong_figures(case, scope) if finding.path not in reported)


def wrong_figures(case: Case, scope: Scope) -> Iterator[Finding]:
    """Yield a finding for each path, and for the whole commit, whose planned figures the commit does not meet."""
    wrong_by_path: dict[str | None, list[_WrongFigure]] = {}
    for wrong in (*_wrong_numbers(case, scope), *_wrong_lengths(case, scope)):
        wrong_by_path.setdefault(wrong.path, []).append(wrong)
    for figures in wrong_by_path.values():
        yield _as_finding(case, scope, figures)


def ignored_among(paths: list[str], scope: Scope, entry_after: EntryAt) -> set[str]:
    """Return the paths that git ignores. A task's own change to a `.gitignore` counts only if its plan lists that."""

    def entry_at(path: str) -> Entry | None:
        return entry_after(path) if scope.entry_for(path) else scope.tree.entry(path)

    files = settings_above(paths, ".gitignore", entry_at, scope.tree.blobs)
    return scope.tree.blobs.ignored(paths, files) if files else set()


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
        return not is_in_place(listed, case.change.before.entry(listed.path), case.given)
    if file.action == "create" and case.is_log(listed.path):
        return False  # whichever task comes first starts the log
    return not starts_as_planned(listed, file.old is not None) or not ends_as_planned(listed, file)


def _departs_from_part(case: Case, scope: Scope, listed: Listed, file: FileChange | None) -> bool:
    """Judge an entry that other commits of the task, or other tasks of a squash, may change as well."""
    if file:
        is_alone = len(case.scopes) == 1 and scope.task.takes_several_commits and not case.is_shared(file.path, scope)
        return is_alone and file.action == "delete" and listed.action in ("create", "modify")
    # Within a squash one task may delete what another created, but a modified file must show.
    if listed.action != "modify" or not case.is_finished_state(scope) or case.is_granted_by_squash(listed.path):
        return False
    return _departs_from_whole(case, listed, file)


def _numbers_to_hold(case: Case, scope: Scope) -> list[Number]:
    """Return the task's numbers that this commit can be held to. In a squash, only those of its own files can."""
    if not case.is_finished_state(scope) or not scope.contract.numbers:
        return []
    squash = case.identity.squash
    if len(case.all_scopes) == 1 and not (squash and squash.granted):
        return scope.numbers
    return [number for number in scope.numbers if number.path and not case.is_shared(number.path, scope)]


def _lengths_to_hold(case: Case, scope: Scope) -> list[tuple[str, Check]]:
    """Return the lengths of files, from the plan's prose, that this commit can be held to, each after its path."""
    lengths = scope.lengths if case.is_finished_state(scope) else []
    return [(path, length) for path, length in lengths if not case.is_shared(path, scope)]


def _measured(change: Change, what: Quantity, path: str | None) -> int:
    """Return what the change really has, for one path or, with None, as a whole."""
    if what == "files":
        return sum(not file.moved_to for file in change.files.values())
    files = [change.files.get(path)] if path else list(change.files.values())
    return sum(quantity(what, *change.line_counts(file)) for file in files if file)


def _holds_without_rename(change: Change, number: Number) -> bool:
    """Return True if the figure is right for a new or deleted file counted whole, though git sees a rename."""
    file = change.files.get(number.path) if number.path else None
    if not file or not (file.moved_from or file.moved_to):
        return False
    unpaired = FileChange(file.path, file.old, file.new)
    return number.value == quantity(number.what, *change.line_counts(unpaired))


def _wrong_numbers(case: Case, scope: Scope) -> Iterator[_WrongFigure]:
    for number in _numbers_to_hold(case, scope):
        actual = _measured(case.change, number.what, number.path)
        if not admits(number, actual, case.config) and not _holds_without_rename(case.change, number):
            found = counted(actual, UNITS[number.what])
            planned = f"at most {number.value}" if number.is_ceiling else str(number.value)
            yield _WrongFigure(number.path, found, planned, number.line, is_sum=number.what == "changed")


def _wrong_lengths(case: Case, scope: Scope) -> Iterator[_WrongFigure]:
    for path, length in _lengths_to_hold(case, scope):
        evaluator = case.evaluator(scope)
        if any(evaluator.failures(length.widened(case.config.tolerance))):
            found = counted(evaluator.length(length, path), "line")
            yield _WrongFigure(path, found, planned_length(length), length.line)


def _as_finding(case: Case, scope: Scope, wrong: list[_WrongFigure]) -> Finding:
    """Return one finding for all the wrong figures of a path, or of the whole commit."""
    wrong = [figure for figure in wrong if not figure.is_sum] or wrong  # a sum adds nothing to its parts
    found = " and ".join(figure.found for figure in wrong)
    planned = " and ".join(figure.planned for figure in wrong)
    message = f"{wrong[0].path or 'the commit'} has {found}, but the plan says {planned}"
    step = f"Compare your change with the plan's steps. If the plan does not fit the code, {case.stop(scope.task)}"
    return Finding("diff-stat", message, step, wrong[0].path, None, scope.task.plan, wrong[0].line)


def stat_table(case: Case, findings: list[Finding]) -> list[StatRow]:
    """Return a row for each path that the tasks require or the commit changes, and one for any planned totals."""
    change = case.change
    planned = _planned(case)
    wrong = {f.path for f in findings if f.rule in ("diff-stat", "scope") and not f.is_granted}
    lengths = {}  # the planned and the actual one, of each file that the plan gives a length
    for scope in case.scopes:
        for path, length in _lengths_to_hold(case, scope):
            lengths[path] = (planned_length(length), case.evaluator(scope).length(length, path))
    rows = []
    for path in sorted({*filter(None, planned), *lengths, *change.files}):
        words = planned.get(path, [])
        actual = _actual(change, path)
        if path in lengths:
            words.append(f"{lengths[path][0]} long")
            actual += f" {lengths[path][1]} long"
        if not words:
            words.append("not listed" if path in wrong else "allowed")
        rows.append(StatRow(path, " ".join(words), actual, path not in wrong))
    if None in planned:
        totals = (_FORMS[what].format(_measured(change, what, None)) for what in _TOTALS)
        rows.append(StatRow("(total)", " ".join(planned[None]), " ".join(totals), None not in wrong))
    return rows


def _planned(case: Case) -> dict[str | None, list[str]]:
    """Return what is planned, in a few words, for each path; under None, for the commit as a whole."""
    planned: dict[str | None, list[str]] = {}
    for scope in case.scopes:
        for listed in scope.files:
            if listed.path in case.change.files or (listed.required and not scope.task.takes_several_commits):
                planned.setdefault(listed.path, [_planned_action(listed)])
        numbers = _numbers_to_hold(case, scope)
        has_both_sides = {number.path for number in numbers if number.what == "added"}
        for number in numbers:
            if number.what != "changed" or number.path not in has_both_sides:
                figure = _FORMS[number.what].format(number.value)
                planned.setdefault(number.path, []).append(f"at most {figure}" if number.is_ceiling else figure)
    return planned


def _planned_action(listed: Listed) -> str:
    if not listed.required:
        return "optional"
    if listed.moved_from:
        return f"rename from {listed.moved_from}"
    return "change" if listed.action == "any" else listed.action


def _actual(change: Change, path: str) -> str:
    file = change.files.get(path)
    if not file:
        return "unchanged"
    if file.moved_to:
        return f"rename to {file.moved_to}"
    added, removed = change.line_counts(file)
    action = f"rename from {file.moved_from.path}" if file.moved_from else file.action
    return f"{action} +{added} -{removed}"

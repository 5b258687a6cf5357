"""The table of planned against actual changes that a report shows beside a `diff-stat` finding."""

from onplan.change import Change
from onplan.checks.evaluator import planned_length
from onplan.plan.contract import Listed, Number, Quantity
from onplan.rules.case import Case
from onplan.rules.diff_stat import lengths_to_hold, measured, numbers_to_hold
from onplan.verdict import Finding, StatRow

_FORMS = {"added": "+{}", "removed": "-{}", "changed": "{} changed", "files": "{} files"}
_TOTALS: tuple[Quantity, ...] = ("files", "added", "removed")


def stat_table(case: Case, findings: list[Finding]) -> list[StatRow]:
    """Return a row for each path that the tasks require or the commit changes, and one for any planned totals."""
    change, planned = case.change, _planned(case)
    wrong = {f.path for f in findings if f.rule in ("diff-stat", "scope") and not f.is_granted}
    rows, lengths = [], _lengths(case)
    for path in sorted({*filter(None, planned), *lengths, *change.files}):
        words = planned.get(path) or ["not listed" if path in wrong else "allowed"]
        actual = _actual(change, path)
        if path in lengths:
            words, actual = [*planned.get(path, ()), lengths[path][0]], f"{actual} {lengths[path][1]}"
        rows.append(StatRow(path, " ".join(words), actual, path not in wrong))
    if None in planned:
        totals = (_FORMS[what].format(measured(change, what, None)) for what in _TOTALS)
        rows.append(StatRow("(total)", " ".join(planned[None]), " ".join(totals), None not in wrong))
    return rows


def _planned(case: Case) -> dict[str | None, list[str]]:
    """Return what is planned, in a few words, for each path; under None, for the commit as a whole."""
    planned: dict[str | None, list[str]] = {}
    for scope in case.scopes:
        for listed in scope.files:
            if listed.path in case.change.files or (listed.required and not scope.task.takes_several_commits):
                planned.setdefault(listed.path, [_planned_action(listed)])
        numbers = numbers_to_hold(case, scope)
        has_both_sides = {number.path for number in numbers if number.what == "added"}
        for number in numbers:
            if number.what != "changed" or number.path not in has_both_sides:
                planned.setdefault(number.path, []).append(_planned_number(number))
    return planned


def _lengths(case: Case) -> dict[str, tuple[str, str]]:
    """Return the planned and the actual length, in words, of each file that the plan gives one."""
    return {
        path: (f"{planned_length(length)} long", f"{case.evaluator(scope).length(length, path)} long")
        for scope in case.scopes
        for path, length in lengths_to_hold(case, scope)
    }


def _planned_action(listed: Listed) -> str:
    if not listed.required:
        return "optional"
    if listed.moved_from:
        return f"rename from {listed.moved_from}"
    return "change" if listed.action == "any" else listed.action


def _planned_number(number: Number) -> str:
    figure = _FORMS[number.what].format(number.value)
    return f"at most {figure}" if number.is_ceiling else figure


def _actual(change: Change, path: str) -> str:
    file = change.files.get(path)
    if not file:
        return "unchanged"
    if file.moved_to:
        return f"rename to {file.moved_to}"
    added, removed = change.line_counts(file)
    action = f"rename from {file.moved_from.path}" if file.moved_from else file.action
    return f"{action} +{added} -{removed}"

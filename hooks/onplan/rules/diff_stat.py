"""diff-stat: every required path changed in the planned way, and the plan's numbers hold.

With `Create: src/a.py (+3)`, a new file of three lines passes; four lines, or no such file, fails.
"""

from collections.abc import Iterator

from onplan.base.text import counted
from onplan.change import FileChange
from onplan.plan.model import Listed, Number
from onplan.rules.case import PAST_TENSE, Case, Rule
from onplan.scope.scope import Scope
from onplan.verdict import Finding, StatRow

_UNITS = {"added": "added line", "removed": "removed line", "changed": "changed line", "files": "changed file"}
_SIGNS = {"added": "+{}", "removed": "-{}", "changed": "{} changed", "lines": "{} long", "files": "{} files"}


def check(case: Case) -> Iterator[Finding]:
    for scope in case.scopes:
        if not scope.contract.is_readable:
            continue
        reported = set()
        for listed in scope.files:
            if problem := _departure(case, scope, listed):
                reported.add(listed.path)
                step = f"Make and stage the planned change. If the plan does not fit the code, {case.stop}"
                yield Finding("diff-stat", problem, step, listed.path, None, scope.task.plan, listed.line)
        wrong: dict[str | None, list[tuple[Number, int]]] = {}
        for number in _numbers(case, scope):
            actual = _actual(case, number)
            excess = actual - number.value if number.is_ceiling else abs(actual - number.value)
            is_near = excess <= (0 if number.what == "files" else case.config.tolerance)
            if not is_near and number.path not in reported and not _fits_without_rename(case, number):
                wrong.setdefault(number.path, []).append((number, actual))
        for path, pairs in wrong.items():
            pairs = [pair for pair in pairs if pair[0].what != "changed"] or pairs
            found = " and ".join(counted(actual, _UNITS.get(number.what, "line")) for number, actual in pairs)
            planned = " and ".join("at most " * number.is_ceiling + str(number.value) for number, _ in pairs)
            message = f"{path or 'the commit'} has {found}, but the plan says {planned}"
            step = f"Compare your change with the plan's steps. If the plan does not fit the code, {case.stop}"
            yield Finding("diff-stat", message, step, path, None, scope.task.plan, pairs[0][0].line)


def _departure(case: Case, scope: Scope, listed: Listed) -> str | None:
    path, file = listed.path, case.change.files.get(listed.path)
    if scope.task.takes_several_commits or case.is_shared(path, scope):
        if file and file.action == "delete" and listed.action in ("create", "modify") and len(case.scopes) == 1:
            return f"{path} is deleted, but the plan has it {PAST_TENSE[listed.action]}"
        if scope.task.takes_several_commits or file or listed.action != "modify":
            return None
    if not listed.required:
        return None
    if not file:
        is_in_place = listed.given and case.given.entry(listed.given) == case.change.before.entry(path)
        return None if is_in_place else f"{path} is unchanged, but the plan has it {PAST_TENSE[listed.action]}"
    is_first_row = path == case.config.log_path and file.action == "create"
    if listed.action not in ("any", file.action) and not is_first_row:
        return f"{path} is {PAST_TENSE[file.action]}, but the plan has it {PAST_TENSE[listed.action]}"
    return None


def _numbers(case: Case, scope: Scope) -> list[Number]:
    if scope.task.takes_several_commits or not scope.contract.numbers:
        return []
    if len(case.all_scopes) == 1:
        return scope.numbers
    return [number for number in scope.numbers if number.path and not case.is_shared(number.path, scope)]


def _actual(case: Case, number: Number) -> int:
    change = case.change
    if number.what == "files":
        return sum(not file.moved_to for file in change.files.values())
    if number.what == "lines":
        entry = change.new_entry(number.path or "")
        return change.before.blobs.measure(entry.oid).newlines if entry and entry.is_file else 0
    files = [change.files.get(number.path)] if number.path else list(change.files.values())
    counts = [change.line_counts(file) for file in files if file]
    added, removed = sum(count[0] for count in counts), sum(count[1] for count in counts)
    return {"added": added, "removed": removed, "changed": added + removed}[number.what]


def _fits_without_rename(case: Case, number: Number) -> bool:
    """A plan may count a new file whole, though git pairs it with a deleted one."""
    file = case.change.files.get(number.path or "")
    if not file or not (file.moved_from or file.moved_to) or number.what == "lines":
        return False
    added, removed = case.change.line_counts(FileChange(file.path, file.old, file.new))
    return number.value == {"added": added, "removed": removed, "changed": added + removed}[number.what]


def table(case: Case, findings: list[Finding]) -> list[StatRow]:
    """Planned against actual, for every path that the tasks require or the commit changes."""
    planned: dict[str | None, list[str]] = {}
    for scope in case.scopes:
        for listed in scope.files:
            if listed.path in case.change.files or (listed.required and not scope.task.takes_several_commits):
                how = (
                    f"rename from {listed.moved_from}" if listed.moved_from else listed.action.replace("any", "change")
                )
                planned.setdefault(listed.path, [how if listed.required else "optional"])
        numbers = _numbers(case, scope)
        has_sides = {number.path for number in numbers if number.what == "added"}
        for number in numbers:
            if number.what != "changed" or number.path not in has_sides:
                planned.setdefault(number.path, []).append(
                    "at most " * number.is_ceiling + _SIGNS[number.what].format(number.value)
                )
    wrong = {f.path for f in findings if f.rule in ("diff-stat", "scope") and not f.is_granted}
    rows = []
    for path in sorted({*filter(None, planned), *case.change.files}):
        words = planned.get(path) or ["not listed" if path in wrong else "allowed"]
        actual = _describe(case, case.change.files.get(path))
        if words[-1].endswith("long"):
            actual += f" {_actual(case, Number(path, 'lines', 0, 0))} long"
        rows.append(StatRow(path, " ".join(words), actual, path not in wrong))
    if None in planned:
        totals = (
            _SIGNS[what].format(_actual(case, Number(None, what, 0, 0))) for what in ("files", "added", "removed")
        )
        rows.append(StatRow("(total)", " ".join(planned[None]), " ".join(totals), None not in wrong))
    return rows


def _describe(case: Case, file: FileChange | None) -> str:
    if not file or file.moved_to:
        return f"rename to {file.moved_to}" if file else "unchanged"
    added, removed = case.change.line_counts(file)
    return f"{f'rename from {file.moved_from.path}' if file.moved_from else file.action} +{added} -{removed}"


RULE = Rule(check, ("task",), needs_a_list=True)

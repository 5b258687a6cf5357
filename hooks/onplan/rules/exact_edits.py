"""exact-edits: a file with before and after blocks equals its parent with those edits made.

Making E1 as written passes, reformatted or not; altering E1, or changing one more line, fails.
"""

from collections.abc import Iterator

from onplan.base import limits
from onplan.base.encoding import decode
from onplan.plan.model import Edit, Task
from onplan.rules.apply_edits import Outcome, apply_edits
from onplan.rules.case import Case, Rule
from onplan.rules.formatting import essence, with_imports_as_in
from onplan.verdict import Finding

_MOST_HUNKS = 5
_MOST_QUOTED = 12


def check(case: Case) -> Iterator[Finding]:
    edits: dict[str, dict[Edit, Task]] = {}
    for scope in case.scopes:
        for path, own in scope.edits.items():
            edits.setdefault(path, {}).update(dict.fromkeys(own, scope.task))
    for path, owners in edits.items():
        listing = case.listing(path)
        if any(
            scope.task.takes_several_commits or scope not in case.scopes or path not in scope.edits for scope in listing
        ):
            continue  # other changes than these blocks are planned for the file
        is_whole = not any(path in scope.contract.partly_edited for scope in case.scopes)
        yield from _check_file(case, path, owners, is_whole)


def _check_file(case: Case, path: str, owners: dict[Edit, Task], is_whole: bool) -> Iterator[Finding]:
    change = case.change
    file = change.files.get(path)
    listed = next((e for scope in case.scopes for e in scope.files if e.path == path), None)
    if listed and listed.given:
        old = case.given.entry(listed.given)
    elif listed and listed.moved_from:
        old = change.before.entry(listed.moved_from)
    else:
        old = file.baseline if file else change.before.entry(path)
    before, actual = (decode(case.read(e, path, limits.EDITED_FILE_BYTES)) for e in (old, change.new_entry(path)))
    expected = apply_edits(before, list(owners))

    def finding(edit: Edit, message: str, step: str, line: int | None = None, quote: tuple[str, ...] = ()) -> Finding:
        return Finding("exact-edits", message, step, path, line, owners[edit].plan, edit.line, detail=quote)

    for edit, places in expected.failed.items():
        yield finding(
            edit, f"{edit.label} cannot be made: its before block occurs {places} times in {path}", case.only_stop
        )
    if expected.failed or expected.text == actual:
        return
    actual = with_imports_as_in(actual, expected.text)
    if (goal := essence(expected.text, path)) == (has := essence(actual, path)):
        return
    departures = list(_departures(case, path, expected, actual))
    named: set[Edit] = set()
    unaccounted = []
    for edits, line, quote in departures:
        broken = [edit for edit in edits if _is_broken(edit, path, goal, has)]
        for edit in (edit for edit in broken if edit not in named):
            named.add(edit)
            was, becomes = (essence(block, path, True) for block in (edit.before, edit.after))
            is_missing = was in has and (becomes not in has or becomes in was)
            problem = f"{edit.label} is {'missing from' if is_missing else 'altered in'} {path}"
            yield finding(
                edit, problem, f"Make the edit exactly as written. If it cannot work, {case.stop}", line, quote
            )
        if not broken:
            unaccounted.append((line, quote))
    if not departures:
        unaccounted.append((1, ()))
    for line, quote in unaccounted[:_MOST_HUNKS] if is_whole else ():
        message = f"{path} has a change at line {line} that no edit accounts for"
        yield finding(next(iter(owners)), message, f"Undo it. If the task needs it, {case.stop}", line, quote)


def _is_broken(edit: Edit, path: str, goal: str, has: str) -> bool:
    after, before = essence(edit.after, path, True), essence(edit.before, path, True)
    return (bool(edit.after) and has.count(after) < goal.count(after)) or has.count(before) > goal.count(before)


def _departures(
    case: Case, path: str, expected: Outcome, actual: str
) -> Iterator[tuple[list[Edit], int, tuple[str, ...]]]:
    """Each hunk that is more than formatting: the edits it overlaps, its line, and its lines to quote."""
    want, have = expected.text.split("\n"), actual.split("\n")
    lines_of = {
        edit: (expected.text.count("\n", 0, start), expected.text.count("\n", 0, end))
        for edit, (start, end) in expected.spans.items()
    }
    keys = [[essence(line, path) for line in lines] for lines in (want, have)]
    for hunk in case.change.before.blobs.text_hunks(keys[0], keys[1]):
        start, end = hunk.old_start, hunk.old_start + hunk.removed
        gone, come = want[start:end], have[hunk.new_start : hunk.new_start + hunk.added]
        if essence("\n".join(gone), path) != essence("\n".join(come), path):
            edits = [edit for edit, (first, last) in lines_of.items() if first <= end and start <= last]
            quote = [*(f"- {line}" for line in gone[:_MOST_QUOTED]), *(f"+ {line}" for line in come[:_MOST_QUOTED])]
            yield edits, min(hunk.new_start + 1, max(len(have) - 1, 1)), tuple(line[:200] for line in quote)


RULE = Rule(check, ("task",), needs_a_list=True)

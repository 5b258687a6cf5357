"""exact-edits: a file with before and after blocks equals its parent with those edits made.

Making E1 as written passes, reformatted or not; altering E1, or changing one more line, fails.
"""

from collections.abc import Iterator
from typing import NamedTuple

from onplan.base import limits
from onplan.base.encoding import decode
from onplan.change import Entry
from onplan.checks.formatting import essence, with_imports_as_in
from onplan.plan.contract import Edit
from onplan.plan.model import Task
from onplan.rules.case import Case, Rule
from onplan.verdict import Finding

_MOST_HUNKS = 5
_MOST_QUOTED = 12  # lines of each side of a hunk
_LONGEST_QUOTE = 200  # characters of a line


class _Difference(NamedTuple):
    """A hunk between the expected text and the committed one, which is more than formatting."""

    edits: list[Edit]  # those that it overlaps
    line: int | None
    quote: tuple[str, ...]


def check(case: Case) -> Iterator[Finding]:
    by_path: dict[str, dict[Edit, Task]] = {}
    for scope in case.scopes:
        for path, edits in scope.edits.items():
            by_path.setdefault(path, {}).update(dict.fromkeys(edits, scope.task))
    for path, owners in by_path.items():
        if not _has_other_planned_changes(case, path):
            yield from _FileCheck(case, path, owners).findings()


def _has_other_planned_changes(case: Case, path: str) -> bool:
    """Return True if the file may also be changed by another commit of its task, or by another part of a squash."""
    return case.is_granted_by_squash(path) or any(
        not case.is_finished_state(scope) or scope not in case.scopes or path not in scope.edits
        for scope in case.listing(path)
    )


def starting_version(case: Case, path: str) -> Entry | None:
    """Return the file that the edits are made in: the given file, the one it is moved from, or its earlier self."""
    listed = next((listed for scope in case.scopes for listed in scope.files if listed.path == path), None)
    if listed and listed.given:
        return case.given.entry(listed.given)
    if listed and listed.moved_from:
        return case.change.before.entry(listed.moved_from)
    file = case.change.files.get(path)
    return file.baseline if file else case.change.before.entry(path)


class _FileCheck:
    """Compares one committed file with what its edits give. `owners` has the edits in order, each with its task."""

    def __init__(self, case: Case, path: str, owners: dict[Edit, Task]) -> None:
        self._case = case
        self._path = path
        self._owners = owners
        self._expected = apply_edits(self._text(starting_version(case, path)), list(owners))

    def findings(self) -> Iterator[Finding]:
        actual = self._text(self._case.change.new_entry(self._path))
        for edit, places in self._expected.failed.items():
            message = f"{edit.label} cannot be made: its before block occurs {places} times in {self._path}"
            yield self._finding(edit, message, self._case.only_stop(self._owners[edit]), _Difference([], None, ()))
        if not self._expected.failed and self._expected.text != actual:
            yield from self._explain(with_imports_as_in(actual, self._expected.text))

    def _explain(self, actual: str) -> Iterator[Finding]:
        """Name each edit that is missing or altered, and then each change that belongs to no edit."""
        path, first_edit = self._path, next(iter(self._owners))
        wanted, found = essence(self._expected.text, path), essence(actual, path)
        if wanted == found:
            return
        named: set[Edit] = set()
        unaccounted = []
        for difference in list(self._differences(actual)) or [_Difference([], 1, ())]:
            faults = {edit: fault for edit in difference.edits if (fault := _fault_of(edit, path, wanted, found))}
            if not faults:
                unaccounted.append(difference)
            for edit in [edit for edit in faults if edit not in named]:
                named.add(edit)
                step = f"Make the edit exactly as written. If it cannot work, {self._case.stop(self._owners[edit])}"
                yield self._finding(edit, f"{edit.label} is {faults[edit]} {path}", step, difference)
        if any(path in scope.contract.partly_edited for scope in self._case.scopes):
            return  # the plan asks for more changes than its blocks spell out
        for difference in unaccounted[:_MOST_HUNKS]:
            message = f"{path} has a change at line {difference.line} that no edit accounts for"
            step = f"Undo it. If the task needs it, {self._case.stop(self._owners[first_edit])}"
            yield self._finding(first_edit, message, step, difference)

    def _differences(self, actual: str) -> Iterator[_Difference]:
        path, expected = self._path, self._expected.text
        wanted, found = expected.split("\n"), actual.split("\n")
        edit_lines = {
            edit: (expected.count("\n", 0, start), expected.count("\n", 0, end))
            for edit, (start, end) in self._expected.spans.items()
        }
        wanted_essence, found_essence = ([essence(line, path) for line in lines] for lines in (wanted, found))
        for hunk in self._case.change.before.blobs.text_hunks(wanted_essence, found_essence):
            start, end = hunk.old_start, hunk.old_start + hunk.removed
            missing, extra = wanted[start:end], found[hunk.new_start : hunk.new_start + hunk.added]
            if essence("\n".join(missing), path) != essence("\n".join(extra), path):
                edits = [edit for edit, (first, last) in edit_lines.items() if first <= end and start <= last]
                line = min(hunk.new_start + 1, max(len(found) - 1, 1))
                yield _Difference(edits, line, (*_quoted("-", missing), *_quoted("+", extra)))

    def _text(self, entry: Entry | None) -> str:
        return decode(self._case.read(entry, self._path, limits.EDITED_FILE_BYTES))

    def _finding(self, edit: Edit, message: str, step: str, where: _Difference) -> Finding:
        plan = self._owners[edit].plan
        return Finding("exact-edits", message, step, self._path, where.line, plan, edit.line, detail=where.quote)


def _fault_of(edit: Edit, path: str, wanted: str, found: str) -> str | None:
    """Return "missing from" or "altered in" for an edit that was not made as written. The texts are essences."""
    before, after = (essence(block, path, is_fragment=True) for block in (edit.before, edit.after))
    lacks_new_text = bool(edit.after) and found.count(after) < wanted.count(after)
    keeps_old_text = found.count(before) > wanted.count(before)
    if not lacks_new_text and not keeps_old_text:
        return None
    is_untouched = before in found and (after not in found or after in before)
    return "missing from" if is_untouched else "altered in"


def _quoted(sign: str, lines: list[str]) -> list[str]:
    return [f"{sign} {line}"[:_LONGEST_QUOTE] for line in lines[:_MOST_QUOTED]]


class EditedText:
    """A text after edits, with where each edit's new text stands and which edits found no single place."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.spans: dict[Edit, tuple[int, int]] = {}
        self.failed: dict[Edit, int] = {}  # with the number of places where the before block occurs

    def make(self, edit: Edit) -> None:
        """Make one edit, or note that it failed."""
        places = _places(self.text, edit.before)
        if len(places) != 1:
            self.failed[edit] = len(places)
            return
        start, end = places[0]
        after = edit.after if self.text[start:end].endswith("\n") else edit.after.strip()
        shift = len(after) - (end - start)
        self.spans = {
            other: (first + shift * (first >= end), last + shift * (last >= end))
            for other, (first, last) in self.spans.items()
        }
        self.spans[edit] = (start, start + len(after))
        self.text = self.text[:start] + after + self.text[end:]


def apply_edits(text: str, edits: list[Edit]) -> EditedText:
    """Return the text with the edits made, in order."""
    outcome = EditedText(text if text.endswith("\n") else text + "\n")
    for edit in edits:
        outcome.make(edit)
    return outcome


def _places(text: str, block: str) -> list[tuple[int, int]]:
    """Return each span where a block occurs: as whole lines, else within a line, else with other white space."""
    if not block.strip():
        return []
    for haystack, needle, skip in (("\n" + text, "\n" + block, 1), (text, block.strip(), 0)):
        starts: list[int] = []
        at = haystack.find(needle)
        while at >= 0 and len(starts) < 100:
            starts.append(at)
            at = haystack.find(needle, at + 1)
        if starts:
            return [(start, start + len(needle) - skip) for start in starts]
    # Only a single place is ever used, so for several their number is enough.
    offsets = [n for n, char in enumerate(text) if not char.isspace()]
    dense, needle = "".join(text.split()), "".join(block.split())
    at = dense.find(needle)
    return [(offsets[at], offsets[at + len(needle) - 1] + 1)] * min(dense.count(needle), 100) if at >= 0 else []


RULE = Rule(check, ("task",), needs_a_list=True)

"""exact-edits: a file with before and after blocks equals its parent with those edits made.

Making E1 as written passes, reformatted or not; altering E1, or changing one more line, fails.
"""

from collections.abc import Iterator

from onplan.base import limits
from onplan.base.encoding import decode
from onplan.base.text import regex
from onplan.change import Entry
from onplan.plan.contract import Edit
from onplan.plan.model import Task
from onplan.rules.case import Case
from onplan.verdict import Finding

_WITHIN_A_WORD = regex(r"(?a)\w\w")  # Chinese or Japanese text has no spaces between its words


def check(case: Case) -> Iterator[Finding]:
    by_path: dict[str, dict[Edit, Task]] = {}
    for scope in case.scopes:
        for path, edits in scope.edits.items():
            by_path.setdefault(path, {}).update(dict.fromkeys(edits, scope.task))
    for path, owners in by_path.items():
        if not _has_other_planned_changes(case, path):
            yield from check_file(case, path, owners)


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


def check_file(case: Case, path: str, owners: dict[Edit, Task], only_the_edits: bool = False) -> Iterator[Finding]:
    """Compare one committed file with what its edits give. `owners` has the edits in order, each with its task.

    With `only_the_edits`, the rest of the file may differ.
    """
    start, actual = (
        decode(case.read(entry, path, limits.EDITED_FILE_BYTES))
        for entry in (starting_version(case, path), case.change.new_entry(path))
    )
    expected = apply_edits(start, list(owners))
    for edit, places in expected.failed.items():
        message = f"{edit.label} cannot be made: its before block occurs {places} times in {path}"
        yield Finding("exact-edits", message, case.only_stop(owners[edit]), path, None, owners[edit].plan, edit.line)
    if not expected.failed and expected.text != actual:
        from onplan.rules.edit_differences import EditComparison  # a file that is just as planned does without it

        yield from EditComparison(case, path, owners, expected.text, expected.spans, actual).findings(only_the_edits)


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
            if skip or not _cuts_a_word(text, at, at + len(needle)):
                starts.append(at)
            at = haystack.find(needle, at + 1)
        if starts:
            return [(start, start + len(needle) - skip) for start in starts]
    # Only a single place is ever used, so for several their number is enough.
    offsets = [n for n, char in enumerate(text) if not char.isspace()]
    dense, needle = "".join(text.split()), "".join(block.split())
    at = dense.find(needle)
    place = (offsets[at], offsets[at + len(needle) - 1] + 1) if at >= 0 else None
    return [place] * min(dense.count(needle), 100) if place and not _cuts_a_word(text, *place) else []


def _cuts_a_word(text: str, start: int, end: int) -> bool:
    """Return True if the span starts or ends within a name or a number, as `x = 2` does in `x = 20`."""
    return any(at and _WITHIN_A_WORD.match(text, at - 1) for at in (start, end))

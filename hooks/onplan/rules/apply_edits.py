"""Making a plan's before and after blocks in a file's text."""

from onplan.plan.contract import Edit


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

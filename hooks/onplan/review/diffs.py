"""A file's change, line by line. Every changed line starts as one to read, until the plan is shown to give it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice, takewhile

from onplan.base import limits
from onplan.base.encoding import decode, has_nul
from onplan.base.text import lines_of
from onplan.change import SNIFFED_BYTES, Entry, FileChange, Hunk
from onplan.git.hunks import TextDiffer, TextPair
from onplan.review.model import CONTEXT_LINES, ChangedFile, Line, LineState, Sign
from onplan.rules.case import PAST_TENSE
from onplan.syntax.code.forms import Parsed, parse
from onplan.syntax.code.outline import definition_at
from onplan.syntax.markdown import unticked

Read = Callable[[str, int], bytes]  # gives a blob, cut one byte past a limit

_CONFLICT_MARKS = ("<<<<<<< ", "=======", ">>>>>>> ")
_MODES = {
    "100644": "it is now a plain file, and not executable",
    "100755": "it is executable",
    "120000": "it is a symbolic link",
    "160000": "it is a submodule",
}


class DiffQueue:
    """Collects pairs of texts, so that one git process compares all that are waiting when the first is needed."""

    def __init__(self, differ: TextDiffer) -> None:
        self._differ = differ
        self._waiting: list[tuple[TextPair, list[Hunk]]] = []  # each pair, with the list that its hunks go in

    def compare(self, old: Sequence[str], new: Sequence[str]) -> Callable[[], list[Hunk]]:
        """Return a function that gives the hunks from the old lines to the new."""
        hunks: list[Hunk] = []
        if old and new and old != new:
            self._waiting.append(((old, new), hunks))
        elif old != new:
            hunks.append(Hunk(0, len(old), 0, len(new)))

        def result() -> list[Hunk]:
            if not hunks and old != new:
                self._compare_waiting()
            return hunks

        return result

    def _compare_waiting(self) -> None:
        waiting, self._waiting = self._waiting, []
        answers = self._differ.between([pair for pair, _ in waiting])
        for (_, hunks), found in zip(waiting, answers, strict=True):
            hunks += found


def text_of(entry: Entry | None, read: Read) -> str | None:
    """Return a file's text, or a link's target. An absent file is empty. Return None for what has no lines to show."""
    if not entry:
        return ""
    if entry.is_submodule or entry.is_folder:
        return None
    data = read(entry.oid, limits.REVIEWED_FILE_BYTES)
    if len(data) > limits.REVIEWED_FILE_BYTES or has_nul(data[:SNIFFED_BYTES]):
        return None
    return decode(data)


def added_lines(hunks: Iterable[Hunk]) -> Iterator[int]:
    """Yield the index of each line of the new text that the hunks add."""
    for hunk in hunks:
        yield from range(hunk.new_start, hunk.new_start + hunk.added)


def removed_lines(hunks: Iterable[Hunk]) -> Iterator[int]:
    """Yield the index of each line of the old text that the hunks remove."""
    for hunk in hunks:
        yield from range(hunk.old_start, hunk.old_start + hunk.removed)


class FileDiff:
    """One file's change. `added` and `removed` have each changed line's state, by its index in `new` or `old`.

    In a plan, a line that differs only by a tick is unchanged. `is_replayed` says that the old side is git's own merge.
    """

    def __init__(
        self, file: FileChange, read: Read, queue: DiffQueue, *, is_plan: bool = False, is_replayed: bool = False
    ) -> None:
        self.file = file
        self.path = file.path
        self.old_path = file.moved_from.path if file.moved_from else file.path
        self._is_replayed = is_replayed
        old, new = text_of(file.baseline, read), text_of(file.new, read)
        self.is_text = old is not None and new is not None
        if old is None or new is None:
            old, new = "", new or ""
        self.old, self.new = lines_of(old), lines_of(new)
        compared = [lines_of(unticked("\n" + text)[1:]) for text in (old, new)] if is_plan else (self.old, self.new)
        self._hunks = queue.compare(*compared)
        self.remark = self._remark()

    @property
    def hunks(self) -> list[Hunk]:
        return self._hunks()

    @cached_property
    def old_tree(self) -> Parsed | None:
        return parse("".join(f"{line}\n" for line in self.old), self.old_path)

    @cached_property
    def new_tree(self) -> Parsed | None:
        return parse("".join(f"{line}\n" for line in self.new), self.path)

    @cached_property
    def added(self) -> dict[int, LineState]:
        return {n: "to read" if self.new[n].strip(" \t") else "neither" for n in added_lines(self.hunks)}

    @cached_property
    def removed(self) -> dict[int, LineState]:
        return {n: "to read" if self._is_counted(self.old[n]) else "neither" for n in removed_lines(self.hunks)}

    @property
    def has_only_a_new_name(self) -> bool:
        """Whether its remark says no more than that it is renamed, or is a new file with nothing in it."""
        old, new = self.file.baseline, self.file.new
        is_seen = (self.is_text and self.old != self.new) or old == new or (not old and self.is_text)
        return bool(new) and is_seen and not self._new_mode()

    def dictate_all(self) -> None:
        for states in (self.added, self.removed):
            states.update((index, "dictated") for index, state in states.items() if state == "to read")

    def finished(self, commit: str) -> ChangedFile:
        """Return the change as a reviewer is shown it."""
        states = [*self.added.values(), *self.removed.values()]
        to_read = states.count("to read") + bool(self.remark)
        hunks = list(self._with_context())
        return ChangedFile(
            commit, self.path, hunks, self.remark, states.count("dictated"), to_read, self._definitions(hunks)
        )

    def _definitions(self, hunks: list[list[Line]]) -> dict[tuple[Sign, int], str]:
        """Return the definition that each excerpt is in, by its first line to read. Lines that are near share one."""
        found = {}
        for hunk in hunks:
            to_read = [at for at, line in enumerate(hunk) if line.state == "to read"]
            for above, at in zip([None, *to_read], to_read, strict=False):
                if above is None or at - above > 2 * CONTEXT_LINES + 1:
                    found[hunk[at].sign, hunk[at].number] = self._definition_of(hunk, at)
        return found

    def _definition_of(self, hunk: list[Line], at: int) -> str:
        """Go by the new version, unless nothing is added there. The top of a file is in no definition."""
        changed = takewhile(lambda line: line.sign != " ", islice(hunk, at, None))
        line = next((line for line in changed if line.sign == "+" and line.state == "to read"), hunk[at])
        if line.number == 1:
            return ""
        tree = self.new_tree if line.sign == "+" else self.old_tree
        return definition_at(tree, line.text, line.number - 1) if tree else ""

    def _is_counted(self, old_line: str) -> bool:
        return bool(old_line.strip(" \t")) and not (self._is_replayed and old_line.startswith(_CONFLICT_MARKS))

    def _remark(self) -> str | None:
        """Return, in words, whatever changes that the lines do not show."""
        old, new = self.file.baseline, self.file.new
        facts = [f"renamed from {self.old_path}"] if self.file.moved_from else []
        if mode := self._new_mode():
            facts.append(_MODES.get(mode, "its mode changes"))
        is_same_blob = old and new and old.oid == new.oid
        unseen = None if is_same_blob else self._unseen_content()
        if unseen:
            facts.append(unseen)
        return "; ".join(facts) or None

    def _new_mode(self) -> str | None:
        old, new = self.file.baseline, self.file.new
        old_mode = old.mode if old else "100644"
        return new.mode if new and new.mode != old_mode else None

    def _unseen_content(self) -> str | None:
        old, new = self.file.baseline, self.file.new
        if new and new.is_submodule:
            return f"the submodule is at {new.oid[:10]}"
        action = PAST_TENSE[FileChange(self.path, old, new).action]
        if not self.is_text:
            return f"a binary file, or one too large to show, is {action}"
        if self.old != self.new:
            return None
        return "only its line ends or its encoding change" if old and new else f"an empty file is {action}"

    def _with_context(self) -> Iterator[list[Line]]:
        """Yield the changed lines with a few lines around them. Hunks that are near each other are joined."""
        lines: list[Line] = []
        shown_to = 0
        for old_start, removed, new_start, added in self.hunks:
            if lines and new_start - shown_to > 2 * CONTEXT_LINES:
                yield lines + self._unchanged(shown_to, shown_to + CONTEXT_LINES)
                lines = []
            lines += self._unchanged(shown_to if lines else max(new_start - CONTEXT_LINES, 0), new_start)
            lines += (Line("-", n + 1, self.old[n], self.removed[n]) for n in range(old_start, old_start + removed))
            lines += (Line("+", n + 1, self.new[n], self.added[n]) for n in range(new_start, new_start + added))
            shown_to = new_start + added
        if lines:
            yield lines + self._unchanged(shown_to, shown_to + CONTEXT_LINES)

    def _unchanged(self, start: int, end: int) -> list[Line]:
        return [Line(" ", number, text, "neither") for number, text in enumerate(self.new[start:end], start + 1)]

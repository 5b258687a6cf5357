"""A file's change, line by line. Every changed line starts as one to read, until the plan is shown to give it."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from onplan.base import limits
from onplan.base.encoding import decode, encoding_of, has_nul, line_ends_of
from onplan.base.errors import MissingObjectError
from onplan.base.text import lines_of
from onplan.change import SNIFFED_BYTES, Entry, FileChange, Hunk
from onplan.git.hunks import TextDiffer, TextPair
from onplan.review.model import LineState
from onplan.rules.case import PAST_TENSE
from onplan.syntax.code.forms import Parsed, parse
from onplan.syntax.code.languages import has_grammar
from onplan.syntax.code.outline import is_in_a_string
from onplan.syntax.markdown import unticked

Read = Callable[[str, int], bytes]  # gives a blob, cut one byte past a limit

_CONFLICT_MARKS = ("<<<<<<< ", "=======", ">>>>>>> ")
_MODES = {
    "100644": "it is now a plain file, and not executable",
    "100755": "it is executable",
    "120000": "it is a symbolic link",
    "160000": "it is a submodule",
}
_LINE_ENDS = {"\n": "LF", "\r\n": "CRLF", "\r": "CR"}
_SCRIPTS = (".sh", ".bash", ".zsh")


class DiffQueue:
    """Collects pairs of texts, so that one git process compares all that are waiting when the first is needed."""

    def __init__(self, differ: TextDiffer) -> None:
        self._differ = differ
        self._waiting: list[tuple[TextPair, list[Hunk]]] = []  # each pair, with the list that its hunks go in

    def compare(self, old: Sequence[str], new: Sequence[str]) -> Callable[[], list[Hunk]]:
        """Return a function that gives the hunks from the old lines to the new."""
        hunks: list[Hunk] = []
        differs = old != new
        if old and new and differs:
            self._waiting.append(((old, new), hunks))
        elif differs:
            hunks.append(Hunk(0, len(old), 0, len(new)))

        def result() -> list[Hunk]:
            if differs and not hunks:
                self._compare_waiting()
            return hunks

        return result

    def _compare_waiting(self) -> None:
        waiting, self._waiting = self._waiting, []
        answers = self._differ.between([pair for pair, _ in waiting])
        for (_, hunks), found in zip(waiting, answers, strict=True):
            hunks += found


class _Saved(NamedTuple):
    """One version of a text file, with what its lines do not show."""

    text: str = ""
    encoding: str = "UTF-8"
    line_ends: Sequence[str] = ()  # of each line; empty if all are line feeds


def _saved(entry: Entry | None, read: Read) -> _Saved | None:
    if not entry:
        return _Saved()
    if entry.is_submodule or entry.is_folder:
        return None
    data = read(entry.oid, limits.REVIEWED_FILE_BYTES)
    if len(data) > limits.REVIEWED_FILE_BYTES or has_nul(data[:SNIFFED_BYTES]):
        return None
    return _Saved(decode(data), encoding_of(data), line_ends_of(data) if b"\r" in data else ())


def text_of(entry: Entry | None, read: Read) -> str | None:
    """Return a file's text, or a link's target. An absent file is empty. Return None for what has no lines to show."""
    saved = _saved(entry, read)
    return saved.text if saved else None


def added_lines(hunks: Iterable[Hunk]) -> Iterator[int]:
    """Yield the index of each line of the new text that the hunks add."""
    for hunk in hunks:
        yield from range(hunk.new_start, hunk.new_start + hunk.added)


def removed_lines(hunks: Iterable[Hunk]) -> Iterator[int]:
    """Yield the index of each line of the old text that the hunks remove."""
    for hunk in hunks:
        yield from range(hunk.old_start, hunk.old_start + hunk.removed)


def index_after(at: int, hunks: list[Hunk]) -> int:
    """Return the index in the new file of a place in the old one."""
    if not (count := bisect_right(hunks, at, key=lambda hunk: hunk.old_start)):
        return at
    hunk = hunks[count - 1]
    past_its_end = at - hunk.old_start - hunk.removed
    return hunk.new_start + hunk.added + past_its_end if past_its_end >= 0 else hunk.new_start


def is_blank(line: str) -> bool:
    return not line.strip(" \t")


class DiffReader:
    """Reads the files of one change, until it holds as many lines as a review may. Later files are only named."""

    def __init__(self, read: Read, queue: DiffQueue) -> None:
        self._read = read
        self._queue = queue
        self.lines = 0

    def diff(self, file: FileChange, is_plan: bool = False) -> "FileDiff":
        is_unread = self.lines > limits.REVIEWED_LINES
        diff = FileDiff(file, None if is_unread else self._read, self._queue, is_plan)
        # A file's lines are mostly the same on both sides, and one that is changed takes more room.
        self.lines += len(diff.old) + len(diff.new) + 2 * abs(len(diff.new) - len(diff.old))
        return diff


class FileDiff:
    """One file's change. `added` and `removed` have each changed line's state, by its index in `new` or `old`.

    In a plan, a line that differs only by a tick is unchanged. With no `read`, the file is only named.
    """

    def __init__(self, file: FileChange, read: Read | None, queue: DiffQueue, is_plan: bool = False) -> None:
        self.file = file
        self.path = file.path
        self.old_path = file.moved_from.path if file.moved_from else file.path
        self.is_unread = not read
        self._is_plan = is_plan
        self.is_lost = False
        try:
            old, new = (_saved(entry, read) if read else None for entry in (file.baseline, file.new))
        except MissingObjectError:  # the rest of the range is still worth its review
            old = new = None
            self.is_lost = True
        self.is_text = old is not None and new is not None
        if old is None or new is None:
            old, new = _Saved(), new or _Saved()
        self.old, self.new = lines_of(old.text), lines_of(new.text)
        compared = [lines_of(unticked("\n" + one.text)[1:]) for one in (old, new)] if is_plan else (self.old, self.new)
        self._hunks = queue.compare(*compared)
        self._old_saved, self._new_saved = old._replace(text=""), new._replace(text="")
        self.is_from_a_replay = False  # the old side is git's own merge, with its marks at each conflict
        self.is_remark_planned = False
        # What the plan has to do with single lines, even if they are to be read.
        self.given: set[int] = set()  # added lines that it has
        self.stand_ins: set[int] = set()  # added lines that stand where it has others
        self.replaced: set[int] = set()  # removed lines whose place its lines take

    @property
    def hunks(self) -> list[Hunk]:
        return self._hunks()

    @cached_property
    def old_tree(self) -> Parsed | None:
        return parse("".join(f"{line}\n" for line in self.old), self.old_path)

    @cached_property
    def new_tree(self) -> Parsed | None:
        return parse("".join(f"{line}\n" for line in self.new), self.path)

    def forget_trees(self) -> None:
        """Free the memory of the trees, which is many times that of the lines."""
        vars(self).pop("old_tree", None)
        vars(self).pop("new_tree", None)

    @cached_property
    def added(self) -> dict[int, LineState]:
        states = _first_states(self.new, added_lines(self.hunks))
        return states | dict.fromkeys(added_lines(self._blanks_that_count), "to read")

    @cached_property
    def removed(self) -> dict[int, LineState]:
        states = _first_states(self.old, removed_lines(self.hunks))
        if self.is_from_a_replay:
            states |= {at: "neither" for at in states if self.old[at].startswith(_CONFLICT_MARKS)}
        return states | dict.fromkeys(removed_lines(self._blanks_that_count), "to read")

    def is_only_blanks(self, hunk: Hunk, old: Sequence[str]) -> bool:
        """Return True if a hunk from these old lines to the new file only adds or removes blank lines."""
        has_no_old_text = all(is_blank(old[at]) for at in removed_lines([hunk]))
        return has_no_old_text and all(is_blank(self.new[at]) for at in added_lines([hunk]))

    def minds_a_blank(self, at: int) -> bool:
        """Return True if a blank line at this index of the new file, or the lack of one, may change what it means."""
        if at and self.new[at - 1].endswith("\\"):
            return True
        return not self.new_tree or is_in_a_string(self.new_tree, at)

    @cached_property
    def _blanks_that_count(self) -> list[Hunk]:
        """The hunks of only blank lines that may have a meaning. Beside other changes, they are seen anyway."""
        if self._is_plan or not self.old or not self.new:
            return []
        return [
            hunk for hunk in self.hunks if self.is_only_blanks(hunk, self.old) and self.minds_a_blank(hunk.new_start)
        ]

    @property
    def has_only_a_new_name(self) -> bool:
        """Whether its remark says no more than that it is renamed, or is a new file with nothing in it."""
        old, new = self.file.baseline, self.file.new
        is_seen = (self.is_text and self.old != self.new) or old == new or (not old and self.is_text)
        return bool(new) and is_seen and not self._new_mode() and not any(self._how_it_is_saved())

    def dictate_all(self) -> None:
        for states in (self.added, self.removed):
            states.update((index, "dictated") for index, state in states.items() if state == "to read")
        self.given.update(at for at, state in self.added.items() if state == "dictated")

    @property
    def remark(self) -> str | None:
        """In words, whatever changes that the lines do not show, unless the plan asks for just that."""
        if self.is_remark_planned:
            return None
        old, new = self.file.baseline, self.file.new
        facts = [f"renamed from {self.old_path}"] if self.file.moved_from else []
        if mode := self._new_mode():
            facts.append(_MODES.get(mode, "its mode changes"))
        if not (old and new and old.oid == new.oid):
            facts += self._unseen_content()
        return "; ".join(facts) or None

    def _new_mode(self) -> str | None:
        old, new = self.file.baseline, self.file.new
        old_mode = old.mode if old else "100644"
        return new.mode if new and new.mode != old_mode else None

    def _unseen_content(self) -> list[str]:
        old, new = self.file.baseline, self.file.new
        action = PAST_TENSE[FileChange(self.path, old, new).action]
        if new and new.is_submodule:
            return [f"the submodule is at {new.oid[:10]}"]
        if self.is_lost:
            return [f"it is {action}, and cannot be shown, since git lacks its content"]
        if self.is_unread:
            return [f"it is {action}, and not shown, since the change is too large"]
        if not self.is_text:
            return [f"a binary file, or one too large to show, is {action}"]
        facts = list(self._how_it_is_saved())
        if facts or self.old != self.new:
            return facts
        return [
            "only the end of its last line, or its encoding, changes" if old and new else f"an empty file is {action}"
        ]

    def _how_it_is_saved(self) -> Iterator[str]:
        """Yield each change of its encoding and line ends. A new file may be saved in any way that lets it work."""
        old, new = self._old_saved, self._new_saved
        if not self.new:
            return
        is_known = bool(self.old) or self.new[0].startswith("#!") or self.path.endswith(_SCRIPTS)
        is_unusable = has_grammar(self.path) and new.encoding.startswith(("UTF-16", "UTF-32"))
        if old.encoding != new.encoding and (is_known or is_unusable):
            yield f"it is {'now ' * bool(self.old)}saved as {new.encoding}"
        if is_known and (old.line_ends or new.line_ends) and self._changes_line_ends():
            kinds = " and ".join(_LINE_ENDS[end] for end in dict.fromkeys(new.line_ends or "\n"))
            yield f"its line ends {'change, and are now' if self.old else 'are'} {kinds}"

    def _changes_line_ends(self) -> bool:
        """Return True if the file has a new kind of line end, or a line that stays gets another."""
        old, new = (saved.line_ends or "\n" for saved in (self._old_saved, self._new_saved))
        if not set(new) <= set(old):
            return True
        if len(set(old)) == 1:
            return False
        old_kept = (end for at, end in enumerate(old) if at not in self.removed)
        new_kept = (
            end for at, end in enumerate(self._new_saved.line_ends or "\n" * len(self.new)) if at not in self.added
        )
        return any(before != after for before, after in zip(old_kept, new_kept, strict=False))


def _first_states(lines: Sequence[str], changed: Iterable[int]) -> dict[int, LineState]:
    """Return the state of each changed line. A blank one counts only after a backslash, where it ends a command."""
    return {
        at: "to read" if lines[at].strip(" \t") or (at and lines[at - 1][-1:] == "\\") else "neither" for at in changed
    }

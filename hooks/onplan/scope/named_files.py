"""Finds where a task's text names a file. It reads no sentence, so the language and the verb do not matter."""

from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate
from string import ascii_letters, digits

from onplan.base.paths import PathsByEnd, has_tail, is_absolute, name_of
from onplan.scope.scope import Scope

# Only these join a name to its neighbours. Chinese or Japanese text puts no space around a path.
_IN_A_WORD = frozenset(ascii_letters + digits + "_")
_IN_A_PATH = "".join(_IN_A_WORD) + "./-"
_MOST_MENTIONS = 200  # of one name
_LONGEST_PATH = 300


class NamedFiles:
    """The files that one task's text names, in its prose or in its code."""

    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self._extent = scope.task.head.extent

    def line_of(self, path: str) -> int | None:
        """Return the plan's first line that names the file, by its whole path or by the end of it.

        A file that the list has only for reading, as under `Read:`, is not named as one to change anywhere.
        """
        lines = [self._line_at(start) for start, written in self._mentions(path) if self._means(written, path)]
        if not self._scope.contract.left_alone_lines.isdisjoint(lines):
            return None
        lines += (listed.line for listed in self._scope.extensions if path.endswith(listed.path))
        return next(iter(lines), None)

    def _line_at(self, position: int) -> int:
        return self._extent.start + bisect_left(self._line_ends, position) + 1

    @cached_property
    def _line_ends(self) -> list[int]:
        return [end - 1 for end in accumulate(len(line) + 1 for line in self._text.split("\n"))]

    @cached_property
    def _text(self) -> str:
        return "\n".join(self._extent.document.raw[self._extent.start : self._extent.end]).replace("\\", "/")

    def _mentions(self, path: str) -> Iterator[tuple[int, str]]:
        """Yield each place where the file's name stands, and the path that is written there."""
        text, name, end = self._text, name_of(path), 0
        for _ in range(_MOST_MENTIONS):
            if (start := text.find(name, end)) < 0:
                return
            end = start + len(name)
            if not _goes_on(text[end : end + 2]):
                # A path may hold any character. Unless it is written whole, its start can only be guessed.
                known = path if text.endswith(path, 0, end) else name
                before = text[max(end - len(known) - _LONGEST_PATH, 0) : end - len(known)]
                yield start, before[len(before.rstrip(_IN_A_PATH)) :] + known

    def _means(self, written: str, path: str) -> bool:
        """Return True if the written path can be this one, and is not plainly another."""
        if "." not in written and "/" not in written and written.islower():
            return False  # a word such as "build"
        if is_absolute(written) and has_tail(written, path):
            return True
        tail = written.rpartition("./")[2].lstrip("/")
        if tail == path:
            return True
        return has_tail(path, tail) and not self._listed.with_tail(tail) and not self._scope.tree.entry(tail)

    @cached_property
    def _listed(self) -> PathsByEnd:
        """The listed files whose place is known. A bare name that the tree lacks could be in any folder."""
        scope = self._scope
        return PathsByEnd(listed.path for listed in scope.files if scope.is_real(listed.path))


def _goes_on(following: str) -> bool:
    """Return True if the two characters after a name make it part of a longer one, as in `a.py.bak` or `a.tsx`."""
    if following[:1] in (".", "-", "/"):
        return following[1:] in _IN_A_WORD
    return following[:1] in _IN_A_WORD

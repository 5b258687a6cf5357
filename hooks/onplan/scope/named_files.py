"""The files that one task's text names, in prose or in code, and whether it names them only to forbid or to read."""

from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate
from string import ascii_letters, digits
from typing import Literal, NamedTuple

from onplan.base.paths import PathsByEnd, has_tail, is_absolute, name_of
from onplan.base.text import regex
from onplan.plan.file_list.words import without_paths
from onplan.scope.scope import Scope

Purpose = Literal["forbid", "read", "other"]

# Only these join a name to its neighbours. Chinese or Japanese text puts no space around a path.
_IN_A_WORD = frozenset(ascii_letters + digits + "_")
_IN_A_PATH = "".join(_IN_A_WORD) + "./-"
_MOST_MENTIONS = 200  # of one name
_LONGEST_PATH = 300
_LONGEST_CLAUSE = 400
_CLAUSE_END = regex(r"[.!?;](?:\s|$)|[。；]|\n\s*(?:\n|[-*+] |\d+\. |#)|</?\w+>|, (?:but|then|and then)\b")
_CHANGE = "(?:chang|modif|touch|edit|alter|rewrit|updat|delet|remov|overwrit|creat|add)"
_FORBIDS_NEXT = regex(
    rf"(?i)(?:\b(?:not|never|no|without|avoid)|n['’]t) (?:\w+ ){{0,2}}{_CHANGE}|不要|不得|不修改|不改|禁止|勿"
)
_FORBIDS_LAST = regex(
    r"(?i)^\W{0,4}(?:\w+ ){0,3}(?:unchanged|untouched|alone|as.is|as it is|off.limits"
    rf"|(?:must|should|may|is|are|does|do|will) ?(?:not|n['’]t|never) (?:to )?(?:be )?{_CHANGE})"
)
_READS_NEXT = regex(
    r"(?i)\b(?:read|see|consult|study|refer|like|as in|mirror(?:ing)?|follow(?:ing)?)\b|^\W*@$|参考|参照"
)
_CHANGES = regex(rf"(?i)\b(?:{_CHANGE}|fix|adjust|extend|replac|writ|regist|export|wire)")
_READING_TAG = regex(r"(?s)<(read_first|context|execution_context)>.{0,20000}?</\1>")


class Naming(NamedTuple):
    """What a task's text names a file for. If that is neither to forbid it nor to read it, `line` is the first such."""

    purpose: Purpose
    line: int


class NamedFiles:
    """Finds a file's name in a task's text. Unless the words around it rule a change out, any language will do."""

    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self._extent = scope.task.extent

    def naming_of(self, path: str) -> Naming | None:
        """Return what the text names the file for, by its whole path or by the end of it.

        A file that the list has only for reading, as under `Read:`, is not named as one to change anywhere.
        """
        mentions = [(start, written) for start, written in self._mentions(path) if self._means(written, path)]
        lines = [self._line_at(start) for start, _ in mentions]
        if not self._scope.contract.left_alone_lines.isdisjoint(lines):
            return Naming("read", lines[0])
        found = [Naming(self._purpose(*mention, path), line) for mention, line in zip(mentions, lines, strict=True)]
        found += (Naming("other", listed.line) for listed in self._scope.extensions if path.endswith(listed.path))
        return min(found, key=lambda naming: ("other", "forbid", "read").index(naming.purpose), default=None)

    def _purpose(self, start: int, written: str, path: str) -> Purpose:
        """Return what one mention is for, by the clause that it stands in."""
        end = start + len(name_of(path))
        start = end - len(written)
        before = _CLAUSE_END.split(self._text[max(start - _LONGEST_CLAUSE, 0) : start])[-1]
        after = _CLAUSE_END.split(self._text[end : end + _LONGEST_CLAUSE])[0]
        if _FORBIDS_NEXT.search(before) or _FORBIDS_LAST.search(after):
            return "forbid"
        if any(first < start < last for first, last in self._reading_parts):
            return "read"
        reading = [found.end() for found in _READS_NEXT.finditer(before)]
        is_changed_too = reading and _CHANGES.search(without_paths(before[reading[-1] :] + after.lstrip("`")))
        return "read" if reading and not is_changed_too else "other"

    @cached_property
    def _reading_parts(self) -> list[tuple[int, int]]:
        """The spans of GSD's lists of files to read."""
        return [found.span() for found in _READING_TAG.finditer(self._text)]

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
        text = self._text
        name = name_of(path)
        end = 0
        for _ in range(_MOST_MENTIONS):
            start = text.find(name, end)
            if start < 0:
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

"""The names that a task's listed change adds, removes or declares anew. Another file that uses one had to follow it."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

from onplan.base import limits
from onplan.base.encoding import decode
from onplan.base.text import regex
from onplan.change import Blobs, Entry

_NAME = regex(r"(?a)[A-Za-z_]\w{3,}")
_OF_SEVERAL_WORDS = regex(r"[A-Za-z0-9]_[A-Za-z0-9]|[a-z][A-Z]")
_DECLARED = regex(
    r"(?a)\b(?:def|fn|func|fun|function|class|struct|enum|interface|trait|type) (?:\([^()]{0,80}\) )?([A-Za-z_]\w{3,})"
)


class Texts:
    """A file before and after a change. A side that is absent is empty."""

    def __init__(self, old: str, new: str) -> None:
        self.old = old
        self.new = new

    @cached_property
    def differing_lines(self) -> set[str]:
        """The lines that only one side has."""
        return set(self.old.split("\n")) ^ set(self.new.split("\n"))

    @property
    def keeps_every_line(self) -> bool:
        """Whether the new text has all the old lines, in their order."""
        remaining = iter(self.new.splitlines())
        return all(line in remaining for line in self.old.splitlines())


TextsOf = Callable[[str], Texts | None]  # by a path


def as_texts(old: bytes, new: bytes) -> Texts | None:
    """Return a file's two versions as text, or None if either is binary or past the limit."""
    if max(len(old), len(new)) > limits.COMPANION_BYTES:
        return None
    texts = Texts(decode(old), decode(new))
    return None if "\0" in texts.old or "\0" in texts.new else texts


def stored_bytes(entry: Entry | None, blobs: Blobs) -> bytes:
    """Return as much of a file that git holds as `as_texts` needs."""
    return blobs.read(entry.oid, limits.COMPANION_BYTES) if entry and entry.is_file else b""


class Usage(NamedTuple):
    """How many of a file's hunks use a changed name. `name` is one of those."""

    name: str
    using: int
    hunks: int
    other_lines: int  # that change in the hunks which use none


class ChangedNames:
    """The changed names of some source files."""

    def __init__(self, sources: Sequence[str], texts_of: TextsOf, blobs: Blobs) -> None:
        self._sources = sources
        self._texts_of = texts_of
        self._blobs = blobs

    @cached_property
    def _names(self) -> set[str]:
        """The changed names. A single word such as `total` counts only if it is declared, as any file may have it."""
        names: set[str] = set()
        for texts in filter(None, map(self._texts_of, self._sources)):
            names.update(_DECLARED.findall("\n".join(texts.differing_lines)))
            names.update(filter(_OF_SEVERAL_WORDS.search, _names_in(texts.old) ^ _names_in(texts.new)))
        return names

    def used_in(self, texts: Texts) -> str | None:
        """Return the first of the names that another file's change uses, or None."""
        return min(self._names.intersection(_NAME.findall("\n".join(texts.differing_lines))), default=None)

    def usage_in(self, texts: Texts) -> Usage | None:
        """Return how another file's change uses the names, or None if it uses none. Hunks with no name do not count."""
        if not (used := self.used_in(texts)):
            return None
        old, new = texts.old.split("\n"), texts.new.split("\n")
        using = hunks = other_lines = 0
        for old_start, removed, new_start, added in self._blobs.text_hunks(old, new):
            names = _NAME.findall("\n".join(old[old_start : old_start + removed] + new[new_start : new_start + added]))
            hunks += bool(names)
            if self._names.isdisjoint(names):
                other_lines += removed + added
            else:
                using += 1
        return Usage(used, using, hunks, other_lines)


def _names_in(text: str) -> set[str]:
    """Return the names in a text. To drop its repeated words first is much quicker."""
    return set(_NAME.findall(" ".join(set(text.split()))))

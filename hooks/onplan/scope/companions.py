"""Tells whether a file off a task's list is a companion: one that the listed change forces, such as its test.

The signs are the file's name, a mention of it in the task's text, and its use of a name that the listed change alters.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from onplan.base import limits
from onplan.base.encoding import decode
from onplan.base.paths import is_single_path
from onplan.base.text import regex
from onplan.change import Blobs, Entry, Hunk
from onplan.config import is_markdown
from onplan.scope import file_kinds
from onplan.scope.named_files import NamedFiles, Naming
from onplan.scope.scope import Scope

_INDEX_LINES = 10  # the most that may change in an index file
_CALLER_LINES = 100  # and in a file that only follows a changed name
_CALLER_SHARE = 2 / 3  # of its hunks, that must use such a name
_CALLER_OTHER_LINES = 20  # the most that may change in its other hunks
_MOST_SOURCES = 200
_WORD = regex(r"[\w-]+")
_NAME = regex(r"(?a)[A-Za-z_]\w{3,}")
_OF_SEVERAL_WORDS = regex(r"[A-Za-z0-9]_[A-Za-z0-9]|[a-z][A-Z]")
_DECLARED = regex(
    r"(?a)\b(?:def|fn|func|fun|function|class|struct|enum|interface|trait|type) (?:\([^()]{0,80}\) )?([A-Za-z_]\w{3,})"
)


class Sign(NamedTuple):
    """Why a file looks like a companion, in words that follow "since". `line` is the plan's, if that is the sign."""

    words: str
    line: int | None = None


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
    def size(self) -> int:
        """How many of those lines there are, less a blank one."""
        return len(self.differing_lines - {""})

    @property
    def keeps_every_line(self) -> bool:
        """Whether the new text has all the old lines, in their order."""
        remaining = iter(self.new.splitlines())
        return all(line in remaining for line in self.old.splitlines())


def as_texts(old: bytes, new: bytes) -> Texts | None:
    """Return a file's two versions as text, or None if either is binary or past the limit."""
    if max(len(old), len(new)) > limits.COMPANION_BYTES:
        return None
    texts = Texts(decode(old), decode(new))
    return None if "\0" in texts.old or "\0" in texts.new else texts


def stored_bytes(entry: Entry | None, blobs: Blobs) -> bytes:
    """Return as much of a file that git holds as `as_texts` needs."""
    return blobs.read(entry.oid, limits.COMPANION_BYTES) if entry and entry.is_file else b""


class Companions:
    """Finds the companions of one task among a commit's strays.

    `changed` has the listed paths that the commit changes, and `texts_of` reads a path.
    """

    def __init__(
        self, scope: Scope, changed: Iterable[str], strays: Iterable[str], texts_of: Callable[[str], Texts | None]
    ) -> None:
        self._scope = scope
        self._strays = strays
        self._texts_of = texts_of
        self._named = NamedFiles(scope)
        self._sources = sorted(path for path in changed if _is_source(path))[:_MOST_SOURCES]

    def sign(self, path: str, may_read: bool = True) -> Sign | None:
        """Return the surest sign that a new or modified file is a companion, or None if there is none.

        Without `may_read`, only its name and the plan's text count.
        """
        scope = self._scope
        if scope.rules_out(path):
            return None
        naming = self._named.naming_of(path)
        if naming and naming.purpose == "forbid":
            return None
        signs = chain(self._by_name(path, naming), self._by_content(path) if may_read else ())
        if sign := next(signs, None):
            return sign
        open_line = scope.contract.open_line
        is_covered = open_line and not naming and scope.tree.entry(path)
        return Sign("an entry leaves the list open", open_line) if is_covered else None

    def _by_name(self, path: str, naming: Naming | None) -> Iterator[Sign]:
        tested = self._listed_by_stem.get(file_kinds.stem_of(path)) if file_kinds.is_test(path) else None
        if tested:
            yield Sign(f"it is a test of {tested}")
        if naming and naming.purpose == "other":
            yield Sign("the task's text names it", naming.line)
        if kind := file_kinds.made_by_a_tool(path):
            yield Sign(f"it is {kind}")

    def _by_content(self, path: str) -> Iterator[Sign]:
        is_new = not self._scope.tree.entry(path)
        texts = self._texts_of(path) if file_kinds.is_index(path) else None
        if texts and texts.size <= _INDEX_LINES and self._is_upkeep_of_index(texts, is_new):
            yield Sign(f"it is an index or project file, and at most {_INDEX_LINES} of its lines change")
        if is_new:
            return
        if file_kinds.is_test_code(path):
            if texts := self._texts_of(path):
                yield from self._as_existing_test(texts)
        elif name := self._callers.get(path):
            yield Sign(f"most of its edits use a name that the listed change alters, such as {name}")

    def _is_upkeep_of_index(self, texts: Texts, is_new: bool) -> bool:
        """Return True if the edit only keeps an index up to date. Such a file may hold real code too.

        An empty new file and added lines pass as they are. Any other edit must mention the listed change.
        """
        if is_new and not texts.new.strip():
            return True
        if not is_new and texts.keeps_every_line:
            return True
        mentions_a_file = not _stems_in("\n".join(texts.differing_lines)).isdisjoint(self._listed_by_stem)
        return mentions_a_file or bool(self._changed_name_in(texts))

    @cached_property
    def _callers(self) -> dict[str, str]:
        """The strays whose edits mostly follow a changed name, each with such a name. One git compares them all."""
        names: dict[str, str] = {}
        pairs = []
        for path in self._strays:
            is_old_code = self._scope.tree.entry(path) and not file_kinds.is_test_code(path)
            texts = self._texts_of(path) if is_old_code else None
            if texts and texts.size <= _CALLER_LINES and (name := self._changed_name_in(texts)):
                names[path] = name
                pairs.append((texts.old.split("\n"), texts.new.split("\n")))
        compared = zip(names, pairs, self._scope.tree.blobs.hunks_of_each(pairs), strict=True)
        return {path: names[path] for path, (old, new), hunks in compared if self._is_caller(old, new, hunks)}

    def _is_caller(self, old: list[str], new: list[str], hunks: list[Hunk]) -> bool:
        """Return True if most of the file's hunks use a changed name. Hunks with no name at all do not count."""
        using = counted = other_lines = 0
        for old_start, removed, new_start, added in hunks:
            lines = old[old_start : old_start + removed] + new[new_start : new_start + added]
            names = _NAME.findall("\n".join(lines))
            counted += bool(names)
            if self._changed_names.isdisjoint(names):
                other_lines += removed + added
            else:
                using += 1
        return using >= _CALLER_SHARE * counted and other_lines <= _CALLER_OTHER_LINES

    def _as_existing_test(self, texts: Texts) -> Iterator[Sign]:
        words = _stems_in(texts.old) if self._sources else set()
        for source in self._sources:
            if file_kinds.stem_of(source) in words:
                yield Sign(f"it is existing test code that refers to {source}")
        if name := self._changed_name_in(texts):
            yield Sign(f"it is existing test code, and its edit uses {name}, which the listed change alters")
        if texts.keeps_every_line:
            yield Sign("it is existing test code that only gains lines")

    def _changed_name_in(self, texts: Texts) -> str | None:
        """Return the first of the changed names that another file's change uses, or None."""
        used = _NAME.findall("\n".join(texts.differing_lines))
        return min(self._changed_names.intersection(used), default=None)

    @cached_property
    def _changed_names(self) -> set[str]:
        """The names that the listed change adds, removes or declares anew.

        A single word such as `total` counts only if it is declared, as any file may have it.
        """
        names: set[str] = set()
        for texts in filter(None, map(self._texts_of, self._sources)):
            names.update(_DECLARED.findall("\n".join(texts.differing_lines)))
            names.update(filter(_OF_SEVERAL_WORDS.search, _names_in(texts.old) ^ _names_in(texts.new)))
        return names

    @cached_property
    def _listed_by_stem(self) -> dict[str, str]:
        paths = [listed.path for listed in self._scope.files if is_single_path(listed.path)] + self._sources
        return {file_kinds.stem_of(path): path for path in reversed(paths) if not file_kinds.is_test(path)}


def _is_source(path: str) -> bool:
    """Return False for tests, documents and what a tool makes. A change to those forces no other."""
    return not (file_kinds.is_test_code(path) or is_markdown(path) or file_kinds.made_by_a_tool(path))


def _stems_in(text: str) -> set[str]:
    words = " ".join(_WORD.findall(_without_repeats(text)))
    return set(file_kinds.as_stem(words).split(" "))


def _names_in(text: str) -> set[str]:
    return set(_NAME.findall(_without_repeats(text)))


def _without_repeats(text: str) -> str:
    """Return each word of the text once, which makes a search of it much quicker."""
    return " ".join(set(text.split()))

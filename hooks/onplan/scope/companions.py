"""Tells whether a file off a task's list is a companion: one that the listed change forces, such as its test."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from onplan.base.paths import is_single_path
from onplan.base.text import regex
from onplan.config import is_markdown
from onplan.scope import file_kinds
from onplan.scope.changed_names import ChangedNames, Texts, TextsOf
from onplan.scope.named_files import NamedFiles
from onplan.scope.scope import Scope

_INDEX_LINES = 10  # the most that may change in an index file
_CALLER_LINES = 100  # and in a file that only follows a changed name
_CALLER_SHARE = 2 / 3  # of its hunks, that must use such a name
_CALLER_OTHER_LINES = 20  # the most that may change in its other hunks
_MOST_SOURCES = 200
_WORD = regex(r"[\w-]+")


class Sign(NamedTuple):
    """Why a file looks like a companion, in words that follow "since". `line` is the plan's, if that is the sign."""

    words: str
    line: int | None = None


class Companions:
    """Finds the companions of one task. `changed` has the listed paths that it changes; `texts_of` reads a path."""

    def __init__(self, scope: Scope, changed: Iterable[str], texts_of: TextsOf) -> None:
        self._scope = scope
        self._texts_of = texts_of
        self._named = NamedFiles(scope)
        self._sources = sorted(path for path in changed if _is_source(path))[:_MOST_SOURCES]
        self._changed_names = ChangedNames(self._sources, texts_of, scope.tree.blobs)

    def sign(self, path: str, may_read: bool = True) -> Sign | None:
        """Return the surest sign that a new or modified file is a companion, or None if there is none.

        Without `may_read`, only its name and the plan's text count.
        """
        scope = self._scope
        if scope.rules_out(path):
            return None
        if sign := next(self._by_name(path), None):
            return sign
        if may_read and (sign := next(self._by_content(path), None)):
            return sign
        open_line = scope.contract.open_line
        return Sign("an entry leaves the list open", open_line) if open_line else None

    def _by_name(self, path: str) -> Iterator[Sign]:
        if file_kinds.is_test(path) and (tested := self._listed_by_stem.get(file_kinds.stem_of(path))):
            yield Sign(f"it is a test of {tested}")
        if line := self._named.line_of(path):
            yield Sign("the task's text names it", line)
        if kind := file_kinds.made_by_a_tool(path):
            yield Sign(f"it is {kind}")

    def _by_content(self, path: str) -> Iterator[Sign]:
        is_new, is_index = not self._scope.tree.entry(path), file_kinds.is_index(path)
        if (is_new and not is_index) or (texts := self._texts_of(path)) is None:
            return
        size = len(texts.differing_lines - {""})
        if is_index and size <= _INDEX_LINES and self._is_upkeep_of_index(texts, is_new):
            yield Sign(f"it is an index or project file, and at most {_INDEX_LINES} of its lines change")
        if is_new:
            return
        if file_kinds.is_test_code(path):
            yield from self._as_existing_test(texts)
        elif size <= _CALLER_LINES:
            yield from self._as_caller(texts)

    def _is_upkeep_of_index(self, texts: Texts, is_new: bool) -> bool:
        """Return True if the edit only keeps an index up to date. Such a file may hold real code too.

        An empty new file and added lines pass as they are. Any other edit must mention the listed change.
        """
        if is_new and not texts.new.strip():
            return True
        if not is_new and texts.keeps_every_line:
            return True
        mentions_a_file = not _stems_in("\n".join(texts.differing_lines)).isdisjoint(self._listed_by_stem)
        return mentions_a_file or bool(self._changed_names.used_in(texts))

    def _as_caller(self, texts: Texts) -> Iterator[Sign]:
        usage = self._changed_names.usage_in(texts)
        if usage and usage.using >= _CALLER_SHARE * usage.hunks and usage.other_lines <= _CALLER_OTHER_LINES:
            yield Sign(f"most of its edits use a name that the listed change alters, such as {usage.name}")

    def _as_existing_test(self, texts: Texts) -> Iterator[Sign]:
        words = _stems_in(texts.old) if self._sources else set()
        for source in self._sources:
            if file_kinds.stem_of(source) in words:
                yield Sign(f"it is existing test code that refers to {source}")
        if name := self._changed_names.used_in(texts):
            yield Sign(f"it is existing test code, and its edit uses {name}, which the listed change alters")
        if texts.keeps_every_line:
            yield Sign("it is existing test code that only gains lines")

    @cached_property
    def _listed_by_stem(self) -> dict[str, str]:
        paths = [listed.path for listed in self._scope.files if is_single_path(listed.path)] + self._sources
        return {file_kinds.stem_of(path): path for path in reversed(paths) if not file_kinds.is_test(path)}


def _stems_in(text: str) -> set[str]:
    return set(file_kinds.as_stem(" ".join(_WORD.findall(" ".join(set(text.split()))))).split(" "))


def _is_source(path: str) -> bool:
    """Return False for tests, documents and what a tool makes. A change to those forces no other."""
    return not (file_kinds.is_test_code(path) or is_markdown(path) or file_kinds.made_by_a_tool(path))

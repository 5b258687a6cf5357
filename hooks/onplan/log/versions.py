"""The logs as commits hold them: their text, their rows for a task, and what a change does to them."""

from collections.abc import Callable, Iterator
from functools import cached_property, lru_cache
from itertools import islice

from onplan.base import limits
from onplan.base.encoding import decode
from onplan.base.text import regex
from onplan.change import Change, Contents, Entry, Tree
from onplan.config import Config
from onplan.log.location import log_of
from onplan.log.table import LogChange, Row, read_rows, rows_at
from onplan.plan.model import Task

_PLAIN_RUN = regex(r"[a-z0-9]+")
_MOST_SEARCHES = 8

KeyOf = Callable[[str], str]  # gives the key of a Task cell


class LogVersions:
    """Reads versions of a log from git. It keeps the last few, since one commit's new log is the next one's old log."""

    def __init__(self, config: Config, blobs: Contents) -> None:
        self._config = config
        self._blobs = blobs
        self._text = lru_cache(4)(self._read)
        self._between = lru_cache(4)(self._compare)
        self._version = lru_cache(4)(self._open)
        self._latest: LogChange | None = None

    def text(self, path: str, tree: Tree) -> str:
        """Return the log's text, which is empty if the tree has no such file."""
        return self._text(path, tree.entry(path))

    def between(self, path: str, old: Entry | None, new: Entry | None) -> LogChange:
        """Return the rows gained and lost from one version of a log to another."""
        return self._between(path, old, new)

    def changed_by(self, change: Change, path: str) -> LogChange:
        """Return the rows that a change adds to a log and takes from it."""
        return self.between(path, change.old_entry(path), change.new_entry(path))

    def rows_for(self, task: Task, tree: Tree) -> list[Row]:
        """Return the rows of the task's log that have its cell."""
        return self.rows_by(str, task.log_cell, log_of(task, self._config, tree), tree)

    def rows_by(self, key_of: KeyOf, key: str, path: str, tree: Tree) -> list[Row]:
        """Return the rows of a log whose Task cell has the key. A key holds no word that its cell lacks."""
        return self._version(path, tree.entry(path)).rows_by(key_of, key)

    def _compare(self, path: str, old: Entry | None, new: Entry | None) -> LogChange:
        self._latest = LogChange(self._text(path, old), self._text(path, new), self._latest)
        return self._latest

    def _open(self, path: str, entry: Entry | None) -> "_Version":
        return _Version(self._text(path, entry), self._config.log_column)

    def _read(self, path: str, entry: Entry | None) -> str:
        data = self._blobs.read(entry.oid, limits.LOG_BYTES) if entry and entry.is_file else b""
        return decode(limits.require_size(data, path, limits.LOG_BYTES))


class _Version:
    """One version of a log. A commit asks it for a row or two, which are searched for; `status` has it parsed whole."""

    def __init__(self, text: str, column: str) -> None:
        self._text = text
        self._column = column
        self._searches = 0
        self._indexes: dict[KeyOf, dict[str, list[Row]]] = {}

    def rows_by(self, key_of: KeyOf, key: str) -> list[Row]:
        if key_of not in self._indexes:
            if (rows := self._search(key)) is not None:
                return self._index(rows, key_of).get(key, [])
            self._indexes[key_of] = self._index(read_rows(self._text), key_of)
        return self._indexes[key_of].get(key, [])

    def _search(self, key: str) -> list[Row] | None:
        """Return the rows that hold all the key's words, or None if the log is better parsed whole."""
        self._searches += 1
        if self._searches > _MOST_SEARCHES:
            return None
        starts = list(islice(_lines_with(self._lowered, _PLAIN_RUN.findall(key.lower())), _MOST_SEARCHES + 1))
        if len(starts) > _MOST_SEARCHES or (starts and len(self._lowered) != len(self._text)):
            return None
        return rows_at(self._text, starts) if starts else []

    @cached_property
    def _lowered(self) -> str:
        return self._text.lower()

    def _index(self, rows: list[Row], key_of: KeyOf) -> dict[str, list[Row]]:
        found: dict[str, list[Row]] = {}
        for row in rows:
            if cell := row.cell(self._column):
                found.setdefault(key_of(cell), []).append(row)
        return found


def _lines_with(text: str, words: list[str]) -> Iterator[int]:
    """Yield the offset of each line of the text that holds all the words."""
    longest = max(words, key=len, default="")
    at = text.find(longest)
    while at >= 0:
        start, end = text.rfind("\n", 0, at) + 1, text.find("\n", at)
        if end < 0:
            end = len(text)
        if all(word in text[start:end] for word in words):
            yield start
        at = text.find(longest, end + 1)

"""The logs as commits hold them: their text, their rows for a task, and what a change does to them."""

from functools import lru_cache

from onplan.base import limits
from onplan.base.encoding import decode
from onplan.base.text import regex
from onplan.change import Change, Contents, Entry, Tree
from onplan.config import Config
from onplan.log.location import log_of
from onplan.log.table import LogChange, Row, read_rows
from onplan.plan.model import Task

_PLAIN_RUN = regex(r"[A-Za-z0-9]+")


class LogVersions:
    """Reads versions of a log from git. It keeps the last few, since one commit's new log is the next one's old log."""

    def __init__(self, config: Config, blobs: Contents) -> None:
        self._config = config
        self._blobs = blobs
        self._text = lru_cache(4)(self._read)
        self._between = lru_cache(4)(self._compare)
        self._by_cell = lru_cache(2)(self._rows_by_cell)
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
        path = log_of(task, self._config, tree)
        entry = tree.entry(path)
        if not _has_line_with(self._text(path, entry), _PLAIN_RUN.findall(task.log_cell)):
            return []  # known without splitting a long log into cells
        return self._by_cell(path, entry).get(task.log_cell, [])

    def logged_cells(self, path: str, tree: Tree) -> list[str]:
        """Return the Task cells of a log that have a row which does not record a stop."""
        by_cell = self._by_cell(path, tree.entry(path))
        return [cell for cell, rows in by_cell.items() if cell and not all(row.is_stopped for row in rows)]

    def _compare(self, path: str, old: Entry | None, new: Entry | None) -> LogChange:
        self._latest = LogChange(self._text(path, old), self._text(path, new), self._latest)
        return self._latest

    def _rows_by_cell(self, path: str, entry: Entry | None) -> dict[str | None, list[Row]]:
        found: dict[str | None, list[Row]] = {}
        for row in read_rows(self._text(path, entry)):
            found.setdefault(row.cell(self._config.log_column), []).append(row)
        return found

    def _read(self, path: str, entry: Entry | None) -> str:
        data = self._blobs.read(entry.oid, limits.LOG_BYTES) if entry and entry.is_file else b""
        return decode(limits.require_size(data, path, limits.LOG_BYTES))


def _has_line_with(text: str, words: list[str]) -> bool:
    """Return True if one line of the text holds all the words."""
    longest = max(words, key=len, default="")
    at = text.find(longest)
    while at >= 0:
        start, end = text.rfind("\n", 0, at) + 1, text.find("\n", at)
        if end < 0:
            end = len(text)
        if all(word in text[start:end] for word in words):
            return True
        at = text.find(longest, end + 1)
    return False

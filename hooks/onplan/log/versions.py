"""The log as commits hold it: its text, its rows for a task, and what a change does to it."""

from functools import lru_cache

from onplan.base import limits
from onplan.base.encoding import decode
from onplan.base.errors import OnplanError
from onplan.base.text import regex
from onplan.catalog.keys import ends_with_id
from onplan.change import Change, Contents, Entry, Tree
from onplan.config import Config
from onplan.log.table import LogChange, Row, read_rows

_PLAIN_RUN = regex(r"[A-Za-z0-9]+")


class LogVersions:
    def __init__(self, config: Config, blobs: Contents) -> None:
        self._path, self._column = config.log_path, config.log_column
        self._blobs = blobs
        # One commit's new log is the next one's old log.
        self._text = lru_cache(4)(self._read)
        self._between = lru_cache(4)(self._compare)
        self._latest: LogChange | None = None
        self._by_cell = lru_cache(2)(self._rows_by_cell)

    def text(self, tree: Tree) -> str:
        return self._text(tree.entry(self._path))

    def between(self, old: Entry | None, new: Entry | None) -> LogChange:
        return self._between(old, new)

    def changed_by(self, change: Change) -> LogChange:
        return self.between(change.old_entry(self._path), change.new_entry(self._path))

    def gained_by(self, change: Change) -> list[Row]:
        return self.changed_by(change).gained if self._path in change.files else []

    def rows_for(self, cell: str, tree: Tree) -> list[Row]:
        entry = tree.entry(self._path)
        if not _has_line_with(self._text(entry), _PLAIN_RUN.findall(cell)):
            return []  # told without splitting a long log into cells
        return self._by_cell(entry).get(cell, [])

    def has_row_for_id(self, task_id: str, tree: Tree) -> bool:
        """Whether a row that records no stop has the id, or a longer form of it, in its Task cell."""
        by_cell = self._by_cell(tree.entry(self._path))
        return any(
            cell and ends_with_id(cell, task_id) and not all(row.is_stopped for row in rows)
            for cell, rows in by_cell.items()
        )

    def _compare(self, old: Entry | None, new: Entry | None) -> LogChange:
        self._latest = LogChange(self._text(old), self._text(new), self._latest)
        return self._latest

    def _rows_by_cell(self, entry: Entry | None) -> dict[str | None, list[Row]]:
        found: dict[str | None, list[Row]] = {}
        for row in read_rows(self._text(entry)):
            found.setdefault(row.cell(self._column), []).append(row)
        return found

    def _read(self, entry: Entry | None) -> str:
        data = self._blobs.read(entry.oid, limits.LOG_BYTES) if entry and entry.is_file else b""
        if len(data) > limits.LOG_BYTES:
            raise OnplanError(limits.too_large(self._path, limits.LOG_BYTES))
        return decode(data)


def _has_line_with(text: str, words: list[str]) -> bool:
    longest = max(words, key=len, default="")
    at = text.find(longest)
    while at >= 0:
        end = text.find("\n", at) % (len(text) + 1)
        if all(map(text[text.rfind("\n", 0, at) + 1 : end].__contains__, words)):
            return True
        at = text.find(longest, end + 1)
    return False

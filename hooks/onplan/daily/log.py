"""Adds rows to the log for `onplan log` and `onplan stop`, in the table's own columns and the file's own encoding."""

import os
import time
from collections.abc import Mapping

from onplan.base import limits, signals
from onplan.base.disk import read_if_present, write_file
from onplan.base.encoding import decode, insert_text
from onplan.base.text import squeeze
from onplan.change import Entry
from onplan.config import Config
from onplan.git.checkout import need_no_operation
from onplan.git.index import commit_record, outside_sparse_checkout, stage, staged_entry, stored
from onplan.git.repository import Repository
from onplan.log import RESULT_COLUMNS, LogChange, LogVersions, Table, column_name, log_of, read_tables
from onplan.plan.model import Task

_REASON_COLUMNS = ("reason", "notes", "note", "comment", "comments", "remarks", "deviations", "details")
_PLAIN_FILE = "100644"


def task_table(data: bytes, config: Config) -> Table | None:
    """Return the log's last table that has the Task column, or None."""
    tables = reversed(read_tables(decode(data)))
    return next((table for table in tables if column_name(config.log_column) in table.columns), None)


def row_text(table: Table, config: Config, task_cell: str, values: Mapping[str, str]) -> str:
    """Return a row for the table, with today's date, the task's cell, and `values` by column."""
    cells = _cells(config, task_cell, values)
    texts = [squeeze(cells.get(column, "")).replace("|", "\\|").replace("<!--", "&lt;!--") for column in table.columns]
    return f"| {' | '.join(texts)} |"


def done_values(given: Mapping[str, str]) -> dict[str, str]:
    """Return the cells of a finished task's row by column: "done" as its result, unless that is among those given."""
    return dict.fromkeys(RESULT_COLUMNS, "done") | dict(given)


def columns_to_give(config: Config, given: Mapping[str, str]) -> list[str]:
    """Return the required columns that a finished task's row would leave empty, if it is given only those cells."""
    cells = _cells(config, "the task", done_values(given))
    return [name for name in config.required_columns if not cells.get(column_name(name), "").strip()]


def _cells(config: Config, task_cell: str, values: Mapping[str, str]) -> dict[str, str]:
    return {"date": time.strftime("%Y-%m-%d"), **values, column_name(config.log_column): task_cell}


def with_row(data: bytes, table: Table, row: str) -> bytes:
    """Return the log with the row added at the end of the table."""
    return insert_text(data, table.last_line, row + "\n")


class LogFile:
    """The log that someone is adding to: the file on disk or, outside a sparse checkout, its version in the index.

    Outside a sparse checkout, writing also stages it, since `git add` would not.
    """

    def __init__(self, repository: Repository, path: str) -> None:
        self._repository = repository
        self._path = path
        self.is_outside = bool(outside_sparse_checkout(repository, [path]))
        self._is_off_disk = self.is_outside and not os.path.lexists(repository.path(path))

    def read(self) -> bytes | None:
        """Return the log's bytes, or None if there is no log."""
        if not self._is_off_disk:
            return read_if_present(self._repository.path(self._path), limits.LOG_BYTES)
        entry = staged_entry(self._repository, self._path)
        if not entry or not entry.is_file:
            return None
        data = self._repository.objects.read(entry.oid, limits.LOG_BYTES)
        return limits.require_size(data, self._path, limits.LOG_BYTES)

    def write(self, data: bytes) -> None:
        repository, path = self._repository, self._path
        if not self._is_off_disk:
            write_file(repository.path(path), data)
        if not self.is_outside:
            return
        earlier = staged_entry(repository, path)
        mode = earlier.mode if earlier else _PLAIN_FILE
        if self._is_off_disk:
            entry = stored(repository, mode, data)
        else:
            entry = Entry(mode, repository.git.line("hash-object", "-w", "--", path))  # with git's own line ends
        with signals.held:
            stage(repository, path, entry, self._is_off_disk)


def record_stop(repository: Repository, config: Config, task: Task, reason: str) -> str:
    """Commit a `Plan-Stop` trailer, with a row if there is a log, and return the commit's id.

    The log in the index and on disk gets that row too, and keeps its uncommitted changes.
    """
    need_no_operation(repository)
    path = log_of(task, config, repository.head_tree)

    committed_text = LogVersions(config, repository.objects).text(path, repository.head_tree)

    def with_stop(data: bytes) -> bytes | None:
        limits.require_size(data, path, limits.LOG_BYTES)
        table = task_table(data, config)
        if not table or not (values := _stop_values(table, config, reason)):
            return None
        # A row that is not committed yet will come later in history, so it stays below the stop's.
        change = LogChange(committed_text, decode(data))
        later = [line for line in map(change.line_of, change.gained) if line > table.line]
        line = min(later) - 1 if later else table.last_line
        return insert_text(data, line, row_text(table, config, task.log_cell, values) + "\n")

    def entry_with_stop(entry: Entry | None) -> Entry | None:
        if not entry or not entry.is_file:
            return None
        data = with_stop(repository.objects.read(entry.oid, limits.LOG_BYTES))
        return stored(repository, entry.mode, data) if data else None

    committed = entry_with_stop(repository.head_tree.entry(path))
    staged = committed and entry_with_stop(staged_entry(repository, path))
    on_disk = committed and with_stop(read_if_present(repository.path(path), limits.LOG_BYTES) or b"")
    plan = repository.head_tree.entry(task.plan)
    version = f"Plan-Version: {task.id} -- {plan.oid}\n\n" if plan else ""
    message = f"Stop task {task.id}\n\n{version}Plan-Stop: {task.id} -- {reason}\n"
    with signals.held:
        commit = commit_record(repository, message, path, committed, staged)
        if on_disk:
            write_file(repository.path(path), on_disk)
    return commit


def _stop_values(table: Table, config: Config, reason: str) -> dict[str, str] | None:
    """Return the cells that say a task is stopped and why, or None if the table has no column for that."""
    why = next((name for name in _REASON_COLUMNS if name in table.columns), None)
    result = next((name for name in RESULT_COLUMNS if name in table.columns), None)
    if result and why:
        return {result: "stopped", why: reason}
    free = [name for name in table.columns[1:] if name not in ("date", column_name(config.log_column))]
    column = result or why or next(reversed(free), None)
    return {column: f"stopped: {reason}"} if column else None

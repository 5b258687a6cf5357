"""Adds rows to the log, in the table's own columns and the file's own encoding."""

import time
from collections.abc import Mapping

from onplan.base.encoding import decode, insert_text
from onplan.base.text import squeeze
from onplan.config import Config
from onplan.log.table import RESULT_COLUMNS, Table, column_name, read_tables

_REASON_COLUMNS = ("reason", "notes", "note", "comment", "comments", "remarks", "deviations", "details")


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


def stop_values(table: Table, config: Config, reason: str) -> dict[str, str] | None:
    """Return the cells that say a task is stopped and why, or None if the table has no column for that."""
    free = [name for name in table.columns[1:] if name not in ("date", column_name(config.log_column))]
    why = next((name for name in _REASON_COLUMNS if name in table.columns), None)
    result = next((name for name in RESULT_COLUMNS if name in table.columns), why or next(reversed(free), None))
    if not result:
        return None
    return {result: "stopped", why: reason} if why and why != result else {result: f"stopped: {reason}"}


def with_row(data: bytes, table: Table, row: str) -> bytes:
    """Return the log with the row added at the end of the table."""
    return insert_text(data, table.last_line, row + "\n")

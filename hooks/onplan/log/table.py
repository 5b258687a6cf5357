"""The implementer log: a Markdown table with a row for each task."""

from collections import Counter
from functools import lru_cache
from typing import NamedTuple

from onplan.base.text import canonical, regex, squeeze
from onplan.syntax.markdown import Document, cells, is_delimiter_row, plain

RESULT_COLUMNS = ("result", "status", "outcome", "state")
_STOPPED = regex(r"(?i)\W{0,6}(?:stopped|blocked)(?![\w/-])")
_DONE = regex(r"(?i)\W{0,6}(?:done|completed?|finished)(?![\w/-])|[✅✓✔]")
_WORDLESS_LINE = regex(r"\n[^\w\n]*\n")  # every delimiter row is one


class Row(NamedTuple):
    columns: list[str]  # as `column_name` spells them
    cells: list[str]
    line: int

    def cell(self, column: str) -> str | None:
        """None when the row's table has no such column."""
        name = column_name(column)
        if name not in self.columns:
            return None
        return plain("".join(self.cells[self.columns.index(name) :][:1]))

    @property
    def is_stopped(self) -> bool:
        return any(map(_STOPPED.match, self._results))

    @property
    def says_done(self) -> bool:
        return any(map(_DONE.match, self._results))

    def remarks(self, task_column: str) -> str:
        """What the row says besides its task, its date and the bare word that it stopped."""
        named = zip(self.columns, map(plain, self.cells), strict=False)
        texts = (text for name, text in named if name not in (column_name(task_column), "date"))
        return "; ".join(
            filter(None, (_STOPPED.sub("", text, 1).lstrip(" :-—") if _STOPPED.match(text) else text for text in texts))
        )

    @property
    def _results(self) -> list[str]:
        """The cell that says how the task went; where no column is named for that, any cell but the first may."""
        return [self.cell(name) or "" for name in RESULT_COLUMNS if name in self.columns][:1] or self.cells[1:]


class Table:
    def __init__(self, header: str, line: int) -> None:
        self.header = header
        self.titles = [plain(cell) for cell in cells(header)]
        self.columns = [column_name(title) for title in self.titles]
        self.line = line
        self.rows: list[tuple[str, int]] = []  # each with its line

    @property
    def last_line(self) -> int:
        return self.rows[-1][1] if self.rows else self.line + 1

    def row(self, text: str, line: int) -> Row:
        return Row(self.columns, [squeeze(cell) for cell in cells(text)], line)


@lru_cache(64)
def column_name(title: str) -> str:
    return squeeze(title).casefold().rstrip(":")


def read_tables(text: str, first_line: int = 1) -> list[Table]:
    """Rows that follow a blank line still belong to the table above: people add them that way."""
    lines = Document("", text).lines if _may_hide_rows(text) else canonical(text).split("\n")
    tables: list[Table] = []
    is_adjacent = False
    for index, line in enumerate(lines):
        if "|" not in line:
            is_adjacent = False
        elif index and "|" in lines[index - 1] and is_delimiter_row(line):
            if tables and tables[-1].rows and tables[-1].rows[-1][1] == first_line + index - 1:
                tables[-1].rows.pop()
            tables.append(Table(lines[index - 1], first_line + index - 1))
            is_adjacent = True
        elif tables and (is_adjacent or line.lstrip().startswith("|")) and line.strip("| \t"):
            tables[-1].rows.append((line, first_line + index))
    return tables


def read_rows(text: str) -> list[Row]:
    return [table.row(*row) for table in read_tables(text) for row in table.rows]


class LogChange:
    """The rows that one version of the log gains and loses against another, whatever their padding."""

    def __init__(self, old: str, new: str, earlier: "LogChange | None" = None) -> None:
        """`earlier` may be the change that led to the old text, which need then not be searched again."""
        head = earlier._head if earlier and earlier._new is old else None
        self._head: str | None = _head_of_appended(old, new, head)
        before = read_tables(self._head or old)
        self._after = read_tables(self._head + new[len(old) :] if self._head else new)
        self._old = old
        self._new: str = new
        # Rows with the very same text are set aside first, so that only what changed is split into cells.
        lost, gained = _not_in(before, self._after), _not_in(self._after, before)
        same_columns = [table.columns for table in before] == [table.columns for table in self._after][: len(before)]
        self.lost = unmatched(lost, gained, same_columns)
        self.gained = unmatched(gained, lost, same_columns)

    def line_of(self, row: Row) -> int:
        """Where a gained row stands in the new log."""
        return row.line + self._old.count("\n") - 2 if self._head else row.line

    def has_column(self, title: str) -> bool:
        name = column_name(title)
        return any(name in table.columns for table in self._after) or name in map(column_name, self.titles())

    def titles(self) -> list[str]:
        """The column titles of all tables in the new log."""
        return [title for table in read_tables(self._new) for title in table.titles]


def _head_of_appended(old: str, new: str, head: str | None) -> str | None:
    """When rows were only added to a log whose last block is one table: its two header lines, if not known yet."""
    if not old.endswith("|\n") or not new.startswith(old):
        return None
    added = new[len(old) :]
    if not all(line.startswith("|") for line in added.removesuffix("\n").split("\n")):
        return None
    unseen = "\n" + added
    if not head:
        start = old.rfind("\n\n") + 1
        start += old.startswith("\n", start)
        header, delimiter, _ = [*old[start : start + 4000].split("\n", 2), "", ""][:3]
        head = f"{header}\n{delimiter}\n"
        if "|" not in header or not is_delimiter_row(delimiter) or not old.startswith(head, start):
            return None
        unseen = new[start + len(head) - 1 :]
        if _may_hide_rows(old):
            return None
    return None if _WORDLESS_LINE.search(unseen.removesuffix("\n") + "\n") or _may_hide_rows(added) else head


def _may_hide_rows(text: str) -> bool:
    # One character is found far faster than a word, and most logs have neither of these.
    return ("`" in text and "```" in text) or ("<" in text and "<!--" in text)


def _not_in(tables: list[Table], others: list[Table]) -> list[Row]:
    remaining = Counter(text for table in others for text, _ in table.rows)
    found = []
    for table in tables:
        for text, line in table.rows:
            remaining[text] -= 1
            if remaining[text] < 0:
                found.append(table.row(text, line))
    return found


def unmatched(rows: list[Row], others: list[Row], by_position: bool) -> list[Row]:
    """The rows that have no twin among the others. Empty cells count only by position."""

    def content(row: Row) -> str:  # a new column leaves an empty cell in the earlier rows
        texts = (cell.replace("\\", "") for cell in row.cells if cell or by_position)
        return "\n".join(texts).rstrip("\n")

    remaining = Counter(map(content, others))
    found = []
    for row in rows:
        remaining[content(row)] -= 1
        if remaining[content(row)] < 0:
            found.append(row)
    return found


def new_log(task_column: str, required: list[str]) -> str:
    columns = list(dict.fromkeys([task_column, "Date", *(required or ["Result", "Notes"])]))
    return f"# Implementer log\n\n| {' | '.join(columns)} |\n{'|---' * len(columns)}|\n"

"""The implementer log: a Markdown table with a row for each task."""

from collections import Counter
from functools import lru_cache
from typing import NamedTuple

from onplan.base.text import canonical, regex, squeeze
from onplan.syntax.markdown import Document, cells, is_delimiter_row, plain

RESULT_COLUMNS = ("result", "status", "outcome", "state")
_STOPPED = regex(r"(?i)\W{0,6}(?:stopped|blocked)(?![\w/-])")
_FAILED = regex(r"(?i)\W{0,6}fail(?:ed|ure)?(?![\w/-])|[❌✗✘]")
_DONE = regex(r"(?i)\W{0,6}(?:done|completed?|finished)(?![\w/-])|[✅✓✔]")
_WORDLESS_LINE = regex(r"\n[^\w\n]*\n")  # every delimiter row is one


class Row(NamedTuple):
    """One row of a table, with its table's columns."""

    columns: list[str]  # as `column_name` spells them
    cells: list[str]
    line: int

    def cell(self, column: str) -> str | None:
        """Return the plain text of the row's cell in that column, or None if its table has no such column."""
        name = column_name(column)
        if name not in self.columns:
            return None
        position = self.columns.index(name)
        return plain(self.cells[position]) if position < len(self.cells) else ""

    @property
    def is_stopped(self) -> bool:
        return any(map(_STOPPED.match, self._results))

    @property
    def says_done(self) -> bool:
        return any(map(_DONE.match, self._results))

    @property
    def says_failed(self) -> bool:
        """Without a column for the result, a whole cell must say so: a note may start "Failed tests are mended"."""
        has_result = any(name in self.columns for name in RESULT_COLUMNS)
        return any(map(_FAILED.match if has_result else _FAILED.fullmatch, self._results))

    def remarks(self, task_column: str) -> str:
        """Return what the row says besides its task, its date and the bare word that it stopped."""
        named = zip(self.columns, map(plain, self.cells), strict=False)
        texts = (text for name, text in named if name not in (column_name(task_column), "date"))
        return "; ".join(filter(None, map(_without_stop_word, texts)))

    @property
    def _results(self) -> list[str]:
        """The cell that says how the task went. Where no column is named for that, any cell but the first may."""
        for name in RESULT_COLUMNS:
            if (result := self.cell(name)) is not None:
                return [result]
        return self.cells[1:]


def _without_stop_word(text: str) -> str:
    word = _STOPPED.match(text)
    return text[word.end() :].lstrip(" :-—") if word else text


class Table:
    """A table's header, and its rows as text. A row is split into cells only when it is needed."""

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
    """Return a column's title in the one spelling that columns are compared by."""
    return squeeze(title).casefold().rstrip(":")


def read_tables(text: str, first_line: int = 1) -> list[Table]:
    """Return a log's tables. Rows after a blank line still belong to the table above, as people add them that way."""
    lines = Document("", text).lines if _may_hide_rows(text) else canonical(text).split("\n")
    tables: list[Table] = []
    is_adjacent = False
    for index, line in enumerate(lines):
        if "|" not in line:
            is_adjacent = False
        elif index and "|" in lines[index - 1] and is_delimiter_row(line):
            if tables and tables[-1].rows and tables[-1].rows[-1][1] == first_line + index - 1:
                tables[-1].rows.pop()  # it was the header of this new table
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
        """Return the line of a gained row in the new log."""
        return row.line + self._old.count("\n") - 2 if self._head else row.line

    def has_column(self, title: str) -> bool:
        name = column_name(title)
        return any(name in table.columns for table in self._after) or name in map(column_name, self.titles())

    def titles(self) -> list[str]:
        """Return the column titles of all tables in the new log."""
        return [title for table in read_tables(self._new) for title in table.titles]


def _head_of_appended(old: str, new: str, head: str | None) -> str | None:
    """Return the two header lines of the log's last table, if all that the new text does is add rows to it.

    Then those lines and the new rows are all that has to be parsed. `head` is the answer for the old text, if known.
    """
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
    """Return True if the text may have a fence or a comment, inside which a row does not count."""
    # One character is found far faster than a word, and most logs have neither of these.
    return ("`" in text and "```" in text) or ("<" in text and "<!--" in text)


def _not_in(tables: list[Table], others: list[Table]) -> list[Row]:
    """Return the rows whose exact text the other tables lack, or have fewer times."""
    remaining = Counter(text for table in others for text, _ in table.rows)
    found = []
    for table in tables:
        for text, line in table.rows:
            remaining[text] -= 1
            if remaining[text] < 0:
                found.append(table.row(text, line))
    return found


def unmatched(rows: list[Row], others: list[Row], by_position: bool) -> list[Row]:
    """Return the rows that have no twin among the others. Empty cells count only if `by_position` is set."""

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
    """Return the text of a log with no rows yet."""
    columns = list(dict.fromkeys([task_column, "Date", *(required or ["Result", "Notes"])]))
    return f"# Implementer log\n\n| {' | '.join(columns)} |\n{'|---' * len(columns)}|\n"

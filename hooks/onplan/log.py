"""The implementer log: a Markdown table with a row for each task.

This module says where a task's log is, reads its rows, and tells which rows a change adds or removes. A log grows
without end, so where it can, it parses only the rows in question. Otherwise a range would take quadratic time.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, lru_cache
from itertools import islice
from typing import NamedTuple

from onplan.base import limits
from onplan.base.encoding import decode
from onplan.base.paths import project_of
from onplan.base.text import canonical, regex, squeeze
from onplan.change import Blobs, Change, Entry, Tree
from onplan.config import Config
from onplan.plan.model import Task
from onplan.syntax.markdown import Document, cells, find_tables, is_delimiter_row, plain

RESULT_COLUMNS = ("result", "status", "outcome", "state")
_STOPPED = regex(r"(?i)\W{0,6}(?:stopped|blocked)(?![\w/-])")
_FAILED = regex(r"(?i)\W{0,6}fail(?:ed|ure)?(?![\w/-])|[❌✗✘]")
_DONE = regex(r"(?i)\W{0,6}(?:done|completed?|finished)(?![\w/-])|[✅✓✔]")
_WORDLESS_LINE = regex(r"\n[^\w\n]*\n")  # every delimiter row is one
_MOST_INSERTED = 50  # rows
_PLAIN_RUN = regex(r"[a-z0-9]+")
_MOST_SEARCHES = 8

KeyOf = Callable[[str], str]  # gives the key of a Task cell


def log_of(task: Task, config: Config, tree: Tree) -> str:
    """Return the path of the log that the task writes to: its subproject's if the tree has one, else the root's."""
    return log_in(task.project, config, tree.entry)


def log_in(project: str, config: Config, exists: Callable[[str], object]) -> str:
    """Return the path of a subproject's own log, such as `api/docs/log.md`, if it `exists`. Else the root's."""
    own = project + config.log_path
    return own if project and exists(own) else config.log_path


def project_log(task: Task, config: Config) -> str:
    """Return where the task's subproject would keep a log. Outside any subproject, that is the root's log."""
    return task.project + config.log_path


def is_log(path: str, config: Config, plans: Iterable[str]) -> bool:
    """Return True for the root's log, and for the log of a subproject that has one of these plans."""
    if not path.endswith(config.log_path):
        return False
    project = path.removesuffix(config.log_path)
    return not project or any(plan.startswith(project) and project_of(plan) == project for plan in plans)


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
        """Whether it says that the task failed. With no column for the result, that must be all that a cell says."""
        has_result = any(name in self.columns for name in RESULT_COLUMNS)
        return any(map(_FAILED.match if has_result else _FAILED.fullmatch, self._results))

    def remarks(self, task_column: str) -> str:
        """Return what the row says besides its task, its date and the bare word that it stopped."""
        remarks = []
        for name, text in zip(self.columns, map(plain, self.cells), strict=False):
            if name not in (column_name(task_column), "date"):
                stop_word = _STOPPED.match(text)
                remarks.append(text[stop_word.end() :].lstrip(" :-—") if stop_word else text)
        return "; ".join(filter(None, remarks))

    @property
    def _results(self) -> list[str]:
        """The cell that says how the task went. Where no column is named for that, any cell but the first may."""
        for name in RESULT_COLUMNS:
            if (result := self.cell(name)) is not None:
                return [result]
        return self.cells[1:]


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
    """Return a log's tables, less their empty rows. `first_line` is the line of the log that the text starts on."""
    lines = Document("", text).lines if _may_hide_rows(text) else canonical(text).split("\n")
    tables = []
    for head, rows in find_tables(lines).items():
        table = Table(lines[head], first_line + head)
        table.rows = [(lines[index], first_line + index) for index in rows if lines[index].strip("| \t")]
        tables.append(table)
    return tables


def read_rows(text: str) -> list[Row]:
    """Return the rows of all the log's tables."""
    return [table.row(*row) for table in read_tables(text) for row in table.rows]


def new_log(task_column: str, required: list[str]) -> str:
    """Return the text of a log with no rows yet."""
    columns = list(dict.fromkeys([task_column, "Date", *(required or ["Result", "Notes"])]))
    return f"# Implementer log\n\n| {' | '.join(columns)} |\n{'|---' * len(columns)}|\n"


class LogChange:
    """The rows that one version of the log gains and loses against another, whatever their padding."""

    def __init__(self, old: str, new: str, earlier: "LogChange | None" = None) -> None:
        """`earlier` may be the change that led to the old text, which need then not be searched again."""
        # Nearly always rows are only added in one place. Then they and their table's head are all that is parsed.
        at = _place_of_new_rows(old, new)
        added = new[at : at + len(new) - len(old)] if at else ""
        head = None
        if earlier and earlier._new is old and at == len(old):
            head = earlier._last_head
        if not head and at and not _may_hide_rows(old):
            head = _head_above(old, at)
        self._last_head: str | None = head if at == len(old) else None
        self._parsed_from = at if head else 0
        before = read_tables(head or old)
        self._after = read_tables(head + added if head else new)
        self._new: str = new
        # Rows with the very same text are set aside first, so that only what changed is split into cells.
        lost = _not_in(before, self._after)
        gained = _not_in(self._after, before)
        same_columns = [table.columns for table in before] == [table.columns for table in self._after][: len(before)]
        self.lost = unmatched(lost, gained, same_columns)
        self.gained = unmatched(gained, lost, same_columns)

    def line_of(self, row: Row) -> int:
        """Return the line of a gained row in the new log."""
        if not self._parsed_from:
            return row.line
        # Only the added rows were parsed, below a copy of their table's two header lines.
        return self._new.count("\n", 0, self._parsed_from) + row.line - 2

    def has_column(self, title: str) -> bool:
        name = column_name(title)
        return any(name in table.columns for table in self._after) or name in map(column_name, self.titles())

    def titles(self) -> list[str]:
        """Return the column titles of all tables in the new log."""
        return [title for table in read_tables(self._new) for title in table.titles]


def _place_of_new_rows(old: str, new: str) -> int:
    """Return the offset in the old text at which the new one adds rows, if that is all that it does. Else 0."""
    if new.startswith(old):
        return len(old) if old.endswith("\n") and _are_only_rows(new[len(old) :].removesuffix("\n") + "\n") else 0
    first_difference = bisect_left(range(len(old)), True, key=lambda at: not new.startswith(old[: at + 1]))
    at = old.rfind("\n", 0, first_difference) + 1
    added = new[at : at + len(new) - len(old)]
    rest = old[at:]
    if len(new) <= len(old) or not new.endswith(rest) or not _are_only_rows(added):
        return 0
    rest = canonical(rest)
    # Of two equal rows, the later one counts as new.
    has_twin = added.count("\n") > _MOST_INSERTED or any(row in rest for row in canonical(added).splitlines())
    return 0 if has_twin or is_delimiter_row(_line_at(rest, 0)[0]) else at


def _are_only_rows(lines: str) -> bool:
    """Return True if the text is whole lines, each of which is sure to be a row of the table above it."""
    has_bars = lines.endswith("\n") and all(line.startswith("|") for line in lines[:-1].split("\n"))
    return has_bars and not _WORDLESS_LINE.search("\n" + lines) and not _may_hide_rows(lines)


def _head_above(text: str, at: int) -> str | None:
    """Return the two header lines of the table that runs up to a line's offset, if it is plain which they are."""
    if not text.endswith("|\n", 0, at):
        return None
    start = text.rfind("\n\n", 0, at) + 1
    start += text.startswith("\n", start)
    header, _, below = text[start : min(start + 4000, at)].partition("\n")
    delimiter = below.partition("\n")[0]
    head = f"{header}\n{delimiter}\n"
    if "|" not in header or not is_delimiter_row(delimiter) or not text.startswith(head, start, at):
        return None
    return None if _WORDLESS_LINE.search(text, start + len(head) - 1, at) else head


def _may_hide_rows(text: str) -> bool:
    """Return True if the text may have a fence or a comment, inside which a row does not count."""
    # One character is found far faster than a word, and most logs have neither of these.
    return ("`" in text and "```" in text) or ("<" in text and "<!--" in text)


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


class LogVersions:
    """Reads versions of a log from git. It keeps the last few, since one commit's new log is the next one's old log."""

    def __init__(self, config: Config, blobs: Blobs) -> None:
        self._config = config
        self._blobs = blobs
        self._text = lru_cache(4)(self._read)
        self.between = lru_cache(4)(self._compare)
        self._version = lru_cache(4)(lambda path, entry: _Version(self._text(path, entry), config.log_column))
        self._latest: LogChange | None = None

    def text(self, path: str, tree: Tree) -> str:
        """Return the log's text, which is empty if the tree has no such file."""
        return self._text(path, tree.entry(path))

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
        """Return the rows gained and lost from one version of a log to another. `between` caches it."""
        self._latest = LogChange(self._text(path, old), self._text(path, new), self._latest)
        return self._latest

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
        return _rows_at(self._text, starts) if starts else []

    @cached_property
    def _lowered(self) -> str:
        return self._text.lower()

    def _index(self, rows: list[Row], key_of: KeyOf) -> dict[str, list[Row]]:
        found: dict[str, list[Row]] = {}
        for row in rows:
            if cell := row.cell(self._column):
                found.setdefault(key_of(cell), []).append(row)
        return found


def _rows_at(text: str, starts: list[int]) -> list[Row] | None:
    """Return the rows whose lines start at these offsets, without parsing the rest. None if that cannot be done."""
    if _may_hide_rows(text):
        return None
    rows = []
    for start in starts:
        line, end = _line_at(text, start)
        head = _head_above(text, start)
        if not head or not _are_only_rows(line + "\n") or is_delimiter_row(canonical(_line_at(text, end + 1)[0])):
            return None
        [table] = read_tables(head + line, text.count("\n", 0, start) - 1)
        rows += [table.row(*row) for row in table.rows]
    return rows


def _line_at(text: str, start: int) -> tuple[str, int]:
    """Return the text from an offset to the end of its line, and the offset of that end."""
    end = text.find("\n", start)
    return (text[start:], len(text)) if end < 0 else (text[start:end], end)


def _lines_with(text: str, words: list[str]) -> Iterator[int]:
    """Yield the offset of each line of the text that holds all the words."""
    longest = max(words, key=len, default="")
    at = text.find(longest)
    while at >= 0:
        start = text.rfind("\n", 0, at) + 1
        line, end = _line_at(text, start)
        if all(word in line for word in words):
            yield start
        at = text.find(longest, end + 1)

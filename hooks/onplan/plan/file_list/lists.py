"""Walks the entries of a task's file list. Every dialect reads its list through this module."""

from collections.abc import Callable

from onplan.base import limits
from onplan.base.errors import InputError
from onplan.base.text import regex
from onplan.plan.file_list.entry import ListEntry
from onplan.plan.file_list.grants import add_entry
from onplan.plan.file_list.labels import read_label
from onplan.plan.file_list.starts import find_file_lists, find_lists
from onplan.plan.model import Contract
from onplan.syntax.markdown import Section, bullet, cells, is_delimiter_row

FORBIDDEN = regex(r"(?i)(?:do not|don[’']t) (?:touch|modify|change|edit)|(?:files )?not to touch|forbidden(?: files)?")
_NEXT_PART = regex(r"(?i)[-*#\s\[\]x]{0,12}(?:step \d|(?:steps|done when|interfaces|approach)[*:\s]*$)")
_PROHIBITION = regex(r"(?<=[`\w]\.) (?=Do not touch)")  # as a further sentence of an entry
_PATH_COLUMN = regex(r"(?i)file|path|文件|檔案|路径|ファイル|パス")
_OPEN_ENDS = (",", " and", "(", "、", "，", "+", "→", "->")


def read_lists(
    section: Section, contract: Contract, lists: list[tuple[int, str]], reworded: Callable[[str], str] = str
) -> int:
    """Returns the index of the first line past the last list."""
    done = -1
    for index, rest in lists:
        if index >= done:
            contract.list_line = contract.list_line or index + 1
            done = _ListReader(section, contract, index).read(rest, reworded)
    return done


def read_task_lists(section: Section, contract: Contract) -> None:
    """The task's file lists, and any `Do not touch` part. After the first, a list needs a heading or a bold label."""
    document, lists = section.document, find_file_lists(section)
    headed = [found for found in lists if found[0] in document.headings]
    kept = headed or [found for n, found in enumerate(lists) if not n or _is_marked(document.lowered_lines[found[0]])]
    forbidding = find_lists(section, FORBIDDEN, "not ", "n't", "n’t", "forbidden") if kept else []
    list_line = kept[0][0] + 1 if kept else None
    read_lists(section, contract, sorted(kept + forbidding))
    contract.list_line = list_line


def _is_marked(line: str) -> bool:
    return line.lstrip(" \t-").startswith(("**", "__", "files to ", "file: `", "files: `"))


class _ListReader:
    """Under a heading the list runs to the next heading; under a label, to the first thing that is no entry."""

    def __init__(self, section: Section, contract: Contract, index: int) -> None:
        self.section = section
        self.document = section.document
        self.contract = contract
        self.index = index
        self.heading = self.document.headings.get(index)
        own_item = bullet(self.document.lines[index])
        self.outer_indent = own_item[0] if own_item else -2  # of the bullet that carries the label
        self.items: list[tuple[int, int, str]] = []  # indentation, line and text; below 0, a label for what follows
        self.columns: list[str] | None = None

    def read(self, rest: str, reworded: Callable[[str], str]) -> int:
        """Returns the index of the first line past the list."""
        title = self.document.lines[self.index].removesuffix(rest) if rest else self.document.lines[self.index]
        label = read_label(title.strip("#-* \t").replace("/", " or "))
        is_telling = label.meaning == "forbid" or (
            label.meaning and " to " in label.text and "change" not in label.text
        )
        self.items.append((-4, self.index + 1, label.text + ":" if is_telling else ""))
        if rest:
            self.items.append((0, self.index + 1, rest))
        end = self._collect()
        self.items = [(indent, line, reworded(text)) for indent, line, text in self.items]
        self._add_items()
        return end

    def _collect(self) -> int:
        lines, is_joined = self.document.lines, len(self.items) > 1
        for index in range(self.index + 1, self.section.end):
            line = lines[index]
            heading = self.document.headings.get(index)
            if heading and not (self.heading and heading.level > self.heading.level):
                return index
            if (index in self.document.fence_at and not self.heading) or (self.heading and _NEXT_PART.match(line)):
                return index
            if not line.strip(" \t-=*_"):
                is_joined, self.columns = False, self.columns if line.strip() == "" and self._in_table(index) else None
            elif heading:
                self.items.append((-3, index + 1, _as_label(heading.text)))
                is_joined = False
            elif not self._take_row(index):
                if not self._take_line(index, is_joined):
                    return index
                is_joined = True
        return self.section.end

    def _in_table(self, blank: int) -> bool:
        following = self.document.lines[blank + 1 : blank + 3]
        return len(following) > 0 and "|" in following[0] and not is_delimiter_row(following[-1])

    def _take_line(self, index: int, is_joined: bool) -> bool:
        """False when the line is past the list."""
        line = self.document.lines[index]
        if item := bullet(line):
            indent, text, has_box = item
            if not self.heading and self._is_past_list(indent, text, has_box, is_joined):
                return False
            self.items.append((indent, index + 1, text))
            return True
        text = line.strip()
        entry = ListEntry(text, index + 1)
        has_label = _opens_with_label(entry, is_joined or bool(self.heading))
        if is_joined and self._goes_on(line, entry, has_label):
            indent, number, start = self.items[-1]
            is_next_path = entry.is_bare_paths and start.endswith("`") and start.count("`") % 2 == 0
            self.items[-1] = (indent, number, f"{start}{',' if is_next_path else ''} {text}")
            if len(start) > limits.ENTRY_LENGTH:
                raise InputError(f"an entry runs on past the limit of {limits.ENTRY_LENGTH} characters", number)
        elif has_label and (self.heading or not text.startswith("**") or _is_file_label(entry)):
            self.items.append((-1, index + 1, text))
        elif entry.is_bare_paths and (self.heading or is_joined or len(self.items) == 1):
            self.items.append((0, index + 1, text))
        elif self.heading:
            self.items.append((-1, index + 1, _as_label(text) if text.endswith((":", "**", "：")) else ""))
        else:
            return len(self.items) == 1 and not text.startswith(("**", "__")) and text.endswith((":", "：", "."))
        return True

    def _goes_on(self, line: str, entry: ListEntry, has_label: bool) -> bool:
        """Whether a line without a bullet goes on from the entry above it."""
        _, number, start = self.items[-1]
        if not start or start.endswith(_OPEN_ENDS) or start.count("`") % 2 or start.count("(") > start.count(")"):
            return bool(start) and not (has_label and ":" in line[:20])
        item = bullet(self.document.lines[number - 1])
        if item and len(line) - len(line.lstrip()) > item[0]:
            return not (has_label and ":" in line[:20])
        if has_label or (entry.is_bare_paths and not item):
            return False
        if entry.is_bare_paths:
            return not start.endswith("`") or bool(self.heading)
        return bool(item and self.heading) or entry.text[0].islower()

    def _is_past_list(self, indent: int, text: str, has_box: bool, is_joined: bool) -> bool:
        if indent <= self.outer_indent:
            return True
        if not has_box and (is_joined or len(self.items) == 1):
            return text.startswith(("**Step", "Step ", "**步骤"))
        entry = ListEntry(text, 0)
        is_labelled = entry.has_known_label and (":" in text[:20] or "：" in text or not has_box)
        return not (entry.is_bare_paths or (is_labelled and (entry.first_path == 0 or not has_box)))

    def _take_row(self, index: int) -> bool:
        """Reads a table row as the entry "ACTION: PATH (other cells)"."""
        line = self.document.lines[index]
        is_tabbed = "\t" in line.strip() and not bullet(line)
        if is_delimiter_row(line):
            return True
        if "|" not in line and not is_tabbed:
            return False
        row = [cell.strip() for cell in line.split("\t")] if is_tabbed and "|" not in line else cells(line)
        below = self.document.lines[index + 1 : index + 2]
        if (below and is_delimiter_row(below[0])) or (is_tabbed and _PATH_COLUMN.fullmatch(row[0].rstrip("sS"))):
            self.columns = row
        elif self.columns is None:
            return False
        elif any(row):
            named = (n for n, name in enumerate(self.columns[: len(row)]) if _PATH_COLUMN.search(name))
            column = next(named, next((n for n, cell in enumerate(row) if ListEntry(cell, 0).is_bare_paths), 0))
            others = [cell for n, cell in enumerate(row) if n != column and cell]
            verb = next((cell for cell in others if self._is_action(cell, row)), None)
            notes = "".join(f" ({cell})" for cell in others if cell != verb)
            self.items.append((0, index + 1, f"{verb}: {row[column]}{notes}" if verb else row[column] + notes))
        return True

    def _is_action(self, cell: str, row: list[str]) -> bool:
        column = (self.columns or [])[row.index(cell) :][:1]
        is_named = bool(column) and column[0].lower().strip("* ") in ("action", "operation", "op", "type", "操作")
        return read_label(cell).meaning is not None and (is_named or not any(char in cell for char in " `."))

    def _add_items(self) -> None:
        above: list[tuple[int, ListEntry]] = []
        for n, (indent, line, text) in enumerate(self.items):
            # One stray space does not nest an item.
            while above and above[-1][0] + (above[-1][0] >= 0) >= indent:
                above.pop()
            text, *prohibitions = _PROHIBITION.split(text) if " not " in text else [text]
            for prohibition in prohibitions:
                add_entry(self.contract, ListEntry(prohibition, line))
            entry = ListEntry(text, line, above[-1][1] if above else None)
            following = self.items[n + 1][0] if n + 1 < len(self.items) else indent
            if text and indent >= -1:
                add_entry(self.contract, entry, following > indent + (indent >= 0))
            if indent >= 0 or entry.first_path is None:
                above.append((indent, entry))


def _as_label(text: str) -> str:
    """A heading or lead-in sentence as a label; empty if it says nothing of what happens to the files."""
    label = read_label(text)
    is_short = label.text.count(" ") < 3 and not any(char.isdigit() for char in label.text)
    return label.text + ":" if label.meaning in ("read", "forbid") or (label.meaning and is_short) else ""


def _opens_with_label(entry: ListEntry, is_in_list: bool) -> bool:
    """As "Modify: a.py" does. Apart from the list, "Create `a.py` with this text" is a step and no entry."""
    if not entry.has_known_label or entry.text.startswith(">"):
        return False
    has_colon = any(colon in entry.text.partition("`")[0] for colon in ":：")
    is_short = entry.label.text.count(" ") < 4
    is_statement = entry.first_path == 0 and not entry.text.endswith((":", "：")) and is_in_list
    return entry.source is not None or (is_short and (has_colon or is_statement))


def _is_file_label(entry: ListEntry) -> bool:
    """A bold label goes on with the list only if it is one of ours, unlike **Test scenarios:** or **Verification:**."""
    meaning = entry.label.meaning
    is_one_word = " " not in entry.label.text
    return meaning == "forbid" or (is_one_word and (meaning in ("create", "modify", "delete") or entry.is_bare_paths))

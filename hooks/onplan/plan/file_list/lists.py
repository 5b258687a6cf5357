"""Reads a file list into a contract. Every dialect reads its lists through this module.

It first turns the items below the list's title into drafts, which are the bare texts of its entries and labels. That
also finds where the list ends.
"""

from collections.abc import Callable
from typing import Literal, NamedTuple

from onplan.base import limits
from onplan.base.errors import InputError
from onplan.base.text import regex
from onplan.plan.contract import Contract
from onplan.plan.file_list.entry import ListEntry
from onplan.plan.file_list.grants import add_entry
from onplan.plan.file_list.titles import ListStart
from onplan.plan.file_list.words import read_label
from onplan.plan.items import FencedBlock, Item, TableRow, line_by_line
from onplan.syntax.markdown import Section

_Role = Literal["title", "subheading", "label", "entry"]

_OUTERMOST_FIRST: tuple[_Role, ...] = ("title", "subheading", "label", "entry")
_NEXT_PART = regex(r"(?i)[-*#\s\[\]x]{0,12}(?:step \d|(?:steps|done when|interfaces|approach)[*:\s]*$)")
_PROHIBITION = regex(r"(?<=[`\w]\.) (?=Do not touch)")  # as a further sentence of an entry
_OPEN_ENDS = (",", " and", "(", "、", "，", "+", "→", "->")
_PATH_COLUMN = regex(r"(?i)file|path|文件|檔案|路径|ファイル|パス")
_ACTION_COLUMNS = ("action", "operation", "op", "type", "操作")


def read_lists(contract: Contract, lists: list[ListStart]) -> None:
    """Read each of the lists, which are in order. One that lies inside an earlier one has been read with it."""
    end = 0
    for start in lists:
        if start.item.at >= end:
            end = read_list(contract, start)


def read_list(contract: Contract, start: ListStart, reworded: Callable[[str], str] = str) -> int:
    """Read one list, and return the index of the first line past it. `reworded` rewrites the text of each entry."""
    contract.list_line = contract.list_line or start.item.line
    collector = _Collector(start)
    end = collector.collect()
    drafts = collector.drafts
    enclosing: list[tuple[_Draft, ListEntry]] = []  # what the current draft stands under, outermost first
    for n, draft in enumerate(drafts):
        while enclosing and not draft.stands_under(enclosing[-1][0]):
            enclosing.pop()
        text = reworded(draft.text)
        contract.entry_lines.add(draft.line)
        if draft.role == "title" and not start.rest and any(other.role == "entry" for other in drafts):
            contract.use(draft.line, start.item.opening.partition("(")[0], "scope")
        if " not " in text:
            text, *prohibitions = _PROHIBITION.split(text)
            for prohibition in prohibitions:
                add_entry(contract, ListEntry(prohibition, draft.line))
        entry = ListEntry(text, draft.line, enclosing[-1][1] if enclosing else None)
        if text and draft.role in ("label", "entry"):
            has_children = n + 1 < len(drafts) and drafts[n + 1].stands_under(draft)
            add_entry(contract, entry, has_children)
        if draft.role == "entry" or entry.first_path is None:  # a label with a path of its own is complete
            enclosing.append((draft, entry))
    return end


class _Draft(NamedTuple):
    """The text of an entry, or of a label for the entries below it, before its words are read."""

    role: _Role
    item: Item  # where it starts
    text: str  # empty for a title, subheading or label that says nothing of what happens to the files
    indent: int = 0

    @property
    def line(self) -> int:
        return self.item.line

    def stands_under(self, other: "_Draft") -> bool:
        """Return True if this is nested in an earlier draft. One stray space does not nest an entry."""
        if self.role == other.role == "entry":
            return self.indent > other.indent + 1
        return _OUTERMOST_FIRST.index(self.role) > _OUTERMOST_FIRST.index(other.role)


class _Collector:
    """Gathers the drafts of one list. Each `_take` method returns False for an item that is past the list."""

    def __init__(self, start: ListStart) -> None:
        self._title = start.item
        self._heading = start.item.heading if start.item.kind == "heading" else None
        self.drafts = [_Draft("title", start.item, _title_as_label(start))]
        if start.rest:
            self.drafts.append(_Draft("entry", start.item, start.rest))
        self._last_line = start.item.at
        self._is_mid_text = bool(start.rest)  # no gap or heading has come since the last line of text

    @property
    def _is_empty(self) -> bool:
        """Whether there is nothing but the title so far."""
        return len(self.drafts) == 1

    def collect(self) -> int:
        """Gather the drafts, and return the index of the first line past the list.

        Under a heading, a list runs to the next part of the plan. Under a label, it ends at an item that is no entry.
        """
        section = self._title.section
        for item in line_by_line(Section(section.document, self._title.at + 1, section.end)):
            if not self._take(item):
                return item.at
        return section.end

    def _take(self, item: Item) -> bool:
        if isinstance(item, FencedBlock) and item.fence.language == "onplan":  # it may restate an entry's note
            if item.indent:
                self._last_line = item.last
            return True
        if item.at > self._last_line + 1:
            self._is_mid_text = False
        self._last_line = item.at
        if self._starts_next_part(item):
            return False
        if item.kind == "heading":
            self.drafts.append(_Draft("subheading", item, _as_label(item.opening)))
            self._is_mid_text = False
        elif isinstance(item, TableRow):
            if any(item.cells):
                self.drafts.append(_Draft("entry", item, _row_as_entry(item)))
        elif item.kind not in ("table head", "block"):
            is_in_list = self._take_list_item(item) if item.kind == "list item" else self._take_text(item)
            self._is_mid_text = True
            return is_in_list
        return True

    def _starts_next_part(self, item: Item) -> bool:
        """Return True for an item that ends the list whatever its words are, or that starts the steps."""
        if not self._heading:
            return item.kind in ("heading", "block")
        if item.kind == "heading" and item.heading and item.heading.level <= self._heading.level:
            return True
        return bool(_NEXT_PART.match(item.section.document.lines[item.at]))

    def _take_list_item(self, item: Item) -> bool:
        if not self._heading and not self._belongs_under_label(item):
            return False
        self.drafts.append(_Draft("entry", item, item.opening, item.indent))
        return True

    def _belongs_under_label(self, item: Item) -> bool:
        """Return True if a list item is one of the label's entries, and not one of the steps that follow them."""
        text = item.opening
        if self._title.kind == "list item" and item.indent <= self._title.indent:
            return False
        if not item.has_box and (self._is_mid_text or self._is_empty):
            return not text.startswith(("**Step", "Step ", "**步骤"))
        entry = ListEntry(text, 0)
        if entry.is_bare_paths:
            return True
        if not item.has_box:
            return entry.has_known_label
        return entry.has_known_label and entry.first_path == 0 and (":" in text[:20] or "：" in text)

    def _take_text(self, item: Item) -> bool:
        """Take a line with no bullet: more of the entry above, a label, an entry of bare paths, or other prose."""
        text = item.opening
        entry = ListEntry(text, item.line)
        is_in_list = self._is_mid_text or bool(self._heading)
        has_label = _opens_with_label(entry, is_in_list)
        if self._is_mid_text and self._continues_entry(item, entry, has_label):
            self._extend_entry(entry)
        elif has_label and (self._heading or not text.startswith("**") or _is_file_label(entry)):
            self.drafts.append(_Draft("label", item, text))
        elif entry.is_bare_paths and (is_in_list or self._is_empty):
            self.drafts.append(_Draft("entry", item, text))
        elif self._heading:
            self.drafts.append(_Draft("label", item, _as_label(text) if text.endswith((":", "**", "：")) else ""))
        else:
            return self._is_empty and _may_lead_into_list(text)
        return True

    def _continues_entry(self, item: Item, entry: ListEntry, has_label: bool) -> bool:
        """Return True if a line with no bullet goes on from the entry above it."""
        above = self.drafts[-1]
        is_below_bullet = above.item.kind == "list item"
        if not above.text:
            return False
        if _is_unfinished(above.text) or (is_below_bullet and item.indent > above.item.indent):
            return not (has_label and ":" in item.section.document.lines[item.at][:20])
        if has_label:
            return False
        if entry.is_bare_paths:
            return is_below_bullet and (bool(self._heading) or not above.text.endswith("`"))
        return (is_below_bullet and bool(self._heading)) or entry.text[0].islower()

    def _extend_entry(self, more: ListEntry) -> None:
        """Join a wrapped line to the entry above it."""
        above = self.drafts[-1]
        if len(above.text) > limits.ENTRY_LENGTH:
            raise InputError(f"an entry runs on past the limit of {limits.ENTRY_LENGTH} characters", above.line)
        is_next_path = more.is_bare_paths and above.text.endswith("`") and above.text.count("`") % 2 == 0
        self.drafts[-1] = above._replace(text=above.text + (", " if is_next_path else " ") + more.text)


def _is_unfinished(text: str) -> bool:
    """Return True if the text ends in a comma or the like, or inside a code span or brackets."""
    return text.endswith(_OPEN_ENDS) or text.count("`") % 2 == 1 or text.count("(") > text.count(")")


def _may_lead_into_list(text: str) -> bool:
    """Return True for a sentence that may stand between a label and its first entry."""
    return not text.startswith(("**", "__")) and text.endswith((":", "：", "."))


def _title_as_label(start: ListStart) -> str:
    """Return the title as a label if it says what happens to the files, as "Files to delete" does."""
    line = start.item.section.document.lines[start.item.at]
    label = read_label(line.removesuffix(start.rest).strip("#-* \t").replace("/", " or "))
    names_an_action = label.meaning and " to " in label.text and "change" not in label.text
    return label.text + ":" if names_an_action or label.meaning == "forbid" else ""


def _as_label(text: str) -> str:
    """Return a subheading or a lead-in sentence as a label, if it says what happens to the files."""
    label = read_label(text)
    is_short = label.text.count(" ") < 3 and not any(char.isdigit() for char in label.text)
    return label.text + ":" if label.meaning in ("read", "forbid") or (label.meaning and is_short) else ""


def _opens_with_label(entry: ListEntry, is_in_list: bool) -> bool:
    """Return True for a line such as "Modify: a.py". Away from the list, "Create `a.py` with this text" is a step."""
    if not entry.has_known_label or entry.text.startswith(">"):
        return False
    has_colon = any(colon in entry.text.partition("`")[0] for colon in ":：")
    is_short = entry.label.text.count(" ") < 4
    is_statement = entry.first_path == 0 and not entry.text.endswith((":", "：")) and is_in_list
    return entry.source is not None or (is_short and (has_colon or is_statement))


def _is_file_label(entry: ListEntry) -> bool:
    """Return True if a bold label is part of the list, unlike **Test scenarios:** or **Verification:**."""
    meaning = entry.label.meaning
    is_one_word = " " not in entry.label.text
    return meaning == "forbid" or (is_one_word and (meaning in ("create", "modify", "delete") or entry.is_bare_paths))


def _row_as_entry(row: TableRow) -> str:
    """Return a table row as the entry "ACTION: PATH (each other cell)"."""
    column = _path_column(row)
    others = [cell for n, cell in enumerate(row.cells) if n != column and cell]
    action = next((cell for cell in others if _is_action(cell, row)), None)
    text = row.cells[column] + "".join(f" ({cell})" for cell in others if cell != action)
    return f"{action}: {text}" if action else text


def _path_column(row: TableRow) -> int:
    """Return the column that is named for files, or else the first that holds only paths, or else the first."""
    for n, name in enumerate(row.columns[: len(row.cells)]):
        if _PATH_COLUMN.search(name):
            return n
    return next((n for n, cell in enumerate(row.cells) if ListEntry(cell, 0).is_bare_paths), 0)


def _is_action(cell: str, row: TableRow) -> bool:
    """Return True if the cell has a known verb, and either is that one word or is in a column such as `Action`."""
    column = row.cells.index(cell)
    is_in_action_column = column < len(row.columns) and row.columns[column].lower().strip("* ") in _ACTION_COLUMNS
    return read_label(cell).meaning is not None and (is_in_action_column or not any(char in cell for char in " `."))

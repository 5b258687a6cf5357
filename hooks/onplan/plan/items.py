"""The items that a plan's text is made of: list items, paragraphs, table rows and fenced blocks, under headings.

A reader of a whole part walks `items_in` or `line_by_line`. One that looks for certain words asks for the
`items_mentioning` them, so that no item is made for the rest of the plan. Lines are given by index, from 0.
"""

from bisect import bisect_left
from collections.abc import Container, Iterator
from typing import Literal

from onplan.base.text import squeeze
from onplan.syntax.fences import Fence
from onplan.syntax.markdown import Heading, Section, bullet, cells, is_delimiter_row

Kind = Literal["heading", "list item", "paragraph", "table head", "row", "block"]

# These bounds keep reading linear, whatever a plan repeats.
_ITEM_LINES = 40  # a longer run of lines is cut into several items
_SENTENCE_LINES = 4
_SENTENCE_LENGTH = 2000
_INTRODUCTION_LINES = 8
_BLANKS_BELOW_INTRODUCTION = 3


class Item:
    """One item of a section. Its end and its text are worked out only when asked for."""

    __slots__ = ("_last", "at", "has_box", "indent", "kind", "opening", "section")

    def __init__(
        self,
        section: Section,
        kind: Kind,
        at: int,
        opening: str,
        indent: int = 0,
        has_box: bool = False,
        last: int | None = None,
    ) -> None:
        self.section = section
        self.kind = kind
        self.at = at  # its first line, or a block's opening fence
        self.opening = opening  # the text of that line, without a bullet, a check box or a heading's marks
        self.indent = indent  # in columns, which is how plans show nesting
        self.has_box = has_box
        self._last = last

    @property
    def first(self) -> int:
        """The index of its first line."""
        return self.at

    @property
    def last(self) -> int:
        """The index of its last line."""
        if self._last is None:
            is_one_line = self.kind in ("heading", "row")
            self._last = self.at if is_one_line else _last_wrapped_line(self.section, self.at, _ITEM_LINES)
        return self._last

    @property
    def line(self) -> int:
        """The number of its first line, counted from 1 as contracts and messages do."""
        return self.first + 1

    @property
    def text(self) -> str:
        """All of its prose as written, joined into one line."""
        return squeeze(" ".join(self.section.document.lines[self.first : self.last + 1]))

    @property
    def sentence(self) -> str:
        """Its first line as written, joined with the next few that it wraps onto.

        A heading takes the lines that touch it, since a value often stands right below "### Commit".
        """
        last = _last_wrapped_line(self.section, self.at, _SENTENCE_LINES)
        return squeeze(" ".join(self.section.document.lines[self.at : last + 1])[:_SENTENCE_LENGTH])

    @property
    def heading(self) -> Heading | None:
        """The nearest heading that it stands under. For a heading, that is itself."""
        return self.section.document.heading_above(self.at)

    @property
    def outline(self) -> list[str]:
        """The text of `heading` and of each heading that encloses it, nearest first, without the plan's title."""
        return self.section.document.outline_above(self.at)


class TableRow(Item):
    """A row of a table whose head is known."""

    __slots__ = ("cells", "columns")

    def __init__(self, section: Section, at: int, row: list[str], columns: list[str]) -> None:
        super().__init__(section, "row", at, section.document.lines[at].strip(), last=at)
        self.cells = row
        self.columns = columns


class FencedBlock(Item):
    """A fenced block with the prose that introduces it. That prose is its `text`, and starts at its `first` line."""

    __slots__ = ("_introduction", "fence")

    def __init__(self, section: Section, fence: Fence) -> None:
        opener = section.document.raw[fence.first]
        super().__init__(section, "block", fence.first, "", len(opener) - len(opener.lstrip()), last=fence.last)
        self.fence = fence
        self._introduction: Item | None = None

    @property
    def introduction(self) -> Item:
        """The prose that leads up to it, which may have no lines."""
        if self._introduction is None:
            self._introduction = prose_above(self.section, self.at)
        return self._introduction

    @property
    def first(self) -> int:
        return self.introduction.first

    @property
    def text(self) -> str:
        return self.introduction.text

    @property
    def code(self) -> str:
        """The text between the fences, less their indentation."""
        return self.section.document.code(self.fence)

    @property
    def as_value(self) -> str:
        """The first line of its code, written as a code span, for a field whose value is given in a block."""
        return "`` " + self.code.strip().partition("\n")[0] + " ``"


def item_at(section: Section, index: int, last: int | None = None) -> Item:
    """Return the item that starts at a line of prose. In the middle of an item, return the rest as a paragraph."""
    document = section.document
    line = document.lines[index]
    if heading := document.headings.get(index):
        return Item(section, "heading", index, heading.text)
    if marked := bullet(line):
        indent, text, has_box = marked
        return Item(section, "list item", index, text, indent, has_box, last)
    text = line.lstrip()
    kind: Kind = "row" if text.startswith("|") else "paragraph"
    return Item(section, kind, index, text.rstrip(), len(line) - len(text), False, last)


def items_mentioning(section: Section, *words: str) -> list[Item]:
    """Return `item_at` for each line of prose that holds one of the lower-case words."""
    return [item_at(section, index) for index in section.mentions(*words)]


def items_in(section: Section) -> Iterator[Item]:
    """Yield all the items of a section in order. A block comes after the items that introduce it, and spans them."""
    current: Item | None = None
    for item in line_by_line(section):
        if current and item.kind == "paragraph" and item.at <= current.last:
            continue  # a line that the current item wraps onto
        if current and item.at <= current.last:  # a table needs no blank line above it, nor a `|` to start its rows
            current = item_at(section, current.at, last=item.at - 1)
        if current:
            yield current
        current = item
    if current:
        yield current


def line_by_line(section: Section) -> Iterator[Item]:
    """Yield the items as `items_in` does and, for each line that an item wraps onto, the rest of it as a paragraph.

    This is for a part in which a line with no bullet may be a new entry, which only its words can tell.
    """
    document = section.document
    index = section.start
    while index < section.end:
        line = document.lines[index]
        if fence := document.fence_at.get(index):
            yield FencedBlock(section, fence)
            index = fence.last
        elif "|" in line:
            yield _item_of_table(section, index) or item_at(section, index)
        elif not _is_gap(line):
            yield item_at(section, index)
        index += 1


def _item_of_table(section: Section, index: int) -> Item | None:
    """Return the head, the delimiter row or the row at a line. None if it is in no table that starts in the section."""
    document = section.document
    line = document.lines[index]
    head = document.table_heads.get(index, -1)
    if index in document.headings:
        return None
    if index == head or is_delimiter_row(line):
        return Item(section, "table head", index, line.strip(), last=index)
    if head < section.start or bullet(line):
        return None
    return TableRow(section, index, cells(line), cells(document.lines[head]))


def blocks_in(section: Section, languages: Container[str] | None = None) -> list[FencedBlock]:
    """Return the blocks of code that open in the section: all of them, or those in one of the languages."""
    if languages is None:
        return [FencedBlock(section, fence) for fence in fences_of_code(section)]
    return [FencedBlock(section, fence) for fence in section.fences if fence.language in languages]


def fences_of_code(section: Section) -> list[Fence]:
    """Return the fences of all but `onplan` blocks, which are never what a file is to hold."""
    return [fence for fence in section.fences if fence.language != "onplan"]


def blocks_mentioning(section: Section, *words: str) -> list[FencedBlock]:
    """Return the blocks whose introduction may hold one of the lower-case words. It is a quick first cut."""
    lines = section.mentions(*words) if section.fences else []
    if not lines:
        return []
    reach = _INTRODUCTION_LINES + _BLANKS_BELOW_INTRODUCTION
    found = []
    for fence in fences_of_code(section):
        if bisect_left(lines, fence.first - reach) < bisect_left(lines, fence.first):  # one of the lines is in reach
            found.append(FencedBlock(section, fence))
    return found


def item_below(section: Section, index: int, within: int) -> Item | None:
    """Return the item at the next line that is not blank, if that is at most `within` lines further down."""
    document = section.document
    for below in range(index + 1, min(index + 1 + within, section.end)):
        if fence := document.fence_at.get(below):
            return FencedBlock(section, fence)
        if document.raw[below].strip():
            return item_at(section, below)
    return None


def prose_above(section: Section, index: int) -> Item:
    """Return the prose that leads up to a line, as one paragraph. With none, the paragraph has no lines.

    It runs back to a blank line or a bullet, so it takes in a heading or a label that stands right above it.
    """
    document = section.document
    end = index
    while end > max(index - _BLANKS_BELOW_INTRODUCTION, 0) and not document.raw[end - 1].strip():
        end -= 1
    first = end
    while first > max(end - _INTRODUCTION_LINES, 0) and document.lines[first - 1].strip():
        first -= 1
        if bullet(document.lines[first]):
            break
    return Item(section, "paragraph", first, document.lines[first].strip() if first < end else "", last=end - 1)


def _last_wrapped_line(section: Section, first: int, most_lines: int) -> int:
    """Return the last line before a gap or the next item. A line that starts in bold is a label, and starts an item."""
    lines = section.document.lines
    end = min(first + most_lines, section.end)
    for index in range(first + 1, end):
        line = lines[index]
        if _is_gap(line) or line.lstrip().startswith(("#", "**", "|")) or bullet(line):
            return index - 1
    return max(end - 1, first)


def _is_gap(line: str) -> bool:
    """Return True for a blank line, a horizontal rule or a heading's underline."""
    return not line.strip().strip(" \t-=*_")

"""The Markdown structure that plans and logs rely on: headings, lists, tables and front matter."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import NamedTuple

from onplan.base.text import canonical, regex, squeeze
from onplan.syntax.fences import Fence, find_fences

LINK = regex(r"\[([^\[\]]{1,300})\]\(((?:[^()\s]|\([^()\s]{0,100}\)){1,1000})\)")  # its text, and its target
_HEADING = regex(r"\s*(#{1,6})(?:\s+|(?=[^\W\d]))(.*)")
_UNDERLINE = regex(r"\s*(?:={3,}|-{3,})\s*$")
_BULLET = regex(r"(\s*)(?:[-*+]\s+|[•●◦▪‣·–—]\s*|\d{1,3}[.)]\s+|-(?=[A-Z`]))(\[(?:[ xX✓-]\]|[^\w\s\]]\](?= ))\s*)?")
_FRONT_KEY = regex(r"[A-Za-z_][\w -]{0,40}:")
_CELL_BORDER = regex(r"(?<!\\)\|")
_DELIMITER_CELL = regex(r":?[-–—=]+:?")
_MARKUP = regex(r"[`*\[\\<&~]|\b_")
_INLINE = regex(
    r"""(?x) \\(?P<escaped>[!-/:-@\[-`{-~]) | (?<!`)(?P<ticks>`{1,3})(?!`)(?P<code>.{1,1000}?)(?<!`)(?P=ticks)(?!`)
    | !?\[(?P<linked>[^\[\]]{0,500})\]\((?:[^()]|\([^()]{0,200}\)){0,1000}+\) | <(?P<address>\w+[:@][^\s<>]+)>
    | </?[A-Za-z][\w-]*(?:\s[^<>]{0,500})?/?> | (?P<entity>&\#?\w{1,32};)
    | (?P<mark>\*{1,3})(?=[^\s*])(?P<starred>.{1,1000}?)(?<=[^\s\\])(?P=mark)(?!\*)
    | (?<!\w)(?P<bar>_{1,3})(?=[^\s_])(?P<barred>.{1,1000}?)(?<=[^\s\\])(?P=bar)(?!\w)"""
)
# A list item whose box is not empty. Only some marks are ticks: `[~]`, `[-]` and `[!]` say that it is not done.
_MARKED_ITEM = regex(r"(\n[ \t]{0,16}(?:[-*+]|\d{1,3}[.)])[ \t]{1,4})\[([xX]|[^\w\s\]])\](?=[ \t*\\])")
_MARK = regex(r"\[[^ ]\][ \t*\\]")  # far quicker to search for
# The start of a line up to the end of its box, as people type that. Kiro stars the box of an optional task.
BOX = regex(r"\s*(?:[-*+]|\d{1,9}[.)])\s*\[\s*(?P<mark>[^\]\s]?)\s*\](?![(\[])(?P<star>\\?\*(?!\S))?\s*")
_TICKS = "xX✓✔✅"


class Heading(NamedTuple):
    """A heading, with its text less the marks."""

    at: int  # the index of its line
    level: int
    text: str


class Document:
    """A Markdown file.

    `raw` has its lines as written. `lines` and `prose` have the prose alone: there, fenced blocks, comments and front
    matter are blank, so that each line keeps its index.
    """

    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self.text = text
        lines = self.raw.copy()
        self.front_matter: tuple[int, int] | None = _find_front_matter(lines) if "---" in text else None
        if self.front_matter:
            first, last = self.front_matter
            lines[first : last + 1] = [""] * (last + 1 - first)
        self.fences = find_fences(lines, text)
        for first, last, _ in self.fences:
            lines[first : last + 1] = [""] * (last + 1 - first)
        joined = "\n".join(lines)
        self._with_comments = joined if "<!--" in joined else ""
        self.prose = canonical(_without_comments(joined))
        if self.prose == joined:
            self.lines = lines

    def fold(self) -> None:
        """Free the lists of lines, which take most of the memory. They are made again when asked for."""
        for name in ("raw", "lines", "lowered", "lowered_lines"):
            vars(self).pop(name, None)

    @cached_property
    def raw(self) -> list[str]:
        return self.text.split("\n")

    @cached_property
    def lines(self) -> list[str]:
        return self.prose.split("\n")

    @cached_property
    def lowered(self) -> str:
        return self.prose.lower()

    @cached_property
    def lowered_lines(self) -> list[str]:
        return self.lowered.split("\n")

    @cached_property
    def quoted_boxes(self) -> list[int]:
        """The lines outside the prose that have a check box. There a tick is part of the text."""
        return [index for index in _lines_with(self.text, ("] ",)) if not self.lines[index] and self._has_box(index)]

    def _has_box(self, index: int) -> bool:
        return "[ ]" in self.raw[index] or bool(_MARKED_ITEM.match("\n" + self.raw[index]))

    @cached_property
    def commented_lines(self) -> set[int]:
        """The lines that start inside an HTML comment."""
        text = self._with_comments
        found: set[int] = set()
        index = counted_to = 0
        for start, end in _comments(text):
            first = index + text.count("\n", counted_to, start)
            index = first + text.count("\n", start, end)
            counted_to = end
            found.update(range(first + 1, index + 1))
        return found

    @cached_property
    def fence_at(self) -> dict[int, Fence]:
        """The fenced blocks, by the index of their opening fence."""
        return {fence.first: fence for fence in self.fences}

    @cached_property
    def headings(self) -> dict[int, Heading]:
        """The headings in order, by the index of their line. They may be marked with `#` or underlined."""
        found = {}
        for n in _lines_with(self.prose, ("#", "===", "---")):
            if marked := _HEADING.match(self.lines[n]):
                found[n] = Heading(n, len(marked[1]), marked[2].strip().rstrip("#").strip())
            elif n and n - 1 not in found and _UNDERLINE.match(self.lines[n]):
                above = self.lines[n - 1].strip()
                is_alone = n < 2 or not self.lines[n - 2].strip()
                if above and is_alone and above[0].isalpha() and ":" not in above[:-1] and "|" not in above:
                    found[n - 1] = Heading(n - 1, 1 if "=" in self.lines[n] else 2, above)
        return found

    @cached_property
    def table_heads(self) -> dict[int, int]:
        """For each line of a table, the index of that table's head."""
        heads = {}
        for head, rows in find_tables(self.lines).items():
            heads.update(dict.fromkeys([head, head + 1, *rows], head))
        return heads

    @cached_property
    def whole(self) -> "Section":
        """The section that has all its lines."""
        return Section(self, 0, len(self.lines))

    @property
    def title(self) -> tuple[str, int]:
        """The title and its line: the first heading if it is of level 1, or else the first line of several words."""
        heading = next(iter(self.headings.values()), None)
        if heading and heading.level == 1:
            return heading.text, heading.at + 1
        first = next((n for n, line in enumerate(self.lines) if " " in line.strip()), 0)
        return self.lines[first].strip("# \t"), first + 1

    @property
    def front_text(self) -> str:
        """The text of the front matter, without its marks."""
        return "\n".join(self.raw[self.front_matter[0] + 1 : self.front_matter[1]]) if self.front_matter else ""

    def fence_around(self, index: int) -> Fence | None:
        """Return the block that a line stands in, below its opening fence."""
        position = bisect_left(self.fences, (index,))
        return self.fences[position - 1] if position and index <= self.fences[position - 1].last else None

    def code(self, fence: Fence) -> str:
        """Return a block's text, less the indentation of its fence."""
        opener = self.raw[fence.first]
        indent = opener[: len(opener) - len(opener.lstrip())]
        return "".join(line.removeprefix(indent) + "\n" for line in self.raw[fence.first + 1 : fence.last])

    @cached_property
    def _heading_lines(self) -> list[int]:
        return list(self.headings)

    def heading_above(self, index: int) -> Heading | None:
        """Return the nearest heading at or above a line."""
        position = bisect_left(self._heading_lines, index + 1)
        return self.headings[self._heading_lines[position - 1]] if position else None

    @cached_property
    def _outlines(self) -> dict[int, list[Heading]]:
        """For each heading's line, that heading and those that enclose it, nearest first."""
        outlines = {}
        outline: list[Heading] = []
        for heading in self.headings.values():
            outline = [heading, *(above for above in outline if above.level < heading.level)]
            outlines[heading.at] = outline
        return outlines

    def outline_above(self, index: int) -> list[str]:
        """Return the text of the headings that a line stands under, nearest first, without the title."""
        nearest = self.heading_above(index)
        return [heading.text for heading in self._outlines[nearest.at] if heading.level > 1] if nearest else []

    def leads_above(self, index: int) -> Iterator["Section"]:
        """Yield the text that opens each part around a line, up to its first subheading, nearest first."""
        nearest = self.heading_above(index)
        for heading in self._outlines[nearest.at] if nearest else ():
            if heading.at != index and heading.level > 1:
                yield Section(self, heading.at, self.end_of_part(heading.at, None, index))

    def end_of_part(self, index: int, level: int | None, limit: int) -> int:
        """Return the line of the next heading at `level` or above (at any, for None), or `limit` if that is sooner."""
        for position in range(bisect_left(self._heading_lines, index + 1), len(self._heading_lines)):
            heading = self.headings[self._heading_lines[position]]
            if heading.at >= limit or level is None or heading.level <= level:
                return min(heading.at, limit)
        return limit


class Section:
    """A run of a document's lines, from the index `start` up to but not including `end`."""

    def __init__(self, document: Document, start: int, end: int) -> None:
        self.document = document
        self.start = start
        self.end = end
        self._mentions: dict[tuple[str, ...], list[int]] = {}

    def mentions(self, *words: str) -> list[int]:
        """Return the lines of prose that hold one of the lower-case words. It is a quick cut before a slow pattern."""
        if words in self._mentions:
            return self._mentions[words]
        document = self.document
        in_all = document.whole._mentions.get(words)
        if self.end - self.start == len(document.lines):
            found = _lines_with(document.lowered, words)
        elif in_all is not None:
            found = in_all[bisect_left(in_all, self.start) : bisect_left(in_all, self.end)]
        else:
            found = _lines_with("\n".join(document.lowered_lines[self.start : self.end]), words, self.start)
        self._mentions[words] = found
        return found

    @property
    def fences(self) -> list[Fence]:
        """The fenced blocks that open in the section."""
        fences = self.document.fences
        return fences[bisect_left(fences, (self.start,)) : bisect_left(fences, (self.end,))]


def _find_front_matter(lines: list[str]) -> tuple[int, int] | None:
    """Return the indexes of the front matter's two marks. It stands at the top, or below a title put above it."""
    first = next((n for n, line in enumerate(lines[:8]) if line.strip() == "---"), None)
    if first is None:
        return None
    last = next((n for n in range(first + 1, len(lines)) if lines[n].rstrip() in ("---", "...")), None)
    if last is None or not _is_yaml(lines[first + 1 : last]):
        return None
    is_below_text = any(line.strip() for line in lines[:first])
    if is_below_text and not _FRONT_KEY.match(lines[first + 1]):
        return None
    return first, last


def _is_yaml(lines: list[str]) -> bool:
    """Return True if the lines start with a key, and are not a plan's fields between two horizontal rules."""
    body = [line for line in lines if line.strip() and not line.lstrip().startswith("#")]
    starts_with_key = bool(body and _FRONT_KEY.match(body[0].lstrip()))
    return starts_with_key and not any(line.lower().startswith("commit subject") for line in body)


def _lines_with(text: str, words: tuple[str, ...], first_index: int = 0) -> list[int]:
    """Return the sorted indexes of the lines that hold one of the words, counting from `first_index`."""
    line_ends = set()
    for word in words:
        # Most texts lack a non-ASCII word, and a search for its first character shows that much sooner.
        at = text.find(word) if word.isascii() or word[0] in text else -1
        while at >= 0:
            end = text.find("\n", at)
            line_ends.add(end if end >= 0 else len(text))
            at = text.find(word, end) if end >= 0 else -1
    found = []
    index = first_index
    for previous, end in pairwise([0, *sorted(line_ends)]):
        index += text.count("\n", previous, end)
        found.append(index)
    return found


@lru_cache(2048)  # most lines are looked at by several readers
def bullet(line: str) -> tuple[int, str, bool] | None:
    """Return a list item's indentation, its text and whether it has a check box. For any other line, return None."""
    if line[:1].isalpha() or line.startswith(("**", "#")):
        return None
    found = _BULLET.match(line)
    return (len(found[1].expandtabs(4)), line[found.end() :].strip(), bool(found[2])) if found else None


def find_tables(lines: list[str]) -> dict[int, list[int]]:
    """Return the indexes of each table's rows, by that of its head, which is the line above a delimiter row.

    People add rows after a gap, so a line that starts with `|` is a row of the last table, however far above that is.
    A table that is written without outer `|` marks goes on across single blank lines.
    """
    tables: dict[int, list[int]] = {}
    rows: list[int] = []  # of the last table
    is_in_table = has_outer_marks = False
    for index, line in enumerate(lines):
        if "|" not in line:
            is_in_table = is_in_table and not has_outer_marks and not line.strip() and "|" in lines[index - 1]
        elif index and "|" in lines[index - 1] and is_delimiter_row(line):
            if rows and rows[-1] == index - 1:
                rows.pop()  # it is the head of this new table
            rows = tables[index - 1] = []
            is_in_table = True
            has_outer_marks = lines[index - 1].lstrip().startswith("|")
        elif is_in_table or line.lstrip().startswith("|"):
            rows.append(index)
    return tables


def cells(line: str) -> list[str]:
    """Return the cells of a table row, whose outer `|` marks are optional."""
    text = line.strip()
    parts = _CELL_BORDER.split(text) if "\\" in text else text.split("|")
    if len(parts) > 1 and not parts[-1]:
        del parts[-1]
    if text.startswith("|"):
        del parts[0]
    return [part.strip() for part in parts]


@lru_cache(16)
def is_delimiter_row(line: str) -> bool:
    """Return True for the row below a table's head, such as `|---|:-:|`."""
    return "|" in line and not line.strip(" \t|:-–—=") and any(_DELIMITER_CELL.fullmatch(c) for c in cells(line))


def unticked(text: str, except_lines: Sequence[int] = ()) -> str:
    """Return the text with the check box of each list item emptied, except on the lines with the given indexes."""
    bare = _MARKED_ITEM.sub(lambda item: item[1] + "[ ]", text) if _MARK.search(text) else text
    if not except_lines or bare == text:
        return bare
    lines = bare.split("\n")
    own = text.split("\n")
    for index in except_lines:
        lines[index : index + 1] = own[index : index + 1]
    return "\n".join(lines)


def has_tick(line: str) -> bool:
    """Return True if the line is a list item whose own box is ticked."""
    box = BOX.match(canonical(line))
    return bool(box and box["mark"] and box["mark"] in _TICKS)


def is_all_ticked(section: Section) -> bool:
    """Return True if the section has check boxes, and each has a tick."""
    items = [_MARKED_ITEM.match("\n" + section.document.lines[index]) for index in section.mentions("]")]
    marks = [item[2] for item in items if item]
    has_a_box = bool(marks or section.mentions("[x]"))
    return has_a_box and all(mark in _TICKS for mark in marks) and not section.mentions("[ ]")


def front_status(text: str) -> str:
    """Return the `status` in a document's front matter, in lower case. It is empty if there is none."""
    front = text.lstrip().partition("\n---")[0] if text[:20].lstrip().startswith("---") else ""
    value = front.lower().partition("\nstatus:")[2].partition("\n")[0]
    return value.partition(" #")[0].strip(" \t'\"")


@lru_cache(64)
def plain(markdown: str) -> str:
    """Return inline text as a reader sees it: without emphasis, code marks, link targets and escapes."""
    return squeeze(_INLINE.sub(_unmarked, markdown[:2_000]) if _MARKUP.search(markdown) else markdown)


def _unmarked(found: re.Match[str]) -> str:
    """Return what a reader sees of one piece of inline markup."""
    if found["entity"]:
        import html

        return html.unescape(found["entity"])
    inner = found["linked"] or found["starred"] or found["barred"]
    return _INLINE.sub(_unmarked, inner) if inner else found["escaped"] or found["code"] or found["address"] or ""


def _without_comments(prose: str) -> str:
    """Return the prose less its HTML comments, with every line in its place."""
    parts = []
    position = 0
    for start, end in _comments(prose):
        parts += [prose[position:start], "\n" * prose.count("\n", start, end)]
        position = end
    return "".join(parts) + prose[position:] if parts else prose


def _comments(prose: str) -> Iterator[tuple[int, int]]:
    """Yield where each HTML comment starts and ends. One in a code span is no comment."""
    start = prose.find("<!--")
    while start >= 0:
        end = prose.find("-->", start)
        if end < 0:
            return
        nearby = prose[max(start - 200, 0) : start].rpartition("\n")[2]
        if nearby.count("`") % 2 == 0:
            yield start, end + 3
        start = prose.find("<!--", end)

"""The Markdown structure that plans and logs rely on: fences, headings, tables and front matter.

Fences are found here and not by a CommonMark parser, because real plans nest them in ways that make CommonMark
swallow the tasks that follow.
"""

import re
from bisect import bisect_left
from functools import cached_property
from typing import NamedTuple

from onplan.base.text import canonical, regex, squeeze

_FENCE = regex(r"[ \t]*(?:(?:[-*+]|\d{1,3}[.)])[ \t]+)?(`{3,}+|~{3,}+)([^`]*)$")
_HEADING = regex(r"\s*(#{1,6})(?:\s+|(?=[^\W\d]))(.*)")
_TASK_HEADING = regex(r"#{2,4} (?:Task|任务|任務) ?\w")
_UNDERLINE = regex(r"\s*(={3,}|-{3,})\s*$")
_BULLET = regex(r"(\s*)(?:[-*+]\s+|[•●◦▪‣·–—]\s*|\d{1,3}[.)]\s+|-(?=[A-Z`]))(\[[ xX✓-]\]\s*)?")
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
_TICKED = regex(r"\[[xX✓]\]")
_LEAD_LINES = 11  # the most that `paragraph_above` goes back
_LOOKAHEAD = 100  # fence lines searched for the end of a block that nests others


class Fence(NamedTuple):
    first: int  # indexes of the two fence lines
    last: int
    language: str


class Heading(NamedTuple):
    at: int
    level: int
    text: str


class Document:
    """`lines` is the prose alone: fenced blocks, comments and front matter are blank there, and whole in `raw`."""

    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self.raw = text.split("\n")
        self.lines = self.raw.copy()
        self.front_matter: tuple[int, int] | None = self._find_front_matter()
        if self.front_matter:
            self._blank(*self.front_matter)
        self.fences = _find_fences(self.lines) if "```" in text or "~~~" in text else []
        for fence in self.fences:
            self._blank(fence.first, fence.last)
        self.prose = "\n".join(self.lines)
        cleaned = canonical(_without_comments(self.prose))
        if cleaned != self.prose:
            self.prose, self.lines = cleaned, cleaned.split("\n")

    @cached_property
    def lowered(self) -> str:
        return self.prose.lower()

    @cached_property
    def lowered_lines(self) -> list[str]:
        return self.lowered.split("\n")

    @cached_property
    def fence_at(self) -> dict[int, Fence]:
        return {fence.first: fence for fence in self.fences}

    @cached_property
    def headings(self) -> dict[int, Heading]:
        found = {}
        for n in [n for n, line in enumerate(self.lines) if line and ("#" in line or "===" in line or "---" in line)]:
            if marked := _HEADING.match(self.lines[n]):
                found[n] = Heading(n, len(marked[1]), marked[2].strip().rstrip("#").strip())
            elif n and n - 1 not in found and (rule := _UNDERLINE.match(self.lines[n])):
                above = self.lines[n - 1].strip()
                is_alone = n < 2 or not self.lines[n - 2].strip()
                if above and is_alone and above[0].isalpha() and ":" not in above[:-1] and "|" not in above:
                    found[n - 1] = Heading(n - 1, 1 if "=" in rule[1] else 2, above)
        return found

    @property
    def whole(self) -> "Section":
        return Section(self, 0, len(self.lines))

    @property
    def title(self) -> tuple[str, int]:
        """The first heading or, in a plan without marks, the first line that is not a path; and its line."""
        heading = next(iter(self.headings.values()), None)
        if heading and heading.level == 1:
            return heading.text, heading.at + 1
        first = next((n for n, line in enumerate(self.lines) if " " in line.strip()), 0)
        return self.lines[first].strip("# \t"), first + 1

    @property
    def front_text(self) -> str:
        return "\n".join(self.raw[self.front_matter[0] + 1 : self.front_matter[1]]) if self.front_matter else ""

    def code(self, fence: Fence) -> str:
        """A block's text, less the indentation of its fence."""
        opener = self.raw[fence.first]
        indent = opener[: len(opener) - len(opener.lstrip())]
        return "".join(line.removeprefix(indent) + "\n" for line in self.raw[fence.first + 1 : fence.last])

    def first_line_as_span(self, fence: Fence) -> str:
        return "`` " + self.code(fence).strip().partition("\n")[0] + " ``"

    @cached_property
    def _heading_lines(self) -> list[int]:
        return list(self.headings)

    def heading_above(self, index: int) -> Heading | None:
        position = bisect_left(self._heading_lines, index + 1)
        return self.headings[self._heading_lines[position - 1]] if position else None

    @cached_property
    def _outlines(self) -> dict[int, list[Heading]]:
        outlines, outline = {}, list[Heading]()
        for heading in self.headings.values():
            outline = outlines[heading.at] = [heading, *(above for above in outline if above.level < heading.level)]
        return outlines

    def outline_above(self, index: int) -> list[str]:
        """The headings that a line stands under, nearest first, without the title."""
        nearest = self.heading_above(index)
        return [heading.text for heading in self._outlines[nearest.at] if heading.level > 1] if nearest else []

    def paragraph_above(self, index: int) -> tuple[str, int]:
        """The prose that leads up to a line, and the index where it starts."""
        end = index
        while end > max(index - 3, 0) and not self.raw[end - 1].strip():
            end -= 1
        start = end
        while start > max(end - 8, 0) and self.lines[start - 1].strip():
            start -= 1
            if bullet(self.lines[start]):
                break
        return squeeze(" ".join(self.lines[start:end])), start

    def _blank(self, first: int, last: int) -> None:
        self.lines[first : last + 1] = [""] * (last + 1 - first)

    def _find_front_matter(self) -> tuple[int, int] | None:
        """At the top, or below a title that someone put above it."""
        first = next((n for n, line in enumerate(self.raw[:8]) if line.strip() == "---"), None)
        if first is None:
            return None
        last = next((n for n in range(first + 1, len(self.raw)) if self.raw[n].rstrip() in ("---", "...")), None)
        body = [line for line in self.raw[first + 1 : last] if line.strip() and not line.lstrip().startswith("#")]
        if last is None or not body or not _FRONT_KEY.match(body[0].lstrip()):
            return None
        is_below_text = any(line.strip() for line in self.raw[:first])
        is_prose = any(line.lower().startswith("commit subject") for line in body)
        return None if is_prose or (is_below_text and not _FRONT_KEY.match(self.raw[first + 1])) else (first, last)


class Section:
    """A run of a document's lines, by index."""

    def __init__(self, document: Document, start: int, end: int) -> None:
        self.document = document
        self.start = start
        self.end = end

    @cached_property
    def _lowered(self) -> str:
        lines = self.document.lowered_lines
        return self.document.lowered if self.end - self.start == len(lines) else "\n".join(lines[self.start : self.end])

    def mentions(self, *words: str) -> list[int]:
        """The prose lines that hold one of the lower-case words: a quick first cut before any pattern is tried."""
        text, found = self._lowered, set()
        for word in words:
            index, counted_to, at = self.start, 0, text.find(word)
            while at >= 0:
                index += text.count("\n", counted_to, at)
                found.add(index)
                counted_to = text.find("\n", at)
                at = text.find(word, counted_to) if counted_to >= 0 else -1
        return sorted(found)

    def sentence(self, index: int) -> str:
        """A line with the lines that it wraps onto."""
        parts = [self.document.lines[index]]
        for line in self.document.lines[index + 1 : min(index + 4, self.end)]:
            if not line.strip() or bullet(line) or line.lstrip().startswith(("#", "**", "|")):
                break
            parts.append(line)
        return squeeze(" ".join(parts)[:2000])

    def fences_after(self, *words: str) -> list[Fence]:
        """Those whose leading paragraph may hold one of the words: a quick first cut, as `mentions` is."""
        lines = self.mentions(*words)
        return [
            fence
            for fence in (self.fences if lines else ())
            if bisect_left(lines, fence.first - _LEAD_LINES) < bisect_left(lines, fence.first)
        ]

    @property
    def fences(self) -> list[Fence]:
        fences = self.document.fences
        return fences[bisect_left(fences, (self.start,)) : bisect_left(fences, (self.end,))]


def bullet(line: str) -> tuple[int, str, bool] | None:
    """A list item's indentation, its text, and whether it has a check box."""
    found = _BULLET.match(line)
    return (len(found[1].expandtabs(4)), line[found.end() :].strip(), bool(found[2])) if found else None


def cells(line: str) -> list[str]:
    text = line.strip()
    parts = _CELL_BORDER.split(text) if "\\" in text else text.split("|")
    return [part.strip() for part in parts[text.startswith("|") : len(parts) - (len(parts) > 1 and not parts[-1])]]


def is_delimiter_row(line: str) -> bool:
    return "|" in line and not line.strip(" \t|:-–—=") and any(_DELIMITER_CELL.fullmatch(c) for c in cells(line))


def only_ticks_differ(old: str, new: str) -> bool:
    return _TICKED.sub("[ ]", old).rstrip() == _TICKED.sub("[ ]", new).rstrip()


def plain(markdown: str) -> str:
    """Inline text as a reader sees it: without emphasis, code marks, link targets and escapes."""
    return squeeze(_INLINE.sub(_unmarked, markdown[:2_000]) if _MARKUP.search(markdown) else markdown)


def _unmarked(found: re.Match[str]) -> str:
    if found["entity"]:
        import html

        return html.unescape(found["entity"])
    inner = found["linked"] or found["starred"] or found["barred"]
    return _INLINE.sub(_unmarked, inner) if inner else found["escaped"] or found["code"] or found["address"] or ""


def _without_comments(prose: str) -> str:
    parts, position, start = [], 0, prose.find("<!--")
    while start >= 0 and (end := prose.find("-->", start)) >= 0:
        nearby = prose[max(start - 200, 0) : start].rpartition("\n")[2]
        if nearby.count("`") % 2 == 0:
            parts += [prose[position:start], "\n" * prose.count("\n", start, end)]
            position = end + 3
        start = prose.find("<!--", end)
    return "".join(parts) + prose[position:] if parts else prose


def _find_fences(lines: list[str]) -> list[Fence]:
    candidates = [n for n, line in enumerate(lines) if "```" in line or "~~~" in line]
    kinds = {line: _FENCE.match(line) for line in {lines[n] for n in candidates}}  # most are the same few lines
    known = {line: (found[1], found[2].strip()) for line, found in kinds.items() if found}
    marks = [(n, *known[lines[n]]) for n in candidates if lines[n] in known]
    fences, position = [], 0
    last: int | None
    while position < len(marks):
        first, mark, info = marks[position]
        if position + 1 < len(marks) and marks[position + 1][1:] == (mark, ""):  # nearly every block
            last, position = marks[position + 1][0], position + 2
        else:
            last, position = _fence_end(lines, marks, position)
        if last is not None:  # a fence that never closes is taken for a stray mark
            fences.append(Fence(first, last, info.partition(" ")[0].lower()))
    return fences


def _fence_end(lines: list[str], marks: list[tuple[int, str, str]], opener: int) -> tuple[int | None, int]:
    """The block's last line, and the first mark after it.

    Inside a block, a fence that names a language opens a nested one, as its writer meant. If that reading never
    balances, a closing fence was forgotten: the block then ends at the next task, or as CommonMark has it.
    """
    first, mark, _ = marks[opener]
    depth, first_closer, first_nested = 1, None, None
    for position in range(opener + 1, min(opener + _LOOKAHEAD, len(marks))):
        index, other, info = marks[position]
        if other.startswith(mark):
            depth += 1 if info else -1
            if not depth:
                return index, position + 1
            first_nested = first_nested or (position if info else None)
            first_closer = first_closer or (None if info else position)
    if first_nested:
        task = next((n for n in range(first, marks[first_nested][0]) if _TASK_HEADING.match(lines[n])), None)
        if task:
            return task - 1, next(p for p in range(opener, len(marks)) if marks[p][0] > task)
    return (marks[first_closer][0], first_closer + 1) if first_closer else (None, opener + 1)

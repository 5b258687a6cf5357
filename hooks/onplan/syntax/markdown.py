"""The Markdown structure that plans and logs rely on: headings, lists, tables and front matter."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

from onplan.base.text import canonical, regex, squeeze
from onplan.syntax.fences import Fence, find_fences

_HEADING = regex(r"\s*(#{1,6})(?:\s+|(?=[^\W\d]))(.*)")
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
_TICKED_ITEM = regex(r"(\n[ \t]{0,16}(?:[-*+]|\d{1,3}[.)]) )\[[xX]\](?= )")
_LEAD_LINES = 11  # the most that `paragraph_above` goes back


class Heading(NamedTuple):
    at: int
    level: int
    text: str


class Document:
    """`lines` is the prose alone: fenced blocks, comments and front matter are blank there, and whole in `raw`."""

    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self.text = text
        lines = self.raw.copy()
        self.front_matter: tuple[int, int] | None = self._find_front_matter() if "---" in text else None
        if self.front_matter:
            _blank(lines, *self.front_matter)
        self.fences = find_fences(lines, text)
        for first, last, _ in self.fences:
            _blank(lines, first, last)
        joined = "\n".join(lines)
        self.prose = canonical(_without_comments(joined))
        if self.prose == joined:
            self.lines = lines

    def fold(self) -> None:
        """Lets go of the lists of lines, which take most of its memory. They are made again when asked for."""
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
        """The lines with a check box that are not prose. There a tick is part of the text."""
        return [index for index in _lines_with(self.text, ("[ ]", "[x]", "[X]")) if not self.lines[index]]

    @cached_property
    def fence_at(self) -> dict[int, Fence]:
        return {fence.first: fence for fence in self.fences}

    @cached_property
    def headings(self) -> dict[int, Heading]:
        found = {}
        for n in _lines_with(self.prose, ("#", "===", "---")):
            if marked := _HEADING.match(self.lines[n]):
                found[n] = Heading(n, len(marked[1]), marked[2].strip().rstrip("#").strip())
            elif n and n - 1 not in found and (rule := _UNDERLINE.match(self.lines[n])):
                above = self.lines[n - 1].strip()
                is_alone = n < 2 or not self.lines[n - 2].strip()
                if above and is_alone and above[0].isalpha() and ":" not in above[:-1] and "|" not in above:
                    found[n - 1] = Heading(n - 1, 1 if "=" in rule[1] else 2, above)
        return found

    @cached_property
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
        self._mentions: dict[tuple[str, ...], list[int]] = {}

    def mentions(self, *words: str) -> list[int]:
        """The prose lines that hold one of the lower-case words: a quick first cut before any pattern is tried."""
        if words not in self._mentions:
            document = self.document
            is_whole = self.end - self.start == len(document.lines)
            text = document.lowered if is_whole else "\n".join(document.lowered_lines[self.start : self.end])
            self._mentions[words] = _lines_with(text, words, self.start)
        return self._mentions[words]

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
        fences = self.fences
        lines = self.mentions(*words) if fences else []
        return [
            fence
            for fence in (fences if lines else ())
            if bisect_left(lines, fence.first - _LEAD_LINES) < bisect_left(lines, fence.first)
        ]

    @property
    def fences(self) -> list[Fence]:
        fences = self.document.fences
        return fences[bisect_left(fences, (self.start,)) : bisect_left(fences, (self.end,))]


def _blank(lines: list[str], first: int, last: int) -> None:
    lines[first : last + 1] = [""] * (last + 1 - first)


def _lines_with(text: str, words: tuple[str, ...], first_index: int = 0) -> list[int]:
    found = set()
    for word in filter(text.__contains__, words):
        index, counted_to, at = first_index, 0, text.find(word)
        while at >= 0:
            index += text.count("\n", counted_to, at)
            found.add(index)
            counted_to = text.find("\n", at)
            at = text.find(word, counted_to) if counted_to >= 0 else -1
    return sorted(found)


def bullet(line: str) -> tuple[int, str, bool] | None:
    """A list item's indentation, its text, and whether it has a check box."""
    found = None if line[:1].isalpha() or line.startswith(("**", "#")) else _BULLET.match(line)
    return (len(found[1].expandtabs(4)), line[found.end() :].strip(), bool(found[2])) if found else None


def cells(line: str) -> list[str]:
    text = line.strip()
    parts = _CELL_BORDER.split(text) if "\\" in text else text.split("|")
    return [part.strip() for part in parts[text.startswith("|") : len(parts) - (len(parts) > 1 and not parts[-1])]]


@lru_cache(16)
def is_delimiter_row(line: str) -> bool:
    return "|" in line and not line.strip(" \t|:-–—=") and any(_DELIMITER_CELL.fullmatch(c) for c in cells(line))


def unticked(text: str, but_for: Sequence[int] = ()) -> str:
    """With the box of each list item empty, but for those on the lines given."""
    bare = _TICKED_ITEM.sub(lambda item: item[1] + "[ ]", text) if "[x]" in text or "[X]" in text else text
    if not but_for or bare == text:
        return bare
    lines, own = bare.split("\n"), text.split("\n")
    for index in but_for:
        lines[index : index + 1] = own[index : index + 1]
    return "\n".join(lines)


def only_ticks_differ(old: str, new: str) -> bool:
    return _emptied(old) == _emptied(new)


def _emptied(text: str) -> str:
    return text.replace("[x]", "[ ]").replace("[X]", "[ ]").replace("[✓]", "[ ]").rstrip()


@lru_cache(64)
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

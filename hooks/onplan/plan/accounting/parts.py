"""Tells which part of a plan a line stands in: background, outcomes, review, interfaces, or the work itself.

Background is never listed, so only a title that is wholly one of the known ones starts it.
"""

from typing import Literal, NamedTuple

from onplan.base.text import regex
from onplan.plan.items import Item

Part = Literal["background", "outcomes", "review", "interfaces", "work"]

_TITLES: dict[Part, str] = {
    "background": "goal, goals, objective, purpose, context, execution context, facts, facts you need, background, "
    "overview, summary, why, motivation, rationale, problem, problem statement, current state, architecture, "
    "tech stack, references, status, date, author, name, 目标, 目標, 背景, 概述, 概要",
    "outcomes": "done, done when, definition of done, acceptance, acceptance criteria, success criteria, "
    "exit criteria, completion criteria, expected result, expected results, expected outcome, expected outcomes, "
    "outcome, outcomes, must haves, verification, verify, 验收标准, 完成标准, 完了条件",
    "review": "review, for review, for the reviewer, for a reviewer, reviewer",
    "interfaces": "interface, interfaces, public interface, api, public api, signatures",
    "work": "steps, tasks, files, edits, changes, tests, implementation, checks, constraints, requirements",
}
_PART_OF = {title: part for part, titles in _TITLES.items() for title in titles.split(", ")}
_MAY_GO_ON = ("done when ", "definition of done ", "acceptance criteria ", "success criteria ", "interfaces ")
_WORD = regex(r"[^\W\d_]+")
_LABEL = regex(r"[*_\s]{0,4}([^\W_][^:：*`]{0,40}+)(?:[*_]{0,2}[:：][*_]{0,2}|\*\*|$)\s*")
_ANY_TITLE = regex(r"[A-Z][^.`:]{0,40}$|\*\*[^*]{1,60}\*\*")
TAG = regex(r"<(/?)([a-z_]{1,30})(?: [^<>]{0,300})?>")


def part_named(title: str) -> Part | None:
    """Return the part that a heading, a label or a tag starts, or None if its words are not known."""
    words = " ".join(_WORD.findall(title[:200].lower())).removeprefix("the ")
    longer = next((start.rstrip() for start in _MAY_GO_ON if words.startswith(start)), words)
    return _PART_OF.get(longer)


def label_of(line: str) -> tuple[Part, str] | None:
    """Return the part that a line such as "**Done when:** it builds" starts, and the text after the label."""
    label = _LABEL.match(line)
    words = " ".join(_WORD.findall(label[1].lower())) if label else ""
    return (_PART_OF[words], line[label.end() :]) if label and words in _PART_OF else None


class _Open(NamedTuple):
    """A part that has started and not yet ended."""

    part: Part
    opener: Literal["heading", "tag", "label", "list item"]
    rank: int = 0  # a heading's level, or a list item's indentation
    tag: str = ""


class Parts:
    """Follows the parts through a plan's items, which `enter` must be given in order."""

    def __init__(self) -> None:
        self._open: list[_Open] = []

    @property
    def current(self) -> Part:
        return self._open[-1].part if self._open else "work"

    def start_task(self) -> None:
        """A task is work, whatever heading it stands under."""
        self._open = []

    def enter(self, item: Item) -> tuple[Part, str]:
        """Return the item's part, and its first line less any label that only starts that part."""
        if item.kind == "heading":
            self._enter_heading(item)
            return self.current, ""
        self._leave_list_items(item)
        if item.kind == "paragraph" and item.opening.startswith("<"):
            return self._enter_tags(item), item.opening
        if item.kind in ("paragraph", "list item") and (found := self._enter_label(item)):
            return found
        part = self.current
        self._leave_tags(item)
        return part, item.opening

    def _enter_heading(self, item: Item) -> None:
        level = item.section.document.headings[item.at].level
        while self._open and self._ends_at_heading(self._open[-1], level):
            self._open.pop()
        is_title = item.line == item.section.document.title[1] and level == 1
        part = None if is_title else part_named(item.opening)
        self._open.append(_Open(part or self.current, "heading", level))

    @staticmethod
    def _ends_at_heading(part: _Open, level: int) -> bool:
        return part.rank >= level if part.opener == "heading" else part.opener != "tag"

    def _leave_list_items(self, item: Item) -> None:
        while self._open and self._open[-1].opener == "list item" and item.indent <= self._open[-1].rank:
            self._open.pop()

    def _enter_label(self, item: Item) -> tuple[Part, str] | None:
        label = label_of(item.opening)
        is_title = item.kind == "paragraph" and not item.indent and (label or _ANY_TITLE.match(item.opening))
        if is_title and self._open and self._open[-1].opener == "label":
            self._open.pop()
        if not label:
            return None
        part, rest = label
        if part == "background" and (item.kind == "list item" or self.current != "work"):
            return None  # as in "- Status: 200"
        if rest and part in ("background", "work"):
            return part, rest if part == "background" else item.opening  # it is about this one item
        self._open.append(_Open(part, "list item" if item.kind == "list item" else "label", item.indent))
        return part, rest

    def _enter_tags(self, item: Item) -> Part:
        tag = TAG.match(item.opening)
        is_new = tag and not tag[1] and all(part.tag != tag[2] for part in self._open)
        if tag and is_new and (part := part_named(tag[2])) and item.section.mentions(f"</{tag[2]}>"):
            self._open.append(_Open(part, "tag", tag=tag[2]))
        part = self.current
        self._leave_tags(item)
        return part if item.text.endswith(">") or part != "background" else self.current

    def _leave_tags(self, item: Item) -> None:
        """Close each part whose closing tag is in the item, and all that has started inside it."""
        if item.kind == "block" or not any(part.tag for part in self._open):
            return
        for is_closing, name in TAG.findall(item.text):
            starts = [n for n, part in enumerate(self._open) if is_closing and part.tag == name]
            if starts:
                del self._open[starts[-1] :]

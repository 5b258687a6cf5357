"""Cuts a task's text into passages, and tells which part of the plan each is in, such as the outcomes.

Background is never listed as not held, so only a title that is wholly a known one starts it.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import Literal, NamedTuple

from onplan.base.text import regex, squeeze
from onplan.plan.items import FencedBlock, Item, item_at, items_in
from onplan.plan.model import Task
from onplan.syntax.markdown import Section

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
_LETTERS = regex(r"[^\W\d_]+")
_LABEL = regex(r"[*_\s]{0,4}([^\W_][^:：*`]{0,40}+)(?:[*_]{0,2}[:：][*_]{0,2}|\*\*|$)\s*")
_ANY_TITLE = regex(r"[A-Z][^.`:]{0,40}$|\*\*[^*]{1,60}\*\*")
_STEP = regex(r"(?:\[.\] )?\*\*Step \d")
_TAG = regex(r"<(/?)([a-z_]{1,30})(?: [^<>]{0,300})?>")
_MOST_BLANKS_BEFORE_BLOCK = 3


class Passage(NamedTuple):
    """A list item, a paragraph, a table row, or a fenced block with the item that introduces it."""

    item: Item  # where it starts
    part: Part
    prose: str  # on one line, without its bullet, its tags, or a label that only starts a part
    block: FencedBlock | None = None

    @property
    def line(self) -> int:
        return self.item.at + 1

    @property
    def end_line(self) -> int:
        return (self.block or self.item).last + 1


def passages_of(task: Task) -> list[Passage]:
    """Return the passages of the task's share of its plan. A heading is one with no prose."""
    document = task.section.document
    parts = _PartTracker()
    found: list[Passage] = []
    for item in _pieces(Section(document, *task.share)):
        if item.at == task.section.start:
            parts = _PartTracker()  # a task is work, whatever heading it stands under
        part, opening = parts.enter(item)
        if item.at in document.commented_lines and item.kind == "block":
            continue
        if not isinstance(item, FencedBlock):
            found.append(Passage(item, part, _prose(item, opening)))
        elif found and _introduces(found[-1], item, task):
            found[-1] = found[-1]._replace(block=item)
        else:
            found.append(Passage(item, part, "", item))
    return found


def _pieces(section: Section) -> Iterator[Item]:
    """Yield the section's items. A tag, or a part's label, starts a new one even with no blank line above it."""
    lines = section.document.lines
    for item in items_in(section):
        if item.kind not in ("paragraph", "list item") or item.at == item.last:
            yield item
            continue
        wrapped = range(item.at + 1, item.last + 1)
        starts = [index for index in wrapped if _starts_a_piece(lines[index], lines[index - 1])]
        for at, end in pairwise([item.at, *starts, item.last + 1]):
            yield item_at(section, at, end - 1)


def _starts_a_piece(line: str, above: str) -> bool:
    is_below_a_tag = above.rstrip().endswith(">") and bool(_TAG.search(above))
    return is_below_a_tag or bool(_TAG.match(line.lstrip())) or bool(line[:1].isupper() and _label_of(line))


def _prose(item: Item, opening: str) -> str:
    if item.kind in ("heading", "table head"):
        return ""
    text = squeeze(" ".join([opening, *item.section.document.lines[item.at + 1 : item.last + 1]]))
    return squeeze(_TAG.sub(" ", text)) if text.startswith("<") or text.endswith(">") else text


def _introduces(above: Passage, block: FencedBlock, task: Task) -> bool:
    """Return True if the passage leads up to the block. An entry of the file list and an `onplan` block stand alone."""
    if above.block or not above.prose or above.item.kind == "row" or block.fence.language == "onplan":
        return False
    return block.at - above.end_line <= _MOST_BLANKS_BEFORE_BLOCK and above.line not in task.contract.entry_lines


class _OpenPart(NamedTuple):
    """A part that has started and not yet ended."""

    part: Part
    opener: Literal["heading", "tag", "label", "list item"]
    rank: int = 0  # a heading's level, or a list item's indentation
    tag: str = ""


class _PartTracker:
    """Follows the parts through a plan's items, which `enter` must be given in order."""

    def __init__(self) -> None:
        self._open: list[_OpenPart] = []

    @property
    def current(self) -> Part:
        return self._open[-1].part if self._open else "work"

    def enter(self, item: Item) -> tuple[Part, str]:
        """Return the item's part, and its first line less any label that only starts that part."""
        if item.kind == "heading":
            self._enter_heading(item)
            return self.current, ""
        self._leave_list_items(item)
        if item.kind == "paragraph" and item.opening.startswith("<"):
            return self._enter_tags(item), item.opening
        labelled = self._enter_label(item) if item.kind in ("paragraph", "list item") else None
        if labelled:
            return labelled
        part = self.current
        self._leave_tags(item)
        return part, item.opening

    def _enter_heading(self, item: Item) -> None:
        level = item.section.document.headings[item.at].level
        while self._open and self._ends_at_heading(self._open[-1], level):
            self._open.pop()
        is_title = item.line == item.section.document.title[1] and level == 1
        part = None if is_title else _part_named(item.opening)
        self._open.append(_OpenPart(part or self.current, "heading", level))

    @staticmethod
    def _ends_at_heading(part: _OpenPart, level: int) -> bool:
        return part.rank >= level if part.opener == "heading" else part.opener != "tag"

    def _leave_list_items(self, item: Item) -> None:
        while self._open and self._open[-1].opener == "list item" and item.indent <= self._open[-1].rank:
            self._open.pop()

    def _enter_label(self, item: Item) -> tuple[Part, str] | None:
        label = _label_of(item.opening)
        is_title = item.kind == "paragraph" and not item.indent and (label or _ANY_TITLE.match(item.opening))
        is_step = not item.indent and _STEP.match(item.opening)
        if (is_title or is_step) and self._open and self._open[-1].opener == "label":
            self._open.pop()
        if not label:
            return None
        part, rest = label
        if part == "background" and (item.kind == "list item" or self.current != "work"):
            return None  # as in "- Status: 200"
        if rest and part in ("background", "work"):
            return part, rest if part == "background" else item.opening  # it is about this one item
        self._open.append(_OpenPart(part, "list item" if item.kind == "list item" else "label", item.indent))
        return part, rest

    def _enter_tags(self, item: Item) -> Part:
        tag = _TAG.match(item.opening)
        if tag and not tag[1] and all(part.tag != tag[2] for part in self._open):
            named = _part_named(tag[2])
            if named and item.section.mentions(f"</{tag[2]}>"):
                self._open.append(_OpenPart(named, "tag", tag=tag[2]))
        part = self.current
        self._leave_tags(item)
        return part if item.text.endswith(">") or part != "background" else self.current

    def _leave_tags(self, item: Item) -> None:
        """Close each part whose closing tag is in the item, and all that has started inside it."""
        if item.kind == "block" or not any(part.tag for part in self._open):
            return
        for is_closing, name in _TAG.findall(item.text):
            starts = [n for n, part in enumerate(self._open) if is_closing and part.tag == name]
            if starts:
                del self._open[starts[-1] :]


def _part_named(title: str) -> Part | None:
    """Return the part that a heading, a label or a tag starts, or None if its words are not known."""
    words = " ".join(_LETTERS.findall(title[:200].lower())).removeprefix("the ")
    longer = next((start.rstrip() for start in _MAY_GO_ON if words.startswith(start)), words)
    return _PART_OF.get(longer)


def _label_of(line: str) -> tuple[Part, str] | None:
    """Return the part that a line such as "**Done when:** it builds" starts, and the text after the label."""
    label = _LABEL.match(line)
    if not label:
        return None
    part = _PART_OF.get(" ".join(_LETTERS.findall(label[1].lower())))
    return (part, line[label.end() :]) if part else None

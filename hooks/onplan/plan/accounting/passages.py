"""Cuts a plan into the passages that are each held or listed as a whole."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from onplan.base.text import squeeze
from onplan.plan.accounting.parts import TAG, Part, Parts, label_of
from onplan.plan.items import FencedBlock, Item, item_at, items_in
from onplan.plan.model import Task
from onplan.syntax.markdown import Section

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


def passages(task: Task) -> list[Passage]:
    """Return the passages of the task's share of its plan. A heading is one with no prose."""
    document, parts, found = task.section.document, Parts(), list[Passage]()
    for item in _pieces(Section(document, *task.head.share)):
        if item.at == task.section.start:
            parts.start_task()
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
        yield from (item_at(section, at, end - 1) for at, end in pairwise([item.at, *starts, item.last + 1]))


def _starts_a_piece(line: str, above: str) -> bool:
    is_below_a_tag = above.rstrip().endswith(">") and bool(TAG.search(above))
    return is_below_a_tag or bool(TAG.match(line.lstrip())) or bool(line[:1].isupper() and label_of(line))


def _prose(item: Item, opening: str) -> str:
    if item.kind in ("heading", "table head"):
        return ""
    text = squeeze(" ".join([opening, *item.section.document.lines[item.at + 1 : item.last + 1]]))
    return squeeze(TAG.sub(" ", text)) if text.startswith("<") or text.endswith(">") else text


def _introduces(above: Passage, block: FencedBlock, task: Task) -> bool:
    """Return True if the passage leads up to the block. An entry of the file list and an `onplan` block stand alone."""
    if above.block or not above.prose or above.item.kind == "row" or block.fence.language == "onplan":
        return False
    return block.at - above.end_line <= _MOST_BLANKS_BEFORE_BLOCK and above.line not in task.contract.entry_lines

"""Tells which fenced blocks spell out an edit, by the words before them and between them."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from onplan.base.text import regex
from onplan.plan.contract import Use
from onplan.plan.file_list.path_words import without_paths
from onplan.plan.items import FencedBlock, blocks_in, blocks_mentioning, fences_of_code
from onplan.syntax.fences import Fence
from onplan.syntax.markdown import Section

_BECOMES = regex(
    r"(?i)(?:becomes?|(?:is|are) (?:replaced (?:by|with)|changed to)|(?:replace|change)(?: it| them)? (?:by|with|to)"
    r"|(?:with|by)(?: this| these)?(?: lines?)?|to|after|new)"
)
_SIDE = r"(?:(?:right|just|directly|immediately) )?(after|below|before|above)"
_LINES = r"(?:this|these|that|those|the)(?: following| existing| \w+)? (?:lines?|block)"
_ADDS = regex(
    rf"(?:and |then )?(?:{_SIDE} (?:it|them|{_LINES}),? )?(?:add|insert|put)(?: (?:this|these|the following|{_LINES}))?"
    rf"(?: {_SIDE} (?:it|them))?"
)
_BESIDE = regex(rf"\b{_SIDE}(?: {_LINES}(?: (?:in|of) `[^`]*`)?| this| these)?[*_:,]*$")
_PLACES = regex(rf"{_SIDE} {_LINES}")
_ADD = regex(r"\b(?:add|insert|put)\b")
_QUOTED_LINE = regex(rf"(?i)\b{_SIDE} the line `([^`]{{1,300}})`,? (?:add|insert)(?: {_LINES}| this| these)?:?$")
_DELETES = regex(rf"(?:^|[.,*] )(?:delete|remove)(?: {_LINES})?(?: (?:from|in) `[^`]*`)?:?$")
_MOST_LINES_BETWEEN = 8
_MOST_CHARACTERS_BETWEEN = 59


class TextChange(NamedTuple):
    """The text that an edit finds, and the text that it leaves."""

    before: str
    after: str
    replaces: bool = False  # if not, it only adds or deletes lines
    uses: tuple[Use, ...] = ()  # the plan's text that spells it out


def changes_in(section: Section) -> Iterator[tuple[FencedBlock, TextChange | None]]:
    """Yield each block with the change that it starts, or None. The second block of a pair is left out.

    If no block can start a change, nothing is yielded.
    """
    may_stand_alone = {block.at for block in blocks_mentioning(section, "delete", "remove", "add", "insert")}
    lines = section.document.lines
    if not may_stand_alone and not any(_words_between(lines, *pair) for pair in pairwise(fences_of_code(section))):
        return  # as in most plans
    blocks, position = blocks_in(section), 0
    while position < len(blocks):
        block = blocks[position]
        if position + 1 < len(blocks) and (change := _change_of_pair(block, blocks[position + 1])):
            yield block, change._replace(uses=_uses_of(block, blocks[position + 1]))
            position += 2
        else:
            change = _change_of_one(block) if block.at in may_stand_alone else None
            yield block, change and change._replace(uses=(*change.uses, *_uses_of(block)))
            position += 1


def _uses_of(block: FencedBlock, following: FencedBlock | None = None) -> tuple[Use, ...]:
    """Return the code of an edit's one or two blocks, and the few words between them."""
    uses = [Use(own.at + 1, own.code, "exact-edits") for own in (block, following) if own]
    between = range(block.last + 1, following.at if following else 0)
    return (*uses, *(Use(index + 1, block.section.document.lines[index], "exact-edits") for index in between))


def _change_of_pair(block: FencedBlock, following: FencedBlock) -> TextChange | None:
    """Return the change for "A becomes B", "After this line A add B" or "Add A before this line B"."""
    between = _words_between(block.section.document.lines, block.fence, following.fence)
    if not between:
        return None
    if _BECOMES.fullmatch(between):
        return TextChange(block.code, following.code, replaces=True)
    if adds := _ADDS.fullmatch(between):
        beside = _BESIDE.search(block.text.lower())
        if side := adds[1] or adds[2] or (beside and beside[1]):
            return _insertion(following.code, side, block.code)
    place = _PLACES.fullmatch(between)
    if place and _ADD.search(without_paths(block.text).lower()):
        return _insertion(block.code, place[1], following.code)
    return None


def _words_between(lines: list[str], block: Fence, following: Fence) -> str | None:
    """Return the prose between two blocks in lower case, or None if there is too much for them to be a pair."""
    if following.first - block.last > _MOST_LINES_BETWEEN:
        return None
    words = "".join(lines[block.last + 1 : following.first]).strip(" *_:.,")
    return words.lower() if len(words) <= _MOST_CHARACTERS_BETWEEN else None


def _change_of_one(block: FencedBlock) -> TextChange | None:
    """Return the change for "Delete these lines A" or "After the line `x`, add A"."""
    introduction = block.text
    if not introduction.endswith(("line", "lines", ":", "add")):
        return None
    if anchor := _QUOTED_LINE.search(introduction):
        change = _insertion(block.code, anchor[1].lower(), anchor[2] + "\n")
        return change._replace(uses=(Use(block.line, anchor[0], "exact-edits"),))
    return TextChange(block.code, "") if _DELETES.search(introduction.lower()) else None


def _insertion(new: str, side: str, anchor: str) -> TextChange:
    """Return the change that puts new text on one side of the anchor."""
    return TextChange(anchor, anchor + new if side in ("after", "below") else new + anchor)

"""Reads a plan's exact edits.

The words before and between fenced blocks tell which of them spell out a change. Each change then gets a label and a
file of the list.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from onplan.base.paths import PathsByEnd, is_single_path
from onplan.base.text import regex
from onplan.plan.contract import Contract, Edit, Fault, Use
from onplan.plan.file_list.words import as_named_in, without_paths
from onplan.plan.items import (
    FencedBlock,
    Item,
    blocks_in,
    blocks_mentioning,
    fences_of_code,
    items_mentioning,
    prose_above,
)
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
_WHERE = regex(
    r"(?i)(?:^|[.*:] )((?:in|inside|within|under|(?:at|near) the (?:start|top|end|bottom) of)(?: the)?(?: \w+)? `[^`]+`"
    r"(?: \w+)?(?: (?:in|of) `[^`]+`)?),"
)
_LONGEST_LEAD = 1000
_MOST_LINES_BETWEEN = 8
_MOST_CHARACTERS_BETWEEN = 59
_LABEL = regex(r"(?:[-*] )?[*_]{0,2}(?:Edit )?([A-Z]{1,3}\d{1,4}[a-z]?)[*_]{0,2}[.:)* ]")
_NAME = regex(r"[\w./\\@+-]+")


class _TextChange(NamedTuple):
    """The text that an edit finds, and the text that it leaves."""

    before: str
    after: str
    replaces: bool = False  # if not, it only adds or deletes lines
    uses: tuple[Use, ...] = ()  # the plan's text that spells it out


class _Lead(NamedTuple):
    """The prose that an edit starts with, and the label there, such as `E1`."""

    text: str
    line: int
    label: str | None


def read_edits(section: Section, contract: Contract, log_path: str) -> None:
    """Read the edits, and note the files that they spell out only in part. The contract must already have its files."""
    blocks = list(_changes_in(section))
    if not any(change for _, change in blocks):
        return
    reader = _EditReader(contract, log_path)
    for block, change in blocks:
        if change:
            reader.add_edit(block, change)
    if not contract.edits:
        return
    for block, change in blocks:
        if not change:
            reader.note_unpaired_block(block)
    reader.note_edits_in_prose(section)


def _changes_in(section: Section) -> Iterator[tuple[FencedBlock, _TextChange | None]]:
    """Yield each block with the change that it starts, or None. The second block of a pair is left out.

    If no block can start a change, nothing is yielded.
    """
    may_stand_alone = {block.at for block in blocks_mentioning(section, "delete", "remove", "add", "insert")}
    lines = section.document.lines
    if not may_stand_alone and not any(_words_between(lines, *pair) for pair in pairwise(fences_of_code(section))):
        return  # as in most plans
    blocks = blocks_in(section)
    position = 0
    while position < len(blocks):
        block = blocks[position]
        position += 1
        change = _change_of_pair(block, blocks[position]) if position < len(blocks) else None
        if change:
            yield block, change._replace(uses=_uses_of_pair(block, blocks[position]))
            position += 1
        else:
            yield block, _change_of_one(block) if block.at in may_stand_alone else None


def _uses_of_pair(block: FencedBlock, following: FencedBlock) -> tuple[Use, ...]:
    """Return the code of an edit's two blocks, and the few words between them."""
    lines = block.section.document.lines
    between = [Use(index + 1, lines[index], "exact-edits") for index in range(block.last + 1, following.at)]
    return _use_of_code(block), _use_of_code(following), *between


def _use_of_code(block: FencedBlock) -> Use:
    return Use(block.at + 1, block.code, "exact-edits")


def _change_of_pair(block: FencedBlock, following: FencedBlock) -> _TextChange | None:
    """Return the change for "A becomes B", "After this line A add B" or "Add A before this line B"."""
    between = _words_between(block.section.document.lines, block.fence, following.fence)
    if not between:
        return None
    if _BECOMES.fullmatch(between):
        return _TextChange(block.code, following.code, replaces=True)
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


def _change_of_one(block: FencedBlock) -> _TextChange | None:
    """Return the change for "Delete these lines A" or "After the line `x`, add A"."""
    introduction = block.text
    if not introduction.endswith(("line", "lines", ":", "add")):
        return None
    if anchor := _QUOTED_LINE.search(introduction):
        change = _insertion(block.code, anchor[1].lower(), anchor[2] + "\n")
        return change._replace(uses=(Use(block.line, anchor[0], "exact-edits"), _use_of_code(block)))
    return _TextChange(block.code, "", uses=(_use_of_code(block),)) if _DELETES.search(introduction.lower()) else None


def _insertion(new: str, side: str, anchor: str) -> _TextChange:
    """Return the change that puts new text on one side of the anchor."""
    return _TextChange(anchor, anchor + new if side in ("after", "below") else new + anchor)


class _EditReader:
    """Ties each edit to a file of the list."""

    def __init__(self, contract: Contract, log_path: str) -> None:
        self._contract = contract
        self._paths = {listed.path for listed in contract.files if is_single_path(listed.path)}
        self._paths_by_end = PathsByEnd(self._paths)
        modified = {listed.path for listed in contract.files if listed.action == "modify" and listed.path != log_path}
        self._only_modified = modified.pop() if len(modified) == 1 else None

    def add_edit(self, block: FencedBlock, change: _TextChange) -> None:
        """Add the change as an edit, or report that its file cannot be told."""
        contract = self._contract
        lead = _lead_of(block)
        path = self._file_of(block, lead)
        # A step may say to add or delete some lines, among other work on the file that it gives in words.
        is_among_steps = not change.replaces and not lead.label and not _is_under_edits(block)
        if is_among_steps and path not in self._paths:
            return
        if not path:
            problem = f"{lead.label or 'an edit'} does not say which file of the list it changes"
            contract.faults.append(Fault(problem, "Put it under a heading that is the file's path.", lead.line))
            return
        label = lead.label or f"edit {len(contract.edits) + 1}"
        contract.edits.append(Edit(path, label, change.before, change.after, lead.line))
        contract.use(lead.line, f"{lead.label or ''} {as_named_in(lead.text, path)}", "exact-edits")
        if where := _WHERE.search(lead.text[:_LONGEST_LEAD]):  # the before block has only one place anyway
            contract.use(lead.line, where[1], "exact-edits")
        contract.uses += change.uses
        if not change.replaces and change.after:
            contract.use(block.line, "above below right just directly", "exact-edits")  # where the new lines go
        if is_among_steps:
            contract.partly_edited.add(path)

    def note_unpaired_block(self, block: FencedBlock) -> None:
        """Warn of a block that has an edit's label but spells out no change. Its file is then only partly known."""
        lead = _lead_of(block)
        path = self._file_of(block, lead) if lead.label else None
        if path:
            self._contract.partly_edited.add(path)
            problem = (
                f"{lead.label} is not a before block and an after block, so {path} is not checked against exact edits"
            )
            self._contract.faults.append(Fault(problem, "Write it as: block, `becomes`, block.", lead.line, "warning"))

    def note_edits_in_prose(self, section: Section) -> None:
        """Note the file of each labelled edit that has no block at all. It too is only partly known."""
        known = {edit.label for edit in self._contract.edits}
        for item in items_mentioning(section, "**"):
            line = section.document.lines[item.at]
            label = _LABEL.match(line) if line.startswith("**") else None
            path = self._file_in_headings(item) if label and label[1] not in known else None
            if path:
                self._contract.partly_edited.add(path)

    def _file_of(self, block: FencedBlock, lead: _Lead) -> str | None:
        """Return the file that a heading above names, else the one that the lead names, else the only one to modify."""
        in_lead = filter(None, map(self._listed_file, _names_in(lead.text)))
        return self._file_in_headings(block) or next(in_lead, None) or self._only_modified

    def _file_in_headings(self, item: Item) -> str | None:
        """Return the file that the nearest heading names. If that is a whole path, it need not be listed."""
        for heading in item.outline:
            for name in _names_in(heading):
                if path := self._listed_file(name):
                    return path
                if "/" in name and "." in name:
                    return name
        return None

    def _listed_file(self, name: str) -> str | None:
        """Return the listed file that has this path, or the only one whose path ends in this file name."""
        matches = self._paths_by_end.with_tail(name)
        if name in matches:
            return name
        return matches[0] if len(matches) == 1 and "." in name else None


def _names_in(text: str) -> list[str]:
    """Return all that may name a file: first the code spans, and then each word."""
    return [word.replace("\\", "/").rstrip(".") for word in (*text.split("`")[1::2], *_NAME.findall(text))]


def _lead_of(block: FencedBlock) -> _Lead:
    """Return the block's introduction. If that is a few words with no label, the label may be a paragraph higher."""
    text = block.text
    if not _LABEL.match(text) and len(text) < 30:
        higher = prose_above(block.section, block.first)
        if label := _label_in(higher.text):
            return _Lead(higher.text, higher.line, label)
    return _Lead(text, block.line, _label_in(text))


def _label_in(text: str) -> str | None:
    label = _LABEL.match(text.lstrip("# ") + " ")
    return label[1] if label else None


def _is_under_edits(block: FencedBlock) -> bool:
    """Return True if the block is in a part such as "Exact edits"."""
    return any("edits" in without_paths(heading).lower() for heading in block.outline)

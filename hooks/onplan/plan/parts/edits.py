"""Reads a plan's before and after blocks."""

from itertools import pairwise
from typing import NamedTuple

from onplan.base.paths import PathsByEnd, is_single_path
from onplan.base.text import regex
from onplan.plan.model import Contract, Edit, Fault
from onplan.syntax.fences import Fence
from onplan.syntax.markdown import Document, Section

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
_LABEL = regex(r"(?:[-*] )?[*_]{0,2}(?:Edit )?([A-Z]{1,3}\d{1,4}[a-z]?)[*_]{0,2}[.:)* ]")
_MOST_LINES_BETWEEN = 8
_NAME = regex(r"[\w./\\@+-]+")


def read_edits(section: Section, contract: Contract, log_path: str) -> None:
    document, fences = section.document, section.fences
    next_of = {
        one: other
        for one, other in pairwise(fences)
        if other.first - one.last <= _MOST_LINES_BETWEEN and 0 < len(_between(document, one, other)) < 60
    }
    may_stand_alone = set(section.fences_after("delete", "remove", "add", "insert"))
    if not next_of and not may_stand_alone:
        return
    paths = {listed.path for listed in contract.files if is_single_path(listed.path)}
    by_end = PathsByEnd(paths)
    modified = {listed.path for listed in contract.files if listed.action == "modify" and listed.path != log_path}
    only_modified = modified.pop() if len(modified) == 1 else None
    others, used = [], None
    for fence in fences:
        if fence == used:
            continue
        blocks = _pair(document, fence, next_of[fence]) if fence in next_of else None
        used = next_of[fence] if blocks else None
        if not (blocks := blocks or (_alone(document, fence) if fence in may_stand_alone else None)):
            others.append(fence)
            continue
        lead, line, label = _lead(section, fence)
        path = _file_of(section, fence, lead, by_end) or only_modified
        # A step may say to add or delete some lines, among other work on the file that it gives in words.
        is_among_steps = not blocks.replaces and not label and not _is_under_edits(document, fence)
        if path and (path in paths or not is_among_steps):
            label = label or f"edit {len(contract.edits) + 1}"
            contract.edits.append(Edit(path, label, blocks.before, blocks.after, line))
            contract.partly_edited |= {path} if is_among_steps else set()
        elif not is_among_steps:
            problem = f"{label or 'an edit'} does not say which file of the list it changes"
            contract.faults.append(Fault(problem, "Put it under a heading that is the file's path.", line))
    for fence in others if contract.edits else ():
        lead, line, label = _lead(section, fence)
        if label and (path := _file_of(section, fence, lead, by_end) or only_modified):
            contract.partly_edited.add(path)
            problem = f"{label} is not a before block and an after block, so {path} is not held to exact edits"
            contract.faults.append(Fault(problem, "Write it as: block, `becomes`, block.", line, "warning"))
    labelled = {edit.label for edit in contract.edits}
    _find_edits_in_prose(section, contract, labelled, by_end)


class _Blocks(NamedTuple):
    before: str
    after: str
    replaces: bool = False


def _pair(document: Document, fence: Fence, following: Fence) -> _Blocks | None:
    """The edit that two blocks make, by the words between them and before them."""
    between = _between(document, fence, following).lower()
    if _BECOMES.fullmatch(between):
        return _Blocks(document.code(fence), document.code(following), replaces=True)
    adds, place = _ADDS.fullmatch(between), _PLACES.fullmatch(between)
    lead = document.paragraph_above(fence.first)[0].lower() if adds or place else ""
    if adds and (side := adds[1] or adds[2] or next(iter(_BESIDE.findall(lead)), "")):
        return _inserted(document.code(following), side, document.code(fence))
    return _inserted(document.code(fence), place[1], document.code(following)) if place and _ADD.search(lead) else None


def _between(document: Document, fence: Fence, following: Fence) -> str:
    return "".join(document.lines[fence.last + 1 : following.first]).strip(" *_:.,")


def _alone(document: Document, fence: Fence) -> _Blocks | None:
    """Lines to delete, or to add beside a line that the text quotes."""
    lead = document.paragraph_above(fence.first)[0]
    if not lead.endswith(("line", "lines", ":", "add")):
        return None
    if anchor := _QUOTED_LINE.search(lead):
        return _inserted(document.code(fence), anchor[1].lower(), anchor[2] + "\n")
    return _Blocks(document.code(fence), "") if _DELETES.search(lead.lower()) else None


def _inserted(new: str, side: str, anchor: str) -> _Blocks:
    return _Blocks(anchor, anchor + new if side in ("after", "below") else new + anchor)


def _is_under_edits(document: Document, fence: Fence) -> bool:
    return any("edits" in heading.lower() for heading in document.outline_above(fence.first))


def _find_edits_in_prose(section: Section, contract: Contract, labelled: set[str], paths: PathsByEnd) -> None:
    """A labelled edit with no block at all also leaves its file only partly spelled out."""
    lines = section.document.lines
    for index in [n for n in range(section.start, section.end) if lines[n].startswith("**")] if labelled else ():
        label = _LABEL.match(lines[index])
        if label and label[1] not in labelled and (path := _file_of(section, Fence(index, index, ""), "", paths)):
            contract.partly_edited.add(path)


def _lead(section: Section, fence: Fence) -> tuple[str, int, str | None]:
    """The prose before a block, its line, and the edit's label, which may stand a paragraph higher."""
    text, start = section.document.paragraph_above(fence.first)
    if not _LABEL.match(text) and len(text) < 30:
        higher, higher_start = section.document.paragraph_above(start)
        if _LABEL.match(higher.lstrip("# ") + " "):
            text, start = higher.lstrip("# ") + " ", higher_start
    label = _LABEL.match(text.lstrip("# ") + " ")
    return text, start + 1, label[1] if label else None


def _file_of(section: Section, fence: Fence, lead: str, paths: PathsByEnd) -> str | None:
    """The listed file that a heading above names, else the one that the lead names."""
    for text in [*section.document.outline_above(fence.first), lead]:
        for word in [*text.split("`")[1::2], *_NAME.findall(text)]:
            name = word.replace("\\", "/").rstrip(".")
            matches = paths.with_tail(name)
            matches = [name] if name in matches else matches if "." in name else []
            if len(matches) == 1:
                return matches[0]
            if text is not lead and "/" in name and "." in name:
                return name
    return None

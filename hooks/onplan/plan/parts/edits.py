"""Reads a plan's before and after blocks."""

from itertools import pairwise

from onplan.base.paths import is_single_path
from onplan.base.text import regex
from onplan.plan.model import Contract, Edit, Fault
from onplan.syntax.markdown import Fence, Section

_BECOMES = regex(
    r"(?i)(?:becomes?|(?:is|are) (?:replaced (?:by|with)|changed to)|(?:replace|change)(?: it| them)? (?:by|with|to)"
    r"|with(?: this)?|to|after|new)"
)
_LABEL = regex(r"(?:[-*] )?[*_]{0,2}(?:Edit )?([A-Z]{1,3}\d{1,4}[a-z]?)[*_]{0,2}[.:)* ]")
_MOST_LINES_BETWEEN = 8
_NAME = regex(r"[\w./\\@+-]+")


def read_edits(section: Section, contract: Contract, log_path: str) -> None:
    document, fences = section.document, section.fences
    gaps = ((one, other) for one, other in pairwise(fences) if other.first - one.last <= _MOST_LINES_BETWEEN)
    after_of = {one: other for one, other in gaps if _joins(document.lines[one.last + 1 : other.first])}
    paths = {listed.path for listed in contract.files if is_single_path(listed.path)}
    modified = {listed.path for listed in contract.files if listed.action == "modify" and listed.path != log_path}
    only_modified = modified.pop() if len(modified) == 1 else None
    after = None
    for fence in fences if after_of else ():
        if fence == after:
            continue
        after = after_of.get(fence)
        lead, line, label = _lead(section, fence)
        if not after and not label:
            continue
        path = _file_of(section, fence, lead, paths) or only_modified
        if after and path:
            label = label or f"edit {len(contract.edits) + 1}"
            contract.edits.append(Edit(path, label, document.code(fence), document.code(after), line))
        elif after:
            problem = f"{label or 'an edit'} does not say which file of the list it changes"
            contract.faults.append(Fault(problem, "Put it under a heading that is the file's path.", line))
        elif path:
            contract.partly_edited.add(path)
            problem = f"{label} is not a before block and an after block, so {path} is not held to exact edits"
            contract.faults.append(Fault(problem, "Write it as: block, `becomes`, block.", line, "warning"))
    labelled = {edit.label for edit in contract.edits}
    _find_edits_in_prose(section, contract, labelled, paths)


def _joins(lines: list[str]) -> bool:
    """Whether the prose between two blocks says only that the first becomes the second."""
    text = "".join(lines)
    return len(text) < 40 and bool(_BECOMES.fullmatch(text.strip(" *_:.")))


def _find_edits_in_prose(section: Section, contract: Contract, labelled: set[str], paths: set[str]) -> None:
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


def _file_of(section: Section, fence: Fence, lead: str, paths: set[str]) -> str | None:
    """The listed file that a heading above names, else the one that the lead names."""
    for text in [*section.document.outline_above(fence.first), lead]:
        for word in [*text.split("`")[1::2], *_NAME.findall(text)]:
            name = word.replace("\\", "/").rstrip(".")
            matches = [name] if name in paths else [p for p in paths if "." in name and p.endswith("/" + name)]
            if len(matches) == 1:
                return matches[0]
            if text is not lead and "/" in name and "." in name:
                return name
    return None

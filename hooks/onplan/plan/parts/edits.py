"""Reads a plan's exact edits: gives each change that its blocks spell out a label and a file."""

from typing import NamedTuple

from onplan.base.paths import PathsByEnd, is_single_path
from onplan.base.text import regex
from onplan.plan.contract import Contract, Edit, Fault
from onplan.plan.file_list.path_words import as_named_in, without_paths
from onplan.plan.items import FencedBlock, Item, items_mentioning, prose_above
from onplan.plan.parts.edit_blocks import TextChange, changes_in
from onplan.syntax.markdown import Section

_LABEL = regex(r"(?:[-*] )?[*_]{0,2}(?:Edit )?([A-Z]{1,3}\d{1,4}[a-z]?)[*_]{0,2}[.:)* ]")
_NAME = regex(r"[\w./\\@+-]+")


def read_edits(section: Section, contract: Contract, log_path: str) -> None:
    """Read the edits, and note the files that they spell out only in part. The contract must already have its files."""
    blocks = list(changes_in(section))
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


class _Lead(NamedTuple):
    """The prose that an edit starts with, and the label there, such as `E1`."""

    text: str
    line: int
    label: str | None


class _EditReader:
    """Ties each edit to a file of the list."""

    def __init__(self, contract: Contract, log_path: str) -> None:
        self._contract = contract
        self._paths = {listed.path for listed in contract.files if is_single_path(listed.path)}
        self._paths_by_end = PathsByEnd(self._paths)
        modified = {listed.path for listed in contract.files if listed.action == "modify" and listed.path != log_path}
        self._only_modified = modified.pop() if len(modified) == 1 else None

    def add_edit(self, block: FencedBlock, change: TextChange) -> None:
        """Add the change as an edit, or report that its file cannot be told."""
        contract, lead = self._contract, _lead_of(block)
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
        contract.uses += change.uses
        if not change.replaces and change.after:
            contract.use(block.line, "above below right just directly", "exact-edits")  # where the new lines go
        if is_among_steps:
            contract.partly_edited.add(path)

    def note_unpaired_block(self, block: FencedBlock) -> None:
        """Warn of a block that has an edit's label but spells out no change. Its file is then only partly known."""
        lead = _lead_of(block)
        if lead.label and (path := self._file_of(block, lead)):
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
            if label and label[1] not in known and (path := self._file_in_headings(item)):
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

"""Reads the files that a plan of no fixed form says it will change, wherever in it they stand."""

from collections.abc import Iterable

from onplan.plan.contract import Contract
from onplan.plan.file_list.entry import ListEntry
from onplan.plan.file_list.grants import add_entry
from onplan.plan.file_list.lists import read_list
from onplan.plan.file_list.path_words import has_extension, looks_like_path
from onplan.plan.file_list.shapes import Found, find_shapes, path_in_heading, says_unchanged
from onplan.plan.file_list.starts import ListStart
from onplan.plan.file_list.tagged import add_files_tags, add_key, front_keys, with_link_targets
from onplan.plan.file_list.titles import FILE_WORDS, is_for_reading, read_title
from onplan.plan.items import FencedBlock, Item, blocks_in, item_at
from onplan.syntax.markdown import Document, Heading, Section

_KEYS = (
    *("files", "files_modified", "modified_files", "files_to_modify", "files_to_create", "files_to_change"),
    *("files_changed", "changed_files", "files_affected", "affected_files", "files_touched", "target_files"),
)


class FilesAnywhere:
    """The places where a document lists files: keys of its front matter, `<files>` tags, and the shapes in its text."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._keys = [key for key in front_keys(document, _KEYS) if not key.is_empty]
        self._has_data = bool(self._keys) or "</files>" in document.lowered
        self._found = find_shapes(document)
        if self._has_data or any(found.title == "list" for found in self._found):
            self._found = [found for found in self._found if found.title != "hint"]

    @property
    def has_a_list(self) -> bool:
        """Whether it lists anything other than files to leave alone."""
        return self._has_data or any(found.title != "forbidden" for found in self._found)

    @property
    def is_hint(self) -> bool:
        """Whether it names only the files that matter most, or names them only in a sketch of the steps."""
        in_prose = (found for found in self._found if found.item.kind != "block")
        return not self._has_data and not any(found.title == "list" for found in in_prose)

    def add_to(self, contract: Contract) -> None:
        """Read the files into the contract."""
        for key in self._keys:
            add_key(contract, key)
        add_files_tags(contract, self._document.prose)
        add_shapes(contract, self._found)
        first_line = next((found.line for found in self._found if found.title != "forbidden"), None)
        contract.list_line = contract.list_line or first_line
        contract.files = [entry for entry in contract.files if looks_like_path(entry.path)]  # tables also hold symbols
        listed = {entry.path for entry in contract.files}  # one phase may leave alone what another changes
        contract.forbidden = [entry for entry in contract.forbidden if entry.path not in listed]


def add_shapes(contract: Contract, shapes: Iterable[Found]) -> None:
    """Read each entry and each list, in order. A list that lies inside an earlier one has been read with it."""
    end_of_list = 0
    for found in shapes:
        if found.entry:
            text = f"Do not touch: {found.entry}" if found.title == "forbidden" else found.entry
            add_entry(contract, ListEntry(text, found.line))
        elif found.item.at >= end_of_list and found.title != "forbidden":
            end_of_list = _add_list(contract, found.item)


def _add_list(contract: Contract, title: Item) -> int:
    """Read the list under a heading or label of any wording, and return the index of the first line past it.

    Its entries may be links or a fenced block, and it ends at a subheading that is about something else.
    """
    section = _section_of_list(title)
    files_before = len(contract.files)
    end = read_list(contract, ListStart(item_at(section, section.start)), with_link_targets)
    if title.kind != "heading":
        return end
    if len(contract.files) == files_before and (blocks := blocks_in(section)):
        _add_paths_in_block(contract, blocks[0])
    return section.end


def _section_of_list(item: Item) -> Section:
    """Return the lines that the list may take up. The first of them is its title."""
    document, end = item.section.document, item.section.end
    if item.kind == "heading":
        title = document.headings[item.at]
        later = (document.headings[n] for n in range(item.at + 1, end) if n in document.headings)
        return Section(document, item.at, next((other.at for other in later if not _is_part_of(title, other)), end))
    if "|" in document.lines[item.at]:  # a table, for which the line above stands in as the title
        past_table = (index for index in range(item.at + 1, end) if "|" not in document.lines[index])
        return Section(document, item.at - 1, next(past_table, end))
    return Section(document, item.at, end)


def _is_part_of(title: Heading, heading: Heading) -> bool:
    """Return True if the list goes on under a later heading. What stands under a path only describes that file."""
    if heading.level <= title.level:
        return False
    text = heading.text
    is_other_list = any(word in text.lower() for word in FILE_WORDS) and read_title(text) != "list"
    return not (is_other_list or is_for_reading(text) or says_unchanged(text) or path_in_heading(text))


def _add_paths_in_block(contract: Contract, block: FencedBlock) -> None:
    """Read a list that is written as a fenced block: each line that starts with the whole path of a file."""
    for index, line in block.code_lines:
        entry = ListEntry(line.strip(" \t-*"), index + 1)
        if entry.first_path == 0 and "/" in entry.body[0].text and has_extension(entry.body[0].text):
            add_entry(contract, entry)

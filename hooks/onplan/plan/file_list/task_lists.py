"""Decides which of a task's lists say what it changes, and reads them. This serves the dialects with a subject."""

from onplan.base.text import regex
from onplan.plan.contract import Contract
from onplan.plan.file_list.anywhere import add_shapes, shape_of_title
from onplan.plan.file_list.lists import read_lists
from onplan.plan.file_list.titles import (
    FILE_WORDS,
    ListStart,
    Title,
    find_file_lists,
    find_lists,
    is_in_ungranted_part,
    titles_of,
)
from onplan.plan.file_list.words import looks_like_path
from onplan.plan.items import item_at
from onplan.syntax.markdown import Section

_FORBIDDEN = regex(r"(?i)(?:do not|don[’']t) (?:touch|modify|change|edit)|(?:files )?not to touch|forbidden(?: files)?")


def read_task_lists(section: Section, contract: Contract) -> None:
    """Read the task's file lists. With none, read its hints, such as `Key files`, as allowed and not required."""
    standard = find_file_lists(section)
    _read_lists_of_kind(section, contract, "list", standard)
    if contract.list_line is None:
        _read_lists_of_kind(section, contract, "hint", standard)
        contract.files = [listed._replace(action="any", required=False) for listed in contract.files]


def _read_lists_of_kind(section: Section, contract: Contract, title: Title, all_standard: list[ListStart]) -> None:
    """Read the lists of one kind, under standard titles or in other words, and any `Do not touch` part beside them."""
    standard = _most_prominent([start for start in all_standard if start.title == title])
    taken = {section.start, *(start.item.at for start in all_standard)}  # a task's heading may speak of files too
    lines = [index for index in section.mentions(*FILE_WORDS) if index not in taken]
    if standard:  # beside such a list, another needs a heading: a step may well start with "Test file:"
        lines = [index for index in lines if index in section.document.headings]
    loose = _read_as_in_plain_plan(_titles_at(section, lines, title))
    if not standard and not loose.files:
        return
    forbidding = find_lists(section, _FORBIDDEN, "not ", "n't", "n’t", "forbidden")
    contract.list_line = standard[0].item.line if standard else loose.list_line
    read_lists(contract, sorted(standard + forbidding, key=lambda start: start.item.at))
    if loose.files:  # with no file, a title only happens to speak of files
        _add_what_is_new(contract, loose)


def _titles_at(section: Section, lines: list[int], title: Title) -> list[ListStart]:
    """Return the lists of one kind that start at any of the lines, less those in parts that are only to be read."""
    found = []
    for index in lines:
        for start in titles_of(item_at(section, index)):
            if start.title == title and not is_in_ungranted_part(start.item):
                found.append(start)
    return _most_prominent(found)


def _read_as_in_plain_plan(lists: list[ListStart]) -> Contract:
    """Return what lists in other words say. They are read as a plain plan's are, so a subject changes nothing."""
    found = Contract()
    found.list_line = lists[0].item.line if lists else None
    add_shapes(found, map(shape_of_title, lists))
    found.files = [listed for listed in found.files if looks_like_path(listed.path)]
    return found


def _add_what_is_new(contract: Contract, found: Contract) -> None:
    """Add what further lists say of other files. They often repeat the first list, as a summary does."""
    known = {listed.path for listed in (*contract.files, *contract.forbidden)}
    new = [listed for listed in found.files if listed.path not in known]
    new_paths = {listed.path for listed in new}
    contract.files += new
    contract.numbers += [number for number in found.numbers if number.path in new_paths]
    contract.forbidden += [listed for listed in found.forbidden if listed.path not in known]
    contract.uses += found.uses
    contract.entry_lines |= found.entry_lines
    contract.left_alone_lines |= found.left_alone_lines
    if new:
        contract.unread += found.unread
        contract.open_line = contract.open_line or found.open_line
    if found.is_closed and not contract.is_closed:
        contract.is_closed = True
        contract.admits_lock_files = found.admits_lock_files


def _most_prominent(lists: list[ListStart]) -> list[ListStart]:
    """Return the lists under headings. With none, return the first list, and any later one whose label stands out."""
    headed = [start for start in lists if start.item.kind == "heading"]
    return headed or lists[:1] + [start for start in lists[1:] if _stands_out(start)]


def _stands_out(start: ListStart) -> bool:
    """Return True for a label that is in bold, starts with "Files to", or has a path right after "File:"."""
    line = start.item.section.document.lowered_lines[start.item.at]
    return line.lstrip(" \t-").startswith(("**", "__", "files to ", "file: `", "files: `"))

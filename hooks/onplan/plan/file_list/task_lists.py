"""Decides which of a task's lists say what it changes, and reads them. This serves the dialects with a subject."""

from onplan.base.text import regex
from onplan.plan.file_list.anywhere import read_loose_list
from onplan.plan.file_list.entry import ListEntry
from onplan.plan.file_list.grants import add_entry
from onplan.plan.file_list.lists import read_lists
from onplan.plan.file_list.path_words import looks_like_path
from onplan.plan.file_list.shapes import shape_of_title
from onplan.plan.file_list.starts import ListStart, find_file_lists, find_lists, find_titled_lists
from onplan.plan.file_list.titles import Title, is_in_ungranted_part
from onplan.plan.model import Contract
from onplan.syntax.markdown import Section

_FORBIDDEN = regex(r"(?i)(?:do not|don[’']t) (?:touch|modify|change|edit)|(?:files )?not to touch|forbidden(?: files)?")


def read_task_lists(section: Section, contract: Contract) -> None:
    """Read the task's file lists. With none, read its hints, such as `Key files`, as allowed and not required."""
    standard = find_file_lists(section)
    taken = {section.start, *map(_place, standard)}  # a task's own heading may speak of files too
    others = [
        start
        for start in find_titled_lists(section)
        if _place(start) not in taken and not is_in_ungranted_part(start.item)
    ]
    _read(section, contract, _with_title("list", standard), _with_title("list", others))
    if contract.list_line is None:
        _read(section, contract, _with_title("hint", standard), _with_title("hint", others))
        contract.files = [listed._replace(action="any", required=False) for listed in contract.files]


def _read(section: Section, contract: Contract, standard: list[ListStart], others: list[ListStart]) -> None:
    """Read the lists with a standard title, those in other words, and any `Do not touch` part beside them."""
    standard = _most_prominent(standard)
    # Beside a standard list, another needs a heading: a step may well start with "Test file:".
    others = _headed(others) if standard else _most_prominent(others)
    loose = list(filter(None, map(_read_as_in_plain_plan, others)))
    if not standard and not loose:
        return
    forbidding = find_lists(section, _FORBIDDEN, "not ", "n't", "n’t", "forbidden")
    contract.list_line = standard[0].item.line if standard else loose[0].list_line
    read_lists(contract, sorted(standard + forbidding, key=_place))
    for found in loose:
        _add_what_is_new(contract, found)


def _read_as_in_plain_plan(start: ListStart) -> Contract | None:
    """Return what a list says, or None if it has no file. Then the title only happens to speak of files."""
    found = Contract()
    if entry := shape_of_title(start).entry:
        add_entry(found, ListEntry(entry, start.item.line))
    else:
        read_loose_list(found, start.item)
    found.list_line = start.item.line
    found.files = [listed for listed in found.files if looks_like_path(listed.path)]
    return found if found.files else None


def _add_what_is_new(contract: Contract, found: Contract) -> None:
    """Add a further list. It may only repeat the first, as a summary does, and then says nothing new of a file."""
    known = {listed.path for listed in (*contract.files, *contract.forbidden)}
    new = [listed for listed in found.files if listed.path not in known]
    new_paths = {listed.path for listed in new}
    contract.files += new
    contract.numbers += [number for number in found.numbers if number.path in new_paths]
    contract.forbidden += [listed for listed in found.forbidden if listed.path not in known]
    if new:
        contract.unread += found.unread
    if found.is_closed and not contract.is_closed:
        contract.is_closed, contract.admits_lock_files = True, found.admits_lock_files


def _most_prominent(lists: list[ListStart]) -> list[ListStart]:
    """Return the lists under headings. With none, return the first list, and any later one whose label stands out."""
    return _headed(lists) or lists[:1] + [start for start in lists[1:] if _stands_out(start)]


def _with_title(title: Title, lists: list[ListStart]) -> list[ListStart]:
    return [start for start in lists if start.title == title]


def _headed(lists: list[ListStart]) -> list[ListStart]:
    return [start for start in lists if start.item.kind == "heading"]


def _stands_out(start: ListStart) -> bool:
    line = start.item.section.document.lowered_lines[start.item.at]
    return line.lstrip(" \t-").startswith(("**", "__", "files to ", "file: `", "files: `"))


def _place(start: ListStart) -> int:
    return start.item.at

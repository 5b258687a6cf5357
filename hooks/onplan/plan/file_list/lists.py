"""Reads a file list into a contract. Every dialect reads its lists through this module."""

from collections.abc import Callable

from onplan.base.text import regex
from onplan.plan.contract import Contract
from onplan.plan.file_list.drafts import Draft, collect_drafts
from onplan.plan.file_list.entry import ListEntry
from onplan.plan.file_list.grants import add_entry
from onplan.plan.file_list.starts import ListStart

_PROHIBITION = regex(r"(?<=[`\w]\.) (?=Do not touch)")  # as a further sentence of an entry


def read_lists(contract: Contract, lists: list[ListStart]) -> None:
    """Read each of the lists, which are in order. One that lies inside an earlier one has been read with it."""
    end = 0
    for start in lists:
        if start.item.at >= end:
            end = read_list(contract, start)


def read_list(contract: Contract, start: ListStart, reworded: Callable[[str], str] = str) -> int:
    """Read one list, and return the index of the first line past it. `reworded` rewrites the text of each entry."""
    contract.list_line = contract.list_line or start.item.line
    drafts, end = collect_drafts(start)
    enclosing: list[tuple[Draft, ListEntry]] = []  # what the current draft stands under, outermost first
    for n, draft in enumerate(drafts):
        while enclosing and not draft.stands_under(enclosing[-1][0]):
            enclosing.pop()
        text = reworded(draft.text)
        contract.entry_lines.add(draft.line)
        if draft.role == "title" and not start.rest and any(other.role == "entry" for other in drafts):
            contract.use(draft.line, start.item.opening.partition("(")[0], "scope")
        if " not " in text:
            text, *prohibitions = _PROHIBITION.split(text)
            for prohibition in prohibitions:
                add_entry(contract, ListEntry(prohibition, draft.line))
        entry = ListEntry(text, draft.line, enclosing[-1][1] if enclosing else None)
        if text and draft.role in ("label", "entry"):
            has_children = n + 1 < len(drafts) and drafts[n + 1].stands_under(draft)
            add_entry(contract, entry, has_children)
        if draft.role == "entry" or entry.first_path is None:  # a label with a path of its own is complete
            enclosing.append((draft, entry))
    return end

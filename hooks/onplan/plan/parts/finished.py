"""Tells whether a statement is about the finished commit, or about the files at some point on the way to it."""

from onplan.base.text import regex
from onplan.plan.file_list.path_words import without_paths
from onplan.plan.items import Item

_NOT_FINAL = regex(
    r"(?i)\b(?:before|currently|today|so far|for now|at this point|or (?:less|fewer|more)|at the start)\b"
)
_OF_THE_COMMIT = regex(r"HEAD[~^]1?(?![\d~^])|git (?:show|log -1)")
_OF_SOMETHING_ELSE = regex(r"stat[^`]{0,40} -- \S|HEAD~[2-9]|\b(?:main|master|origin/\w+)\.\.")
_FINAL_HEADING = regex(r"(?i)done|expected|accept|\bstat\b|diffstat|result|size")
_NAME = regex(r"[\w.+@-]*\w")
_LATER_WORK = regex(r"(?i)(?<!git )\b(?:add|append|edit|modify|insert|remove|delete|write|replace|extend|split)\b")
_LINES_BELOW_DONE_WHEN = 12
_LINES_OF_LATER_WORK = 200


def is_final(item: Item, wording: str) -> bool:
    """Return True if an item speaks of the finished commit, by its place or by `wording` such as `HEAD~1`."""
    if is_of_something_else(wording):
        return False
    return is_in_final_part(item) or bool(_OF_THE_COMMIT.search(wording))


def says_not_final(wording: str) -> bool:
    """Return True if the words speak of an earlier state, as "today" and "before" do."""
    return bool(_NOT_FINAL.search(without_paths(wording)))


def is_of_something_else(wording: str) -> bool:
    """Return True for an example, or for a diff of some paths only or of several commits."""
    return bool(_OF_SOMETHING_ELSE.search(wording)) or "example" in without_paths(wording).lower()


def is_in_final_part(item: Item) -> bool:
    """Return True if the item is under a heading such as "Done when", or a few lines below a label that says so."""
    heading = item.heading
    is_of_a_part = heading and heading.at > item.section.start and heading.level > 1
    if heading and is_of_a_part and _FINAL_HEADING.search(without_paths(heading.text)):
        return True
    above = item.section.document.lowered_lines[max(item.at - _LINES_BELOW_DONE_WHEN, 0) : item.at]
    return any(line.strip(" *:") == "done when" for line in above)


def is_worked_on_later(item: Item, file_name: str | None = None) -> bool:
    """Return True if a later step under the same heading still changes the file or, with no name, any file."""
    document = item.section.document
    end = document.end_of_part(item.at, None, min(item.at + _LINES_OF_LATER_WORK, item.section.end))
    for line in document.lines[item.at + 1 : end]:
        is_named = file_name in _NAME.findall(line) if file_name else "`" in line
        if is_named and _LATER_WORK.search(without_paths(line)):
            return True
    return False

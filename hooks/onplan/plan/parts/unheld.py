"""What a task asks for that no rule and no gate checks, so that a reviewer knows what is left to them."""

from collections.abc import Iterator
from itertools import pairwise

from onplan.base.text import regex
from onplan.plan.items import Item, items_in, items_mentioning, line_by_line
from onplan.plan.model import Absence, Block, Number, Task
from onplan.plan.parts.dependencies import dependencies_in
from onplan.plan.parts.fields import find_fields
from onplan.plan.parts.gate import Expectation
from onplan.syntax.markdown import Section, bullet

_TITLE = regex(
    r"(?i)[#*_\s\d.]*(?:done when|definition of done|(?:acceptance|success) criteria)[*_:：\s]*(?:$|(?<=[:*] ))"
)
_UNMARKED_TITLE = regex(r"[A-Z][^.`:]{0,40}$|\*\*[^*]{1,60}\*\*")


def unheld(task: Task) -> list[tuple[int, str]]:
    """Return the line and text of each unchecked outcome under "Done when", and of each inexact search."""
    found = dict(task.contract.inexact_searches)
    needs = find_fields(task.section).get("depends on")
    if needs and dependencies_in(needs.text) and not task.contract.depends_on:  # only the main dialect holds the field
        found[needs.line] = f"Depends on: {needs.text}"
    held = _held_lines(task)
    for outcome in _outcomes(task.section):
        lines = range(outcome.start + 1, outcome.end + 1)
        if held.isdisjoint(lines) and not Expectation(outcome).last_line:
            found = {line: text for line, text in found.items() if line not in lines}  # the outcome says it all
            found[lines[0]] = _text_of(outcome)
    return sorted(found.items())


def _held_lines(task: Task) -> set[int]:
    """Return the lines that a rule checks. In a task of several commits, no commit is held to the finished state."""
    contract = task.contract
    if task.takes_several_commits:
        return set(contract.closing_lines)
    checks: list[Number | Block | Absence] = [*contract.numbers, *contract.blocks, *contract.absences]
    return {*contract.closing_lines, *(check.line for check in checks)}


def _text_of(outcome: Section) -> str:
    """Return an outcome's prose on one line, without its bullet, a "Done when:" before it, or a subheading after it."""
    own = (item for item in items_in(outcome) if item.kind != "block")
    text = " ".join(item.text for item in own if item.kind != "heading" or item.at == outcome.start)[:2000].strip()
    marked = bullet(text)
    return marked[1] if marked else _TITLE.sub("", text, 1)


def _outcomes(section: Section) -> Iterator[Section]:
    """Yield each outcome under a title such as "Done when": a list item or paragraph, and all up to the next one."""
    for title in items_mentioning(section, "done", "criteria"):
        text = title.opening if title.kind == "list item" else section.document.lines[title.at]
        if marked := _TITLE.match(text):
            yield from _outcomes_under(title, is_first_on_title=marked.end() < len(text))


def _outcomes_under(title: Item, is_first_on_title: bool) -> list[Section]:
    """Return the outcomes under one title. The first is on its own line in "Done when: the tests pass"."""
    document, end = title.section.document, title.section.end
    starts = [title.at] if is_first_on_title else []
    for item in line_by_line(Section(document, title.at + 1, end)):
        if _ends_part(title, item) or (starts and _is_next_label(title, item)):
            end = item.at
            break
        if item.kind not in ("heading", "block") and (not starts or _starts_an_outcome(item)):
            starts.append(item.at)
    return [Section(document, start, stop) for start, stop in pairwise([*starts, end])]


def _ends_part(title: Item, item: Item) -> bool:
    """Return True for a heading that is not under the title, or a list item that is not nested in it."""
    if item.kind == "list item":
        return title.kind == "list item" and item.indent <= title.indent
    if item.kind != "heading":
        return False
    headings = item.section.document.headings
    return title.kind != "heading" or headings[item.at].level <= headings[title.at].level


def _is_next_label(title: Item, item: Item) -> bool:
    """Return True for a line in bold or a short bare line, where the title too is no heading."""
    return title.kind != "heading" and bool(_UNMARKED_TITLE.match(item.section.document.lines[item.at]))


def _starts_an_outcome(item: Item) -> bool:
    """Return True for a list item, and for prose at the margin below a blank line."""
    document = item.section.document
    return item.kind == "list item" or (
        not document.lines[item.at][0].isspace() and not document.raw[item.at - 1].strip()
    )

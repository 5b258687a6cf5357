"""What a task asks for that no rule and no gate checks, so that a reviewer knows what is left to them."""

from collections.abc import Iterator

from onplan.base.text import regex, squeeze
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
    """Each item of "Done when" that is not checked, and each search that cannot be worked out; with its line."""
    contract, document = task.contract, task.section.document
    checks: list[Number | Block | Absence] = [*contract.numbers, *contract.blocks, *contract.absences]
    held = {*contract.closing_lines, *(check.line for check in checks if not task.takes_several_commits)}
    found = dict(contract.inexact_searches)
    needs, line = find_fields(task.section).get("depends on", ("", 0))
    if dependencies_in(needs) and not contract.depends_on:  # only the main dialect holds the field
        found[line] = f"Depends on: {needs}"
    for start, end in _items(task.section):
        lines = range(start + 1, end + 1)
        if held.isdisjoint(lines) and not Expectation(Section(document, start, end)).last_line:
            found = {line: text for line, text in found.items() if line not in lines}
            own = (n for n in range(start, end) if n == start or n not in document.headings)
            text = squeeze(" ".join(document.lines[n] for n in own if document.lines[n].strip(" -*_"))[:2000])
            found[start + 1] = item[1] if (item := bullet(text)) else _TITLE.sub("", text, 1)
    return sorted(found.items())


def _items(section: Section) -> Iterator[tuple[int, int]]:
    """The first index of each bullet or paragraph, and the index past it and any block that follows it."""
    document = section.document
    for title in section.mentions("done", "criteria"):
        item = bullet(line := document.lines[title])
        if not (marked := _TITLE.match(item[1] if item else line)):
            continue
        level = document.headings[title].level if title in document.headings else 7
        starts, end = [title] if marked.end() < len(marked.string) else [], title + 1
        while end < section.end:
            line, heading, inner = document.lines[end], document.headings.get(end), bullet(document.lines[end])
            is_apart = line[:1].strip() and not inner and not document.raw[end - 1].strip()
            is_next_part = level == 7 and starts and (_UNMARKED_TITLE.match(line) if not inner else None)
            if (heading and heading.level <= level) or is_next_part or (item and inner and inner[0] <= item[0]):
                break
            if not heading and line.strip(" -*_") and (inner or is_apart or not starts):
                starts.append(end)
            end += 1
        yield from zip(starts, [*starts[1:], end], strict=False)

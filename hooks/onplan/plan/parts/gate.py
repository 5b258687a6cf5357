"""What a plan expects of the gate."""

from onplan.base.text import regex
from onplan.plan.items import items_mentioning
from onplan.syntax.markdown import Section

_LAST_LINE = regex(
    r"(?i)last line(?: is| reads| must be|:)+[*_]{0,2} (?:`([^`]{1,200})`|([^`]{1,200}?)\.?(?:$|\. |, with))"
)
_PRINTS = regex(r"(?i)gate\b[^`.]{0,30}`? (?:prints|ends with) (?:`([^`]{1,200})`|([^`]{1,200}?)\.?(?:$|\. | with \d))")
_COUNT = regex(r"(?i)\bwith [*_]{0,2}(\d{1,3}(?:,\d{3}){1,2}|\d{1,9})[*_]{0,2} (?:passing )?tests?\b")


class Expectation:
    """The last line that the gate is to print, and the number of tests. If a section says so twice, the last counts."""

    def __init__(self, section: Section) -> None:
        self.last_line: str | None = None
        self.tests: int | None = None
        self.line: int | None = None
        for item in items_mentioning(section, "gate", "last line"):
            text = item.sentence
            if found := _LAST_LINE.search(text) or _PRINTS.search(text):
                self.last_line, self.line = found[1] or found[2], item.line
                if count := _COUNT.search(text, found.start()):
                    self.tests = int(count[1].replace(",", ""))

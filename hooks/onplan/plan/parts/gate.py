"""What a plan expects of the gate."""

from onplan.base.text import regex
from onplan.syntax.markdown import Section

_LAST_LINE = regex(
    r"(?i)last line(?: is| reads| must be|:)+[*_]{0,2} (?:`([^`]{1,200})`|([^`]{1,200}?)\.?(?:$|\. |, with))"
)
_PRINTS = regex(r"(?i)gate\b[^`.]{0,30}`? (?:prints|ends with) (?:`([^`]{1,200})`|([^`]{1,200}?)\.?(?:$|\. | with \d))")
_COUNT = regex(r"(?i)\bwith [*_]{0,2}(\d{1,3}(?:,\d{3}){1,2}|\d{1,9})[*_]{0,2} (?:passing )?tests?\b")


class Expectation:
    def __init__(self, section: Section) -> None:
        self.last_line: str | None = None
        self.tests: int | None = None
        self.line: int | None = None
        for index in section.mentions("gate", "last line"):
            text = section.sentence(index)
            found = _LAST_LINE.search(text) or _PRINTS.search(text)
            count = _COUNT.search(text, found.start()) if found else None
            if found:
                self.last_line, self.line = found[1] or found[2], index + 1
            if count:
                self.tests = int(count[1].replace(",", ""))

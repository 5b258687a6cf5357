"""What a plan expects of the gate, and how many tests a run's output reports."""

import re

from onplan.plan.markdown import Section
from onplan.text import regex

_LAST_LINE = regex(
    r"(?i)last line(?: is| reads| must be|:)+[*_]{0,2} (?:`([^`]{1,200})`|([^`]{1,200}?)\.?(?:$|\. |, with))"
)
_PRINTS = regex(r"(?i)gate\b[^`.]{0,30}`? (?:prints|ends with) (?:`([^`]{1,200})`|([^`]{1,200}?)\.?(?:$|\. | with \d))")
_COUNT = regex(r"(?i)\bwith [*_]{0,2}(\d{1,3}(?:,\d{3}){1,2}|\d{1,9})[*_]{0,2} (?:passing )?tests?\b")
_ESCAPES = regex(r"\x1b\[[0-9;?]{0,30}[A-Za-z]")
_SUMMARIES = {
    "cargo": regex(r"^test result: \w+\. (\d{1,9}) passed"),
    "pytest": regex(r"^=* ?(?:\d{1,9} \w{1,20}, ){0,8}(\d{1,9}) passed(?:, \d{1,9} [\w ]{1,20}){0,8} in [\d.]+ ?s"),
    "go test": regex(r"^--- PASS: "),
    "node": regex(r"^(?:[#ℹ] pass (\d{1,9})\s*$|\s*Tests:? +(?:\d{1,9} \w{1,20}(?:, | \| )){0,8}(\d{1,9}) passed)"),
}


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


class Tally:
    """Reads a run's output line by line, keeping only its last line and the tests that passed."""

    def __init__(self, pattern: re.Pattern[str] | None) -> None:
        self._patterns = {"gate.pattern": pattern} if pattern else _SUMMARIES
        self.last_line = ""
        self.passed: dict[str, int] = {}

    def read(self, line: str) -> None:
        text = _ESCAPES.sub("", line).rstrip().rpartition("\r")[2]
        self.last_line = text.strip() or self.last_line
        for runner, pattern in self._patterns.items():
            for found in pattern.finditer(text):
                number = next((group for group in found.groups() if group and group.isdecimal()), "1")
                self.passed[runner] = self.passed.get(runner, 0) + int(number[:18])

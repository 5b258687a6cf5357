"""Runs the gate, and counts the tests that its output reports."""

import re

from onplan.base.text import regex

_ESCAPES = regex(r"\x1b\[[0-9;?]{0,30}[A-Za-z]")
_SUMMARIES = {
    "cargo": regex(r"^test result: \w+\. (\d{1,9}) passed"),
    "pytest": regex(r"^=* ?(?:\d{1,9} \w{1,20}, ){0,8}(\d{1,9}) passed(?:, \d{1,9} [\w ]{1,20}){0,8} in [\d.]+ ?s"),
    "go test": regex(r"^--- PASS: "),
    "node": regex(r"^(?:[#ℹ] pass (\d{1,9})\s*$|\s*Tests:? +(?:\d{1,9} \w{1,20}(?:, | \| )){0,8}(\d{1,9}) passed)"),
}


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

"""Reads the gate's output: its last line, and what the summaries of the test runners in it say."""

import re
from typing import NamedTuple

from onplan.base.text import regex

_ESCAPES = regex(r"\x1b(?:\[[0-9;?]{0,30}[A-Za-z]|\(B)")
# What a monorepo's runner puts before each line: `packages/web test: `, `web:test: `, `[web]: `, `[0] ` or `web-1 | `.
_PREFIX = regex(r"\[[^\[\]]{1,200}\]:? |\S{1,200}?(?: \S{1,60})??: |\S{1,200} +\| ")
_NEXTEST_STARTS = regex(r" *Starting \d{1,9} tests? across ")
_PYTEST_WORDS = "passed|failed|skipped|deselected|xfailed|xpassed|errors?"


class _Form(NamedTuple):
    """One kind of line that a runner prints. The other two patterns are looked for in a line that `line` matches."""

    runner: str
    line: re.Pattern[str]
    passed: str = r"(\d{1,9}) passed"  # without a group it stands for one test
    failed: str = r"\b[1-9]\d{0,8} (?:failed|errors?|timed out|exec failed)"
    uncounted: str = "(?!)"  # tests ran, but the line does not say how many passed


_FORMS = (
    _Form("cargo", regex(r"^test result: \w+\. \d{1,9} passed")),
    _Form("nextest", regex(r"^ *Summary \[[^\]]{1,30}\] [\d/]{1,20} tests? run: \d{1,9} passed")),
    _Form(
        "pytest",
        regex(
            rf"^=* ?(?:no tests ran|(?:\d{{1,9}} \w{{1,20}}, ){{0,8}}\d{{1,9}} (?:{_PYTEST_WORDS})"
            r"(?:, \d{1,9} [\w ]{1,20}){0,8}) in [\d.]+ ?s"
        ),
        uncounted=r"xfailed|xpassed",
    ),
    # With `-qq`, pytest prints no count, and with `--collect-only` it runs nothing.
    _Form("pytest", regex(r"^(?:FAILED|ERROR) \S+\.py(?:::| - |$)"), passed="(?!)", failed="^"),
    _Form("pytest", regex(r"^=* ?(?:no|[\d/]{1,20}) tests? collected(?: \(.{1,30}\))? in [\d.]+s")),
    _Form("unittest", regex(r"^Ran \d{1,9} tests? in [\d.]+s$"), uncounted=r"Ran [1-9]"),
    _Form("unittest", regex(r"^FAILED \((?:failures|errors|unexpected successes)=\d"), failed="FAILED"),
    # A test's own output may lack its line end. A subtest's name has a slash.
    _Form("go test -v", regex(r"^--- PASS: |(?<!  )--- PASS: [^\s/]+ \([\d.]+s\)$"), passed="--- PASS", failed="(?!)"),
    _Form("go test -v", regex(r"^--- SKIP: ")),
    _Form("go test", regex(r"^(?:--- FAIL: |FAIL\t|FAIL$)"), failed="FAIL"),
    _Form("go test", regex(r"^(?:ok  |\?   )\t\S+\t"), uncounted=r"^(?!.*\[no test)"),
    _Form("node", regex(r"^[#ℹ] (?:pass|fail|cancelled) \d{1,9}$"), r"pass (\d+)", r"(?:fail|cancelled) [1-9]"),
    _Form("jest and vitest", regex(r"^\s*Tests:? +(?:no tests$|\d{1,9} (?:passed|failed|skipped|todo|total)\b)")),
    _Form("jest and vitest", regex(r"^\s*(?:Test Suites:|Test Files ) +\d{1,9} failed|^ +Errors  \d"), passed="(?!)"),
    _Form("jest and vitest", regex(r"^No test(?:s| files) found, exiting with code")),
)


class _Summary(NamedTuple):
    """What one line of a runner says."""

    runner: str
    passed: int
    has_uncounted: bool
    failure: str | None  # the line, if it reports one


class GateOutput:
    """Takes a run's output line by line, and keeps only what it says of the tests.

    With the config's `pattern`, that alone counts them. A known summary can then still report a failure.
    """

    def __init__(self, pattern: re.Pattern[str] | None) -> None:
        self._pattern = pattern
        self._by_pattern: list[int] = []
        self._summaries: list[_Summary] = []
        self._nextest_start: int | None = None  # a position in `_summaries`
        self.last_line = ""

    def read(self, line: str) -> None:
        text = as_on_screen(line)
        self.last_line = text.strip() or self.last_line
        prefix = _PREFIX.match(text)
        bare = text[prefix.end() :] if prefix else text
        if self._pattern:
            self._by_pattern += _counts(self._pattern, text) or _counts(self._pattern, bare)
        if _NEXTEST_STARTS.match(bare):
            self._nextest_start = len(self._summaries)
        elif summary := _summary_in(text) or (_summary_in(bare) if prefix else None):
            self._add(summary)

    @property
    def passed(self) -> int | None:
        """How many tests passed, or None if the output does not say."""
        if self._pattern:
            return sum(self._by_pattern) if self._by_pattern else None
        total = sum(summary.passed for summary in self._summaries)
        return total if total or self.ran_no_test else None

    @property
    def failure(self) -> str | None:
        """The last summary that reports a failure."""
        return next((summary.failure for summary in reversed(self._summaries) if summary.failure), None)

    @property
    def ran_no_test(self) -> bool:
        """Whether there are summaries, and none of them has a test that passed."""
        if self._by_pattern:
            return not any(self._by_pattern)
        summaries = self._summaries
        if any(summary.runner == "go test -v" for summary in summaries):
            # Go also says "ok" of a package whose tests are all skipped, so the lines for single tests decide.
            summaries = [summary for summary in summaries if summary.runner != "go test"]
        return bool(summaries) and not any(summary.passed or summary.has_uncounted for summary in summaries)

    def _add(self, summary: _Summary) -> None:
        if summary.runner == "nextest" and self._nextest_start is not None:
            # Each try of each test may print cargo's summary too. Nextest's own covers them all.
            since = self._summaries[self._nextest_start :]
            self._summaries[self._nextest_start :] = [earlier for earlier in since if earlier.runner != "cargo"]
            self._nextest_start = None
        self._summaries.append(summary)


def as_on_screen(line: str) -> str:
    """Return what a terminal would leave of a line of output, less its colours."""
    return _ESCAPES.sub("", line).rstrip().rpartition("\r")[2]


def _summary_in(text: str) -> _Summary | None:
    form = next((form for form in _FORMS if form.line.search(text)), None)
    if not form:
        return None
    passed = sum(_counts(re.compile(form.passed), text))
    failure = text.strip(" =") if re.search(form.failed, text) else None
    return _Summary(form.runner, passed, bool(re.search(form.uncounted, text)), failure)


def _counts(pattern: re.Pattern[str], text: str) -> list[int]:
    """Return the number in each match. A match with no number stands for one test."""
    counts = []
    for found in pattern.finditer(text):
        number = next((group for group in found.groups() if group and group.isdecimal()), "1")
        counts.append(int(number[:18]))
    return counts

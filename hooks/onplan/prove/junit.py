"""Reads a test runner's JUnit XML report."""

import os
from collections import Counter
from collections.abc import Iterator
from typing import Literal, NamedTuple
from xml.etree import ElementTree

from onplan.base import limits
from onplan.base.disk import read_start
from onplan.base.encoding import decode
from onplan.base.errors import OnplanError
from onplan.base.text import regex, shortened

State = Literal["skipped", "passed", "failed"]

_NOT_IN_XML = regex(r"[\x00-\x08\x0b\x0c\x0e-\x1f]|&#(?:27|x1[bB]);")  # runners pass on their tests' colour codes
_LONGEST_REASON = 300
_DEEPEST_SUITE = 20


class ReportError(OnplanError):
    """A report is missing, or cannot be read."""


class TestId(NamedTuple):
    """What a report calls a test. Runners differ in which of these they fill."""

    suites: tuple[str, ...]
    group: str  # the attribute `classname`
    name: str
    namesakes_before: int = 0  # node does not say which file a test is in

    @property
    def label(self) -> str:
        """Its name for a person. Node gives every test the group "test"."""
        outer = self.suites if self.group == "test" else [self.group]
        return " > ".join(dict.fromkeys(filter(None, (*outer, self.name))))


class Result(NamedTuple):
    state: State
    reason: str  # why it failed or was skipped
    file: str  # where it stands, if the report says


Results = dict[TestId, Result]


def read_report(path: str, root: str) -> Results:
    """Return the results in a report: a file, or a folder of XML files. Paths in `root` are given from there."""
    results: Results = {}
    seen = Counter[TestId]()
    room = limits.TEST_REPORT_BYTES
    for file in _files_of(path):
        data = read_start(file, room + 1)
        room -= len(data)
        if room < 0:
            raise ReportError(limits.too_large("its report", limits.TEST_REPORT_BYTES))
        text = _NOT_IN_XML.sub("", decode(data)).replace(root + os.sep, "")
        for test, result in _cases_in(text):
            if result.state == "passed" and test.group == "test" and os.path.isfile(os.path.join(root, test.name)):
                continue  # node reports a file with no test as one that passes
            results[test._replace(namesakes_before=seen[test])] = result
            seen[test] += 1
    return results


def _files_of(report: str) -> list[str]:
    below = [os.path.join(folder, name) for folder, _, names in os.walk(report) for name in names]
    files = sorted(file for file in below if file.lower().endswith(".xml")) or [report]
    if regular := list(filter(os.path.isfile, files)):
        return regular
    raise ReportError("it wrote no report")


def _cases_in(text: str) -> Iterator[tuple[TestId, Result]]:
    try:
        top = ElementTree.fromstring(text.lstrip())
    except (ElementTree.ParseError, ValueError) as error:
        raise ReportError(f"its report is not JUnit XML ({error})") from None
    pending: list[tuple[ElementTree.Element, tuple[str, ...]]] = [(top, ())]
    while pending:
        element, suites = pending.pop()
        if element.tag == "testcase":
            yield TestId(suites, element.get("classname", ""), element.get("name", "")), _result_of(element)
            continue
        if element.tag == "testsuite":
            suites = (*suites, element.get("name", ""))[:_DEEPEST_SUITE]
        pending += ((child, suites) for child in reversed(element))


def _result_of(case: ElementTree.Element) -> Result:
    file = case.get("file", "")
    states: dict[str, State] = {"skipped": "skipped", "failure": "failed", "error": "failed"}
    for tag, state in states.items():  # node marks a `todo` test that fails as both, and does not count its failure
        if (mark := case.find(tag)) is not None:
            return Result(state, _reason_of(mark), file)
    return Result("passed", "", file)


def _reason_of(mark: ElementTree.Element) -> str:
    """Return the one line that says most. Not every runner puts that in the message."""
    line = mark.get("message", "").strip().partition("\n")[0]
    output = (mark.text or "").strip().split("\n")
    if line in ("", "collection failure") or line.startswith("Traceback"):  # Python ends with the cause
        line = output[-1].removeprefix("E ")
    elif line == "Failed" or " panicked at " in line:  # Go and Rust start with the test's name
        line = output[:2][-1]
    return shortened(line.strip(), _LONGEST_REASON)

"""Runs the gate, compares its output with what the plan expects, and leaves a receipt when it passes."""

import os
import re
import subprocess
import sys
from collections.abc import Iterator
from typing import NamedTuple

from onplan.base.errors import OnplanError
from onplan.base.text import regex
from onplan.change import Receipt
from onplan.config import Config
from onplan.git.changes import staged_change
from onplan.git.patches import index_copy, index_entries
from onplan.git.process import start_process
from onplan.git.repository import Repository
from onplan.jobs.receipts import write_receipt
from onplan.message import Message
from onplan.plan.contract import Gate
from onplan.plan.model import Task
from onplan.plan.parts.gate import expected_gate

_LONGEST_LINE = 64 * 1024
_ESCAPES = regex(r"\x1b(?:\[[0-9;?]{0,30}[A-Za-z]|\(B)")
_SUMMARIES = {
    "cargo": regex(r"^test result: \w+\. (\d{1,9}) passed"),
    "pytest": regex(r"^=* ?(?:\d{1,9} \w{1,20}, ){0,8}(\d{1,9}) passed(?:, \d{1,9} [\w ]{1,20}){0,8} in [\d.]+ ?s"),
    "nextest": regex(r"^ *Summary \[[^\]]{1,30}\] [\d/]{1,20} tests? run: (\d{1,9}) passed"),
    # A test's own output may lack its line end. A subtest's name has a slash.
    "go test": regex(r"^--- PASS: |(?<!  )--- PASS: [^\s/]+ \([\d.]+s\)$"),
    "node": regex(r"^(?:[#ℹ] pass (\d{1,9})\s*$|\s*Tests:? +(?:\d{1,9} \w{1,20}(?:, | \| )){0,8}(\d{1,9}) passed)"),
}


class Tally:
    """Reads a run's output line by line, keeping only its last line and the tests that passed."""

    def __init__(self, pattern: re.Pattern[str] | None) -> None:
        self._patterns = {"gate.pattern": pattern} if pattern else _SUMMARIES
        self.last_line = ""
        self.passed: dict[str, int] = {}  # by test runner

    @property
    def total(self) -> int:
        return sum(self.passed.values())

    def read(self, line: str) -> None:
        text = _ESCAPES.sub("", line).rstrip().rpartition("\r")[2]
        self.last_line = text.strip() or self.last_line
        for runner, pattern in self._patterns.items():
            for found in pattern.finditer(text):
                number = next((group for group in found.groups() if group and group.isdecimal()), "1")
                self.passed[runner] = self.passed.get(runner, 0) + int(number[:18])


class Outcome(NamedTuple):
    """The result of one run of the gate. `problems` say why it failed, and `facts` what was compared."""

    problems: list[str]
    facts: list[str]
    line: int | None  # of the plan's expectation
    rewritten: list[str]  # tracked files that changed while it ran, so that it has not passed on them


def run_gate(repository: Repository, config: Config, task: Task | None, may_have_more_tests: bool) -> Outcome:
    """Run the gate's command and compare it with the task's plan. If the config requires it, record a pass."""
    assert config.gate_command
    before = _files_on_disk(repository, task) if task and config.requires_gate else None
    if before:
        write_receipt(repository, None)  # an earlier pass must not outlive a failure
    tally = Tally(config.gate_pattern)
    status = _stream(config.gate_command, repository.root, tally)
    problems = [f"it exited with status {status}"] if status else []
    counts = [f"{tally.total + config.gate_offset} tests"] if tally.passed else []
    if not task:
        return Outcome(problems, counts, None, [])
    expected = expected_gate(task, config.gate_text)
    problems += _departures(tally, expected, config.gate_offset, may_have_more_tests)
    if expected.tests is not None and not tally.passed and not problems:
        raise OnplanError(f"the plan expects {expected.tests} tests, but no test summary was found; set gate.pattern")
    rewritten = []
    if before and not problems:
        write_receipt(repository, before)
        rewritten = _rewritten(before, _files_on_disk(repository, task))
    unexpected = "the plan expects no last line" + (" or count" if expected.tests is None else "")
    last_line = f'last line "{expected.last_line}"' if expected.last_line else unexpected
    return Outcome(problems, [last_line, *counts], expected.line, rewritten)


def _departures(tally: Tally, expected: Gate, offset: int, may_have_more_tests: bool) -> Iterator[str]:
    """Yield each way in which the gate's output differs from what the plan expects."""
    if expected.last_line is not None and tally.last_line != expected.last_line:
        yield f'its last line is "{tally.last_line[:300]}", but the plan expects "{expected.last_line}"'
    if expected.tests is None or not tally.passed:
        return
    count = tally.total + offset
    if count < expected.tests or (count > expected.tests and not may_have_more_tests and not expected.is_floor):
        with_offset = f" (with the offset of {offset})" if offset else ""
        planned = f"at least {expected.tests}" if expected.is_floor else expected.tests
        yield f"it counts {count} tests{with_offset}, but the plan expects {planned}"


def _rewritten(before: Receipt, after: Receipt) -> list[str]:
    """Return the paths that changed while the gate ran, apart from the untracked files that it created."""
    paths = before.entries.keys() | (after.entries.keys() - after.untracked)
    unchanged = object()  # None would not do: it stands for a deleted file
    return sorted(path for path in paths if before.entries.get(path, unchanged) != after.entries.get(path, unchanged))


def _files_on_disk(repository: Repository, task: Task) -> Receipt:
    """Return a receipt for the work tree, as `git add --all` would stage it."""
    with index_copy(repository, "--all") as aside:
        files = staged_change(aside, Message(""), [repository.head] if repository.head else []).files
    tracked = index_entries(repository)
    untracked = frozenset(path for path, file in files.items() if file.new and path not in tracked)
    return Receipt(task.id, repository.head, {path: file.new for path, file in files.items()}, untracked)


def _stream(command: str | list[str], folder: str, tally: Tally) -> int:
    """Run the command, pass its output on to the screen and to the tally, and return its exit status."""
    is_shell, ends_line = isinstance(command, str), True
    with start_process(command, shell=is_shell, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as gate:
        assert gate.stdout
        try:
            rest = b""
            while chunk := os.read(gate.stdout.fileno(), _LONGEST_LINE):
                sys.stdout.buffer.write(chunk)
                sys.stdout.buffer.flush()
                *lines, rest = (rest[-_LONGEST_LINE:] + chunk).split(b"\n")
                for line in lines:
                    tally.read(line.decode("utf-8", "replace"))
                ends_line = not rest
            tally.read(rest.decode("utf-8", "replace"))
        except BaseException:
            gate.terminate()
            raise
    if not ends_line:
        print()
    return gate.returncode

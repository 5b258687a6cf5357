"""Runs the gate, compares its output with what the plan expects, and leaves a receipt when it passes.

The command is started so that one config works on every system, and is ended with all that it has started.
"""

import contextlib
import os
import re
import shlex
import subprocess
from collections.abc import Iterator
from typing import NamedTuple, TextIO

import psutil

from onplan.base import ON_WINDOWS
from onplan.base.errors import OnplanError
from onplan.base.programs import find_program, path_entries
from onplan.base.text import regex
from onplan.config import Config
from onplan.daily.gate_passes import PassRecorder
from onplan.git.process import git_program, start_process
from onplan.git.repository import Repository
from onplan.plan.contract import Gate
from onplan.plan.model import Task
from onplan.plan.prose.gate import expected_gate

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
# What a monorepo's runner puts before each line: `packages/web test: `, `web:test: `, `[web]: `, `[0] ` or `web-1 | `.
_PREFIX = regex(r"\[[^\[\]]{1,200}\]:? |\S{1,200}?(?: \S{1,60})??: |\S{1,200} +\| ")
# Git sets these for an alias. They would lead the tests' own git commands to this repository.
_FOR_AN_ALIAS = "GIT_DIR GIT_WORK_TREE GIT_PREFIX GIT_CONFIG_PARAMETERS"


class Outcome(NamedTuple):
    """The result of one run of the gate. `problems` say why it failed, and `facts` what was compared."""

    problems: list[str]
    facts: list[str]
    line: int | None  # of the plan's expectation
    rewritten: list[str]  # tracked files that changed while it ran, so that it has not passed on them
    tests: int | None  # None if it printed no summary
    last_line: str
    has_more_tests: bool  # it failed for counting more tests than the plan


def run_gate(
    repository: Repository, config: Config, task: Task | None, may_have_more_tests: bool, screen: TextIO
) -> Outcome:
    """Run the gate's command, with its output on `screen`, and compare it with the task's plan. Record a pass."""
    assert config.gate_command
    recorder = PassRecorder(repository, config, task)
    tally = _Tally(config.gate_pattern)
    status = _stream(config.gate_command, repository.root, tally, screen)
    expected = expected_gate(task, config.gate_text) if task else Gate()
    expected = expected._replace(is_floor=expected.is_floor or may_have_more_tests)
    tests = None if tally.passed is None else tally.passed + config.gate_offset
    problems = list(_departures(status, tally.last_line, tests, expected, config.gate_offset))
    if expected.tests is not None and tests is None and not problems:
        raise OnplanError(f"the plan expects {expected.tests} tests, but no test summary was found; set gate.pattern")
    rewritten = [] if problems else recorder.record()
    facts = [_expectation(expected)] if task else []
    has_more_tests = False
    if tests is not None:
        facts.append(f"{tests} tests")
        has_more_tests = expected.tests is not None and tests > expected.tests and not expected.is_floor
    return Outcome(problems, facts, expected.line, rewritten, tests, tally.last_line, has_more_tests)


def _expectation(expected: Gate) -> str:
    if expected.last_line:
        return f'last line "{expected.last_line}"'
    return "the plan expects no last line" + (" or count" if expected.tests is None else "")


def _departures(status: int, last_line: str, tests: int | None, expected: Gate, offset: int) -> Iterator[str]:
    """Yield each way in which the gate's run differs from what the plan expects."""
    if status:
        yield f"it exited with status {status}"
    if expected.last_line is not None and last_line != expected.last_line:
        yield f'its last line is "{last_line[:300]}", but the plan expects "{expected.last_line}"'
    if expected.tests is None or tests is None:
        return
    if tests < expected.tests or (tests > expected.tests and not expected.is_floor):
        with_offset = f" (with the offset of {offset})" if offset else ""
        planned = f"at least {expected.tests}" if expected.is_floor else expected.tests
        yield f"it counts {tests} tests{with_offset}, but the plan expects {planned}"


class _Tally:
    """Reads a run's output line by line, keeping only its last line and the tests that passed."""

    def __init__(self, pattern: re.Pattern[str] | None) -> None:
        self._patterns = [pattern] if pattern else list(_SUMMARIES.values())
        self.last_line = ""
        self.passed: int | None = None  # None until a line reports tests

    def read(self, line: str) -> None:
        text = _ESCAPES.sub("", line).rstrip().rpartition("\r")[2]
        self.last_line = text.strip() or self.last_line
        if self._count(text):
            return
        if prefix := _PREFIX.match(text):
            self._count(text[prefix.end() :])

    def _count(self, text: str) -> bool:
        """Add the tests that a line reports, and return whether it reports any."""
        has_report = False
        for pattern in self._patterns:
            for found in pattern.finditer(text):
                number = next((group for group in found.groups() if group and group.isdecimal()), "1")
                self.passed = (self.passed or 0) + int(number[:18])
                has_report = True
        return has_report


def _stream(command: str | list[str], folder: str, tally: _Tally, screen: TextIO) -> int:
    """Run the command, pass its output on to the screen and to the tally, and return its exit status."""
    ends_line = True
    with start_gate(command, folder) as gate:
        assert gate.stdout
        try:
            rest = b""
            while chunk := os.read(gate.stdout.fileno(), _LONGEST_LINE):
                screen.buffer.write(chunk)
                screen.buffer.flush()
                *lines, rest = (rest[-_LONGEST_LINE:] + chunk).split(b"\n")
                for line in lines:
                    tally.read(line.decode("utf-8", "replace"))
                ends_line = not rest
            tally.read(rest.decode("utf-8", "replace"))
        except BaseException:
            end_gate(gate)
            raise
    if not ends_line:
        print(file=screen)
    return gate.returncode


def start_gate(command: str | list[str], root: str) -> "subprocess.Popen[bytes]":
    """Start a line in the shell, or a list of words as it is. Its output and errors come through one pipe."""
    argv = _in_shell(command) if isinstance(command, str) else _with_program(command, root)
    try:
        return start_process(argv, end_gate, cwd=root, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    except OSError as error:
        raise OnplanError(f"cannot start the gate's program {argv[0]}: {error.strerror}") from None


def end_gate(gate: "subprocess.Popen[bytes]") -> None:
    """End the gate and its descendants. A shell does not pass a signal on."""
    descendants = []
    with contextlib.suppress(psutil.Error):
        descendants = psutil.Process(gate.pid).children(recursive=True)
    gate.terminate()
    for process in descendants:
        with contextlib.suppress(psutil.Error):
            process.terminate()


def _in_shell(line: str) -> list[str]:
    """Return the command that runs the line in sh. On Windows, only git knows where its sh is, so git starts it."""
    if not ON_WINDOWS:
        return ["/bin/sh", "-c", line]
    return [git_program(), "-c", f"alias.onplan-gate=!unset {_FOR_AN_ALIAS}; {line}", "onplan-gate"]


def _with_program(words: list[str], root: str) -> list[str]:
    """Return the words with the program's full path. Only a name with a folder is looked for in the root itself."""
    name = words[0]
    has_folder = bool(os.path.dirname(name))
    folders = [os.path.join(root, entry) for entry in path_entries() if os.path.normpath(entry) != "."]
    if program := find_program(name, [root] if has_folder else folders):
        return [os.path.normpath(program) if ON_WINDOWS else program, *words[1:]]
    if not has_folder:
        raise OnplanError(f"cannot start the gate: its program {name} is not on PATH")
    if ON_WINDOWS and os.path.isfile(os.path.join(root, name)):  # Windows itself reads no `#!` line
        return _in_shell(shlex.join(words))
    raise OnplanError(f"cannot start the gate: {name} is missing, or is not executable")

"""Runs the gate, compares its output with what the plan expects, and leaves a receipt.

The command is started so that one config works on every system, and is ended with all that it has started.
"""

import contextlib
import os
import shlex
import subprocess
from collections.abc import Iterator
from typing import NamedTuple, TextIO

import psutil

from onplan.base import ON_WINDOWS
from onplan.base.errors import OnplanError
from onplan.base.programs import find_program, path_entries
from onplan.base.text import counted
from onplan.config import Config
from onplan.daily.gate_output import GateOutput
from onplan.daily.gate_runs import RunRecorder
from onplan.git.process import git_program, start_process
from onplan.git.repository import Repository
from onplan.plan.contract import Gate
from onplan.plan.model import Task

_LONGEST_LINE = 64 * 1024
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


def run_gate(repository: Repository, config: Config, task: Task | None, expected: Gate, screen: TextIO) -> Outcome:
    """Run the gate's command, with its output on `screen`, compare that with what is expected, and leave a receipt."""
    assert config.gate_command
    recorder = RunRecorder(repository, config, task)
    output = GateOutput(config.gate_pattern)
    status = _stream(config.gate_command, repository.root, output, screen)
    tests = None if output.passed is None else output.passed + config.gate_offset
    problems = list(_faults_of_run(status, output))
    if tests is not None and not output.ran_no_test:
        problems += expected.departures(output.last_line, tests, config.gate_offset)
    else:
        problems += expected._replace(tests=None).departures(output.last_line, tests)
        if expected.tests is not None and not problems:
            raise OnplanError(
                f"the plan expects {expected.tests} tests, but no test summary was found; set gate.pattern"
            )
    rewritten = recorder.record(tests, output.last_line, next(iter(problems), None))
    facts = []
    has_more_tests = False
    if tests is not None:
        facts.append(counted(tests, "test"))
        has_more_tests = expected.tests is not None and tests > expected.tests and not expected.is_floor
    if task:
        facts.append(_expectation(expected))
    return Outcome(problems, facts, expected.line, rewritten, tests, output.last_line, has_more_tests)


def _expectation(expected: Gate) -> str:
    if expected.last_line:
        return f'last line "{expected.last_line}"'
    return "the plan expects no last line" + (" or count" if expected.tests is None else "")


def _faults_of_run(status: int, output: GateOutput) -> Iterator[str]:
    """Yield what fails a run whatever its plan expects. A pipe may hide the tests' own exit status."""
    if status:
        yield f"it exited with status {status}"
    elif output.failure:
        yield f'it exited with status 0, but its output reports a failure: "{output.failure[:300]}"'
    elif output.ran_no_test:
        yield "no test passed, by the summaries in its output"


def _stream(command: str | list[str], folder: str, output: GateOutput, screen: TextIO) -> int:
    """Run the command, pass its output on to the screen and to `output`, and return its exit status."""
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
                    output.read(line.decode("utf-8", "replace"))
                ends_line = not rest
            output.read(rest.decode("utf-8", "replace"))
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

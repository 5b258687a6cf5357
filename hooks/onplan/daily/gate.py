"""Runs the gate, compares its output with what the plan expects, and leaves a receipt."""

import os
from collections.abc import Iterator
from typing import NamedTuple, TextIO

from onplan.base.errors import OnplanError
from onplan.base.text import counted
from onplan.config import Config
from onplan.daily.gate_output import GateOutput
from onplan.daily.gate_runs import RunRecorder
from onplan.daily.team_commands import end_command, start_command
from onplan.git.repository import Repository
from onplan.plan.contract import Gate
from onplan.plan.model import Task

_LONGEST_LINE = 64 * 1024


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
    tests = count_of(output, config)
    problems = problems_of(status, output, expected, config)
    rewritten = recorder.record(tests, output.last_line, next(iter(problems), None))
    facts = []
    has_more_tests = False
    if tests is not None:
        facts.append(counted(tests, "test"))
        has_more_tests = expected.tests is not None and tests > expected.tests and not expected.is_floor
    if task:
        facts.append(_expectation(expected))
    return Outcome(problems, facts, expected.line, rewritten, tests, output.last_line, has_more_tests)


def count_of(output: GateOutput, config: Config) -> int | None:
    return None if output.passed is None else output.passed + config.gate_offset


def problems_of(status: int, output: GateOutput, expected: Gate, config: Config) -> list[str]:
    """Return each way in which a run of the gate fails, or departs from what is expected."""
    tests = count_of(output, config)
    problems = list(_faults_of_run(status, output))
    if tests is not None and not output.ran_no_test:
        return [*problems, *expected.departures(output.last_line, tests, config.gate_offset)]
    problems += expected._replace(tests=None).departures(output.last_line, tests)
    if expected.tests is not None and not problems:
        raise OnplanError(f"the plan expects {expected.tests} tests, but no test summary was found; set gate.pattern")
    return problems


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
    with start_command(command, folder) as gate:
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
            end_command(gate)
            raise
    if not ends_line:
        print(file=screen)
    return gate.returncode

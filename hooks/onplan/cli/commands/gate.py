"""onplan gate"""

import argparse
import os
import subprocess
import sys

from onplan.base.errors import OnplanError
from onplan.checks.governing import commits_at_head
from onplan.cli.console import say
from onplan.cli.current_task import current_task
from onplan.config import CONFIG_PATH
from onplan.git.repository import Repository
from onplan.plan.parts.gate import Expectation
from onplan.workflow.gate import Tally

_LONGEST_LINE = 64 * 1024


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("task", nargs="?", metavar="TASK", help="the task's id (default: the started task)")


def run(args: argparse.Namespace) -> int:
    with Repository() as repository:
        repository.need_work_tree("the gate")
        if "GIT_QUARANTINE_PATH" in os.environ:
            raise OnplanError("the gate never runs from a hook on the server")
        task_commits = commits_at_head(repository)
        config = task_commits.config
        if not config.gate_command:
            raise OnplanError(f"the committed {CONFIG_PATH} sets no gate.run; a command in a plan is never run")
        task = current_task(repository, task_commits, args.task)
    expected, tally = Expectation(task.section), Tally(config.gate_pattern)
    status = _stream(config.gate_command, repository.root, tally)
    problems = [f"it exited with status {status}"] if status else []
    if expected.last_line is not None and tally.last_line != expected.last_line:
        problems.append(f'its last line is "{tally.last_line[:300]}", but the plan expects "{expected.last_line}"')
    count = sum(tally.passed.values()) + config.gate_offset
    if expected.tests is not None and not tally.passed and not problems:
        raise OnplanError(f"the plan expects {expected.tests} tests, but no test summary was found; set gate.pattern")
    if expected.tests is not None and tally.passed and count != expected.tests:
        offset = f" (with the offset of {config.gate_offset})" if config.gate_offset else ""
        problems.append(f"it counts {count} tests{offset}, but the plan expects {expected.tests}")
    if problems:
        place = f"{task.plan}:{expected.line or task.line}"
        say(f"onplan: the gate of task {task.id} failed ({place})", *(f"  error: {problem}" for problem in problems))
        say("  next: If your change is as planned, stop and report this output.")
        return 1
    facts = [f'last line "{expected.last_line}"'] if expected.last_line else ["the plan expects no last line or count"]
    say(f"onplan: the gate of task {task.id} passed: {', '.join(facts + ([f'{count} tests'] if tally.passed else []))}")
    return 0


def _stream(command: str | list[str], folder: str, tally: Tally) -> int:
    is_shell, ends_line = isinstance(command, str), True
    with subprocess.Popen(
        command, shell=is_shell, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    ) as gate:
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

"""onplan gate"""

import argparse
import os
import sys

from onplan.base.errors import OnplanError
from onplan.base.text import first_few
from onplan.change import first_of
from onplan.cli.console import painter_for, say
from onplan.cli.current_task import current_task
from onplan.cli.json_output import add_format_option, print_json, wants_json
from onplan.config import CONFIG_PATH
from onplan.daily.gate import Outcome, run_gate
from onplan.daily.gate_runs import expectation
from onplan.git.checkout import uncommitted
from onplan.git.repository import Repository
from onplan.history.state import TaskState
from onplan.history.task_commits import TaskCommits
from onplan.jobs.cases import commits_at_head
from onplan.jobs.started import started_task
from onplan.plan.contract import Gate
from onplan.plan.model import Task
from onplan.rules.case import stop_step

_MOST_PASSED_OVER = 50  # commits, in search of the last one with work


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "task",
        nargs="?",
        metavar="TASK",
        help="the task's id (default: the started task; once that is finished, the last commit's)",
    )
    add_format_option(parser)


def run(args: argparse.Namespace) -> int:
    with Repository() as repository:
        repository.need_work_tree("the gate")
        if "GIT_QUARANTINE_PATH" in os.environ:
            raise OnplanError("the gate never runs from a hook on the server")
        commits = commits_at_head(repository)
        if not commits.config.gate_command:
            raise OnplanError(f"the committed {CONFIG_PATH} sets no gate.run; a command in a plan is never run")
        is_clean = bool(os.environ.get("CI")) or not uncommitted(repository).paths
        task = _task(repository, commits, args.task, is_clean)
        has_its_commit = task is not None and not TaskState(task, commits).takes_commits
        expected = expectation(task, commits, has_uncommitted=not is_clean) if task else Gate()
        screen = sys.stderr if wants_json(args) else sys.stdout
        outcome = run_gate(repository, commits.config, task, expected, screen)
    step = _next_step(outcome, None if has_its_commit else task)
    if wants_json(args):
        fields = {key: getattr(outcome, key) for key in ("problems", "tests", "last_line", "rewritten")}
        return print_json(not outcome.problems, task=task and task.id, **fields, help=step)
    _print(outcome, task, step)
    return int(bool(outcome.problems))


def _next_step(outcome: Outcome, open_task: Task | None) -> str | None:
    if not outcome.problems:
        return None
    if not outcome.has_more_tests:
        return f"Mend the change. If it is as planned, {stop_step(open_task)}"
    step = f"Keep every test, and keep it running. The plan's count may be out of date, so {stop_step(open_task)}"
    return f"Mend the other faults. {step}" if len(outcome.problems) > 1 else step


def _print(outcome: Outcome, task: Task | None, step: str | None) -> None:
    name = f"the gate of task {task.id}" if task else "the gate (HEAD is no task's commit)"
    if outcome.problems:
        place = f" ({task.plan}:{outcome.line or task.line})" if task else ""
        say(f"onplan: {name} failed{place}")
        paint = painter_for(sys.stdout)
        for line in [*(f"  error: {problem}" for problem in outcome.problems), f"  next: {step}"]:
            print(paint.wrap(paint(line)))
        return
    say(f"onplan: {name} passed" + (f": {', '.join(outcome.facts)}" if outcome.facts else ""))
    if outcome.rewritten:
        say(f"onplan: {first_few(outcome.rewritten)} changed while it ran, so run it once more before you commit")


def _task(repository: Repository, commits: TaskCommits, task_id: str | None, is_clean: bool) -> Task | None:
    """Return the task whose gate is run, if there is one.

    That is the task of the last commit if the started task is finished, or if none is started and nothing is changed.
    """
    if task_id:
        return current_task(repository, commits, task_id)
    if started := started_task(repository, commits.catalog):
        state = TaskState(started, commits)
        is_finished = not state.takes_commits or (is_clean and state.is_done)
        of_head = _tasks_of_head(commits) if is_finished else []
        return of_head[-1] if of_head else started
    of_head = _tasks_of_head(commits) if is_clean else []
    if of_head:
        return of_head[-1]
    return None if os.environ.get("CI") else current_task(repository, commits, None)


def _tasks_of_head(commits: TaskCommits) -> list[Task]:
    """Return the tasks of the latest commit that is not mere planning.

    For a merge, such as a forge's trial of a request, go by the merged commit.
    """
    oid = first_of(commits.parents)
    for _ in range(_MOST_PASSED_OVER):
        if not oid:
            break
        parents = [] if oid in commits.history.cut_points else commits.history.commit(oid).parents
        if len(parents) < 2 and commits.records.of(oid).kind != "planning":
            return commits.tasks_of(oid)
        oid = parents[-1] if parents else None
    return []

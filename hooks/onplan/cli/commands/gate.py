"""onplan gate"""

import argparse
import os

from onplan.base.errors import OnplanError
from onplan.base.text import first_few
from onplan.change import first_of
from onplan.cli.console import say
from onplan.cli.current_task import current_task
from onplan.config import CONFIG_PATH
from onplan.git.repository import Repository
from onplan.git.workspace import uncommitted_paths
from onplan.history.commits import TaskCommits
from onplan.history.state import takes_commits
from onplan.jobs.cases import commits_at_head
from onplan.jobs.started import started_task
from onplan.plan.model import Task
from onplan.rules.case import stop_step
from onplan.workflow.gate import Outcome, run_gate


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "task", nargs="?", metavar="TASK", help="the task's id (default: the started task; in CI, HEAD's)"
    )


def run(args: argparse.Namespace) -> int:
    with Repository() as repository:
        repository.need_work_tree("the gate")
        if "GIT_QUARANTINE_PATH" in os.environ:
            raise OnplanError("the gate never runs from a hook on the server")
        commits = commits_at_head(repository)
        if not commits.config.gate_command:
            raise OnplanError(f"the committed {CONFIG_PATH} sets no gate.run; a command in a plan is never run")
        is_clean = bool(os.environ.get("CI")) or not uncommitted_paths(repository)
        task = _task(repository, commits, args.task, is_clean)
        # Work after the task's own commit may add tests to those that its plan counts.
        is_done = task is not None and not takes_commits(task, commits)
        is_at_its_commit = task and is_clean and repository.head in commits.commits_of(task)
        is_its_work_alone = is_at_its_commit and len(_tasks_of_head(commits)) == 1
        outcome = run_gate(repository, commits.config, task, may_have_more_tests=is_done and not is_its_work_alone)
    return _report(outcome, task, is_done)


def _report(outcome: Outcome, task: Task | None, is_done: bool) -> int:
    """Print how the gate went, and return the exit code."""
    name = f"the gate of task {task.id}" if task else "the gate (HEAD is no task's commit)"
    if outcome.problems:
        place = f" ({task.plan}:{outcome.line or task.line})" if task else ""
        say(f"onplan: {name} failed{place}", *(f"  error: {problem}" for problem in outcome.problems))
        say(f"  next: Mend the change. If it is as planned, {stop_step(None if is_done else task)}")
        return 1
    say(f"onplan: {name} passed" + (f": {', '.join(outcome.facts)}" if outcome.facts else ""))
    if outcome.rewritten:
        say(f"onplan: {first_few(outcome.rewritten)} changed while it ran, so run it once more before you commit")
    return 0


def _task(repository: Repository, commits: TaskCommits, task_id: str | None, is_clean: bool) -> Task | None:
    """Return the task whose gate is run, if there is one.

    In CI, or when the work tree is clean and no task is started, that is the task of the last commit.
    """
    if is_clean and not task_id and not started_task(repository, commits.catalog):
        tasks = _tasks_of_head(commits)
        if tasks or os.environ.get("CI"):
            return tasks[-1] if tasks else None
    return current_task(repository, commits, task_id)


def _tasks_of_head(commits: TaskCommits) -> list[Task]:
    """Return HEAD's tasks. For a merge, such as a forge's trial of a request, return those of the merged commit."""
    if not (head := first_of(commits.parents)):
        return []
    parents = commits.history.commit(head).parents
    is_merge = len(parents) > 1 and head not in commits.history.cut_points
    return commits.tasks_of(parents[-1] if is_merge else head)

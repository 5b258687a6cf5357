"""onplan stop"""

import argparse

from onplan.base.errors import OnplanError
from onplan.base.shell_words import onplan_command, quoted
from onplan.base.text import squeeze
from onplan.catalog.catalog import require_task
from onplan.cli.console import say
from onplan.cli.json_output import add_format_option, print_json, wants_json
from onplan.daily.log import record_stop
from onplan.git.repository import Repository
from onplan.history.state import TaskState
from onplan.jobs import started
from onplan.jobs.cases import commits_at_head


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("task", nargs="?", metavar="TASK", help="the task's id (default: the started task)")
    parser.add_argument("-m", "--message", action="append", metavar="REASON", help="why it cannot be done as planned")
    add_format_option(parser)


def run(args: argparse.Namespace) -> int:
    reason = squeeze(" ".join(args.message or ()))
    if reason in ("", "REASON"):
        example = quoted("onplan", "stop", "-m", "what stands in the way")
        raise OnplanError(f"give the reason in your own words: {example}")
    with Repository() as repository:
        repository.need_work_tree("stopping a task")
        commits = commits_at_head(repository)
        current = started.started_task(repository, commits.catalog)
        task = require_task(commits.catalog, args.task) if args.task else current
        if not task:
            raise OnplanError("no task is started: name the one to stop (`onplan status` lists them)")
        if not TaskState(task, commits).takes_commits:
            own = commits.commits_of(task)[-1][:10]
            raise OnplanError(
                f"task {task.id} has its commit, {own}. Take that back first: `git reset --soft {own}~` "
                f"if it is the latest and not pushed, else `git revert {own}`."
            )
        commit = record_stop(repository, commits.config, task, reason)
        was_started = current and current.key == task.key
        if was_started:
            started.forget(repository)
    if wants_json(args):
        return print_json(True, task=task.id, commit=commit, reason=reason)
    say(
        f"Stopped task {task.id} in commit {commit[:10]}. Your work is still in the index and on disk.",
        "Push that commit, so that whoever wrote the plan sees the reason. "
        "To get their answer, merge or rebase with `--autostash`, which keeps your work.",
    )
    if was_started:
        say(f"No task is started now. To take it up again: `{onplan_command('start', task.id)}`")
    return 0

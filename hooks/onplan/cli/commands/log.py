"""onplan log"""

import argparse

from onplan.base.encoding import decode
from onplan.base.errors import OnplanError
from onplan.base.shell_words import quoted
from onplan.base.text import did_you_mean
from onplan.cli.console import say
from onplan.cli.current_task import current_task
from onplan.cli.json_output import add_format_option, print_json, wants_json
from onplan.config import Config
from onplan.daily.log import LogFile, columns_to_give, done_values, row_text, task_table, with_row
from onplan.git.index import widening_command
from onplan.git.repository import Repository
from onplan.history.state import TaskState
from onplan.history.task_commits import TaskCommits
from onplan.jobs.cases import commits_at_head
from onplan.log import LogChange, LogVersions, Table, column_name, log_of, new_log
from onplan.plan.model import Task
from onplan.rules.case import git_command


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("task", nargs="?", metavar="TASK", help="the task's id (default: the started task)")
    parser.add_argument(
        "-s", "--set", action="append", default=[], metavar="COLUMN=TEXT", help="fill in a cell; may be repeated"
    )
    add_format_option(parser)


def run(args: argparse.Namespace) -> int:
    with Repository() as repository:
        repository.need_work_tree("adding to the log")
        task_commits = commits_at_head(repository)
        task = current_task(repository, task_commits, args.task)
        config = task_commits.config
        cell = task.log_cell
        log = log_of(task, config, repository.head_tree)
        committed = LogVersions(config, repository.objects).text(log, repository.head_tree)
        file = LogFile(repository, log)
        data = file.read()
        if data is None and committed:
            restore = git_command(["reset" if file.is_outside else "restore"], log)
            raise OnplanError(f"{log} is committed but not on disk: restore it with `{restore}` first")
        is_new = not data
        data = data or new_log(config.log_column, config.required_columns).encode()
        gained = LogChange(committed, decode(data)).gained
        row = None
        has_new_row = any(new.cell(config.log_column) == cell and not new.is_stopped for new in gained)
        wants_a_row = bool(args.set) or not _is_finished_and_logged(task, task_commits)
        if wants_a_row and not has_new_row:
            if not (table := task_table(data, config)):
                raise OnplanError(f"{log} has no table with a {config.log_column} column")
            row = row_text(table, config, cell, _values(table, config, args.set))
            file.write(with_row(data, table, row))
        widen = widening_command(repository, [log]) if file.is_outside else None
    if wants_json(args):
        return print_json(True, task=task.id, path=log, added=row is not None, row=row)
    if row:
        staging = "staged, for a `git commit` that names no paths" if widen else "stage it with the task"
        say(f"Added to {log} ({staging}):", f"  {row}")
    elif not has_new_row:
        say(f"Task {task.id} has its commit and its row already, and a follow-up needs no row.")
    else:
        say(f"{log} already has a new row for {cell}; edit it there.")
    if is_new:
        say("This starts the log. Afterwards, run `onplan init --log` so that two branches' rows never conflict.")
    if widen:
        say(f"The log is outside the sparse checkout. To edit it, first run `{widen}` at the repository's root.")
    return 0


def _is_finished_and_logged(task: Task, commits: TaskCommits) -> bool:
    state = TaskState(task, commits)
    return not state.takes_commits and commits.is_logged(task) and not state.failed_row


def _values(table: Table, config: Config, settings: list[str]) -> dict[str, str]:
    """Return the new row's cells by column: "done" as its result, and whatever --set gives."""
    given = {}
    for setting in settings:
        name, equals, value = setting.partition("=")
        if not equals or column_name(name) not in table.columns:
            hint = did_you_mean(name, table.titles)
            raise OnplanError(f"--set takes COLUMN=TEXT{hint}; the log's columns are {', '.join(table.titles)}")
        given[column_name(name)] = value
    if missing := columns_to_give(config, given):
        raise OnplanError(f"the log requires {', '.join(missing)}: pass --set {quoted(missing[0] + '=TEXT')}")
    return done_values(given)

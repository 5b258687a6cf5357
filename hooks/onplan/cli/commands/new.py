"""onplan new"""

import argparse
import os

from onplan.base.disk import write_file
from onplan.base.encoding import to_git
from onplan.base.errors import OnplanError
from onplan.base.paths import name_of
from onplan.base.shell_words import in_turn, quoted
from onplan.base.text import squeeze
from onplan.cli.console import say
from onplan.config import CONFIG_PATH, Config
from onplan.git.repository import Repository
from onplan.jobs.on_disk import commands_to_commit_plan, config_on_disk, is_taken, log_of_new_plan, place_of_new_plan
from onplan.jobs.staged import index_change
from onplan.plan.template import GOAL_OF_STAGED, GOAL_TO_FILL_IN, PLACEHOLDER, NewPlan

_ACTIONS = ("create", "modify", "delete")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("id", metavar="ID", help="the task's id, which is its path below the plans folder: M1/01-tabs")
    parser.add_argument(
        "-m",
        "--subject",
        action="append",
        default=[],
        metavar="TEXT",
        help="the commit's subject; repeat it for a task of several commits (default: made from the id)",
    )
    parser.add_argument("--branch", metavar="NAME", help="the branch that the task is done on")
    parser.add_argument("--staged", "--from-staged", action="store_true", help="list the files of the staged change")
    for action in _ACTIONS:
        parser.add_argument(
            f"--{action}", action="append", default=[], metavar="PATH", help=f"a file to {action}; may be repeated"
        )


def run(args: argparse.Namespace) -> int:
    with Repository() as repository:
        repository.need_work_tree("writing a plan")
        config = config_on_disk(repository)
        path, task_id = _place(config, args.id)
        if is_taken(repository, path):
            raise OnplanError(f"{path} exists; choose another id")
        files = {}
        for action in _ACTIONS:
            files[action] = [repository.relative(name) or name for name in getattr(args, action)]
        if args.staged:
            _add_staged(repository, config, files)
        log_row = task_id if log_of_new_plan(repository, config, path) else None
        commands = _next_commands(repository, path, task_id)
    is_template = not any(files.values())
    if is_template:
        files["create"].append(PLACEHOLDER)
    goal = GOAL_OF_STAGED if args.staged else GOAL_TO_FILL_IN
    text = NewPlan(task_id, _subjects(args.subject, task_id), args.branch, log_row, files, goal).text
    write_file(repository.path(path), to_git(text))
    to_fill_in = "files, goal, steps and outcomes" if is_template else "goal, steps and outcomes"
    say(f"Wrote {path}. Fill in its {to_fill_in}, then commit it on its own:")
    say(*(f"  {line}" for line in commands))
    return 0


def _subjects(given: list[str], task_id: str) -> list[str]:
    """Return the subjects that were given, or else one that is made from the id."""
    subjects = [squeeze(subject) for subject in given if subject.strip()]
    if len(set(subjects)) < len(subjects):
        raise OnplanError("a subject is given twice; each commit of a task needs its own")
    words = name_of(task_id).lstrip("0123456789-_").replace("-", " ")
    return subjects or [f"{task_id}: {words or 'do the task'}"]


def _next_commands(repository: Repository, path: str, task_id: str) -> list[str]:
    """Return the commands that lint the new plan and commit it."""
    file = os.path.relpath(repository.path(path)).replace(os.sep, "/")
    lint = quoted("onplan", "lint", "--strict", f"./{file}" if file.startswith("-") else file)
    return [lint, *in_turn(*commands_to_commit_plan(repository, path, task_id))]


def _place(config: Config, text: str) -> tuple[str, str]:
    """Return the new plan's path and its task's id, for the id as it was typed."""
    name = text.replace("\\", "/").removesuffix(".md")
    if not name.isprintable() or "#" in name or "`" in name or {"", ".", ".."} & set(name.split("/")):
        raise OnplanError(f"{text!r} cannot be a task's id: use a path below the plans folder, such as M1/01-tabs")
    if place := place_of_new_plan(config, name):
        return place
    raise OnplanError(f"no `plans` pattern of the config would take a plan named {name}.md")


def _add_staged(repository: Repository, config: Config, files: dict[str, list[str]]) -> None:
    """Add the staged files to `files`, each under its action. Plans, the log and the config are left out."""
    changed = index_change(repository, None, amend=False).files.values()
    left_out = (CONFIG_PATH, config.log_path)
    work = [file for file in changed if file.path not in left_out and file.path not in config.plans]
    if not work:
        raise OnplanError("no work is staged, so there are no files to list")
    for file in work:
        files[file.action].append(file.path)

"""Tells how to commit what `init`, `install` or `uninstall` has changed.

Set-up files need no task only in the commit that first adds the config. Later they are work like any other, or any
commit could turn the checks off. So where work needs a task, the steps give these files one.
"""

import os
from collections.abc import Iterator
from itertools import count

from onplan.base.errors import OnplanError
from onplan.base.shell_words import quoted, root_pathspec
from onplan.base.text import first_few
from onplan.config import CONFIG_PATH, Config
from onplan.daily.log import columns_to_give
from onplan.git.checkout import uncommitted_among
from onplan.git.index import WHOLE_INDEX, index_copy, outside_sparse_checkout, reset_paths
from onplan.git.repository import Repository
from onplan.integrations.setup.pre_commit import PRE_COMMIT_CONFIG, PREK_CONFIG
from onplan.jobs.cases import commits_at_head
from onplan.jobs.on_disk import commands_to_commit_plan, is_taken, log_of_new_plan, place_of_new_plan
from onplan.jobs.staged import check_change, index_change
from onplan.judge import Options
from onplan.message import Message

ADOPTION = (
    f"Next: commit {CONFIG_PATH} and any other new or changed file named above, on their own,"
    " and land them before other work."
)
# A `plans` pattern may ask for a folder, or for one file name.
_PLAN_NAMES = ("{}", "{}/plan", "{}/PLAN", "{}/tasks", "{}-plan", "{}-PLAN")


def is_adopting(repository: Repository) -> bool:
    """Return True if the config is written but has not been committed yet."""
    return os.path.exists(repository.path(CONFIG_PATH)) and not repository.head_tree.entry(CONFIG_PATH)


def how_to_commit(repository: Repository, paths: list[str], subject: str = "Set up onplan") -> list[str]:
    """Return the lines that say how to commit these files, so that the commit and the push accept them."""
    if not paths:
        return []
    if is_adopting(repository):
        return [ADOPTION]
    try:
        return list(_steps(repository, paths, subject))
    except OnplanError as error:
        return [
            f"Next: commit {first_few(paths)}, with a plan from `onplan new` if it needs one. First mend this: {error}"
        ]


def _steps(repository: Repository, paths: list[str], subject: str) -> Iterator[str]:
    needs_a_task, also_staged = _try_commit(repository, paths, subject)
    if also_staged:
        yield f"First commit or unstage the other work that is staged: {first_few(also_staged)}."
    if needs_a_task:
        yield "Next: commit these files. Here that takes a task, like any other work, so give them a plan:"
    else:
        yield "Next: commit these files on their own:"
    yield f"  git add -- {quoted(*map(root_pathspec, paths))}"
    if needs_a_task:
        yield from _steps_with_a_plan(repository, paths, subject)
    else:
        yield f"  git commit -m {quoted(subject)}"


def _try_commit(repository: Repository, paths: list[str], subject: str) -> tuple[bool, list[str]]:
    """Return whether a commit of these files alone needs a task of its own, and what else is staged."""
    with index_copy(repository) as aside:
        also_staged = [path for path in index_change(aside, None, amend=False).files if path not in paths]
        reset_paths(aside, repository.head, also_staged)
        aside.git.run(*WHOLE_INDEX, "update-index", "--add", "--remove", "--", *paths)
        report = check_change(aside, index_change(aside, Message(subject), amend=False), Options())
        return not report.ok or any(verdict.tasks for verdict in report.verdicts), also_staged


def _steps_with_a_plan(repository: Repository, paths: list[str], wanted_subject: str) -> Iterator[str]:
    """Yield the steps that write a plan for the staged `paths`, commit it alone, and then commit them as its task."""
    commits = commits_at_head(repository)
    config = commits.config
    for number in count(1):
        subject = wanted_subject + (f", part {number}" if number > 1 else "")
        plan, task_id = _place(config, subject.lower().replace(",", "").replace(" ", "-"))
        if not is_taken(repository, plan) and not commits.catalog.with_subject(subject):
            break
    task = quoted(task_id)
    yield f"  onplan new {task} --staged -m {quoted(subject)}"
    commands = commands_to_commit_plan(repository, plan, task_id)
    if PRE_COMMIT_CONFIG in paths or PREK_CONFIG in paths:
        # pre-commit refuses any commit that leaves out a change to its own config.
        commands = ["git stash", *commands, "git stash pop --index"]
    yield from (f"  {command}" for command in commands)
    if config.plans_from.patterns:
        reviewed = " or ".join(config.plans_from.included)
        yield f"Have that commit land on {reviewed}, since only plans from there count. Then:"
    if log := log_of_new_plan(repository, config, plan):
        if repository.head_tree.entry(log) and uncommitted_among(repository, [log]):
            yield f"Take the uncommitted rows out of {log} for now, since they are another task's. Then:"
        settings = (f" --set {quoted(name + '=TEXT')}" for name in columns_to_give(config, {}))
        yield f"  onplan log {task}{''.join(settings)}"
        if not outside_sparse_checkout(repository, [log]):
            yield f"  git add {quoted(root_pathspec(log))}"
    if config.requires_gate:
        yield f"  onplan gate {task}"
    yield f"  git commit -m {quoted(subject)}"


def _place(config: Config, name: str) -> tuple[str, str]:
    """Return a path that the config takes for a plan with about this name, and its task's id."""
    for form in _PLAN_NAMES:
        if place := place_of_new_plan(config, form.format(name)):
            return place
    raise OnplanError(f"no `plans` pattern of the config would take a plan named {name}.md")

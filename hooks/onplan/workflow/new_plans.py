"""Where a plan that is not written yet would go, which log its task would write to, and how to commit it."""

import os

from onplan.base.paths import project_of
from onplan.base.text import quoted, root_pathspec
from onplan.config import Config
from onplan.git import sparse
from onplan.git.repository import Repository
from onplan.log.location import log_in


def place_of_new_plan(config: Config, name: str) -> tuple[str, str] | None:
    """Return the path of a plan with this name and its task's id, or None if no `plans` pattern would take it."""
    for folder in sorted(config.plan_folders, key=lambda folder: not name.startswith(folder)):
        if config.is_plan_file(path := f"{folder}{name.removeprefix(folder)}.md"):
            return path, name.removeprefix(folder)
    return None


def is_taken(repository: Repository, path: str) -> bool:
    """Return True if there is a file at the path, on disk or outside a sparse checkout."""
    return os.path.lexists(repository.path(path)) or bool(sparse.left_out(repository, [path]))


def log_of_new_plan(repository: Repository, config: Config, plan: str) -> str | None:
    """Return the log that a plan at this path would write to, or None if there is none."""
    log = log_in(project_of(plan), config, lambda path: is_taken(repository, path))
    return log if is_taken(repository, log) else None


def commands_to_commit_plan(repository: Repository, plan: str, task_id: str) -> list[str]:
    """Return the commands that stage a new plan and commit it alone, whatever else is staged."""
    options = ["--sparse"] if sparse.outside(repository, [plan]) else []
    return [
        quoted("git", "add", *options, root_pathspec(plan)),
        quoted("git", "commit", "-m", f"Plan {task_id}", "--", root_pathspec(plan)),
    ]

"""The task that `onplan start` remembers for a worktree: one line, its id."""

from onplan.base.disk import read_if_present, remove_file, write_file
from onplan.base.encoding import from_git, to_git
from onplan.git.repository import Repository
from onplan.plan.model import Task
from onplan.tasks.catalog import Catalog

FILE_NAME = "task"


def started_task(repository: Repository, catalog: Catalog) -> Task | None:
    task_id = from_git(read_if_present(repository.state_file(FILE_NAME)) or b"").strip()
    return next(iter(catalog.by_id(task_id)), None) if task_id else None


def remember(repository: Repository, task: Task) -> None:
    write_file(repository.state_file(FILE_NAME), to_git(task.id + "\n"))


def forget(repository: Repository) -> None:
    remove_file(repository.state_file(FILE_NAME))

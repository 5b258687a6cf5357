"""What `onplan start` remembers for a worktree: the task's id on one line, and a copy of a plan that git lacks."""

from binascii import crc32
from typing import NamedTuple

from onplan.base import signals
from onplan.base.disk import read_if_present, remove_file, write_file
from onplan.base.encoding import from_git, to_git
from onplan.base.errors import OnplanError
from onplan.catalog.catalog import Catalog
from onplan.git.repository import Repository
from onplan.plan.model import Task

FILE_NAME = "task"
_COPY_NAME = "task-plan"  # the fields of a `Copy`, with a NUL between them


class Copy(NamedTuple):
    """A plan as it was when it was started, so that editing the file does not widen it."""

    path: str
    since: str  # HEAD at that time, or empty; no commit up to that one is the plan's
    data: bytes

    def added_to(self, catalog: Catalog) -> Catalog:
        return catalog.with_uncommitted(self.path, f"started {len(self.data)} {crc32(self.data)}", self.data)


def started_copy(repository: Repository) -> Copy | None:
    if (stored := read_if_present(path := repository.state_file(_COPY_NAME))) is None:
        return None
    if stored.count(b"\0") < 2:
        raise OnplanError(f"{path} is damaged: run `onplan start --clear`, then start the plan again")
    name, since, data = stored.split(b"\0", 2)
    return Copy(from_git(name), from_git(since), data)


def started_task(repository: Repository, catalog: Catalog) -> Task | None:
    task_id = from_git(read_if_present(repository.state_file(FILE_NAME)) or b"").strip()
    copy = started_copy(repository) if task_id else None
    own = [task for task in catalog.plan(copy.path).tasks if task.id == task_id] if copy else []
    task = next(iter(own or catalog.by_id(task_id)), None) if task_id else None
    if task:
        catalog.keep_contract(task)
    return task


def remember(repository: Repository, task: Task, copy: Copy | None = None) -> None:
    with signals.held:
        if copy:
            write_file(repository.state_file(_COPY_NAME), to_git(f"{copy.path}\0{copy.since}\0") + copy.data)
        else:
            remove_file(repository.state_file(_COPY_NAME))
        write_file(repository.state_file(FILE_NAME), to_git(task.id + "\n"))


def forget(repository: Repository) -> None:
    for name in (FILE_NAME, _COPY_NAME):
        remove_file(repository.state_file(name))

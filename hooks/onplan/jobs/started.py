"""What `onplan start` remembers for a worktree: which task is started, and a copy of its plan if git lacks that."""

import os
from typing import Protocol

from onplan.base import signals
from onplan.base.disk import read_if_present, remove_file, write_file
from onplan.base.encoding import from_git, to_git
from onplan.base.errors import OnplanError
from onplan.base.shell_words import own_command
from onplan.catalog.catalog import Catalog, UncommittedPlan
from onplan.git.repository import Repository
from onplan.plan.model import Task

# One line: the task's id. Where ids repeat, it goes on with tabs: the plan, and the place among that id's tasks there.
FILE_NAME = "task"
_PLAN_FILE_NAME = "task-plan"  # the path, `since` and data of an `UncommittedPlan`, with a NUL between them
_ENDS_FILE_NAME = "task-ends"  # empty; it is there if that plan `ends_when_done`


class Checkout(Protocol):
    """This worktree, or another one."""

    def state_file(self, name: str) -> str: ...


def started_plan(checkout: Checkout) -> UncommittedPlan | None:
    """Return the copy of the started plan, if that plan was not committed."""
    file = checkout.state_file(_PLAN_FILE_NAME)
    stored = read_if_present(file)
    if stored is None:
        return None
    if stored.count(b"\0") < 2:
        raise OnplanError(f"{file} is damaged: run `{own_command('start', '--clear')}`, then start the plan again")
    path, since, data = stored.split(b"\0", 2)
    ends_when_done = os.path.exists(checkout.state_file(_ENDS_FILE_NAME))
    return UncommittedPlan(from_git(path), from_git(since) or None, data, ends_when_done)


def started_task(checkout: Checkout, catalog: Catalog) -> Task | None:
    """Return the started task as the catalog has it, or None if none is started or the catalog lacks it."""
    line = from_git(read_if_present(checkout.state_file(FILE_NAME)) or b"").strip()
    if not line:
        return None
    task_id, *place = line.split("\t")
    if len(place) == 2 and place[1].isdecimal():
        found = _with_id(task_id, place[0], catalog)[int(place[1]) :]
    else:
        copy = started_plan(checkout)
        found = _with_id(task_id, copy.path, catalog) if copy else []
    return next(iter(found or catalog.by_id(task_id)), None)


def remember(repository: Repository, task: Task, catalog: Catalog, copy: UncommittedPlan | None) -> None:
    """Make the task the started one."""
    line = task.id
    if len(catalog.by_id(task.id)) > 1:
        place = [other.key for other in _with_id(task.id, task.plan, catalog)].index(task.key)
        line += f"\t{task.plan}\t{place}"
    with signals.held:
        remove_file(repository.state_file(_ENDS_FILE_NAME))
        if copy and copy.ends_when_done:
            write_file(repository.state_file(_ENDS_FILE_NAME), b"")
        if copy:
            header = f"{copy.path}\0{copy.since or ''}\0"
            write_file(repository.state_file(_PLAN_FILE_NAME), to_git(header) + copy.data)
        else:
            remove_file(repository.state_file(_PLAN_FILE_NAME))
        write_file(repository.state_file(FILE_NAME), to_git(line + "\n"))


def forget(repository: Repository) -> None:
    """Have no task started."""
    for name in (FILE_NAME, _PLAN_FILE_NAME, _ENDS_FILE_NAME):
        remove_file(repository.state_file(name))


def _with_id(task_id: str, plan: str, catalog: Catalog) -> list[Task]:
    return [task for task in catalog.plan(plan).tasks if task.id == task_id]

"""Finds the task that `onplan start` is given: by its id, or in a plan file that need not be committed."""

import os
from typing import NamedTuple

from onplan.base import limits
from onplan.base.disk import read_file
from onplan.base.errors import OnplanError
from onplan.catalog.catalog import require_task
from onplan.config import is_markdown
from onplan.git.repository import Repository
from onplan.history.commits import TaskCommits
from onplan.jobs.cases import commits_with
from onplan.jobs.started import Copy, started_copy
from onplan.plan.dialects import ADD_A_LIST
from onplan.plan.model import Plan, Task


class Start(NamedTuple):
    task: Task
    commits: TaskCommits
    copy: Copy | None  # of its plan, if that is not committed


def task_to_start(repository: Repository, target: str) -> Start:
    """`FILE#2` is the second task of a file; `FILE` alone, the first that has no commit."""
    file, number = (target, "") if os.path.isfile(target) else target.rpartition("#")[::2]
    kept = started_copy(repository)
    commits = commits_with(repository, kept)
    if not os.path.isfile(file) or (not is_markdown(file) and commits.catalog.by_id(target)):
        if is_markdown(target) and not commits.catalog.by_id(target):
            raise OnplanError(f"cannot read {target}: no such file, and no committed plan has that path")
        task = require_task(commits.catalog, target)
        return Start(task, commits, kept if kept and kept.path == task.plan else None)
    path, copy = repository.relative(file) or os.path.abspath(file).replace(os.sep, "/"), None
    entry = repository.head_tree.entry(path) if commits.config.is_plan_file(path) else None
    if not (entry and entry.is_file):
        copy = Copy(path, repository.head or "", read_file(file, limits.PLAN_BYTES))
        copy = kept if kept and (kept.path, kept.data) == (path, copy.data) else copy
    if copy != kept:
        commits = commits_with(repository, copy)
    return Start(_task_in(commits.catalog.plan(path), number, commits), commits, copy)


def _task_in(plan: Plan, number: str, commits: TaskCommits) -> Task:
    if not plan.tasks:
        problems = (f"{plan.path}:{fault.line}: {fault.message}. {fault.fix}" for fault in plan.faults)
        raise OnplanError(next(problems, f"{plan.path} has no list of the files it changes. {ADD_A_LIST}"))
    tasks = [task for task in plan.tasks if not number or (task.number or "").lower() == number.lower()]
    if not tasks:
        raise OnplanError(f"{plan.path} has no task {number}; `onplan show` lists its tasks")
    return next((task for task in tasks if task.contract.files and not commits.is_done(task)), tasks[0])

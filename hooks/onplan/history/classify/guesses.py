"""Guesses the task of a commit that names none. A guess adds warnings to that commit, and nothing to any other."""

from collections.abc import Iterator

from onplan.change import Change
from onplan.history.classify.identity import Identity, attributions_to
from onplan.history.likeness import covering, may_touch, shared_words, touches
from onplan.history.records import Record
from onplan.history.state import TaskState
from onplan.history.task_commits import TaskCommits
from onplan.plan.model import Task
from onplan.scope.scope import Scope

RECENT_WORK = 20  # work commits
_LOOKED_AT = 3 * RECENT_WORK
_SHARED_WORDS = 0.4


def guess_identity(change: Change, commits: TaskCommits) -> Identity | None:
    """Return the commit as that of an open task which it resembles, else as a follow-up of the last commit's task."""
    if change.message.reverts or change.message.task_ids:
        return None
    latest = list(commits.latest_records(_LOOKED_AT))
    recent = [record for record, distance in latest if distance < RECENT_WORK]
    plans = set().union(*(record.plans for record, _ in latest))
    if scored := list(_resembled_tasks(change, commits, plans, recent)):
        # Among equals, the last plan by name and the first task in it.
        _, task = max(scored, key=lambda pair: (pair[0], pair[1].plan, -pair[1].line))
        return Identity("task", attributions_to([task]))
    last_work = next((record for record in recent if record.is_work), None)
    if not last_work or last_work.kind != "task":
        return None
    followed = covering(commits.tasks_of(last_work.oid), change, commits.catalog)
    return Identity("follow-up", attributions_to(followed[:1])) if followed else None


def _resembled_tasks(
    change: Change, commits: TaskCommits, plans: set[str], recent: list[Record]
) -> Iterator[tuple[float, Task]]:
    """Yield each open task of a live plan that the change resembles, with its score."""
    for plan in plans.intersection(commits.catalog.governing_plans):
        alike = []
        for task in commits.catalog.plan(plan).tasks:
            score = _resemblance(task, change, commits)
            if score and TaskState(task, commits).takes_commits:
                alike.append((score, task))
        if alike and _is_live(plan, commits, recent):
            yield from alike


def _is_live(plan: str, commits: TaskCommits, recent: list[Record]) -> bool:
    """Return True if a recent commit wrote the plan, was for one of its tasks, or seems to have been."""
    if any(plan in record.plans for record in recent):
        return True
    tasks = commits.catalog.plan(plan).tasks
    for record in recent:
        if record.kind == "unplanned":
            change = commits.history.change(record.oid)
            if any(_resemblance(task, change, commits) for task in tasks):
                return True
    return False


def _resemblance(task: Task, change: Change, commits: TaskCommits) -> float:
    """Return the share of words that the two have in common, plus the share of the task's new files that are added.

    It is 0 unless the change has a listed file, and either adds a new one or shares enough words.
    """
    if task.list_is_a_hint or not may_touch(change, task):
        return 0
    words = max(shared_words(change.message.title, text) for text in [task.title, *task.subjects])
    may_create = task.listed_names is None or not task.listed_names.isdisjoint(change.names_of_new_files)
    if words < _SHARED_WORDS and not may_create:
        return 0
    if not touches(change, task, commits.catalog):
        return 0
    to_create = Scope(task, change.before, change.files).to_create
    if created := sum(path in change.files and not change.files[path].old for path in to_create):
        return words + created / len(to_create)
    return words if words >= _SHARED_WORDS else 0

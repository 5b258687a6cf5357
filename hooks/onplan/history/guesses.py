"""Guesses the task of a commit that names none. A guess adds warnings to that commit, and nothing to any other."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from onplan.change import Change
from onplan.history.best_fit import covering, listed_changes
from onplan.history.classified import Activity
from onplan.history.commits import TaskCommits
from onplan.history.likeness import shared_words
from onplan.plan.model import Task
from onplan.scope.scope import Scope

RECENT = 20  # work commits
_LOOKED_AT = 3 * RECENT  # a plan that old is still live if one of the recent commits seems to be its own
_SHARED_WORDS = 0.4


class Guess(NamedTuple):
    task: Task
    is_follow_up: bool


def guess_task(change: Change, commits: TaskCommits) -> Guess | None:
    """An open task of a live plan that the commit resembles; else the last commit's task, if its list covers this."""
    if change.message.reverts or change.message.task_ids:
        return None
    behind = list(work_window(commits, _LOOKED_AT))
    recent = [activity for activity, distance in behind if distance < RECENT]
    live = {plan for activity in recent for plan in activity.plans}
    scored = []
    for plan in {plan for activity, _ in behind for plan in activity.plans}:
        tasks = commits.catalog.plan(plan).tasks
        alike = [
            (score, task)
            for task in tasks
            if (score := _likeness(task, change, commits)) and commits.takes_commits(task)
        ]
        unplanned = (commits.history.change(activity.oid) for activity in recent if activity.kind == "unplanned")
        if alike and (plan in live or any(_likeness(task, other, commits) for other in unplanned for task in tasks)):
            scored += alike
    if scored:
        return Guess(max(scored, key=lambda pair: (pair[0], pair[1].plan, -pair[1].line))[1], False)
    last = next((activity for activity in recent if activity.is_work), None)
    covered = covering(commits.tasks_of(last.oid), change, commits.config) if last and last.kind == "task" else []
    return Guess(covered[0], True) if covered else None


def work_window(commits: TaskCommits, size: int) -> Iterator[tuple[Activity, int]]:
    """The commits below, newest first, each with the number of work commits that came after it."""
    distance = 0
    for activity in islice(commits.activities(), 10 * size):
        if distance >= size:
            return
        yield activity, distance
        distance += activity.is_work


def _likeness(task: Task, change: Change, commits: TaskCommits) -> float:
    """0 unless the commit touches a listed file, and adds one that the task creates or shares enough of its words."""
    if task.dialect.is_hint or not task.dialect.governs:
        return 0
    if not listed_changes(task, change.before, change.files, commits.config):
        return 0
    words = max(shared_words(change.message.title, text) for text in [task.title, *task.subjects])
    to_create = [e.path for e in Scope(task, change.before, change.files).files if e.action == "create" and e.required]
    created = sum(path in change.files and not change.files[path].old for path in to_create)
    return words + (created / len(to_create) if created else 0) if created or words >= _SHARED_WORDS else 0

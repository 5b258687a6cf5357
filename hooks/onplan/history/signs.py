"""Signs that the work on a task is over, though no commit says so. They bear on `status` and the agent hook only."""

from functools import cached_property

from onplan.base.paths import folder_of
from onplan.change import first_of
from onplan.history.commits import TaskCommits
from onplan.history.guesses import RECENT, work_window
from onplan.plan.model import Task
from onplan.scope.scope import Scope

IDLE_COMMITS, IDLE_DAYS = 100, 60


class Signs:
    def __init__(self, commits: TaskCommits) -> None:
        self._commits = commits
        self._tree = commits.history.tree(first_of(commits.parents))

    def why_done(self, task: Task) -> str | None:
        if task.dialect.is_shown_done(task, self._commits.catalog.plans):
            return "its summary is written"
        if self._commits.catalog.plan(task.plan).is_ticked(task) and not self._commits.was_reverted(task):
            return "its boxes are ticked"
        is_half_done = task.takes_several_commits and self._commits.commits_of(task)
        return "its new files exist" if self._has_created_files([task]) and not is_half_done else None

    def is_idle(self, task: Task) -> bool:
        """Work has gone on for long without its plan, or for a while since all the plan's new files were there."""
        if (group := self._group(task.plan)) not in self._last_activity:
            return True
        distance, age = self._last_activity[group]
        if distance and age > IDLE_DAYS * 86_400:
            return True
        return distance >= RECENT and self._has_created_files(self._commits.catalog.plan(task.plan).tasks)

    def _has_created_files(self, tasks: list[Task]) -> bool:
        scopes = (Scope(task, self._tree, None) for task in tasks)
        paths = [e.path for scope in scopes for e in scope.files if e.action == "create" and e.required]
        return bool(paths) and all(map(self._tree.entry, paths))

    def _group(self, plan: str) -> str:
        """The plans of a milestone or a phase wait their turn together. So do one-task plans in the main dialect."""
        folder, tasks = folder_of(plan), self._commits.catalog.plan(plan).tasks
        is_milestone = folder not in self._commits.catalog.index.folders or any(
            t.dialect.has_exact_lists for t in tasks
        )
        return folder if len(tasks) == 1 and is_milestone else plan

    @cached_property
    def _last_activity(self) -> dict[str, tuple[int, int]]:
        """By plan and by folder: how many work commits ago, and how many seconds before the latest commit."""
        found: dict[str, tuple[int, int]] = {}
        window = list(work_window(self._commits, IDLE_COMMITS))
        for activity, distance in window:
            for name in (name for plan in activity.plans for name in (plan, folder_of(plan))):
                found.setdefault(name, (distance, window[0][0].time - activity.time))
        return found

"""Where each task stands, read from history."""

from collections.abc import Collection
from typing import Literal, NamedTuple

from onplan.base.paths import folder_of
from onplan.base.text import natural_order
from onplan.plan.model import Task
from onplan.rules.order import unmet_dependencies
from onplan.tasks.commits import TaskCommits
from onplan.tasks.scope import Scope
from onplan.tasks.stops import standing_stop

State = Literal["done", "under way", "stopped", "open"]


class Standing(NamedTuple):
    task: Task
    state: State
    commits: list[str]
    untouched: list[str]  # required paths that nothing has changed yet
    waits_for: list[str]
    reason: str | None = None  # why it is stopped


class Status:
    def __init__(
        self, task_commits: TaskCommits, branch: str | None, started: Task | None, uncommitted: Collection[str]
    ) -> None:
        self._task_commits = task_commits
        tasks = sorted(task_commits.catalog.tasks(), key=lambda task: (natural_order(task.plan), task.line))
        self.started = started
        self.standings = [
            self._standing(task, uncommitted if started and task.key == started.key else None)
            for task in tasks
            if task.subjects or task.names or task.contract.files  # a task that only verifies leaves no commit
        ]
        self.next = self._next(branch)

    def in_state(self, state: str) -> list[Standing]:
        return [standing for standing in self.standings if standing.state == state]

    def _standing(self, task: Task, uncommitted: Collection[str] | None) -> Standing:
        task_commits, history = self._task_commits, self._task_commits.history
        commits = task_commits.commits_of(task)
        if not task_commits.takes_commits(task):
            return Standing(task, "done", commits, [], [])
        touched = set(uncommitted or ())
        for oid in commits:
            if oid not in history.cut_points:
                touched.update(history.diff(next(iter(history.commit(oid).parents), None), oid))
        scope = Scope(task, history.tree(next(iter(task_commits.parents), None)), touched)
        untouched = [listed.path for listed in scope.files if listed.required and listed.path not in touched]
        is_complete = bool(commits) and not untouched and not uncommitted
        if task.dialect.open_ended and (
            is_complete or task.is_ticked or task.dialect.is_shown_done(task, task_commits.catalog.plans)
        ):
            return Standing(task, "done", commits, untouched, [])
        waits_for = [found.id if found else name for name, _, found in unmet_dependencies(task, task_commits)]
        if not uncommitted and (stop := standing_stop(task, task_commits)):
            return Standing(task, "stopped", commits, untouched, waits_for, stop.reason)
        return Standing(
            task, "under way" if commits or uncommitted is not None else "open", commits, untouched, waits_for
        )

    def _next(self, branch: str | None) -> Task | None:
        """The first task that is ready: one for this branch, else one that follows the latest finished task."""
        ready = [standing.task for standing in self.in_state("open") if not standing.waits_for]
        ready = [task for task in ready if not task.is_ticked] or ready
        worked_on = [standing for standing in self.standings if standing.commits]
        history = self._task_commits.history
        latest = max(worked_on, key=lambda s: max(history.commit(oid).time for oid in s.commits), default=None)
        place = {standing.task.key: n for n, standing in enumerate(self.standings)}

        def distance(task: Task) -> tuple[bool, bool]:
            is_beside = latest and folder_of(task.plan) == folder_of(latest.task.plan)
            is_skipped = latest and latest.task.number and place[task.key] < place[latest.task.key]
            return not (branch and task.branch == branch), bool(not is_beside or is_skipped)

        return min(ready, key=distance, default=None)

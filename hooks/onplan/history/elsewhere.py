"""What is happening to tasks in the repository's other worktrees."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from onplan.change import first_of
from onplan.history.commits import TaskCommits
from onplan.history.state import failed_row, takes_commits
from onplan.history.stops import standing_stop
from onplan.plan.model import Task


class Sighting(NamedTuple):
    """A task that another worktree has started, has committed or has stopped."""

    worktree: str
    state: Literal["under way", "stopped"]
    reason: str | None = None


class OtherWorktree(NamedTuple):
    folder: str
    head: str | None
    started: Task | None


class Elsewhere:
    """Looks at the other worktrees by this one's plans. Nothing is stored, so a removed worktree holds no task."""

    def __init__(self, commits: TaskCommits, others: Sequence[OtherWorktree]) -> None:
        self._here = commits
        self._others = [(other, self._commits_there(other.head)) for other in others]
        self._is_ahead = {other.folder: bool(other.head and not commits.is_ancestor(other.head)) for other in others}

    @property
    def started_plans(self) -> list[Task]:
        """The tasks that are started elsewhere from plans which this worktree does not have."""
        tasks = (other.started for other, _ in self._others)
        return [task for task in tasks if task and task.plan not in self._here.catalog.plans]

    def sighting(self, task: Task) -> Sighting | None:
        """Return where else the task is being worked on or, failing that, where it was stopped."""
        found = [sighting for other, there in self._others if (sighting := self._sighting(task, other, there))]
        return min(found, key=lambda sighting: sighting.state == "stopped", default=None)

    def _commits_there(self, head: str | None) -> TaskCommits:
        self._here.history.load(first_of(self._here.parents), [head] if head else [])
        return TaskCommits(self._here.records, self._here.catalog, [head] if head else [])

    def _sighting(self, task: Task, other: OtherWorktree, there: TaskCommits) -> Sighting | None:
        """Only what this worktree lacks counts: work that both have may since have been reverted here."""
        if other.started and other.started.key == task.key and takes_commits(task, there):
            return Sighting(other.folder, "under way")
        if not self._is_ahead[other.folder]:
            return None
        if (stop := standing_stop(task, there)) and not self._here.is_ancestor(stop.commit):
            return Sighting(other.folder, "stopped", stop.reason)
        if all(map(self._here.is_ancestor, there.commits_of(task))):
            return None
        if failed_row(task, there):
            return Sighting(other.folder, "stopped", "its row says that it failed")
        return Sighting(other.folder, "under way", "committed there, and not merged here")

"""Whether a task's plan has been left behind. This bears on `status` and the agent hook, and on no verdict."""

from functools import cached_property
from typing import NamedTuple

from onplan.base.paths import folder_of
from onplan.change import first_of
from onplan.history.classify.guesses import RECENT_WORK
from onplan.history.commits import TaskCommits
from onplan.history.records import Record
from onplan.history.state import new_files_exist
from onplan.plan.model import Task

IDLE_COMMITS, IDLE_DAYS = 100, 60
_DAY = 86_400  # seconds


class _LastWork(NamedTuple):
    work_commits_ago: int
    seconds_ago: int  # before the latest commit


class IdlePlans:
    def __init__(self, commits: TaskCommits) -> None:
        self._commits = commits
        self._catalog = commits.catalog

    def is_idle(self, task: Task) -> bool:
        """Return True if work has long gone on without the task's plan, or for a while since its new files exist."""
        last = self._last_work.get(self._group(task.plan))
        if not last:
            return not self._is_cut_short
        if last.work_commits_ago and last.seconds_ago > IDLE_DAYS * _DAY:
            return True
        if last.work_commits_ago < RECENT_WORK:
            return False
        tree = self._commits.history.tree(first_of(self._commits.parents))
        return new_files_exist(self._catalog.plan(task.plan).tasks, tree)

    def _group(self, plan: str) -> str:
        """Return the plan's folder if the plans there wait their turn together, and else the plan itself.

        One-task plans do that in the folder of a milestone or a phase, and anywhere in the main dialect.
        """
        folder, tasks = folder_of(plan), self._catalog.plan(plan).tasks
        if len(tasks) != 1:
            return plan
        is_milestone = folder not in self._catalog.index.folders
        return folder if is_milestone or tasks[0].dialect.has_exact_lists else plan

    @cached_property
    def _latest(self) -> list[tuple[Record, int]]:
        """The latest commits, each with how many work commits have come since."""
        return list(self._commits.latest_records(IDLE_COMMITS))

    @cached_property
    def _is_cut_short(self) -> bool:
        """Whether a shallow clone shows too few commits to tell that a plan has been left behind."""
        return bool(self._commits.history.cut_points) and all(since < IDLE_COMMITS - 1 for _, since in self._latest)

    @cached_property
    def _last_work(self) -> dict[str, _LastWork]:
        """When each plan, and each folder of plans, was last written or worked on."""
        found: dict[str, _LastWork] = {}
        for record, distance in self._latest:
            last = _LastWork(distance, self._latest[0][0].time - record.time)
            for plan in record.plans:
                found.setdefault(plan, last)
                found.setdefault(folder_of(plan), last)
        return found

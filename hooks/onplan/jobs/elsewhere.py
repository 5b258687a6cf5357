"""Which tasks are taken elsewhere in this clone: in another worktree, or by a commit on another local branch."""

from functools import cached_property
from typing import Literal, NamedTuple

from onplan.base.errors import OnplanError
from onplan.catalog.catalog import Catalog
from onplan.change import first_of
from onplan.git.checkout import Worktree, other_worktrees
from onplan.git.repository import Repository
from onplan.history.state import TaskState
from onplan.history.task_commits import TaskCommits
from onplan.jobs.started import started_plan, started_task
from onplan.plan.model import Task
from onplan.verdict import TaskKey

_MOST_COMMITS = 200  # the latest of one branch


def place_in_words(worktree: str | None, branch: str | None) -> str:
    if worktree:
        return f"in {worktree}"
    return f"on the branch {branch}" if branch else ""


class WorkElsewhere(NamedTuple):
    """A task that has been started, committed or stopped in another worktree, or else on another branch."""

    worktree: str | None
    branch: str | None
    state: Literal["under way", "stopped"]
    reason: str | None = None

    @property
    def where(self) -> str:
        return place_in_words(self.worktree, self.branch)


class _Other(NamedTuple):
    folder: str | None
    branch: str | None  # only if no worktree has it
    started: Task | None
    commits: TaskCommits  # at its tip
    is_ahead: bool  # it has a commit that this worktree lacks


class Elsewhere:
    """Looks at the others by this worktree's plans. Nothing is stored, so to remove one of them frees its tasks."""

    def __init__(self, repository: Repository, commits: TaskCommits) -> None:
        self._repository = repository
        self._here = commits
        self._worktrees = other_worktrees(repository)
        self._others = []
        for worktree in self._worktrees:
            there = self._commits_at(worktree.head)
            is_ahead = not all(map(commits.is_ancestor, there.parents))
            self._others.append(_Other(worktree.folder, None, _started_in(worktree, commits.catalog), there, is_ahead))

    def _commits_at(self, tip: str | None) -> TaskCommits:
        here = self._here
        tips = [tip] if tip else []
        here.history.load(first_of(here.parents), tips)
        return TaskCommits(here.records, here.catalog, tips)

    @cached_property
    def _branches_by_task(self) -> dict[TaskKey, list[_Other]]:
        """The branches that have a commit of each task which this one lacks. Most branches are asked about no task."""
        here, head = self._here, first_of(self._here.parents)
        checked_out = {self._repository.branch, *(worktree.branch for worktree in self._worktrees)}
        tips = {name: tip for name, tip in self._repository.branches(None).items() if name not in checked_out}
        if not tips or not head:
            return {}
        unmerged = self._repository.git.rows(
            "for-each-ref", "--format=%(objectname)", f"--no-merged={head}", "refs/heads"
        )
        found: dict[TaskKey, list[_Other]] = {}
        for name, tip in tips.items():
            if tip not in unmerged:
                continue
            other = _Other(None, name, None, self._commits_at(tip), is_ahead=True)
            oids = here.history.only_in(tip, head)[-_MOST_COMMITS:]
            for key in {task.key for oid in oids for task in here.tasks_of(oid)}:
                found.setdefault(key, []).append(other)
        return found

    @property
    def started_from_unknown_plans(self) -> list[Task]:
        """The tasks that are started elsewhere from plans which this worktree does not have."""
        tasks = (other.started for other in self._others)
        return [task for task in tasks if task and task.plan not in self._here.catalog.plans]

    def work_on(self, task: Task) -> WorkElsewhere | None:
        """Return where else the task is being worked on or, failing that, where it was stopped."""
        branches = self._branches_by_task.get(task.key, [])
        if branches and self._here.was_reverted(task):
            branches = []  # such a branch has landed as a squash or a copy, and is only left over
        found = [self._work_in(other, task) for other in (*self._others, *branches)]
        return min(filter(None, found), key=lambda work: work.state == "stopped", default=None)

    def has_left_it_behind(self, started: Task) -> bool:
        """Return True if the started task was done on a branch that this worktree has since left."""
        work = self.work_on(started)
        return bool(work and work.branch and work.state == "under way") and not self._here.has_commit(started)

    def _work_in(self, other: _Other, task: Task) -> WorkElsewhere | None:
        """Return what has been done on the task there. Work that this worktree has too does not count."""
        state = TaskState(task, other.commits)
        work = WorkElsewhere(other.folder, other.branch, "under way")
        if other.started and other.started.key == task.key and state.takes_commits:
            return work
        if not other.is_ahead:
            return None
        stop = state.stop
        if stop and not self._here.is_ancestor(stop.commit):
            return work._replace(state="stopped", reason=stop.reason)
        if all(map(self._here.is_ancestor, other.commits.commits_of(task))):
            return None  # it may since have been reverted here
        if state.failed_row:
            return work._replace(state="stopped", reason="its row says that it failed")
        return work._replace(reason="committed there, and not merged here")


def start_applies(repository: Repository, started: Task, commits: TaskCommits) -> bool:
    """Return True if the work in this worktree is the started task's. Not once it is done on a branch left behind."""
    if not TaskState(started, commits).start_applies_on(repository.branch):
        return False
    return not is_done_and_left(repository, started, commits)


def is_done_and_left(repository: Repository, started: Task, commits: TaskCommits) -> bool:
    """Return True if the started task has its commit on another branch, and takes no more."""
    return not started.is_open_ended and Elsewhere(repository, commits).has_left_it_behind(started)


def _started_in(worktree: Worktree, catalog: Catalog) -> Task | None:
    try:
        copy = started_plan(worktree)
        return started_task(worktree, catalog.with_uncommitted(copy) if copy else catalog)
    except OnplanError:  # a damaged file there is for that worktree to report
        return None

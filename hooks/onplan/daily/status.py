"""`onplan status`: where every task stands, here and in the other worktrees, and which ones can begin."""

from typing import Literal, NamedTuple

from onplan.base.errors import OnplanError
from onplan.base.paths import folder_of, is_archived
from onplan.base.text import natural_order
from onplan.catalog.catalog import Catalog
from onplan.change import first_of
from onplan.daily.standing import Standing, Standings, State
from onplan.git.checkout import Worktree, other_worktrees, uncommitted_paths
from onplan.git.repository import Repository
from onplan.history.state import TaskState
from onplan.history.task_commits import TaskCommits
from onplan.jobs.cases import commits_at_head
from onplan.jobs.started import started_plan, started_task, task_started_in
from onplan.plan.model import Task
from onplan.scope.scope import Scope
from onplan.scope.sharing import ListedPaths


def survey(repository: Repository) -> "Status":
    """Return the status of the tasks at HEAD."""
    return Status(repository, commits_at_head(repository))


class Status:
    """Every task's standing, in the plans' order. `next` is the task to offer, and `ready` all that can run at once."""

    def __init__(self, repository: Repository, commits: TaskCommits) -> None:
        self.commits = commits
        self.started = started_task(repository, commits.catalog)
        self.elsewhere = OtherWorktrees(repository, commits)
        self._branch = repository.branch
        tasks = list(filter(_can_have_a_commit, commits.catalog.tasks()))
        tasks.sort(key=lambda task: (natural_order(task.plan), task.line))
        here = Standings(commits, self.started, uncommitted_paths(repository) if self.started else ())
        self.standings = _without_waits_for_done([self._with_other_worktrees(here.of(task)) for task in tasks])
        offered = self._offered()
        self.next = offered[0] if offered else None
        self.ready = self._sharing_no_file(offered)

    def in_state(self, state: State) -> list[Standing]:
        return [standing for standing in self.standings if standing.state == state]

    @property
    def to_resume(self) -> list[Task]:
        """The task that is started here, if it is unfinished and may be done on this branch."""
        own = (standing.task for standing in self.in_state("under way") if self._is_started(standing.task))
        return list(own) if self.started_task_applies else []

    @property
    def started_task_applies(self) -> bool:
        """Whether a task is started here, and commits that name no task are checked as its own."""
        return bool(self.started and TaskState(self.started, self.commits).start_applies_on(self._branch))

    def _is_started(self, task: Task) -> bool:
        return bool(self.started and self.started.key == task.key)

    def _with_other_worktrees(self, standing: Standing) -> Standing:
        work = None if standing.state == "done" else self.elsewhere.work_on(standing.task)
        if not work or (work.state == "stopped" and self._is_started(standing.task)):
            return standing
        return standing._replace(state=work.state, reason=work.reason, worktree=work.worktree)

    def _offered(self) -> list[Task]:
        """Return the open tasks that wait for none: first those for this branch, then those after the latest work."""
        free = [standing.task for standing in self.in_state("open") if not standing.unmet]
        free = [task for task in free if task.governs and not is_archived(task.plan)]
        latest = self._last_worked_on()
        place = {standing.task.key: n for n, standing in enumerate(self.standings)}

        def follows_latest(task: Task) -> bool:
            if not latest or folder_of(task.plan) != folder_of(latest.plan):
                return False
            was_skipped = latest.number and place[task.key] < place[latest.key]
            return not was_skipped

        branch = self._branch
        return sorted(free, key=lambda task: (not branch or task.branch != branch, not follows_latest(task)))

    def _sharing_no_file(self, offered: list[Task]) -> list[Task]:
        """Return the tasks that share no file with one that is under way, or with an earlier one that is returned."""
        tree = self.commits.tree
        taken = ListedPaths(self.commits.catalog.is_log)
        under_way = [standing.task for standing in self.in_state("under way")]
        for task in under_way + self.elsewhere.started_from_unknown_plans:
            taken.add(Scope(task, tree, None))
        ready = []
        for task in offered:
            scope = Scope(task, tree, None)
            if not taken.shared_with(scope):
                taken.add(scope)
                ready.append(task)
        return ready

    def _last_worked_on(self) -> Task | None:
        def time_of_last_commit(standing: Standing) -> int:
            return max(self.commits.history.commit(oid).time for oid in standing.commits)

        worked_on = [standing for standing in self.standings if standing.commits]
        return max(worked_on, key=time_of_last_commit).task if worked_on else None


def _can_have_a_commit(task: Task) -> bool:
    """Return True if a commit could be tied to the task: by its subject, by its name or by its files.

    Unlike `done`, which asks whether a task needs a commit, this takes a named task that plans no files.
    """
    return bool(task.subjects or task.names or task.contract.files)


def _without_waits_for_done(standings: list[Standing]) -> list[Standing]:
    """Return the standings with no wait for a task that is shown as done, even if only a sign or a guess says so."""
    done = {standing.task.key for standing in standings if standing.state == "done"}
    found = []
    for standing in standings:
        unmet = [needed for needed in standing.unmet if not needed.task or needed.task.key not in done]
        found.append(standing._replace(unmet=unmet))
    return found


class WorkElsewhere(NamedTuple):
    """A task that another worktree has started, has committed or has stopped."""

    worktree: str
    state: Literal["under way", "stopped"]
    reason: str | None = None


class _Other(NamedTuple):
    folder: str
    started: Task | None
    commits: TaskCommits  # at its HEAD
    is_ahead: bool  # it has a commit that this worktree lacks


class OtherWorktrees:
    """Looks at the other worktrees by this one's plans. Nothing is stored, so a removed worktree holds no task."""

    def __init__(self, repository: Repository, commits: TaskCommits) -> None:
        self._here = commits
        self._others = []
        for worktree in other_worktrees(repository):
            heads = [worktree.head] if worktree.head else []
            commits.history.load(first_of(commits.parents), heads)
            there = TaskCommits(commits.records, commits.catalog, heads)
            is_ahead = not all(map(commits.is_ancestor, heads))
            self._others.append(_Other(worktree.folder, _started_in(worktree, commits.catalog), there, is_ahead))

    @property
    def started_from_unknown_plans(self) -> list[Task]:
        """The tasks that are started elsewhere from plans which this worktree does not have."""
        tasks = (other.started for other in self._others)
        return [task for task in tasks if task and task.plan not in self._here.catalog.plans]

    def work_on(self, task: Task) -> WorkElsewhere | None:
        """Return where else the task is being worked on or, failing that, where it was stopped."""
        found = [self._work_in(other, task) for other in self._others]
        return min(filter(None, found), key=lambda work: work.state == "stopped", default=None)

    def _work_in(self, other: _Other, task: Task) -> WorkElsewhere | None:
        """Return what another worktree has done on the task. Work that this one has too does not count."""
        state = TaskState(task, other.commits)
        if other.started and other.started.key == task.key and state.takes_commits:
            return WorkElsewhere(other.folder, "under way")
        if not other.is_ahead:
            return None
        stop = state.stop
        if stop and not self._here.is_ancestor(stop.commit):
            return WorkElsewhere(other.folder, "stopped", stop.reason)
        if all(map(self._here.is_ancestor, other.commits.commits_of(task))):
            return None  # it may since have been reverted here
        if state.failed_row:
            return WorkElsewhere(other.folder, "stopped", "its row says that it failed")
        return WorkElsewhere(other.folder, "under way", "committed there, and not merged here")


def _started_in(worktree: Worktree, catalog: Catalog) -> Task | None:
    try:
        copy = started_plan(worktree)
        return task_started_in(worktree, catalog.with_uncommitted(copy) if copy else catalog)
    except OnplanError:  # a damaged file there is for that worktree to report
        return None

"""`onplan status`: where every task stands, here and in the other worktrees, and which ones can begin."""

from collections.abc import Collection, Sequence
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


class WorkElsewhere(NamedTuple):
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

    def sighting(self, task: Task) -> WorkElsewhere | None:
        """Return where else the task is being worked on or, failing that, where it was stopped."""
        found = [sighting for other, there in self._others if (sighting := self._sighting(task, other, there))]
        return min(found, key=lambda sighting: sighting.state == "stopped", default=None)

    def _commits_there(self, head: str | None) -> TaskCommits:
        self._here.history.load(first_of(self._here.parents), [head] if head else [])
        return TaskCommits(self._here.records, self._here.catalog, [head] if head else [])

    def _sighting(self, task: Task, other: OtherWorktree, there: TaskCommits) -> WorkElsewhere | None:
        """Only what this worktree lacks counts: work that both have may since have been reverted here."""
        if other.started and other.started.key == task.key and TaskState(task, there).takes_commits:
            return WorkElsewhere(other.folder, "under way")
        if not self._is_ahead[other.folder]:
            return None
        if (stop := TaskState(task, there).stop) and not self._here.is_ancestor(stop.commit):
            return WorkElsewhere(other.folder, "stopped", stop.reason)
        if all(map(self._here.is_ancestor, there.commits_of(task))):
            return None
        if TaskState(task, there).failed_row:
            return WorkElsewhere(other.folder, "stopped", "its row says that it failed")
        return WorkElsewhere(other.folder, "under way", "committed there, and not merged here")


class Status:
    """Every task's standing, in the plans' order. `uncommitted` holds the paths changed for the started task."""

    def __init__(
        self,
        commits: TaskCommits,
        branch: str | None,
        started: Task | None,
        uncommitted: Collection[str],
        elsewhere: Elsewhere,
    ) -> None:
        self.commits = commits
        self.started = started
        self.elsewhere = elsewhere
        self._branch = branch
        tasks = sorted(filter(_leaves_a_commit, commits.catalog.tasks()), key=lambda t: (natural_order(t.plan), t.line))
        here = map(Standings(commits, started, uncommitted).of, tasks)
        self.standings = _without_waits_for_done(list(map(self._with_other_worktrees, here)))
        offered = self._offered()
        self.next = next(iter(offered), None)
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
        sighting = None if standing.state == "done" else self.elsewhere.sighting(standing.task)
        if not sighting or (sighting.state == "stopped" and self._is_started(standing.task)):
            return standing
        return standing._replace(state=sighting.state, reason=sighting.reason, worktree=sighting.worktree)

    def _offered(self) -> list[Task]:
        """Return the open tasks that wait for none: first those for this branch, then those after the latest work."""
        free = [standing.task for standing in self.in_state("open") if not standing.unmet]
        free = [task for task in free if task.governs and not is_archived(task.plan)]
        latest, branch = self._last_worked_on(), self._branch
        place = {standing.task.key: n for n, standing in enumerate(self.standings)}

        def follows_latest(task: Task) -> bool:
            if not latest or folder_of(task.plan) != folder_of(latest.plan):
                return False
            was_skipped = latest.number and place[task.key] < place[latest.key]
            return not was_skipped

        return sorted(free, key=lambda task: (not branch or task.branch != branch, not follows_latest(task)))

    def _sharing_no_file(self, offered: list[Task]) -> list[Task]:
        """Return the tasks that share no file with one that is under way, or with an earlier one that is returned."""
        tree = self.commits.tree
        taken = ListedPaths(self.commits.catalog.is_log)
        for task in [*(standing.task for standing in self.in_state("under way")), *self.elsewhere.started_plans]:
            taken.add(Scope(task, tree, None))
        ready = []
        for scope in (Scope(task, tree, None) for task in offered):
            if not taken.shared_with(scope):
                taken.add(scope)
                ready.append(scope.task)
        return ready

    def _last_worked_on(self) -> Task | None:
        def time_of_last_commit(standing: Standing) -> int:
            return max(self.commits.history.commit(oid).time for oid in standing.commits)

        worked_on = [standing for standing in self.standings if standing.commits]
        return max(worked_on, key=time_of_last_commit).task if worked_on else None


def _leaves_a_commit(task: Task) -> bool:
    """Return True if a commit could be tied to the task: by its subject, by its name or by its files."""
    return bool(task.subjects or task.names or task.contract.files)


def _without_waits_for_done(standings: list[Standing]) -> list[Standing]:
    """A task does not wait for one that is shown as done, even if only a sign or a guess says so."""
    done = {standing.task.key for standing in standings if standing.state == "done"}
    return [
        standing._replace(unmet=[needed for needed in standing.unmet if not needed.task or needed.task.key not in done])
        for standing in standings
    ]


def survey(repository: Repository) -> Status:
    commits = commits_at_head(repository)
    started = started_task(repository, commits.catalog)
    uncommitted = uncommitted_paths(repository) if started else ()
    return Status(commits, repository.branch, started, uncommitted, look_elsewhere(repository, commits))


def look_elsewhere(repository: Repository, commits: TaskCommits) -> Elsewhere:
    others = other_worktrees(repository)
    return Elsewhere(
        commits, [OtherWorktree(one.folder, one.head, _started_in(one, commits.catalog)) for one in others]
    )


def _started_in(worktree: Worktree, catalog: Catalog) -> Task | None:
    try:
        copy = started_plan(worktree)
        return task_started_in(worktree, catalog.with_uncommitted(copy) if copy else catalog)
    except OnplanError:  # a damaged file there is for that worktree to report
        return None

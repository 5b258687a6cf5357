"""`onplan status`: where every task stands, and which ones can begin."""

from collections.abc import Collection

from onplan.base.paths import folder_of, is_archived
from onplan.base.text import natural_order
from onplan.change import first_of
from onplan.history.commits import TaskCommits
from onplan.history.elsewhere import Elsewhere
from onplan.history.standing import Standing, Standings, State
from onplan.history.state import started_task_applies
from onplan.plan.model import Task
from onplan.scope.scope import Scope
from onplan.scope.sharing import ListedPaths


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
        return bool(self.started and started_task_applies(self.started, self._branch, self.commits))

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
        free = [task for task in free if task.dialect.governs and not is_archived(task.plan)]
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
        tree = self.commits.history.tree(first_of(self.commits.parents))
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

"""`onplan status`: where every task stands, and which one comes next."""

from collections.abc import Collection

from onplan.base.paths import folder_of, is_archived
from onplan.base.text import natural_order
from onplan.history.commits import TaskCommits
from onplan.history.standing import Standing, Standings, State
from onplan.plan.model import Task


class Status:
    """Every task's standing, in the plans' order. `uncommitted` holds the paths changed for the started task."""

    def __init__(
        self, commits: TaskCommits, branch: str | None, started: Task | None, uncommitted: Collection[str]
    ) -> None:
        self._commits = commits
        self.started = started
        tasks = sorted(filter(_leaves_a_commit, commits.catalog.tasks()), key=lambda t: (natural_order(t.plan), t.line))
        self.standings = _without_waits_for_done(list(map(Standings(commits, started, uncommitted).of, tasks)))
        self.next = self._next(branch)

    def in_state(self, state: State) -> list[Standing]:
        return [standing for standing in self.standings if standing.state == state]

    def _next(self, branch: str | None) -> Task | None:
        """Return the first task that is ready: one for this branch, else one that follows the latest work."""
        ready = [standing.task for standing in self.in_state("open") if not standing.unmet]
        ready = [task for task in ready if task.dialect.governs and not is_archived(task.plan)]
        latest = self._last_worked_on()
        place = {standing.task.key: n for n, standing in enumerate(self.standings)}

        def follows_latest(task: Task) -> bool:
            if not latest or folder_of(task.plan) != folder_of(latest.plan):
                return False
            was_skipped = latest.number and place[task.key] < place[latest.key]
            return not was_skipped

        return max(ready, key=lambda task: (bool(branch) and task.branch == branch, follows_latest(task)), default=None)

    def _last_worked_on(self) -> Task | None:
        def time_of_last_commit(standing: Standing) -> int:
            return max(self._commits.history.commit(oid).time for oid in standing.commits)

        worked_on = [standing for standing in self.standings if standing.commits]
        return max(worked_on, key=time_of_last_commit).task if worked_on else None


def _leaves_a_commit(task: Task) -> bool:
    """Return False for a task that only verifies."""
    return bool(task.subjects or task.names or task.contract.files)


def _without_waits_for_done(standings: list[Standing]) -> list[Standing]:
    """A task does not wait for one that is shown as done, even if only a sign or a guess says so."""
    done = {standing.task.key for standing in standings if standing.state == "done"}
    return [
        standing._replace(unmet=[needed for needed in standing.unmet if not needed.task or needed.task.key not in done])
        for standing in standings
    ]

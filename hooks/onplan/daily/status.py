"""`onplan status`: where every task stands, here and elsewhere in this clone, and which ones can begin."""

from onplan.base.paths import folder_of, is_archived
from onplan.base.progress import counting
from onplan.base.text import natural_order
from onplan.daily.standing import Standing, Standings, State
from onplan.git.checkout import uncommitted
from onplan.git.repository import Repository
from onplan.history.state import TaskState
from onplan.history.task_commits import TaskCommits
from onplan.jobs.cases import commits_at_head
from onplan.jobs.elsewhere import Elsewhere
from onplan.jobs.started import started_task
from onplan.plan.model import Task
from onplan.scope.scope import Scope
from onplan.scope.sharing import ListedPaths

_MOST_LISTED = 40
# For a count of the state "done", where nobody has asked `onplan done` about each task.
DONE_OR_SO = "done or looking finished"


def survey(repository: Repository) -> "Status":
    """Return the status of the tasks at HEAD."""
    return Status(repository, commits_at_head(repository))


class Status:
    """Every task's standing, in the plans' order. `next` is the task to offer, and `ready` all that can run at once."""

    def __init__(self, repository: Repository, commits: TaskCommits) -> None:
        self.commits = commits
        self.started = started_task(repository, commits.catalog)
        self.elsewhere = Elsewhere(repository, commits)
        self._branch = repository.branch
        tasks = list(filter(_can_have_a_commit, commits.catalog.tasks()))
        tasks.sort(key=lambda task: (natural_order(task.plan), task.line))
        changed = (
            uncommitted(repository).for_task(Scope(self.started, commits.tree, None).entry_for) if self.started else ()
        )
        here = Standings(commits, self.started, changed)
        standings = map(here.of, counting("Looking at tasks", tasks, len(tasks)))
        self.standings = _without_waits_for_done(list(map(self._with_work_elsewhere, standings)))
        offered = self._offered()
        self.next = offered[0] if offered else None
        self.ready = self._sharing_no_file(offered)

    def in_state(self, state: State) -> list[Standing]:
        return [standing for standing in self.standings if standing.state == state]

    def at_hand(self) -> list[Standing]:
        """Return the tasks to list: all of a few or, of many, those under way or stopped and the next one's plan."""
        if len(self.standings) <= _MOST_LISTED:
            return self.standings
        plan = self.next.plan if self.next else None
        at_hand = [one for one in self.standings if one.state in ("under way", "stopped") or one.task.plan == plan]
        return at_hand[:_MOST_LISTED]

    @property
    def to_resume(self) -> list[Task]:
        """The task that is started here, if it is unfinished and may be done on this branch."""
        own = (standing.task for standing in self.in_state("under way") if self._is_started(standing.task))
        return [task for task in own if self.started_task_applies and not self.elsewhere.has_left_it_behind(task)]

    @property
    def started_task_applies(self) -> bool:
        """Whether a task is started here, and commits that name no task are checked as its own."""
        return bool(self.started and TaskState(self.started, self.commits).start_applies_on(self._branch))

    def _is_started(self, task: Task) -> bool:
        return bool(self.started and self.started.key == task.key)

    def _with_work_elsewhere(self, standing: Standing) -> Standing:
        work = None if standing.state == "done" else self.elsewhere.work_on(standing.task)
        if not work or (work.state == "stopped" and self._is_started(standing.task)):
            return standing
        return standing._replace(state=work.state, reason=work.reason, worktree=work.worktree, branch=work.branch)

    def _offered(self) -> list[Task]:
        """Return the open tasks that wait for none: first those for this branch, then those after the latest work."""
        first_boxes = self._first_boxes()
        free = [
            standing.task
            for standing in self.standings
            if not standing.unmet and (standing.task in first_boxes if standing.task.box else standing.state == "open")
        ]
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

    def _first_boxes(self) -> set[Task]:
        """Return each spec's first unfinished box that is not optional, unless someone has it or it is stopped."""
        first: dict[str, Standing] = {}
        for standing in self.standings:
            if standing.task.box and standing.state != "done" and not standing.task.is_optional:
                first.setdefault(standing.task.plan, standing)
        untaken = (one for one in first.values() if not (one.where or self._is_started(one.task)))
        return {standing.task for standing in untaken if standing.state in ("open", "under way")}

    def _sharing_no_file(self, offered: list[Task]) -> list[Task]:
        """Return the tasks that share no file with one that is under way, or with an earlier one that is returned."""
        tree = self.commits.tree
        taken = ListedPaths(self.commits.catalog.is_log)
        under_way = [standing.task for standing in self.in_state("under way") if not standing.task.box]
        for task in under_way + self.elsewhere.started_from_unknown_plans:
            taken.add(Scope(task, tree, None))
        ready = []
        for task in offered:
            scope = Scope(task, tree, None)
            if task.box:  # its paths are too loose a sign
                ready.append(task)
            elif not taken.shared_with(scope):
                taken.add(scope)
                ready.append(task)
        return ready

    def _last_worked_on(self) -> Task | None:
        def time_of_last_commit(standing: Standing) -> int:
            return max(self.commits.records.of(oid).time for oid in standing.commits)

        worked_on = [standing for standing in self.standings if standing.commits]
        return max(worked_on, key=time_of_last_commit).task if worked_on else None


def _can_have_a_commit(task: Task) -> bool:
    """Return True if a commit could be tied to the task: by its subject, by its name or by its files.

    Unlike `done`, which asks whether a task needs a commit, this takes a named task that plans no files.
    """
    return bool(task.subjects or task.names or task.box or task.contract.files)


def _without_waits_for_done(standings: list[Standing]) -> list[Standing]:
    """Return the standings with no wait for a task that is shown as done, even if only a sign or a guess says so."""
    done = {standing.task.key for standing in standings if standing.state == "done"}
    found = []
    for standing in standings:
        unmet = [needed for needed in standing.unmet if not needed.task or needed.task.key not in done]
        found.append(standing._replace(unmet=unmet))
    return found

"""The one word that `status` gives each task, such as "done" or "idle".

To what `TaskState` knows, it adds the commits that are a task's at a guess, and the plans that work has left behind.
This bears on `status` and the agent hook, and on no verdict.
"""

from collections.abc import Collection, Sequence
from functools import cache, cached_property
from typing import Literal, NamedTuple

from onplan.base.paths import folder_of, is_single_path
from onplan.history.classify.guesses import RECENT_WORK
from onplan.history.records import Record, current_tasks
from onplan.history.state import Dependency, TaskState, new_files_exist
from onplan.history.task_commits import TaskCommits
from onplan.jobs.elsewhere import place_in_words
from onplan.plan.model import Task
from onplan.scope.scope import Scope
from onplan.verdict import TaskKey

State = Literal["done", "under way", "stopped", "idle", "open"]
_GUESSED_COMMITS = 2_000  # the latest; a task from before those is idle
_IDLE_COMMITS = 100  # of work on other plans, after which a plan is left behind
_IDLE_SECONDS = 60 * 86_400


class Standing(NamedTuple):
    """Where one task stands."""

    task: Task
    state: State
    commits: list[str]
    untouched: Sequence[str] = ()  # required paths that nothing has changed yet
    unmet: Sequence[Dependency] = ()
    reason: str | None = None  # why it is stopped, or why it is taken to be done
    missing: Sequence[str] = ()  # of a task that is only marked finished: the required files with no sign of its work
    worktree: str | None = None  # the other worktree in which it is under way or was stopped
    branch: str | None = None  # or the other branch, which no worktree has

    @property
    def waits_for(self) -> list[str]:
        """The ids of the tasks that must come first."""
        return [dependency.task.id if dependency.task else dependency.name for dependency in self.unmet]

    @property
    def where(self) -> str:
        return place_in_words(self.worktree, self.branch)


class Standings:
    """Works out each task's `Standing`. `uncommitted` holds the paths changed in the work tree for the started task."""

    def __init__(self, commits: TaskCommits, started: Task | None, uncommitted: Collection[str]) -> None:
        self._commits = commits
        self._started = started.key if started else None
        self._uncommitted = uncommitted
        self._idle = IdlePlans(commits)

    def of(self, task: Task) -> Standing:
        own = self._commits.commits_of(task)
        state = TaskState(task, self._commits)
        is_started = task.key == self._started
        if state.is_superseded and not is_started:
            return Standing(task, "idle", own, reason="its plan is superseded")
        if state.halt and not is_started:
            return Standing(task, "stopped", own, reason=f"its summary says that it is {state.halt}")
        if row := state.failed_row:
            said = row.remarks(self._commits.config.log_column) or "stopped"
            return Standing(task, "stopped", own, reason=f"its row says: {said}")
        if not state.takes_commits:
            return Standing(task, "done", own)
        return self._by_its_work(state, own, is_started)

    def _by_its_work(self, state: TaskState, own: list[str], is_started: bool) -> Standing:
        """Return the standing of a task that still takes commits."""
        task = state.task
        uncommitted = self._uncommitted if is_started else ()
        stop = None if uncommitted else state.stop
        guessed = [] if stop or is_started or task.box else self._guessed.get(task.key, [])
        work = own + guessed
        untouched = state.untouched_paths({*uncommitted, *self._commits.paths_changed_by(work)})
        if task.box:
            has_all_its_work = bool(own) and state.is_marked_finished
        elif task.is_open_ended:
            has_all_its_work = bool(work) and not untouched and not uncommitted
        else:
            has_all_its_work = bool(guessed)
        if has_all_its_work:
            reason = None if task.is_open_ended and own else "at a guess"
            return Standing(task, "done", work, reason=reason, missing=self._missing(state, [], work))
        if stop:
            return Standing(task, "stopped", own, untouched, _unmet(state), stop.reason)
        # Whoever started a task knows better than a sign, if a commit will end that task.
        sign = None if is_started and not task.is_open_ended else state.sign_of_done
        if sign:
            return Standing(task, "done", own, untouched, reason=sign, missing=self._missing(state, untouched, own))
        if not is_started and self._idle.is_idle(task):
            return Standing(task, "idle", work, untouched, _unmet(state))
        return Standing(task, "under way" if is_started or work else "open", work, untouched, _unmet(state))

    def _missing(self, state: TaskState, untouched: list[str], oids: list[str]) -> list[str]:
        """For a task that is marked finished, return the files that it names and that show no sign of its work.

        Those are the required ones that it has not changed, unless they are new, and any of a hint that do not exist.
        """
        if not state.is_marked_finished:
            return []
        tree = self._commits.tree
        scope = Scope(state.task, tree, None)
        created = {path for path in scope.to_create if tree.entry(path)}
        missing = [path for path in untouched if path not in created]
        if state.task.list_is_a_hint:
            touched = self._commits.paths_changed_by(oids)
            hinted = [listed.path for listed in scope.files if listed.action != "delete" and listed.path not in touched]
            missing += [path for path in hinted if is_single_path(path) and not tree.entry(path)]
        return list(dict.fromkeys(missing))

    @cached_property
    def _guessed(self) -> dict[TaskKey, list[str]]:
        """For each task, the unplanned commits that `check` takes for its own at a guess."""
        commits = self._commits
        found: dict[TaskKey, list[str]] = {}
        for record in commits.records.latest(commits.parents, _GUESSED_COMMITS):
            oid = record.oid
            guess = commits.records.guess_for(oid) if record.kind == "unplanned" else None
            if guess and not commits.is_reverted(oid):
                for task in current_tasks(guess, commits.catalog):
                    found.setdefault(task.key, []).append(oid)
        return found


def _unmet(state: TaskState) -> list[Dependency]:
    return [*state.unmet_dependencies(must_be_sure=False), *state.failed_dependencies()]


class _LastWork(NamedTuple):
    work_commits_ago: int
    seconds_ago: int  # before the latest commit


class IdlePlans:
    """Tells whether a task's plan has been left behind."""

    def __init__(self, commits: TaskCommits) -> None:
        self._commits = commits
        self._catalog = commits.catalog
        self._is_idle = cache(self._find_whether_idle)

    def is_idle(self, task: Task) -> bool:
        """Return True if work has long gone on without the task's plan, or for a while since its new files exist."""
        return self._is_idle(task.plan)

    def _find_whether_idle(self, plan: str) -> bool:
        last = self._last_work.get(self._group(plan))
        if not last:
            return not self._is_cut_short
        if last.work_commits_ago and last.seconds_ago > _IDLE_SECONDS:
            return True
        if last.work_commits_ago < RECENT_WORK:
            return False
        return new_files_exist(self._catalog.plan(plan).tasks, self._commits.tree)

    def _group(self, plan: str) -> str:
        """Return the plan's folder if the plans there wait their turn together, and else the plan itself.

        One-task plans do that in the folder of a milestone or a phase, and anywhere in the main dialect.
        """
        tasks = self._catalog.plan(plan).tasks
        if len(tasks) != 1:
            return plan
        folder = folder_of(plan)
        is_milestone = folder not in self._catalog.index.folders
        return folder if is_milestone or tasks[0].has_exact_list else plan

    @cached_property
    def _latest(self) -> list[tuple[Record, int]]:
        """The latest commits, each with how many work commits have come since."""
        return list(self._commits.latest_records(_IDLE_COMMITS))

    @cached_property
    def _is_cut_short(self) -> bool:
        """Whether a shallow clone shows too few commits to tell that a plan has been left behind."""
        return bool(self._commits.history.cut_points) and all(since < _IDLE_COMMITS - 1 for _, since in self._latest)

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

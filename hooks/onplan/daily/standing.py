"""The one word that `status` gives each task. It adds guesses, and plans that are left behind, to `TaskState`.

This bears on `status` and the agent hook, and on no verdict.
"""

from collections.abc import Collection, Sequence
from functools import cached_property
from typing import Literal, NamedTuple

from onplan.base.paths import folder_of, is_single_path
from onplan.history.classify.guesses import RECENT_WORK, guess_identity
from onplan.history.records import Record, current_tasks, tie_to
from onplan.history.state import (
    Dependency,
    TaskState,
    new_files_exist,
)
from onplan.history.task_commits import TaskCommits
from onplan.plan.model import Task
from onplan.scope.scope import Scope
from onplan.verdict import TaskKey

State = Literal["done", "under way", "stopped", "idle", "open"]
_GUESSED_COMMITS = 2_000  # the latest; a task from before those is idle
_AT_A_GUESS = "at a guess"


IDLE_COMMITS, IDLE_DAYS = 100, 60
_DAY = 86_400  # seconds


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

    @property
    def waits_for(self) -> list[str]:
        """The ids of the tasks that must come first."""
        return [dependency.task.id if dependency.task else dependency.name for dependency in self.unmet]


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
        return self._by_its_records(state, own) or self._by_its_work(state, own)

    def _by_its_records(self, state: TaskState, own: list[str]) -> Standing | None:
        """Return the standing of a task whose plan, summary or row says that it is not to go on."""
        task = state.task
        is_started = task.key == self._started
        if state.is_superseded and not is_started:
            return Standing(task, "idle", own, reason="its plan is superseded")
        if (halt := state.halt) and not is_started:
            return Standing(task, "stopped", own, reason=f"its summary says that it is {halt}")
        if row := state.failed_row:
            said = row.remarks(self._commits.config.log_column) or "stopped"
            return Standing(task, "stopped", own, reason=f"its row says: {said}")
        return None

    def _by_its_work(self, state: TaskState, own: list[str]) -> Standing:
        task = state.task
        if not state.takes_commits:
            return Standing(task, "done", own)
        is_started = task.key == self._started
        uncommitted = self._uncommitted if is_started else ()
        stop = None if uncommitted else state.stop
        guessed = [] if stop or is_started else self._guessed.get(task.key, [])
        untouched = state.untouched_paths({*uncommitted, *self._commits.paths_changed_by(own + guessed)})
        if _has_all_its_work(task, own, guessed, is_work_left=bool(untouched or uncommitted)):
            is_proven = task.is_open_ended and own
            reason = None if is_proven else _AT_A_GUESS
            return Standing(task, "done", own + guessed, reason=reason, missing=self._missing(state, [], own + guessed))
        if stop:
            return Standing(task, "stopped", own, untouched, self._unmet(state), stop.reason)
        if sign := self._sign_of_done(state):
            return Standing(task, "done", own, untouched, reason=sign, missing=self._missing(state, untouched, own))
        return Standing(task, self._unfinished_state(task, own + guessed), own + guessed, untouched, self._unmet(state))

    def _sign_of_done(self, state: TaskState) -> str | None:
        if state.task.key == self._started and not state.task.is_open_ended:
            return None  # whoever started it knows better, and its commit will end it
        return state.sign_of_done

    def _missing(self, state: TaskState, untouched: list[str], oids: list[str]) -> list[str]:
        """For a task that is marked finished, return the files that it names and that show no sign of its work.

        Those are the required ones that it has not changed, unless they are new, and any of a hint that do not exist.
        """
        if not state.is_marked_finished:
            return []
        task, tree = state.task, self._commits.tree
        touched = self._commits.paths_changed_by(oids)
        scope = Scope(task, tree, None)
        created = {path for path in scope.to_create if tree.entry(path)}
        hinted = [listed.path for listed in scope.files if task.list_is_a_hint and listed.action != "delete"]
        absent = [path for path in hinted if is_single_path(path) and not tree.entry(path) and path not in touched]
        return list(dict.fromkeys([*(path for path in untouched if path not in created), *absent]))

    def _unfinished_state(self, task: Task, oids: list[str]) -> State:
        if task.key == self._started:
            return "under way"
        if self._idle.is_idle(task):
            return "idle"
        return "under way" if oids else "open"

    def _unmet(self, state: TaskState) -> list[Dependency]:
        return [
            *state.unmet_dependencies(must_be_sure=False),
            *state.failed_dependencies(),
        ]

    @cached_property
    def _guessed(self) -> dict[TaskKey, list[str]]:
        """For each task, the unplanned commits that `check` takes for its own at a guess."""
        commits, records = self._commits, self._commits.records
        found: dict[TaskKey, list[str]] = {}
        for oid in reversed(commits.history.changing([], commits.parents, _GUESSED_COMMITS)):
            if records.of(oid).kind != "unplanned":
                continue
            change = commits.history.change(oid)
            guess = guess_identity(change, TaskCommits.before(change, records))
            if guess and guess.kind == "task" and not commits.is_reverted(oid):
                for task in current_tasks(tie_to(guess.tasks[0]), commits.catalog):
                    found.setdefault(task.key, []).append(oid)
        return found


def _has_all_its_work(task: Task, own: list[str], guessed: list[str], is_work_left: bool) -> bool:
    """Return True if a task that still takes commits looks finished by the commits that it has.

    A task of any number of commits is, once they have changed every required file. Any other needs one guessed commit.
    """
    if task.is_open_ended:
        return bool(own or guessed) and not is_work_left
    return bool(guessed)


class _LastWork(NamedTuple):
    work_commits_ago: int
    seconds_ago: int  # before the latest commit


class IdlePlans:
    """Tells whether a task's plan has been left behind."""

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
        tree = self._commits.tree
        return new_files_exist(self._catalog.plan(task.plan).tasks, tree)

    def _group(self, plan: str) -> str:
        """Return the plan's folder if the plans there wait their turn together, and else the plan itself.

        One-task plans do that in the folder of a milestone or a phase, and anywhere in the main dialect.
        """
        folder, tasks = folder_of(plan), self._catalog.plan(plan).tasks
        if len(tasks) != 1:
            return plan
        is_milestone = folder not in self._catalog.index.folders
        return folder if is_milestone or tasks[0].has_exact_list else plan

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

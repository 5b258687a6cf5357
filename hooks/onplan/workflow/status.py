"""Where each task stands, read from history."""

from collections.abc import Collection, Sequence
from functools import cached_property
from typing import Literal, NamedTuple

from onplan.base.paths import folder_of, is_archived
from onplan.base.text import natural_order
from onplan.change import first_of
from onplan.history.commits import TaskCommits, seen_by
from onplan.history.guesses import guess_task
from onplan.history.identity import tie_to
from onplan.history.signs import Signs
from onplan.history.stops import standing_stop
from onplan.plan.model import Task
from onplan.rules.order import unmet_dependencies
from onplan.scope.scope import Scope
from onplan.verdict import TaskKey

State = Literal["done", "under way", "stopped", "idle", "open"]
_GUESSED_COMMITS = 2_000  # the latest; a task from before those is idle


class Standing(NamedTuple):
    task: Task
    state: State
    commits: list[str]
    untouched: Sequence[str] = ()  # required paths that nothing has changed yet
    waits_for: Sequence[str] = ()
    reason: str | None = None  # why it is stopped, or why it is taken to be done


class Status:
    def __init__(
        self,
        commits: TaskCommits,
        branch: str | None,
        started: Task | None,
        uncommitted: Collection[str],
    ) -> None:
        self._commits = commits
        self._signs = Signs(commits)
        tasks = sorted(commits.catalog.tasks(), key=lambda task: (natural_order(task.plan), task.line))
        self.started = started
        standings = [
            self._standing(task, uncommitted if started and task.key == started.key else None)
            for task in tasks
            if task.subjects or task.names or task.contract.files  # a task that only verifies leaves no commit
        ]
        done = {standing.task.id for standing in standings if standing.state == "done"}
        self.standings = [s._replace(waits_for=[name for name in s.waits_for if name not in done]) for s in standings]
        self.next = self._next(branch)

    def in_state(self, state: State) -> list[Standing]:
        return [standing for standing in self.standings if standing.state == state]

    def _standing(self, task: Task, uncommitted: Collection[str] | None) -> Standing:
        """`uncommitted` is None unless the task is started."""
        commits, own = self._commits, self._commits.commits_of(task)
        if not commits.takes_commits(task):
            return Standing(task, "done", own)
        is_started, stop = uncommitted is not None, None if uncommitted else standing_stop(task, commits)
        guessed = [] if stop or is_started else self._guessed.get(task.key, [])
        untouched = self._untouched(task, [*own, *guessed], uncommitted or ())
        if task.dialect.open_ended and (own or guessed) and not untouched and not uncommitted:
            return Standing(task, "done", [*own, *guessed], reason=None if own else "at a guess")
        if guessed and not task.dialect.open_ended:
            return Standing(task, "done", [*own, *guessed], untouched, reason="at a guess")
        if not stop and (task.dialect.open_ended or not is_started) and (sign := self._signs.why_done(task)):
            return Standing(task, "done", own, untouched, reason=sign)
        waits_for = [found.id if found else name for name, _, found in unmet_dependencies(task, commits)]
        if stop:
            return Standing(task, "stopped", own, untouched, waits_for, stop.reason)
        if not is_started and self._signs.is_idle(task):
            return Standing(task, "idle", [*own, *guessed], untouched, waits_for)
        return Standing(
            task, "under way" if own or guessed or is_started else "open", [*own, *guessed], untouched, waits_for
        )

    def _untouched(self, task: Task, oids: list[str], uncommitted: Collection[str]) -> list[str]:
        history = self._commits.history
        touched = {*uncommitted, *(path for oid in oids for path in history.change(oid).files)}
        scope = Scope(task, history.tree(first_of(self._commits.parents)), touched)
        return [listed.path for listed in scope.files if listed.required and listed.path not in touched]

    @cached_property
    def _guessed(self) -> dict[TaskKey, list[str]]:
        """By task, the commits that `check` takes for its own at a guess."""
        commits, found = self._commits, dict[TaskKey, list[str]]()
        for oid in reversed(commits.history.changing([], commits.parents, _GUESSED_COMMITS)):
            if commits.classified.of(oid).kind != "unplanned":
                continue
            change = commits.history.change(oid)
            guess = guess_task(change, seen_by(commits.classified, change))
            if guess and not guess.is_follow_up and not commits.is_reverted(oid):
                for task in commits.current_tasks(tie_to(guess.task)):
                    found.setdefault(task.key, []).append(oid)
        return found

    def _next(self, branch: str | None) -> Task | None:
        """The first task that is ready: one for this branch, else one that follows the latest finished task."""
        ready = [standing.task for standing in self.in_state("open") if not standing.waits_for]
        ready = [task for task in ready if task.dialect.governs and not is_archived(task.plan)]
        worked_on = [standing for standing in self.standings if standing.commits]
        history = self._commits.history
        latest = max(worked_on, key=lambda s: max(history.commit(oid).time for oid in s.commits), default=None)
        place = {standing.task.key: n for n, standing in enumerate(self.standings)}

        def distance(task: Task) -> tuple[bool, bool]:
            is_beside = latest and folder_of(task.plan) == folder_of(latest.task.plan)
            is_skipped = latest and latest.task.number and place[task.key] < place[latest.task.key]
            return not (branch and task.branch == branch), bool(not is_beside or is_skipped)

        return min(ready, key=distance, default=None)

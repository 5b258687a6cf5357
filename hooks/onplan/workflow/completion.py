"""How far a task is complete: its files as its last commit left them, and what is left of it."""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Literal, NamedTuple

from onplan.base.errors import ShallowError
from onplan.change import FileChange, SearchableTree, first_of
from onplan.checks.evaluator import Evaluator, Failure
from onplan.checks.snapshot import Snapshot
from onplan.history.commits import TaskCommits
from onplan.plan.contract import Check, Listed
from onplan.plan.model import Task
from onplan.rules.case import PAST_TENSE
from onplan.scope.scope import Scope
from onplan.verdict import Finding

GateState = Literal["passed", "not run"]


class FinishedFiles:
    """What a task's commits did between them. `work` has them with its follow-ups, parents before children."""

    def __init__(
        self, tree_at: Callable[[str | None], SearchableTree], commits: TaskCommits, task: Task, work: list[str]
    ) -> None:
        self.tree_at = tree_at
        self._commits = commits
        self.task = task
        self.work = work
        if work[0] in commits.history.cut_points:
            raise ShallowError(f"it does not show what the commit of task {task.id} changed")
        self.before = self.tree_at(first_of(commits.history.commit(work[0]).parents))
        self.last = self._first_with_all_work()
        self.after = self.tree_at(self.last)
        self.touched = commits.paths_changed_by(work)
        self.scope = Scope(task, self.before, self.touched)

    @cached_property
    def final_checks(self) -> list[Check]:
        """The checks that are to hold once the task is finished.

        In a task of several commits, a block of the prose may show a file on the way, so it is not among them.
        """
        checks = [check for check in self.task.contract.checks if check.rule != "diff-stat"]
        if self.task.takes_several_commits:
            checks = [check for check in checks if check.rule == "checks" or check.kind == "search"]
        return [c for c in checks if not c.is_for_each_commit and self._commits.config.level(c.rule) != "off"]

    def evaluator(self, commit: str | None = None) -> Evaluator:
        """Return what works out checks on the task's finished files, or on those of a later commit."""
        return Evaluator(
            self.scope, Snapshot(self.tree_at(commit or self.last), {}), self.is_record, lambda: self.before
        )

    def is_record(self, path: str) -> bool:
        return self._commits.catalog.is_log(path) or self.scope.is_among_plans(path, self._commits.config)

    @cached_property
    def failures(self) -> list[tuple[Check, Failure]]:
        """Each way in which the finished files do not meet one of the final checks."""
        evaluator = self.evaluator()
        return [(check, failure) for check in self.final_checks for failure in evaluator.failures(check)]

    def departures(self) -> Iterator[tuple[Listed, str]]:
        """Yield each required entry of the list that is not changed as planned, with what became of its file."""
        for listed in self.scope.files:
            if listed.required and (actual := self._departure(listed)):
                yield listed, f"{listed.path} is {actual}, but the plan has it {PAST_TENSE[listed.action]}"

    def _departure(self, listed: Listed) -> str | None:
        """Whether a file to create was there already is for each commit's verdict. Only how it ends matters here."""
        file = FileChange(listed.path, self.before.entry(listed.path), self.after.entry(listed.path))
        is_touched = listed.path in self.touched
        if listed.action == "delete":
            return "still there" if file.new else None
        if not file.new:
            if listed.action == "any" and file.old and is_touched:
                return None
            return "deleted" if is_touched else "missing"
        if is_touched:
            return "back as it was" if file.new == file.old else None
        is_in_place = listed.given and self.before.entry(listed.given) == file.new
        return None if is_in_place else "unchanged by the task's commits"

    def _first_with_all_work(self) -> str:
        """Return the task's last commit or, if its commits are on several lines, the merge that joins them."""
        history, last = self._commits.history, self.work[-1]
        apart = [oid for oid in self.work[:-1] if not history.is_ancestor(oid, last)]
        later = history.descendants(last, self._commits.parents[0]) if apart else []
        return next((oid for oid in later if all(history.is_ancestor(own, oid) for own in apart)), last)


class Completion(NamedTuple):
    """One task, and what is left of it."""

    task: Task
    errors: list[tuple[str, Finding]]  # of its commits, each after its commit
    unfinished: list[Finding]
    files: FinishedFiles | None  # None if it has no commit

    @property
    def left(self) -> list[Finding]:
        errors = (error._replace(message=f"in commit {oid[:10]}, {error.message}") for oid, error in self.errors)
        return [*errors, *self.unfinished]

    @property
    def is_done(self) -> bool:
        return not self.errors and not self.unfinished

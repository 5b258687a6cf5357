"""Choosing among tasks that a commit's message fits equally, such as two that plan the same subject."""

from collections.abc import Callable, Sequence
from functools import cached_property, partial

from onplan.base.paths import is_archived
from onplan.catalog.catalog import Catalog
from onplan.change import Change
from onplan.history.commits import TaskCommits
from onplan.history.state import has_summary, is_marked_finished, takes_commits
from onplan.log.location import log_of
from onplan.plan.model import Task
from onplan.scope.scope import Scope

_Measure = Callable[[Task], int | tuple[int, ...]]


class NewRows:
    """The rows that a change adds to the logs, less those that record a stop."""

    def __init__(self, change: Change, commits: TaskCommits) -> None:
        self._change = change
        self._commits = commits

    @cached_property
    def cells(self) -> dict[tuple[str, str], None]:
        """Each row as the path of its log and its Task cell, in order and without repeats."""
        found: dict[tuple[str, str], None] = {}
        for log in filter(self._commits.catalog.is_log, self._change.files):
            for row in self._commits.records.logs.changed_by(self._change, log).gained:
                if not row.is_stopped and (cell := row.cell(self._commits.config.log_column)):
                    found[log, cell] = None
        return found

    def place_of(self, task: Task) -> tuple[str, str]:
        """Return the log and the cell that the task's row would have."""
        return log_of(task, self._commits.config, self._change.before), task.log_cell

    def has_row_for(self, task: Task) -> bool:
        return self.place_of(task) in self.cells


class Chooser:
    """Picks the tasks that fit a change best. More than one left is a draw."""

    def __init__(self, change: Change, commits: TaskCommits, branch: str | None) -> None:
        self.new_rows = NewRows(change, commits)
        self._change = change
        self._commits = commits
        self._branch = branch

    def best(self, tasks: Sequence[Task], catalog: Catalog | None = None) -> list[Task]:
        """Return the best by each measure in turn. Give the tasks' `catalog` if it is not the parent's."""
        if len(tasks) < 2:
            return list(tasks)
        commits = self._commits
        live = _highest(tasks, lambda task: not is_archived(task.plan))
        # An open task beats a finished one at once, but only in its own stream. Between streams, the files tell.
        open_streams = {task.stream for task in live if self._is_open(task)}
        return _highest(
            live,
            lambda task: self._is_open(task) or task.stream not in open_streams,
            lambda task: self._branch_fit(task) if self._branch else 0,
            partial(self._file_fit, catalog=catalog or commits.catalog),
            self._is_open,
            self.new_rows.has_row_for,
            self._is_on_own_branch,
            lambda task: takes_commits(task, commits),
        )

    def best_by_branch_and_files(self, tasks: Sequence[Task], catalog: Catalog) -> list[Task]:
        """Return the best where every plan has the same task numbers, so that only these two can tell."""
        return _highest(tasks, self._branch_fit, partial(self._file_fit, catalog=catalog))

    def is_elsewhere(self, task: Task) -> bool:
        """Return True if the task is marked finished, and neither the branch nor a changed file points to it."""
        if not is_marked_finished(task, self._commits) or self._branch_fit(task) == 2:
            return False
        scope = Scope(task, self._change.before, self._change.files)
        return not any(map(scope.grants, self._change.files))

    def _is_open(self, task: Task) -> bool:
        return not has_summary(task, self._commits) and not self._commits.catalog.is_superseded(task)

    def _branch_fit(self, task: Task) -> int:
        """Return 2 for a task of this branch, 1 for one that names no branch, and 0 for another branch's."""
        if self._branch and task.dialect.fits_branch(task, self._branch):
            return 2
        return 0 if task.branch else 1

    def _file_fit(self, task: Task, catalog: Catalog) -> tuple[int, ...]:
        files = self._change.files
        scope = Scope(task, self._change.before, files)
        missing = sum(listed.required and listed.path not in files for listed in scope.files)
        is_ticked_hint = task.dialect.is_hint and catalog.plan(task.plan).is_ticked(task)
        return (
            sum(map(scope.lists, files)),
            sum(map(scope.grants, files)),
            not is_archived(task.plan),
            0 if task.takes_several_commits else -missing,
            not is_ticked_hint,
        )

    def _is_on_own_branch(self, task: Task) -> bool:
        """Return True if the change is a stored commit that the task's branch holds."""
        commit = self._change.commit
        if not commit or not task.branch:
            return False
        tips = self._commits.records.branches.tips(task.branch)
        return any(self._commits.history.is_ancestor(commit, tip) for tip in tips)


def _highest(tasks: Sequence[Task], *measures: _Measure) -> list[Task]:
    """Return the tasks that score highest by the first measure, of those the highest by the second, and so on."""
    best = list(tasks)
    for measure in measures:
        if len(best) > 1:
            scores = [score if isinstance(score, tuple) else (score,) for score in map(measure, best)]
            highest = max(scores)
            best = [task for task, score in zip(best, scores, strict=True) if score == highest]
    return best

"""The questions that a rule may ask about earlier commits. A rule gets this, and never the history itself.

What only merges, ranges and unplanned commits ask is imported late, which keeps it off the path of a task's commit.
"""

from collections.abc import Iterator
from itertools import combinations
from typing import TYPE_CHECKING

from onplan.catalog.keys import subject_key
from onplan.change import Change, Entry, Tree, first_of
from onplan.history import state
from onplan.history.classify.classifier import recently_finished_covering
from onplan.history.classify.identity import Identity
from onplan.history.message_keys import keys_of_message
from onplan.history.task_commits import TaskCommits
from onplan.log import LogChange
from onplan.plan.model import Task

if TYPE_CHECKING:
    from onplan.history.merges import Carried, DoneTwice, Outdated


class Past:
    """What came before one change."""

    def __init__(self, change: Change, commits: TaskCommits) -> None:
        self._change = change
        self._commits = commits
        self._history = commits.history

    def has_commit(self, task: Task) -> bool:
        return self._commits.has_commit(task)

    def commit_for(self, task: Task, subject: str) -> str | None:
        """Return the commit that has carried out one planned subject of the task."""
        return self._commits.commit_for(task, subject)

    def unused_subject(self, task: Task) -> str | None:
        """Return the task's first planned subject that has no commit."""
        return state.unused_subject(task, self._commits)

    def unused_subjects(self, task: Task) -> Iterator[str]:
        return state.unused_subjects(task, self._commits)

    def is_marked_finished(self, task: Task) -> bool:
        """Return True if the task has its tool's summary, or all its boxes ticked."""
        return state.is_marked_finished(task, self._commits)

    def tree_before(self, task: Task) -> Tree:
        """Return the files as they were before the task's first commit, which may be the change itself."""
        first = None
        for oid in self._commits.commits_of(task):
            if not first or self._history.is_ancestor(oid, first):
                first = oid
        if not first:
            return self._change.before
        if first in self._history.cut_points:  # a shallow clone lacks its parent
            return self._history.tree(first)
        return self._history.tree(first_of(self._history.commit(first).parents))

    def is_logged(self, task: Task) -> bool:
        """Return True if the task's log has a row for it that does not record a stop."""
        return self._commits.is_logged(task)

    def unmet_dependencies(self, task: Task) -> Iterator[state.Dependency]:
        return state.unmet_dependencies(task, self._commits)

    def is_met_by_row(self, name: str, dependent: Task) -> bool:
        """Return True if the log has a row for a dependency whose plan has been removed."""
        return state.is_met_by_row(name, dependent, self._commits)

    @property
    def is_cut_off(self) -> bool:
        """Whether this is a shallow clone, so that older commits cannot be seen."""
        return bool(self._history.cut_points)

    def may_be_cut_off(self, task: Task) -> bool:
        """Return True if the task's commit could be among those that a shallow clone lacks."""
        return self._commits.may_be_cut_off(task)

    def is_list_binding(self, task: Task) -> bool:
        """Return True if a file outside the task's list is an error, and not just a warning."""
        return state.is_list_binding(task, self._commits)

    def done_twice(self) -> "list[DoneTwice]":
        """Return the planned subjects that two sides of a merge have each carried out in their own way."""
        if not self._commits.catalog.plans and not self._commits.config.exists:
            return []
        from onplan.history.merges import done_twice

        pairs = combinations(self._change.parents, 2)
        return [twice for one, other in pairs for twice in done_twice(one, other, self._commits.records)]

    def carried_from_plans(self) -> "list[Carried]":
        """Return the changes to plan paths that git's merge makes in other paths."""
        from onplan.history.merges import carried_from_plans

        return list(carried_from_plans(self._change, self._history, self._commits.catalog))

    def outdated_work(self, tasks: list[Task], target: str) -> "list[Outdated]":
        """Return those of the change's tasks that the target has cancelled or narrowed."""
        from onplan.history.merges import outdated_work

        return outdated_work(self._change, tasks, self._commits.catalog, target, self._commits.records)

    def outdated_by_merge(self) -> "list[Outdated]":
        """Return the work that a merge brings, on tasks that its first parent has cancelled or narrowed."""
        from onplan.history.merges import outdated_by_merge

        return list(outdated_by_merge(self._change, self._commits.records))

    def guess(self) -> Identity | None:
        """Return what a change that names no task seems to be."""
        from onplan.history.classify.guesses import guess_identity

        return guess_identity(self._change, self._commits)

    def may_follow_up(self) -> list[Task]:
        """Return the lately finished tasks that allow all of the change between them."""
        return recently_finished_covering(self._change, self._commits)

    @property
    def default_branch(self) -> str | None:
        return self._commits.records.branches.default

    def is_left_to_server(self, branch: str | None) -> bool:
        """Return True if this is a local hook that cannot see the branch. None is the default branch."""
        return self._commits.records.branches.is_left_to_server(branch)

    def has_branch(self, branch: str) -> bool:
        return bool(self._commits.records.branches.tips(branch))

    def has_same_title(self, branch: str) -> bool:
        """Return True if the branch has a commit with the change's title, other than an ancestor of the change."""
        tips = self._commits.records.branches.tips(branch)
        key = subject_key(self._change.message.title)
        return bool(tips and self._history.find_beside(self._change.parents, tips, key, keys_of_message))

    def merge_bases(self) -> list[str]:
        """Return the commits at which the sides of a merge parted."""
        return self._history.merge_bases(self._change.parents)

    def entry_at(self, commit: str | None, path: str) -> Entry | None:
        return self._history.tree(commit).entry(path)

    def paths_changed_since(self, commit: str | None) -> list[str]:
        """Return the paths that differ between a commit and the change's first parent."""
        return self.paths_between(commit, first_of(self._change.parents))

    def paths_changed_by(self, commit: str) -> set[str]:
        return self._commits.paths_changed_by([commit])

    def paths_between(self, old: str | None, new: str | None) -> list[str]:
        return list(self._history.diff(old, new))

    def log_change(self, log: str, old: Entry | None, new: Entry | None) -> LogChange:
        """Return the rows gained and lost from one version of a log to another."""
        return self._commits.records.logs.between(log, old, new)

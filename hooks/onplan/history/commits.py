"""Which tasks have their commits. A task's commit is one that the classifier ties to it, and that is not reverted."""

from collections.abc import Iterator, Sequence
from itertools import islice

from onplan.catalog.catalog import Catalog
from onplan.catalog.keys import REVERTS, id_key, keys_of_message, subject_key
from onplan.change import Change, first_of
from onplan.history.classified import Activity, ClassifiedHistory
from onplan.history.identity import Tie
from onplan.history.planned_since import floor_of, was_planned
from onplan.history.replays import undoes
from onplan.plan.model import Task

_RECENT_COMMITS = 50


class TaskCommits:
    """History as the commit with these parents sees it, and the tasks as its catalog has them."""

    def __init__(self, classified: ClassifiedHistory, catalog: Catalog, parents: Sequence[str]) -> None:
        self.classified = classified
        self.history = classified.history
        self.config = classified.config
        self.logs = classified.logs
        self.catalog = catalog
        self.parents = parents
        self._reverted: dict[str, bool] = {}
        self._floors: dict[Task, str | None] = {}

    def commit_for(self, task: Task, subject: str) -> str | None:
        """The commit that carries out one planned subject."""
        return next((oid for oid, tie in self._standing(task) if subject in tie.used), None)

    def unused_subject(self, task: Task) -> str | None:
        return next((subject for subject in task.subjects if not self.commit_for(task, subject)), None)

    def commits_of(self, task: Task) -> list[str]:
        return [oid for oid, _ in self._standing(task)]

    def is_done(self, task: Task) -> bool:
        """Each planned subject has its commit; where none is planned, the task has at least one."""
        if task.subjects and not task.dialect.open_ended:
            return not self.unused_subject(task)
        return any(self._standing(task))

    def takes_commits(self, task: Task) -> bool:
        """Whether more work on it would be the task's own, and no follow-up."""
        return task.dialect.open_ended or not self.is_done(task)

    def tasks_of(self, oid: str) -> list[Task]:
        return [task for tie in self.classified.of(oid).ties for task in self.current_tasks(tie)]

    def current_tasks(self, tie: Tie) -> list[Task]:
        """The task as this catalog has it, if it still does."""
        keys = [id_key(tie.id), *map(subject_key, tie.subjects)]
        found = {
            task.key: task
            for task in [*self.catalog.plan(tie.plan).tasks, *(t for key in keys for t in self.catalog.lookup(key))]
        }
        return [task for task in found.values() if tie.is_to(task, self.catalog)]

    def line(self) -> Iterator[str]:
        """The commits below along first parents, newest first."""
        oid = first_of(self.parents)
        while oid:
            yield oid
            oid = None if oid in self.history.cut_points else first_of(self.history.commit(oid).parents)

    def activities(self) -> Iterator[Activity]:
        """The same line, with what each commit did."""
        oid = first_of(self.parents)
        while oid:
            yield (activity := self.classified.activity(oid))
            oid = first_of(activity.parents)

    def recent_tasks(self) -> Iterator[Task]:
        """The tasks of the latest commits. Suggestions are passed over, since they are classified by this."""
        for oid in islice(self.line(), _RECENT_COMMITS):
            yield from () if self.history.commit(oid).message.applies_suggestions else self.tasks_of(oid)

    def may_be_cut_off(self, task: Task) -> bool:
        """Whether the task's commit could lie below a shallow clone's cut, for all that the plan and log show."""
        trees = (tree for tree in map(self.history.tree, self.history.cut_points) if tree.entry(task.plan))
        return any(not tree.entry(self.config.log_path) or self.logs.rows_for(task.log_cell, tree) for tree in trees)

    def is_logged(self, cell: str) -> bool:
        """Whether the log has a row for the cell that does not say it was stopped."""
        rows = (row for parent in self.parents for row in self.logs.rows_for(cell, self.history.tree(parent)))
        return any(not row.is_stopped for row in rows)

    def is_met_by_row(self, task_id: str) -> bool:
        """For a dependency whose plan has been removed, its row in the log will do."""
        return any(self.logs.has_row_for_id(task_id, self.history.tree(parent)) for parent in self.parents)

    def was_reverted(self, task: Task) -> bool:
        return any(self.is_reverted(oid) for oid, _ in self._tied(task))

    def was_worked_on_since(self, task: Task, oid: str) -> bool:
        """Whether that commit or a later one was the task's, be it reverted since or not."""
        return any(self.history.is_ancestor(oid, own) for own, _ in self._tied(task))

    def is_below(self, oid: str) -> bool:
        return any(self.history.is_ancestor(oid, parent) for parent in self.parents)

    def is_reverted(self, oid: str) -> bool:
        if oid not in self._reverted:
            self._reverted[oid] = any(self._reverts_of(oid))
        return self._reverted[oid]

    def _reverts_of(self, oid: str) -> Iterator[str]:
        history = self.history
        for revert in history.find_after(oid, REVERTS, keys_of_message):
            undone = self.classified.of(revert).undone if self.is_below(revert) else ()
            is_undone = undoes(history, undone, oid) or any(self._is_copy(oid, source) for source, _ in undone)
            if is_undone and not self.is_reverted(revert):
                yield revert

    def _is_copy(self, oid: str, other: str | None) -> bool:
        """Whether it is the other's work over again: a squash on another line, or a redo after a revert."""
        if not other or self.history.is_ancestor(oid, other):
            return False
        used = [{subject for tie in self.classified.of(commit).ties for subject in tie.used} for commit in (oid, other)]
        if not used[0] or not used[0] <= used[1]:
            return False
        is_later = self.history.is_ancestor(other, oid)
        return not is_later or seen_by(self.classified, self.history.change(oid)).is_reverted(other)

    def floor(self, task: Task) -> str | None:
        """The commit where the search for the task's commits ends, if it ends before the root."""

        def is_known_at(oid: str) -> bool:
            if was_planned(task, self.classified.catalog_for(oid), self.catalog):
                return True
            return bool(self.is_logged(task.log_cell) and self.logs.rows_for(task.log_cell, self.history.tree(oid)))

        if task not in self._floors:
            self._floors[task] = floor_of(self.parents[0], self.history, is_known_at) if self.parents else None
        return self._floors[task]

    def read_since_planned(self, task: Task) -> None:
        if not self.history.is_whole:
            self.history.reach(self.floor(task))

    def is_since_planned(self, task: Task, oid: str) -> bool:
        """More may have been read for another question, and must not change the answer to this one."""
        return not ((floor := self.floor(task)) and self.history.is_ancestor(oid, floor))

    def _candidates(self, task: Task) -> Iterator[str]:
        if not self.classified.was_searched_in_vain(task, self.parents):
            self.read_since_planned(task)
            is_in_vain = True
            for oid in self.classified.may_be_tied_to(task, self.catalog):
                is_in_vain = False
                yield oid
            if is_in_vain:
                self.classified.note_vain_search(task, self.parents)
        if self.is_logged(task.log_cell):  # a squash may be known by its rows
            self.classified.classify_log_changes(self.parents, self.floor(task))
            yield from self.classified.tied_so_far(task)

    def _standing(self, task: Task) -> Iterator[tuple[str, Tie]]:
        return (pair for pair in self._tied(task) if not self.is_reverted(pair[0]))

    def _tied(self, task: Task) -> Iterator[tuple[str, Tie]]:
        seen = set()
        for oid in self._candidates(task):
            if oid in seen or not self.is_below(oid):
                continue
            seen.add(oid)
            kind, ties, _, near_title = self.classified.of(oid)
            if kind == "follow-up" and not task.dialect.open_ended:
                continue
            if near_title and self.catalog.has_key(subject_key(near_title)):
                continue  # its subject has since become another task's own
            tie = next((tie for tie in ties if tie.is_to(task, self.catalog)), None)
            if tie and self.is_since_planned(task, oid):
                yield oid, tie


def seen_by(classified: ClassifiedHistory, change: Change) -> TaskCommits:
    """As a stored commit saw them."""
    return TaskCommits(classified, classified.catalog_for(change.commit or ""), change.parents)

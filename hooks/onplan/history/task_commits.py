"""Which commits are a task's: those that the classifier ties to it, and that no standing revert takes out.

A commit from before the task was planned is never the task's, so the search ends at such a commit: the task's "floor".
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain

from onplan.catalog.catalog import Catalog
from onplan.catalog.keys import keys_of_task
from onplan.change import Change, SearchableTree, Step, first_of
from onplan.commit_graph import RECENT_HISTORY, History, LoadedCommits
from onplan.history.message_keys import REVERTS, keys_of_message
from onplan.history.records import Record, Records, Tie, current_tasks, is_same_task, tie_to
from onplan.log import Row, log_of
from onplan.plan.model import Task
from onplan.verdict import TaskKey

_RECENT_COMMITS = 50
_MOST_PER_WORK_COMMIT = 10  # how many commits `latest_records` reads, at the most, for each work commit it wants
# A plan may be deleted and brought back, so the task must be unknown at two commits this far apart.
_GAP = RECENT_HISTORY // 2


class TaskCommits:
    """The commits that each task of a catalog has, among some parents and their ancestors."""

    def __init__(self, records: Records, catalog: Catalog, parents: Sequence[str]) -> None:
        self.records = records
        self.history = records.history
        self.config = records.config
        self.catalog = catalog
        self.parents = parents
        self.is_reverted = Reverts(records, parents).is_reverted
        self._floors: dict[TaskKey, str | None] = {}
        self._all_tied: dict[tuple[Task, bool], list[tuple[str, Tie]]] = {}
        self._places: dict[str, int] = {}
        self._ties_of_boxes: dict[str, dict[TaskKey, Tie]] = {}

    @classmethod
    def before(cls, change: Change, records: Records) -> "TaskCommits":
        """Build the `TaskCommits` for a stored commit's parents and plans."""
        assert change.commit
        return cls(records, records.catalog_for(change.commit), change.parents)

    @cached_property
    def tree(self) -> SearchableTree:
        """The files of the first parent."""
        return self.history.tree(first_of(self.parents))

    def tree_before(self, task: Task) -> SearchableTree:
        """Return the files as they were before the task's first commit. If it has none yet, they are as they are."""
        first = None
        for oid in self.commits_of(task):
            if not first or self.history.is_ancestor(oid, first):
                first = oid
        if not first:
            return self.tree
        if first in self.history.cut_points:  # a shallow clone lacks its parent
            return self.history.tree(first)
        return self.history.tree(first_of(self.history.commit(first).parents))

    def renames_by(self, task: Task) -> Iterator[dict[str, str]]:
        """Yield, for each of the task's commits and follow-ups in turn, the new name of each file that it renames."""
        for oid in self.work_on(task):
            change = self.history.change(oid)
            if change.parents and not all(file.new for file in change.files.values()):
                yield self.history.renames(change.parents[0], oid)

    def commits_of(self, task: Task) -> list[str]:
        return [oid for oid, _ in self._unreverted(task)]

    def work_on(self, task: Task) -> list[str]:
        """Return the task's commits and follow-ups that are not reverted, oldest first. Follow-ups alone are none."""
        oids = [oid for oid, _ in self._tied(task, with_follow_ups=True) if not self.is_reverted(oid)]
        return self.in_order(oids) if oids and self.has_commit(task) else []

    def in_order(self, oids: Collection[str]) -> list[str]:
        """Return some commits that a search has found, parents before children."""
        if len(oids) < 2:
            return list(oids)
        loaded = self.history.loaded_so_far().oids
        if len(self._places) != len(loaded):
            self._places = {oid: place for place, oid in enumerate(loaded)}
        return sorted(oids, key=lambda oid: self._places.get(oid, -1))

    def paths_changed_by(self, oids: Iterable[str]) -> set[str]:
        paths: set[str] = set()
        for oid in oids:
            paths.update(self.records.paths_of(oid))
        return paths

    def has_commit(self, task: Task) -> bool:
        return any(self._unreverted(task))

    def commit_for(self, task: Task, subject: str) -> str | None:
        """Return the commit that carries out one planned subject of the task."""
        return next(self.commits_for(task, subject), None)

    def commits_for(self, task: Task, subject: str) -> Iterator[str]:
        """Yield every commit that carries it out. A merge can bring together a commit and its copy or squash."""
        return (oid for oid, tie in self._unreverted(task) if subject in tie.used)

    def was_reverted(self, task: Task) -> bool:
        """Return True if any commit of the task has been reverted."""
        return any(self.is_reverted(oid) for oid, _ in self._tied(task))

    def was_worked_on_since(self, task: Task, oid: str) -> bool:
        """Return True if that commit or a descendant was the task's, even if it has been reverted."""
        return any(self.history.is_ancestor(oid, own) for own, _ in self._tied(task))

    def may_be_cut_off(self, task: Task) -> bool:
        """Return True if this clone is shallow, and the task's commit could lie below the cut.

        It could if the plan is there at the cut, unless the log at the cut shows that the task had no row yet.
        """
        for tree in map(self.history.tree, self.history.cut_points):
            if tree.entry(task.plan):
                has_log = tree.entry(log_of(task, self.config, tree))
                if not has_log or self.records.logs.rows_for(task, tree):
                    return True
        return False

    def is_logged(self, task: Task) -> bool:
        """Return True if the task's log has a row for it that does not record a stop."""
        return any(not row.is_stopped for row in self.rows_for(task))

    def rows_for(self, task: Task) -> list[Row]:
        """Return the task's rows in its log, in the log's order."""
        rows = []
        for tree in map(self.history.tree, self.parents):
            rows += self.records.logs.rows_for(task, tree)
        return rows

    def tasks_of(self, oid: str) -> list[Task]:
        """Return a stored commit's tasks, as this catalog has them."""
        return self.records.of(oid).tasks_in(self.catalog)

    def recent_tasks(self) -> Iterator[Task]:
        """Yield the tasks of the latest commits along first parents, newest first."""
        oid = first_of(self.parents)
        for _ in range(_RECENT_COMMITS):
            if not oid:
                return
            known = self.records.at_hand(oid) or self.history.commit(oid).message
            if not known.applies_suggestions:  # those are themselves classified by this
                yield from self.tasks_of(oid)
            oid = self.history.below(oid, 1)

    def latest_records(self, work_commits: int) -> Iterator[tuple[Record, int]]:
        """Yield the latest records along first parents, each with the number of work commits that came after it."""
        oid = first_of(self.parents)
        distance = 0
        for _ in range(_MOST_PER_WORK_COMMIT * work_commits):
            if not oid or distance >= work_commits:
                return
            record = self.records.of(oid)
            yield record, distance
            distance += record.is_work
            oid = record.first_parent

    def is_ancestor(self, oid: str) -> bool:
        """Return True if the commit is one of the parents or an ancestor of one."""
        return any(self.history.is_ancestor(oid, parent) for parent in self.parents)

    def floor(self, task: Task) -> str | None:
        """Return the commit where the search for the task's commits ends, or None if it goes to the root."""

        def is_known_at(oid: str) -> bool:
            if _was_planned(task, self.records.catalog_for(oid), self.catalog):
                return True
            return self.is_logged(task) and bool(self.records.logs.rows_for(task, self.history.tree(oid)))

        if task.key not in self._floors:
            self._floors[task.key] = _find_floor(self.parents[0], self.history, is_known_at) if self.parents else None
        return self._floors[task.key]

    def load_since_planned(self, task: Task) -> LoadedCommits:
        """Return at least the commits since the task's floor."""
        return self.history.load(None if self.history.is_whole else self.floor(task))

    def is_since_planned(self, task: Task, oid: str) -> bool:
        """Return True if the commit is above the task's floor.

        Older commits may have been loaded for another question, and must not change the answer to this one.
        """
        if self._is_above(oid, self._highest_floor):
            return True
        return self._is_above(oid, self.floor(task))

    @cached_property
    def _highest_floor(self) -> str | None:
        """No task's floor is above this commit. Most commits that are asked about are, so they need no search."""
        return self.history.below(self.parents[0], RECENT_HISTORY) if self.parents else None

    def _is_above(self, oid: str, floor: str | None) -> bool:
        return not floor or not self.history.is_ancestor(oid, floor)

    def _unreverted(self, task: Task) -> Iterator[tuple[str, Tie]]:
        """Yield the task's commits that are not reverted."""
        return ((oid, tie) for oid, tie in self._tied(task) if not self.is_reverted(oid))

    def _tied(self, task: Task, with_follow_ups: bool = False) -> Iterator[tuple[str, Tie]]:
        """Yield every commit that the classifier ties to the task, reverted or not."""
        if (task, with_follow_ups) in self._all_tied:
            yield from self._all_tied[task, with_follow_ups]
            return
        found = []
        seen = set()
        for oid in self._candidates(task):
            if oid not in seen and self.is_ancestor(oid):
                seen.add(oid)
                tie = self._tie_between(self.records.of(oid), task, with_follow_ups)
                if tie and self.is_since_planned(task, oid):
                    found.append((oid, tie))
                    yield oid, tie
        self._all_tied[task, with_follow_ups] = found  # most askers stop at the first, and never come here

    def _tie_between(self, record: Record, task: Task, with_follow_ups: bool) -> Tie | None:
        if record.kind == "follow-up" and not task.is_open_ended and not with_follow_ups:
            return None
        if record.near_title and self.catalog.plans_subject(record.near_title):
            return None  # it was a near miss, but its subject has since become another task's own
        if task.box and len(record.ties) > 1:  # one commit may tick every box of a long list
            if record.oid not in self._ties_of_boxes:
                pairs = ((now.key, tie) for tie in record.ties for now in current_tasks(tie, self.catalog))
                self._ties_of_boxes[record.oid] = dict(pairs)
            return self._ties_of_boxes[record.oid].get(task.key)
        ties = record.ties + record.followed if with_follow_ups else record.ties
        return next((tie for tie in ties if is_same_task(tie, task, self.catalog)), None)

    def _candidates(self, task: Task) -> Iterator[str]:
        yield from self._candidates_by_message(task)
        if task.is_named_by_its_tick:
            self.records.classify_changes_to(task.ticks_are_in, self.parents, self.floor(task))
            yield from self.records.candidates.already_classified(task)
        if self.is_logged(task):  # a squash may be known only by the rows that it adds
            for tree in map(self.history.tree, self.parents):
                self.records.classify_changes_to(log_of(task, self.config, tree), self.parents, self.floor(task))
            yield from self.records.candidates.already_classified(task)

    def _candidates_by_message(self, task: Task) -> Iterator[str]:
        search = self.records.candidates
        if not self.history.is_whole and search.is_known_to_find_nothing(task, self.parents):
            return
        commits = self.load_since_planned(task)
        has_found = False
        for oid in search.by_message(task, self.catalog, commits):
            has_found = True
            yield oid
        if not has_found:
            search.note_nothing_found(task, self.parents, commits)


def _find_floor(tip: str, history: History, is_known_at: Callable[[str], bool]) -> str | None:
    """Return an ancestor of the tip from before the task was planned, or None. Each try goes twice as deep."""
    depth = RECENT_HISTORY
    while upper := history.below(tip, depth - _GAP):
        if not is_known_at(upper):
            lower = history.below(upper, _GAP)
            if lower and not is_known_at(lower):
                return lower
        depth *= 2
    return None


def _was_planned(task: Task, then: Catalog, now: Catalog) -> bool:
    """Return True if an earlier catalog had the task's plan, at its path or at one that it has been moved from."""
    if task.plan in then.plans:
        return True
    if task.boxes:
        return bool(then.lists_of(task.boxes.spec))
    gone = then.only(then.plans.keys() - now.plans.keys())
    namesakes = chain.from_iterable(map(gone.lookup, keys_of_task(task)))
    return any(is_same_task(tie_to(old), task, now) for old in namesakes)


class Reverts:
    """The reverts among some parents and their ancestors."""

    def __init__(self, records: Records, parents: Sequence[str]) -> None:
        self._records = records
        self._history = records.history
        self._parents = parents
        self._is_reverted: dict[str, bool] = {}

    def is_reverted(self, oid: str) -> bool:
        """Return True if a revert undoes the commit, and that revert is not reverted in its turn."""
        known = self._is_reverted
        stack = [oid]
        while oid not in known:
            reverts = list(self._reverts_of(stack[-1]))
            if unsettled := [revert for revert in reverts if revert not in known]:
                stack += unsettled
            else:
                known[stack.pop()] = any(not known[revert] for revert in reverts)
        return known[oid]

    def _reverts_of(self, oid: str) -> Iterator[str]:
        for revert in self._history.find_after(oid, REVERTS, keys_of_message):
            if any(self._history.is_ancestor(revert, parent) for parent in self._parents):
                undone = self._records.of(revert).undone
                is_undone = any(self._takes_out(step, oid) or self._repeats(oid, step.source) for step in undone)
                if is_undone or (oid in self._history.cut_points and self._says_it_reverts(revert, oid)):
                    yield revert

    def _says_it_reverts(self, revert: str, oid: str) -> bool:
        """Return True if the revert's message names the commit.

        That must do where a shallow clone hides the commit's parent, so that git cannot replay the revert. The commit
        then proves nothing, and its task counts as one whose commit may be cut off.
        """
        named = self._history.commit(revert).message.reverts
        message = self._history.commit(oid).message
        return bool(named and (oid.startswith(tuple(named.ids)) or named.names_by_words(message)))

    def _takes_out(self, undone: Step, oid: str) -> bool:
        """Return True if the step reverts the commit itself, or a merge or a range that holds it."""
        reverted, kept_parent = undone
        if reverted == oid:
            return True
        if not reverted or not kept_parent or self._history.commit(reverted).parents == [kept_parent]:
            return False
        return self._history.is_ancestor(oid, reverted) and not self._history.is_ancestor(oid, kept_parent)

    def _repeats(self, oid: str, other: str | None) -> bool:
        """Return True if the commit is the other's work over again: a squash on another line, or a redo."""
        if not other or self._history.is_ancestor(oid, other):
            return False
        subjects = self._used_subjects(oid)
        others_subjects = self._used_subjects(other)
        if not subjects or not subjects <= others_subjects:
            return False
        if not self._history.is_ancestor(other, oid):
            return True
        # It came later, so it is a redo only if the other had been reverted by then.
        return Reverts(self._records, self._history.commit(oid).parents).is_reverted(other)

    def _used_subjects(self, oid: str) -> set[str]:
        return set().union(*(tie.used for tie in self._records.of(oid).ties))

"""Which tasks have their commits. A task's commit is one that the classifier ties to it, and that is not reverted."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from onplan.base.paths import name_of
from onplan.change import Change, History
from onplan.config import Config
from onplan.plan.model import Task
from onplan.tasks.catalog import Catalog
from onplan.tasks.identity import Classified, Identity, Tie
from onplan.tasks.keys import REVERTS, id_key, keys_of_message, keys_of_task, names_in_message, subject_key
from onplan.tasks.likeness import NEAR_MISS, most_alike
from onplan.tasks.log_versions import LogVersions
from onplan.tasks.planned_since import floor_of, was_planned
from onplan.tasks.replays import undoes
from onplan.verdict import Kind

_RECENT_COMMITS = 50


class Activity(NamedTuple):
    """What a commit did, as far as it shows which plans are being worked on."""

    oid: str
    kind: Kind
    plans: frozenset[str]  # those that it added or changed, and those of its tasks
    time: int
    parents: list[str]

    @property
    def is_work(self) -> bool:
        return self.kind not in ("planning", "merge", "exempt")


class ClassifiedHistory:
    """The classifier's answers on stored commits, each worked out when it is first needed.

    `catalog_for` gives the plans that a stored commit was made under. `classify` is told whether the commit may be a
    backport. `pending` holds the commits of a range that are yet to be judged; each is recorded here as it is.
    """

    def __init__(
        self,
        history: History,
        config: Config,
        catalog_for: Callable[[str], Catalog],
        classify: "Callable[[Change, TaskCommits, bool], Identity]",
        pending: Collection[str] = (),
    ) -> None:
        self.history = history
        self.config = config
        self.logs = LogVersions(config, history.tree(None).blobs)
        self.catalog_for = catalog_for
        self._classify = classify
        self._pending = frozenset(pending)
        self._activities: dict[str, Activity] = {}
        self._answers: dict[str, Classified] = {}
        self._by_task: dict[str, list[str]] = {}
        self._by_title: dict[str, list[str]] = {}  # of the commits outside the range
        self._titles: list[str] = []
        self._titled = 0  # how many commits had been read when those were made
        self._resembling: dict[str, list[str]] = {}

    def of(self, oid: str) -> Classified:
        if oid not in self._answers:
            change = self.history.change(oid)
            self.record(change, self._classify(change, self.seen_by(change), True))
        return self._answers[oid]

    def seen_by(self, change: Change) -> "TaskCommits":
        return TaskCommits(self, self.catalog_for(change.commit or ""), change.parents)

    def activity(self, oid: str) -> Activity:
        self.of(oid)
        return self._activities[oid]

    def as_original(self, oid: str) -> Classified:
        """A backport's source, which is not itself taken for a backport: two copies could each point at the other."""
        change = self.history.change(oid)
        return self._classify(change, self.seen_by(change), False).summary(change.message.title)

    def record(self, change: Change, identity: Identity) -> None:
        if change.commit:
            answer = self._answers[change.commit] = identity.summary(change.message.title)
            changed = (path for path, file in change.files.items() if file.new and self.config.is_plan_file(path))
            plans = frozenset([*changed, *(tie.plan for tie in answer.ties)])
            self._activities[change.commit] = Activity(change.commit, answer.kind, plans, change.time, change.parents)
            for key in {key for tie in answer.ties for key in _task_keys(tie.plan, tie.number, tie.subjects)}:
                self._by_task.setdefault(key, []).append(change.commit)

    def may_be_tied_to(self, task: Task, catalog: Catalog) -> Iterator[str]:
        """Every commit read so far that its message could tie to the task, by each way, the cheap ones first."""
        for key in keys_of_task(task):
            yield from self.history.find(key, names_in_message if key in task.names else keys_of_message)
        for key in _task_keys(task.plan, task.number, task.subjects):
            yield from self._by_task.get(key, [])[:]
        for subject in task.subjects:
            for title in self._titles_like(subject):
                yield from () if catalog.has_key(subject_key(title)) else self._by_title[title]

    def _titles_like(self, subject: str) -> list[str]:
        if len(messages := self.history.messages()) != self._titled:
            self._by_title, self._resembling, self._titled = {}, {}, len(messages)
            for oid, message in messages.items():
                if oid not in self._pending:
                    self._by_title.setdefault(message.title[:1000], []).append(oid)
            self._titles = list(self._by_title)
        if subject not in self._resembling:
            self._resembling[subject] = [title for title, _ in most_alike(subject, self._titles, NEAR_MISS)]
        return self._resembling[subject]


def _task_keys(plan: str, number: str | None, subjects: Iterable[str]) -> list[str]:
    """Two versions of one task have at least one of these in common."""
    return [f"{name_of(plan)}#{number}", *subjects]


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
        oid = next(iter(self.parents), None)
        while oid:
            yield oid
            oid = None if oid in self.history.cut_points else next(iter(self.history.commit(oid).parents), None)

    def activities(self) -> Iterator[Activity]:
        """The same line, with what each commit did."""
        oid = next(iter(self.parents), None)
        while oid:
            yield (activity := self.classified.activity(oid))
            oid = next(iter(activity.parents), None)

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
        return not is_later or self.classified.seen_by(self.history.change(oid)).is_reverted(other)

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
        self.read_since_planned(task)
        yield from self.classified.may_be_tied_to(task, self.catalog)
        if self.is_logged(task.log_cell):  # a squash may be known by its rows
            yield from self.history.changing([self.config.log_path], self.parents, floor=self.floor(task))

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

"""What a task's commits did between them, in the forms that the rules can be asked about."""

from collections.abc import Iterable, Mapping
from copy import copy
from functools import cached_property, partial
from typing import NamedTuple

from onplan.change import Change, Entry, FileChange, Tree, first_of
from onplan.checks.evaluator import Evaluator
from onplan.checks.files import Snapshot
from onplan.commit_graph import Placement
from onplan.git.changes import squashed_change
from onplan.git.repository import Repository
from onplan.history.classify.identity import Identity, attributions_to
from onplan.history.records import current_tasks, tie_to
from onplan.history.task_commits import TaskCommits
from onplan.message import Message
from onplan.plan.model import Task
from onplan.rules.case import Case, Governing, is_plan_or_log
from onplan.scope.scope import Scope
from onplan.verdict import Verdict


class JudgedCommit(NamedTuple):
    """A stored commit, what it was taken for, and its verdict under the plans of its own time."""

    change: Change
    identity: Identity
    verdict: Verdict


class TaskWork:
    """One version of a task, with its commits and follow-ups, parents before children.

    `plans` has the catalog that this version is from. `before` and `after` are the files around all of the work.
    """

    def __init__(
        self, repository: Repository, commits: TaskCommits, plans: Governing, task: Task, own: list[JudgedCommit]
    ) -> None:
        self._repository = repository
        self._commits = commits
        self.plans = plans
        self.config = plans.config
        self.task = task
        self.own = own
        self.oids = [judged.change.commit or "" for judged in own]
        self.tree_at = repository.objects.tree
        self.start = first_of(own[0].change.parents)
        self.before = self.tree_at(self.start)
        self.last = self._first_with_all_work()
        self.after = self.tree_at(self.last)
        self.touched: set[str] = set().union(*(judged.change.files for judged in own))
        self.scope = Scope(task, self.before, self.touched)
        self.is_plan_or_log = partial(is_plan_or_log, self.scope, plans.catalog.is_log, plans.config)

    def under(self, plans: Governing) -> "TaskWork | None":
        """Return the same work with the task as other plans have it, or None if they lack the task."""
        versions = current_tasks(tie_to(self.task), plans.catalog)
        return TaskWork(self._repository, self._commits, plans, versions[0], self.own) if versions else None

    def in_commits(self, own: list[JudgedCommit]) -> "TaskWork":
        """Return the same task with other commits, such as those of a first try that was reverted."""
        return TaskWork(self._repository, self._commits, self.plans, self.task, own)

    def others_in(self, judged: JudgedCommit) -> list[Task]:
        """Return the other tasks of a commit, as these plans have them. Only a squash has any."""
        tasks = [*judged.identity.tasks, *judged.identity.followed]
        if len(tasks) < 2:
            return []
        tasks = [next(iter(current_tasks(tie_to(task), self.plans.catalog)), task) for task in tasks]
        return [task for task in tasks if task.key != self.task.key]

    def may_be_anothers(self, path: str | None) -> bool:
        """Return True if a squash mixes the task's work on the path with other work. None stands for any path."""
        for judged in self.own:
            change, squash = judged.change, judged.identity.squash
            if not squash or (path and path not in change.files):
                continue
            others = self.others_in(judged)
            if squash.has_unplanned or (path in squash.granted if path else squash.granted or others):
                return True
            if path and any(Scope(task, change.before, change.files).lists(path) for task in others):
                return True
        return False

    def case_of(self, change: Change, others: list[Task] | None = None) -> Case:
        """Return a change as the task's own commit under these plans, with none of the leeway that a squash has."""
        identity = Identity("task", attributions_to([self.task, *(others or [])]))
        plans = self.plans._replace(given=_FirstOf(self.plans.given, self.before))
        return Case(change, identity, plans, self._commits, Placement(self.task.branch))

    def change_up_to(self, commit: str, others: Iterable[str] = ()) -> Change:
        """Return what the task's files, and any others, went through from before its first commit to this one."""
        first, tree = self.own[0].change, self.tree_at(commit)
        files = {}
        given = (listed.path for listed in self.scope.files if listed.given)
        for path in {*self.touched, *self.scope.edits, *given, *others}:
            file = copy(first.files.get(path)) or FileChange(path, self.before.entry(path), None)
            file.new = tree.entry(path)
            if file.new != file.old and not any(entry and entry.is_folder for entry in (file.old, file.new)):
                files[path] = file
        return Change("commit", Message(""), first.parents, [self.before], files, first.author)

    def evaluator(self, commit: str) -> Evaluator:
        """Return what works out checks on the files of a commit."""
        return Evaluator(self.scope, Snapshot(self.tree_at(commit), {}), self.is_plan_or_log, lambda: self._start)

    def evaluator_of(self, change: Change) -> Evaluator:
        """Return what works out the checks that are about what a change adds or takes away."""
        return Evaluator(self.scope, Snapshot(change.before, change.files), self.is_plan_or_log, lambda: self._start)

    @cached_property
    def as_one_commit(self) -> Change:
        """All that changed from before the first commit to after the last, with renames."""
        if len(self.own) == 1 or not self.start:
            return self.change_up_to(self.last)
        return squashed_change(self._repository, self.start, self.last, Message(""))

    @cached_property
    def _start(self) -> Snapshot:
        renames: list[Mapping[str, str]] = []
        for judged in self.own:
            renames.append({path: file.moved_to for path, file in judged.change.files.items() if file.moved_to})
        return Snapshot.with_new_names(self.before, renames)

    def _first_with_all_work(self) -> str:
        """Return the task's last commit or, if its commits are on several lines, the merge that joins them."""
        history = self._commits.history
        *earlier, last = self.oids
        if apart := [oid for oid in earlier if not history.is_ancestor(oid, last)]:
            for later in history.descendants(last, self._commits.parents[0]):
                if all(history.is_ancestor(oid, later) for oid in apart):
                    return later
        return last


class _FirstOf:
    """The files of one tree, and of a second where the first has none: a given file may be cleared away once used."""

    def __init__(self, first: Tree, second: Tree) -> None:
        self.blobs = first.blobs
        self._first = first
        self._second = second

    def entry(self, path: str) -> Entry | None:
        return self._first.entry(path) or self._second.entry(path)

    def files(self, folder: str = "") -> dict[str, Entry]:
        return self._second.files(folder) | self._first.files(folder)

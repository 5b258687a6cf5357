"""`TaskState`: what state a task is in. The rules, the classifier, the agent hook and the daily commands all ask here.

Only commits prove a task done. A summary, ticks and files that exist are signs, and each answer that goes by one says
so. `daily/standing.py` turns a state into the word that `status` prints, and `daily/evidence.py` adds what `onplan
done` asks for: that the commits have no errors, and leave the files as planned.
"""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from onplan.base import limits
from onplan.base.encoding import decode
from onplan.base.errors import MissingObjectError, ShallowError
from onplan.base.paths import is_archived
from onplan.catalog.keys import answers_to, ends_with_id, last_part_of_id
from onplan.change import Tree
from onplan.config import Config
from onplan.history.message_keys import STOPS, keys_of_message
from onplan.history.task_commits import TaskCommits
from onplan.log import Row, log_of
from onplan.plan.model import Task
from onplan.plan.ticks import has_same_words
from onplan.scope.scope import Scope


class Stop(NamedTuple):
    """A commit that stopped a task: by the trailer `Plan-Stop: ID -- REASON`, or by a row whose result says so."""

    commit: str
    reason: str


class Dependency(NamedTuple):
    """A task that another has to wait for."""

    name: str  # as the plan writes it
    line: int
    task: Task | None  # None if no task has that name
    halt: str | None = None  # what its summary says, if that is "blocked" or "halted"

    @property
    def why_unmet(self) -> str:
        """Why it has to be waited for, as a clause to follow its name."""
        if not self.task:
            return "which is not a known task"
        if self.halt:
            return f"whose summary says that it is {self.halt}"
        return "which has no commit yet"


class TaskState:
    """The state of one task, as the next commit finds it. Making one is free: each answer is worked out at need."""

    def __init__(self, task: Task, commits: TaskCommits) -> None:
        self.task = task
        self._commits = commits
        self._catalog = commits.catalog

    # What commits prove.

    @property
    def is_done(self) -> bool:
        """Whether each planned subject has its commit or, where subjects are free, the task has any commit."""
        if self.task.has_fixed_subjects:
            return self.next_subject is None
        return self._commits.has_commit(self.task)

    @property
    def takes_commits(self) -> bool:
        """Whether more work on the task would be its own commit, and not a follow-up."""
        return self.task.is_open_ended or not self.is_done

    def unused_subjects(self) -> Iterator[str]:
        """Yield the planned subjects that have no commit yet, in the plan's order."""
        for subject in self.task.subjects:
            if not self._commits.commit_for(self.task, subject):
                yield subject

    @property
    def next_subject(self) -> str | None:
        """The first planned subject that has no commit."""
        return next(self.unused_subjects(), None)

    def untouched_paths(self, touched: Collection[str]) -> list[str]:
        """Return the task's required paths that are not among those touched."""
        scope = Scope(self.task, self._commits.tree, touched)
        return [listed.path for listed in scope.files if listed.required and listed.path not in touched]

    # What the plan and its tool say.

    @property
    def has_summary(self) -> bool:
        """Whether the plan's tool has written that the task is over, as GSD does in a summary."""
        return self._catalog.summary_status(self.task) == "finished"

    @property
    def is_marked_finished(self) -> bool:
        """Whether it has a summary or all its boxes ticked. Naming it then grants no more than a follow-up."""
        return self.has_summary or self._is_ticked

    @property
    def is_superseded(self) -> bool:
        """Whether its plan says that another has taken its place."""
        return self._catalog.is_superseded(self.task)

    @property
    def halt(self) -> str | None:
        """The word "blocked" or "halted", if its summary says so. It is then unfinished, whatever commits it has."""
        status = self._catalog.summary_status(self.task)
        return None if status == "finished" else status

    @property
    def sign_of_done(self) -> str | None:
        """Why it looks finished though no commit proves that, or None. No verdict depends on this."""
        task = self.task
        if self.has_summary:
            return "its summary is written"
        if self._is_ticked:
            return "its box is ticked" if task.box else "its boxes are ticked"
        if not task.governs and (is_archived(task.plan) or self._catalog.plan(task.plan).status == "done"):
            return "it is filed as finished"
        if task.takes_several_commits and self._commits.has_commit(task):
            return None  # its first commit may have made all its new files
        if new_files_exist([task], self._commits.tree):
            return "its new files exist"
        return None

    @property
    def _is_ticked(self) -> bool:
        if not self._catalog.plan(self.task.plan).is_ticked(self.task):
            return False
        return not self._commits.was_reverted(self.task) or bool(self.task.box and self.is_done)

    # What its commits are held to.

    @property
    def is_list_binding(self) -> bool:
        """Whether a file outside its list is an error, and not just a warning.

        A list that only hints binds too where every commit needs a task, if the plan is a plain one or is marked
        finished. Else anyone could pass any change by naming it.
        """
        if not self.task.list_is_a_hint:
            return True
        if self._commits.config.level("subject") != "error":
            return False
        return not self.task.governs or self.is_marked_finished

    def start_applies_on(self, branch: str | None) -> bool:
        """Return True if, as the started task, it still holds the edits and commits that are made on this branch."""
        if not may_be_done_on(self.task, branch, self._commits.config):
            return False
        copy = self._commits.records.started
        if copy and copy.ends_when_done and copy.path == self.task.plan and self._has_changed_all_it_must:
            return False
        return self.takes_commits and not (self.is_marked_finished if self.task.box else self.has_summary)

    @property
    def _has_changed_all_it_must(self) -> bool:
        own = self._commits.commits_of(self.task)
        return bool(own) and not self.untouched_paths(self._commits.paths_changed_by(own))

    # What it waits for.

    def unmet_dependencies(self, must_be_sure: bool = True) -> Iterator[Dependency]:
        """Yield each task that this one depends on, and that is halted or has neither its commits nor a summary.

        Where a shallow clone may hide the commit, that is an error, or without `must_be_sure` the task counts as unmet.
        """
        contract = self.task.contract
        for name, line in contract.depends_on.items():
            found = self._states_of_dependency(name)
            if not found:
                # A loose name may be no task at all, which `lint` reports.
                if name not in contract.loosely_named and not is_met_by_row(name, self.task, self._commits):
                    yield Dependency(name, line, None)
            elif not any(other._is_out_of_the_way for other in found):
                needed = found[0]
                if must_be_sure and not needed.halt and self._commits.may_be_cut_off(needed.task):
                    raise ShallowError(f"it does not show whether task {needed.task.id} has its commit")
                yield Dependency(name, line, needed.task, needed.halt)

    def failed_dependencies(self) -> Iterator[Dependency]:
        """Yield each task that this one depends on, and whose row says that it failed."""
        for name, line in self.task.contract.depends_on.items():
            found = self._states_of_dependency(name)
            if found and found[0].is_done and found[0].failed_row:
                yield Dependency(name, line, found[0].task)

    def _states_of_dependency(self, name: str) -> "list[TaskState]":
        return [TaskState(other, self._commits) for other in self._catalog.depended_on(name, self.task)]

    @property
    def _is_out_of_the_way(self) -> bool:
        """Whether the tasks that depend on this one need not wait for it."""
        task = self.task
        if self.is_superseded or (not task.needs_a_list and not task.contract.files):  # a mere step leaves no trace
            return True
        if task.is_named_by_its_tick:
            return self._is_ticked or (self.is_done and not task.box)
        return not self.halt and (self.is_done or self.has_summary)

    # Whether it has failed or been stopped.

    @property
    def failed_row(self) -> Row | None:
        """The row which says that a task with a commit did not succeed, unless a later row says otherwise.

        A row that says stopped counts only if no other follows it, and no more commits can.
        """
        rows = self._commits.rows_for(self.task)
        results = [row for row in rows if not row.is_stopped]
        if results:
            has_failed = results[-1].says_failed and self._commits.has_commit(self.task)
            return results[-1] if has_failed else None
        return rows[-1] if rows and not self.takes_commits else None

    @property
    def stop(self) -> Stop | None:
        """Its latest stop, unless that is reverted, or work or a change of the plan has followed it."""
        commits = self._commits
        for stop in self._stops():
            is_over = commits.is_reverted(stop.commit) or commits.was_worked_on_since(self.task, stop.commit)
            if not is_over and self._had_same_plan(stop.commit):
                return stop
        return None

    @property
    def was_ever_stopped(self) -> bool:
        return any(self._stops())

    def _stops(self) -> Iterator[Stop]:
        yield from self._stops_by_trailer()
        if stop := self._stop_by_row():
            yield stop

    def _stops_by_trailer(self) -> Iterator[Stop]:
        commits = self._commits
        oldest_first = commits.load_since_planned(self.task).find(STOPS, keys_of_message)
        for oid in filter(commits.is_ancestor, reversed(oldest_first)):
            for task_id, reason in commits.history.commit(oid).message.stops:
                if answers_to(self.task, task_id) and commits.is_since_planned(self.task, oid):
                    yield Stop(oid, reason)

    def _stop_by_row(self) -> Stop | None:
        """Return the latest commit that added a row which says that the task is stopped, if the log still has one."""
        task = self.task
        commits = self._commits
        logs = commits.records.logs
        column = commits.config.log_column
        for tree in map(commits.history.tree, commits.parents):
            if not any(row.is_stopped for row in logs.rows_for(task, tree)):
                continue
            log = log_of(task, commits.config, tree)
            for oid in commits.history.changing([log], commits.parents, floor=commits.floor(task)):
                for row in logs.changed_by(commits.history.change(oid), log).gained:
                    if row.is_stopped and row.cell(column) == task.log_cell:
                        return Stop(oid, row.remarks(column))
        return None

    def _had_same_plan(self, oid: str) -> bool:
        """Return True if the plan that a stop was about is the one that the task has now, ticks aside."""
        tree = self._commits.history.tree(oid)
        then = tree.entry(self.task.plan)
        if not then or not then.is_file:
            return False
        # A rebase can put the stop on top of the planner's answer, so the version that it names comes first.
        named = self._commits.history.commit(oid).message.stopped_versions
        blob = next((blob for task_id, blob in named if answers_to(self.task, task_id)), then.oid)
        try:
            data = tree.blobs.read(blob, limits.PLAN_BYTES)
        except MissingObjectError:  # that version was never pushed
            data = tree.blobs.read(then.oid, limits.PLAN_BYTES)
        return has_same_words(decode(data), self.task.section.document.text)


def may_be_done_on(task: Task, branch: str | None, config: Config) -> bool:
    """Return True if the branch is the task's own or a topic branch, or the task names none."""
    return task.branch in (None, branch) or (branch is not None and branch in config.topic_branches)


def new_files_exist(tasks: list[Task], tree: Tree) -> bool:
    """Return True if the tasks are to create files, and the tree has them all."""
    paths = []
    for task in tasks:
        paths += Scope(task, tree, None).to_create
    return bool(paths) and all(map(tree.entry, paths))


def is_met_by_row(name: str, dependent: Task, commits: TaskCommits) -> bool:
    """Return True if a dependency whose plan has been removed has a row in the dependent's log, or in the root's."""
    config = commits.config
    for tree in map(commits.history.tree, commits.parents):
        for log in {log_of(dependent, config, tree), config.log_path}:
            for row in commits.records.logs.rows_by(last_part_of_id, last_part_of_id(name), log, tree):
                if not row.is_stopped and ends_with_id(row.cell(config.log_column) or "", name):
                    return True
    return False

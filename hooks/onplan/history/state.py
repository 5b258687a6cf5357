"""Is a task done, and may it be worked on? The rules, the classifier and the daily commands all ask here.

What commits prove comes first. Summaries, ticks and files that exist are only signs: each function that goes by one
says so, and `is_done` never does.

Which tasks are stopped: by the trailer `Plan-Stop: ID -- REASON`, or by a row whose result says so.
"""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from onplan.base import limits
from onplan.base.encoding import decode
from onplan.base.errors import ShallowError
from onplan.base.paths import is_archived
from onplan.catalog.keys import answers_to, ends_with_id, last_part_of_id
from onplan.change import Tree, first_of
from onplan.config import Config
from onplan.history.message_keys import STOPS, keys_of_message
from onplan.history.task_commits import TaskCommits
from onplan.log import Row, log_of
from onplan.plan.model import Task
from onplan.scope.scope import Scope
from onplan.syntax.markdown import only_ticks_differ


def is_done(task: Task, commits: TaskCommits) -> bool:
    """Return True if each planned subject has its commit or, where subjects are free, the task has any commit."""
    if task.has_fixed_subjects:
        return unused_subject(task, commits) is None
    return commits.has_commit(task)


def takes_commits(task: Task, commits: TaskCommits) -> bool:
    """Return True if more work on the task would be its own commit, and not a follow-up."""
    return task.is_open_ended or not is_done(task, commits)


def failed_row(task: Task, commits: TaskCommits) -> Row | None:
    """Return the row which says that a task with a commit did not succeed, unless a later row says otherwise.

    A row that says stopped counts only if no other follows it, and no more commits can.
    """
    rows = commits.rows_for(task)
    if results := [row for row in rows if not row.is_stopped]:
        return results[-1] if results[-1].says_failed and commits.has_commit(task) else None
    return rows[-1] if rows and not takes_commits(task, commits) else None


def unused_subjects(task: Task, commits: TaskCommits) -> Iterator[str]:
    """Yield the planned subjects that have no commit yet, in the plan's order."""
    return (subject for subject in task.subjects if not commits.commit_for(task, subject))


def unused_subject(task: Task, commits: TaskCommits) -> str | None:
    return next(unused_subjects(task, commits), None)


def has_summary(task: Task, commits: TaskCommits) -> bool:
    """Return True if the plan's tool has written its own record that the task is over, such as GSD's summary."""
    return commits.catalog.summary_status(task) == "finished"


def halt_of(task: Task, commits: TaskCommits) -> str | None:
    """Return "blocked" or "halted" if the task's summary says so. It is then not finished, whatever commits it has."""
    status = commits.catalog.summary_status(task)
    return None if status == "finished" else status


def is_marked_finished(task: Task, commits: TaskCommits) -> bool:
    """Return True if the task has a summary or all its boxes ticked. Naming it then grants no more than a follow-up."""
    return has_summary(task, commits) or _is_ticked(task, commits)


def is_list_binding(task: Task, commits: TaskCommits) -> bool:
    """Return True if a file outside the task's list is an error, and not just a warning.

    A list that only hints binds too where every commit needs a task, if the plan is a plain one or is marked finished.
    Else anyone could pass any change by naming it.
    """
    if not task.list_is_a_hint:
        return True
    if commits.config.level("subject") != "error":
        return False
    is_plain_plan = not task.governs
    return is_plain_plan or is_marked_finished(task, commits)


def _is_ticked(task: Task, commits: TaskCommits) -> bool:
    return commits.catalog.plan(task.plan).is_ticked(task) and not commits.was_reverted(task)


def sign_of_done(task: Task, commits: TaskCommits) -> str | None:
    """Return why the task looks finished though no commit proves it, or None. No verdict depends on this."""
    if has_summary(task, commits):
        return "its summary is written"
    if _is_ticked(task, commits):
        return "its boxes are ticked"
    if not task.governs and (is_archived(task.plan) or commits.catalog.plan(task.plan).status == "done"):
        return "it is filed as finished"
    if task.takes_several_commits and commits.has_commit(task):
        return None  # its first commit may have made all its new files
    if new_files_exist([task], commits.history.tree(first_of(commits.parents))):
        return "its new files exist"
    return None


def new_files_exist(tasks: list[Task], tree: Tree) -> bool:
    """Return True if the tasks are to create files, and the tree has them all."""
    paths = [path for task in tasks for path in Scope(task, tree, None).to_create]
    return bool(paths) and all(map(tree.entry, paths))


def may_be_done_on(task: Task, branch: str | None, config: Config) -> bool:
    """Return True if the branch is the task's own or a topic branch, or the task names none."""
    return task.branch in (None, branch) or (branch is not None and branch in config.topic_branches)


def started_task_applies(task: Task, branch: str | None, commits: TaskCommits) -> bool:
    """Return True if the task that `onplan start` began still holds the edits and commits made on this branch."""
    if not may_be_done_on(task, branch, commits.config):
        return False
    copy = commits.records.started
    if copy and copy.ends_when_done and copy.path == task.plan and _has_changed_all_it_must(task, commits):
        return False
    return takes_commits(task, commits) and not has_summary(task, commits)


def _has_changed_all_it_must(task: Task, commits: TaskCommits) -> bool:
    own = commits.commits_of(task)
    return bool(own) and not untouched_paths(task, commits, commits.paths_changed_by(own))


def untouched_paths(task: Task, commits: TaskCommits, touched: Collection[str]) -> list[str]:
    """Return the task's required paths that are not among those touched."""
    scope = Scope(task, commits.history.tree(first_of(commits.parents)), touched)
    return [listed.path for listed in scope.files if listed.required and listed.path not in touched]


class Dependency(NamedTuple):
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


def unmet_dependencies(task: Task, commits: TaskCommits, must_be_sure: bool = True) -> Iterator[Dependency]:
    """Yield each task that this one depends on, and that is halted or has neither its commits nor a summary.

    Where a shallow clone may hide the commit, that is an error, or without `must_be_sure` the task counts as unmet.
    """
    for name, line in task.contract.depends_on.items():
        found = commits.catalog.depended_on(name, task)
        if not found:
            # A loose name may be no task at all, which `lint` reports.
            if name not in task.contract.loosely_named and not is_met_by_row(name, task, commits):
                yield Dependency(name, line, None)
        elif not any(_is_out_of_the_way(other, commits) for other in found):
            halt = halt_of(found[0], commits)
            if must_be_sure and not halt and commits.may_be_cut_off(found[0]):
                raise ShallowError(f"it does not show whether task {found[0].id} has its commit")
            yield Dependency(name, line, found[0], halt)


def _is_out_of_the_way(task: Task, commits: TaskCommits) -> bool:
    """Return True if the tasks that depend on this one need not wait for it."""
    if commits.catalog.is_superseded(task):
        return True
    return not halt_of(task, commits) and (is_done(task, commits) or has_summary(task, commits))


def failed_dependencies(task: Task, commits: TaskCommits) -> Iterator[Dependency]:
    """Yield each task that this one depends on, and whose row says that it failed."""
    for name, line in task.contract.depends_on.items():
        found = commits.catalog.depended_on(name, task)
        if found and is_done(found[0], commits) and failed_row(found[0], commits):
            yield Dependency(name, line, found[0])


def is_met_by_row(name: str, dependent: Task, commits: TaskCommits) -> bool:
    """Return True if a dependency whose plan has been removed has a row in the dependent's log, or in the root's."""
    for tree in map(commits.history.tree, commits.parents):
        for log in {log_of(dependent, commits.config, tree), commits.config.log_path}:
            rows = commits.records.logs.rows_by(last_part_of_id, last_part_of_id(name), log, tree)
            cells = (row.cell(commits.config.log_column) or "" for row in rows if not row.is_stopped)
            if any(ends_with_id(cell, name) for cell in cells):
                return True
    return False


class Stop(NamedTuple):
    commit: str
    reason: str


def standing_stop(task: Task, commits: TaskCommits) -> Stop | None:
    """Return the task's latest stop, unless it is reverted, or work or a change of the plan has followed it."""
    for stop in _stops(task, commits):
        is_over = commits.is_reverted(stop.commit) or commits.was_worked_on_since(task, stop.commit)
        if not is_over and _had_same_plan(task, commits, stop.commit):
            return stop
    return None


def was_stopped(task: Task, commits: TaskCommits) -> bool:
    """Return True if the task has ever been stopped."""
    return any(_stops(task, commits))


def _stops(task: Task, commits: TaskCommits) -> Iterator[Stop]:
    yield from _stops_by_trailer(task, commits)
    if stop := _stop_by_row(task, commits):
        yield stop


def _stops_by_trailer(task: Task, commits: TaskCommits) -> Iterator[Stop]:
    newest_first = commits.load_since_planned(task).find(STOPS, keys_of_message)[::-1]
    for oid in filter(commits.is_ancestor, newest_first):
        for task_id, reason in commits.history.commit(oid).message.stops:
            if answers_to(task, task_id) and commits.is_since_planned(task, oid):
                yield Stop(oid, reason)


def _stop_by_row(task: Task, commits: TaskCommits) -> Stop | None:
    """Return the latest commit that added a row which says that the task is stopped, if the log still has one."""
    history, logs, column = commits.history, commits.records.logs, commits.config.log_column
    for tree in map(history.tree, commits.parents):
        if not any(row.is_stopped for row in logs.rows_for(task, tree)):
            continue
        log = log_of(task, commits.config, tree)
        for oid in history.changing([log], commits.parents, floor=commits.floor(task)):
            for row in logs.changed_by(history.change(oid), log).gained:
                if row.is_stopped and row.cell(column) == task.log_cell:
                    return Stop(oid, row.remarks(column))
    return None


def _had_same_plan(task: Task, commits: TaskCommits, oid: str) -> bool:
    """Return True if the task's plan at that commit is the one it has now, ticks aside."""
    tree = commits.history.tree(oid)
    then = tree.entry(task.plan)
    text = decode(tree.blobs.read(then.oid, limits.PLAN_BYTES)) if then and then.is_file else ""
    return only_ticks_differ(text, task.section.document.text)

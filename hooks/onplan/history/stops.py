"""Which tasks are stopped: by the trailer `Plan-Stop: ID -- REASON`, or by a row whose result says so."""

from collections.abc import Iterator
from typing import NamedTuple

from onplan.base import limits
from onplan.base.encoding import decode
from onplan.catalog.keys import answers_to
from onplan.history.commits import TaskCommits
from onplan.history.message_keys import STOPS, keys_of_message
from onplan.log.location import log_of
from onplan.plan.model import Task
from onplan.syntax.markdown import only_ticks_differ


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

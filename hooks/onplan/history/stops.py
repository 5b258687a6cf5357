"""Which tasks are stopped: by the trailer `Plan-Stop: ID -- REASON`, or by a row whose result says so."""

from collections.abc import Iterator
from typing import NamedTuple

from onplan.base import limits
from onplan.base.encoding import decode
from onplan.catalog.keys import STOPS, answers_to, keys_of_message
from onplan.history.commits import TaskCommits
from onplan.plan.model import Task
from onplan.syntax.markdown import only_ticks_differ


class Stop(NamedTuple):
    commit: str
    reason: str


def standing_stop(task: Task, commits: TaskCommits) -> Stop | None:
    """The latest stop, unless the task has been worked on or its plan has changed since."""
    for stop in _stops(task, commits):
        is_over = commits.is_reverted(stop.commit) or commits.was_worked_on_since(task, stop.commit)
        if not is_over and _has_same_plan(task, commits, stop.commit):
            return stop
    return None


def was_stopped(task: Task, commits: TaskCommits) -> bool:
    return any(_stops(task, commits))


def _stops(task: Task, commits: TaskCommits) -> Iterator[Stop]:
    history, config = commits.history, commits.config
    commits.read_since_planned(task)
    for oid in filter(commits.is_below, history.find(STOPS, keys_of_message)[::-1]):
        reasons = [reason for text, reason in history.commit(oid).message.stops if answers_to(task, text)]
        yield from (Stop(oid, reason) for reason in reasons if commits.is_since_planned(task, oid))
    rows = [row for tree in map(history.tree, commits.parents) for row in commits.logs.rows_for(task.log_cell, tree)]
    if not any(row.is_stopped for row in rows):
        return
    for oid in history.changing([config.log_path], commits.parents, floor=commits.floor(task)):
        gained = commits.logs.gained_by(history.change(oid))
        if row := next((r for r in gained if r.is_stopped and r.cell(config.log_column) == task.log_cell), None):
            yield Stop(oid, row.remarks(config.log_column))
            return


def _has_same_plan(task: Task, commits: TaskCommits, oid: str) -> bool:
    tree = commits.history.tree(oid)
    then = tree.entry(task.plan)
    text = decode(tree.blobs.read(then.oid, limits.PLAN_BYTES)) if then and then.is_file else ""
    return only_ticks_differ(text, "\n".join(task.section.document.raw))

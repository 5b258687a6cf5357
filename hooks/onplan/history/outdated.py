"""Work that was done under a plan which the branch it lands on has since cancelled or narrowed."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from onplan.catalog.catalog import Catalog
from onplan.change import Change
from onplan.history.commits import TaskCommits
from onplan.history.records import Records
from onplan.history.reverted import Reverts
from onplan.history.ties import current_tasks, tie_to
from onplan.plan.model import Task
from onplan.scope.scope import Scope


class Outdated(NamedTuple):
    task: Task
    commit: str | None
    withdrawn: list[str] | None  # the changed paths that the task may not change any more; None if it is cancelled


def outdated_work(
    change: Change, tasks: Collection[Task], own: Catalog, target: str, records: Records
) -> list[Outdated]:
    """Return each of a change's tasks that the target has cancelled or narrowed since the change's line left it."""
    history, now = records.history, records.catalog_at(target)
    tasks = [task for task in tasks if own.plans.get(task.plan) != now.plans.get(task.plan)]
    if not tasks or not change.parents or history.is_ancestor(target, change.parents[0]):
        return []
    found = []
    for base in history.merge_bases([target, change.parents[0]])[:1]:
        at_base = records.catalog_at(base)
        for task in tasks:
            if not at_base.reads_the_same(task.plan, now):
                for then in current_tasks(tie_to(task), at_base)[:1]:
                    found += _compared(change, then, TaskCommits(records, at_base, [target]), now)
    return found


def outdated_by_merge(merge: Change, records: Records) -> Iterator[Outdated]:
    """Yield the outdated work that a merge brings into its first parent."""
    history, target = records.history, merge.parents[0]
    for tip in merge.parents[1:]:
        if history.is_ancestor(target, tip) or not _has_changed_plans(target, tip, records):
            continue
        reverts = Reverts(records, [tip])
        for oid in history.only_in(tip, target):
            record = records.of(oid)
            if record.kind in ("task", "follow-up") and not reverts.is_reverted(oid):
                own = records.catalog_for(oid)
                tasks = [task for tie in record.ties for task in current_tasks(tie, own)]
                yield from outdated_work(history.change(oid), tasks, own, target, records)


def _has_changed_plans(target: str, other: str, records: Records) -> bool:
    """Return True if the target has amended or removed any plan since the other commit's line left it."""
    now = records.catalog_at(target)
    for at_base in map(records.catalog_at, records.history.merge_bases([target, other])):
        differing = at_base.plans.items() - now.plans.items()
        if not all(at_base.reads_the_same(path, now) for path, _ in differing):
            return True
    return False


def _compared(change: Change, then: Task, on_target: TaskCommits, now: Catalog) -> list[Outdated]:
    """Compare a task as it stood where the two lines parted with what the target has of it now."""
    current = current_tasks(tie_to(then), now)
    if not current:
        was_archived_when_done = on_target.has_commit(then)
        return [] if was_archived_when_done else [Outdated(then, change.commit, None)]
    old, new = (Scope(task, change.before, change.files) for task in (then, current[0]))
    config = on_target.config
    withdrawn = [path for path in change.files if old.allows(path, config) and not new.allows(path, config)]
    return [Outdated(then, change.commit, withdrawn)] if withdrawn else []

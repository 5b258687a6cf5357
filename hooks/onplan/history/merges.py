"""What is wrong with bringing two lines of history together, though git merges them cleanly.

Both lines may have carried out the same subject, git may carry a change to a plan over to another path, or work may
have been done under a plan that the branch it lands on has since cancelled or narrowed.
"""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from onplan.catalog.catalog import Catalog
from onplan.change import Change, FileChange, Step, first_of, folder_id
from onplan.commit_graph import History
from onplan.history.classify.replays import ReplayCheck, Steps, is_place_for_plans
from onplan.history.records import Records, current_tasks, tie_to
from onplan.history.task_commits import Reverts, TaskCommits
from onplan.plan.model import Task
from onplan.scope.scope import Scope

_MOST_ENDS = 300  # commits that are looked at as the last one of a squash
_MOST_ENDS_REPLAYED = 8
_MOST_FILES_COMPARED = 50


class DoneTwice(NamedTuple):
    task: Task
    subject: str
    commits: tuple[str, str]


def done_twice(one_tip: str, other_tip: str, records: Records) -> Iterator[DoneTwice]:
    """Yield each planned subject that both sides have carried out, unless one commit copies or squashes the other."""
    history = records.history
    if history.is_ancestor(one_tip, other_tip):
        return
    # Only the shorter side is classified whole. The other is searched for its tasks.
    own_tip, other_tip = other_tip, one_tip
    own_commits = history.only_in(own_tip, other_tip)
    if not history.is_further_ahead(other_tip, own_tip, len(own_commits)):
        own_tip, other_tip = other_tip, own_tip
        own_commits = history.only_in(own_tip, other_tip)
    reverts = Reverts(records, [own_tip])
    for oid in own_commits:
        for task, subject, catalog in _planned_subjects(oid, records):
            for rival in TaskCommits(records, catalog, [other_tip]).commits_for(task, subject):
                if history.is_ancestor(rival, own_tip) or reverts.is_reverted(oid):
                    continue
                if not _is_copy(oid, rival, other_tip, records) and not _is_copy(rival, oid, own_tip, records):
                    yield DoneTwice(task, subject, (oid, rival))


def _planned_subjects(oid: str, records: Records) -> Iterator[tuple[Task, str, Catalog]]:
    """Yield each planned subject that a commit carries out, with its task and the catalog that has that."""
    for tie in records.of(oid).ties:
        if tie.used:
            catalog = records.catalog_for(oid)
            if tasks := current_tasks(tie, catalog):
                yield from ((tasks[0], subject, catalog) for subject in tie.used)


def _is_copy(copy: str, original: str, originals_tip: str, records: Records) -> bool:
    """Return True if git gives `copy` by picking `original`, or by squashing it with commits around it."""
    change = records.history.change(copy)
    if len(change.parents) != 1:
        return False
    tries = _ways_to_copy(change, original, originals_tip, records.history)
    return ReplayCheck(change, records.history, records.catalog_for(copy)).best(tries) is not None


def _ways_to_copy(change: Change, original: str, tip: str, history: History) -> Iterator[Steps]:
    """Yield the original alone, then ranges that end with it or a descendant, those most like the change first."""
    parent = first_of(history.commit(original).parents)
    yield (Step(parent, original),)
    files = list(change.files.values())[:_MOST_FILES_COMPARED]
    ends = [original, *history.descendants(original, tip)[:_MOST_ENDS]]
    ends.sort(key=lambda end: sum(history.tree(end).entry(file.path) != file.new for file in files))
    for end in ends[:_MOST_ENDS_REPLAYED]:
        starts = [*history.merge_bases([change.parents[0], end])[:1], parent]
        yield from ((Step(start, end),) for start in dict.fromkeys(starts) if (start, end) != (parent, original))


class Carried(NamedTuple):
    """A change to a plan path that git's merge makes in another path, since it takes one for a rename of the other."""

    source: str
    path: str
    unchanged_by: str  # the parent whose version of `path` does not have that change


def carried_from_plans(merge: Change, history: History, catalog: Catalog) -> Iterator[Carried]:
    """Yield the changes to plan paths that a merge makes elsewhere, from either side."""
    first = merge.parents[0]
    for other in merge.parents[1:]:
        if not history.is_ancestor(first, other):
            for base in history.merge_bases([first, other]):
                yield from _carried(merge, base, first, other, history, catalog)
                yield from _carried(merge, base, other, first, history, catalog)


def _carried(
    merge: Change, base: str, edited: str, moved: str, history: History, catalog: Catalog
) -> Iterator[Carried]:
    """Yield what the side `edited` changed at plan paths that the side `moved` seems to have moved elsewhere."""
    assert merge.merge
    there = history.tree(moved)
    edits = [file for file in _changed_plan_paths(base, edited, history, catalog) if not there.entry(file.path)]
    renames = history.renames(base, moved) if any(file.old for file in edits) else {}
    for file in edits:
        if file.old:
            paths = [renames[file.path]] if file.path in renames else []
        else:  # git moves a new file along with its folder, and calls that a conflict
            conflicts = merge.merge.conflicts if file.path in merge.merge.conflicts else ()
            paths = [path for path in conflicts if not history.tree(edited).entry(path) and not there.entry(path)]
        yield from (Carried(file.path, path, moved) for path in paths if not is_place_for_plans(path, catalog))


def _changed_plan_paths(old: str, new: str, history: History, catalog: Catalog) -> Iterator[FileChange]:
    """Yield each plan path that is written between two commits."""
    before, after = history.tree(old), history.tree(new)
    for folder in catalog.index.folders:
        files = before.blobs.diff_trees(
            folder_id(before.entry(folder)), folder_id(after.entry(folder)), folder
        ).values()
        yield from (file for file in files if file.new and file.path in catalog.index.config.plans)


class Outdated(NamedTuple):
    task: Task
    commit: str | None
    withdrawn: list[str] | None  # the changed paths that the task may not change any more; None if it is cancelled


def outdated_by_merge(merge: Change, records: Records) -> Iterator[Outdated]:
    """Yield the outdated work that a merge brings into its first parent."""
    history = records.history
    target = merge.parents[0]
    for tip in merge.parents[1:]:
        if history.is_ancestor(target, tip) or not _has_changed_plans(target, tip, records):
            continue
        reverts = Reverts(records, [tip])
        for oid in history.only_in(tip, target):
            record = records.of(oid)
            if record.kind in ("task", "follow-up") and not reverts.is_reverted(oid):
                own = records.catalog_for(oid)
                yield from outdated_work(history.change(oid), record.tasks_in(own), own, target, records)


def _has_changed_plans(target: str, other: str, records: Records) -> bool:
    """Return True if the target has amended or removed any plan since the other commit's line left it."""
    now = records.catalog_at(target)
    for at_base in map(records.catalog_at, records.history.merge_bases([target, other])):
        differing = at_base.plans.items() - now.plans.items()
        if not all(at_base.reads_the_same(path, now) for path, _ in differing):
            return True
    return False


def outdated_work(
    change: Change, tasks: Collection[Task], own: Catalog, target: str, records: Records
) -> list[Outdated]:
    """Return each of a change's tasks that the target has cancelled or narrowed since the change's line left it."""
    history = records.history
    now = records.catalog_at(target)
    tasks = [task for task in tasks if own.plans.get(task.plan) != now.plans.get(task.plan)]
    if not tasks or not change.parents or history.is_ancestor(target, change.parents[0]):
        return []
    base = first_of(history.merge_bases([target, change.parents[0]]))
    if not base:
        return []
    at_base = records.catalog_at(base)
    found = []
    for task in tasks:
        if at_base.reads_the_same(task.plan, now):
            continue
        if then := current_tasks(tie_to(task), at_base):
            found += _compared(change, then[0], TaskCommits(records, at_base, [target]), now)
    return found


def _compared(change: Change, then: Task, on_target: TaskCommits, now: Catalog) -> list[Outdated]:
    """Compare a task as it stood where the two lines parted with what the target has of it now."""
    current = current_tasks(tie_to(then), now)
    if not current:
        was_archived_when_done = on_target.has_commit(then)
        return [] if was_archived_when_done else [Outdated(then, change.commit, None)]
    if then.box:
        return []  # its paths bind nothing
    old = Scope(then, change.before, change.files)
    new = Scope(current[0], change.before, change.files)
    config = on_target.config
    withdrawn = [path for path in change.files if old.allows(path, config) and not new.allows(path, config)]
    return [Outdated(then, change.commit, withdrawn)] if withdrawn else []

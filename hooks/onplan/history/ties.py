"""A tie is the link from a commit to a task. It outlives the version of the plan that the commit was made under."""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from onplan.base.paths import name_of
from onplan.catalog.catalog import Catalog
from onplan.catalog.keys import id_key, subject_key
from onplan.plan.model import Task
from onplan.verdict import TaskKey


class Tie(NamedTuple):
    """What is remembered of a task, as its plan stood when the commit was made."""

    key: TaskKey
    number: str | None
    title: str
    subjects: tuple[str, ...]  # all that the task planned
    used: tuple[str, ...]  # those that the commit carried out


def tie_to(task: Task, used: Iterable[str] = ()) -> Tie:
    return Tie(task.key, task.number, task.title, tuple(task.subjects), tuple(used))


def is_same_task(old: Tie, task: Task, catalog: Catalog) -> bool:
    """Return True if a task of a later catalog is the old one, though its plan may be amended, renumbered or moved.

    This is the only way to match a task across versions. Keys will not do, since moving a plan changes them.
    """
    shared_subjects = [subject for subject in old.used or old.subjects if subject in task.subjects]
    if task.plan != old.key.plan and not _was_moved(old, task, catalog, bool(shared_subjects)):
        return False
    is_known_by_subject = old.subjects and task.has_fixed_subjects
    if not is_known_by_subject:
        return task.number == old.number
    if not shared_subjects:
        return False  # rewording its subject opens a task again
    if task.number == old.number:
        return True
    # It was renumbered, unless another task of the plan has both the subject and the old number.
    sharing = catalog.with_subject(shared_subjects[0])
    return not any(other.plan == task.plan and other.number == old.number for other in sharing)


def _was_moved(old: Tie, task: Task, catalog: Catalog, shares_a_subject: bool) -> bool:
    """Return True if the old plan is gone, and the task has its title along with its file name or a subject."""
    if old.key.plan in catalog.plans or task.title != old.title:
        return False
    return name_of(task.plan) == name_of(old.key.plan) or (shares_a_subject and bool(task.title))


@lru_cache(512)  # each commit of a range asks about the same recent commits
def current_tasks(old: Tie, catalog: Catalog) -> list[Task]:
    """Return the task as a later catalog has it: none if it is gone, and more than one only if it was copied."""
    keys = [id_key(old.key.id), *map(subject_key, old.subjects)]
    candidates = [*catalog.plan(old.key.plan).tasks, *(task for key in keys for task in catalog.lookup(key))]
    return list({task.key: task for task in candidates if is_same_task(old, task, catalog)}.values())


def lasting_keys(tie: Tie) -> list[str]:
    """Return keys to file a tie under. Two versions that `is_same_task` matches have at least one in common."""
    return [f"{name_of(tie.key.plan)}#{tie.number}", *tie.subjects]

"""Telling which of several tasks a change belongs to."""

from collections.abc import Collection, Sequence

from onplan.base.paths import is_archived
from onplan.change import Tree
from onplan.config import Config
from onplan.plan.model import Task
from onplan.tasks.catalog import Catalog
from onplan.tasks.scope import Scope


def listed_changes(task: Task, tree: Tree, paths: Collection[str], config: Config) -> int:
    """How many of the changed paths the task lists. The log does not count: every task changes it."""
    scope = Scope(task, tree, paths)
    return sum(path != config.log_path and scope.lists(path) for path in paths)


def best_fits(tasks: Sequence[Task], branch: str | None, tree: Tree, paths: Collection[str]) -> list[Task]:
    """The branch decides, then the files. More than one left is a tie."""
    if len(tasks) < 2:
        return list(tasks)

    def fit(task: Task) -> tuple[int, ...]:
        scope = Scope(task, tree, paths)
        is_on_branch = branch is not None and task.dialect.fits_branch(task, branch)
        missing = sum(listed.required and listed.path not in paths for listed in scope.files)
        return (
            is_on_branch,
            not (branch and task.branch) or is_on_branch,
            sum(scope.lists(path) for path in paths),
            sum(scope.grants(path) for path in paths),
            not is_archived(task.plan),
            0 if task.takes_several_commits else -missing,
            not (task.dialect.is_hint and task.is_ticked),
        )

    fits = [fit(task) for task in tasks]
    best = max(fits)
    return [task for task, own in zip(tasks, fits, strict=True) if own == best]


def nearest_tasks(catalog: Catalog, subject: str, least: float, most: int) -> list[tuple[Task, float]]:
    """The tasks whose subjects are most like this one, with the likeness from 0 to 1."""
    if not catalog.subjects:
        return []
    from rapidfuzz import fuzz, process

    found = process.extract(
        subject[:1000], catalog.subjects, scorer=fuzz.ratio, processor=str.lower, limit=most, score_cutoff=least * 100
    )
    planning = catalog.with_subjects([text for text, _, _ in found])
    return [(task, score / 100) for text, score, _ in found for task in planning.get(text, ())]

"""Telling which of several tasks a change belongs to."""

from collections.abc import Callable, Collection, Iterable, Sequence

from onplan.base.paths import is_archived
from onplan.catalog.catalog import Catalog
from onplan.change import Change, Tree
from onplan.config import Config
from onplan.history.likeness import most_alike
from onplan.plan.model import Task
from onplan.scope.scope import Scope


def listed_changes(task: Task, tree: Tree, paths: Collection[str], config: Config) -> int:
    """How many of the changed paths the task lists. The log does not count: every task changes it."""
    return sum(path != config.log_path for path in Scope(task, tree, paths).listed_among(paths))


def file_fit(task: Task, change: Change, catalog: Catalog) -> tuple[int, ...]:
    scope = Scope(task, change.before, change.files)
    missing = sum(listed.required and listed.path not in change.files for listed in scope.files)
    return (
        sum(map(scope.lists, change.files)),
        sum(map(scope.grants, change.files)),
        not is_archived(task.plan),
        0 if task.takes_several_commits else -missing,
        not (task.dialect.is_hint and catalog.plan(task.plan).is_ticked(task)),
    )


def best_by(tasks: Sequence[Task], *measures: Callable[[Task], int | tuple[int, ...]]) -> list[Task]:
    """The tasks that score highest by each measure in turn. More than one left is a tie."""
    best = list(tasks)
    for measure in measures:
        if len(best) > 1:
            scores = [score if isinstance(score, tuple) else (score,) for score in map(measure, best)]
            highest = max(scores)
            best = [task for task, score in zip(best, scores, strict=True) if score == highest]
    return best


def covering(tasks: Iterable[Task], change: Change, config: Config) -> list[Task]:
    """The first of the tasks that list the changed paths between them; none if a path is left over."""
    left, found = {path for path in change.files if path != config.log_path}, []
    for task in tasks if left else ():
        scope = Scope(task, change.before, change.files)
        if any(map(scope.lists, left)):
            found.append(task)
            left = {path for path in left if not scope.allows(path, config)}
        if not left:
            return found
    return []


def nearest_tasks(catalog: Catalog, subject: str, least: float, most: int) -> list[tuple[Task, str, float]]:
    """The tasks whose subjects are most like this one, each with that subject and its likeness."""
    found = most_alike(subject, catalog.subjects, least, most)
    planning = catalog.with_subjects([text for text, _ in found])
    return [(task, text, score) for text, score in found for task in planning.get(text, ())]

"""How a change overlaps the file lists of tasks. The logs never count here, since every task changes one."""

from collections.abc import Callable, Collection, Iterable

from onplan.catalog.catalog import Catalog
from onplan.change import Change, Tree
from onplan.plan.model import Task
from onplan.scope.scope import Scope


def may_touch(change: Change, task: Task) -> bool:
    """Return False if the names alone show that the task lists none of the changed paths.

    It is a quick first cut. A `Scope` gives the answer, but has to look every entry up in the tree.
    """
    if task.listed_names is None or change.has_submodule:  # an entry inside a submodule stands for the submodule
        return True
    return not task.listed_names.isdisjoint(change.names)


def lists_any(task: Task, tree: Tree, paths: Collection[str], catalog: Catalog) -> bool:
    """Return True if the task lists one of the changed paths."""
    return not all(map(catalog.is_log, Scope(task, tree, paths).listed_among(paths)))


def touches(change: Change, task: Task, catalog: Catalog) -> bool:
    """Return True if the change has a path that the task lists."""
    return may_touch(change, task) and lists_any(task, change.before, change.files, catalog)


def covering(
    tasks: Iterable[Task], change: Change, catalog: Catalog, may_count: Callable[[Task], bool] = lambda task: True
) -> list[Task]:
    """Return the first of the tasks that allow all the changed paths between them, or none if a path is left over.

    A task is passed over unless `may_count` is true of it. That may be slow, so it is asked last.
    """
    left = {path for path in change.files if not catalog.is_log(path)}
    if not left:
        return []
    found, tried = [], set()
    for task in tasks:
        if task.key in tried or not may_touch(change, task):
            continue
        tried.add(task.key)
        scope = Scope(task, change.before, change.files)
        if scope.listed_among(left) and may_count(task):
            found.append(task)
            left = {path for path in left if not scope.allows(path, catalog.index.config)}
        if not left:
            return found
    return []

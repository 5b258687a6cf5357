"""How a change overlaps the file lists of tasks. The logs never count here, since every task changes one."""

from collections.abc import Collection, Iterable

from onplan.catalog.catalog import Catalog
from onplan.change import Change, Tree
from onplan.plan.model import Task
from onplan.scope.scope import Scope


def lists_any(task: Task, tree: Tree, paths: Collection[str], catalog: Catalog) -> bool:
    """Return True if the task lists one of the changed paths."""
    return not all(map(catalog.is_log, Scope(task, tree, paths).listed_among(paths)))


def touches(change: Change, task: Task, catalog: Catalog) -> bool:
    """Return True if the change has a path that the task lists."""
    return lists_any(task, change.before, change.files, catalog)


def covering(tasks: Iterable[Task], change: Change, catalog: Catalog) -> list[Task]:
    """Return the first of the tasks that allow all the changed paths between them, or none if a path is left over."""
    left = {path for path in change.files if not catalog.is_log(path)}
    if not left:
        return []
    found = []
    for task in tasks:
        scope = Scope(task, change.before, change.files)
        if any(map(scope.lists, left)):
            found.append(task)
            left = {path for path in left if not scope.allows(path, catalog.index.config)}
        if not left:
            return found
    return []

"""Tasks that a plan marks as parallel, though they list the same file."""

from collections.abc import Iterator

from onplan.base.paths import folder_of
from onplan.catalog.catalog import Catalog
from onplan.change import Tree
from onplan.plan.contract import Fault
from onplan.plan.model import Task
from onplan.scope.scope import Scope
from onplan.scope.sharing import ListedPaths


class ParallelGroups:
    """The groups of tasks that are meant to run at once. A group never reaches beyond one folder of plans."""

    def __init__(self, catalog: Catalog, tree: Tree) -> None:
        self._catalog = catalog
        self._tree = tree
        self._by_folder: dict[str, dict[str, ListedPaths]] = {}

    def faults(self, task: Task) -> Iterator[Fault]:
        """Yield a warning if the task shares a file with another of its group."""
        group = task.dialect.parallel_group(task)
        paths = self._groups_in(folder_of(task.plan)).get(group) if group else None
        if paths and (shared := paths.shared_with(Scope(task, self._tree, None))):
            path, other = shared
            problem = f"tasks {task.id} and {other.id} are marked to run in parallel, but both list {path}"
            line = task.contract.list_line or task.line
            yield Fault(problem, "Have one follow the other, or give the file to one of them.", line, "warning")

    def _groups_in(self, folder: str) -> dict[str, ListedPaths]:
        if folder not in self._by_folder:
            groups = self._by_folder[folder] = {}
            for task in self._catalog.only(path for path in self._catalog.plans if folder_of(path) == folder).tasks():
                if group := task.dialect.parallel_group(task):
                    groups.setdefault(group, ListedPaths(self._catalog.is_log)).add(Scope(task, self._tree, None))
        return self._by_folder[folder]

"""Which path of a tree a plan means by the path that it writes."""

import posixpath
from collections.abc import Collection
from functools import cached_property, lru_cache

from onplan.base.paths import (
    PathsByEnd,
    folder_of,
    folders_above,
    is_absolute,
    is_single_path,
    leaves_repository,
)
from onplan.base.text import canonical
from onplan.change import Tree
from onplan.plan.model import Listed, Task


class Locator:
    """`touched` holds the paths being changed; None when the plan is looked at by itself."""

    def __init__(self, task: Task, tree: Tree, touched: Collection[str] | None) -> None:
        self._task = task
        self._files = task.contract.files
        self._tree = tree
        self._touched = touched
        self.found: dict[str, str] = {}  # for each path of the list, as written
        # A list that spells out the subproject's folder gives its paths from the repository's root.
        self.project = "" if any(listed.path.startswith(task.project) for listed in self._files) else task.project

    def note(self, listed: Listed) -> str:
        """Locates a path of the list. Later ones may be relative to it."""
        self.found[listed.path] = self.locate(listed)
        return self.found[listed.path]

    def _exists(self, path: str, listed: Listed) -> bool:
        is_new = listed.action != "modify" and self._touched is not None and path in self._touched
        return is_new or self._tree.entry(path) is not None

    def locate(self, listed: Listed) -> str:
        path = self.from_project(listed.path)
        if listed.written and listed.beside and not is_absolute(listed.written):
            path = self._from_neighbour(listed, listed.written, self.found.get(listed.beside, listed.beside))
        if leaves_repository(path):
            return path
        if is_absolute(path):
            path = self.from_absolute(path)
        if submodule := self.submodule_of(path):
            return submodule
        if path.endswith("/*") and is_single_path(path[:-2]) and not self._tree.entry(path[:-2]):
            return path[:-1]  # "Create: `web/*`" means all of a new folder, however deep
        if not is_single_path(path) or (self._touched is not None and path in self._touched):
            return path
        if entry := self._tree.entry(path):
            return path + "/" if entry.is_folder else path
        if self._touched is not None:
            if path and path in self._touched_folders:
                return path + "/"
            if not path.isascii() and (same := [name for name in self._touched if canonical(name) == path]):
                return same[0]
        if listed.given:
            return path
        own = path.removeprefix(self.project)
        return whole if (whole := self._from_tail(listed, own)) != own else path

    def from_project(self, path: str) -> str:
        """In a subproject's plan a path is from that subproject, unless only the repository's root fits it."""
        if not self.project or is_absolute(path) or path.startswith(self.project):
            return path
        inside = posixpath.normpath(self.project + path) + "/" * path.endswith("/")
        if self._tree.entry(inside) or ".." in path.split("/"):
            return inside
        touched, first = self._touched or (), path.partition("/")[0]
        fits_root = (path in touched or self._tree.entry(first)) and not self._tree.entry(self.project + first)
        return path if inside not in touched and (fits_root or self._tree.entry(path)) else inside

    def submodule_of(self, path: str) -> str | None:
        """A commit holds only a submodule's pointer, so a path inside one stands for that."""
        folder = folder_of(path) if self._tree.entry(".gitmodules") else ""
        while folder and not (entry := self._tree.entry(folder)):
            folder = folder_of(folder)
        return folder.rstrip("/") if folder and entry and entry.is_submodule else None

    def _from_neighbour(self, listed: Listed, written: str, beside: str) -> str:
        """A later path of an entry. A bare name is a sibling, unless only the root has it.

        A longer path is from the root, unless only a folder above the earlier path has it, or its first folder.
        """
        folder, rooted = folder_of(beside), self.from_project(written)
        if "/" not in written:
            is_at_root = not self._exists(folder + written, listed) and self._exists(rooted, listed)
            return rooted if is_at_root else folder + written
        if rooted in (self._touched or ()):
            return rooted
        folders = list(dict.fromkeys([self.project, ""]))
        while folder:
            folders.append(folder)
            folder = folder_of(folder)
        holding = (folder for folder in folders if self._exists(folder + written, listed))
        fitting = (folder for folder in folders if self._tree.entry(folder + written.partition("/")[0]))
        return (found if (found := next(holding, None)) is not None else next(fitting, self.project)) + written

    def from_absolute(self, path: str) -> str:
        """The writer's own checkout is unknown, so the longest tail that fits this tree is taken."""
        parts = path.split("/")
        tails = ["/".join(parts[n:]) for n in range(1, len(parts)) if parts[n]]
        for tail in tails:
            is_known = self._tree.entry(folder_of(tail) or tail) is not None
            if is_known or tail in (self._touched or ()):
                return tail
        return next((tail for tail in tails if "/" in tail and self._tree.entry(tail.partition("/")[0])), path)

    def _from_tail(self, listed: Listed, path: str) -> str:
        """A path given from some folder, where the list or the tree leaves only one reading."""
        if not listed.required and len(fuller := self._written.longer_than(path)) == 1:
            return fuller[0]
        if self._touched is not None and not self._touched_by_end.longer_than(path):
            return path
        if listed.action != "create" and len(found := self._own(_paths_in(self._tree)[0].longer_than(path))) == 1:
            return found[0]
        folder = folder_of(path)
        if listed.action in ("modify", "delete") or not folder or self._tree.entry(path.partition("/")[0]):
            return path
        holding = (
            name for name, paths in _paths_in(self._tree)[1].items() if "/" + folder in name and self._own(paths)
        )
        roots = {name[: name.index("/" + folder) + 1] for name in holding}
        return roots.pop() + path if len(roots) == 1 else path

    def _own(self, paths: list[str]) -> list[str]:
        """A given file has the path of its copy at its end, but is not what the plan means."""
        return [path for path in paths if not self._task.hands_over(path)]

    @cached_property
    def _written(self) -> PathsByEnd:
        return PathsByEnd(listed.path for listed in self._files)

    @cached_property
    def _touched_by_end(self) -> PathsByEnd:
        return PathsByEnd(self._touched or ())

    @cached_property
    def _touched_folders(self) -> set[str]:
        return folders_above(self._touched or ())


@lru_cache(1)  # `status` and `lint` ask for each task
def _paths_in(tree: Tree) -> tuple[PathsByEnd, dict[str, list[str]]]:
    """By their ends, and by their folders."""
    paths, by_folder = tree.files(), dict[str, list[str]]()
    for path in paths:
        by_folder.setdefault(folder_of(path), []).append(path)
    return PathsByEnd(paths), by_folder

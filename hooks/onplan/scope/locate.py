"""Which path of a tree a plan means by the path that it writes."""

import posixpath
from collections.abc import Callable, Collection
from functools import cached_property, lru_cache
from itertools import chain

from onplan.base.paths import (
    PathsByEnd,
    folder_of,
    folders_above,
    is_absolute,
    is_single_path,
    leaves_repository,
    name_of,
)
from onplan.base.text import canonical
from onplan.change import Blobs, Tree, folder_id
from onplan.plan.contract import Listed
from onplan.plan.model import Task

IsMisread = Callable[[str, str], bool]  # takes a path as it is written, and a longer one that ends so


class Locator:
    """Resolves one task's paths. `touched` holds the paths being changed; None when the plan is looked at by itself.

    `is_misread` is for a caller who knows more than the tree shows, and can rule out the guess at a longer path.
    """

    def __init__(self, task: Task, tree: Tree, touched: Collection[str] | None, is_misread: IsMisread | None) -> None:
        self._is_misread = is_misread
        self._task = task
        self._files = task.contract.files
        self._tree = tree
        self._has_change = touched is not None
        self._touched = touched or ()
        self.found: dict[str, str] = {}  # for each path of the list as written, the path that it means
        # A list that spells out the subproject's folder gives its paths from the repository's root.
        self.project = "" if any(listed.path.startswith(task.project) for listed in self._files) else task.project

    def locate_entry(self, listed: Listed) -> str:
        """Locate an entry of the list and remember it, since later ones may be relative to it."""
        self.found[listed.path] = self.locate(listed)
        return self.found[listed.path]

    def locate(self, listed: Listed) -> str:
        """Return the file, folder (with its slash) or glob that an entry means, from the repository's root."""
        path = self.from_project(listed.path)
        if listed.written and listed.beside and not is_absolute(listed.written):
            path = self._from_neighbour(listed, listed.written, self.found.get(listed.beside, listed.beside))
        if leaves_repository(path):
            return path
        if is_absolute(path):
            path = self.from_absolute(path)
        if submodule := self.submodule_of(path):
            return submodule
        if not is_single_path(path):
            return self._as_pattern(path)
        if existing := self._as_it_exists(path):
            return existing
        if listed.given:
            return path
        longer = self._from_tail(listed, path.removeprefix(self.project))
        if not longer or (self._is_misread and self._is_misread(path, longer)):
            return path
        return longer

    def from_project(self, path: str) -> str:
        """Return a subproject's path from the root. It is inside that subproject, unless only the root fits it."""
        if not self.project or is_absolute(path) or path.startswith(self.project):
            return path
        inside = posixpath.normpath(self.project + path) + ("/" if path.endswith("/") else "")
        if self._tree.entry(inside) or inside in self._touched or ".." in path.split("/"):
            return inside
        if self._tree.entry(path):
            return path
        top = path.partition("/")[0]
        fits_root = path in self._touched or self._tree.entry(top)
        return path if fits_root and not self._tree.entry(self.project + top) else inside

    def from_absolute(self, path: str) -> str:
        """Return the longest end of an absolute path that fits this tree, since its writer's checkout is unknown."""
        parts = path.split("/")
        tails = ["/".join(parts[n:]) for n in range(1, len(parts)) if parts[n]]
        for tail in tails:
            if self._tree.entry(folder_of(tail) or tail) or tail in self._touched:
                return tail
        return next((tail for tail in tails if "/" in tail and self._tree.entry(tail.partition("/")[0])), path)

    def submodule_of(self, path: str) -> str | None:
        """Return the submodule that holds the path, if one does. A commit has only the submodule's pointer."""
        if not self._tree.entry(".gitmodules"):
            return None
        folder = folder_of(path)
        while folder:
            if entry := self._tree.entry(folder):
                return folder.rstrip("/") if entry.is_submodule else None
            folder = folder_of(folder)
        return None

    def has_extension(self, extension: str) -> bool:
        """Return True if a file of the change or of the tree has a longer name that ends so."""
        in_tree = chain.from_iterable(paths_in(self._tree).by_folder.values())
        return any(path.endswith(extension) and name_of(path) != extension for path in chain(self._touched, in_tree))

    def _as_pattern(self, pattern: str) -> str:
        """Return what a glob means. `web/*`, for a folder that is not there yet, is all of it, however deep."""
        folder = pattern.removesuffix("/*")
        is_new_folder = folder != pattern and is_single_path(folder) and not self._tree.entry(folder)
        return folder + "/" if is_new_folder else pattern

    def _as_it_exists(self, path: str) -> str | None:
        """Return the path as the change or the tree has it, with a slash if it is a folder; None if neither has it."""
        if path in self._touched:
            return path
        if entry := self._tree.entry(path):
            return path + "/" if entry.is_folder else path
        if path and path in self._touched_folders:
            return path + "/"
        if not path.isascii():  # its accents may be composed differently
            return next((name for name in self._touched if canonical(name) == path), None)
        return None

    def _exists(self, path: str, listed: Listed) -> bool:
        is_touched = path.rstrip("/") in self._touched_folders if path.endswith("/") else path in self._touched
        is_new = listed.action != "modify" and is_touched
        return is_new or self._tree.entry(path) is not None

    def _from_neighbour(self, listed: Listed, written: str, beside: str) -> str:
        """Return what the second or a later path of one entry means.

        A bare name is beside the earlier path, unless only the root has it. A longer path is from the root, unless
        only a folder above the earlier path has it, or has its first folder.
        """
        folder = folder_of(beside)
        rooted = self.from_project(written)
        if "/" not in written:
            is_at_root = not self._exists(folder + written, listed) and self._exists(rooted, listed)
            return rooted if is_at_root else folder + written
        if rooted in self._touched:
            return rooted
        folders = list(dict.fromkeys([self.project, ""]))
        while folder:
            folders.append(folder)
            folder = folder_of(folder)
        for folder in folders:
            if self._exists(folder + written, listed):
                return folder + written
        top = written.partition("/")[0]
        return next((folder for folder in folders if self._tree.entry(folder + top)), self.project) + written

    def _from_tail(self, listed: Listed, tail: str) -> str | None:
        """Return the whole path for one that is given from some folder, if the list or the tree leaves one reading."""
        in_list = [] if listed.required else self._written.longer_than(tail)
        if len(in_list) == 1:
            return in_list[0]
        if self._has_change and not self._touched_by_end.longer_than(tail):
            return None
        if listed.action != "create":
            in_tree = self._without_given(paths_in(self._tree).by_end.longer_than(tail))
            if len(in_tree) == 1:
                return in_tree[0]
        return None if listed.action in ("modify", "delete") else self._new_file_from_tail(tail)

    def _new_file_from_tail(self, tail: str) -> str | None:
        """Return the whole path of a new file, if its folder is not at the root but is in just one other place."""
        folder = folder_of(tail)
        if not folder or self._tree.entry(tail.partition("/")[0]):
            return None
        by_folder = paths_in(self._tree).by_folder
        holding = (name for name, paths in by_folder.items() if "/" + folder in name and self._without_given(paths))
        roots = {name[: name.index("/" + folder) + 1] for name in holding}
        return roots.pop() + tail if len(roots) == 1 else None

    def _without_given(self, paths: Collection[str]) -> list[str]:
        """Return the paths less the given files. Each ends with its copy's path, but is not what the plan means."""
        return [path for path in paths if not self._task.hands_over(path)]

    @cached_property
    def _written(self) -> PathsByEnd:
        return PathsByEnd(listed.path for listed in self._files)

    @cached_property
    def _touched_by_end(self) -> PathsByEnd:
        return PathsByEnd(self._touched)

    @cached_property
    def _touched_folders(self) -> set[str]:
        return folders_above(self._touched)


class _TreePaths:
    """The files of one tree at a time. A range asks about tree after tree, so only what differs is read."""

    def __init__(self) -> None:
        self.by_end = PathsByEnd([])
        self.by_folder: dict[str, set[str]] = {}
        self._root: str | None = None

    def move_to(self, tree: Tree) -> None:
        root = folder_id(tree.entry(""))
        if root == self._root:
            return
        if root and not self._root:
            added, removed = tree.blobs.paths_below(root), []
        else:
            files = tree.blobs.diff_trees(self._root, root).values()
            added, removed = [one.path for one in files if not one.old], [one.path for one in files if not one.new]
        for path in added:
            self.by_end.add(path)
            self.by_folder.setdefault(folder_of(path), set()).add(path)
        for path in removed:
            self.by_end.remove(path)
            self.by_folder[folder_of(path)].remove(path)
        self._root = root


def paths_in(tree: Tree) -> _TreePaths:
    """Return the tree's paths. They are good only until the next call."""
    paths = _paths_of_repository(tree.blobs)
    paths.move_to(tree)
    return paths


@lru_cache(1)
def _paths_of_repository(blobs: Blobs) -> _TreePaths:
    return _TreePaths()

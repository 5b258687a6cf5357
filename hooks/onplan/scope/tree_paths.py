"""The path of every file in a tree, for a plan that gives only the end of a path."""

from functools import lru_cache

from onplan.base.paths import PathsByEnd, folder_of
from onplan.change import Blobs, Tree, folder_id


class TreePaths:
    """The files of one tree at a time. A range asks about tree after tree, so only what differs is read."""

    def __init__(self) -> None:
        self.by_end = PathsByEnd([])
        self.by_folder: dict[str, set[str]] = {}
        self._root: str | None = None

    def move_to(self, tree: Tree) -> None:
        root = folder_id(tree.entry(""))
        for path, file in tree.blobs.diff_trees(self._root, root).items():
            if not file.old:
                self.by_end.add(path)
                self.by_folder.setdefault(folder_of(path), set()).add(path)
            elif not file.new:
                self.by_end.remove(path)
                self.by_folder[folder_of(path)].remove(path)
        self._root = root


def paths_in(tree: Tree) -> TreePaths:
    """Return the tree's paths. They are good only until the next call."""
    paths = _paths_of_repository(tree.blobs)
    paths.move_to(tree)
    return paths


@lru_cache(1)
def _paths_of_repository(blobs: Blobs) -> TreePaths:
    return TreePaths()

"""A commit's tree, path by path."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Protocol

from onplan.base.paths import folders_above
from onplan.change import Blobs, Commit, Entry, FileChange


class TreeSource(Blobs, Protocol):
    """What a tree needs of the object store."""

    @property
    def commit(self) -> Callable[[str], Commit]: ...

    def listing(self, oid: str | None) -> dict[str, Entry]: ...

    def grep(self, tree: str, texts: Sequence[str], needs_all: bool) -> list[str]: ...


class GitTree:
    """The tree of a commit, read folder by folder as it is asked for. With no commit it is empty."""

    def __init__(self, store: TreeSource, commit: str | None) -> None:
        self.blobs = store
        self.commit = commit
        self._asked: dict[str, Entry | None] = {}
        self._inherited: dict[str, Entry | None] = {}

    @cached_property
    def oid(self) -> str | None:
        return self.blobs.commit(self.commit).tree if self.commit else None

    def entry(self, path: str) -> Entry | None:
        """Return the file or folder at the path, or None if the tree has none."""
        if path not in self._asked:
            self._asked[path] = self._inherited[path] if path in self._inherited else self._find(path)
        return self._asked[path]

    def follow(self, parent: "GitTree", files: Mapping[str, FileChange]) -> None:
        """Reuse the lookups made in the parent's tree, updated by the commit's changed files.

        In a range, each commit looks up much the same paths as the one before.
        """
        folders = folders_above(files)
        for path, entry in parent._asked.items():
            if "//" not in path and (name := path.strip("/")) not in folders:
                self._inherited[path] = files[name].new if name in files else entry

    def _find(self, path: str) -> Entry | None:
        found = Entry("40000", self.oid) if self.oid else None
        for name in filter(None, path.split("/")):
            found = self.blobs.listing(found.oid).get(name) if found and found.is_folder else None
        return found

    def files(self, folder: str = "") -> dict[str, Entry]:
        """Return every file below the folder, by its full path. Give the folder with its final slash."""
        return dict(self.walk(folder))

    def walk(self, folder: str) -> Iterator[tuple[str, Entry]]:
        top = self.entry(folder)
        pending = [(folder, top.oid)] if top and top.is_folder else []
        while pending:
            prefix, oid = pending.pop()
            for name, entry in self.blobs.listing(oid).items():
                if entry.is_folder:
                    pending.append((f"{prefix}{name}/", entry.oid))
                else:
                    yield prefix + name, entry

    def holding(self, texts: Sequence[str], folder: str, needs_all: bool) -> list[str]:
        top = self.entry(folder)
        return [folder + path for path in self.blobs.grep(top.oid, texts, needs_all)] if top and top.is_folder else []

"""The files as a change leaves them."""

from collections.abc import Iterator, Mapping, Sequence

from onplan.base import limits
from onplan.base.encoding import decode
from onplan.change import Entry, FileChange, Measure, SearchableTree


class Snapshot:
    """A tree with some of its files changed. `drafts` has the content of those that git does not have yet, by id."""

    def __init__(
        self, tree: SearchableTree, changed: Mapping[str, FileChange], drafts: Mapping[str, bytes] | None = None
    ) -> None:
        self.tree = tree
        self.changed = changed
        self._drafts = drafts or {}

    def entry(self, path: str) -> Entry | None:
        return self.changed[path].new if path in self.changed else self.tree.entry(path)

    def file(self, path: str) -> Entry | None:
        """Return the entry of a regular file. For a folder, a link or a submodule, return None."""
        entry = self.entry(path)
        return entry if entry and entry.is_file else None

    def paths(self, folder: str) -> Iterator[str]:
        """Yield the paths below a folder, the changed ones first. Those that the change deletes are among them."""
        yield from (path for path in self.changed if path.startswith(folder))
        yield from (path for path, _ in self.tree.walk(folder) if path not in self.changed)

    def paths_holding(self, texts: Sequence[str], folder: str, needs_all: bool) -> Iterator[str]:
        """Yield the paths below a folder that may hold the texts: all the changed ones, then those that git finds."""
        yield from (path for path in self.changed if path.startswith(folder))
        yield from (path for path in self.tree.holding(texts, folder, needs_all) if path not in self.changed)

    def data(self, entry: Entry | None, limit: int) -> bytes:
        """Return a file's bytes, cut at `limit + 1`. Anything but a regular file has none."""
        if not entry or not entry.is_file:
            return b""
        return self._drafts[entry.oid] if entry.oid in self._drafts else self.tree.blobs.read(entry.oid, limit)

    def text(self, entry: Entry | None, path: str, limit: int = limits.SEARCHED_FILE_BYTES) -> str:
        """Return a file's text. A binary file, such as an image, has none. One past the limit is an error."""
        data = self.data(entry, limit)
        text = decode(data)
        if "\0" in text and _has_stray_bytes(data):
            return ""
        limits.require_size(data, path, limit)
        return text

    def measure(self, entry: Entry) -> Measure:
        if entry.oid not in self._drafts:
            return self.tree.blobs.measure(entry.oid)
        data = self._drafts[entry.oid]
        return Measure(len(data.splitlines()), len(data.splitlines()), data.count(b"\n"), None)


def _has_stray_bytes(data: bytes) -> bool:
    """Return True if the data is not UTF-8. A NUL alone must not turn a source file into one that no check reads."""
    return len(data.decode(errors="ignore").encode()) < len(data)

"""The one shape that a staged commit, a stored commit and a patch all take, and the views of git that rules get."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, Protocol

from onplan.message import Message

_SUBMODULE = "160000"


class Entry(NamedTuple):
    mode: str
    oid: str

    @property
    def is_file(self) -> bool:
        """Neither a folder, a link nor a submodule."""
        return self.mode.startswith("100")

    @property
    def is_folder(self) -> bool:
        return self.mode == "40000"


class Measure(NamedTuple):
    lines: int  # a last line without a newline counts
    newlines: int
    is_binary: bool


class Contents(Protocol):
    def read(self, oid: str, limit: int) -> bytes:
        """At most `limit + 1` bytes, so that the caller can tell an oversized blob."""

    def expecting(self, items: Sequence[str], oid_of: Callable[[str], str]) -> Iterable[str]:
        """The items, with notice that the blob of each is about to be read."""


class Blobs(Contents, Protocol):
    known_lines: dict[str, int]  # line counts that have been worked out, by blob

    def measure(self, oid: str) -> Measure: ...

    def changed_lines(self, old: str, new: str) -> tuple[list[str], list[str]]:
        """The added and the removed lines, whatever the file's attributes say."""


class Tree(Protocol):
    @property
    def blobs(self) -> Blobs: ...

    def entry(self, path: str) -> Entry | None: ...

    def files(self, folder: str = "") -> dict[str, Entry]: ...

    def containing(self, phrases: Sequence[str], folders: Iterable[str]) -> set[str]:
        """The files that hold one of the ASCII phrases, and any in UTF-16, which cannot be searched."""


class FileChange:
    """One path's change. A rename is two of these, and its line counts stand on the new path."""

    __slots__ = ("counts", "moved_from", "moved_to", "new", "old", "path")

    def __init__(self, path: str, old: Entry | None, new: Entry | None) -> None:
        self.path = path
        self.old = old
        self.new = new
        self.counts: tuple[int, int] | None = None  # None where git did not count
        self.moved_from: FileChange | None = None
        self.moved_to: str | None = None

    @property
    def action(self) -> str:
        return "create" if self.old is None else "delete" if self.new is None else "modify"

    @property
    def baseline(self) -> Entry | None:
        """What the file was, under whichever name."""
        return self.moved_from.old if self.moved_from else self.old


class Commit(NamedTuple):
    oid: str
    tree: str
    parents: list[str]
    author: str
    time: int
    message: Message


class MergeReview(NamedTuple):
    """How a merge commit differs from the merge that git makes by itself."""

    differing: list[str]
    conflicts: frozenset[str]
    is_certain: bool  # False when git is too old to redo the merge


class Change:
    def __init__(
        self,
        commit: str | None,
        message: Message,
        parents: list[str],
        trees: Sequence[Tree],
        files: dict[str, FileChange],
        author: Callable[[], str],
    ) -> None:
        self.commit = commit  # None until it is stored
        self.message = message
        self.parents = parents
        self.before = trees[0]  # empty for a root commit
        self.parent_trees = trees
        self.files = files
        self.author = author
        self.time = 0
        self.merge: MergeReview | None = None
        self.origin = "commit" if commit else "index"  # or "amend", "squash" or "patch"

    def old_entry(self, path: str) -> Entry | None:
        return self.files[path].old if path in self.files else self.before.entry(path)

    def new_entry(self, path: str) -> Entry | None:
        return self.files[path].new if path in self.files else self.before.entry(path)

    def line_counts(self, file: FileChange) -> tuple[int, int]:
        """Added and removed lines. Git skips files that attributes call binary; only a NUL byte makes one so here."""
        if file.counts is None:
            blobs = self.before.blobs
            old, new = (
                entry.oid if entry and entry.mode != _SUBMODULE else None for entry in (file.baseline, file.new)
            )
            if old == new or any(blobs.measure(oid).is_binary for oid in (old, new) if oid):
                file.counts = (0, 0)
            elif old and new:
                added, removed = blobs.changed_lines(old, new)
                file.counts = (len(added), len(removed))
            else:
                file.counts = (blobs.measure(new).lines if new else 0, blobs.measure(old).lines if old else 0)
        return file.counts


class History(Protocol):
    """The commits below those being judged."""

    @property
    def cut_points(self) -> list[str]:
        """The commits of a shallow clone whose parents are missing."""

    def find(self, key: str) -> list[str]:
        """Commits that may have the key; the caller confirms each."""

    def is_ancestor(self, older: str, newer: str) -> bool: ...

    def resolve(self, name: str) -> str | None: ...

    def commit(self, oid: str) -> Commit: ...

    def tree(self, oid: str | None) -> Tree: ...

    def diff(self, old: str | None, new: str) -> dict[str, FileChange]: ...

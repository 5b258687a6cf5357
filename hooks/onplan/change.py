"""The one shape that a staged commit, a stored commit and a patch all take, and the views of git that rules get."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Literal, NamedTuple, Protocol

from onplan.message import Message

_SUBMODULE = "160000"
_SNIFFED_BYTES = 8000  # git calls a file binary for a NUL byte among these

RECENT_HISTORY = 300  # commits that every search goes back, along first parents

Commits = list[tuple[str, list[str]]]  # each with its parents, oldest first
KeysOf = Callable[[Message], Iterable[str]]
Origin = Literal["index", "amend", "squash", "commit", "patch"]
FileAction = Literal["create", "modify", "delete"]


class Entry(NamedTuple):
    mode: str
    oid: str

    @property
    def is_file(self) -> bool:
        """Neither a folder, a link nor a submodule."""
        return self.mode.startswith("100")

    @property
    def is_submodule(self) -> bool:
        return self.mode == _SUBMODULE

    @property
    def is_folder(self) -> bool:
        return self.mode == "40000"


class Measure(NamedTuple):
    """The size of a blob, in each way that something counts it."""

    lines: int  # as an editor shows them: LF, CRLF or CR ends one, and so does the end of the file
    git_lines: int  # as a diff counts them: only LF ends one, and the end of the file
    newlines: int  # as `wc -l` counts
    first_nul: int | None

    @property
    def is_binary(self) -> bool:
        return self.first_nul is not None

    @property
    def is_binary_to_git(self) -> bool:
        return self.first_nul is not None and self.first_nul < _SNIFFED_BYTES


class Hunk(NamedTuple):
    """A run of lines that is replaced. Each start is the index of the run's first line, or of the line after it."""

    old_start: int
    removed: int
    new_start: int
    added: int


class Contents(Protocol):
    def read(self, oid: str, limit: int) -> bytes:
        """At most `limit + 1` bytes, so that the caller can tell an oversized blob."""

    def expecting(self, items: Sequence[str], oids_of: Callable[[str], Iterable[str]]) -> Iterable[str]:
        """The items, with notice that the blobs of each are about to be read."""


class Blobs(Contents, Protocol):
    def diff_trees(self, old: str | None, new: str | None, folder: str = "") -> "dict[str, FileChange]": ...

    def measure(self, oid: str) -> Measure: ...

    def hunks(self, old: str, new: str) -> list[Hunk]:
        """Between two blobs, whatever the file's attributes say."""

    def text_hunks(self, old: Sequence[str], new: Sequence[str]) -> list[Hunk]:
        """Between two lists of lines."""


class CacheFile(Protocol):
    """A file that holds one value from one run to the next, under the key that it was made for."""

    def load(self) -> tuple[str | None, bytes]: ...

    def save(self, key: str, data: bytes) -> None: ...


class Tree(Hashable, Protocol):
    @property
    def blobs(self) -> Blobs: ...

    def entry(self, path: str) -> Entry | None: ...

    def files(self, folder: str = "") -> dict[str, Entry]: ...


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
    def action(self) -> FileAction:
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


def first_of(parents: Sequence[str]) -> str | None:
    """None for a root commit."""
    return parents[0] if parents else None


class ReplayDiff(NamedTuple):
    """How a change differs from what git makes by itself of the same merge, revert or cherry-pick."""

    differing: list[str]
    conflicts: frozenset[str]
    is_certain: bool = True  # False when git is too old to redo a merge


class Step(NamedTuple):
    """The change from one commit's tree to another's, to be made again elsewhere. None is the empty tree."""

    source: str | None
    result: str | None


class Branches(NamedTuple):
    """The branch that a change is on, and the others as far as the check can rely on them."""

    name: str | None
    default: Callable[[], str | None]
    tips: Callable[[str], list[str]]
    into: str | None = None  # the target of its pull request


class Receipt(NamedTuple):
    """The files that the gate last passed on, as their difference from a commit."""

    task: str
    base: str | None
    entries: dict[str, Entry | None]
    untracked: frozenset[str]


class Change:
    def __init__(
        self,
        origin: Origin,
        message: Message,
        parents: list[str],
        trees: Sequence[Tree],
        files: dict[str, FileChange],
        author: Callable[[], str],
        stored: Commit | None = None,
        merge: ReplayDiff | None = None,
    ) -> None:
        self.origin = origin
        self.commit = stored.oid if stored else None
        self.time = stored.time if stored else 0
        self.message = message
        self.parents = parents
        self.before = trees[0]  # empty for a root commit
        self.parent_trees = trees
        self.files = files
        self.author = author
        self.merge = merge

    @property
    def is_final(self) -> bool:
        """Whether it is past the commit hook, so that a forge may have worded it."""
        return self.origin in ("commit", "patch")

    def old_entry(self, path: str) -> Entry | None:
        return self.files[path].old if path in self.files else self.before.entry(path)

    def new_entry(self, path: str) -> Entry | None:
        return self.files[path].new if path in self.files else self.before.entry(path)

    def line_counts(self, file: FileChange) -> tuple[int, int]:
        """Added and removed lines, as git counts them when no attribute or setting applies."""
        blobs = self.before.blobs
        old, new = (entry.oid if entry and entry.mode != _SUBMODULE else None for entry in (file.baseline, file.new))
        if _SUBMODULE in (e.mode for e in (file.old, file.new) if e) and file.counts:
            return file.counts
        if file.moved_to or old == new or any(blobs.measure(oid).is_binary_to_git for oid in (old, new) if oid):
            return 0, 0
        if not (old and new):
            return blobs.measure(new).git_lines if new else 0, blobs.measure(old).git_lines if old else 0
        if file.counts is None:
            hunks = blobs.hunks(old, new)
            file.counts = sum(hunk.added for hunk in hunks), sum(hunk.removed for hunk in hunks)
        return file.counts


class History(Protocol):
    """The commits below those being judged, and those of any other branch that is asked about."""

    @property
    def cut_points(self) -> list[str]:
        """The commits of a shallow clone whose parents are missing."""

    @property
    def is_whole(self) -> bool:
        """Whether all of it has been read."""

    def include(self, tip: str) -> None: ...

    def below(self, oid: str, steps: int) -> str | None:
        """The commit that many first parents down, if there is one."""

    def reach(self, floor: str | None) -> None:
        """Has `find` and `messages` cover every commit that the floor lacks; with none, every commit."""

    def find(self, key: str, keys_of: KeysOf) -> list[str]:
        """The commits read so far whose messages have the key, parents first."""

    def find_after(self, oid: str, key: str, keys_of: KeysOf) -> list[str]:
        """All that have the key and descend from the commit."""

    def messages(self) -> dict[str, Message]:
        """Of the commits read so far."""

    def with_prefix(self, start: str) -> list[str]: ...

    def changing(
        self, paths: Iterable[str], tips: Sequence[str], most: int | None = None, floor: str | None = None
    ) -> list[str]:
        """The commits at or below the tips that change one of the paths, or with none anything; newest first."""

    def is_ancestor(self, older: str, newer: str) -> bool:
        """A commit is its own ancestor."""

    def merge_bases(self, commits: Sequence[str]) -> list[str]: ...

    def commit(self, oid: str) -> Commit: ...

    def tree(self, oid: str | None) -> Tree: ...

    def diff(self, old: str | None, new: str | None) -> dict[str, FileChange]: ...

    def change(self, oid: str) -> Change:
        """Without renames or a merge's review, which no commit's kind depends on."""

    def replay(self, change: Change, steps: Sequence[Step]) -> ReplayDiff:
        """The change, against what git gives for those steps on its parent."""

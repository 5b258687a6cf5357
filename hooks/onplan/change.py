"""The one shape that a staged commit, a stored commit and a patch all take, and the git objects behind it."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Literal, NamedTuple, Protocol

from onplan.base import limits
from onplan.base.paths import folders_above
from onplan.base.text import canonical
from onplan.message import Message

SNIFFED_BYTES = 8000  # git calls a file binary for a NUL byte among these

Commits = list[tuple[str, list[str]]]  # each with its parents, oldest first
# "index", "amend" and "squash" (after `git merge --squash`) are commits being made. "commit" is a stored one.
Origin = Literal["index", "amend", "squash", "commit", "patch"]


class Entry(NamedTuple):
    """What a tree or the index has at one path."""

    mode: str
    oid: str

    @property
    def is_file(self) -> bool:
        """Whether it is a regular file: not a folder, a link or a submodule."""
        return self.mode.startswith("100")

    @property
    def is_submodule(self) -> bool:
        return self.mode == "160000"

    @property
    def is_folder(self) -> bool:
        return self.mode == "40000"


EntryAt = Callable[[str], Entry | None]


def folder_id(entry: Entry | None) -> str | None:
    """Return the id of a folder's tree object. For anything else, or nothing, return None."""
    return entry.oid if entry and entry.is_folder else None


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
        return self.first_nul is not None and self.first_nul < SNIFFED_BYTES


class Hunk(NamedTuple):
    """A run of lines that is replaced. Each start is the index of the run's first line, or of the line after it."""

    old_start: int
    removed: int
    new_start: int
    added: int


class Blobs(Hashable, Protocol):
    """Reads, measures and compares git's objects."""

    def read(self, oid: str, limit: int) -> bytes:
        """Return at most `limit + 1` bytes of a blob, so that the caller can tell an oversized blob."""

    def expecting(self, items: Sequence[str], names_of: Callable[[str], Iterable[str]]) -> Iterable[str]:
        """Yield the items. The blobs of each are fetched ahead, since the caller is about to read them."""

    def diff_trees(self, old: str | None, new: str | None, folder: str = "") -> "dict[str, FileChange]": ...

    def paths_below(self, tree: str) -> list[str]:
        """Return the path of every file in a tree object."""

    def measure(self, oid: str) -> Measure: ...

    def lines_of_text(self, oid: str) -> int | None:
        """Return how many lines a blob has, or None if it is binary."""

    def sha256(self, oid: str) -> str: ...

    def attributes(self, path: str, files: Mapping[str, bytes]) -> dict[str, str]:
        """Return a path's attributes. `files` has each `.gitattributes` above it, by its path."""

    def ignored(self, paths: Sequence[str], files: Mapping[str, bytes]) -> set[str]:
        """Return the paths that git ignores. `files` has each `.gitignore` above them, by its path."""

    def hunks(self, old: str, new: str) -> list[Hunk]:
        """Return the hunks between two blobs, whatever the file's attributes say."""

    def text_hunks(self, old: Sequence[str], new: Sequence[str]) -> list[Hunk]:
        """Return the hunks between two lists of lines."""

    def hunks_of_each(self, pairs: Sequence[tuple[Sequence[str], Sequence[str]]]) -> list[list[Hunk]]:
        """Return `text_hunks` for each pair, from one run of git."""


class Tree(Hashable, Protocol):
    """The files of a commit, by path."""

    @property
    def blobs(self) -> Blobs: ...

    def entry(self, path: str) -> Entry | None: ...

    def files(self, folder: str = "") -> dict[str, Entry]: ...


class SearchableTree(Tree, Protocol):
    """The tree of one commit, in which git can search."""

    def walk(self, folder: str) -> Iterator[tuple[str, Entry]]:
        """Yield what `files` returns, reading each folder only when its turn comes."""

    def holding(self, texts: Sequence[str], folder: str, needs_all: bool) -> list[str]:
        """Return at least the files below a folder that have any of the one-line texts, or all, in any encoding."""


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
    def action(self) -> Literal["create", "modify", "delete"]:
        if self.old is None:
            return "create"
        return "delete" if self.new is None else "modify"

    @property
    def baseline(self) -> Entry | None:
        """The file's earlier version: for a renamed file, the one at its old path."""
        return self.moved_from.old if self.moved_from else self.old


class Commit(NamedTuple):
    oid: str
    tree: str
    parents: list[str]
    author: str
    time: int
    message: Message


def first_of(parents: Sequence[str]) -> str | None:
    """Return the first parent, or None for a root commit."""
    return parents[0] if parents else None


class ReplayDiff(NamedTuple):
    """How a change differs from what git makes by itself of the same merge, revert or cherry-pick."""

    differing: list[str]
    conflicts: frozenset[str]
    is_certain: bool = True  # False when git is too old to redo a merge
    expected_lines: Mapping[str, int] = {}  # in a merge, how long git makes each differing text file


class Step(NamedTuple):
    """The change from one commit's tree to another's, to be made again elsewhere. None is the empty tree."""

    source: str | None
    result: str | None


class Receipt(NamedTuple):
    """The gate's last run: the files that it ran on, as their difference from a commit, and what it printed."""

    task: str
    base: str | None
    entries: dict[str, Entry | None]
    untracked: frozenset[str]
    tests: int | None = None  # None if it printed no count
    last_line: str | None = None  # None in a receipt of 0.7.0 or before, which has no count either
    problem: str | None = None  # why it failed; None for a pass

    def differing(self, changed: Iterable[str], at_base: EntryAt, now: EntryAt) -> list[str]:
        """Return the paths where some files are not what the gate ran on. `changed` has those that differ from base."""
        differing = []
        for path in sorted({*self.entries, *changed}):
            then = self.entries[path] if path in self.entries else at_base(path)
            if then != now(path):
                differing.append(path)
        return differing


class Change:
    """A commit, made or not: its message, its parents, and each path that differs from its first parent."""

    def __init__(
        self,
        origin: Origin,
        message: Message,
        parents: list[str],
        trees: Sequence[SearchableTree],  # the parents'; for a root commit, the empty tree
        files: dict[str, FileChange],
        author: Callable[[], str],  # for a commit that is being made git has to be asked, and few checks need it
        stored: Commit | None = None,
        merge: ReplayDiff | None = None,  # for a merge, how it differs from git's own
        is_on_disk: bool = False,  # the files are the work tree's, staged or not
        *,
        count_lines: Callable[[], None] | None = None,  # has git fill in each file's `counts`, if it has not yet
    ) -> None:
        self.origin = origin
        self.is_on_disk = is_on_disk
        self.commit = stored.oid if stored else None
        self.time = stored.time if stored else 0
        self.message = message
        self.parents = parents
        self.before = trees[0]
        self.parent_trees = trees
        self.files = files
        self.author = author
        self.merge = merge
        self._count_lines = count_lines

    def with_message(self, message: Message) -> "Change":
        """Return the same change under another message."""
        other = object.__new__(Change)  # as `copy.copy` would, which a commit's check need not import
        vars(other).update(vars(self), message=message)
        return other

    @property
    def is_final(self) -> bool:
        """Whether it is past the commit hook, so that a forge may have worded it."""
        return self.origin in ("commit", "patch")

    @cached_property
    def names(self) -> set[str]:
        """The name of each changed file and of each folder above one, also in the spelling that plans are read in."""
        return _names_in(self.files)

    @cached_property
    def names_of_new_files(self) -> set[str]:
        """The same, for the files that it adds."""
        return _names_in(path for path, file in self.files.items() if not file.old)

    @cached_property
    def has_submodule(self) -> bool:
        """Whether it changes a submodule that the parent has."""
        return any(file.old and file.old.is_submodule for file in self.files.values())

    def old_entry(self, path: str) -> Entry | None:
        return self.files[path].old if path in self.files else self.before.entry(path)

    def new_entry(self, path: str) -> Entry | None:
        return self.files[path].new if path in self.files else self.before.entry(path)

    def line_counts(self, file: FileChange) -> tuple[int, int]:
        """Return a file's added and removed lines, as git counts them when no attribute or setting applies."""
        blobs = self.before.blobs
        is_submodule = any(entry and entry.is_submodule for entry in (file.old, file.new))
        counts = self._counts_by_git(file) if is_submodule else None
        if counts:
            return counts
        old, new = _blob_id(file.baseline), _blob_id(file.new)
        if file.moved_to or old == new or any(blobs.measure(oid).is_binary_to_git for oid in (old, new) if oid):
            return 0, 0
        if old and new:
            if counts := self._counts_by_git(file):
                return counts
            hunks = blobs.hunks(old, new)
            file.counts = sum(hunk.added for hunk in hunks), sum(hunk.removed for hunk in hunks)
            return file.counts
        added = blobs.measure(new).git_lines if new else 0
        removed = blobs.measure(old).git_lines if old else 0
        return added, removed

    def _counts_by_git(self, file: FileChange) -> tuple[int, int] | None:
        if not file.counts and self._count_lines:
            self._count_lines()
            self._count_lines = None
        return file.counts


def _blob_id(entry: Entry | None) -> str | None:
    return entry.oid if entry and not entry.is_submodule else None


def _names_in(paths: Iterable[str]) -> set[str]:
    joined = "/".join(paths)
    return {*joined.split("/"), *canonical(joined).split("/")}


def settings_above(paths: Sequence[str], name: str, entry_at: EntryAt, blobs: Blobs) -> dict[str, bytes]:
    """Return each file of this name, such as `.gitignore`, in a folder above one of the paths, by its own path."""
    files = {}
    for folder in folders_above(paths) if paths else ():
        path = f"{folder}/{name}".removeprefix("/")
        entry = entry_at(path)
        if entry and entry.is_file:
            files[path] = blobs.read(entry.oid, limits.CONFIG_BYTES)
    return files

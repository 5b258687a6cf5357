"""Reads commits, trees and blobs, through one long-lived `git cat-file`."""

import os
import re
import sys
from collections import OrderedDict, deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache, partial
from itertools import islice
from typing import TYPE_CHECKING, TypeVar

from onplan.base import limits
from onplan.base.disk import temporary_folder, write_file
from onplan.base.encoding import decode_message, from_git, to_git
from onplan.base.errors import MissingObjectError, OnplanError
from onplan.base.paths import is_absolute
from onplan.change import Commit, Entry, FileChange, Hunk, Measure, folder_id
from onplan.git.cat_file import CatFile, Header, measure_of
from onplan.git.process import Git, GitError
from onplan.message import Message

if TYPE_CHECKING:
    from onplan.git.hunks import TextDiffer
    from onplan.git.read_ahead import ReadAhead

_GREP = ("grep", "-l", "-z", "-E", "-a", "--full-name", "--no-color", "--no-textconv", "--no-recurse-submodules")
_LONGEST_PATTERN = 60
_KEPT_ENTRIES = 100_000
_KEPT_BYTES = 16 * limits.MIB  # of objects that were read ahead
_BATCH = 50  # names that are sent at a time; for fewer in all, it is not worth starting another git
_BATCHES_AHEAD = 12
_Item = TypeVar("_Item")
_COMMIT_BYTES = 4 * limits.MESSAGE_BYTES  # a signature and merge tags come before the message


class ObjectStore:
    """Reads a repository's objects, and caches the latest.

    `commit(oid)` returns a commit, and `tree(oid)` the tree of a commit.
    """

    def __init__(self, git: Git) -> None:
        self.git = git
        self._cat_file: CatFile | None = None
        self._read_ahead: ReadAhead | None = None
        self._text_differ: TextDiffer | None = None
        self.commit = lru_cache(256)(self._commit)
        self.tree: Callable[[str | None], GitTree] = lru_cache(64)(partial(GitTree, self))
        # One commit's new log is the next one's old log.
        self._read = lru_cache(4)(lambda oid, limit: self._read_start(oid, limit + 1))
        self._listings: dict[str | None, dict[str, Entry]] = {}
        self._listed_entries = 0
        self._records = lru_cache(64)(self._read_records)
        self._ahead: OrderedDict[str, bytes] = OrderedDict()  # the oldest first
        self._ahead_bytes = 0
        self.imagined: dict[str, bytes] = {}  # blobs that git does not have, by the ids that they would get
        self._measures: dict[str, Measure | None] = {}  # None for a binary whose lines are not counted

    def close(self) -> None:
        if self._cat_file:
            self._cat_file.child.close()
        if self._read_ahead:
            self._read_ahead.close()
        if self._text_differ:
            self._text_differ.close()

    def imagine(self, data: bytes, object_format: str) -> str:
        """Return the id that a blob of this content would get, by which it can then be read. Nothing is written."""
        import hashlib  # a commit does without it

        oid = hashlib.new(object_format, b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest()
        self.imagined[oid] = data
        return oid

    def identify(self, name: str) -> str | None:
        """Return the id of the object that a revision name stands for, or None if there is none."""
        header = None if "\n" in name else self._ask(name)
        if header:
            self._pipe.take_start(header.size, 0)
        return header.oid if header else None

    def is_missing(self, oid: str) -> bool:
        return not self.identify(oid)

    def read(self, oid: str, limit: int) -> bytes:
        """Return an object's content, cut at `limit + 1` bytes so that the caller can tell that it is too large."""
        return self._read(oid, limit)

    def expecting(self, items: Iterable[_Item], names_of: Callable[[_Item], Iterable[str]]) -> Iterator[_Item]:
        """Yield the items, while git reads the objects that later ones name."""
        waiting: deque[tuple[list[_Item], int]] = deque()  # each batch, with how many names were sent by its end
        for batch, names in self._batches(items, names_of):
            if not self._read_ahead and len(names) >= _BATCH:
                from onplan.git.read_ahead import ReadAhead  # most commits are too small for it

                self._read_ahead = ReadAhead(self.git)
            asked = 0
            if self._read_ahead and names:
                self._read_ahead.ask(names)
                asked = self._read_ahead.asked
            waiting.append((batch, asked))
            if len(waiting) > _BATCHES_AHEAD:
                yield from self._once_read(*waiting.popleft())
        for batch, asked in waiting:
            yield from self._once_read(batch, asked)

    def _batches(
        self, items: Iterable[_Item], names_of: Callable[[_Item], Iterable[str]]
    ) -> Iterator[tuple[list[_Item], list[str]]]:
        """Yield the items in batches, each with the names of the objects that are not at hand."""
        batch: list[_Item] = []
        names: list[str] = []
        for item in items:
            batch.append(item)
            wanted = (name for name in names_of(item) if name not in self._ahead and name not in self._measures)
            names += islice((name for name in wanted if "\n" not in name and name not in self.imagined), 2 * _BATCH)
            if len(names) >= _BATCH:
                yield batch, names
                batch, names = [], []
        yield batch, names

    def _once_read(self, batch: list[_Item], asked: int) -> list[_Item]:
        """Wait until git has answered that many names, keep the answers, and return the batch."""
        for oid, answer in self._read_ahead.answers(asked) if self._read_ahead else ():
            if not isinstance(answer, bytes):
                self._keep_measure(oid, answer)
            elif oid not in self._ahead:
                self._ahead[oid] = answer
                self._ahead_bytes += len(answer)
        while self._ahead_bytes > _KEPT_BYTES:
            self._ahead_bytes -= len(self._ahead.popitem(last=False)[1])
        return batch

    def measure(self, oid: str) -> Measure:
        """Return a blob's line counts and the place of its first NUL, without holding it in memory."""
        if not (measure := self._measures.get(oid)):
            measure = measure_of([self._ahead[oid]] if oid in self._ahead else self._chunks(oid))
            self._keep_measure(oid, measure)
        return measure

    def lines_of_text(self, oid: str) -> int | None:
        """Return how many lines a blob has, or None if it is binary."""
        if oid in self._measures and not self._measures[oid]:
            return None
        measure = self.measure(oid)
        return None if measure.is_binary else measure.lines

    def _keep_measure(self, oid: str, measure: Measure | None) -> None:
        if len(self._measures) > _KEPT_ENTRIES:
            self._measures = {}
        self._measures[oid] = measure

    def sha256(self, oid: str) -> str:
        import hashlib

        digest = hashlib.sha256()
        for chunk in self._chunks(oid):
            digest.update(chunk)
        return digest.hexdigest()

    def attributes(self, path: str, files: Mapping[str, bytes]) -> dict[str, str]:
        fields = _ask_beside(files, ("check-attr", "--all"), [path])
        return dict(zip(fields[1::3], fields[2::3], strict=True))

    def ignored(self, paths: Sequence[str], files: Mapping[str, bytes]) -> set[str]:
        fields = _ask_beside(files, ("-c", "core.ignoreCase=false", "check-ignore", "--no-index"), paths)
        return {path.removeprefix("./") for path in fields}

    def hunks(self, old: str, new: str) -> list[Hunk]:
        from onplan.git.hunks import between_blobs  # most commits need no hunks

        return between_blobs(self.git, old, new)

    def text_hunks(self, old: Sequence[str], new: Sequence[str]) -> list[Hunk]:
        return self.hunks_of_each([(old, new)])[0]

    def hunks_of_each(self, pairs: Sequence[tuple[Sequence[str], Sequence[str]]]) -> list[list[Hunk]]:
        def in_hex(lines: Sequence[str]) -> list[str]:  # a line may hold anything, even a line feed
            return [to_git(line).hex() for line in lines]

        return self.text_differ.between([(in_hex(old), in_hex(new)) for old, new in pairs]) if pairs else []

    @property
    def text_differ(self) -> "TextDiffer":
        from onplan.git.hunks import TextDiffer  # most commits need no hunks

        self._text_differ = self._text_differ or TextDiffer()
        return self._text_differ

    def grep(self, tree: str, texts: Sequence[str], needs_all: bool) -> list[str]:
        """Return at least the paths in a tree object that have any of the one-line texts, or all of them."""
        patterns = b"".join(to_git(_in_any_encoding(text)) + b"\n" for text in texts)
        options = ["--all-match"] if needs_all else []
        args = (*_GREP, *options, "-f", "-", tree, "--")
        status, found, errors = self.git.attempt(*args, stdin=patterns)
        if status > 1 or b"error: " in errors:  # git goes on past a blob that it cannot read
            raise GitError(args, status, errors)
        return [from_git(name).removeprefix(tree + ":") for name in found.split(b"\0")[:-1]]

    def listing(self, oid: str | None) -> dict[str, Entry]:
        """Return the entries of one tree object, by name. None is the empty tree."""
        if oid not in self._listings:
            if self._listed_entries > _KEPT_ENTRIES:
                self._listings, self._listed_entries = {}, 0
            self._listings[oid] = _entries(self._records(oid))
            self._listed_entries += len(self._listings[oid])
        return self._listings[oid]

    def paths_below(self, tree: str) -> list[str]:
        return self.git.fields("ls-tree", "-r", "-z", "--name-only", "--full-tree", tree)

    def parent_trees(self, parents: Sequence[str]) -> "list[GitTree]":
        """Return the tree of each parent. A root commit gets the empty tree."""
        return [self.tree(parent) for parent in parents] or [self.tree(None)]

    def diff(self, old: str | None, new: str | None) -> dict[str, FileChange]:
        """Return the files that differ between two commits, without renames or line counts. It starts no git."""
        return self.diff_trees(self.tree(old).oid, self.tree(new).oid)

    def diff_trees(self, old: str | None, new: str | None, folder: str = "") -> dict[str, FileChange]:
        """Return the files that differ between two tree objects, with `folder` put before each path."""
        found: dict[str, FileChange] = {}
        pending = [(folder, old, new)] if old != new else []
        while pending:
            folder, old_tree, new_tree = pending.pop()
            old_records, new_records = self._records(old_tree), self._records(new_tree)
            before, after = _entries(old_records - new_records), _entries(new_records - old_records)
            for name in before | after:
                old_entry, new_entry = before.get(name), after.get(name)
                old_subtree, new_subtree = folder_id(old_entry), folder_id(new_entry)
                if old_subtree != new_subtree:
                    pending.append((f"{folder}{name}/", old_subtree, new_subtree))
                old_file = None if old_subtree else old_entry
                new_file = None if new_subtree else new_entry
                if old_file != new_file:
                    found[folder + name] = FileChange(folder + name, old_file, new_file)
        return found

    @property
    def _pipe(self) -> CatFile:
        self._cat_file = self._cat_file or CatFile(self.git)
        return self._cat_file

    def _ask(self, name: str) -> Header | None:
        """Request one object, and return its header. The caller must take its content next."""
        self._pipe.send([name])
        return self._pipe.next_header()

    def _request(self, oid: str) -> int:
        """Request an object that must exist, and return its size."""
        header = self._ask(oid)
        if not header:
            raise MissingObjectError(oid)
        return header.size

    def _chunks(self, oid: str) -> Iterator[bytes]:
        if oid in self.imagined:
            return iter([self.imagined[oid]])
        return self._pipe.chunks(self._request(oid))

    def _read_start(self, oid: str, count: int) -> bytes:
        """Return the first `count` bytes of an object."""
        if oid in self.imagined:
            return self.imagined[oid][:count]
        if oid in self._ahead:
            return self._ahead[oid][:count]
        return self._pipe.take_start(self._request(oid), count)

    def _commit(self, oid: str) -> Commit:
        head, _, body = self._read_start(oid, _COMMIT_BYTES).partition(b"\n\n")
        pairs = [line.partition(" ") for line in head.decode("utf-8", "replace").split("\n")]
        fields = {key: value for key, _, value in pairs}
        if "tree" not in fields:
            raise OnplanError(f"{oid} is not a commit")
        seconds = fields.get("committer", "").rpartition("> ")[2].partition(" ")[0]
        return Commit(
            oid,
            fields["tree"],
            [value for key, _, value in pairs if key == "parent"],
            fields.get("author", "").rpartition(">")[0] + ">",
            int(seconds) if seconds.isdecimal() and len(seconds) < 12 else 0,
            Message(decode_message(body, fields.get("encoding"))),
        )

    def _read_records(self, oid: str | None) -> set[bytes]:
        """Return a tree's entries unparsed, since large folders are compared far faster that way."""
        if oid is None:
            return set()
        return set(re.findall(rb"[^\0]++\0.{%d}" % (len(oid) // 2), self._read_start(oid, sys.maxsize), re.DOTALL))


class GitTree:
    """The tree of a commit, read folder by folder as it is asked for. With no commit it is empty."""

    def __init__(self, store: ObjectStore, commit: str | None) -> None:
        self.blobs = store
        self.commit = commit
        self._asked: dict[str, Entry | None] = {}

    @cached_property
    def oid(self) -> str | None:
        return self.blobs.commit(self.commit).tree if self.commit else None

    def entry(self, path: str) -> Entry | None:
        """Return the file or folder at the path, or None if the tree has none."""
        if path not in self._asked:
            self._asked[path] = self._find(path)
        return self._asked[path]

    def _find(self, path: str) -> Entry | None:
        found = Entry("40000", self.oid) if self.oid else None
        for name in filter(None, path.split("/")):
            found = self.blobs.listing(found.oid).get(name) if found and found.is_folder else None
        return found

    def files(self, folder: str = "") -> dict[str, Entry]:
        """Return every file below the folder, by its full path. Give the folder with its final slash."""
        return dict(self.walk(folder))

    def walk(self, folder: str) -> Iterator[tuple[str, Entry]]:
        top = folder_id(self.entry(folder))
        pending = [(folder, top)] if top else []
        while pending:
            prefix, oid = pending.pop()
            for name, entry in self.blobs.listing(oid).items():
                if entry.is_folder:
                    pending.append((f"{prefix}{name}/", entry.oid))
                else:
                    yield prefix + name, entry

    def holding(self, texts: Sequence[str], folder: str, needs_all: bool) -> list[str]:
        top = folder_id(self.entry(folder))
        return [folder + path for path in self.blobs.grep(top, texts, needs_all)] if top else []


def _ask_beside(files: Mapping[str, bytes], command: Sequence[str], paths: Sequence[str]) -> list[str]:
    """Ask git about paths in a scratch repository with just these files, so no checkout or setting has a say."""

    def is_safe(path: str) -> bool:  # no checkout has any other path
        return not is_absolute(path) and not {"..", ".git"} & set(path.lower().replace("\\", "/").split("/"))

    with temporary_folder() as root:
        git = Git.sealed(root, {"GIT_LITERAL_PATHSPECS": "0"})  # check-ignore refuses the literal kind
        git.run("init", "-q", "--template=")
        for name in filter(is_safe, files):
            write_file(os.path.join(root, name), files[name])
        request = "".join(f"./{path}\0" for path in paths if is_safe(path))
        return git.fields(*command, "-z", "--stdin", stdin=to_git(request), accept=(0, 1))


def _in_any_encoding(text: str) -> str:
    """Return a pattern for `git grep` that finds at least the text, be it saved as UTF-8, UTF-16 or Windows-1252.

    It is the longest run of ASCII, with room for NUL bytes between its characters. With no such run it finds all.
    """
    run = max(re.findall("[ -~]*", text), key=len)[:_LONGEST_PATTERN]
    return "[^ -~]*".join("\\" + char if char in "\\^$.[*+?(){|" else char for char in run) or "^"


def _entries(records: set[bytes]) -> dict[str, Entry]:
    """Parse a tree's records into its entries, by name. Each mode is spelled as git's diffs have it."""
    return dict(map(_name_and_entry, sorted(records)))


@lru_cache(20_000)  # one commit's folder has nearly all the records of the last one's
def _name_and_entry(record: bytes) -> tuple[str, Entry]:
    head, _, oid = record.partition(b"\0")
    mode, _, name = from_git(head).partition(" ")
    return name, Entry("100644" if mode == "100664" else mode.lstrip("0"), oid.hex())

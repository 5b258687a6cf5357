"""Commits, trees and blobs, through one long-lived `git cat-file`."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache, partial
from typing import TypeVar

from onplan.base import limits
from onplan.base.encoding import decode_message, from_git, to_git
from onplan.base.errors import MissingObjectError, OnplanError
from onplan.change import Commit, Entry, FileChange, Hunk, Measure, folder_id
from onplan.git.attributes import attributes_of
from onplan.git.process import CHUNK_BYTES, Child, Git, GitError
from onplan.git.trees import GitTree
from onplan.message import Message

OBJECTS = ("cat-file", "--batch")
_GREP = ("grep", "-l", "-z", "-F", "-a", "--full-name", "--no-color", "--no-textconv", "--no-recurse-submodules")
_KEPT_ENTRIES = 100_000
_BATCH = 50  # ids; they must fit the smallest pipe, since git may be waiting to write while we do
_AHEAD_BYTES = 200 * limits.KIB
_Item = TypeVar("_Item")
_COMMIT_BYTES = 4 * limits.MESSAGE_BYTES  # a signature and merge tags come before the message


class ObjectStore:
    """Reads a repository's objects, and caches the latest.

    `commit(oid)` returns a commit, and `tree(oid)` the tree of a commit. Git answers each request with a header and
    then the content, all of which must be taken from the pipe before the next answer.
    """

    def __init__(self, git: Git) -> None:
        self.git = git
        self._child: Child | None = None
        self.commit = lru_cache(256)(self._commit)
        self.tree: Callable[[str | None], GitTree] = lru_cache(64)(partial(GitTree, self))
        # One commit's new log is the next one's old log.
        self._read = lru_cache(4)(lambda oid, limit: self._read_start(oid, limit + 1))
        self._listings: dict[str | None, dict[str, Entry]] = {}
        self._listed_entries = 0
        self._records = lru_cache(64)(self._read_records)
        self._ahead: dict[str, bytes] = {}
        self._measures: dict[str, Measure] = {}

    def close(self) -> None:
        if self._child:
            self._child.close()

    def identify(self, name: str) -> str | None:
        """Return the id of the object that a revision name stands for, or None if there is none."""
        header = None if "\n" in name else self._ask(name)
        if header:
            self._take_start(header[2], 0)
        return header[0] if header else None

    def is_missing(self, oid: str) -> bool:
        return not self.identify(oid)

    def read(self, oid: str, limit: int) -> bytes:
        """Return an object's content, cut at `limit + 1` bytes so that the caller can tell that it is too large."""
        return self._read(oid, limit)

    def expecting(self, items: Iterable[_Item], oids_of: Callable[[_Item], Iterable[str]]) -> Iterator[_Item]:
        """Yield the items, with their objects fetched ahead in batches, which beats waiting for each."""
        batch: list[_Item] = []
        oids: list[str] = []
        for item in items:
            batch.append(item)
            oids += oids_of(item)
            if len(oids) >= _BATCH // 2:
                yield from self._with_fetched(batch, oids)
                batch, oids = [], []
        yield from self._with_fetched(batch, oids)

    def _with_fetched(self, batch: list[_Item], oids: list[str]) -> Iterator[_Item]:
        """Fetch the objects, yield the batch while the small ones are in memory, then drop them.

        A large one is measured as it passes, since that is all that most checks want of it.
        """
        if oids := [oid for oid in oids[:_BATCH] if oid not in self._ahead and oid not in self._measures]:
            self._send(oids)
        for oid in oids:
            if header := self._next_header():
                _, _, size = header
                if size <= _AHEAD_BYTES:
                    self._ahead[oid] = self._take_start(size, size)
                else:
                    self._keep_measure(oid, self._chunks(size))
        yield from batch
        for oid in oids:
            self._ahead.pop(oid, None)

    def measure(self, oid: str) -> Measure:
        """Return a blob's line counts and the place of its first NUL, without holding it in memory."""
        if oid not in self._measures:
            self._keep_measure(oid, [self._ahead[oid]] if self._ahead.get(oid) else self._chunks(self._request(oid)))
        return self._measures[oid]

    def _keep_measure(self, oid: str, chunks: Iterable[bytes]) -> None:
        if len(self._measures) > _KEPT_ENTRIES:
            self._measures = {}
        self._measures[oid] = _measured(chunks)

    def sha256(self, oid: str) -> str:
        import hashlib

        digest = hashlib.sha256()
        for chunk in self._chunks(self._request(oid)):
            digest.update(chunk)
        return digest.hexdigest()

    def attributes(self, path: str, files: Mapping[int, bytes]) -> dict[str, str]:
        return attributes_of(path, files)

    def hunks(self, old: str, new: str) -> list[Hunk]:
        from onplan.git.hunks import between_blobs  # most commits need no hunks

        return between_blobs(self.git, old, new)

    def text_hunks(self, old: Sequence[str], new: Sequence[str]) -> list[Hunk]:
        from onplan.git.hunks import between_texts  # most commits need no hunks

        return between_texts(old, new)

    def grep(self, tree: str, texts: Sequence[str], needs_all: bool) -> list[str]:
        """Return the paths in a tree object whose bytes have any of the one-line texts, or all of them."""
        patterns = b"".join(to_git(text) + b"\n" for text in texts)
        args = (*_GREP, *(["--all-match"] if needs_all else []), "-f", "-", tree, "--")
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

    def parent_trees(self, parents: Sequence[str]) -> list[GitTree]:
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
            for name in {name for name, _ in before.items() ^ after.items()}:
                sides = (before.get(name), after.get(name))
                trees = [folder_id(side) for side in sides]
                files = [None if side and side.is_folder else side for side in sides]
                if any(trees):
                    pending.append((f"{folder}{name}/", trees[0], trees[1]))
                if any(files):
                    found[folder + name] = FileChange(folder + name, files[0], files[1])
        return found

    def _ask(self, name: str) -> tuple[str, str, int] | None:
        """Request one object, and return its header."""
        self._send([name])
        return self._next_header()

    def _send(self, names: Sequence[str]) -> None:
        child = self._child = self._child or Child(self.git, OBJECTS)
        try:
            child.stdin.write(to_git("\n".join(names)) + b"\n")
            child.stdin.flush()
        except OSError:
            raise child.failure() from None

    def _next_header(self) -> tuple[str, str, int] | None:
        """Return the id, type and size from git's next answer, or None if it has no such object."""
        child = self._child
        assert child
        line = child.stdout.readline()
        if line.endswith((b" missing\n", b" ambiguous\n")):
            return None
        fields = line.split()
        if len(fields) != 3 or not fields[2].isdigit():
            raise child.failure()
        return fields[0].decode(), fields[1].decode(), int(fields[2])

    def _request(self, oid: str) -> int:
        """Request an object and return its size. The caller must take its content next."""
        header = self._ask(oid)
        if not header:
            raise MissingObjectError(oid)
        return header[2]

    def _read_start(self, oid: str, count: int) -> bytes:
        """Return the first `count` bytes of an object."""
        return self._ahead[oid][:count] if oid in self._ahead else self._take_start(self._request(oid), count)

    def _take(self, count: int) -> bytes:
        """Return exactly `count` bytes from the pipe."""
        assert self._child
        data = self._child.stdout.read(count)
        if len(data) != count:
            raise self._child.failure()
        return data

    def _chunks(self, size: int) -> Iterator[bytes]:
        """Yield the next `size` bytes in pieces, then take the line feed that ends the answer."""
        for start in range(0, size, CHUNK_BYTES):
            yield self._take(min(CHUNK_BYTES, size - start))
        self._take(1)

    def _take_start(self, size: int, most: int) -> bytes:
        """Take a content of `size` bytes from the pipe, and return no more than the first `most`."""
        if size <= min(most, CHUNK_BYTES):
            return self._take(size + 1)[:-1]
        kept = self._take(min(size, most))
        for _ in self._chunks(size - len(kept)):
            pass
        return kept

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
        size = self._request(oid)
        return set(re.findall(rb"\d+ [^\0]+\0.{%d}" % (len(oid) // 2), self._take_start(size, size), re.DOTALL))


def _measured(chunks: Iterable[bytes]) -> Measure:
    """Return the measure of the blob that comes in these pieces."""
    newlines = returns = size = 0
    first_nul, last = None, b"\n"
    for chunk in chunks:
        newlines += chunk.count(b"\n")
        if b"\r" in chunk or last == b"\r":
            returns += chunk.count(b"\r") - (last + chunk).count(b"\r\n")
        if first_nul is None and b"\0" in chunk:
            first_nul = size + chunk.index(b"\0")
        size, last = size + len(chunk), chunk[-1:]
    return Measure(newlines + returns + (last not in b"\r\n"), newlines + (last != b"\n"), newlines, first_nul)


def _entries(records: set[bytes]) -> dict[str, Entry]:
    """Parse a tree's records into its entries, by name."""
    found = {}
    for record in sorted(records):
        head, _, oid = record.partition(b"\0")
        mode, _, name = from_git(head).partition(" ")
        found[name] = Entry(mode.lstrip("0"), oid.hex())
    return found

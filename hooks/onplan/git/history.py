"""Finds commits by what their messages claim, and tells which descend from which.

The index has a row for each commit, parents first: its id and its parents', a checksum of each of its keys, and its
title. For the local hooks it is kept on disk, under the id of the commit it reaches, so that only newer commits are
read. It only nominates commits; the classifier reads each one that matters.
"""

from binascii import crc32
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property

from onplan.base.encoding import decode_message, from_git, to_git
from onplan.change import Change, Review, Step
from onplan.git.cache import Cache
from onplan.git.replay import Replayer
from onplan.git.repository import MOST_PATHS, Repository
from onplan.message import Message

_CACHE_AFTER = 300  # commits read in one run; below this, reading them again is quicker than a file
_SCANS_BEFORE_A_TABLE = 30


class GitHistory:
    def __init__(
        self, repository: Repository, tips: Sequence[str], keys_of: Callable[[Message], Iterable[str]], cached: bool
    ) -> None:
        self._repository = repository
        self._keys_of = keys_of
        self._cache = Cache(repository, "history") if cached and not repository.is_shallow else None
        self._replayer = Replayer(repository)
        self._tips = list(tips)
        self._read_tips: list[str] = []
        self._rows = b"\n"
        self._first_tips_end = 0  # the rows before this are the first tip's ancestors
        self._graph: dict[str, tuple[int, list[str]]] = {}  # each commit's rank and parents
        self._table: dict[bytes, list[str]] = {}
        self._graphed = self._tabled = 1  # how much of the rows each of those covers
        self._scans = 0
        self._last_descendant: dict[str, str] = {}
        self._changing: dict[tuple[str, ...], list[str]] = {}
        self.commit = repository.objects.commit
        self.tree = repository.objects.tree
        self.diff = repository.objects.diff

    @cached_property
    def cut_points(self) -> list[str]:
        graph = self._whole_graph() if self._repository.is_shallow else {}
        return [oid for oid, (_, parents) in graph.items() if not parents and self.commit(oid).parents]

    def include(self, tip: str) -> None:
        if tip not in self._graph and tip not in self._tips:
            is_read = self._place(tip) >= 0
            self._tips.append(tip)
            self._read_tips += [tip] if is_read else []

    def find(self, key: str) -> list[str]:
        rows, token = self._all_rows(), _token(key)
        self._scans += 1
        if self._scans <= _SCANS_BEFORE_A_TABLE:
            return [self._id_at(rows.rfind(b"\n", 0, at) + 1) for at in _places(rows, b"\0" + token)]
        for row in rows[self._tabled :].split(b"\n")[:-1]:
            ids, *tokens = row.partition(b"\t")[0].split(b"\0")
            for own in tokens:
                self._table.setdefault(own, []).append(ids.partition(b" ")[0].decode())
        self._tabled = len(rows)
        return self._table.get(token, [])

    def titles(self) -> list[tuple[str, str]]:
        rows = from_git(self._all_rows()).split("\n")[1:-1]
        width = len(self._repository.empty_tree)
        return [(row[:width], row[row.index("\t") + 1 :]) for row in rows]

    def with_prefix(self, start: str) -> list[str]:
        return [self._id_at(at + 1) for at in _places(self._all_rows(), b"\n" + start.encode())]

    def changing(self, paths: Iterable[str], tips: Sequence[str], most: int | None = None) -> list[str]:
        limit = [f"--max-count={most}"] if most else []
        arguments = ("--full-history", "--no-merges", *limit, *tips, "--", *list(paths)[:MOST_PATHS])
        if arguments not in self._changing:
            self._changing[arguments] = self._repository.git.rows("rev-list", *arguments) if tips else []
        return self._changing[arguments]

    def is_ancestor(self, older: str, newer: str) -> bool:
        self.include(newer)
        if not self._graph and (self._scans <= _SCANS_BEFORE_A_TABLE):  # the order of the rows often tells
            place = self._place(older)
            if not 0 <= place <= self._place(newer):
                return False
            if newer == self._tips[0] or older == newer:
                return place < self._first_tips_end or older == newer
        graph = self._whole_graph()
        if older not in graph:
            return False
        # In topological order nothing ranked below `older` can lead to it.
        goals, floor = (older, self._last_descendant.get(older)), graph[older][0]
        pending, seen = [newer], set()
        while pending:
            oid = pending.pop()
            if oid in goals:
                self._last_descendant[older] = newer
                return True
            if oid not in seen and graph[oid][0] > floor:
                seen.add(oid)
                pending += graph[oid][1]
        return False

    def merge_bases(self, commits: Sequence[str]) -> list[str]:
        return self._repository.git.rows("merge-base", "--all", "--octopus", *commits, accept=(0, 1))

    def change(self, oid: str) -> Change:
        commit = self.commit(oid)
        if oid in self.cut_points:  # what it changed is unknown, so only its message can tell
            return Change("commit", commit.message, [], [self.tree(oid)], {}, commit.author.__str__, commit)
        first = next(iter(commit.parents), None)
        trees = [self.tree(parent) for parent in commit.parents] or [self.tree(None)]
        return Change(
            "commit", commit.message, commit.parents, trees, self.diff(first, oid), commit.author.__str__, commit
        )

    def replay(self, change: Change, steps: Sequence[Step]) -> Review:
        return self._replayer.review_steps(change.parents[0], steps, change.files)

    def _place(self, oid: str) -> int:
        return self._all_rows().rfind(b"\n" + oid.encode())

    def _id_at(self, start: int) -> str:
        return self._rows[start : start + len(self._repository.empty_tree)].decode()

    def _whole_graph(self) -> dict[str, tuple[int, list[str]]]:
        rows = self._all_rows()
        for oid, *parents in map(_ids, rows[self._graphed :].split(b"\n")[:-1]):
            self._graph[oid] = (len(self._graph), parents)
        self._graphed = len(rows)
        return self._graph

    def _all_rows(self) -> bytes:
        if self._tips and not self._read_tips:
            self._rows += self._rows_up_to(self._tips[0])
            self._read_tips, self._first_tips_end = self._tips[:1], len(self._rows) - 1
        if len(self._read_tips) < len(self._tips):
            self._rows += b"".join(self._further_rows(self._rows, self._tips, self._read_tips))
            self._read_tips = self._tips.copy()
        return self._rows

    def _rows_up_to(self, tip: str) -> bytes:
        base, rows = self._cache.load() if self._cache else (None, b"")
        if not base or not self._repository.resolve(base):
            base, rows = None, b""
        fresh = self._further_rows(rows, [tip], [base] if base else []) if base != tip else []
        rows, dropped = rows + b"".join(fresh), 0
        if base and base != tip and not any(base in _ids(row) for row in fresh):  # it is of another branch
            kept = _reachable(rows.split(b"\n")[:-1], tip)
            rows, dropped = b"".join(row + b"\n" for row in kept), rows.count(b"\n") - len(kept)
        if self._cache and len(fresh) + dropped > _CACHE_AFTER:
            self._cache.save(tip, rows)
        return rows

    def _further_rows(self, rows: bytes, tips: Sequence[str], known: Sequence[str]) -> list[bytes]:
        options = ("--stdin", "--topo-order", "--reverse", "--encoding=UTF-8", "--format=%H %P%n%B%x00")
        request = "".join(f"{name}\n" for name in [*tips, *(f"^{oid}" for oid in known)]).encode()
        found = []
        for record in self._repository.git.stream("rev-list", *options, stdin=request):
            _, ids, text = record.lstrip(b"\n").split(b"\n", 2)
            message = Message(decode_message(text))
            tokens = b"\0".join(map(_token, dict.fromkeys(self._keys_of(message))))
            found.append(b"%s\0%s\t%s\n" % (ids, tokens, to_git(message.title[:1000])))
        # Where commit dates are out of order, git also lists some that the known commits have.
        width = len(tips[0])
        present = {row[:width] for row in rows.split(b"\n")} if found else set()
        return [row for row in found if row[:width] not in present]


def _ids(row: bytes) -> list[str]:
    """The commit's, then its parents'."""
    return row[: row.index(b"\0")].decode().split()


def _reachable(rows: list[bytes], tip: str) -> list[bytes]:
    wanted, kept = {tip}, []
    for row in reversed(rows):
        if (ids := _ids(row))[0] in wanted:
            wanted.update(ids)
            kept.append(row)
    return kept[::-1]


def _token(key: str) -> bytes:
    return b"%08x" % crc32(key.encode("utf-8", "replace"))


def _places(rows: bytes, needle: bytes) -> Iterator[int]:
    at = -1
    while (at := rows.find(needle, at + 1)) >= 0:
        yield at

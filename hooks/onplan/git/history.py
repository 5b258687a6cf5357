"""Finds commits by what their messages claim, and tells which descend from which.

The index is a line for each commit: its id, then a checksum of each of its keys. It is built by one pass over
history. For the commit hook it is kept on disk, under the id of the commit it reaches, so that only newer commits
are read. A hit is always confirmed against the commit itself.
"""

from binascii import crc32
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property

from onplan.base.encoding import decode_message
from onplan.git.cache import Cache
from onplan.git.ranges import walk
from onplan.git.repository import Repository
from onplan.message import Message

_CACHE_AFTER = 300  # commits read in one run; below this, reading them again is quicker than a file
_SCANS_BEFORE_A_TABLE = 30


class GitHistory:
    def __init__(
        self, repository: Repository, tips: Sequence[str], keys_of: Callable[[Message], Iterable[str]], cached: bool
    ) -> None:
        self._repository = repository
        self._tips = list(tips)
        self._keys_of = keys_of
        self._cache = Cache(repository, "history") if cached and len(tips) == 1 and not repository.is_shallow else None
        self._scans = 0
        self._last_descendant: dict[str, str] = {}
        self.resolve = repository.resolve
        self.commit = repository.objects.commit
        self.tree = repository.objects.tree
        self.diff = repository.objects.diff

    @cached_property
    def cut_points(self) -> list[str]:
        if not self._repository.is_shallow:
            return []
        return [oid for oid, (_, parents) in self._graph.items() if not parents and self.commit(oid).parents]

    def find(self, key: str) -> list[str]:
        token = _token(key)
        self._scans += 1
        if self._scans > _SCANS_BEFORE_A_TABLE:
            return self._table.get(token, [])
        found, index, at = [], self._index, -1
        while (at := index.find(b" " + token, at + 1)) >= 0:
            start = index.rfind(b"\n", 0, at) + 1
            found.append(index[start : index.index(b" ", start)].decode())
        return found

    def is_ancestor(self, older: str, newer: str) -> bool:
        if older == newer or (self._tips == [newer] and self._scans and older.encode() in self._index):
            return True
        graph = self._graph
        if older not in graph or newer not in graph:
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

    @cached_property
    def _graph(self) -> dict[str, tuple[int, list[str]]]:
        return {oid: (rank, parents) for rank, (oid, parents) in enumerate(walk(self._repository, self._tips))}

    @cached_property
    def _table(self) -> dict[bytes, list[str]]:
        table: dict[bytes, list[str]] = {}
        for line in self._index.splitlines():
            oid, *tokens = line.split()
            name = oid.decode()
            for token in tokens:
                table.setdefault(token, []).append(name)
        return table

    @cached_property
    def _index(self) -> bytes:
        if not self._tips:
            return b""
        base, index = self._cache.load() if self._cache else (None, b"")
        if base and not self.resolve(base):
            base, index = None, b""
        added, dropped = [], set()
        for side, oid, line in self._read([f"{base}...{self._tips[0]}"] if base else self._tips):
            if side == b"<":
                dropped.add(oid)
            else:
                added.append(line)
        if dropped:
            width = len(self._tips[0])
            index = b"".join([line for line in index.splitlines(True) if line[:width] not in dropped])
        index = b"".join(added) + index
        if self._cache and len(added) + len(dropped) > _CACHE_AFTER:
            self._cache.save(self._tips[0], index)
        return index

    def _read(self, revisions: Sequence[str]) -> Iterator[tuple[bytes, bytes, bytes]]:
        options = ("--stdin", "--left-right", "--no-merges", "--encoding=UTF-8", "--format=%m%B%x00")
        for record in self._repository.git.stream("rev-list", *options, stdin="\n".join(revisions).encode() + b"\n"):
            header, _, text = record.lstrip(b"\n").partition(b"\n")
            oid = header.removeprefix(b"commit ").lstrip(b"<>")
            tokens = map(_token, self._keys_of(Message(decode_message(text[1:]))))
            yield text[:1], oid, b"%s %s\n" % (oid, b" ".join(tokens))


def _token(key: str) -> bytes:
    return b"%08x" % crc32(key.encode("utf-8", "replace"))

"""The commits that some tips have and a floor lacks, with the keys that their messages can be looked up by.

A commit's parents and keys never change. So the cache keeps those of the last reading, and git lists only the rest.
"""

from collections.abc import Container, Iterator, Sequence
from contextlib import closing
from itertools import islice
from typing import Literal

from onplan.base import limits
from onplan.base.cache import Cache
from onplan.base.encoding import decode_message
from onplan.base.errors import OnplanError
from onplan.change import first_of
from onplan.commit_graph import KeysOf
from onplan.git.graph import Graph
from onplan.git.repository import Repository
from onplan.message import Message

_MESSAGES = ("rev-list", "--stdin", "--encoding=UTF-8", "--format=%H %P%n%B%x00")
_FEW = 40  # commits, which are read one by one sooner than another git starts
_WORTH_CACHING = range(10, limits.CACHED_COMMITS)  # new commits. Fewer are read faster than all are written

Shelf = Literal["recent", "older"]
_Table = dict[str, list[str]]


class CommitsAboveFloor:
    """The commits above a floor. A few ancestors of the floor may be among them, if they were reached another way.

    The floor is `depth` first parents below `base`. With no base, or with too few commits below it, there is none.
    `shelf` names its place in the cache, so that a short reading does not have to take in a long one's commits.
    """

    def __init__(self, repository: Repository, base: str | None, depth: int, cache: Cache, shelf: Shelf) -> None:
        self._repository = repository
        self._cache = cache
        self._shelf = shelf
        self._parents: dict[str, list[str]] = cache.get(("parents", shelf)) or {}  # of more than the loaded commits
        self._cached_count = len(self._parents)
        self._reads_left = 0 if repository.is_shallow else _FEW  # at a cut, a commit names parents that are missing
        self._texts: dict[str, bytes] = {}
        self._messages: dict[str, Message] = {}
        self._tables: dict[KeysOf, tuple[_Table, int]] = {}  # each with how many commits it covers
        self.floor = self._below(base, depth)
        self.tips: list[str] = []
        self.graph = Graph()
        self.oids: list[str] = []  # parents before children
        self.merges: list[str] = []
        self.above_floor = {self.floor}  # it, and the commits that descend from it

    def __contains__(self, oid: str) -> bool:
        return oid in self.graph

    def read(self, tips: Sequence[str]) -> None:
        """Load these tips and their ancestors, down to the floor."""
        is_first = not self.tips
        walk = _Walk(tips, self.floor, self.graph, self._parents)
        while walk.awaited and self._read_one(oid := min(walk.awaited)):
            walk.take(oid, self._parents[oid])
        if walk.awaited:
            self._have_git_list(walk, tips if is_first else [*tips, self.floor])
        for oid in walk.parents_first():
            parents = self._parents[oid]
            self.graph.add(oid, parents)
            self.oids.append(oid)
            if len(parents) > 1:
                self.merges.append(oid)
            if not self.above_floor.isdisjoint(parents):
                self.above_floor.add(oid)
        self.tips += tips
        if is_first and len(self._parents) - self._cached_count in _WORTH_CACHING:
            is_mostly_stale = self._cached_count > 2 * len(self.oids)
            kept = {oid: self._parents[oid] for oid in self.oids} if is_mostly_stale else self._parents
            self._cache.put(("parents", self._shelf), kept)

    def _below(self, oid: str | None, steps: int) -> str | None:
        while oid and steps and (oid in self._parents or self._read_one(oid)):
            oid, steps = first_of(self._parents[oid]), steps - 1
        return self._repository.objects.identify(f"{oid}~{steps}") if oid and steps else oid

    def _read_one(self, oid: str) -> bool:
        """Read a commit by itself and return True, unless too many have been."""
        if not self._reads_left:
            return False
        self._reads_left -= 1
        commit = self._repository.objects.commit(oid)
        self._parents[oid], self._messages[oid] = commit.parents, commit.message
        return True

    def _have_git_list(self, walk: "_Walk", starts: Sequence[str | None]) -> None:
        """Feed git's listing to the walk until it has enough."""
        request = "".join(f"{oid}\n" for oid in starts if oid).encode()
        with closing(self._repository.git.stream(*_MESSAGES, stdin=request)) as records:
            while walk.awaited:
                if not (record := next(records, None)):
                    raise OnplanError("git rev-list stopped before the last commit: an object may be missing")
                _, ids, text = record.lstrip(b"\n").split(b"\n", 2)
                oid, *parents = ids.decode().split()
                self._texts[oid] = text
                walk.take(oid, parents)

    def find(self, key: str, keys_of: KeysOf) -> list[str]:
        return self.table(keys_of).get(key, [])

    def table(self, keys_of: KeysOf) -> _Table:
        table, done = self._tables.get(keys_of) or ({}, 0)
        if done < len(self.oids):
            for oid, keys in self._keys_from(done, keys_of).items():
                for key in keys:
                    table.setdefault(key, []).append(oid)
            self._tables[keys_of] = table, len(self.oids)
        return table

    def _keys_from(self, place: int, keys_of: KeysOf) -> dict[str, tuple[str, ...]]:
        """Return the keys of each commit from that place on."""
        name = keys_of.__name__
        cache_key = ("keys", self._shelf, name)
        cached = (None if place else self._cache.get(cache_key)) or {}
        cached_count = len(cached.keys() & self.oids)
        if not place and len(self.oids) - cached_count > _FEW:
            cached |= self._cache.get(("keys", "older" if self._shelf == "recent" else "recent", name)) or {}
        found = {}
        for oid in islice(self.oids, place, None):
            if (keys := cached.get(oid)) is None:
                keys = tuple(set(keys_of(self._message(oid))))
            found[oid] = keys
        if not place and len(found) - cached_count in _WORTH_CACHING:
            self._cache.put(cache_key, found)
        return found

    def _message(self, oid: str) -> Message:
        if oid in self._texts:
            self._messages[oid] = Message(decode_message(self._texts.pop(oid)))
        elif oid not in self._messages:
            self._messages[oid] = self._repository.objects.commit(oid).message
        return self._messages[oid]

    def is_ancestor(self, older: str, newer: str) -> bool:
        """Return True if `older` is an ancestor of `newer` among the loaded commits."""
        if older == self.floor or older not in self.graph:
            return older == self.floor and newer in self.above_floor
        return self.graph.is_ancestor(older, newer)


class _Walk:
    """Follows git's plain listing until all that is left to list lies below the floor, or is known.

    Git would do that for `^floor`, but it goes by dates: where they are equal or out of order it walks to the root.
    `parents` has those of the commits that an earlier run listed.
    """

    def __init__(
        self, tips: Sequence[str], floor: str | None, known: Container[str], parents: dict[str, list[str]]
    ) -> None:
        self.parents = parents
        self._tips, self._known = tips, known
        self._below: set[str] = set()
        self._reached: set[str] = set()
        self.awaited: set[str] = set()
        self._rule_out([floor] if floor else [])
        self._reach(list(tips))

    def take(self, oid: str, parents: list[str]) -> None:
        """Take in the next commit that git lists."""
        self.parents[oid] = parents
        if oid in self._below:
            self._rule_out(parents.copy())
        elif oid in self.awaited:
            self.awaited.remove(oid)
            self._reach(parents.copy())

    def parents_first(self) -> Iterator[str]:
        """Yield the commits that were found above the floor, each after its parents."""
        left = self._reached - self._below
        pending = [(tip, False) for tip in reversed(self._tips)]
        while pending:
            oid, is_ready = pending.pop()
            if is_ready:
                yield oid
            elif oid in left:
                left.remove(oid)
                pending.append((oid, True))
                for parent in reversed(self.parents[oid]):
                    pending.append((parent, False))

    def _reach(self, pending: list[str]) -> None:
        """Mark these commits and their listed ancestors as wanted, and await those that git has yet to list."""
        while pending:
            oid = pending.pop()
            if oid not in self._reached and oid not in self._below and oid not in self._known:
                self._reached.add(oid)
                if oid in self.parents:
                    pending += self.parents[oid]
                else:
                    self.awaited.add(oid)

    def _rule_out(self, pending: list[str]) -> None:
        """Mark these commits and their listed ancestors as ancestors of the floor."""
        while pending:
            oid = pending.pop()
            if oid not in self._below:
                self._below.add(oid)
                self.awaited.discard(oid)
                pending += self.parents.get(oid, ())

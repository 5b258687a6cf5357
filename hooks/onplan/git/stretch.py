"""The commits that some tips have and one commit, the floor, lacks: their messages, and which descend from which."""

from collections.abc import Container, Iterator, Sequence
from contextlib import closing
from itertools import islice

from onplan.base.encoding import decode_message
from onplan.base.errors import OnplanError
from onplan.commit_graph import KeysOf
from onplan.git.graph import CommitGraph
from onplan.git.process import Git
from onplan.message import Message

MESSAGES = ("rev-list", "--stdin", "--encoding=UTF-8", "--format=%H %P%n%B%x00")


class Stretch:
    """The commits above a floor. A few ancestors of the floor may be among them, if they were reached another way."""

    def __init__(self, floor: str | None) -> None:
        self.floor = floor
        self.tips: list[str] = []
        self.graph = CommitGraph()
        self.messages: dict[str, Message] = {}  # parents before children
        self.above_floor = {floor}  # it, and the commits that descend from it
        self._tables: dict[KeysOf, tuple[dict[str, list[str]], int]] = {}  # each with the commits it covers

    def read(self, git: Git, tips: Sequence[str]) -> None:
        """Load these tips and their ancestors, down to the floor."""
        walk = _Walk(tips, self.floor, self.graph)
        floor = self.floor if self.tips else None  # the first tips lead to it
        request = "".join(f"{oid}\n" for oid in [*tips, floor] if oid).encode()
        with closing(git.stream(*MESSAGES, stdin=request)) as records:
            while walk.awaited:
                if not (record := next(records, None)):
                    raise OnplanError("git rev-list stopped before the last commit: an object may be missing")
                _, ids, text = record.lstrip(b"\n").split(b"\n", 2)
                oid, *parents = ids.decode().split()
                walk.take(oid, parents, text)
        for oid in walk.parents_first():
            self.graph.add(oid, walk.parents[oid])
            self.messages[oid] = Message(decode_message(walk.texts[oid]))
            if not self.above_floor.isdisjoint(walk.parents[oid]):
                self.above_floor.add(oid)
        self.tips += tips

    def find(self, key: str, keys_of: KeysOf) -> list[str]:
        """Return the commits whose message has the key, parents before children."""
        table, done = self._tables.get(keys_of) or ({}, 0)
        if done < len(self.messages):
            for oid, message in islice(self.messages.items(), done, None):
                for own_key in set(keys_of(message)):
                    table.setdefault(own_key, []).append(oid)
            self._tables[keys_of] = table, len(self.messages)
        return table.get(key, [])

    def is_ancestor(self, older: str, newer: str) -> bool:
        """Return True if `older` is an ancestor of `newer` among the loaded commits."""
        if older == self.floor or older not in self.graph:
            return older == self.floor and newer in self.above_floor
        return self.graph.is_ancestor(older, newer)


class _Walk:
    """Follows git's plain listing until all that is left to list lies below the floor, or is known.

    Git would do that for `^floor`, but it goes by dates: where they are equal or out of order it walks to the root.
    """

    def __init__(self, tips: Sequence[str], floor: str | None, known: Container[str]) -> None:
        self.texts: dict[str, bytes] = {}
        self.parents: dict[str, list[str]] = {}
        self._tips, self._known = tips, known
        self._below = {floor}
        self._reached: set[str] = set()
        self.awaited: set[str] = set()
        self._reach(list(tips))

    def take(self, oid: str, parents: list[str], text: bytes) -> None:
        """Take in the next commit that git lists."""
        self.parents[oid], self.texts[oid] = parents, text
        if oid in self._below:
            self._rule_out(parents.copy())
        elif oid in self.awaited:
            self.awaited.remove(oid)
            self._reach(parents.copy())

    def parents_first(self) -> Iterator[str]:
        """Yield the commits that were found above the floor, each after its parents."""
        left, pending = self._reached - self._below, [(tip, False) for tip in reversed(self._tips)]
        while pending:
            oid, is_ready = pending.pop()
            if is_ready:
                yield oid
            elif oid in left:
                left.remove(oid)
                pending.append((oid, True))
                pending += [(parent, False) for parent in reversed(self.parents[oid])]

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
            if (oid := pending.pop()) not in self._below:
                self._below.add(oid)
                self.awaited.discard(oid)
                pending += self.parents.get(oid, ())

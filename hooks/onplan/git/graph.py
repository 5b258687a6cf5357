"""Some commits and their parents, ranked so that a question of ancestry takes next to no walking."""

from collections.abc import Iterator, Sequence


class _Node:
    """A commit. Ranks count the commits in the order they were added, so a parent ranks below its children.

    Every commit ranked from `low` up to it is one of its ancestors. Its other ancestors are the `exits` and theirs.
    On the main line `low` is 0, and on a plain branch the one exit is the commit that it started from.
    """

    __slots__ = ("exits", "low", "parents", "rank")

    def __init__(self, rank: int, parents: list[str], low: int, exits: Sequence["_Node"]) -> None:
        self.rank = rank
        self.parents = parents
        self.low = low
        self.exits = exits


class NotLoadedError(Exception):
    """The answer depends on a commit that is not loaded."""


class Graph:
    """Some commits and their parents. A parent may be missing, if it is not above the floor."""

    def __init__(self) -> None:
        self._nodes: dict[str, _Node] = {}
        self._bases: dict[tuple[str, str], list[str]] = {}

    def __contains__(self, oid: object) -> bool:
        return oid in self._nodes

    def __len__(self) -> int:
        return len(self._nodes)

    def add(self, oid: str, parents: list[str]) -> None:
        """Add a commit, after those of its parents that are to be added at all."""
        rank = len(self._nodes)
        last = self._nodes.get(parents[0]) if len(parents) == 1 else None
        if last and last.rank == rank - 1:  # nearly every commit
            self._nodes[oid] = _Node(rank, parents, last.low, last.exits)
        else:
            nodes = [self._nodes[parent] for parent in parents if parent in self._nodes]
            self._nodes[oid] = _Node(rank, parents, *_low_and_exits(rank, nodes))

    def parents(self, oid: str) -> list[str]:
        return self._nodes[oid].parents

    def rank(self, oid: str) -> int:
        return self._nodes[oid].rank

    def roots(self) -> list[str]:
        """Return the commits that have no parents."""
        return [oid for oid, node in self._nodes.items() if not node.parents]

    def is_ancestor(self, older: str, newer: str) -> bool:
        """Return True if both are here, and `older` is `newer` or one of its ancestors."""
        if older not in self._nodes or newer not in self._nodes:
            return False
        rank = self._nodes[older].rank
        pending, seen = [self._nodes[newer]], set()
        while pending:
            node = pending.pop()
            if node.low <= rank <= node.rank:
                return True
            if rank < node.low and node.rank not in seen:
                seen.add(node.rank)
                pending += node.exits
        return False

    def only_in(self, tip: str, other: str) -> Iterator[str]:
        """Yield the tip and its ancestors that the other commit lacks."""
        pending, seen = [tip], {tip}
        while pending:
            oid = pending.pop()
            if not self._has(other, oid):
                yield oid
                pending += (parent for parent in self.parents(oid) if parent not in seen)
                seen.update(self.parents(oid))

    def merge_bases(self, one: str, other: str) -> list[str]:
        """Return the newest ancestors that two commits have in common. Only the side of `other` is walked."""
        common: dict[str, None] = {}
        pending, seen = [other], {other}
        while pending:
            oid = pending.pop()
            if self._has(one, oid):
                common[oid] = None
            elif (one, oid) in self._bases:  # in a range, its parent has just been asked about
                common |= dict.fromkeys(self._bases[one, oid])
            else:
                pending += (parent for parent in self.parents(oid) if parent not in seen)
                seen.update(self.parents(oid))
        newest: list[str] = []
        for oid in sorted(common, key=lambda oid: -self._nodes[oid].rank):
            if not any(self.is_ancestor(oid, newer) for newer in newest):
                newest.append(oid)
        self._bases[one, other] = newest
        return newest

    def _has(self, tip: str, oid: str) -> bool:
        if tip not in self._nodes or oid not in self._nodes:
            raise NotLoadedError
        return self.is_ancestor(oid, tip)


def _low_and_exits(rank: int, parents: list[_Node]) -> tuple[int, list[_Node]]:
    """Return `low` and `exits` for a new commit.

    `low` goes down for as long as the commit ranked just below it is an ancestor. The other ancestors become exits.
    """
    low, exits = rank, list[_Node]()
    pending = {node.rank: node for node in parents}
    while pending:
        node = pending.pop(max(pending))
        if node.rank == low - 1:
            low = node.low
            pending |= {beyond.rank: beyond for beyond in node.exits}
        elif node.rank < (exits[-1].low if exits else low):
            exits.append(node)
    return low, exits

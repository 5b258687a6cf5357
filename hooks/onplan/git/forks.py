"""Where two lines of loaded commits parted. A range asks this at each merge, and starting git each time is slow."""

from collections.abc import Mapping
from heapq import heappop, heappush
from typing import NamedTuple

Graph = Mapping[str, tuple[int, list[str]]]  # each commit's rank and parents; a parent ranks below its children
_ONE, _OTHER, _BOTH = 1, 2, 3
_BELOW_A_BASE = 4


class Fork(NamedTuple):
    """Two lines of commits. Each side has the commits that the other lacks, oldest first."""

    bases: list[str]  # the newest ancestors that they have in common
    sides: tuple[list[str], list[str]]


def find_fork(graph: Graph, one: str, other: str) -> Fork | None:
    """Return the fork that leads to two commits, or None if the answer depends on commits outside the graph.

    It walks down from both at once, highest rank first, and marks each commit with the tips that reach it.
    """
    if one == other or one not in graph or other not in graph:
        return None
    marks = {one: _ONE, other: _OTHER}
    queue = sorted((-graph[oid][0], oid) for oid in marks)
    undecided, fork = set(marks), Fork([], ([], []))
    while undecided:
        _, oid = heappop(queue)
        undecided.discard(oid)
        mark = marks[oid]
        if mark == _BOTH:
            fork.bases.append(oid)
            mark |= _BELOW_A_BASE
        elif mark < _BOTH:
            fork.sides[mark - _ONE].append(oid)
        for parent in graph[oid][1]:
            if parent not in graph:
                return None
            if parent not in marks:
                heappush(queue, (-graph[parent][0], parent))
            marks[parent] = marks.get(parent, 0) | mark
            (undecided.discard if marks[parent] & _BELOW_A_BASE else undecided.add)(parent)
    return Fork(fork.bases, (fork.sides[0][::-1], fork.sides[1][::-1]))

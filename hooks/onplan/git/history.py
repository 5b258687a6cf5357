"""Git's side of `commit_graph.History`: it finds commits by their messages, and tells which descend from which.

It loads the commits that the tips have and one commit, the floor, lacks. The floor is lowered when a question needs
it, so a check pays only for the history that it uses. Ancestry is worked out here, since a range asks about it too
often to start git each time."""

from collections.abc import Container, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from functools import cached_property, lru_cache
from itertools import islice, product
from typing import NamedTuple

from onplan.base.encoding import decode_message
from onplan.base.errors import OnplanError
from onplan.change import Change, ReplayDiff, Step, first_of
from onplan.commit_graph import RECENT_HISTORY, KeysOf
from onplan.git.changes import MESSAGES
from onplan.git.process import Git
from onplan.git.repository import Repository, path_batches
from onplan.git.subtrees import SubtreeMerges
from onplan.message import Message

_MERGES_RENAME_LIMIT = 7000  # git's default
_MANY_NAMESAKES = 20
_DEPTH_PER_COMMIT = 4  # reading a message costs a small part of what judging a commit does


class GitHistory:
    """The history of some tips.

    `base` is the parent of the oldest change to judge, and `judged` is how many there are. The first floor is below
    the base, and further below for a long range, whose commits would else each have to work out where to stop.
    """

    def __init__(
        self, repository: Repository, tips: Sequence[str], base: str | None, subtrees: SubtreeMerges, judged: int = 1
    ) -> None:
        self._first_depth = RECENT_HISTORY + _DEPTH_PER_COMMIT * (judged - 1)
        self._repository = repository
        self._subtrees = subtrees
        self._tips = dict.fromkeys(tips)
        self._base = base
        self._loaded: _CommitsAboveFloor | None = None
        self._answers: dict[tuple[str, ...], list[str]] = {}
        self.commit = repository.objects.commit
        self.tree = repository.objects.tree
        self.diff = repository.objects.diff
        self.change = lru_cache(64)(self._change)
        self.below = lru_cache(256)(self._below)
        self._beside: dict[tuple[object, ...], list[str]] = {}

    @cached_property
    def cut_points(self) -> list[str]:
        roots = self.loaded_so_far().graph.roots() if self._repository.is_shallow else []
        return [oid for oid in roots if self.commit(oid).parents]

    @property
    def is_whole(self) -> bool:
        return self.loaded_so_far().floor is None

    def _below(self, oid: str, steps: int) -> str | None:
        while steps and self._loaded and oid in self._loaded.graph:
            if not (parents := self._loaded.graph.parents(oid)):
                return None
            oid, steps = parents[0], steps - 1
        return self._repository.objects.identify(f"{oid}~{steps}") if steps else oid

    def load(self, floor: str | None, other_tips: Sequence[str] = ()) -> "_CommitsAboveFloor":
        for tip in other_tips:
            self._include(tip)
        loaded = self.loaded_so_far()
        if not loaded.floor or floor in loaded.above_floor:
            return loaded
        common = self.merge_bases([loaded.floor, floor]) if floor else []
        # Going as far again keeps the sum of all readings linear.
        self._loaded = _CommitsAboveFloor(self.below(common[0], len(loaded.graph)) if common else None)
        return self.loaded_so_far()

    def loaded_so_far(self) -> "_CommitsAboveFloor":
        """Return the loaded commits, after reading those of any tip that is new."""
        if not self._loaded:
            base = None if self._repository.is_shallow else self._base  # a shallow clone is read down to its cut
            self._loaded = _CommitsAboveFloor(self.below(base, self._first_depth) if base else None)
        loaded = self._loaded
        if len(loaded.tips) < len(self._tips):
            loaded.read(self._repository.git, list(self._tips)[len(loaded.tips) :])
        return loaded

    def find_after(self, oid: str, key: str, keys_of: KeysOf) -> list[str]:
        loaded = self.loaded_so_far() if oid in self.loaded_so_far().graph else self.load(oid)
        return [later for later in loaded.find(key, keys_of) if later != oid and self.is_ancestor(oid, later)]

    def find_beside(self, own: Sequence[str], tips: Sequence[str], key: str, keys_of: KeysOf) -> list[str]:
        loaded = self.load(first_of(own), tips)
        namesakes = loaded.find(key, keys_of)

        def search() -> list[str]:
            found = []
            for oid in namesakes:
                is_own = any(self.is_ancestor(oid, parent) for parent in own)
                if not is_own and any(self.is_ancestor(oid, tip) for tip in tips):
                    found.append(oid)
            return found

        if len(namesakes) < _MANY_NAMESAKES:
            return search()
        # The answer is the same for all the commits of a line, up to its next merge.
        bases = []
        for tip, parent in product(tips, own):
            bases += self.merge_bases([tip, parent])
        question = (key, keys_of, len(namesakes), tuple(tips), *bases)
        if question not in self._beside:
            self._beside[question] = search()
        return self._beside[question]

    def with_prefix(self, start: str) -> list[str]:
        return [oid for oid in self._cached_rows("rev-parse", f"--disambiguate={start}") if self._is_commit(oid)]

    def changing(
        self, paths: Iterable[str], tips: Sequence[str], most: int | None = None, floor: str | None = None
    ) -> list[str]:
        if not tips:
            return []
        bounds = [f"--max-count={most}"] if most else []
        if floor:
            bounds.append(f"^{floor}")
        first_batch = next(path_batches(paths), [])
        return self._cached_rows("rev-list", "--full-history", "--no-merges", *bounds, *tips, "--", *first_batch)

    def is_ancestor(self, older: str, newer: str) -> bool:
        self._include(newer)
        loaded = self.loaded_so_far()
        if older == newer or loaded.is_ancestor(older, newer):
            return True
        if not loaded.floor or older in loaded.above_floor:  # then every commit between the two has been read
            return False
        return older in self.merge_bases([older, newer])

    def merge_bases(self, commits: Sequence[str]) -> list[str]:
        with suppress(_NotLoadedError):
            bases = self._loaded.graph.merge_bases(*commits) if self._loaded and len(commits) == 2 else []
            if len(bases) == 1:  # of several, git says which comes first
                return bases
        return self._repository.merge_bases(commits)

    def only_in(self, tip: str, other: str) -> list[str]:
        with suppress(_NotLoadedError):
            graph = self.loaded_so_far().graph
            found = list(graph.only_in(tip, other))
            if all(len(graph.parents(oid)) < 2 for oid in found):  # with a merge among them, git gives the order
                return found[::-1]
        return self._cached_rows("rev-list", "--no-merges", "--topo-order", tip, f"^{other}")[::-1]

    def is_further_ahead(self, tip: str, other: str, count: int) -> bool:
        with suppress(_NotLoadedError):
            graph = self.loaded_so_far().graph
            plain = (oid for oid in graph.only_in(tip, other) if len(graph.parents(oid)) < 2)
            return any(islice(plain, count, None))
        return len(self.only_in(tip, other)) > count

    def descendants(self, oid: str, tip: str) -> list[str]:
        return self._cached_rows("rev-list", "--ancestry-path", "--topo-order", f"{oid}..{tip}")[::-1]

    def merges_between(self, oid: str, tip: str) -> list[str]:
        later = (merge for merge in self.load(oid).merges if merge != oid and self.is_ancestor(oid, merge))
        return [
            merge
            for merge in later
            if self.is_ancestor(merge, tip) and self._own_parents(self.commit(merge).parents)[1:]
        ]

    def renames(self, old: str, new: str) -> dict[str, str]:
        command = ("diff-tree", "-r", "-z", "--name-status", "-M", f"-l{_MERGES_RENAME_LIMIT}", "--diff-filter=R")
        fields = self._repository.git.fields(*command, old, new)
        return dict(zip(fields[1::3], fields[2::3], strict=True))

    def _change(self, oid: str) -> Change:
        commit = self.commit(oid)
        if oid in self.cut_points:  # what it changed is unknown, so only its message can tell
            parents, trees, files = [], [self.tree(oid)], {}
        else:
            parents = self._own_parents(commit.parents)
            files = self.diff(first_of(parents), oid)
            trees = self._repository.objects.parent_trees(parents)
        return Change("commit", commit.message, parents, trees, files, lambda: commit.author, commit)

    def replay(self, change: Change, steps: Sequence[Step]) -> ReplayDiff:
        return self._repository.replayer.compare_steps(change.parents[0], steps, change.files)

    def _own_parents(self, parents: list[str]) -> list[str]:
        """Return the parents, less any that a subtree came from. Such a one has no config, which is quick to see."""
        if len(parents) < 2 or self._repository.is_shallow or all(map(self._subtrees.has_config, parents)):
            return parents
        return self._subtrees.own_parents(parents)

    def _include(self, tip: str) -> None:
        """Have the next reading cover one more commit and its ancestors."""
        is_known = self._loaded and (tip in self._loaded.graph or tip == self._loaded.floor)
        if not is_known:
            self._tips[tip] = None

    def _is_commit(self, oid: str) -> bool:
        return self._repository.resolve(oid) == oid

    def _cached_rows(self, *command: str) -> list[str]:
        if command not in self._answers:
            self._answers[command] = self._repository.git.rows(*command)
        return self._answers[command]


class _CommitsAboveFloor:
    """The commits above a floor. A few ancestors of the floor may be among them, if they were reached another way."""

    def __init__(self, floor: str | None) -> None:
        self.floor = floor
        self.tips: list[str] = []
        self.graph = _Graph()
        self.messages: dict[str, Message] = {}  # parents before children
        self.merges: list[str] = []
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
            if len(walk.parents[oid]) > 1:
                self.merges.append(oid)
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


class _Node(NamedTuple):
    """A commit. Ranks count the commits in the order they were added, so a parent ranks below its children.

    Every commit ranked from `low` up to it is one of its ancestors. Its other ancestors are the `exits` and theirs.
    On the main line `low` is 0, and on a plain branch the one exit is the commit that it started from.
    """

    rank: int
    parents: list[str]
    low: int
    exits: Sequence["_Node"]


class _NotLoadedError(Exception):
    """The answer depends on a commit that is not loaded."""


class _Graph:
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
        nodes = [self._nodes[parent] for parent in parents if parent in self._nodes]
        if len(nodes) == 1 and nodes[0].rank == rank - 1:  # nearly every commit
            self._nodes[oid] = _Node(rank, parents, nodes[0].low, nodes[0].exits)
        else:
            self._nodes[oid] = _Node(rank, parents, *_low_and_exits(rank, nodes))

    def parents(self, oid: str) -> list[str]:
        return self._nodes[oid].parents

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
        """Yield the tip and its ancestors that the other commit lacks. Without a merge, the newest is first."""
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
            raise _NotLoadedError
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
        left = self._reached - self._below
        pending = [(tip, False) for tip in reversed(self._tips)]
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
            oid = pending.pop()
            if oid not in self._below:
                self._below.add(oid)
                self.awaited.discard(oid)
                pending += self.parents.get(oid, ())

"""Git's side of `commit_graph.History`: it finds commits by their messages, and tells which descend from which.

It loads the commits that the tips have and one commit, the floor, lacks. The floor is lowered when a question needs
it, so a check pays only for the history that it uses. Ancestry is worked out here, since a range asks about it too
often to start git each time."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from itertools import islice, product

from onplan.base.cache import NO_CACHE, Cache
from onplan.change import Change, ReplayDiff, Step, first_of
from onplan.commit_graph import RECENT_HISTORY, KeysOf
from onplan.git.graph import NotLoadedError
from onplan.git.loaded import CommitsAboveFloor
from onplan.git.repository import Repository, path_batches
from onplan.git.subtrees import SubtreeMerges

_MERGES_RENAME_LIMIT = 7000  # git's default
_MANY_NAMESAKES = 20
_DEPTH_PER_COMMIT = 4  # reading a message costs a small part of what judging a commit does


class GitHistory:
    """The history of some tips.

    `base` is the parent of the oldest change to judge, and `judged` is how many there are. The first floor is below
    the base, and further below for a long range, whose commits would else each have to work out where to stop.
    """

    def __init__(
        self,
        repository: Repository,
        tips: Sequence[str],
        base: str | None,
        subtrees: SubtreeMerges,
        judged: int = 1,
        cache: Cache = NO_CACHE,
    ) -> None:
        self._first_depth = RECENT_HISTORY + _DEPTH_PER_COMMIT * (judged - 1)
        self._repository = repository
        self._subtrees = subtrees
        self._cache = NO_CACHE if repository.is_shallow else cache  # to deepen a clone gives commits more parents
        self._tips = dict.fromkeys(tips)
        self._base = base
        self._loaded: CommitsAboveFloor | None = None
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

    def load(self, floor: str | None, other_tips: Sequence[str] = ()) -> CommitsAboveFloor:
        for tip in other_tips:
            self._include(tip)
        loaded = self.loaded_so_far()
        if not loaded.floor or floor in loaded.above_floor:
            return loaded
        common = self.merge_bases([loaded.floor, floor]) if floor else []
        # Going as far again keeps the sum of all readings linear.
        self._loaded = CommitsAboveFloor(self._repository, first_of(common), len(loaded.graph), self._cache, "older")
        return self.loaded_so_far()

    def loaded_so_far(self) -> CommitsAboveFloor:
        """Return the loaded commits, after reading those of any tip that is new."""
        if not self._loaded:
            base = None if self._repository.is_shallow else self._base  # a shallow clone is read down to its cut
            self._loaded = CommitsAboveFloor(self._repository, base, self._first_depth, self._cache, "recent")
        loaded = self._loaded
        if len(loaded.tips) < len(self._tips):
            loaded.read(list(self._tips)[len(loaded.tips) :])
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
        with suppress(NotLoadedError):
            bases = self._loaded.graph.merge_bases(*commits) if self._loaded and len(commits) == 2 else []
            if len(bases) == 1:  # of several, git says which comes first
                return bases
        return self._repository.merge_bases(commits)

    def only_in(self, tip: str, other: str) -> list[str]:
        with suppress(NotLoadedError):
            graph = self.loaded_so_far().graph
            return sorted((oid for oid in graph.only_in(tip, other) if len(graph.parents(oid)) < 2), key=graph.rank)
        return self._cached_rows("rev-list", "--no-merges", "--topo-order", tip, f"^{other}")[::-1]

    def is_further_ahead(self, tip: str, other: str, count: int) -> bool:
        with suppress(NotLoadedError):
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

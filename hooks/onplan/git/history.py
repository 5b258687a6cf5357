"""Git's side of `commit_graph.History`: it finds commits by their messages, and tells which descend from which.

It loads the commits that the tips have and one commit, the floor, lacks. The floor is lowered when a question needs
it, so a check pays only for the history that it uses.
"""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from itertools import islice

from onplan.base.encoding import from_git
from onplan.base.errors import OnplanError
from onplan.change import Change, FileChange, ReplayDiff, Step, first_of
from onplan.commit_graph import RECENT_HISTORY, KeysOf
from onplan.git.changes import changed_files
from onplan.git.graph import OutsideError
from onplan.git.imports import Imports
from onplan.git.repository import Repository, path_batches
from onplan.git.stretch import Stretch

_MERGES_RENAME_LIMIT = 7000  # git's default
_MANY_NAMESAKES = 20
_WORTH_A_PROCESS = 8  # commits; fewer are compared sooner tree by tree
_DEPTH_PER_COMMIT = 4  # reading a message costs a small part of what judging a commit does


class GitHistory:
    """The history of some tips.

    `base` is the parent of the oldest change to judge, and `judged` is how many there are. The first floor is below
    the base, and further below for a long range, whose commits would else each have to work out where to stop.
    """

    def __init__(
        self, repository: Repository, tips: Sequence[str], base: str | None, imports: Imports, judged: int = 1
    ) -> None:
        self._first_depth = RECENT_HISTORY + _DEPTH_PER_COMMIT * (judged - 1)
        self._repository = repository
        self._imports = imports
        self._tips = dict.fromkeys(tips)
        self._base = base
        self._stretch: Stretch | None = None
        self._answers: dict[tuple[str, ...], list[str]] = {}
        self.commit = repository.objects.commit
        self.tree = repository.objects.tree
        self.diff = repository.objects.diff
        self.change = lru_cache(64)(self._change)
        self.below = lru_cache(256)(self._below)
        self._beside: dict[tuple[object, ...], list[str]] = {}
        self._expected: dict[str, dict[str, FileChange]] = {}  # the changed files of some commits

    @cached_property
    def cut_points(self) -> list[str]:
        roots = self._read().graph.roots() if self._repository.is_shallow else []
        return [oid for oid in roots if self.commit(oid).parents]

    @property
    def is_whole(self) -> bool:
        return self._read().floor is None

    def _below(self, oid: str, steps: int) -> str | None:
        while steps and self._stretch and oid in self._stretch.graph:
            if not (parents := self._stretch.graph.parents(oid)):
                return None
            oid, steps = parents[0], steps - 1
        return self._repository.objects.identify(f"{oid}~{steps}") if steps else oid

    def load(self, floor: str | None, other_tips: Sequence[str] = ()) -> Stretch:
        for tip in other_tips:
            self._include(tip)
        stretch = self._read()
        if not stretch.floor or floor in stretch.above_floor:
            return stretch
        common = self.merge_bases([stretch.floor, floor]) if floor else []
        # Going as far again keeps the sum of all readings linear.
        self._stretch = Stretch(self.below(common[0], len(stretch.graph)) if common else None)
        return self._read()

    def loaded_so_far(self) -> Stretch:
        return self._read()

    def find_after(self, oid: str, key: str, keys_of: KeysOf) -> list[str]:
        stretch = self._read() if oid in self._read().graph else self.load(oid)
        return [later for later in stretch.find(key, keys_of) if later != oid and self.is_ancestor(oid, later)]

    def find_beside(self, own: Sequence[str], tips: Sequence[str], key: str, keys_of: KeysOf) -> list[str]:
        stretch = self.load(first_of(own), tips)
        namesakes = stretch.find(key, keys_of)

        def search() -> list[str]:
            elsewhere = (oid for oid in namesakes if not any(self.is_ancestor(oid, parent) for parent in own))
            return [oid for oid in elsewhere if any(self.is_ancestor(oid, tip) for tip in tips)]

        if len(namesakes) < _MANY_NAMESAKES:
            return search()
        # The answer is the same for all the commits of a line, up to its next merge.
        bases = (base for tip in tips for parent in own for base in self.merge_bases([tip, parent]))
        question = (key, keys_of, len(namesakes), tuple(tips), *bases)
        if question not in self._beside:
            self._beside[question] = search()
        return self._beside[question]

    def with_prefix(self, start: str) -> list[str]:
        return [oid for oid in self._ask("rev-parse", f"--disambiguate={start}") if self._is_commit(oid)]

    def changing(
        self, paths: Iterable[str], tips: Sequence[str], most: int | None = None, floor: str | None = None
    ) -> list[str]:
        bounds = [*([f"--max-count={most}"] if most else []), *([f"^{floor}"] if floor else [])]
        arguments = ("--full-history", "--no-merges", *bounds, *tips, "--", *next(path_batches(paths), []))
        return self._ask("rev-list", *arguments) if tips else []

    def is_ancestor(self, older: str, newer: str) -> bool:
        self._include(newer)
        stretch = self._read()
        if older == newer or stretch.is_ancestor(older, newer):
            return True
        if not stretch.floor or older in stretch.above_floor:  # then every commit between the two has been read
            return False
        return older in self.merge_bases([older, newer])

    def merge_bases(self, commits: Sequence[str]) -> list[str]:
        with suppress(OutsideError):
            bases = self._stretch.graph.merge_bases(*commits) if self._stretch and len(commits) == 2 else []
            if len(bases) == 1:  # of several, git says which comes first
                return bases
        return self._repository.merge_bases(commits)

    def only_in(self, tip: str, other: str) -> list[str]:
        with suppress(OutsideError):
            graph = self._read().graph
            found = list(graph.only_in(tip, other))
            if all(len(graph.parents(oid)) < 2 for oid in found):  # with a merge among them, git gives the order
                return found[::-1]
        return self._ask("rev-list", "--no-merges", "--topo-order", tip, f"^{other}")[::-1]

    def is_further_ahead(self, tip: str, other: str, count: int) -> bool:
        with suppress(OutsideError):
            graph = self._read().graph
            plain = (oid for oid in graph.only_in(tip, other) if len(graph.parents(oid)) < 2)
            return any(islice(plain, count, None))
        return len(self.only_in(tip, other)) > count

    def descendants(self, oid: str, tip: str) -> list[str]:
        return self._ask("rev-list", "--ancestry-path", "--topo-order", f"{oid}..{tip}")[::-1]

    def renames(self, old: str, new: str) -> dict[str, str]:
        command = ("diff-tree", "-r", "-z", "--name-status", "-M", f"-l{_MERGES_RENAME_LIMIT}", "--diff-filter=R")
        fields = from_git(self._repository.git.run(*command, old, new)).split("\0")
        return dict(zip(fields[1::3], fields[2::3], strict=True))

    def expect_changes(self, oids: Sequence[str]) -> None:
        commits = [(oid, parents) for oid in oids if len(parents := self.commit(oid).parents) == 1]
        if len(commits) >= _WORTH_A_PROCESS:
            with suppress(OnplanError):  # whoever needs a commit that git cannot read meets the failure again
                self._expected = dict(zip(dict(commits), changed_files(self._repository, commits), strict=True))

    def _change(self, oid: str) -> Change:
        commit = self.commit(oid)
        if oid in self.cut_points:  # what it changed is unknown, so only its message can tell
            parents, trees, files = [], [self.tree(oid)], {}
        else:
            parents = self._own_parents(commit.parents)
            files = self._expected[oid] if oid in self._expected else self.diff(first_of(parents), oid)
            trees = self._repository.objects.parent_trees(parents)
        return Change("commit", commit.message, parents, trees, files, lambda: commit.author, commit)

    def replay(self, change: Change, steps: Sequence[Step]) -> ReplayDiff:
        return self._repository.replayer.compare_steps(change.parents[0], steps, change.files)

    def _own_parents(self, parents: list[str]) -> list[str]:
        """Return the parents less any that a subtree came from. That one has no config, which is quick to see."""
        is_ordinary = len(parents) < 2 or self._repository.is_shallow or all(map(self._imports.has_config, parents))
        return parents if is_ordinary else self._imports.own_parents(parents)

    def _include(self, tip: str) -> None:
        """Have the next reading cover one more commit and its ancestors."""
        is_known = self._stretch and (tip in self._stretch.graph or tip == self._stretch.floor)
        if not is_known:
            self._tips[tip] = None

    def _is_commit(self, oid: str) -> bool:
        return self._repository.resolve(oid) == oid

    def _ask(self, *command: str) -> list[str]:
        if command not in self._answers:
            self._answers[command] = self._repository.git.rows(*command)
        return self._answers[command]

    def _read(self) -> Stretch:
        """Return the loaded commits, after reading those of any tip that is new."""
        if not self._stretch:
            base = None if self._repository.is_shallow else self._base  # a shallow clone is read down to its cut
            self._stretch = Stretch(self.below(base, self._first_depth) if base else None)
        stretch = self._stretch
        if len(stretch.tips) < len(self._tips):
            stretch.read(self._repository.git, list(self._tips)[len(stretch.tips) :])
        return stretch

"""Has git redo merges, reverts and cherry-picks, to see what a commit holds that git's own result would not.

It works in a bare repository of its own that borrows the objects. No attribute, setting or merge driver applies
there, and nothing is written to the real repository.
"""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from itertools import chain, takewhile
from typing import TypeVar

from onplan.base.disk import read_if_present, write_file
from onplan.base.encoding import from_git
from onplan.base.errors import MissingObjectError
from onplan.change import FileChange, ReplayDiff, Step
from onplan.git.objects import ObjectStore
from onplan.git.process import IDENTITY, Git, GitError
from onplan.git.repository import Repository

_BATCHED_MERGE_TREE = (2, 39)
_CONFIG = "[core]\nrepositoryformatversion = 1\nbare = true\n[extensions]\nobjectformat = {}\n"

_Value = TypeVar("_Value")
Files = Mapping[str, FileChange]
Result = tuple[str, frozenset[str]]  # a tree, and the paths with conflicts


class Replayer:
    """Compares a change with what git itself makes of the same merge, revert or cherry-pick."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._store = repository.objects
        self._merges: dict[tuple[str, str], Result] = {}
        self._steps: dict[tuple[str, str, str], Result] = {}

    def expect_merges(self, merges: Sequence[Sequence[str]]) -> None:
        """Redo many merges in one process, and keep the results for `compare_merge`."""
        if self._repository.version >= _BATCHED_MERGE_TREE:
            pairs = [(parents[0], parents[1]) for parents in merges]
            self._merges |= zip(pairs, self._merge(pairs), strict=True)

    def compare_merge(self, parents: Sequence[str], files: Files, own_tree: str | None = None) -> ReplayDiff:
        """Return how a merge's files differ from git's own merge of its parents.

        `own_tree` is the merge commit's tree, if it is committed. Where git gives the same tree, nothing differs.
        """
        if self._repository.version < _BATCHED_MERGE_TREE:
            sides = [_differing(self._store.diff(parents[0], parent), files) for parent in parents]
            return ReplayDiff(sorted(set(sides[0]).intersection(*sides[1:])), frozenset(), False)
        tree, conflicts = self._merged(parents)
        if tree == own_tree:
            return ReplayDiff([], conflicts)
        expected = self._scratch_diff(parents[0], tree)
        differing = _differing(expected, files)
        lines = {}
        for path in differing:
            entry = expected[path].new if path in expected else None
            if entry and entry.is_file:
                size = self._fetching(partial(self._scratch_store.measure, entry.oid))
                if not size.is_binary:
                    lines[path] = size.lines
        return ReplayDiff(differing, conflicts, expected_lines=lines)

    def conflicts(self, parents: Sequence[str]) -> frozenset[str]:
        """Return the paths in which git's own merge has a conflict. A git that is too old to tell gives none."""
        return self._merged(parents)[1] if self._repository.version >= _BATCHED_MERGE_TREE else frozenset()

    def compare_steps(self, parent: str, steps: Sequence[Step], files: Files) -> ReplayDiff:
        """Return how a commit's files differ from the result of applying the steps to its parent."""
        if self._repository.version < _BATCHED_MERGE_TREE:
            return self._compare_whole_files(parent, steps, files)
        tree, conflicts = self._stepped(parent, steps)
        return ReplayDiff(_differing(self._scratch_diff(parent, tree), files), conflicts)

    def departures(self, parents: Sequence[str], steps: Sequence[Step], files: Files) -> list[FileChange]:
        """Return the change from git's own merge, or its replay of the steps, to what a commit has.

        A file with a conflict starts with git's marks in it. Where git is too old, the first parent stands in.
        """
        if self._repository.version < _BATCHED_MERGE_TREE:
            compared = self.compare_steps(parents[0], steps, files) if steps else self.compare_merge(parents, files)
            return [files[path] for path in compared.differing if path in files]
        tree, _ = self._stepped(parents[0], steps) if steps else self._merged(parents)
        expected = self._scratch_diff(parents[0], tree)
        parent = self._store.tree(parents[0])
        changes = []
        for path in _differing(expected, files):
            old = expected[path].new if path in expected else parent.entry(path)
            new = files[path].new if path in files else parent.entry(path)
            changes.append(FileChange(path, old, new))
        return changes

    def read(self, oid: str, limit: int) -> bytes:
        """Return a blob that git's replay has made, or one of the real repository."""
        return self._fetching(partial(self._scratch_store.read, oid, limit))

    def _merged(self, parents: Sequence[str]) -> Result:
        pair = (parents[0], parents[1])
        tree, conflicts = self._merges[pair] if pair in self._merges else self._merge([pair])[0]
        for merged in range(2, len(parents)):  # an octopus is merged one parent at a time
            [(tree, more)] = self._merge([(self._commit(tree, *parents[:merged]), parents[merged])])
            conflicts |= more
        return tree, conflicts

    def _stepped(self, parent: str, steps: Sequence[Step]) -> Result:
        tree = self._tree(parent)
        conflicts = frozenset[str]()
        for step in steps:
            trees = (self._tree(step.source), tree, self._tree(step.result))
            if trees not in self._steps:
                # merge-tree takes no base before git 2.40, so both sides are given a made-up one as their parent.
                base = self._commit(trees[0])
                [self._steps[trees]] = self._merge([(self._commit(trees[1], base), self._commit(trees[2], base))])
            tree, more = self._steps[trees]
            conflicts |= more
        return tree, conflicts

    def _compare_whole_files(self, parent: str, steps: Sequence[Step], files: Files) -> ReplayDiff:
        """Compare for a git too old to redo the steps. A file that has changed since counts as a conflict."""
        expected: dict[str, FileChange] = {}
        for step in steps:
            expected |= self._store.diff(*step)
        conflicts = (path for path, file in expected.items() if self._store.tree(parent).entry(path) != file.old)
        return ReplayDiff(_differing(expected, files), frozenset(conflicts))

    def _tree(self, commit: str | None) -> str:
        tree = self._store.tree(commit).oid
        if tree and self._store.is_missing(tree):  # to ask for it has a treeless clone fetch it
            raise MissingObjectError(tree)
        return tree or self._repository.empty_tree

    def _scratch_diff(self, commit: str, tree: str) -> Files:
        """Return the change from a real commit to a tree that the scratch repository has made."""
        return self._fetching(partial(self._scratch_store.diff_trees, self._tree(commit), tree))

    def _fetching(self, read: Callable[[], _Value]) -> _Value:
        """Read from the scratch repository, fetching each object that it turns out to lack."""
        while True:
            try:
                return read()
            except MissingObjectError as error:
                self._fetch(error.oid)

    def _fetch(self, oid: str) -> None:
        """Have a partial clone fetch an object. It does so when asked for one, which the scratch repository cannot."""
        if self._store.is_missing(oid) or self._scratch_store.is_missing(oid):
            raise MissingObjectError(oid) from None

    def _commit(self, tree: str, *parents: str) -> str:
        """Make a commit in the scratch repository, and return its id."""
        options = chain.from_iterable(("-p", oid) for oid in parents)
        return self._scratch_git.line("commit-tree", "-m", "replay", *options, tree)

    def _merge(self, pairs: Sequence[tuple[str, str]]) -> list[Result]:
        """Merge each pair of commits in the scratch repository."""
        request = "".join(f"{ours} {theirs}\n" for ours, theirs in pairs).encode()
        command = ("merge-tree", "--stdin", "-z", "--name-only", "--allow-unrelated-histories")
        while True:
            status, output, errors = self._scratch_git.attempt(*command, stdin=request)
            # Some versions of git take a tree that they cannot read for an empty one, and only mention that.
            failure = GitError(command, status, errors)
            missing = list(filter(self._scratch_store.is_missing, failure.object_ids))
            if not missing:
                break
            for oid in missing:
                self._fetch(oid)
        if status:
            raise failure
        try:
            fields = iter(from_git(output).split("\0"))
            return [_read_result(fields) for _ in pairs]
        except StopIteration:
            raise failure from None

    @cached_property
    def _scratch_git(self) -> Git:
        """Create the scratch repository, and return the git that runs in it."""
        repository = self._repository
        folder = repository.temporary_folder()
        shallow = read_if_present(os.path.join(repository.common_dir, "shallow"))
        files = {"HEAD": b"ref: refs/heads/none\n", "config": _CONFIG.format(repository.object_format).encode()}
        if shallow:
            files["shallow"] = shallow
        for name, data in files.items():
            write_file(os.path.join(folder, name), data)
        for name in ("objects", "refs"):
            os.mkdir(os.path.join(folder, name))
        env = {"GIT_DIR": folder, "GIT_ALTERNATE_OBJECT_DIRECTORIES": repository.alternates}
        return Git.sealed(folder, env | IDENTITY)

    @cached_property
    def _scratch_store(self) -> ObjectStore:
        store = ObjectStore(self._scratch_git)
        self._repository.at_close(store.close)
        return store


def _read_result(fields: Iterator[str]) -> Result:
    """Read one merge's result from the output of `git merge-tree --stdin -z`."""
    is_clean = next(fields) == "1"
    tree = next(fields)
    conflicts = set(takewhile(bool, fields))  # an empty field ends the list
    # A file that git has moved is in conflict under both its names, and only the messages give the other one.
    while not is_clean and (count := next(fields)):
        paths = [next(fields) for _ in range(int(count))]
        kind, _ = next(fields), next(fields)
        if kind.startswith("CONFLICT"):
            conflicts.update(paths)
    return tree, frozenset(conflicts)


def _differing(expected: Files, actual: Files) -> list[str]:
    """Return the paths that two changes to the same tree leave different."""
    paths = expected.keys() | actual.keys()
    return sorted(p for p in paths if p not in expected or p not in actual or expected[p].new != actual[p].new)

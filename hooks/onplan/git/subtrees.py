"""Merges that bring in another project's history, as `git subtree` makes them.

No plan governed that history, so its commits are not judged. In their place the merge is judged as an ordinary commit
of all that it brings. That goes for every such merge, so the commits that were left out vouch for nothing.
"""

from onplan.base.errors import ShallowError
from onplan.change import Commits
from onplan.commit_graph import Branches
from onplan.config import CONFIG_PATH
from onplan.git.repository import Repository


class SubtreeMerges:
    """Tells a project's own commits from those that came with a subtree."""

    def __init__(self, repository: Repository, branches: Branches) -> None:
        self._repository = repository
        self._branches = branches
        self._roots: dict[str, str] = {}

    def own_parents(self, parents: list[str]) -> list[str]:
        """Return a commit's parents, less those that belong to another project.

        Such a parent leads, along first parents, to another root commit, and has no history with a config in common.
        """
        with_config = list(filter(self.has_config, parents)) if len(parents) > 1 else []
        if not with_config:
            return parents
        bases = self._repository.merge_bases(parents)
        if any(map(self.has_config, bases)):
            return parents
        if self._repository.is_shallow:
            if not bases:
                raise ShallowError("it does not show where the sides of a merge parted")
            return parents
        roots = [self._root_of(parent) for parent in parents]
        own_roots = (root for root in map(self._root_of, self._branches.judged_default) if root in roots)
        own_root = next(own_roots, self._root_of(with_config[0]))
        return [parent for parent, root in zip(parents, roots, strict=True) if root == own_root]

    def without_foreign(self, commits: Commits) -> Commits:
        """Return a range with each commit's own parents, and without the commits that only subtree merges bring."""
        if all(len(parents) < 2 for _, parents in commits):
            return commits
        wanted = {oid for oid, _ in commits}  # at first only the tips
        for _, parents in commits:
            wanted.difference_update(parents)
        kept = []
        for oid, parents in reversed(commits):
            # One with a config is judged all the same, since a later merge of it would count as an ordinary one.
            if oid in wanted or self.has_config(oid):
                own_parents = self.own_parents(parents)
                kept.append((oid, own_parents))
                wanted.update(own_parents)
        return kept[::-1]

    def has_config(self, commit: str) -> bool:
        return self._repository.objects.tree(commit).entry(CONFIG_PATH) is not None

    def _root_of(self, commit: str) -> str:
        if commit not in self._roots:
            self._roots[commit] = self._repository.git.line("rev-list", "--first-parent", "--max-parents=0", commit)
        return self._roots[commit]

"""The two sources of `Branches`: this clone's refs, and what a push or a CI job says of them."""

from collections.abc import Collection, Mapping
from functools import cached_property

from onplan.git.refs import is_single_branch
from onplan.git.repository import Repository


class LocalBranches:
    """The branches as this clone has them. Git is asked only if a check needs them."""

    def __init__(self, repository: Repository, has_server_after: bool = False) -> None:
        self._repository = repository
        self._has_server_after = has_server_after  # the commit is being made, so its push will be judged again

    @cached_property
    def default(self) -> str | None:
        return self._repository.default_branch()

    @cached_property
    def judged_default(self) -> list[str]:
        """Where the remotes have the default branch. The local one counts only in a clone with no remote branch."""
        if not self.default:
            return []
        tips = self._repository.branch_tips(self.default)
        has_remote = any(ref.startswith("refs/remotes/") for ref in self._repository.refs)
        has_local = f"refs/heads/{self.default}" in self._repository.refs
        return tips[:-1] if has_remote and has_local else tips

    def is_left_to_server(self, name: str | None) -> bool:
        name = name or self.default
        if not self._has_server_after or (name and self.tips(name)):
            return False
        return is_single_branch(self._repository, "origin")

    def tips(self, name: str) -> list[str]:
        return self._repository.branch_tips(name)


class MovedBranches:
    """The branches as they stood before a push and after it, each as its name and its tip."""

    def __init__(
        self, default: str | None, before: Mapping[str, str], after: Mapping[str, str], unseen: Collection[str] = ()
    ) -> None:
        self._unseen = unseen  # at pre-push, the remote's branches whose commits this clone lacks
        self.default = default
        self._before = before
        self._after = after
        # What the push itself adds to the default branch is judged along with any backport of it.
        self.judged_default = self.tips(default) if default else []

    def is_left_to_server(self, name: str | None) -> bool:
        return (name or self.default) in self._unseen

    def tips(self, name: str) -> list[str]:
        return [branches[name] for branches in (self._before, self._after) if name in branches]

"""The two sources of `Branches`: this clone's refs, and what a push or a CI job says of them."""

from collections.abc import Mapping
from functools import cached_property

from onplan.git.repository import Repository


class LocalBranches:
    """The branches as this clone has them. Git is asked only if a check needs them."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository

    @cached_property
    def default(self) -> str | None:
        return self._repository.default_branch()

    def tips(self, name: str) -> list[str]:
        return self._repository.branch_tips(name)


class MovedBranches:
    """The branches as they stood before a push and after it, each as its name and its tip."""

    def __init__(self, default: str | None, before: Mapping[str, str], after: Mapping[str, str]) -> None:
        self.default = default
        self._before = before
        self._after = after

    def tips(self, name: str) -> list[str]:
        return [branches[name] for branches in (self._before, self._after) if name in branches]

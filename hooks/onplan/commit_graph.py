"""A repository's commits and branches, as the code that may not start git sees them. `git/` implements these."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple, Protocol

from onplan.change import Change, Commit, FileChange, ReplayDiff, SearchableTree, Step
from onplan.message import Message

RECENT_HISTORY = 300  # commits that every search goes back, along first parents

KeysOf = Callable[[Message], Iterable[str]]  # gives the keys that a commit can be looked up by


class LoadedCommits(Protocol):
    """The messages of a part of history."""

    @property
    def oids(self) -> Sequence[str]:
        """The commits, parents before children."""

    def __contains__(self, oid: str) -> bool: ...

    def table(self, keys_of: KeysOf) -> Mapping[str, list[str]]:
        """Return, for each key, what `find` would."""

    def find(self, key: str, keys_of: KeysOf) -> list[str]:
        """Return the commits whose message has the key, parents before children."""


class History(Protocol):
    """The ancestors of the commits being judged, and those of any other branch that is asked about."""

    @property
    def cut_points(self) -> list[str]:
        """The commits of a shallow clone whose parents are missing."""

    @property
    def is_whole(self) -> bool:
        """Whether every commit has been loaded already."""

    def load(self, floor: str | None, other_tips: Sequence[str] = ()) -> LoadedCommits:
        """Return at least every commit that is not an ancestor of `floor`; with no floor, every commit.

        `other_tips` are branches to cover as well. The result may hold more, so filter what is found in it.
        """

    def loaded_so_far(self) -> LoadedCommits:
        """Return the commits that are at hand. They are good for a first try, but never for a final "not found"."""

    def find_after(self, oid: str, key: str, keys_of: KeysOf) -> list[str]:
        """Return the descendants of a commit whose message has the key, parents before children."""

    def find_beside(self, own: Sequence[str], tips: Sequence[str], key: str, keys_of: KeysOf) -> list[str]:
        """Return the commits with the key that one of the tips has and `own` lack, parents before children."""

    def below(self, oid: str, steps: int) -> str | None:
        """Return the commit that many first parents down, if there is one."""

    def with_prefix(self, start: str) -> list[str]:
        """Return the commits whose id starts that way."""

    def changing(
        self, paths: Iterable[str], tips: Sequence[str], most: int | None = None, floor: str | None = None
    ) -> list[str]:
        """Return the tips and their ancestors that change one of the paths, newest first and without merges.

        With no paths, any commit counts.
        """

    def is_ancestor(self, older: str, newer: str) -> bool:
        """Return True if `older` is `newer` or one of its ancestors."""

    def merge_bases(self, commits: Sequence[str]) -> list[str]:
        """Return the newest ancestors that the commits have in common. Give the one that is less far ahead last."""

    def only_in(self, tip: str, other: str) -> list[str]:
        """Return the commits that the tip has and the other lacks: oldest first, without merges."""

    def is_further_ahead(self, tip: str, other: str, count: int) -> bool:
        """Return True if `only_in` would return more than that many commits."""

    def descendants(self, oid: str, tip: str) -> list[str]:
        """Return the commits that descend from one commit and lead to the tip, oldest first."""

    def merges_between(self, oid: str, tip: str) -> list[str]:
        """Return the merges that descend from one commit and lead to the tip, oldest first."""

    def renames(self, old: str, new: str) -> dict[str, str]:
        """Return each path that a merge would take for renamed between two commits, with its new name."""

    def commit(self, oid: str) -> Commit: ...

    def tree(self, oid: str | None) -> SearchableTree:
        """Return a commit's tree, or the empty tree for None."""

    def diff(self, old: str | None, new: str | None) -> dict[str, FileChange]: ...

    def change(self, oid: str) -> Change:
        """Return a commit as a `Change`, with what classifying needs: it has no renames, and no replay of a merge."""

    def replay(self, change: Change, steps: Sequence[Step]) -> ReplayDiff:
        """Have git make the steps on the change's parent, and return how the change differs from that."""


class Branches(Protocol):
    """The team's branches, as far as a check can rely on them."""

    @property
    def default(self) -> str | None:
        """The name of the default branch."""

    @property
    def judged_default(self) -> list[str]:
        """The tips of the default branch that the team has, and so has judged. Its commits may be backported."""

    def is_left_to_server(self, name: str | None) -> bool:
        """Return True if a local hook cannot see the branch, which the server may have. None is the default branch."""

    def tips(self, name: str) -> list[str]:
        """Return each commit that the branch is known to stand at, such as on a remote and here."""


class Target(NamedTuple):
    """A branch that a range is headed for, as it stood before the range."""

    name: str
    tip: str


class Placement(NamedTuple):
    """Which branch a commit is on, how it came there, and which one its pull request is for."""

    branch: str | None = None
    into: str | None = None
    is_carried: bool = False  # it was made on another branch, and a merge brought it to this one
    is_rebasing: bool = False  # it is being made during a rebase
    target: Target | None = None  # for a commit of a range, where it lands

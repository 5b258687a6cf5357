"""What is remembered of a stored commit once it is classified, and the interface of the ledger that remembers it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol

from onplan.catalog.catalog import Catalog, UncommittedPlan
from onplan.change import Step
from onplan.commit_graph import Branches, History
from onplan.config import Config
from onplan.history.candidates import CandidateSearch
from onplan.history.ties import Tie
from onplan.log.versions import LogVersions
from onplan.verdict import Kind


class Record(NamedTuple):
    """A stored commit's `Identity`, cut down so that it keeps no plan in memory."""

    oid: str
    kind: Kind
    ties: tuple[Tie, ...] = ()
    undone: tuple[Step, ...] = ()  # what it reverts
    near_title: str | None = None  # its own subject, where that only resembled the planned one
    plans: frozenset[str] = frozenset()  # those that it added or changed, and those of its tasks
    time: int = 0
    first_parent: str | None = None

    @property
    def is_work(self) -> bool:
        return self.kind not in ("planning", "merge", "exempt")


class Records(Protocol):
    """The `Ledger`, as seen by the modules that it imports."""

    history: History
    branches: Branches
    config: Config
    logs: LogVersions
    candidates: CandidateSearch

    @property
    def started(self) -> UncommittedPlan | None:
        """The started plan, if that is not committed."""

    def of(self, oid: str) -> Record:
        """Return a stored commit's record."""

    def along_first_parents(self, oid: str | None) -> Iterator[Record]:
        """Yield the record of a commit, then that of its first parent, and so on."""

    def of_original(self, oid: str) -> Record:
        """Return the record of a backport's source, which is never itself taken for a backport."""

    def classify_changes_to(self, path: str, tips: Sequence[str], floor: str | None) -> None:
        """Classify each commit between the floor and the tips that changes a file, so `candidates` has its ties."""

    def catalog_at(self, oid: str) -> Catalog:
        """Return the plans that a commit itself holds."""

    def catalog_for(self, oid: str) -> Catalog:
        """Return the plans that a stored commit was made under."""

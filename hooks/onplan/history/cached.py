"""What the cache keeps of each stored commit: its record, its guess and its changed paths.

All of those follow from the commit's ancestors and the config, with three exceptions:

- A commit that the default branch lacks may be a backport, and one that a reviewed branch lacks may be made under that
  branch's plans. So its key also has the tips of those branches.
- A few commits are classified by where some other branch stands. Each such answer is kept as a `Premise` of all that
  the run works out from then on, and is asked for again before any of that is believed.
- A started plan that is not committed bears on the commits since it was started. Nothing is kept of those.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any, Literal

from onplan.base.cache import Cache, Key
from onplan.catalog.catalog import UncommittedPlan
from onplan.change import Step
from onplan.commit_graph import Branches, History
from onplan.history.records import Record, Tie
from onplan.plan.boxes import BoxMark
from onplan.verdict import TaskKey

Kind = Literal["record", "guess", "paths"]
# A commit, a branch and whether that holds it; or a subtree's merge, no branch and which parents are the project's own.
Premise = tuple[str, str | None, bool | tuple[str, ...]]

_MOST_PREMISES = 20  # each result carries them all


class CommitCache:
    """The cache, as seen with one config, and with the branches as they stand."""

    def __init__(
        self,
        store: Cache,
        config_blob: str,
        history: History,
        branches: Branches,
        reviewed: Sequence[str],
        started: UncommittedPlan | None,
    ) -> None:
        self.is_on = store.is_on
        self._store = store
        self._config_blob = config_blob
        self._history = history
        self._branches = branches
        self._reviewed = reviewed
        self._started = started
        self._premises: set[Premise] = set()
        self._is_sound = True
        self._context_of = cache(self._find_context)
        self._holds = cache(self._find_whether_it_holds)

    def get(self, kind: Kind, oid: str) -> Any:
        """Return what an earlier run worked out for the commit, if that still holds. Else None."""
        if not self.is_on or not (context := self._context_of(oid)):
            return None
        value, premises = self._store.get((kind, *context, oid)) or (None, ())
        if premises and not all(map(self._holds, premises)):
            return None
        self._premises.update(premises)
        return value

    def read_ahead(self, kind: Kind, oids: Sequence[str]) -> None:
        contexts = zip(oids, map(self._context_of, oids), strict=True) if self.is_on else ()
        self._store.read_ahead((kind, *context, oid) for oid, context in contexts if context)

    def put(self, kind: Kind, oid: str, value: object) -> None:
        may_keep = self.is_on and self._is_sound and len(self._premises) <= _MOST_PREMISES
        if may_keep and (context := self._context_of(oid)):
            self._store.put((kind, *context, oid), (value, tuple(self._premises)))

    def is_on_branch(self, oid: str, branch: str) -> bool:
        """Return True if the branch holds the commit, and make that answer a premise."""
        answer = self._is_on_branch(oid, branch)
        self._premises.add((oid, branch, answer))
        return answer

    def note_own_parents(self, oid: str, parents: Sequence[str]) -> None:
        self._premises.add((oid, None, tuple(parents)))

    def keep_no_more(self) -> None:
        self._is_sound = False

    def _is_on_branch(self, oid: str, branch: str) -> bool:
        return any(self._history.is_ancestor(oid, tip) for tip in self._branches.tips(branch))

    def _find_whether_it_holds(self, premise: Premise) -> bool:
        oid, branch, answer = premise
        if not self._history.with_prefix(oid):  # it was on a branch that has since been cleared away
            return False
        return answer == (self._is_on_branch(oid, branch) if branch else tuple(self._history.change(oid).parents))

    def _find_context(self, oid: str) -> Key | None:
        """Return the part of a key that says what else the commit's results depend on, or None if none may be kept."""
        history, started = self._history, self._started
        if self._branches.is_left_to_server(None):  # then any commit in this clone may be the source of a backport
            return None
        if oid not in history.loaded_so_far():
            history.load(oid)
        default = self._branches.judged_default
        is_settled = all(history.is_ancestor(oid, tip) for tip in (*default, *self._reviewed))
        if started and not (is_settled and started.since and history.is_ancestor(oid, started.since)):
            return None
        return self._config_blob, "" if is_settled else " ".join((*default, "reviewed", *self._reviewed))


def record_as_data(record: Record) -> object:
    ties, followed = ([tie_as_data(tie) for tie in some] for some in (record.ties, record.followed))
    return tuple(record._replace(ties=(), undone=(), followed=())), ties, list(map(tuple, record.undone)), followed


def record_from(data: Any) -> Record:
    fields, ties, undone, followed = data
    record = Record._make(fields)
    if not (ties or undone or followed):
        return record
    return record._replace(
        ties=tuple(map(tie_from, ties)), undone=tuple(map(Step._make, undone)), followed=tuple(map(tie_from, followed))
    )


def tie_as_data(tie: Tie) -> object:
    key, *plain, box = tie
    return tuple(key), plain, tuple(box) if box else None


def tie_from(data: Any) -> Tie:
    key, plain, box = data
    return Tie._make((TaskKey._make(key), *plain, BoxMark._make(box) if box else None))

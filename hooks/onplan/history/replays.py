"""Whether a change is a revert or a backport. Its message nominates commits, and git's replay of them decides."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from onplan.catalog.keys import keys_of_message, request_key, subject_key
from onplan.change import Change, History, Step, first_of
from onplan.message import Nomination, without_forge_marks

_MOST_REPLAYS = 20
_MOST_NOMINATED = 50


class Replayed(NamedTuple):
    """The steps that give the change, and the paths where git had a conflict, which a person then settled."""

    steps: tuple[Step, ...]
    conflicts: frozenset[str]


def find_revert(change: Change, history: History, log_path: str) -> Replayed | None:
    nomination = change.message.reverts
    if not nomination or len(change.parents) != 1 or not change.files:
        return None

    def ancestors(oids: Iterable[str]) -> list[str]:
        return [oid for oid in oids if history.is_ancestor(oid, change.parents[0]) and oid not in history.cut_points]

    def having(key: str) -> Iterator[str]:
        """Newest first. Words may point at a commit of any age, but all of history is read only if it must be."""
        yield from (recent := ancestors(history.find(key, keys_of_message)[::-1]))
        history.reach(None)
        yield from (oid for oid in ancestors(history.find(key, keys_of_message)[::-1]) if oid not in recent)

    def by_words(nomination: Nomination) -> Iterator[str]:
        return (oid for key in _keys(nomination) for oid in having(key))

    def cleanly(oids: Iterable[str]) -> Replayed | None:
        found = _best(change, history, _undoings(history, oids), log_path)
        return found if found and not found.conflicts else None

    def tries() -> Iterator[tuple[Step, ...]]:
        yield from _undoing_all(history, by_id)
        listed = [title[8:-1] for title in change.message.itemised_subjects if title.startswith('Revert "')]
        newest = (next(by_words(Nomination([], [title], [])), None) for title in listed)
        yield from _undoing_all(history, list(filter(None, newest)))
        yield from _undoings(history, _once_each(chain(by_id, by_words(nomination))))

    by_id = ancestors(_by_id(history, nomination))
    # Work that was reverted and done again may be named by its first commit, though the later one is undone.
    titles = ((oid, subject_key(history.commit(oid).message.title)) for oid in by_id)
    redone = ancestors(later for oid, key in titles for later in history.find_after(oid, key, keys_of_message)[::-1])
    found = cleanly(redone) or _best(change, history, tries(), log_path)
    if found or by_id:
        return found
    # A rebase leaves a stale id, and a request's title may be in no commit. With so little to go by, no conflict.
    return cleanly(
        ancestors(history.changing(change.files.keys() - {log_path} or [log_path], change.parents, _MOST_REPLAYS))
    )


def _undoings(history: History, oids: Iterable[str]) -> Iterator[tuple[Step, ...]]:
    for oid in oids:  # a merge may be undone towards any of its parents
        yield from [(Step(oid, parent),) for parent in history.commit(oid).parents] or [(Step(oid, None),)]


def _undoing_all(history: History, oids: Sequence[str]) -> Iterator[tuple[Step, ...]]:
    """Several reverts in one commit. A merge's revert also names the parent that stays, which is not undone."""
    kept = {parent for oid in oids if len(parents := history.commit(oid).parents) > 1 for parent in parents}
    undone = [oid for oid in oids if oid not in kept]
    if len(undone) > 1:
        newest_first = sorted(undone, key=lambda oid: sum(history.is_ancestor(oid, other) for other in undone))
        yield tuple(next(_undoings(history, [oid]))[0] for oid in newest_first)


def find_backport(change: Change, history: History, default_tips: Sequence[str], log_path: str) -> Replayed | None:
    """Only a commit that the default branch has, and that this one neither has below it nor is below, is a source."""
    if len(change.parents) != 1 or not change.files:
        return None
    for tip in default_tips:
        history.include(tip)
    if not (tips := [tip for tip in default_tips if not (change.commit and history.is_ancestor(change.commit, tip))]):
        return None
    history.reach(change.parents[0])

    def is_source(oid: str) -> bool:
        if oid == change.commit or oid in history.cut_points or history.is_ancestor(oid, change.parents[0]):
            return False
        return any(history.is_ancestor(oid, tip) for tip in tips)

    copies = change.message.copies
    titled = (oid for key in _keys(copies) for oid in history.find(key, keys_of_message)[::-1])
    sources = filter(is_source, _once_each(chain(_by_id(history, copies), titled)))
    tries = ((Step(first_of(history.commit(oid).parents), oid),) for oid in sources)
    return _best(change, history, tries, log_path)


def undoes(history: History, steps: Iterable[Step], oid: str) -> bool:
    """Whether a revert of those steps takes the commit out: it is the reverted one, or a reverted merge brought it."""
    for source, result in steps:
        is_merge = source and len(history.commit(source).parents) > 1
        if source == oid or (source and result and is_merge and _is_between(history, oid, result, source)):
            return True
    return False


def _is_between(history: History, oid: str, older: str, newer: str) -> bool:
    return history.is_ancestor(oid, newer) and not history.is_ancestor(oid, older)


def _by_id(history: History, nomination: Nomination) -> list[str]:
    return list(_once_each(oid for start in nomination.ids[:_MOST_NOMINATED] for oid in history.with_prefix(start)))


def _keys(nomination: Nomination) -> list[str]:
    """Of its requests, then of its titles."""
    titles = dict.fromkeys([*nomination.titles, *map(without_forge_marks, nomination.titles)])
    return [*map(request_key, nomination.requests[:_MOST_NOMINATED]), *map(subject_key, titles)]


def _once_each(oids: Iterable[str]) -> Iterator[str]:
    seen = set()
    for oid in oids:
        if oid not in seen:
            seen.add(oid)
            yield oid


def _best(change: Change, history: History, tries: Iterable[tuple[Step, ...]], log_path: str) -> Replayed | None:
    """The first that gives the change without a conflict, else the first that gives it outside its conflicts."""
    settled = None
    for steps in islice((steps for steps in tries if _may_give(change, history, steps, log_path)), _MOST_REPLAYS):
        review = history.replay(change, steps)
        conflicts = review.conflicts - {log_path}
        if all(path in conflicts or path == log_path for path in review.differing):
            if not conflicts:
                return Replayed(steps, conflicts)
            settled = settled or Replayed(steps, conflicts)
    return settled


def _may_give(change: Change, history: History, steps: Sequence[Step], log_path: str) -> bool:
    """A change to the log alone repeats only steps that also change nothing else."""
    paths = {path for step in steps for path in history.diff(*step)}
    return bool(paths) and bool(paths - {log_path}) == bool(change.files.keys() - {log_path})

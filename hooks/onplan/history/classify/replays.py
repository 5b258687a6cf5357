"""Whether a change is a revert or a backport. Its message nominates commits, and git's replay of them decides."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from onplan.catalog.keys import subject_key
from onplan.change import Change, Step, first_of
from onplan.commit_graph import History
from onplan.history.message_keys import keys_of_message, request_key
from onplan.message import Nomination, without_forge_marks

_MOST_REPLAYS = 20
_MOST_NOMINATED = 50

IsLog = Callable[[str], bool]  # the logs are left out of every comparison, since their rows may stay
_Steps = tuple[Step, ...]


class Replayed(NamedTuple):
    """The steps that give the change, and the paths where git had a conflict, which a person then settled."""

    steps: _Steps
    conflicts: frozenset[str]


def find_revert(change: Change, history: History, is_log: IsLog) -> Replayed | None:
    """Return how reverting ancestors gives the change, if its message says that it is a revert and git agrees."""
    nomination = change.message.reverts
    if not nomination or len(change.parents) != 1 or not change.files:
        return None
    return _RevertSearch(change, history, is_log, nomination).run()


def find_backport(change: Change, history: History, default_tips: Sequence[str], is_log: IsLog) -> Replayed | None:
    """Return how cherry-picking a commit of the default branch gives the change, if it does.

    The source must be on another line of history: neither an ancestor of the change nor a descendant.
    """
    if len(change.parents) != 1 or not change.files:
        return None
    tips = [tip for tip in default_tips if not (change.commit and history.is_ancestor(change.commit, tip))]
    if not tips:
        return None

    def is_source(oid: str) -> bool:
        if oid == change.commit or oid in history.cut_points or history.is_ancestor(oid, change.parents[0]):
            return False
        return any(history.is_ancestor(oid, tip) for tip in tips)

    nomination, commits = change.message.copies, history.load(change.parents[0], tips)
    by_title = (oid for key in _keys(nomination) for oid in commits.find(key, keys_of_message)[::-1])
    sources = filter(is_source, _once_each(chain(_by_id(history, nomination), by_title)))
    picks = ((Step(first_of(history.commit(oid).parents), oid),) for oid in sources)
    return _best_replay(change, history, picks, is_log)


class _RevertSearch:
    """Tries the commits that a revert's message may mean, the surest first."""

    def __init__(self, change: Change, history: History, is_log: IsLog, nomination: Nomination) -> None:
        self._change = change
        self._history = history
        self._is_log = is_log
        self._nomination = nomination
        self._named_by_id = self._ancestors(_by_id(history, nomination))

    def run(self) -> Replayed | None:
        found = self._without_conflict(self._redone())
        found = found or _best_replay(self._change, self._history, self._nominated_steps(), self._is_log)
        if found or self._named_by_id:
            return found
        # A rebase leaves a stale id, and a request's title may be in no commit. So little to go by allows no conflict.
        paths = [path for path in self._change.files if not self._is_log(path)] or list(self._change.files)
        changing_the_same_files = self._history.changing(paths, self._change.parents, _MOST_REPLAYS)
        return self._without_conflict(self._ancestors(changing_the_same_files))

    def _redone(self) -> list[str]:
        """Return later commits with the title of a named one. Redone work may be named by its first commit."""
        later = []
        for oid in self._named_by_id:
            title = subject_key(self._history.commit(oid).message.title)
            later += self._history.find_after(oid, title, keys_of_message)[::-1]
        return self._ancestors(later)

    def _nominated_steps(self) -> Iterator[_Steps]:
        """Yield what to try: all named commits at once, all that the body lists at once, then each one alone."""
        yield from self._undoing_all(self._named_by_id)
        items = self._change.message.itemised_subjects
        listed_titles = [item.removeprefix('Revert "')[:-1] for item in items if item.startswith('Revert "')]
        newest = (next(self._named_by_words(Nomination([], [title], [])), None) for title in listed_titles)
        yield from self._undoing_all([oid for oid in newest if oid])
        yield from self._undoing_each(_once_each(chain(self._named_by_id, self._named_by_words(self._nomination))))

    def _named_by_words(self, nomination: Nomination) -> Iterator[str]:
        """Yield the ancestors with a nominated title or request, newest first. All history is loaded only at need."""
        for key in _keys(nomination):
            recent = self._ancestors(self._history.loaded_so_far().find(key, keys_of_message)[::-1])
            yield from recent
            every = self._ancestors(self._history.load(None).find(key, keys_of_message)[::-1])
            yield from (oid for oid in every if oid not in recent)

    def _ancestors(self, oids: Iterable[str]) -> list[str]:
        history, parent = self._history, self._change.parents[0]
        return [oid for oid in oids if history.is_ancestor(oid, parent) and oid not in history.cut_points]

    def _without_conflict(self, oids: Iterable[str]) -> Replayed | None:
        found = _best_replay(self._change, self._history, self._undoing_each(oids), self._is_log)
        return found if found and not found.conflicts else None

    def _undoing_each(self, oids: Iterable[str]) -> Iterator[_Steps]:
        """Yield the step that undoes each commit. A merge may be undone towards any of its parents."""
        for oid in oids:
            yield from [(Step(oid, parent),) for parent in self._history.commit(oid).parents] or [(Step(oid, None),)]

    def _undoing_all(self, oids: Sequence[str]) -> Iterator[_Steps]:
        """Yield the steps that undo two or more commits in one, newest first."""
        history = self._history
        # A merge's revert also names the parent that stays, which is not undone.
        kept = {parent for oid in oids if len(parents := history.commit(oid).parents) > 1 for parent in parents}
        undone = [oid for oid in oids if oid not in kept]
        if len(undone) > 1:
            newest_first = sorted(undone, key=lambda oid: sum(history.is_ancestor(oid, other) for other in undone))
            yield tuple(Step(oid, first_of(history.commit(oid).parents)) for oid in newest_first)


def _by_id(history: History, nomination: Nomination) -> list[str]:
    return list(_once_each(oid for start in nomination.ids[:_MOST_NOMINATED] for oid in history.with_prefix(start)))


def _keys(nomination: Nomination) -> list[str]:
    """Return the keys of the nominated requests, then those of the nominated titles."""
    titles = dict.fromkeys([*nomination.titles, *map(without_forge_marks, nomination.titles)])
    return [*map(request_key, nomination.requests[:_MOST_NOMINATED]), *map(subject_key, titles)]


def _once_each(oids: Iterable[str]) -> Iterator[str]:
    seen = set()
    for oid in oids:
        if oid not in seen:
            seen.add(oid)
            yield oid


def _best_replay(change: Change, history: History, tries: Iterable[_Steps], is_log: IsLog) -> Replayed | None:
    """Return the first try that gives the change without a conflict, else the first that does outside its conflicts."""
    with_conflicts = None
    plausible = (steps for steps in tries if _may_give(change, history, steps, is_log))
    for steps in islice(plausible, _MOST_REPLAYS):
        replay = history.replay(change, steps)
        conflicts = frozenset(path for path in replay.conflicts if not is_log(path))
        if all(path in conflicts or is_log(path) for path in replay.differing):
            if not conflicts:
                return Replayed(steps, conflicts)
            with_conflicts = with_conflicts or Replayed(steps, conflicts)
    return with_conflicts


def _may_give(change: Change, history: History, steps: _Steps, is_log: IsLog) -> bool:
    """Return False if the steps change nothing, or if just one of them and the change is to the logs alone."""
    paths = {path for step in steps for path in history.diff(*step)}
    return bool(paths) and all(map(is_log, paths)) == all(map(is_log, change.files))

"""Whether a change is a revert, a backport or a copy.

Its message nominates commits. Each "try" is some steps that undo or repeat those, and git's replay of them decides.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, filterfalse, islice
from typing import NamedTuple

from onplan.base import limits
from onplan.base.paths import is_archived
from onplan.catalog.catalog import Catalog
from onplan.catalog.keys import subject_key
from onplan.change import Change, EntryAt, Step, first_of
from onplan.commit_graph import RECENT_HISTORY, Branches, History
from onplan.config import is_markdown
from onplan.history.message_keys import keys_of_message, request_key
from onplan.message import Nomination, without_forge_marks

_MOST_NOMINATED = 50
_MOST_REPLAYS = 20
_MOST_NEW_LINES = 20  # that settling conflicts may add

Steps = tuple[Step, ...]


class Replayed(NamedTuple):
    """How git gives a change by repeating or undoing other commits."""

    steps: Steps
    conflicts: frozenset[str]  # the paths where git had a conflict, which a person then settled
    exact: frozenset[str]  # the changed paths that are just as git makes them


def find_revert(change: Change, history: History, catalog: Catalog) -> Replayed | None:
    """Return how reverting ancestors gives the change, if its message says that it is a revert and git agrees."""
    nomination = change.message.reverts
    if not nomination or len(change.parents) != 1 or not change.files:
        return None
    return RevertSearch(change, history, nomination).run(ReplayCheck(change, history, catalog))


def find_backport(change: Change, history: History, catalog: Catalog, branches: Branches) -> Replayed | None:
    """Return how cherry-picking a commit of the default branch gives the change, if it does."""
    if len(change.parents) != 1 or not change.files:
        return None
    return ReplayCheck(change, history, catalog).best((step,) for step in picks(change, history, branches))


def picks(change: Change, history: History, branches: Branches) -> Iterator[Step]:
    """Yield the step of each commit of the default branch that the change's message says it may be a copy of.

    Such a commit is on another line of history: neither an ancestor of the change nor a descendant.
    """
    nomination = change.message.copies
    tips = branches.judged_default
    if nomination.ids and branches.is_left_to_server(None):
        tips = _by_id(history, nomination)
    if change.commit:
        tips = [tip for tip in tips if not history.is_ancestor(change.commit, tip)]
    if all(history.is_ancestor(tip, change.parents[0]) for tip in tips):
        return  # nothing stands beside it

    def nominated() -> Iterator[str]:
        yield from _by_id(history, nomination)
        for key in _keys(nomination):
            yield from reversed(history.find_beside(change.parents[:1], tips, key, keys_of_message))

    for oid in _once_each(nominated()):
        is_own_line = oid == change.commit or history.is_ancestor(oid, change.parents[0])
        if not is_own_line and oid not in history.cut_points and any(history.is_ancestor(oid, tip) for tip in tips):
            yield Step(first_of(history.commit(oid).parents), oid)


class ReplayCheck:
    """Tries whether some steps give a change.

    The logs are left out of the comparison, since their rows may stay. So is any path that `is_other_work` picks.
    """

    def __init__(
        self, change: Change, history: History, catalog: Catalog, is_other_work: Callable[[str], bool] | None = None
    ) -> None:
        self._change = change
        self._history = history
        self._catalog = catalog
        self._is_other_work = is_other_work

    def best(self, tries: Iterable[Steps]) -> Replayed | None:
        """Return the first try that gives the change without a conflict, else the first that gives it with some."""
        with_conflicts = None
        for replayed in self._replaying(self._worth_trying(tries)):
            if not replayed.conflicts:
                return replayed
            with_conflicts = with_conflicts or replayed
        return with_conflicts

    def without_conflict(self, tries: Iterable[Steps]) -> Replayed | None:
        """Return the first try that gives the change without a conflict."""
        hopeful = filterfalse(self._leaves_a_path_alone, self._worth_trying(tries))
        return next((replayed for replayed in self._replaying(hopeful) if not replayed.conflicts), None)

    def compared_paths(self, paths: Iterable[str]) -> set[str]:
        return {path for path in paths if not self._is_left_out(path)}

    def paths_of(self, steps: Steps) -> set[str]:
        return set().union(*(self._history.diff(*step) for step in steps))

    def _is_left_out(self, path: str) -> bool:
        return self._catalog.is_log(path) or bool(self._is_other_work and self._is_other_work(path))

    def _may_give(self, steps: Steps) -> bool:
        """Return False if the steps change nothing, or if just one of them and the change is to the logs alone."""
        paths = self.paths_of(steps)
        return bool(paths) and bool(self.compared_paths(paths)) == bool(self.compared_paths(self._change.files))

    def _worth_trying(self, tries: Iterable[Steps]) -> Iterator[Steps]:
        """Yield the first few tries, less those that plainly fail. To replay one takes four git processes."""
        first_few = islice(filter(self._may_give, tries), _MOST_REPLAYS)
        return filterfalse(self._gives_another_version, first_few)

    def _gives_another_version(self, steps: Steps) -> bool:
        """Return True if a lone step gives a file other content than the change has.

        That is sure where the parent has the file just as the step found it: git then takes the step's version.
        """
        if len(steps) > 1:
            return False
        for path, edit in self._history.diff(*steps[0]).items():
            if edit.old and edit.new and not self._is_left_out(path) and self._change.old_entry(path) == edit.old:
                written = self._change.new_entry(path)
                if not written or written.oid != edit.new.oid:
                    return True
        return False

    def _leaves_a_path_alone(self, steps: Steps) -> bool:
        """Return True if the change has a path that a lone step cannot reach without a conflict.

        Git reaches a path outside the step only by following a rename, for which the parent must lack a file of it.
        """
        if len(steps) > 1:
            return False
        edits = self._history.diff(*steps[0])
        if self.compared_paths(self._change.files) <= edits.keys():
            return False
        entries = (self._change.before.entry(path) for path, edit in edits.items() if edit.old)
        return all(entry and not entry.is_folder for entry in entries)

    def _replaying(self, tries: Iterable[Steps]) -> Iterator[Replayed]:
        """Have git replay each try, and yield those that give the change."""
        for steps in tries:
            replay = self._history.replay(self._change, steps)
            conflicts = frozenset(self.compared_paths(replay.conflicts))
            if not self.compared_paths(replay.differing) <= conflicts:
                continue
            if self._carries_a_plan_path(steps) or self._new_line_count(steps, conflicts) > _MOST_NEW_LINES:
                continue
            exact = self._change.files.keys() - replay.differing - replay.conflicts
            yield Replayed(steps, conflicts, frozenset(exact))

    def _carries_a_plan_path(self, steps: Steps) -> bool:
        """Return True if git has made the steps' change to a plan path in the source, taking that for a rename."""
        paths = self.paths_of(steps)
        plan_paths = [path for path in paths if path in self._catalog.index.config.plans]
        if all(path in self._change.files or self._change.before.entry(path) for path in plan_paths):
            return False
        beyond = self.compared_paths(self._change.files) - paths
        return any(not is_place_for_plans(path, self._catalog) for path in beyond)

    def _new_line_count(self, steps: Steps, conflicts: frozenset[str]) -> int:
        """Return how many lines of the conflicted files neither the parent nor any end of a step has."""
        change = self._change
        written = _blobs_at(conflicts, change.new_entry)
        if not written:
            return 0
        sides = _blobs_at(conflicts, change.before.entry)
        for commit in chain(*steps):
            sides |= _blobs_at(conflicts, self._history.tree(commit).entry)
        known = set().union(*map(self._lines, sides))
        count = 0
        for oid in written - sides:
            lines = self._lines(oid)
            unread = max(change.before.blobs.measure(oid).git_lines - len(lines), 0)
            count += unread + sum(line not in known for line in lines if line)
        return count

    def _lines(self, oid: str) -> list[bytes]:
        """Return a file's lines without their indentation, which settling a conflict may well change."""
        return [line.strip() for line in self._change.before.blobs.read(oid, limits.CONFLICTED_FILE_BYTES).splitlines()]


def _blobs_at(paths: Iterable[str], entry_at: EntryAt) -> set[str]:
    return {entry.oid for entry in map(entry_at, paths) if entry and entry.is_file}


def is_place_for_plans(path: str, catalog: Catalog) -> bool:
    """Return True for a plan path, or for Markdown in an archive folder."""
    return path in catalog.index.config.plans or (is_markdown(path) and is_archived(path))


class RevertSearch:
    """Tries the commits that a revert's message may mean, the surest first."""

    def __init__(self, change: Change, history: History, nomination: Nomination) -> None:
        self._change = change
        self._history = history
        self._nomination = nomination
        self._named_by_id = self._ancestors(_by_id(history, nomination))

    def run(self, check: ReplayCheck) -> Replayed | None:
        """Return the first try that the check bears out."""
        found = check.without_conflict(self._undoing_each(self._redone())) or check.best(self._nominated_steps())
        if found:
            return found
        if self._named_by_id:
            return check.best(self._undoing_a_range(check))
        # A rebase leaves a stale id, and a request's title may be in no commit. So little to go by allows no conflict.
        return check.without_conflict(self._undoing_each(self._changing_the_same_files(check)))

    def likeliest(self) -> Step | None:
        """Return the step that undoes the commit which the message most likely means, with no replay to confirm it."""
        named = chain(self._redone(), self._named_by_id, self._named_by_words(self._nomination))
        return next((steps[0] for steps in self._undoing_each(named)), None)

    def _redone(self) -> list[str]:
        """Return later commits with the title of a named one. Redone work may be named by its first commit."""
        later = []
        for oid in self._named_by_id:
            title = subject_key(self._history.commit(oid).message.title)
            later += self._history.find_after(oid, title, keys_of_message)[::-1]
        return self._ancestors(later)

    def _nominated_steps(self) -> Iterator[Steps]:
        """Yield what to try: all named commits at once, all that the body lists at once, then each one alone."""
        yield from self._undoing_all(self._named_by_id)
        listed: list[str] = []
        for item in self._change.message.itemised_subjects:
            if item.startswith('Revert "'):
                title = item.removeprefix('Revert "')[:-1]
                listed += islice(self._named_by_words(Nomination([], [title], [])), 1)
        yield from self._undoing_all(listed)
        named = chain(self._named_by_id, self._named_by_words(self._nomination))
        yield from self._undoing_each(_once_each(named))

    def _undoing_a_range(self, check: ReplayCheck) -> Iterator[Steps]:
        """Yield tries for `git revert --no-commit A..B`, whose message names only the oldest commit that it undid."""
        history = self._history
        oldest = self._named_by_id[0]
        changed = check.compared_paths(self._change.files)
        base = first_of(history.commit(oldest).parents)
        newest = first_of(self._change.parents)
        for _ in range(RECENT_HISTORY):
            if not newest or newest == oldest or not history.is_ancestor(oldest, newest):
                break
            if check.compared_paths(history.diff(newest, base)) == changed:
                yield (Step(newest, base),)
            newest = first_of(history.commit(newest).parents)
        # Or the commits were given one by one, and others between them stay.
        later = (oid for oid in self._changing_the_same_files(check) if history.is_ancestor(oldest, oid))
        within = [oid for oid in later if check.compared_paths(history.change(oid).files) <= changed]
        yield from self._undoing_all(within)

    def _changing_the_same_files(self, check: ReplayCheck) -> list[str]:
        paths = sorted(check.compared_paths(self._change.files)) or list(self._change.files)
        return self._ancestors(self._history.changing(paths, self._change.parents, _MOST_REPLAYS))

    def _named_by_words(self, nomination: Nomination) -> Iterator[str]:
        """Yield the ancestors with a nominated title or request, newest first. All history is loaded only at need."""
        for key in _keys(nomination):
            recent = self._ancestors(self._history.loaded_so_far().find(key, keys_of_message)[::-1])
            yield from recent
            every = self._ancestors(self._history.load(None).find(key, keys_of_message)[::-1])
            yield from (oid for oid in every if oid not in recent)

    def _ancestors(self, oids: Iterable[str]) -> list[str]:
        history = self._history
        parent = self._change.parents[0]
        return [oid for oid in oids if history.is_ancestor(oid, parent) and oid not in history.cut_points]

    def _undoing_each(self, oids: Iterable[str]) -> Iterator[Steps]:
        """Yield the step that undoes each commit. A merge may be undone towards any of its parents."""
        for oid in oids:
            parents: Sequence[str | None] = self._history.commit(oid).parents
            for parent in parents or [None]:
                yield (Step(oid, parent),)

    def _undoing_all(self, oids: Sequence[str]) -> Iterator[Steps]:
        """Yield the steps that undo two or more commits in one, newest first."""
        history = self._history
        # A merge's revert also names the parent that stays, which is not undone.
        kept = set()
        for commit in map(history.commit, oids):
            if len(commit.parents) > 1:
                kept.update(commit.parents)
        undone = [oid for oid in oids if oid not in kept]
        if len(undone) > 1:
            newest_first = sorted(undone, key=lambda oid: sum(history.is_ancestor(oid, other) for other in undone))
            yield tuple(Step(oid, first_of(history.commit(oid).parents)) for oid in newest_first)


def _by_id(history: History, nomination: Nomination) -> list[str]:
    found = map(history.with_prefix, nomination.ids[:_MOST_NOMINATED])
    return list(dict.fromkeys(chain(*found)))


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

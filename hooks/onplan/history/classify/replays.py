"""Whether a change is a revert, a backport or a copy. Its message nominates commits, and git's replay decides."""

from collections.abc import Callable, Iterable, Iterator
from itertools import filterfalse, islice
from typing import NamedTuple

from onplan.base import limits
from onplan.base.paths import is_archived
from onplan.catalog.catalog import Catalog
from onplan.change import Change, ReplayDiff, Step
from onplan.commit_graph import History
from onplan.config import is_markdown

MOST_REPLAYS = 20
MOST_NEW_LINES = 20  # that settling conflicts may add

Steps = tuple[Step, ...]


class Replayed(NamedTuple):
    """How git gives a change by repeating or undoing other commits."""

    steps: Steps
    conflicts: frozenset[str]  # the paths where git had a conflict, which a person then settled
    exact: frozenset[str]  # the changed paths that are just as git makes them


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

    def _is_left_out(self, path: str) -> bool:
        return self._catalog.is_log(path) or bool(self._is_other_work and self._is_other_work(path))

    def _paths_of(self, steps: Steps) -> set[str]:
        return {path for step in steps for path in self._history.diff(*step)}

    def _may_give(self, steps: Steps) -> bool:
        """Return False if the steps change nothing, or if just one of them and the change is to the logs alone."""
        paths = self._paths_of(steps)
        return bool(paths) and bool(self.compared_paths(paths)) == bool(self.compared_paths(self._change.files))

    def _worth_trying(self, tries: Iterable[Steps]) -> Iterator[Steps]:
        """Yield the first few tries, less those that plainly fail. To replay one takes four git processes."""
        return filterfalse(self._gives_another_version, islice(filter(self._may_give, tries), MOST_REPLAYS))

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
        return filter(None, (self._replayed(steps, self._history.replay(self._change, steps)) for steps in tries))

    def _replayed(self, steps: Steps, replay: ReplayDiff) -> Replayed | None:
        conflicts = frozenset(self.compared_paths(replay.conflicts))
        if not self.compared_paths(replay.differing) <= conflicts:
            return None
        if self._carries_a_plan_path(steps) or self._new_line_count(steps, conflicts) > MOST_NEW_LINES:
            return None
        return Replayed(steps, conflicts, frozenset(self._change.files.keys() - replay.differing - replay.conflicts))

    def _carries_a_plan_path(self, steps: Steps) -> bool:
        """Return True if git has made the steps' change to a plan path in the source, taking that for a rename."""
        plans, paths = self._catalog.index.config.plans, self._paths_of(steps)
        if all(path in self._change.files or self._change.before.entry(path) for path in paths if path in plans):
            return False
        return any(
            not is_place_for_plans(path, self._catalog) for path in self.compared_paths(self._change.files) - paths
        )

    def _new_line_count(self, steps: Steps, conflicts: frozenset[str]) -> int:
        """Return how many lines of the conflicted files neither the parent nor any end of a step has."""
        change = self._change
        written = [entry for path in conflicts if (entry := change.new_entry(path)) and entry.is_file]
        if not written:
            return 0
        trees = [change.before, *(self._history.tree(commit) for step in steps for commit in step)]
        sides = {entry.oid for tree in trees for path in conflicts if (entry := tree.entry(path)) and entry.is_file}
        known = {line for oid in sides for line in self._lines(oid)}
        count = 0
        for oid in {entry.oid for entry in written} - sides:
            lines = self._lines(oid)
            unread = max(change.before.blobs.measure(oid).git_lines - len(lines), 0)
            count += unread + sum(line not in known for line in lines if line)
        return count

    def _lines(self, oid: str) -> list[bytes]:
        """Return a file's lines without their indentation, which settling a conflict may well change."""
        return [line.strip() for line in self._change.before.blobs.read(oid, limits.CONFLICTED_FILE_BYTES).splitlines()]


def is_place_for_plans(path: str, catalog: Catalog) -> bool:
    """Return True for a plan path, or for Markdown in an archive folder."""
    return path in catalog.index.config.plans or (is_markdown(path) and is_archived(path))

"""Follows each line through the commits of a range, so the net change knows who made it and if it is dictated.

A version of a file is known by its path and its blob, so no graph of commits is needed. A line that the range did not
write has no origin.
"""

from collections import Counter
from collections.abc import Container, Iterator, Mapping, Sequence
from types import MappingProxyType
from typing import Literal, NamedTuple

from onplan.change import Entry, Hunk, Tree
from onplan.review.diffs import FileDiff, added_lines, index_after, is_blank, removed_lines
from onplan.review.model import LineState, Work

_NEAR = 50  # lines that are looked through for the nearest that is not blank


class Origin(NamedTuple):
    """The work that added or removed a line. To drop a line with a `role` departs from the plan."""

    work: Work
    state: LineState
    role: Literal["given", "stand-in"] | None = None


class Loss(NamedTuple):
    """Lines that the plan gave, and that a later commit dropped. `at` is the index where they would stand."""

    texts: tuple[str, ...]
    at: int
    added_by: Work
    dropped_by: Work


_Removals = Mapping[tuple[str, int], Origin]  # by a blob from before the range, and the index of its line


class _Version(NamedTuple):
    lines: list[Origin | None]
    losses: tuple[Loss, ...] = ()
    is_remark_planned: bool | None = None  # None while no commit has had a remark to plan
    removals: _Removals = MappingProxyType({})  # those of the first change on the way to this version


class _History:
    """What the range has done to one file, whatever its version."""

    def __init__(self) -> None:
        self.work: dict[Work, None] = {}
        self.removed_texts: dict[str, list[Origin]] = {}


class Origins:
    """Takes the files of each commit, oldest first, and then answers for the net change."""

    def __init__(self) -> None:
        self._versions: dict[tuple[str, str | None], _Version] = {}
        self._histories: dict[str, _History] = {}
        self.moved: set[str] = set()  # the old paths of the files that a commit has renamed

    def note_change(self, path: str, old_path: str, work: Work) -> None:
        """Remember that the work changes a file, whether its lines are followed or not."""
        if old_path != path and old_path in self._histories:
            self._histories[path] = self._histories[old_path]
            self.moved.add(old_path)
        history = self._histories.setdefault(path, _History())
        history.work.pop(work, None)
        history.work[work] = None

    def knows(self, path: str, entry: Entry | None) -> bool:
        """Return True if a commit of the range has made this version of the file."""
        return _key(path, entry) in self._versions

    def follow(self, diff: FileDiff, work: Work) -> None:
        """Take one commit's change to a file. Its lines must have their final states."""
        version = self._advanced(diff, work, is_by_hand=not work.is_replayed)
        self._versions[_key(diff.path, diff.file.new)] = version._replace(removals=self._note_removals(diff, work))

    def follow_merge(self, diffs: Sequence[FileDiff], work: Work, is_by_hand: bool) -> None:
        """Take a file that a merge has from no one parent, as its change from each parent that has the file."""
        sides = [self._advanced(diff, work, is_by_hand) for diff in diffs]
        lines: list[Origin | None] = []
        for origins in zip(*(side.lines for side in sides), strict=False):
            inherited = [origin for origin in origins if origin and origin.work is not work]
            lines.append(max(inherited, key=lambda origin: origin.state == "to read", default=None))
        losses = {loss.texts: loss for side in sides for loss in side.losses}
        removals = dict(sorted((pair for side in sides for pair in side.removals.items()), key=_is_to_read))
        self._versions[_key(diffs[0].path, diffs[0].file.new)] = _Version(lines, tuple(losses.values()), None, removals)

    def work_on(self, path: str) -> list[Work]:
        """Return all the work that changed a file, the latest last."""
        return list(self._histories[path].work) if path in self._histories else []

    def losses_in(self, tree: Tree) -> Iterator[tuple[str, Loss]]:
        """Yield what each file of the tree has lost on its way, after its path."""
        for path in self._histories:
            if version := self._versions.get(_key(path, tree.entry(path))):
                yield from ((path, loss) for loss in version.losses)

    def lay_over(self, diff: FileDiff) -> tuple[dict[int, Work], dict[int, Work]]:
        """Give the lines of a net change their states. Return the work behind the added lines and the removed ones."""
        version = self._version(diff.path, diff.file.new, len(diff.new))
        diff.is_remark_planned = bool(version.is_remark_planned)
        added = _origins_of_added(diff, version.lines, self._histories.get(diff.path, _History()))
        removed = self._origins_of_removed(diff, version.removals)
        for states, origins in ((diff.added, added), (diff.removed, removed)):
            states.update((at, origin.state) for at, origin in origins.items() if origin.state != "neither")
        diff.given.update(at for at, origin in added.items() if origin.role == "given")
        return {at: origin.work for at, origin in added.items()}, {at: origin.work for at, origin in removed.items()}

    def _version(self, path: str, entry: Entry | None, length: int) -> _Version:
        version = self._versions.get(_key(path, entry)) or _Version([])
        return version if len(version.lines) == length else version._replace(lines=[None] * length)

    def _advanced(self, diff: FileDiff, work: Work, is_by_hand: bool) -> _Version:
        """Return the version that a change makes of the one before it. What git does by itself is no loss."""
        before = self._version(diff.old_path, diff.file.baseline, len(diff.old))
        shared: dict[Origin, Origin] = {}  # a long file has few different ones
        lines: list[Origin | None] = []
        losses = [loss._replace(at=index_after(loss.at, diff.hunks)) for loss in before.losses]
        seams = []
        kept_from = 0
        for hunk in diff.hunks:
            lines += before.lines[kept_from : hunk.old_start]
            kept_from = hunk.old_start + hunk.removed
            dropped = _dropped_from_the_plan(hunk, diff, before.lines)
            for at in added_lines([hunk]):
                is_stand_in = at in diff.stand_ins or bool(dropped)
                origin = Origin(
                    work, diff.added[at], "given" if at in diff.given else "stand-in" if is_stand_in else None
                )
                lines.append(shared.setdefault(origin, origin))
            if dropped and is_by_hand:
                losses += _losses(dropped, diff.old, hunk.new_start, work)
            if (
                dropped
                and (is_by_hand or work.kind != "merge")
                and not any(diff.added[at] == "to read" for at in added_lines([hunk]))
            ):
                seams.append(hunk.new_start)
        lines += before.lines[kept_from:]
        for at in seams:
            _give_back_around(at - 1, at, lines, diff.new, range(len(lines)))
        is_planned = diff.is_remark_planned and before.is_remark_planned is not False
        has_remark = diff.is_remark_planned or diff.remark
        return _Version(lines, tuple(losses), is_planned if has_remark else before.is_remark_planned, before.removals)

    def _note_removals(self, diff: FileDiff, work: Work) -> _Removals:
        """Remember who removed each line from before the range. Return the removals for the new version."""
        history, old = self._histories[diff.path], diff.file.baseline
        before = self._version(diff.old_path, old, len(diff.old))
        origins = {state: Origin(work, state) for state in set(diff.removed.values())}
        for at, state in diff.removed.items():
            if not before.lines[at]:
                history.removed_texts.setdefault(diff.old[at], []).append(origins[state])
        if not old or self.knows(diff.old_path, old):
            return before.removals
        return {(old.oid, at): origins[state] for at, state in diff.removed.items()}

    def _origins_of_removed(self, diff: FileDiff, removals: _Removals) -> dict[int, Origin]:
        """A line whose very removal is not known is dictated only if every removal of such a line was."""
        history, old = self._histories.get(diff.path), diff.file.baseline
        if not history or not old:
            return {}
        found = {at: removals[old.oid, at] for at in diff.removed if (old.oid, at) in removals}
        by_text = {}
        for text, count in Counter(diff.old[at] for at in diff.removed).items():
            if origins := history.removed_texts.get(text):
                origin = next((origin for origin in reversed(origins) if origin.state == "to read"), origins[-1])
                is_unexplained = origin.state == "dictated" and count > len(origins)
                by_text[text] = origin._replace(state="to read") if is_unexplained else origin
        return {at: by_text[diff.old[at]] for at in diff.removed if diff.old[at] in by_text} | found


def _key(path: str, entry: Entry | None) -> tuple[str, str | None]:
    return path, entry.oid if entry else None


def _is_to_read(removal: tuple[object, Origin]) -> bool:
    return removal[1].state == "to read"


def _dropped_from_the_plan(hunk: Hunk, diff: FileDiff, origins: list[Origin | None]) -> dict[int, Origin]:
    """Return the lines with a role that the hunk removes, though no plan asks for that or replaces them."""
    dropped = {}
    for at in removed_lines([hunk]):
        origin = origins[at]
        if (
            origin
            and origin.role
            and origin.state != "neither"
            and diff.removed[at] != "dictated"
            and at not in diff.replaced
        ):
            dropped[at] = origin
    return dropped


def _losses(dropped: dict[int, Origin], old: list[str], at: int, work: Work) -> Iterator[Loss]:
    by_work: dict[Work, list[str]] = {}
    for index, origin in dropped.items():
        if origin.role == "given":
            by_work.setdefault(origin.work, []).append(old[index])
    return (Loss(tuple(texts), at, earlier, work) for earlier, texts in by_work.items())


def _give_back_around(
    above: int, below: int, origins: list[Origin | None], texts: list[str], among: Container[int]
) -> None:
    """Have the nearest of these lines that the range wrote read, from `above` upwards and from `below` downwards."""
    for indexes in (range(above, max(above - _NEAR, -1), -1), range(below, min(below + _NEAR, len(texts)))):
        at = next((at for at in indexes if at in among and origins[at] and not is_blank(texts[at])), None)
        if at is not None and (origin := origins[at]) and origin.state == "dictated":
            origins[at] = origin._replace(state="to read")


def _origins_of_added(diff: FileDiff, of_file: list[Origin | None], history: _History) -> dict[int, Origin]:
    """Return the origin of each line that the net change adds, as far as it is known.

    Among equal lines, the net change may take another one for the added one than the commits did. Any other line that a
    commit wrote and the net change does not show stands for a removed one. Unless the plan gave both, that was a move
    of someone's own, so the dictated lines that it may have passed are read.
    """
    origins = of_file.copy()
    unshown: dict[str, list[int]] = {}
    for at, origin in enumerate(origins):
        if origin and at not in diff.added:
            unshown.setdefault(diff.new[at], []).append(at)
    for at in diff.added if unshown else ():
        if not origins[at] and (equal := unshown.get(diff.new[at])):
            origins[at] = origins[equal.pop()]
    for text, indexes in unshown.items():
        was_removed_unasked = any(origin.state == "to read" for origin in history.removed_texts.get(text, ()))
        for at in indexes:
            if (origin := of_file[at]) and (origin.state == "to read" or was_removed_unasked):
                _give_back_around(at - 1, at + 1, origins, diff.new, diff.added)
    return {at: origin for at in diff.added if (origin := origins[at])}

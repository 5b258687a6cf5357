"""Lines that a given file or exact edits dictate. These settle the whole file, so any departure can be seen."""

from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from onplan.base.text import lines_of
from onplan.change import Entry, Hunk
from onplan.review.code_lines import (
    CodeLine,
    LineMatch,
    code_lines,
    confirmed,
    groups_of,
    places_of,
    resembling,
    span_of,
)
from onplan.review.diffs import DiffQueue, FileDiff, added_lines, removed_lines, text_of
from onplan.review.model import LineState
from onplan.rules.case import Case
from onplan.rules.exact_edits import apply_edits, starting_version
from onplan.rules.given_files import copies_due
from onplan.syntax.code.languages import has_grammar


class WholeTexts:
    """The files of one commit whose whole text its tasks give."""

    def __init__(self, case: Case) -> None:
        self._case = case
        self._given: dict[str, Entry] = {}
        for scope in case.all_scopes:
            for listed in scope.files:
                for path, source in copies_due(case, scope, listed).items():
                    if entry := case.given.entry(source):
                        self._given[path] = entry

    def is_exact_copy(self, diff: FileDiff) -> bool:
        return diff.file.new is not None and self._given.get(diff.path) == diff.file.new

    def lines_for(self, path: str) -> list[str] | None:
        """Return the file as the plan has it, or None if the plan does not settle it."""
        case = self._case
        edited = [scope for scope in case.listing(path) if path in scope.edits]
        if path not in self._given and not edited:
            return None
        text = text_of(self._given.get(path) or starting_version(case, path), case.change.before.blobs.read)
        if text is None:
            return None
        for scope in edited:
            edits = scope.edits[path]
            if case.commits.has_commit(scope.task):  # an edit that an earlier commit has made is not given twice
                edits = [edit for edit in edits if edit.after.strip() not in text or edit.after.strip() in edit.before]
            text = apply_edits(text, edits).text
        return lines_of(text)


class _Departure(NamedTuple):
    """A place where the committed file is not the planned one."""

    missing: list[CodeLine]
    extra: list[CodeLine]
    above: int  # the indexes of the committed lines around it
    below: int


class _ChangedLine(NamedTuple):
    place: int  # the index in the new file where it stands, or stood
    states: dict[int, LineState]  # those of the added lines, or of the removed ones
    at: int


class WholeFile:
    """Compares a committed file with the planned one. Make all those of a batch first, so that git is asked once."""

    def __init__(self, diff: FileDiff, planned: list[str], queue: DiffQueue) -> None:
        self._diff = diff
        self._is_as_planned = planned == diff.new
        if not self._is_as_planned:
            self._planned_text = planned
            self._shown: set[str] = set()  # the texts of the lines that are given back
            self._planned = code_lines(planned, has_grammar(diff.path))
            self._actual = code_lines(diff.new, has_grammar(diff.path))
            self._differences = queue.compare(_as_written(self._planned), _as_written(self._actual))
            self._with_blanks = queue.compare(planned, diff.new)
            self._planned_change = queue.compare(diff.old, planned)

    def dictate(self) -> None:
        """Take every changed line for dictated, and then give back those at each departure from the plan."""
        self._diff.dictate_all()
        if self._is_as_planned:
            return
        for departure in self._departures():
            if not self._show_its_lines(departure):
                self._show_neighbours(departure.above, departure.below)
        for hunk in self._with_blanks():
            if self._diff.is_only_blanks(hunk, self._planned_text) and self._diff.minds_a_blank(hunk.new_start):
                self._show_blanks(hunk)

    def _show_blanks(self, hunk: Hunk) -> None:
        blanks = [at for at in added_lines([hunk]) if at in self._diff.added]
        self._diff.added.update(dict.fromkeys(blanks, "to read"))
        if not blanks:
            self._show_neighbours(hunk.new_start - 1, hunk.new_start + hunk.added)

    def _departures(self) -> Iterator[_Departure]:
        """Yield each place where the two differ, less the lines there that a formatter has only laid out anew."""
        hunks = self._differences()
        formatted = self._formatted(hunks)
        for j, missing, i, extra in hunks:
            j_end, i_end = j + missing, i + extra
            for match in formatted.get((j, i), ()):
                yield from self._departure(j, match.in_plan, i, match.in_file)
                j, i = match.plan_end, match.file_end
            yield from self._departure(j, j_end, i, i_end)

    def _departure(self, j: int, j_end: int, i: int, i_end: int) -> Iterator[_Departure]:
        if i < i_end or j < j_end:
            above = self._actual[i - 1].at if i else -1
            below = self._actual[i_end].at if i_end < len(self._actual) else len(self._diff.new)
            yield _Departure(self._planned[j:j_end], self._actual[i:i_end], above, below)

    def _formatted(self, hunks: list[Hunk]) -> dict[tuple[int, int], list[LineMatch]]:
        """Return the matches within each hunk, by its start, that are the same code as the plan's."""
        if not has_grammar(self._diff.path):
            return {}
        if self._is_formatted_whole():
            return {(j, i): [LineMatch(j, j + missing, i, i + extra)] for j, missing, i, extra in hunks}
        candidates = []
        trials = []
        for j, missing, i, extra in hunks:
            planned, actual = self._planned[j : j + missing], self._actual[i : i + extra]
            for group in groups_of(list(resembling(planned, actual, places_of(actual)))):
                first, last = group[0], group[-1]
                match = LineMatch(j + first.in_plan, j + last.plan_end, i + first.in_file, i + last.file_end)
                candidates.append(((j, i), match))
                in_plan = span_of(self._planned, match.in_plan, match.plan_end)
                trials.append((span_of(self._actual, match.in_file, match.file_end), self._planned_text[in_plan]))
        found: dict[tuple[int, int], list[LineMatch]] = {}
        for (start, match), is_the_same in zip(
            candidates, confirmed(self._diff.new, self._diff.path, trials), strict=True
        ):
            if is_the_same:
                found.setdefault(start, []).append(match)
        return found

    def _is_formatted_whole(self) -> bool:
        """Return True if only layout differs. Imports in another order pass the rules, but are to be read."""
        if "".join(line.key for line in self._planned) != "".join(line.key for line in self._actual):
            return False
        return confirmed(self._diff.new, self._diff.path, [(slice(0, len(self._diff.new)), self._planned_text)])[0]

    def _show_its_lines(self, departure: _Departure) -> bool:
        """Give back the changed lines that make up the departure, and return whether there are any.

        Among equal lines, git may take another one for the added or the removed one. So those are found by their text.
        """
        diff = self._diff
        added = [line.at for line in departure.extra if line.at in diff.added]
        for line in departure.extra:
            if line.at not in diff.added:
                added += self._added.pop(line.text, ())  # once is enough, however many lines are equal
        removed: list[int] = []
        for line in departure.missing:
            removed += self._removed_unasked.pop(line.text, ())
        diff.added.update((at, "to read") for at in added)
        diff.removed.update((at, "to read") for at in removed)
        diff.given.difference_update(added)
        diff.stand_ins.update(added if departure.missing else ())
        self._shown.update(diff.new[at].strip() for at in added)
        self._shown.update(diff.old[at].strip() for at in removed)
        return any(line.text.strip() in self._shown for line in (*departure.extra, *departure.missing))

    def _show_neighbours(self, above: int, below: int) -> None:
        """Give back the changed lines nearest to a planned line that was left out, and so is no changed line."""
        position = bisect_left(self._changed, above + 1, key=lambda line: line.place)
        around = self._changed[max(position - 1, 0) : position + 1]
        distances = [max(above - line.place, line.place - below, 0) for line in around]
        for line, distance in zip(around, distances, strict=True):
            if distance == min(distances):
                line.states[line.at] = "to read"

    @cached_property
    def _changed(self) -> list[_ChangedLine]:
        diff, lines = self._diff, []
        for old_start, removed, new_start, added in diff.hunks:
            lines += [_ChangedLine(new_start, diff.removed, at) for at in range(old_start, old_start + removed)]
            lines += [_ChangedLine(at, diff.added, at) for at in range(new_start, new_start + added)]
        return [line for line in lines if line.states[line.at] != "neither"]

    @cached_property
    def _added(self) -> dict[str, list[int]]:
        return _by_text(line for line in self._actual if line.at in self._diff.added)

    @cached_property
    def _removed_unasked(self) -> dict[str, list[int]]:
        """The lines that the commit removes and the plan does not."""
        unasked = self._diff.removed.keys() - removed_lines(self._planned_change())
        return _by_text(line for line in code_lines(self._diff.old, is_parsed=False) if line.at in unasked)


def _as_written(lines: list[CodeLine]) -> list[str]:
    return [line.margin + line.text for line in lines]


def _by_text(lines: Iterator[CodeLine]) -> dict[str, list[int]]:
    found: dict[str, list[int]] = {}
    for line in lines:
        found.setdefault(line.text, []).append(line.at)
    return found

"""Lines up the plan's code with a file's, line by line.

Lines are matched by how they resemble each other, which proves nothing. A match counts only if it is as the plan wrote
it, or if `confirmed` finds that the plan's lines in its place leave the file's tree as it is.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import accumulate, islice
from typing import NamedTuple

from onplan.base.text import regex
from onplan.syntax.code.compare import Replacement, balance, margin_of, only_formatting, skeleton

Places = dict[str, list[int]]
_FIRST_WORD = regex(r"\w+|")
_MOST_TRIES = 4  # places for one line
_MOST_WRAPPED = 200  # lines that one line may have been spread over


class CodeLine(NamedTuple):
    """A line that is not blank."""

    at: int  # its index in the text
    margin: str
    text: str  # all that follows the margin
    key: str  # what a line must share with it to match: in a file that can be parsed its skeleton, and else its text

    @property
    def signs(self) -> tuple[str, str]:
        """What to look it up by: its key, and its first word for a line that a formatter has wrapped."""
        first_word = _FIRST_WORD.match(self.text)
        return self.key or self.text[0], " " + (first_word[0] if first_word and first_word[0] else self.text[0])


class LineMatch(NamedTuple):
    """One planned line in a file, or a few where a formatter has wrapped them. These are positions in `CodeLine`s."""

    in_plan: int
    plan_end: int
    in_file: int
    file_end: int
    is_open: bool = False  # the file has opened a bracket that the plan lacks, or the reverse, which closes later


def code_lines(lines: Sequence[str], is_parsed: bool) -> list[CodeLine]:
    """Return the lines that are not blank."""
    found = []
    for at, line in enumerate(lines):
        if line.strip(" \t"):
            margin = margin_of(line)
            text = line[len(margin) :]
            found.append(CodeLine(at, margin, text, skeleton(text) if is_parsed else text))
    return found


def matches_from(planned: Sequence[CodeLine], j: int, actual: Sequence[CodeLine], i: int) -> Iterator[LineMatch]:
    """Yield the matches that follow one another from these positions."""
    surplus = 0  # how many more brackets are open in the file than in the plan
    while j < len(planned) and i < len(actual):
        if planned[j].text == actual[i].text:
            plan_end, file_end = j + 1, i + 1
        elif ends := _ends_of_match(planned, j, actual, i):
            plan_end, file_end = ends
            surplus += _balance_of(actual[i:file_end]) - _balance_of(planned[j:plan_end])
        else:
            return
        # A bracket that only one side has may stand on a line of its own.
        while surplus:
            next_planned = planned[plan_end] if plan_end < len(planned) else None
            next_actual = actual[file_end] if file_end < len(actual) else None
            if next_actual and _evens_out(next_actual, next_planned, surplus):
                surplus += balance(next_actual.text)
                file_end += 1
            elif next_planned and _evens_out(next_planned, next_actual, -surplus):
                surplus -= balance(next_planned.text)
                plan_end += 1
            else:
                break
        yield LineMatch(j, plan_end, i, file_end, is_open=bool(surplus))
        j, i = plan_end, file_end


def _ends_of_match(planned: Sequence[CodeLine], j: int, actual: Sequence[CodeLine], i: int) -> tuple[int, int] | None:
    """If both go on with the same skeleton from these positions, return the next ones where both start a line."""
    rest, actual_rest = planned[j].key, actual[i].key
    for _ in range(_MOST_WRAPPED):
        if rest == actual_rest:
            return j + 1, i + 1
        if actual_rest.startswith(rest) and j + 1 < len(planned):
            j += 1
            rest, actual_rest = planned[j].key, actual_rest[len(rest) :]
        elif rest.startswith(actual_rest) and i + 1 < len(actual):
            i += 1
            rest, actual_rest = rest[len(actual_rest) :], actual[i].key
        else:
            break
    return None


def _balance_of(lines: Sequence[CodeLine]) -> int:
    return sum(balance(line.text) for line in lines)


def _evens_out(line: CodeLine, opposite: CodeLine | None, surplus: int) -> bool:
    """Return True if the line is a bracket that lessens the surplus, and the other side does not go on with it too."""
    is_on_both_sides = opposite is not None and not opposite.key and opposite.text[0] == line.text[0]
    return not line.key and not is_on_both_sides and abs(surplus + balance(line.text)) < abs(surplus)


def places_of(lines: Sequence[CodeLine]) -> Places:
    """Return the positions of the lines, by each of their signs."""
    places: Places = {}
    for position, line in enumerate(lines):
        for sign in line.signs:
            places.setdefault(sign, []).append(position)
    return places


def resembling(planned: Sequence[CodeLine], actual: Sequence[CodeLine], places: Places) -> Iterator[LineMatch]:
    """Yield the runs of matches between two texts, in the order of both. Each run starts at the nearest like line.

    `places` is `places_of(actual)`.
    """
    j = i = 0
    while j < len(planned):
        starts: list[int] = []
        for sign in planned[j].signs:
            below = bisect_left(places.get(sign, ()), i)
            starts += places.get(sign, ())[below : below + _MOST_TRIES]
        runs = (list(islice(matches_from(planned, j, actual, start), _MOST_WRAPPED)) for start in sorted(set(starts)))
        run = max(runs, key=len, default=[])
        if run and (len(run) > 1 or planned[j].key):  # a bracket alone may match anywhere
            yield from run
            j, i = run[-1].plan_end, run[-1].file_end
        else:
            j += 1


def groups_of(matches: Sequence[LineMatch]) -> Iterator[list[LineMatch]]:
    """Yield the matches in the smallest groups that stand or fall together, since a bracket spans them."""
    group: list[LineMatch] = []
    for match in matches:
        if group and (group[-1].plan_end, group[-1].file_end) != (match.in_plan, match.in_file):
            yield group
            group = []
        group.append(match)
        if not match.is_open:
            yield group
            group = []
    if group:
        yield group


def span_of(lines: Sequence[CodeLine], start: int, end: int) -> slice:
    """Return the indexes in the text of the lines at these positions, with any blank ones between them."""
    return slice(lines[start].at, lines[end - 1].at + 1)


def confirmed(lines: Sequence[str], path: str, trials: Sequence[tuple[slice, Sequence[str]]]) -> list[bool]:
    """Return for each trial whether its planned lines, in place of those lines of the file, are the same code."""
    if not trials:
        return []
    starts = [0, *accumulate(len(line) + 1 for line in lines)]
    groups = []
    for span, planned in trials:
        groups.append([Replacement(starts[span.start], starts[span.stop], "".join(f"{line}\n" for line in planned))])
    return only_formatting("".join(f"{line}\n" for line in lines), path, groups)

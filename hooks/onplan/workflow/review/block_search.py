"""Finds where a block of the plan stands among the lines that a commit adds."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from onplan.workflow.review.code_lines import CodeLine, Syntax, code_lines, same_lines, syntax_of
from onplan.workflow.review.diffs import FileDiff
from onplan.workflow.review.plan_code import CodeBlock

_MOST_TRIES = 8  # places that are tried for one line: so many after the last match, and so many from the start

_Place = tuple[int, int]  # a file's number, and a position in its lines


class Match(NamedTuple):
    """One line of a block in a file, or a few where a formatter has wrapped it. These are positions in `CodeLine`s."""

    in_block: int
    block_end: int
    in_file: int
    file_end: int


class AddedFile:
    """The new version of a file that gains lines."""

    def __init__(self, number: int, diff: FileDiff) -> None:
        self.number = number
        self.diff = diff
        self.syntax = syntax_of(diff.path)
        self.lines = code_lines(diff.new, self.syntax)
        self._added = {position for position, line in enumerate(self.lines) if line.at in diff.added}

    def is_added(self, position: int) -> bool:
        return position in self._added

    def is_to_read(self, position: int) -> bool:
        return 0 <= position < len(self.lines) and self.diff.added.get(self.lines[position].at) == "to read"

    def added_in(self, match: Match) -> list[int]:
        return [position for position in range(match.in_file, match.file_end) if position in self._added]


class Found(NamedTuple):
    """A block's lines in one file. The matches are in the order of both."""

    block: CodeBlock
    lines: list[CodeLine]  # the block's
    file: AddedFile
    matches: list[Match]


class AddedLines:
    """The lines of one commit that are still to be read, by their text."""

    def __init__(self, diffs: Sequence[FileDiff]) -> None:
        gaining = [diff for diff in diffs if "to read" in diff.added.values()]
        self._files = [AddedFile(number, diff) for number, diff in enumerate(gaining)]
        self._by_path = {file.diff.path: file for file in self._files}
        self._syntaxes = sorted({file.syntax for file in self._files})
        self._places: dict[tuple[Syntax, str], list[_Place]] = {}  # by a line's key, and by its first token
        for file in self._files:
            for position in filter(file.is_to_read, range(len(file.lines))):
                for key in _keys(file.lines[position]):
                    self._places.setdefault((file.syntax, key), []).append((file.number, position))

    def take(self, file: AddedFile, position: int) -> None:
        """Mark a line as dictated, so that no other block can have it."""
        file.diff.added[file.lines[position].at] = "dictated"
        for key in _keys(file.lines[position]):
            places = self._places[file.syntax, key]
            del places[bisect_left(places, (file.number, position))]

    def find(self, block: CodeBlock) -> Found | None:
        """Return the block's lines in the file that has most of them, if any has."""
        best: tuple[int, Found] | None = None
        for file, runs in self._runs_by_file(block):
            weight = sum(_weight(file, run) for run in runs)
            if weight > (best[0] if best else 0):
                best = weight, Found(block, block.text.code(file.syntax), file, _in_order(runs, file))
        return best[1] if best else None

    def _runs_by_file(self, block: CodeBlock) -> Iterator[tuple[AddedFile, list[list[Match]]]]:
        """Yield the block's runs in each file that the plan names for it; with none, in the likeliest of all files."""
        files = [self._by_path[path] for path in sorted(block.files) if path in self._by_path]
        for syntax in () if block.files else self._syntaxes:
            found = list(self._runs(block.text.code(syntax), syntax, None))
            candidates = {file for file, _ in found if block.may_be_for(file.diff.path)}
            if len(candidates) == 1 and all(file in candidates for file, _ in found):
                yield found[0][0], [run for _, run in found]
            elif candidates:
                weights = Counter[AddedFile]()
                for file, run in found:
                    weights[file] += _weight(file, run) * (file in candidates)
                files += (file for file, _ in weights.most_common(2) if file in candidates)
        for file in files:
            yield file, [run for _, run in self._runs(block.text.code(file.syntax), file.syntax, file)]

    def _runs(
        self, lines: list[CodeLine], syntax: Syntax, only: AddedFile | None
    ) -> Iterator[tuple[AddedFile, list[Match]]]:
        """Walk down the block, and yield the longest run of a file's lines that each part of it makes."""
        position, matched_to, cursor = 0, 0, (only.number if only else 0, 0)
        while position < len(lines):
            key, first_token = _keys(lines[position])
            places = self._places.get((syntax, key)) or self._places.get((syntax, first_token)) or []
            tries = ((self._files[number], start) for number, start in (places and _near(places, cursor, only)))
            runs = ((file, _run_from(file, start, lines, position)) for file, start in tries)
            file, run = max(runs, key=lambda found: len(found[1]), default=(None, []))
            if file and run:
                yield file, [*_unchanged_above(file, run[0], lines, matched_to), *run]
                position = matched_to = run[-1].block_end
                if len(run) > 1 or cursor[1] == 0:  # one common line may match anywhere
                    cursor = (file.number, run[-1].file_end)
            else:
                position += 1


def _keys(line: CodeLine) -> tuple[str, str]:
    return line.key, line.first_token


def _near(places: list[_Place], cursor: _Place, only: AddedFile | None) -> list[_Place]:
    """Return the few places worth trying, the nearest below the cursor first."""
    start, end = (bisect_left(places, (only.number + n, 0)) for n in (0, 1)) if only else (0, len(places))
    below = max(bisect_left(places, cursor), start)
    return places[below : min(below + _MOST_TRIES, end)] + places[start : min(start + _MOST_TRIES, below)]


def _run_from(file: AddedFile, start: int, lines: list[CodeLine], position: int) -> list[Match]:
    """Return the matches that follow one another from these positions. A line that is dictated already ends them."""
    run = []
    while start < len(file.lines) and position < len(lines):
        if not (after := same_lines(file.lines, start, lines, position)):
            break
        match = Match(position, after[1], start, after[0])
        if not all(map(file.is_to_read, file.added_in(match))):
            break
        run.append(match)
        start, position = after
    return run


def _unchanged_above(file: AddedFile, first: Match, lines: list[CodeLine], top: int) -> list[Match]:
    """Return the matches for the old lines that a block quotes above its new ones, to show where those go."""
    found: list[Match] = []
    i, j = first.in_file - 1, first.in_block - 1
    while i >= 0 and j >= top and not file.is_added(i) and file.lines[i].key == lines[j].key:
        found.append(Match(j, j + 1, i, i + 1))
        i, j = i - 1, j - 1
    return found[::-1]


def _weight(file: AddedFile, run: list[Match]) -> int:
    """Return how much added code a run accounts for. Brackets alone count for nothing."""
    keys = (file.lines[position].key for match in run for position in file.added_in(match))
    return sum(len(key) for key in keys if key.strip("\0()[]{};,"))


def _in_order(runs: list[list[Match]], file: AddedFile) -> list[Match]:
    """Return the matches that have the same order in the block and the file. The heavier run wins a contradiction."""
    if len(runs) == 1:
        return runs[0]
    kept: list[Match] = []
    for run in sorted(runs, key=lambda run: -_weight(file, run)):
        at = bisect_left(kept, run[0])
        start = kept[at - 1].file_end if at else 0
        end = kept[at].in_file if at < len(kept) else len(file.lines)
        kept[at:at] = [match for match in run if start <= match.in_file and match.file_end <= end]
    return kept

"""Finds a task's blocks of code among the lines that a commit adds, and marks those lines as dictated.

A block says what its lines are and in which order, but not where they go. A line that it has and the file lacks is no
changed line, and neither is the old code between two of its lines. So the lines beside each such seam are read, and so
is the first line of a block that lands in a function which it did not bring.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import pairwise, takewhile
from typing import NamedTuple

from onplan.change import Hunk
from onplan.review.changed_tests import tests_of
from onplan.review.code_lines import CodeLine, LineMatch, code_lines, confirmed, groups_of, matches_from, span_of
from onplan.review.diffs import FileDiff, added_lines, removed_lines
from onplan.review.plan_code import BlockKey, CodeBlock
from onplan.scope.file_kinds import is_test_code
from onplan.syntax.code import outline
from onplan.syntax.code.compare import skeleton
from onplan.syntax.code.languages import has_grammar, spacing_of

Homes = dict[BlockKey, str]  # for each block, the file where an earlier commit has put it
_MOST_TRIES = 8  # places that are tried for one line: so many after the last match, and so many from the start
_Place = tuple[int, int]  # a file's number, and a position in its lines


def dictate_blocks(blocks: Sequence[CodeBlock], diffs: Sequence[FileDiff], homes: Homes) -> None:
    """Mark the added lines that the blocks give. The blocks are in the plan's order, and each is given once."""
    found = _Placer(diffs, homes).place(blocks) if blocks else []
    in_doubt: list[tuple[_AddedFile, int]] = []
    for one in found:
        in_doubt += ((one.file, position) for position in (*_seams(one), *_blank_seams(one), *_landing(one)))
    _note_what_is_replaced(found)
    in_doubt += _out_of_order(found)
    for file, position in in_doubt:
        file.diff.added[file.lines[position].at] = "to read"


class _AddedFile:
    """The new version of a file that gains lines."""

    def __init__(self, number: int, diff: FileDiff) -> None:
        self.number = number
        self.diff = diff
        self.has_grammar = has_grammar(diff.path)
        self.lines = code_lines(diff.new, self.has_grammar)
        self._added = {position for position, line in enumerate(self.lines) if line.at in diff.added}

    def may_take(self, block: CodeBlock) -> bool:
        return block.may_be_for(self.diff.path) and (not block.text.is_a_test or self._holds_tests)

    @cached_property
    def _holds_tests(self) -> bool:
        """Whether it is test code by its name, or has tests beside its code, as a Rust file may."""
        return is_test_code(self.diff.path) or bool(tests_of(self.diff, is_new=True))

    def is_added(self, position: int) -> bool:
        return position in self._added

    def is_to_read(self, position: int) -> bool:
        return 0 <= position < len(self.lines) and self.diff.added.get(self.lines[position].at) == "to read"

    def added_in(self, *matches: LineMatch) -> list[int]:
        positions: list[int] = []
        for match in matches:
            positions += [at for at in range(match.in_file, match.file_end) if at in self._added]
        return positions


class _BlockMatch(NamedTuple):
    """A block's lines in one file. The matches are in the order of both."""

    block: CodeBlock
    lines: list[CodeLine]  # the block's
    file: _AddedFile
    matches: list[LineMatch]


class _Placer:
    """Gives each block the added lines that it dictates."""

    def __init__(self, diffs: Sequence[FileDiff], homes: Homes) -> None:
        self._added = _AddedLines(diffs)
        self._homes = homes
        self._old_lines: dict[str, set[str]] = {}
        self._old_skeletons: dict[str, str] = {}

    def place(self, blocks: Sequence[CodeBlock]) -> list[_BlockMatch]:
        """Place the long blocks first, and those that are mostly there before any that only share a few lines."""
        placed: dict[int, _BlockMatch] = {}
        partly_there = []
        for order, block in sorted(enumerate(blocks), key=lambda numbered: -len(numbered[1].text.lines)):
            found = self._find(block)
            if found and 2 * sum(match.plan_end - match.in_plan for match in found.matches) < len(found.lines):
                partly_there.append(order)
            elif found:
                placed[order] = self._take(found)
        for order in partly_there:
            if found := self._find(blocks[order]):
                placed[order] = self._take(found)
        return [placed[order] for order in sorted(placed) if placed[order].matches]

    def _find(self, block: CodeBlock) -> _BlockMatch | None:
        if home := self._homes.get(block.text.key):
            block = block._replace(files=frozenset([home]))
        found = self._added.find(block)
        return None if found and self._was_there(block, found.file.diff) else found

    def _was_there(self, block: CodeBlock, diff: FileDiff) -> bool:
        """Return True if the file had all the block's lines already: it quotes old code, or has been written before."""
        if diff.path not in self._old_lines:
            self._old_lines[diff.path] = {"", *map(str.strip, diff.old)}
        old = self._old_lines[diff.path]
        lacking = [
            line for at, line in enumerate(block.text.lines) if line.strip() not in old and not block.is_optional(at)
        ]
        if not lacking or not diff.old or not has_grammar(diff.path):
            return not lacking
        if diff.path not in self._old_skeletons:  # a formatter may have wrapped them
            self._old_skeletons[diff.path] = skeleton("".join(diff.old))
        old_code = self._old_skeletons[diff.path]
        if block.text.key in self._homes:
            return all(skeleton(line) in old_code for line in lacking)
        return len(block.text.lines) > 1 and skeleton("".join(block.text.lines)) in old_code

    def _take(self, found: _BlockMatch) -> _BlockMatch:
        """Mark the lines as dictated, and return the block with only the matches that it keeps."""
        matches = [] if _is_in_text(found) else _faithful_matches(found)
        for position in found.file.added_in(*matches):
            self._added.take(found.file, position)
        if matches:
            self._homes[found.block.text.key] = found.file.diff.path
        return found._replace(matches=matches)


class _AddedLines:
    """The lines of one commit that are still to be read, by their text."""

    def __init__(self, diffs: Sequence[FileDiff]) -> None:
        gaining = [diff for diff in diffs if "to read" in diff.added.values()]
        self._files = [_AddedFile(number, diff) for number, diff in enumerate(gaining)]
        self._by_path = {file.diff.path: file for file in self._files}
        self._kinds = sorted({file.has_grammar for file in self._files})
        self._places: dict[tuple[bool, str], list[_Place]] = {}  # by whether the file has a grammar, and a line's signs
        for file in self._files:
            for position in filter(file.is_to_read, range(len(file.lines))):
                for key in file.lines[position].signs:
                    self._places.setdefault((file.has_grammar, key), []).append((file.number, position))

    def take(self, file: _AddedFile, position: int) -> None:
        """Mark a line as dictated, so that no other block can have it."""
        file.diff.added[file.lines[position].at] = "dictated"
        file.diff.given.add(file.lines[position].at)
        for key in file.lines[position].signs:
            places = self._places[file.has_grammar, key]
            del places[bisect_left(places, (file.number, position))]

    def find(self, block: CodeBlock) -> _BlockMatch | None:
        """Return the block's lines in the file that has most of them, if any has."""
        best, best_weight = None, 0
        for file, runs in self._runs_by_file(block):
            weight = sum(_weight(file, run) for run in runs)
            if weight > best_weight:
                best = _BlockMatch(block, block.text.code(file.has_grammar), file, _in_order(runs, file))
                best_weight = weight
        return best

    def _runs_by_file(self, block: CodeBlock) -> Iterator[tuple[_AddedFile, list[list[LineMatch]]]]:
        """Yield the block's runs in each file that the plan names for it; with none, in the likeliest of all files."""
        files = [self._by_path[path] for path in sorted(block.files) if path in self._by_path]
        files = [file for file in files if file.may_take(block)]
        for is_parsed in () if block.files else self._kinds:
            found = list(self._runs(block.text.code(is_parsed), is_parsed, None))
            candidates = {file for file, _ in found if file.may_take(block)}
            if len(candidates) == 1 and all(file in candidates for file, _ in found):
                yield found[0][0], [run for _, run in found]
            elif candidates:
                weights = Counter[_AddedFile]()
                for file, run in found:
                    weights[file] += _weight(file, run) * (file in candidates)
                files += (file for file, _ in weights.most_common(2) if file in candidates)
        for file in files:
            yield file, [run for _, run in self._runs(block.text.code(file.has_grammar), file.has_grammar, file)]

    def _runs(
        self, lines: list[CodeLine], is_parsed: bool, only: _AddedFile | None
    ) -> Iterator[tuple[_AddedFile, list[LineMatch]]]:
        """Walk down the block, and yield the longest run of a file's lines that each part of it makes."""
        position = matched_to = 0
        cursor = (only.number if only else 0, 0)
        while position < len(lines):
            key, first_word = lines[position].signs
            places = self._places.get((is_parsed, key)) or self._places.get((is_parsed, first_word)) or []
            starts = _near(places, cursor, only) if places else []
            tries = ((self._files[number], start) for number, start in starts)
            runs = ((file, _run_from(file, start, lines, position)) for file, start in tries)
            file, run = max(runs, key=lambda found: len(found[1]), default=(None, []))
            if file and run:
                yield file, [*_unchanged_above(file, run[0], lines, matched_to), *run]
                position = matched_to = run[-1].plan_end
                if len(run) > 1 or cursor[1] == 0:  # one common line may match anywhere
                    cursor = (file.number, run[-1].file_end)
            else:
                position += 1


def _faithful_matches(found: _BlockMatch) -> list[LineMatch]:
    """Return the matches that are as the block has them, or as a formatter may have laid them out."""
    shift = _usual_shift(found)
    file, block = found.file, found.block.text
    kept = []
    in_doubt = []
    trials = []
    for group in groups_of(found.matches):
        as_written = [match for match in group if _is_as_written(found, match, shift)]
        if len(as_written) == len(group) or not file.has_grammar:
            kept += as_written
            continue
        planned = block.lines[span_of(found.lines, group[0].in_plan, group[-1].plan_end)]
        if spacing_of(file.diff.path) == "indented":
            planned = [_shifted(line, shift) for line in planned]
        in_doubt.append((group, as_written))
        trials.append((span_of(file.lines, group[0].in_file, group[-1].file_end), planned))
    results = confirmed(file.diff.new, file.diff.path, trials)
    for (group, as_written), is_the_same in zip(in_doubt, results, strict=True):
        kept += group if is_the_same else as_written
    return sorted(kept)


def _is_as_written(found: _BlockMatch, match: LineMatch, shift: str) -> bool:
    actual, planned = found.file.lines[match.in_file], found.lines[match.in_plan]
    is_one_line = match.file_end - match.in_file == match.plan_end - match.in_plan == 1
    return is_one_line and actual.text == planned.text and _shift(actual.margin, planned.margin) == shift


def _usual_shift(found: _BlockMatch) -> str:
    """Return how far the whole block is shifted. A plan may show a method without the indentation of its class.

    One line alone is not shifted, and neither is a block that starts where the plan has it.
    """
    shifts = [_shift(found.file.lines[m.in_file].margin, found.lines[m.in_plan].margin) for m in found.matches]
    counts = Counter(shift for shift in shifts if shift is not None)
    usual = max(counts, key=lambda shift: (counts[shift], not shift), default="")
    return usual if counts[usual] > 1 and shifts[0] != "" else ""


def _shifted(line: str, shift: str) -> str:
    if not line.strip():
        return line
    return line.removeprefix(shift[1:]) if shift.startswith("-") else shift + line


def _is_in_text(found: _BlockMatch) -> bool:
    """Return True if the block lands in a comment or a string, where it is no code."""
    at = found.file.lines[found.matches[0].in_file].at
    tree = found.file.diff.new_tree if at else None
    return tree is not None and outline.is_in_text(tree, found.file.diff.new[at], at)


def _landing(found: _BlockMatch) -> list[int]:
    """Return the block's first added line if that may be in a function which the block did not bring."""
    file = found.file
    at = file.lines[found.matches[0].in_file].at
    if not file.has_grammar or not at:
        return []
    tree = file.diff.new_tree
    is_in_doubt = not tree or outline.is_in_a_function(tree, file.diff.new[at], at)
    return file.added_in(*found.matches)[:1] if is_in_doubt else []


def _shift(actual: str, planned: str) -> str | None:
    """Return what is put before the planned indentation, or with a `-` what is taken from it. None if neither fits."""
    if actual.endswith(planned):
        return actual.removesuffix(planned)
    return "-" + planned.removesuffix(actual) if planned.endswith(actual) else None


def _seams(found: _BlockMatch) -> Iterator[int]:
    """Yield the lines beside each place where the file departs from the block, and no line to read shows that."""
    block, lines, file, matches = found
    added = file.added_in(*matches)
    if not added:
        return

    def lacks_lines(start: int, end: int) -> bool:
        return not all(block.is_optional(line.at) for line in lines[start:end])

    def has_a_stand_in(positions: Iterable[int]) -> bool:
        """Return True if a line to read stands at one of the positions, and so shows that planned ones are lacking."""
        shown = [file.lines[position].at for position in positions if file.is_to_read(position)]
        file.diff.stand_ins.update(shown)
        return bool(shown)

    if lacks_lines(0, matches[0].in_plan) and not has_a_stand_in([matches[0].in_file - 1]):
        yield added[0]
    if lacks_lines(matches[-1].plan_end, len(lines)) and not has_a_stand_in([matches[-1].file_end]):
        yield added[-1]
    added_above = 0
    for above, below in pairwise(matches):
        added_above += len(file.added_in(above))
        between = range(above.file_end, below.in_file)
        if not between and above.plan_end == below.in_plan:
            continue
        is_elided = any(line.at in block.text.elisions for line in lines[above.plan_end : below.in_plan])
        is_split = not is_elided and not all(map(file.is_to_read, between))
        if is_split or (lacks_lines(above.plan_end, below.in_plan) and not has_a_stand_in(between)):
            yield from added[max(added_above - 1, 0) : added_above + 1]


def _blank_seams(found: _BlockMatch) -> Iterator[int]:
    """Have blank lines read that the block lacks, and yield the lines around any that only the block has.

    That is only where a blank line may have a meaning.
    """
    block, lines, file, matches = found
    diff = file.diff
    for above, below in () if block.text.is_a_diff else pairwise(matches):
        if (above.plan_end, above.file_end) != (below.in_plan, below.in_file):
            continue
        gap = range(file.lines[above.file_end - 1].at + 1, file.lines[below.in_file].at)
        planned = lines[below.in_plan].at - lines[above.plan_end - 1].at - 1
        if len(gap) != planned and diff.minds_a_blank(gap.start):
            blanks = [at for at in gap if at in diff.added]
            diff.added.update(dict.fromkeys(blanks, "to read"))
            if len(gap) < planned or not blanks:
                yield from file.added_in(above, below)


def _note_what_is_replaced(found: list[_BlockMatch]) -> None:
    """Note the removed lines whose place the blocks take: those within one, or as many at an edge as they add there."""
    planned: dict[tuple[_AddedFile, Hunk], set[str]] = {}  # the lines of the blocks that each hunk meets
    within_a_block = set()
    for block, lines, file, matches in found:
        hunks = file.diff.hunks
        span = span_of(file.lines, matches[0].in_file, matches[-1].file_end)
        first = bisect_left(hunks, span.start, key=lambda hunk: hunk.new_start + hunk.added)
        for hunk in hunks[first : bisect_left(hunks, span.stop, key=lambda hunk: hunk.new_start)]:
            planned.setdefault((file, hunk), set()).update(line.text for line in lines)
            if span.start < hunk.new_start and hunk.new_start + hunk.added < span.stop and not block.text.elisions:
                within_a_block.add((file, hunk))
    for (file, hunk), texts in planned.items():
        diff = file.diff
        removed = [at for at in removed_lines([hunk]) if diff.removed[at] != "neither"]
        if (file, hunk) in within_a_block or len(removed) <= sum(at in diff.given for at in added_lines([hunk])):
            diff.replaced.update(at for at in removed if diff.old[at].lstrip() not in texts)


def _out_of_order(found: list[_BlockMatch]) -> Iterator[tuple[_AddedFile, int]]:
    """Yield the lines where two blocks of one file meet, if the plan has those blocks the other way round."""
    by_place = sorted(enumerate(found), key=lambda one: (one[1].file.number, one[1].matches[0].in_file))
    for (order, above), (next_order, below) in pairwise(by_place):
        if above.file is below.file and order > next_order:
            meeting = above.file.added_in(*above.matches)[-1:] + below.file.added_in(*below.matches)[:1]
            yield from ((above.file, position) for position in meeting)


def _near(places: list[_Place], cursor: _Place, only: _AddedFile | None) -> list[_Place]:
    """Return the few places worth trying, the nearest below the cursor first."""
    start = bisect_left(places, (only.number, 0)) if only else 0
    end = bisect_left(places, (only.number + 1, 0)) if only else len(places)
    below = max(bisect_left(places, cursor), start)
    return places[below : min(below + _MOST_TRIES, end)] + places[start : min(start + _MOST_TRIES, below)]


def _run_from(file: _AddedFile, start: int, lines: list[CodeLine], position: int) -> list[LineMatch]:
    """Return the matches that follow one another from these positions. A line that is dictated already ends them."""
    matches = matches_from(lines, position, file.lines, start)
    return list(takewhile(lambda match: all(map(file.is_to_read, file.added_in(match))), matches))


def _unchanged_above(file: _AddedFile, first: LineMatch, lines: list[CodeLine], top: int) -> list[LineMatch]:
    """Return the matches for the old lines that a block quotes above its new ones, to show where those go."""
    found: list[LineMatch] = []
    i, j = first.in_file - 1, first.in_plan - 1
    while i >= 0 and j >= top and not file.is_added(i) and file.lines[i].signs == lines[j].signs:
        found.append(LineMatch(j, j + 1, i, i + 1))
        i, j = i - 1, j - 1
    return found[::-1]


def _weight(file: _AddedFile, run: list[LineMatch]) -> int:
    """Return how much added code a run accounts for. Brackets alone count for nothing."""
    texts = (file.lines[position].text for position in file.added_in(*run))
    return sum(len(text) for text in texts if text.strip(" ()[]{};,"))


def _in_order(runs: list[list[LineMatch]], file: _AddedFile) -> list[LineMatch]:
    """Return the matches that have the same order in the block and the file. The heavier run wins a contradiction."""
    if len(runs) == 1:
        return runs[0]
    kept: list[LineMatch] = []
    for run in sorted(runs, key=lambda run: -_weight(file, run)):
        at = bisect_left(kept, run[0])
        start = kept[at - 1].file_end if at else 0
        end = kept[at].in_file if at < len(kept) else len(file.lines)
        kept[at:at] = [match for match in run if start <= match.in_file and match.file_end <= end]
    return kept

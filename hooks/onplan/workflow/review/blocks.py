"""Lines that a task's blocks of code dictate.

A block says what its lines are and in which order, but not where they go. A line that it has and the file lacks is no
changed line, and neither is the old code between two of its lines. So at each such seam the lines beside it are read.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

from onplan.workflow.review.block_search import AddedFile, AddedLines, Found, Match
from onplan.workflow.review.diffs import FileDiff
from onplan.workflow.review.plan_code import CodeBlock

Homes = dict[tuple[str, int], str]  # for each block that names no file, the one where an earlier commit has put it


def dictate_blocks(blocks: Sequence[CodeBlock], diffs: Sequence[FileDiff], homes: Homes) -> None:
    """Mark the added lines that the blocks give. The blocks are in the plan's order, and each is given once."""
    found = _Placer(diffs, homes).place(blocks) if blocks else []
    in_doubt = [(one.file, position) for one in found for position in _seams(one)]
    for file, position in [*in_doubt, *_out_of_order(found)]:
        file.diff.added[file.lines[position].at] = "to read"


class _Placer:
    """Gives each block the added lines that it dictates."""

    def __init__(self, diffs: Sequence[FileDiff], homes: Homes) -> None:
        self._added = AddedLines(diffs)
        self._homes = homes
        self._old_lines: dict[str, set[str]] = {}

    def place(self, blocks: Sequence[CodeBlock]) -> list[Found]:
        """Place the long blocks first, and those that are mostly there before any that only share a few lines."""
        placed: dict[int, Found] = {}
        partly_there = []
        for order, block in sorted(enumerate(blocks), key=lambda numbered: -len(numbered[1].text.lines)):
            found = self._find(block)
            if found and 2 * sum(match.block_end - match.in_block for match in found.matches) < len(found.lines):
                partly_there.append(order)
            elif found:
                placed[order] = self._take(found)
        for order in partly_there:
            if found := self._find(blocks[order]):
                placed[order] = self._take(found)
        return [placed[order] for order in sorted(placed) if placed[order].matches]

    def _find(self, block: CodeBlock) -> Found | None:
        if home := self._homes.get((block.text.plan, block.text.line)):
            block = block._replace(files=frozenset([home]))
        found = self._added.find(block)
        return None if found and self._was_there(block, found.file.diff) else found

    def _was_there(self, block: CodeBlock, diff: FileDiff) -> bool:
        """Return True if the file had all the block's lines already: it quotes old code, or has been written before."""
        if diff.path not in self._old_lines:
            self._old_lines[diff.path] = {"", *map(str.strip, diff.old)}
        old = self._old_lines[diff.path]
        return all(line.strip() in old or block.is_optional(at) for at, line in enumerate(block.text.lines))

    def _take(self, found: Found) -> Found:
        """Mark the lines as dictated, and return the block with only the matches that it keeps."""
        matches = _with_its_indentation(found)
        for match in matches:
            for position in found.file.added_in(match):
                self._added.take(found.file, position)
        if matches and not found.block.files:
            self._homes[found.block.text.plan, found.block.text.line] = found.file.diff.path
        return found._replace(matches=matches)


def _with_its_indentation(found: Found) -> list[Match]:
    """Return the matches that are indented as the block has them.

    A plan may show a method without the indentation of its class, so all may be shifted alike. One line alone may not.
    """
    shifts = {}
    for match in found.matches:
        actual, planned = found.file.lines[match.in_file].margin, found.lines[match.in_block].margin
        if actual is not None:
            shifts[match] = _shift(actual, planned)
    counts = Counter(shift for shift in shifts.values() if shift is not None)
    usual = max(counts, key=lambda shift: (counts[shift], not shift), default="")
    if counts[usual] < 2:
        usual = ""
    return [match for match in found.matches if shifts.get(match, usual) == usual]


def _shift(actual: str, planned: str | None) -> str | None:
    """Return what is put before the planned indentation, or with a `-` what is taken from it. None if neither fits."""
    if planned is None:
        return None
    if actual.endswith(planned):
        return actual.removesuffix(planned)
    return "-" + planned.removesuffix(actual) if planned.endswith(actual) else None


def _seams(found: Found) -> Iterator[int]:
    """Yield the lines beside each place where the file departs from the block, and no line to read shows that."""
    block, lines, file, matches = found
    added = [position for match in matches for position in file.added_in(match)]
    if not added:
        return

    def lacks_lines(start: int, end: int) -> bool:
        return not all(block.is_optional(line.at) for line in lines[start:end])

    if lacks_lines(0, matches[0].in_block) and not file.is_to_read(matches[0].in_file - 1):
        yield added[0]
    if lacks_lines(matches[-1].block_end, len(lines)) and not file.is_to_read(matches[-1].file_end):
        yield added[-1]
    added_above = 0
    for above, below in pairwise(matches):
        added_above += len(file.added_in(above))
        between = range(above.file_end, below.in_file)
        if not between and above.block_end == below.in_block:
            continue
        is_elided = any(line.at in block.text.elisions for line in lines[above.block_end : below.in_block])
        is_split = not is_elided and not all(map(file.is_to_read, between))
        if is_split or (lacks_lines(above.block_end, below.in_block) and not any(map(file.is_to_read, between))):
            yield from added[max(added_above - 1, 0) : added_above + 1]


def _out_of_order(found: list[Found]) -> Iterator[tuple[AddedFile, int]]:
    """Yield the lines where two blocks of one file meet, if the plan has those blocks the other way round."""
    by_place = sorted(enumerate(found), key=lambda one: (one[1].file.number, one[1].matches[0].in_file))
    for (order, above), (next_order, below) in pairwise(by_place):
        if above.file is below.file and order > next_order:
            upper, lower = ([at for match in one.matches for at in one.file.added_in(match)] for one in (above, below))
            yield from ((above.file, position) for position in [*upper[-1:], *lower[:1]])

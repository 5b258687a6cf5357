"""What the rule `exact-edits` says of a file that is not, byte for byte, what its edits give."""

from collections import Counter
from collections.abc import Iterator
from functools import cached_property, partial
from itertools import accumulate
from typing import NamedTuple

from onplan.change import Hunk
from onplan.checks.evaluator import COMPARE_IT, WITH_OTHER_SPACING
from onplan.plan.contract import Edit
from onplan.plan.model import Task
from onplan.rules.case import Case
from onplan.syntax.code.compare import Replacement, can_be_parsed, compare, occurrences, only_formatting, skeleton
from onplan.syntax.code.spacing import is_respaced
from onplan.verdict import Finding

_RESPACED = "there but for its spacing"
_MOST_HUNKS = 5
_MOST_QUOTED = 12  # lines of each side of a hunk
_LONGEST_QUOTE = 200  # characters of a line


class _Difference(NamedTuple):
    """A hunk between the expected text and the committed one, which is more than formatting."""

    edits: list[Edit]  # those that it overlaps
    line: int | None
    quote: tuple[str, ...] = ()
    changed_edits: tuple[Edit, ...] = ()  # those whose own lines it changes or splits, and does not just stand beside


class EditComparison:
    """Compares a committed file with the expected text, in which `spans` has the place of each edit's new text."""

    def __init__(
        self,
        case: Case,
        path: str,
        owners: dict[Edit, Task],
        expected: str,
        spans: dict[Edit, tuple[int, int]],
        actual: str,
    ) -> None:
        self._case = case
        self._path = path
        self._owners = owners
        self._expected = expected
        self._spans = spans
        self._actual = actual
        self._wanted = expected.split("\n")
        self._found = actual.split("\n")
        self._first_edit = next(iter(owners))

    def findings(self, only_the_edits: bool) -> Iterator[Finding]:
        likeness = compare(self._expected, self._actual, self._path)
        if likeness == "probably the same":
            yield self._doubt(self._first_edit, f"{self._path} has its edits, but {WITH_OTHER_SPACING}")
        elif likeness == "different":
            yield from self._explain(only_the_edits)

    def _explain(self, only_the_edits: bool) -> Iterator[Finding]:
        """Name each edit that is missing or altered, and then each change that belongs to no edit."""
        path, case = self._path, self._case
        faults = {edit: self._fault_of(edit) for edit in self._owners}
        named: set[Edit] = set()
        unaccounted = []
        differences = self._differences()
        for difference in differences or [_Difference([], 1)]:
            wrong = [edit for edit in difference.edits if faults[edit] not in (None, _RESPACED)]
            if not wrong:
                unaccounted.append(difference)
            for edit in wrong:
                if edit not in named:
                    step = f"Make the edit exactly as written. If it cannot work, {case.stop(self._owners[edit])}"
                    yield self._finding(edit, f"{edit.label} is {faults[edit]} {path}", step, difference)
            named.update(wrong)
        # If the plan asks for more changes than its blocks spell out, only the edits themselves count.
        if only_the_edits or any(path in scope.contract.partly_edited for scope in case.scopes):
            changed = {edit for difference in differences for edit in difference.changed_edits}
            for edit, fault in faults.items():
                if fault == _RESPACED:
                    yield self._doubt(edit, f"{path} has {edit.label} {WITH_OTHER_SPACING}")
                elif only_the_edits and edit in changed - named:
                    yield self._doubt(edit, f"{path} has the text of {edit.label}, but the lines that it wrote differ")
            return
        step = f"Undo it. If the task needs it, {case.stop(self._owners[self._first_edit])}"
        for difference in unaccounted[:_MOST_HUNKS]:
            message = f"{path} has a change at line {difference.line} that no edit accounts for"
            yield self._finding(self._first_edit, message, step, difference)

    def _fault_of(self, edit: Edit) -> str | None:
        """Return "missing from" or "altered in" for an edit that was not made as written."""
        before, after = edit.before.strip(), edit.after.strip()
        count = partial(occurrences, path=self._path, as_words=True)
        wanted = count(after, self._expected, enough=0).sure
        made = count(after, self._actual, enough=wanted) if after else None
        old_text = count(before, self._actual).probable
        keeps_old_text = old_text > count(before, self._expected).probable
        if not keeps_old_text and (not made or made.probable >= wanted):
            return _RESPACED if made and made.sure < wanted else None
        is_untouched = old_text and (not made or not made.probable or after in before)
        return "missing from" if is_untouched else "altered in"

    def _differences(self) -> list[_Difference]:
        hunks = self._case.change.before.blobs.text_hunks(self._wanted, self._found)
        formatting = self._formatting_among(hunks)
        edit_lines = {
            edit: (self._expected.count("\n", 0, start), self._expected.count("\n", 0, end))
            for edit, (start, end) in self._spans.items()
        }
        # An edit within a line ends before that line's end.
        own_ends = {edit: self._expected.count("\n", 0, max(end - 1, 0)) + 1 for edit, (_, end) in self._spans.items()}
        differences = []
        for hunk in hunks:
            if hunk in formatting:
                continue
            start, end = hunk.old_start, hunk.old_start + hunk.removed
            edits = [edit for edit, (first, last) in edit_lines.items() if first <= end and start <= last]
            line = min(hunk.new_start + 1, max(len(self._found) - 1, 1))
            missing, extra = self._sides(hunk)
            changed = tuple(edit for edit in edits if edit_lines[edit][0] < end and start < own_ends[edit])
            differences.append(_Difference(edits, line, (*_quoted("-", missing), *_quoted("+", extra)), changed))
        return differences

    def _formatting_among(self, hunks: list[Hunk]) -> set[Hunk]:
        """Return the hunks that are only a formatter's work. Those that move lines, as of imports, go together."""
        groups = []
        moving = []
        missing_lines = Counter(_letters(line) for hunk in hunks for line in self._sides(hunk)[0])
        extra_lines = Counter(_letters(line) for hunk in hunks for line in self._sides(hunk)[1])
        for hunk in hunks:
            missing, extra = self._sides(hunk)
            if _letters("".join(missing)) == _letters("".join(extra)):
                groups.append([hunk])
            elif all(_letters(line) in extra_lines for line in missing):
                moving += [hunk] if all(_letters(line) in missing_lines for line in extra) else []
        groups += [moving] if moving else []
        trials = [list(map(self._undoing, group)) for group in groups]
        if can_be_parsed(self._actual, self._path):
            results = only_formatting(self._actual, self._path, trials)
        else:
            results = list(map(self._is_probably_formatting, groups))
        return {hunk for group, is_formatting in zip(groups, results, strict=True) if is_formatting for hunk in group}

    def _is_probably_formatting(self, hunks: list[Hunk]) -> bool:
        missing, extra = ("\n".join(line for hunk in hunks for line in self._sides(hunk)[side]) for side in (0, 1))
        return is_respaced(missing, extra, self._path)

    def _undoing(self, hunk: Hunk) -> Replacement:
        start, end = self._line_starts[hunk.new_start], self._line_starts[hunk.new_start + hunk.added]
        return Replacement(start, end, "".join(f"{line}\n" for line in self._sides(hunk)[0]))

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *accumulate(len(line) + 1 for line in self._found)]

    def _sides(self, hunk: Hunk) -> tuple[list[str], list[str]]:
        """Return the hunk's expected lines, and its committed ones."""
        missing = self._wanted[hunk.old_start : hunk.old_start + hunk.removed]
        return missing, self._found[hunk.new_start : hunk.new_start + hunk.added]

    def _doubt(self, edit: Edit, message: str) -> Finding:
        return self._finding(edit, message, COMPARE_IT, _Difference([], None))._replace(severity="warning")

    def _finding(self, edit: Edit, message: str, step: str, where: _Difference) -> Finding:
        plan = self._owners[edit].plan
        return Finding("exact-edits", message, step, self._path, where.line, plan, edit.line, detail=where.quote)


def _letters(text: str) -> str:
    """Return what a formatter leaves of a text even if it sorts the names in it."""
    return "".join(sorted(skeleton(text)))


def _quoted(sign: str, lines: list[str]) -> list[str]:
    return [f"{sign} {line}"[:_LONGEST_QUOTE] for line in lines[:_MOST_QUOTED]]

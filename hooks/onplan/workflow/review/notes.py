"""Notes on one commit: tests that it removes, skips or weakens, and stubs that it adds. A dictated change gets none."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence

from onplan.base.text import counted, regex
from onplan.config import is_markdown
from onplan.scope.file_kinds import tool_pattern
from onplan.workflow.review.diffs import FileDiff
from onplan.workflow.review.frameworks import Assertion, Test, framework_of, tests_in
from onplan.workflow.review.model import Note, NoteKind

_STUB = regex(
    r"(?:^\W{0,4}|(?:#|//|/\*|<!--|--)\s{0,4})(?:TODO|FIXME)\b|\b(?:todo|unimplemented)!\(|\bTODO\(\)"
    r"|\b(?:raise|throw new) (?:NotImplemented|UnsupportedOperation)|(?i:\bnot (?:yet )?implemented\b)"
    r"|(?i:[\"'`](?:todo|unimplemented)[\"'`]\))"
)
_LONGEST_LINE = 1_000


class CommitNotes:
    """Gives the notes for each file of a commit. What it only moves, within a file or between two, gets none."""

    def __init__(self, commit: str, diffs: Sequence[FileDiff]) -> None:
        self._commit = commit
        self._moved_lines = Counter(diff.old[at].strip() for diff in diffs for at in diff.removed)
        self._tests = {diff.path: _tests_of(diff) for diff in diffs}
        self._gained_tests = Counter[str]()
        for old, new in self._tests.values():
            self._gained_tests += Counter(test.name for test in new) - Counter(test.name for test in old)

    def of(self, diff: FileDiff) -> list[Note]:
        notes = [*self._of_tests(diff), *self._of_added_lines(diff)]
        return [note._replace(commit=self._commit) for note in notes]

    def _of_added_lines(self, diff: FileDiff) -> Iterator[Note]:
        if is_markdown(diff.path) or tool_pattern(diff.path):
            return
        framework = framework_of(diff.path)
        for at in (at for at, state in diff.added.items() if state == "to read"):
            text = diff.new[at].strip()
            is_skip = framework and framework.skip.match(text[:_LONGEST_LINE])
            if not is_skip and not _STUB.search(text[:_LONGEST_LINE]):
                continue
            if self._moved_lines[text]:
                self._moved_lines[text] -= 1
            elif is_skip:
                yield Note("test-skipped", diff.path, at + 1, f"tests may no longer run: {text[:120]}")
            else:
                yield Note("stub", diff.path, at + 1, f"work may be left undone: {text[:120]}")

    def _of_tests(self, diff: FileDiff) -> Iterator[Note]:
        old, new = self._tests[diff.path]
        pairs = list(_with_successors(old, new, diff))
        gone = [test for test, successor in pairs if not successor and self._is_lost(test, diff)]
        if len(gone) > 1 and not new:
            yield Note("test-removed", diff.path, 1, f"all its {counted(len(gone), 'test')} are removed", sign="-")
        else:
            yield from (_on_old_line("test-removed", diff, t.lines, f"the test {t.name} is removed") for t in gone)
        for test, successor in pairs:
            if successor and _is_touched(test.lines, diff) and (changed := _changed_assertions(test, successor, diff)):
                message = f"{counted(len(changed), 'assertion')} of {test.name} changed or removed"
                yield _on_old_line("assertion-changed", diff, changed[0].lines, message)

    def _is_lost(self, test: Test, diff: FileDiff) -> bool:
        if self._gained_tests[test.name]:
            self._gained_tests[test.name] -= 1
            return False
        return not _is_dictated_away(test.lines, diff)


def _tests_of(diff: FileDiff) -> tuple[list[Test], list[Test]]:
    """Return the file's tests before the change and after it."""
    return tests_in(diff.old, diff.old_path), tests_in(diff.new, diff.path)


def _with_successors(old: list[Test], new: list[Test], diff: FileDiff) -> Iterator[tuple[Test, Test | None]]:
    """Yield each old test with what became of it: one of the same name, else a new one that has its assertions."""
    by_name: dict[str, list[Test]] = {}
    for test in reversed(new):
        by_name.setdefault(test.name, []).append(test)
    spare = Counter(test.name for test in old) - Counter(test.name for test in new)
    kept = {}
    for test in old:
        if spare[test.name] and test.lines.start in diff.removed:  # of tests that share a name, this one is gone
            spare[test.name] -= 1
        elif by_name.get(test.name):
            kept[test.lines] = by_name[test.name].pop()
    unclaimed = [test for tests in by_name.values() for test in tests] if len(kept) < len(old) else []
    renamed = {assertion.text: test for test in unclaimed for assertion in test.assertions}
    for test in old:
        if test.lines in kept:
            yield test, kept[test.lines]
        else:
            yield test, next((renamed[one.text] for one in test.assertions if one.text in renamed), None)


def _changed_assertions(test: Test, successor: Test, diff: FileDiff) -> list[Assertion]:
    remaining = Counter(assertion.text for assertion in successor.assertions)
    changed = []
    for assertion in sorted(test.assertions, key=lambda assertion: assertion.lines.start in diff.removed):
        remaining[assertion.text] -= 1
        if remaining[assertion.text] < 0 and _is_touched(assertion.lines, diff):
            changed.append(assertion)
    return [assertion for assertion in changed if not _is_dictated_away(assertion.lines, diff)]


def _hunks_at(lines: range, diff: FileDiff) -> range:
    """Return the positions of the hunks that change some old lines, or add between them or right below them."""
    first = bisect_left(diff.hunks, lines.start + 1, key=lambda hunk: hunk.old_start + hunk.removed)
    return range(first, bisect_left(diff.hunks, lines.stop + 1, key=lambda hunk: hunk.old_start))


def _is_touched(lines: range, diff: FileDiff) -> bool:
    return bool(_hunks_at(lines, diff))


def _is_dictated_away(lines: range, diff: FileDiff) -> bool:
    """Return True if the plan asks for these old lines to go, or gives all that stands in their place."""
    removed = {diff.removed.get(at) for at in lines} - {None, "neither"}
    if removed == {"dictated"}:
        return True
    hunks = (diff.hunks[position] for position in _hunks_at(lines, diff))
    added = (diff.added[at] for hunk in hunks for at in range(hunk.new_start, hunk.new_start + hunk.added))
    counted_lines = (state for state in added if state != "neither")
    return next(counted_lines, None) == "dictated" and "to read" not in counted_lines


def _on_old_line(kind: NoteKind, diff: FileDiff, lines: range, message: str) -> Note:
    """Return a note at the first of the old lines that the change removes."""
    at = next((at for at in lines if at in diff.removed), lines.start)
    return Note(kind, diff.path, at + 1, message, sign="-")

"""Notes on the net change: tests that it removes, skips or weakens, and stubs that it adds, unless dictated."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property

from onplan.base.text import counted, regex
from onplan.config import is_markdown
from onplan.review import tests_by_lines
from onplan.review.changed_tests import ChangedTests, FileTest, Test, may_have_tests, named
from onplan.review.diffs import FileDiff, added_lines
from onplan.review.hollow_tests import HollowTests
from onplan.review.model import Note, NoteKind
from onplan.review.tests_by_lines import LONGEST_LINE, LineTest
from onplan.review.weakening import edit_between, steps_beyond, unexplained, words_in
from onplan.scope.file_kinds import is_test_code, tool_pattern
from onplan.syntax.code import outline
from onplan.syntax.code.languages import has_grammar, language_of
from onplan.syntax.code.tests import ParsedTest, TestParts, TestStep

_MOST_ALIKE = 2
_MOST_REMOVED = 3  # tests of one file that get a note each
_MARKERS = "TODO|FIXME|XXX|TBD"
_MARKER = regex(rf"(?<![\w./-])(?:{_MARKERS})(?![\w/-]|\.\w)")
_SKIP_ON_A_CONDITION = regex(
    r"(?i)\b(?:skipif|skipUnless|runIf|importorskip|(?:Dis|En)abled(?:If|On|For)\w*|assum\w+|cfg_attr)\((?!true|false|[01])"
)
_MAY_GIVE_UP = regex(r"(?i)implemented|todo|UnsupportedOperation")
_STUB_BY_ITS_LINE = regex(  # in a file that has no tree
    rf"(?:^\W{{0,4}}|(?:#|//|/\*|<!--|--)\s{{0,4}})(?:{_MARKERS})\b|\b(?:todo|unimplemented)!\(|\bTODO\(\)"
    r"|\b(?:raise|throw new) (?:NotImplemented|UnsupportedOperation)|(?i:\bnot (?:yet )?implemented\b)"
    r"|(?i:[\"'`](?:todo|unimplemented)[\"'`]\))"
)


class LineNotes:
    """Gives the notes for each file of a change. What it only moves, within a file or between two, gets none."""

    def __init__(self, diffs: Sequence[FileDiff]) -> None:
        self._diffs = diffs
        self._moved_lines = Counter[str]()
        self._tests = ChangedTests(diffs)
        self._hollow = HollowTests(diffs, self._tests)
        for diff in diffs:
            self._moved_lines.update(diff.old[at].strip() for at in diff.removed)

    def of(self, diff: FileDiff) -> list[Note]:
        return [*self._of_tests(diff), *self._of_added_lines(diff), *self._hollow.of(diff)]

    @cached_property
    def _changes_code(self) -> bool:
        """Whether the change alters code that is no test. In Rust, both may stand in one file."""
        for diff in self._diffs:
            if has_grammar(diff.path) and not is_test_code(diff.path):
                for changed, tests in ((diff.removed, self._tests.old), (diff.added, self._tests.new)):
                    in_tests = {at for test in tests.get(diff.path, ()) for at in test.lines}
                    if any(state != "neither" and at not in in_tests for at, state in changed.items()):
                        return True
        return False

    @cached_property
    def _code_words(self) -> set[str]:
        """The words of the lines that the change adds outside its tests."""
        words: set[str] = set()
        for diff in self._diffs:
            if not is_test_code(diff.path) and not is_markdown(diff.path):
                in_tests = {at for test in self._tests.new.get(diff.path, ()) for at in test.lines}
                words |= words_in("\n".join(diff.new[at] for at in diff.added if at not in in_tests))
        return words

    @cached_property
    def _weakenings(self) -> dict[Test, Note]:
        """The note for each test that may prove less. Of many that change in one way, the first stand for all."""
        by_edit: dict[Hashable, list[tuple[Test, Note]]] = {}
        for diff in self._diffs:
            for test in self._tests.old[diff.path]:
                successor = self._tests.successors.get(test)
                is_changed = successor and test.with_its_cases != successor.test.with_its_cases
                if successor and is_changed and (found := self._weakening(FileTest(diff, test), successor)):
                    by_edit.setdefault(found[0], []).append((test, found[1]))
        notes: dict[Test, Note] = {}
        for alike in by_edit.values():
            notes |= dict(alike[:_MOST_ALIKE])
            if others := len(alike[_MOST_ALIKE:]):
                test, note = alike[0]
                notes[test] = note._replace(message=f"{note.message}; likewise in {counted(others, 'more test')}")
        return notes

    def _weakening(self, old: FileTest, new: FileTest) -> tuple[Hashable, Note] | None:
        """Return the edit and its note, if a test has lost or changed some steps, or has gained an early return."""
        if isinstance(old.test, ParsedTest) and isinstance(new.test, ParsedTest) and old.test.is_same_code(new.test):
            return None
        before = old.test.parts_beside(new.test)
        after = new.test.parts_beside(old.test)
        gained = steps_beyond(after.steps, before.steps, new.diff.added)
        lost = steps_beyond(before.steps, after.steps, old.diff.removed)
        lost = [step for step in lost if not _is_dictated_away(step.lines, old.diff)]
        if lost and self._changes_code:
            lost = unexplained(lost, gained, self._code_words)
        if lost:
            rows = sum(step.is_row for step in lost)
            counts = ((len(lost) - rows, "statement"), (rows, "case"))
            amounts = " and ".join(counted(count, noun) for count, noun in counts if count)
            message = f"{amounts} of {named(old.test)} changed or removed"
            return edit_between(lost, gained), _on_old_line("assertion-changed", old.diff, lost[0].lines, message)
        if len(after.exits) > len(before.exits) and (at := _early_exit(after, gained, new.diff)) is not None:
            return "exit", Note("assertion-changed", new.diff.path, at + 1, f"{named(old.test)} may end early")
        return None

    def _of_tests(self, diff: FileDiff) -> Iterator[Note]:
        gone = []
        for test in self._tests.old[diff.path]:
            successor = self._tests.successors.get(test)
            if not (successor and test.text in successor.test.text) and _is_left_as_it_was(test, diff):
                message = f"the test {named(test)} no longer runs: it has lost its mark, or another has taken its name"
                yield Note("test-removed", diff.path, test.lines.start + 1, message, sign="-")
            elif successor and test in self._weakenings:
                yield self._weakenings[test]
            elif not successor and not _is_dictated_away(test.lines, diff):
                gone.append(test)
        are_all_gone = len(gone) == len(self._tests.old[diff.path]) and not self._tests.new.get(diff.path)
        if are_all_gone and len(gone) > 1:
            yield Note("test-removed", diff.path, 1, f"all its {counted(len(gone), 'test')} are removed", sign="-")
        elif len(gone) > _MOST_REMOVED:
            note = _on_old_line("test-removed", diff, gone[0].lines, f"{len(gone)} of its tests are removed")
            yield note._replace(quoted=[test.name for test in gone])
        else:
            yield from (_on_old_line("test-removed", diff, t.lines, f"the test {named(t)} is removed") for t in gone)

    def _of_added_lines(self, diff: FileDiff) -> Iterator[Note]:
        if is_markdown(diff.path) or tool_pattern(diff.path):
            return
        may_skip = may_have_tests(diff.path)
        for at, state in diff.added.items():
            if state != "to read" or at in diff.given:
                continue
            is_skip = may_skip and _is_a_skip(diff, at)
            if not is_skip and not self._is_a_stub(diff, at):
                continue
            text = diff.new[at].strip()
            if self._moved_lines[text]:
                self._moved_lines[text] -= 1
            elif is_skip:
                yield from self._of_skip(diff, at, text)
            else:
                yield Note("stub", diff.path, at + 1, f"work may be left undone: {text[:120]}")

    def _of_skip(self, diff: FileDiff, at: int, text: str) -> Iterator[Note]:
        """A new test may say what it needs in order to run. That takes nothing away, and is usual."""
        test = self._tests.at(diff, at)
        earlier = self._tests.predecessors.get(test) if test else None
        has_its_whole_condition = text.endswith(")(")  # as in `it.skipIf(slow)(`, with the title on the next line
        if test and earlier and at == test.lines.start and has_its_whole_condition and earlier.text.startswith(text):
            return  # the test's first line is only wrapped
        new_test = None if earlier else test
        steps = outline.steps_before_guard(diff.new_tree, diff.new[at], at) if diff.new_tree else None
        # One step may look for what the test needs. After more, the skip may stand in for a failure.
        if isinstance(new_test, ParsedTest) and (_SKIP_ON_A_CONDITION.search(text) or steps in (0, 1)):
            return
        if not test and steps is not None and not diff.old and self._tests.new[diff.path]:
            return  # a helper or a fixture says the same for the tests of a new file
        what = "a new test may not run" if new_test or not self._tests.old[diff.path] else "tests may no longer run"
        yield Note("test-skipped", diff.path, at + 1, f"{what}: {text[:120]}")

    def _is_a_stub(self, diff: FileDiff, at: int) -> bool:
        line = diff.new[at][:LONGEST_LINE]
        markers, words = list(_MARKER.finditer(line)), _MAY_GIVE_UP.search(line)
        if not markers and not words:
            return False
        if not (tree := diff.new_tree):
            return bool(_STUB_BY_ITS_LINE.search(line.strip()))
        if any(outline.is_in_a_comment(tree, line, at, marker.start()) for marker in markers):
            return True
        is_of_a_double = is_test_code(diff.path) and not self._tests.at(diff, at)  # it does only what its tests ask
        return words is not None and not is_of_a_double and outline.gives_up(tree, line, at, words.start())


def _is_left_as_it_was(test: Test, diff: FileDiff) -> bool:
    """Return True if the change leaves all the lines of the test in place, and adds none between them."""
    hunks = (diff.hunks[position] for position in _hunks_at(test.lines, diff))
    is_untouched = all(hunk.old_start >= test.lines.stop for hunk in hunks)
    return is_untouched and may_have_tests(diff.path) and not isinstance(test, LineTest)


def _early_exit(parts: TestParts, gained: list[TestStep], diff: FileDiff) -> int | None:
    """Return the line of an added `return`, or its like, that stands before a step which the test had already."""
    new_steps = set(gained)
    kept = sorted([*parts.shared, *(step.lines.start for step in parts.steps if step not in new_steps)])
    for passed_over in parts.exits:
        skips_a_step = bisect_left(kept, passed_over.start + 1) < bisect_left(kept, passed_over.stop)
        if skips_a_step and diff.added.get(passed_over.start) == "to read":
            return passed_over.start
    return None


def _is_a_skip(diff: FileDiff, at: int) -> bool:
    line = diff.new[at][:LONGEST_LINE]
    if not (language := language_of(diff.path)):
        return bool(tests_by_lines.SKIP.match(line.strip()))
    if not language.skip_words or not language.skip_words.search(line):
        return False
    return diff.new_tree is not None and outline.has_a_skip(diff.new_tree, line, at)


def _hunks_at(lines: range, diff: FileDiff) -> range:
    """Return the positions of the hunks that change some old lines, or add between them or right below them."""
    first = bisect_left(diff.hunks, lines.start + 1, key=lambda hunk: hunk.old_start + hunk.removed)
    return range(first, bisect_left(diff.hunks, lines.stop + 1, key=lambda hunk: hunk.old_start))


def _is_dictated_away(lines: range, diff: FileDiff) -> bool:
    """Return True if the plan asks for these old lines to go, or gives all that stands in their place."""
    removed = {diff.removed.get(at) for at in lines} - {None, "neither"}
    if removed == {"dictated"}:
        return True
    hunks = (diff.hunks[position] for position in _hunks_at(lines, diff))
    added = (diff.added[at] for at in added_lines(hunks))
    counted_lines = (state for state in added if state != "neither")
    return next(counted_lines, None) == "dictated" and "to read" not in counted_lines


def _on_old_line(kind: NoteKind, diff: FileDiff, lines: range, message: str) -> Note:
    """Return a note at the first of the old lines that the change removes."""
    at = next((at for at in lines if at in diff.removed), lines.start)
    return Note(kind, diff.path, at + 1, message, sign="-")

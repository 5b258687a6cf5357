"""Notes on one commit: tests that it removes, skips or weakens, and stubs that it adds. A dictated change gets none."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple

from onplan.base.text import counted, regex
from onplan.config import is_markdown
from onplan.review import tests_by_lines
from onplan.review.diffs import FileDiff, added_lines
from onplan.review.model import Note, NoteKind
from onplan.review.tests_by_lines import LONGEST_LINE, LineTest
from onplan.review.weakening import edit_between, steps_beyond, unexplained, words_in
from onplan.scope.file_kinds import is_test, is_test_code, tool_pattern
from onplan.syntax.code import outline
from onplan.syntax.code.compare import skeleton
from onplan.syntax.code.forms import Parsed
from onplan.syntax.code.languages import has_grammar, language_of
from onplan.syntax.code.tests import ParsedTest, TestParts, TestStep, tests_in

Test = ParsedTest | LineTest

_MOST_ALIKE = 2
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


class _FileTest(NamedTuple):
    diff: FileDiff
    test: Test


class CommitNotes:
    """Gives the notes for each file of a commit. What it only moves, within a file or between two, gets none."""

    def __init__(self, commit: str, diffs: Sequence[FileDiff]) -> None:
        self._commit = commit
        self._diffs = diffs
        self._moved_lines = Counter[str]()
        self._old_tests: dict[str, list[Test]] = {}
        self._new_tests: dict[str, list[Test]] = {}
        self._successors: dict[Test, _FileTest] = {}
        changed = {diff for diff in diffs if diff.hunks or diff.old_path != diff.path}
        for diff in diffs:
            self._moved_lines.update(diff.old[at].strip() for at in diff.removed)
            self._old_tests[diff.path] = _tests_of(diff, is_new=False) if diff in changed else []
        if any(self._old_tests.values()):
            self._new_tests = {diff.path: _tests_of(diff, is_new=True) for diff in changed}
            self._find_successors(diffs)

    def of(self, diff: FileDiff) -> list[Note]:
        notes = [*self._of_tests(diff), *self._of_added_lines(diff)]
        return [note._replace(commit=self._commit) for note in notes]

    @cached_property
    def _changes_code(self) -> bool:
        """Whether the commit changes code that is no test. In Rust, both may stand in one file."""
        for diff in self._diffs:
            if has_grammar(diff.path) and not is_test_code(diff.path):
                for changed, tests in ((diff.removed, self._old_tests), (diff.added, self._new_tests)):
                    in_tests = {at for test in tests.get(diff.path, ()) for at in test.lines}
                    if any(state != "neither" and at not in in_tests for at, state in changed.items()):
                        return True
        return False

    @cached_property
    def _code_words(self) -> set[str]:
        """The words of the lines that the commit adds outside its tests."""
        words: set[str] = set()
        for diff in self._diffs:
            if not is_test_code(diff.path) and not is_markdown(diff.path):
                in_tests = {at for test in self._new_tests.get(diff.path, ()) for at in test.lines}
                words |= words_in("\n".join(diff.new[at] for at in diff.added if at not in in_tests))
        return words

    @cached_property
    def _predecessors(self) -> dict[Test, Test]:
        return {successor.test: test for test, successor in self._successors.items()}

    def _test_at(self, diff: FileDiff, at: int) -> Test | None:
        """Return the test at this line of the new file, if any. Rust's attributes stand above their test."""
        if diff.path not in self._new_tests:
            self._new_tests[diff.path] = _tests_of(diff, is_new=True)
        tests = self._new_tests[diff.path]
        position = bisect_left(tests, at + 1, key=lambda test: test.lines.stop)
        if position == len(tests):
            return None
        lines_above = (diff.new[above].lstrip() for above in range(at, tests[position].lines.start))
        return tests[position] if all(line.startswith("#[") for line in lines_above) else None

    @cached_property
    def _weakenings(self) -> dict[Test, Note]:
        """The note for each test that may prove less. Of many that change in one way, the first stand for all."""
        by_edit: dict[Hashable, list[tuple[Test, Note]]] = {}
        for diff in self._diffs:
            for test in self._old_tests[diff.path]:
                successor = self._successors.get(test)
                is_changed = successor and test.with_its_cases != successor.test.with_its_cases
                if successor and is_changed and (found := self._weakening(_FileTest(diff, test), successor)):
                    by_edit.setdefault(found[0], []).append((test, found[1]))
        notes: dict[Test, Note] = {}
        for alike in by_edit.values():
            notes |= dict(alike[:_MOST_ALIKE])
            if others := len(alike[_MOST_ALIKE:]):
                test, note = alike[0]
                notes[test] = note._replace(message=f"{note.message}; likewise in {counted(others, 'more test')}")
        return notes

    def _weakening(self, old: _FileTest, new: _FileTest) -> tuple[Hashable, Note] | None:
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
            message = f"{amounts} of {old.test.name} changed or removed"
            return edit_between(lost, gained), _on_old_line("assertion-changed", old.diff, lost[0].lines, message)
        if len(after.exits) > len(before.exits) and (at := _early_exit(after, gained, new.diff)) is not None:
            return "exit", Note("assertion-changed", new.diff.path, at + 1, f"{old.test.name} may end early")
        return None

    def _find_successors(self, diffs: Sequence[FileDiff]) -> None:
        """Find what became of each old test: by its name in its file, else by its name or its lines in any file."""
        lost: list[Test] = []
        gained: list[_FileTest] = []
        for diff in diffs:
            unclaimed = self._claim_by_name(diff)
            lost += (test for test in self._old_tests[diff.path] if test not in self._successors)
            gained += (_FileTest(diff, test) for test in unclaimed)
        if not lost:
            return
        by_sign: dict[str, list[_FileTest]] = {}
        for new in gained:
            for sign in _signs_of(new.test):
                by_sign.setdefault(sign, []).append(new)
        for test in lost:
            signs = _signs_of(test)
            shared = Counter(new for sign in signs for new in by_sign.get(sign, ())[:20])
            for new, count in shared.most_common(1):
                if 3 * count >= len(signs) or _bare_name(new.test) == _bare_name(test):
                    self._successors[test] = new

    def _claim_by_name(self, diff: FileDiff) -> list[Test]:
        """Pair the file's old tests with its new ones of the same name, and return the new ones that are left."""
        new_tests = self._new_tests.get(diff.path, [])
        old_tests = self._old_tests[diff.path]
        # Tests may share a name, so those that are unchanged go first, and then those that begin alike.
        for key_of in (attrgetter("text"), _opening_of, attrgetter("name")):
            candidates: dict[str, list[Test]] = {}
            for test in reversed(new_tests):
                candidates.setdefault(key_of(test), []).append(test)
            claimed = set()
            for test in old_tests:
                if same := candidates.get(key_of(test)):
                    claimed.add(same[-1])
                    self._successors[test] = _FileTest(diff, same.pop())
            new_tests = [test for test in new_tests if test not in claimed]
            old_tests = [test for test in old_tests if test not in self._successors]
        return new_tests

    def _of_tests(self, diff: FileDiff) -> Iterator[Note]:
        gone = []
        for test in self._old_tests[diff.path]:
            successor = self._successors.get(test)
            if not (successor and test.text in successor.test.text) and _is_left_as_it_was(test, diff):
                message = f"the test {test.name} no longer runs: it has lost its mark, or another has taken its name"
                yield Note("test-removed", diff.path, test.lines.start + 1, message, sign="-")
            elif successor and test in self._weakenings:
                yield self._weakenings[test]
            elif not successor and not _is_dictated_away(test.lines, diff):
                gone.append(test)
        are_all_gone = len(gone) == len(self._old_tests[diff.path]) and not self._new_tests.get(diff.path)
        if are_all_gone and len(gone) > 1:
            yield Note("test-removed", diff.path, 1, f"all its {counted(len(gone), 'test')} are removed", sign="-")
        else:
            yield from (_on_old_line("test-removed", diff, t.lines, f"the test {t.name} is removed") for t in gone)

    def _of_added_lines(self, diff: FileDiff) -> Iterator[Note]:
        if is_markdown(diff.path) or tool_pattern(diff.path):
            return
        may_skip = _may_have_tests(diff.path)
        for at, state in diff.added.items():
            is_skip = state == "to read" and may_skip and _is_a_skip(diff, at)
            if not is_skip and not (state == "to read" and _is_a_stub(diff, at)):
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
        test = self._test_at(diff, at)
        earlier = self._predecessors.get(test) if test else None
        has_its_whole_condition = text.endswith(")(")  # as in `it.skipIf(slow)(`, with the title on the next line
        if test and earlier and at == test.lines.start and has_its_whole_condition and earlier.text.startswith(text):
            return  # the test's first line is only wrapped
        new_test = None if earlier else test
        if isinstance(new_test, ParsedTest) and (_SKIP_ON_A_CONDITION.search(text) or new_test.is_guarded_at(at)):
            return
        what = "a new test may not run" if new_test or not self._old_tests[diff.path] else "tests may no longer run"
        yield Note("test-skipped", diff.path, at + 1, f"{what}: {text[:120]}")


def _may_have_tests(path: str) -> bool:
    language = language_of(path)
    return language.has_tests_in(path, is_test(path)) if language else path.endswith(tests_by_lines.EXTENSIONS)


def _tests_of(diff: FileDiff, is_new: bool) -> list[Test]:
    """Return the tests of one side of a change. If the other side is past the parser's limits, none can be compared."""
    path, lines = (diff.path, diff.new) if is_new else (diff.old_path, diff.old)
    if not lines or not _may_have_tests(path):
        return []
    if path.endswith(tests_by_lines.EXTENSIONS):
        return [*tests_by_lines.tests_in(lines)]
    if not is_test(path) and not any("test" in line or "Test" in line for line in lines):
        return []  # most Rust and Java files need no parse
    parsed = diff.new_tree if is_new else diff.old_tree
    is_comparable = not diff.new or not language_of(diff.path) or diff.new_tree is not None
    return [*tests_in(parsed)] if parsed and is_comparable else []


def _opening_of(test: Test) -> str:
    return "\n".join([test.name, *test.text.split("\n", 2)[:2]])


def _signs_of(test: Test) -> set[str]:
    """Return what a test may be known by once it is renamed or moved."""
    return {_bare_name(test), *filter(None, map(skeleton, test.text.split("\n")[1:]))}


def _bare_name(test: Test) -> str:
    return test.name if " " in test.name else test.name.rpartition(".")[2]


def _is_left_as_it_was(test: Test, diff: FileDiff) -> bool:
    """Return True if the commit leaves all the lines of the test in place, and adds none between them."""
    hunks = (diff.hunks[position] for position in _hunks_at(test.lines, diff))
    is_untouched = all(hunk.old_start >= test.lines.stop for hunk in hunks)
    return is_untouched and _may_have_tests(diff.path) and not isinstance(test, LineTest)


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


def _is_a_stub(diff: FileDiff, at: int) -> bool:
    line = diff.new[at][:LONGEST_LINE]
    markers, words = list(_MARKER.finditer(line)), _MAY_GIVE_UP.search(line)
    if not markers and not words:
        return False
    tree: Parsed | None = diff.new_tree
    if not tree:
        return bool(_STUB_BY_ITS_LINE.search(line.strip()))
    if any(outline.is_in_a_comment(tree, line, at, marker.start()) for marker in markers):
        return True
    return words is not None and outline.gives_up(tree, line, at, words.start())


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

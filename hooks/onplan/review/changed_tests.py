"""The tests of a change's files, before and after it, and what became of each old one."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple

from onplan.review import tests_by_lines
from onplan.review.diffs import FileDiff
from onplan.review.tests_by_lines import LineTest
from onplan.scope.file_kinds import is_test
from onplan.syntax.code.compare import skeleton
from onplan.syntax.code.languages import language_of
from onplan.syntax.code.tests import ParsedTest, tests_in

Test = ParsedTest | LineTest


class FileTest(NamedTuple):
    diff: FileDiff
    test: Test


class ChangedTests:
    """`old` and `new` have each file's tests by its new path. The new ones are read only if there is need."""

    def __init__(self, diffs: Sequence[FileDiff]) -> None:
        changed = {diff for diff in diffs if diff.hunks or diff.old_path != diff.path}
        self.old = {diff.path: tests_of(diff, is_new=False) if diff in changed else [] for diff in diffs}
        self.new: dict[str, list[Test]] = {}
        self.successors: dict[Test, FileTest] = {}
        if any(self.old.values()):
            self.new = {diff.path: tests_of(diff, is_new=True) for diff in changed}
            self._find_successors(diffs)

    @cached_property
    def predecessors(self) -> dict[Test, Test]:
        return {successor.test: test for test, successor in self.successors.items()}

    def new_in(self, diff: FileDiff) -> list[Test]:
        if diff.path not in self.new:
            self.new[diff.path] = tests_of(diff, is_new=True)
        return self.new[diff.path]

    def at(self, diff: FileDiff, at: int) -> Test | None:
        """Return the test at this line of the new file, if any. Rust's attributes stand above their test."""
        tests = self.new_in(diff)
        position = bisect_left(tests, at + 1, key=lambda test: test.lines.stop)
        if position == len(tests):
            return None
        lines_above = (diff.new[above].lstrip() for above in range(at, tests[position].lines.start))
        return tests[position] if all(line.startswith("#[") for line in lines_above) else None

    def _find_successors(self, diffs: Sequence[FileDiff]) -> None:
        """Find what became of each old test: by its name in its file, else by its name or its lines in any file."""
        lost: list[Test] = []
        gained: list[FileTest] = []
        for diff in diffs:
            unclaimed = self._claim_by_name(diff)
            lost += (test for test in self.old[diff.path] if test not in self.successors)
            gained += (FileTest(diff, test) for test in unclaimed)
        if not lost:
            return
        by_sign: dict[str, list[FileTest]] = {}
        for new in gained:
            for sign in _signs_of(new.test):
                by_sign.setdefault(sign, []).append(new)
        for test in lost:
            signs = _signs_of(test)
            shared = Counter(new for sign in signs for new in by_sign.get(sign, ())[:20])
            for new, count in shared.most_common(1):
                if 3 * count >= len(signs) or bare_name(new.test) == bare_name(test):
                    self.successors[test] = new

    def _claim_by_name(self, diff: FileDiff) -> list[Test]:
        """Pair the file's old tests with its new ones of the same name, and return the new ones that are left."""
        new_tests = self.new.get(diff.path, [])
        old_tests = self.old[diff.path]
        # Tests may share a name, so those that are unchanged go first, and then those that begin alike.
        for key_of in (attrgetter("text"), _opening_of, attrgetter("name")):
            candidates: dict[str, list[Test]] = {}
            for test in reversed(new_tests):
                candidates.setdefault(key_of(test), []).append(test)
            claimed = set()
            for test in old_tests:
                if same := candidates.get(key_of(test)):
                    claimed.add(same[-1])
                    self.successors[test] = FileTest(diff, same.pop())
            new_tests = [test for test in new_tests if test not in claimed]
            old_tests = [test for test in old_tests if test not in self.successors]
        return new_tests


def may_have_tests(path: str) -> bool:
    language = language_of(path)
    return language.has_tests_in(path, is_test(path)) if language else path.endswith(tests_by_lines.EXTENSIONS)


def tests_of(diff: FileDiff, is_new: bool) -> list[Test]:
    """Return the tests of one side of a change. If the other side is past the parser's limits, none can be compared."""
    path, lines = (diff.path, diff.new) if is_new else (diff.old_path, diff.old)
    if not lines or not may_have_tests(path):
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
    return {bare_name(test), *filter(None, map(skeleton, test.text.split("\n")[1:]))}


def bare_name(test: Test) -> str:
    return test.name if " " in test.name else test.name.rpartition(".")[2]


def named(test: Test) -> str:
    return f'"{test.name}"' if " " in test.name else test.name

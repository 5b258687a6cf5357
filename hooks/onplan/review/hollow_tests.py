"""Notes on new tests that show less than they seem to: hidden by a namesake, with an assertion off, or played to."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from onplan.base.text import regex
from onplan.review.changed_tests import ChangedTests, Test, may_have_tests, named
from onplan.review.diffs import FileDiff
from onplan.review.model import Note
from onplan.review.tests_by_lines import LONGEST_LINE
from onplan.scope.file_kinds import is_test_code
from onplan.syntax.code.forms import parse
from onplan.syntax.code.languages import has_grammar
from onplan.syntax.code.outline import is_in_a_comment
from onplan.syntax.code.special_cases import special_case_at

_SINGLES_OUT = regex(r"""if\b.*== ?\w{0,20}[-(\[]{0,3}["'\d]""")
_COMMENTED_ASSERTION = regex(r"\s*(?:#|//) ?((?:await |self\.)?(?:assert\b.*[=<>(]|(?:assert|expect)[\w.!]*\().*)")


class HollowTests:
    """Gives these notes for each file of a change. Only lines that are to be read get any."""

    def __init__(self, diffs: Sequence[FileDiff], tests: ChangedTests) -> None:
        self._diffs = diffs
        self._tests = tests

    def of(self, diff: FileDiff) -> Iterator[Note]:
        if not diff.added or not has_grammar(diff.path):
            return
        lines = {at: diff.new[at][:LONGEST_LINE] for at, state in diff.added.items() if state == "to read"}
        if may_have_tests(diff.path):
            yield from self._hidden(diff, lines)
            yield from self._assertions_in_comments(diff, lines)
        if not is_test_code(diff.path):
            yield from self._special_cases(diff, lines)

    def _hidden(self, diff: FileDiff, lines: dict[int, str]) -> Iterator[Note]:
        tree = diff.new_tree if is_test_code(diff.path) and lines else None
        for test in tree.language.hidden_tests(tree.root) if tree else ():
            if (at := test.node.start_point.row) in lines:
                yield Note(
                    "test-skipped", diff.path, at + 1, f"{test.name} never runs, since a later test has its name"
                )

    def _assertions_in_comments(self, diff: FileDiff, lines: dict[int, str]) -> Iterator[Note]:
        """An old test that loses an assertion in this way has its note already."""
        for at, line in lines.items():
            found = _COMMENTED_ASSERTION.match(line)
            if not found or not diff.new_tree or not is_in_a_comment(diff.new_tree, line, at, found.start(1)):
                continue
            code = parse(found[1], diff.path)
            test = self._tests.at(diff, at) or self._tests.at(diff, at - 1)  # a last comment may fall outside its test
            if code and not code.root.has_error and test and test not in self._tests.predecessors:
                yield Note("stub", diff.path, at + 1, f"an assertion of {named(test)} is commented out")

    def _special_cases(self, diff: FileDiff, lines: dict[int, str]) -> Iterator[Note]:
        """Yield a note for each added branch that answers just what a new or changed test asks."""
        for at, line in lines.items():
            if not _SINGLES_OUT.search(line) or not self._changed_tests or not diff.new_tree:
                continue
            constants = special_case_at(diff.new_tree, line, at)
            test = next((test for test in self._changed_tests if constants and _has_all(test, constants)), None)
            if test and line not in diff.old and not self._tests.at(diff, at):
                message = f"this branch gives the very input of {named(test)} the result that it expects"
                yield Note("special-case", diff.path, at + 1, message)

    @cached_property
    def _changed_tests(self) -> list[Test]:
        with_tests = ((diff, self._tests.new_in(diff)) for diff in self._diffs if diff.added)
        return [test for diff, tests in with_tests for test in tests if not diff.added.keys().isdisjoint(test.lines)]


def _has_all(test: Test, constants: list[str]) -> bool:
    text = test.with_its_cases
    return all(one in text and re.search(rf"(?<![\w.]){re.escape(one)}(?!\w)", text) for one in constants)

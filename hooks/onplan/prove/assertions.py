"""Makes the last assertion of some tests false. A test that still passes never reaches it, or swallows its failure."""

from collections.abc import Iterator

from onplan.git.scratch_clone import Overlay
from onplan.prove.places import Place
from onplan.prove.versions import Versions
from onplan.review.diffs import FileDiff
from onplan.syntax.code.tests import ParsedTest
from onplan.syntax.code.undoing import Splice, failing_last_assertion, spliced


class Probes:
    """The new and changed tests in which an assertion may be passed by, and the version in which it must fail."""

    def __init__(self, versions: Versions) -> None:
        self.lines: dict[Place, int] = {}  # the index of each one's assertion
        version = {}
        for diff in versions.diffs:
            if splices := list(self._splices(diff, versions)):
                version[diff.path] = versions.edited(diff, spliced(diff.new, splices))
        self.version: Overlay = version

    def _splices(self, diff: FileDiff, versions: Versions) -> Iterator[Splice]:
        for test in versions.tests.new_in(diff):
            if not isinstance(test, ParsedTest) or not diff.new_tree or diff.added.keys().isdisjoint(test.lines):
                continue
            if "#[should_panic" in test.with_its_cases:
                continue  # a false assertion makes it pass
            if found := failing_last_assertion(diff.new_tree, test.body):
                self.lines[Place(diff, test)], splice = found
                yield splice

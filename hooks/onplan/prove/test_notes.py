"""What the runs say of the tests themselves: which are lost, which were made to fit, and which needed no change."""

from collections.abc import Callable, Container, Iterable, Iterator

from onplan.base.text import counted
from onplan.change import Tree
from onplan.prove.assertions import Probes
from onplan.prove.junit import TestId
from onplan.prove.places import Place, Places, file_of, has_a_fixed_name
from onplan.prove.test_runs import TestRun
from onplan.prove.versions import Versions
from onplan.review.changed_tests import bare_name
from onplan.review.diffs import index_after
from onplan.review.model import ProofKind, ProofNote
from onplan.scope.file_kinds import is_named_as_test
from onplan.syntax.code.undoing import ChangedCode


class TestNotes:
    """Compares runs. The cases of one test, such as the rows of its table, get one note between them."""

    def __init__(self, versions: Versions, tree: Tree) -> None:
        tests = versions.tests
        self._tests = tests
        self._tree = tree
        self._diffs = versions.diffs
        self._old = Places((Place(diff, test) for diff in versions.diffs for test in tests.old[diff.path]), False)
        self._new = Places((Place(diff, test) for diff in versions.diffs for test in tests.new_in(diff)), True)

    def is_written_anew(self, test: TestId) -> bool:
        """Return True if the files alone show that the range adds the test."""
        place = self._new.of(test)
        return place is not None and place.test not in self._tests.predecessors

    def failing(self, tests: Iterable[TestId], tip: TestRun) -> Iterator[ProofNote]:
        for cases in self._by_test(tests, self._new):
            yield self._note("test-failing", cases, tip, f"fails: {tip.results[cases[0]].reason}".rstrip(": "))

    def lost(self, base: TestRun | None, tip: TestRun, unsteady: Container[TestId]) -> Iterator[ProofNote]:
        """Yield a note for each test that no longer runs, or never has."""
        skipped = [test for test in tip.tests("skipped") if test not in unsteady]
        if base:
            were_run = (test for test in skipped if base.state_of(test) == "passed")
            for cases in self._by_test(were_run, self._new):
                yield self._note("test-lost", cases, tip, "passed at the base, and is now skipped")
            gone = (test for test in self._gone(base, tip) if test not in unsteady)
            for cases in self._by_test(gone, self._old):
                yield self._note("test-lost", cases, base, "passed at the base, and no longer runs", is_old=True)
        for cases in self._by_test(filter(self._is_new_beside(base), skipped), self._new):
            yield self._note("test-lost", cases, tip, "is new, and is skipped")
        for diff, test in self.never_run(tip):
            words = f"`{test.name}` is new, and the runner does not report it"
            yield ProofNote("test-lost", diff.path, test.lines.start + 1, test.lines.stop, test.name, words)
        yield from self._uncollected(tip)

    def _uncollected(self, tip: TestRun) -> Iterator[ProofNote]:
        """Yield a note for each new function that is named as a test, but stands where no runner looks for one."""
        known = {bare_name(place.test) for place in self._new.all}
        for diff in self._diffs:
            tree = diff.new_tree if is_named_as_test(diff.path) else None
            for names, lines in ChangedCode(tree, diff.added).definitions() if tree else ():
                name, is_decorated = names[-1], diff.new[lines.start].lstrip().startswith("@")
                if not name.startswith("test_") or name in known or is_decorated:
                    continue
                is_used = sum(name in line for line in diff.new) > 1 or any(name in test.name for test in tip.results)
                if not is_used:
                    words = f"`{name}` is new, and stands where the runner does not find it"
                    yield ProofNote("test-lost", diff.path, lines.start + 1, lines.stop, name, words)

    def never_run(self, tip: TestRun) -> list[Place]:
        """Return the new tests that are not in the report at all."""
        reported = {place for test in tip.results for place in self._new.namesakes(test)}
        if not reported and any(self._tests.old.values()):
            return []  # this runner has other names for its tests than the files have
        new = (place for place in self._new.all if place.test not in self._tests.predecessors)
        return [place for place in new if place not in reported and has_a_fixed_name(place)]

    def broken(self, base: TestRun, mixed: TestRun, unsteady: Container[TestId]) -> Iterator[ProofNote]:
        """Yield a note for each old test that fails on the new code, and for each old file that no longer loads."""
        failed = [test for test in mixed.tests("failed") if test not in unsteady]
        for cases in self._by_test((test for test in failed if base.state_of(test) != "failed"), self._old):
            if base.state_of(cases[0]) != "skipped":
                words = f"as it was at the base fails on the new code: {mixed.results[cases[0]].reason}"
                yield self._note("old-test-broken", cases, mixed, words.rstrip(": "), is_old=True)

    def new_tests(self, base: TestRun | None, tip: TestRun, passing: Iterable[TestId]) -> list[TestId]:
        """Return those of the passing tests that the range adds, and does not merely rename."""
        renamed = {self._successor(test) for test in base.results if test not in tip.results} if base else set()
        is_new = self._is_new_beside(base)
        return [test for test in passing if is_new(test) and self._new.of(test) not in renamed]

    def idle(self, new: list[TestId], on_old_code: TestRun) -> Iterator[ProofNote]:
        """Yield a note for each new test of which every case passes on the old code."""
        for cases in self._by_test(new, self._new):
            if all(on_old_code.state_of(case) == "passed" for case in cases):
                yield self._note("passes-without-change", cases, on_old_code, "is new, and passes on the old code")

    def unasserted(self, probes: Probes, probed: TestRun, passing: Iterable[TestId]) -> Iterator[ProofNote]:
        """Yield a note for each test of which every case passes, though its last assertion was made false."""
        for cases in self._by_test(passing, self._new):
            place = self._new.of(cases[0])
            if place and place in probes.lines and all(probed.state_of(case) == "passed" for case in cases):
                at = probes.lines[place]
                note = self._note("assertion-not-run", cases, probed, "still passes if this assertion is made false")
                yield note._replace(line=at + 1, end_line=at + 1, quoted=[place.diff.new[at]])

    def _is_new_beside(self, base: TestRun | None) -> Callable[[TestId], bool]:
        return (lambda test: test not in base.results) if base else self.is_written_anew

    def _gone(self, base: TestRun, tip: TestRun) -> Iterator[TestId]:
        """Yield the tests that passed at the base and have no result now, unless as many have come in their place."""
        arrivals: dict[Place | None, int] = {}
        for test in tip.results.keys() - base.results.keys():
            place = self._new.of(test)
            arrivals[place] = arrivals.get(place, 0) + 1
        departures: dict[Place | None, list[TestId]] = {}
        for test in base.tests("passed"):
            if test in tip.results:
                continue
            if self._old.of(test) and not self._successor(test):
                yield test
            else:
                departures.setdefault(self._successor(test), []).append(test)
        for place, tests in departures.items():
            if not arrivals.get(place):
                yield from tests
            elif place:  # which of its cases are gone cannot be told, since the others have new names
                yield from [tests[0]._replace(name=f"{bare_name(place.test)}[...]")] * (len(tests) - arrivals[place])
            elif len(tests) > arrivals[None]:
                yield from tests

    def _successor(self, test: TestId) -> Place | None:
        """Return what has become of a test of the base, under whatever name."""
        old = self._old.of(test)
        new = self._tests.successors.get(old.test) if old else None
        return Place(*new) if new else None

    def _by_test(self, cases: Iterable[TestId], places: Places) -> Iterable[list[TestId]]:
        groups: dict[object, list[TestId]] = {}
        for case in cases:
            groups.setdefault(places.of(case) or case, []).append(case)
        return groups.values()

    def _note(self, kind: ProofKind, cases: list[TestId], run: TestRun, words: str, is_old: bool = False) -> ProofNote:
        test = cases[0]
        more = f" (and {counted(len(cases) - 1, 'more case')})" if cases[1:] else ""
        note = ProofNote(kind, None, None, None, test.label, f"`{test.label}`{more} {words}")
        if place := self._successor(test) if is_old else self._new.of(test):
            return note._replace(path=place.diff.path, line=place.test.lines.start + 1, end_line=place.test.lines.stop)
        if is_old and (place := self._old.of(test)):
            line = min(index_after(place.test.lines.start, place.diff.hunks) + 1, len(place.diff.new)) or None
            return note._replace(path=place.diff.path, line=line, end_line=line)
        return note._replace(path=file_of(test, run.results[test].file, self._tree))

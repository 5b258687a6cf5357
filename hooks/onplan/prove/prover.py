"""Finds out whether a range's tests test its change. The runs are made in the order of what they are worth."""

import heapq
from collections.abc import Callable, Iterable
from itertools import count
from typing import Literal

from onplan.base.errors import OnplanError
from onplan.base.text import counted, first_few
from onplan.config import CONFIG_PATH, Config
from onplan.git.repository import Repository
from onplan.prove.assertions import Probes
from onplan.prove.blind_spots import first_mocks, swallowed_errors, uncalled
from onplan.prove.junit import TestId
from onplan.prove.pieces import ChangedSource, Piece
from onplan.prove.runners import PYTEST, can_be_given, runner_in
from onplan.prove.test_notes import TestNotes
from onplan.prove.test_runs import OutOfRunsError, TestRun, TestRuns
from onplan.prove.versions import Versions
from onplan.prove.workshop import CouldNotTellError, need_leave_to_run_code, workshop_at
from onplan.review.diffs import FileDiff
from onplan.review.model import Line, Proof, ProofNote, Review

Reaction = Literal["noticed", "unnoticed", "broke"]

_SET_UP = "If the tests need what is not committed, such as node_modules, have prove.setup make it"


def prove(repository: Repository, review: Review, proof: Proof, announce: Callable[[str], None]) -> None:
    """Fill in the proof of a reviewed range. All that is known so far is in it at any time."""
    try:
        need_leave_to_run_code()
        config = _config_to_run(repository, review)
        if not review.changes:
            proof.remarks.append("The range is empty, and work that is not committed is no part of one")
            return
        if review.changes[1:] or review.changes[0].unread or review.changes[0].lost:
            raise CouldNotTellError("the range must have one tip, and a change that a review can show whole")
        prover = _Prover(repository, review, config, proof)
        announce("setting up")
        with workshop_at(repository, review.changes[0].tip, config, prover.versions.paths) as workshop:
            prover.prove(TestRuns(workshop, config, proof, announce))
    except CouldNotTellError as error:
        proof.error, proof.details = str(error), error.last_lines
    except (OnplanError, OSError) as error:
        proof.error = str(error)


def _config_to_run(repository: Repository, review: Review) -> Config:
    config = review.outside_config
    if config and config.prove_command:
        if "{report}" not in config.prove_command:
            raise CouldNotTellError("prove.run has no {report}, the path to which it is to write JUnit XML")
        return config
    seen = runner_in(repository.objects.tree(review.changes[0].tip if review.changes else repository.head))
    which = f"these lines for {seen.name}" if seen else "lines like these, with a command that writes JUnit XML,"
    raise CouldNotTellError(
        f"the config sets no prove.run. Add {which} to {CONFIG_PATH}. They must land on the default branch first, "
        f"since a branch cannot choose its own command; until then, `--config {CONFIG_PATH}` tries them",
        (seen or PYTEST).prove_lines,
    )


class _Prover:
    def __init__(self, repository: Repository, review: Review, config: Config, proof: Proof) -> None:
        (self._change,) = review.changes
        self._proof = proof
        self._max_runs = config.prove_max_runs
        self.versions = versions = Versions(repository, self._change, config.plans)
        self._tree = repository.objects.tree(self._change.tip)
        self._tasks = [task.task for task in review.tasks]
        self._test_notes = TestNotes(versions, self._tree)
        self._sources = {diff: source for diff in versions.sources if (source := ChangedSource(diff)).has_new_code}
        self._task_ids = {work: task.task.id for task in review.tasks for work in task.work}
        self._files = {file.path: file for file in self._change.files}
        self._added: dict[str, dict[int, Line]] = {}
        # None stands for a side of the range that has no test to run, and an empty list for the whole suite.
        command = config.prove_command or ""
        new, old = ([p for p in versions.test_files(is_new) if can_be_given(command, p)] for is_new in (True, False))
        self._new_tests = new if "{tests}" in command else []
        self._old_tests = (old or None) if self._new_tests else []
        self._passing: list[TestId] = []  # at the tip, both times
        self._unsteady: set[TestId] = set()
        self._is_loaded: dict[FileDiff, bool] = {}
        proof.test_files = self._new_tests
        proof.untried = sum(piece.count for source in self._sources.values() for piece in source.pieces)

    def prove(self, runs: TestRuns) -> None:
        self._runs = runs
        tip = self._at_tip()
        idle: list[ProofNote] = []
        is_settled = not tip.tests("failed")
        try:
            failing = self._twice_failing(tip)
            base = self._at_base()
            if self._has_failing_tests(failing, tip, base):
                return
            is_settled = True
            self._note_lost_tests(tip, base)
            self._add(uncalled(self._sources.values(), self._tree, self._tasks))
            self._add(first_mocks(self.versions, self._tasks))
            self._add(swallowed_errors(self._sources.values()))
            self._run_old_tests(base)
            idle = self._run_on_old_code(tip, base)
            self._make_assertions_false()
            self._try_pieces()
        except OutOfRunsError:
            if not is_settled:
                raise CouldNotTellError("tests fail, and prove.max_runs is too low to find out why") from None
            self._proof.remarks.append(f"It stopped at prove.max_runs, which is {self._max_runs}")
        if self._sources and list(self._is_loaded.values()) == [False] * len(self._sources):
            self._proof.notes[:] = [note for note in self._proof.notes if note.kind == "not-loaded"]
            self._proof.remarks.append(
                "No test loads a changed file, or they load another copy, as of an editable install"
            )
        elif any(self._is_loaded.values()) or not self._sources:
            self._add(idle)

    # The tests, at the two ends of the range and across them.

    def _at_tip(self, purpose: str = "the tests at the tip") -> TestRun:
        run = self._runs.run(purpose, {}, self._new_tests, may_hang=False)
        if run.status is None:
            raise CouldNotTellError(f"prove.run hangs, or needs a higher prove.timeout: {run.fault}", run.last_lines)
        if run.fault:
            raise CouldNotTellError(f"prove.run gave no result at the tip: {run.fault}", run.last_lines)
        if not run.results:
            raise CouldNotTellError("the report of prove.run has no test", run.last_lines)
        self._proof.passed = len(run.tests("passed"))
        return run

    def _twice_failing(self, tip: TestRun) -> list[TestId]:
        """Run the tests at the tip again, leave out those whose results differ, and return those that fail."""
        again = self._at_tip("the same tests again")
        self._unsteady = {test for test in (*tip.results, *again.results) if tip.state_of(test) != again.state_of(test)}
        self._passing = [test for test in tip.tests("passed") if test not in self._unsteady]
        self._proof.passed = len(self._passing)
        self._leave_out(self._unsteady, "two runs gave different results")
        return [test for test in tip.tests("failed") if test not in self._unsteady]

    def _at_base(self) -> TestRun | None:
        """Return the run of the same test files at the base, or None if that gives no report."""
        if self._old_tests is None or not self._change.base:
            return TestRun({}, None, 0, [])
        run = self._runs.run("the tests at the base", self.versions.base, self._old_tests, may_hang=False)
        if run.fault:
            self._proof.remarks.append(f"The old tests could not be compared: at the base, {run.fault}")
        return None if run.fault else run

    def _has_failing_tests(self, failing: list[TestId], tip: TestRun, base: TestRun | None) -> bool:
        """Note the tests that the range makes fail, and return whether there are any."""
        if base:
            newly = [test for test in failing if base.state_of(test) != "failed"]
            self._leave_out(set(failing).difference(newly), "failing at the base too")
        else:
            newly = list(filter(self._test_notes.is_written_anew, failing))
            if failing and not newly:
                raise CouldNotTellError(f"`{failing[0].label}` fails, and the base gave no report to compare with")
        if newly and not self._passing and not self._can_pass_here(newly, base):
            raise CouldNotTellError(f"no test passes at the tip, nor at the base. {_SET_UP}", tip.last_lines)
        self._add(self._test_notes.failing(newly, tip))
        return bool(newly)

    def _can_pass_here(self, failing: list[TestId], base: TestRun | None) -> bool:
        """Return True if the scratch clone is fit for tests, so that it is the range which makes all of these fail."""
        if base and not base.results and self._change.base and self._old_tests is None:
            base = self._runs.run("any test at the base", self.versions.base, [], may_hang=False)
        if base and base.results:
            return bool(base.tests("passed"))
        return any(map(self._test_notes.is_written_anew, failing))  # the first tests of a project, and they do load

    def _note_lost_tests(self, tip: TestRun, base: TestRun | None) -> None:
        lost = list(self._test_notes.lost(base, tip, self._unsteady))
        if tip.status and not tip.tests("failed") and (self._test_notes.never_run(tip) or (lost and not self._passing)):
            raise CouldNotTellError(
                f"prove.run exited with status {tip.status}, and its report lacks some of the tests", tip.last_lines
            )
        self._add(lost)
        if not self._passing:
            raise CouldNotTellError(f"no test in the report passes at the tip. {_SET_UP}", tip.last_lines)

    def _run_old_tests(self, base: TestRun | None) -> None:
        version = self.versions.old_tests
        if not version or not base or not base.tests("passed") or self._old_tests is None:
            return
        run = self._runs.run("the old tests on the new code", version, self._old_tests)
        if run.fault:
            self._proof.remarks.append(f"The old tests could not be run on the new code: {run.fault}")
        self._add(self._test_notes.broken(base, run, self._unsteady))

    def _run_on_old_code(self, tip: TestRun, base: TestRun | None) -> list[ProofNote]:
        """Return the notes on new tests that need no change. They hold only if the tests load this clone's code."""
        new = self._test_notes.new_tests(base, tip, self._passing)
        version = self.versions.old_code
        run = self._runs.run("the new tests on the old code", version, self._new_tests) if new and version else tip
        return list(self._test_notes.idle(new, run))

    def _make_assertions_false(self) -> None:
        probes = Probes(self.versions)
        if probes.version:
            run = self._runs.run("the tests with a false assertion", probes.version, self._new_tests)
            self._add(self._test_notes.unasserted(probes, run, self._passing))

    def _leave_out(self, tests: Iterable[TestId], why: str) -> None:
        if labels := sorted(test.label for test in tests):
            self._proof.remarks.append(f"{counted(len(labels), 'test')} left out, {why}: {first_few(labels, 3)}")

    # The pieces.

    def _try_pieces(self) -> None:
        """Undo each piece in turn. The ones inside a piece wait for it, and are dropped if it is unpinned."""
        turns = count()
        queue: list[tuple[tuple[bool, int, int], int, Piece]] = []

        def enqueue(pieces: list[Piece], depth: int) -> None:
            for piece in pieces:
                heapq.heappush(queue, ((self._is_dictated(piece), depth, -len(piece.lines)), next(turns), piece))

        for source in self._sources.values():
            enqueue(source.pieces, 0)
        while queue:
            (_, depth, _), _, piece = heapq.heappop(queue)
            if self._is_loaded.get(piece.diff) is not False and self._try(piece):
                enqueue(piece.inner, depth + 1)
        for diff in self._sources.keys() - self._is_loaded.keys():
            self._find_whether_loaded(diff)

    def _try(self, piece: Piece) -> bool:
        """Undo a piece, and return whether those inside it are still worth trying."""
        diff = piece.diff
        purpose = f"without {diff.path}:{piece.lines.start + 1} ({self._proof.untried} to go)"
        reaction: Reaction = "broke"
        for text_without in piece.ways:
            if (reaction := self._reaction(purpose, diff, text_without())) != "broke":
                break
        if reaction == "noticed":
            self._is_loaded[diff] = True
        elif reaction == "unnoticed" and not self._find_whether_loaded(diff):
            return False
        self._proof.tried += 1
        self._proof.unbuilt += reaction == "broke"
        self._proof.untried -= piece.count if reaction == "unnoticed" else 1
        if reaction == "unnoticed":
            quoted = [f"- {line}" for line in piece.removed] or diff.new[piece.lines.start : piece.lines.stop]
            words = f"{piece.words}, and {self._nothing_fails}"
            self._add([ProofNote("unpinned", diff.path, piece.lines.start + 1, piece.lines.stop, None, words, quoted)])
        return reaction != "unnoticed"

    @property
    def _nothing_fails(self) -> str:
        return "no test of the changed files fails" if self._proof.test_files else "no test fails"

    def _find_whether_loaded(self, diff: FileDiff) -> bool:
        """Return whether the tests load a file. Only if none of its pieces has shown that does it take a run."""
        if diff not in self._is_loaded:
            source = self._sources[diff]
            self._is_loaded[diff] = (
                self._reaction(f"with {diff.path} unreadable", diff, source.unreadable()) != "unnoticed"
            )
            if not self._is_loaded[diff]:
                self._proof.untried -= sum(piece.count for piece in source.pieces)
                words = f"this file can be made unreadable, and {self._nothing_fails}"
                self._add([ProofNote("not-loaded", diff.path, None, None, None, words)])
        return self._is_loaded[diff]

    def _reaction(self, purpose: str, diff: FileDiff, text: str) -> Reaction:
        """Return what the tests make of another text for a file. Only one that passed before can notice anything."""
        run = self._runs.run(purpose, {diff.path: self.versions.edited(diff, text)}, self._new_tests)
        states = set(map(run.state_of, self._passing))
        if run.status is None or "failed" in states:
            return "noticed"
        return "unnoticed" if states == {"passed"} else "broke"

    # What the review knows of each line.

    def _added_lines(self, path: str, lines: range) -> list[Line]:
        if path not in self._added:
            hunks = self._files[path].hunks if path in self._files else []
            self._added[path] = {line.number - 1: line for hunk in hunks for line in hunk if line.sign == "+"}
        return [self._added[path][at] for at in lines if at in self._added[path]]

    def _is_dictated(self, piece: Piece) -> bool:
        states = {line.state for line in self._added_lines(piece.diff.path, piece.lines)}
        return "dictated" in states and "to read" not in states

    def _add(self, notes: Iterable[ProofNote]) -> None:
        """Add each note, with the task that wrote its lines, or else the last that changed its file."""
        for note in notes:
            file = self._files.get(note.path or "")
            lines = range((note.line or 1) - 1, note.end_line or 0)
            authors = [line.work for line in self._added_lines(file.path, lines)] + file.work[::-1] if file else []
            self._proof.notes.append(
                note._replace(task=self._task_ids.get(authors[0]) if authors and authors[0] else None)
            )

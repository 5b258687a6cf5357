"""Runs `prove.run` on one version of the files after another, within the limits of runs and of time."""

import os
import shlex
import shutil
from collections.abc import Callable, Sequence
from typing import NamedTuple

from onplan.base.disk import remove_file
from onplan.base.text import regex
from onplan.config import Config
from onplan.git.scratch_clone import Overlay
from onplan.prove.junit import ReportError, Results, State, TestId, read_report
from onplan.prove.workshop import Workshop
from onplan.review.model import Proof

_PLACEHOLDER = regex(r"\{(report|tests)\}")
_TIMES_THE_USUAL = 5
_SPARE_SECONDS = 5


class OutOfRunsError(Exception):
    """`prove.max_runs` allows no more."""


class TestRun(NamedTuple):
    """What one run showed. If it has a `fault`, it has no results."""

    results: Results
    fault: str | None
    status: int | None  # None if it hung
    last_lines: list[str]

    def tests(self, state: State) -> list[TestId]:
        return [test for test, result in self.results.items() if result.state == state]

    def state_of(self, test: TestId) -> State | None:
        return self.results[test].state if test in self.results else None


class TestRuns:
    """Makes the runs of one proof, and counts them there. `announce` is told what each is for."""

    def __init__(self, workshop: Workshop, config: Config, proof: Proof, announce: Callable[[str], None]) -> None:
        self._workshop = workshop
        self._config = config
        self._proof = proof
        self._announce = announce
        self._report = os.path.join(workshop.folder, "report.xml")
        self._usual_seconds = 0.0

    def run(self, purpose: str, version: Overlay, tests: Sequence[str], may_hang: bool = True) -> TestRun:
        """Run the tests. Code that nobody wrote `may_hang`, so it gets only a few times as long as the others took."""
        if self._proof.runs >= self._config.prove_max_runs:
            raise OutOfRunsError
        self._announce(f"run {self._proof.runs + 1}, {purpose}")
        self._workshop.clone.show(version)
        self._remove_report()
        limit: float = self._config.prove_timeout
        if may_hang:
            limit = min(limit, _TIMES_THE_USUAL * self._usual_seconds + _SPARE_SECONDS)
        command, variables = self._command(tests)
        ran = self._workshop.run(command, limit, variables)
        self._proof.runs += 1
        if ran.status is None:
            return TestRun({}, f"it was ended after {limit:.0f} s", None, ran.last_lines)
        if not may_hang:
            # The first run also builds everything, so it counts only until there is a second.
            self._usual_seconds = ran.seconds if self._proof.runs <= 2 else max(self._usual_seconds, ran.seconds)
        try:
            return TestRun(read_report(self._report, self._workshop.clone.root), None, ran.status, ran.last_lines)
        except ReportError as error:
            return TestRun({}, f"{error}, and exited with status {ran.status}", ran.status, ran.last_lines)

    def _remove_report(self) -> None:
        if os.path.isdir(self._report) and not os.path.islink(self._report):
            shutil.rmtree(self._report)
        remove_file(self._report)

    def _command(self, tests: Sequence[str]) -> tuple[str, dict[str, str]]:
        """Return the line with its placeholders filled, and the variables that it needs.

        A path that the shell could act on goes by a variable, so it stays text whatever quotes are around it.
        """
        variables: dict[str, str] = {}

        def as_word(path: str) -> str:
            if shlex.quote(path) == path:
                return path
            name = f"ONPLAN_PATH_{len(variables)}"
            variables[name] = path
            return f'"${name}"'

        not_options = (path if path[0].isalnum() else f"./{path}" for path in tests)
        words = {"report": as_word(self._report), "tests": " ".join(map(as_word, not_options))}
        return _PLACEHOLDER.sub(lambda found: words[found[1]], self._config.prove_command or ""), variables

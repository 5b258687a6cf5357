"""A review as data. Only `report` knows how it is shown."""

from collections.abc import Iterator, Mapping
from typing import Literal, NamedTuple

from onplan.config import Config
from onplan.daily.evidence import Completion
from onplan.daily.gate_passes import GateState
from onplan.plan.accounting import Restated, Unheld
from onplan.plan.model import Task
from onplan.verdict import Finding, Kind, Report

Sign = Literal["+", "-", " "]
# "neither" is an unchanged line, or a changed one that is not counted, such as a blank one.
LineState = Literal["to read", "dictated", "neither"]
NoteKind = Literal["test-removed", "test-skipped", "assertion-changed", "stub", "undone", "must-have"]

CONTEXT_LINES = 3


class Line(NamedTuple):
    """One line of a diff. A removed line has its number in the old file, and any other its number in the new one."""

    sign: Sign
    number: int
    text: str
    state: LineState


class ChangedFile(NamedTuple):
    """What one commit does to one file. `remark` is a change that no line shows, which counts as a line to read."""

    commit: str
    path: str
    hunks: list[list[Line]]
    remark: str | None
    dictated: int
    to_read: int
    definitions: Mapping[tuple[Sign, int], str] = {}  # by the first line of each run of lines to read

    def heading(self, lines: list[Line]) -> str:
        """Return the name of the definition that the first line to read is in, or nothing."""
        first = next((line for line in lines if line.state == "to read"), None)
        return self.definitions.get((first.sign, first.number), "") if first else ""

    def lines_to_read(self) -> Iterator[Line]:
        if self.remark:
            yield Line("+", 0, f"({self.remark})", "to read")
        for hunk in self.hunks:
            yield from (line for line in hunk if line.state == "to read")


class Note(NamedTuple):
    """Something worth a look, which refuses nothing. `sign` says which side of the commit's diff the line is on."""

    kind: NoteKind
    path: str
    line: int | None
    message: str
    commit: str | None = None
    sign: Sign = "+"


class Work(NamedTuple):
    """One commit, or in a squash one task's share of it."""

    commit: str
    subject: str
    kind: Kind
    findings: list[Finding]
    files: list[ChangedFile]
    notes: list[Note]
    is_whole_task: bool = False  # it was held to all of its plan, exact edits and numbers too


class TaskEvent(NamedTuple):
    """A commit that stops a task or amends its plan, with the stop's reason or the commit's subject."""

    commit: str
    text: str


class UnheldItem(NamedTuple):
    """An item that no rule holds. For a block of code, `lacking` has its lines that the task's files lack."""

    item: Unheld
    lacking: list[tuple[int, str]] | None = None  # each after its line in the plan; None if nothing was compared


class TaskReview:
    """All that a reviewer needs for one task."""

    def __init__(self, task: Task, completion: Completion) -> None:
        self.task = task
        self.completion = completion
        self.work: list[Work] = []
        self.unheld: list[UnheldItem] = []
        self.restated: list[Restated] = []
        self.later_notes: list[Note] = []  # about its finished files, and not about one of its commits
        self.log_rows: list[str] = []
        self.stops: list[TaskEvent] = []
        self.amendments: list[TaskEvent] = []

    @property
    def files(self) -> list[ChangedFile]:
        return [file for work in self.work for file in work.files]

    @property
    def findings(self) -> list[tuple[str, Finding]]:
        """Each finding, after its commit."""
        return [(work.commit, finding) for work in self.work for finding in work.findings]

    @property
    def notes(self) -> list[Note]:
        return [*(note for work in self.work for note in work.notes), *self.later_notes]


class Review(NamedTuple):
    """`report` is what `check` says of the range, and `other` has each commit that belongs to no task."""

    report: Report
    config: Config
    gate: GateState | None
    tasks: list[TaskReview]
    other: list[Work]
    remarks: list[str]

    @property
    def files(self) -> list[ChangedFile]:
        return [file for part in self._parts for file in part.files]

    @property
    def notes(self) -> list[Note]:
        return [note for part in self._parts for note in part.notes]

    @property
    def _parts(self) -> list[TaskReview | Work]:
        return [*self.tasks, *self.other]


def line_counts(files: list[ChangedFile]) -> tuple[int, int]:
    """Return how many lines of the files are left to read, and how many are changed."""
    to_read = sum(file.to_read for file in files)
    return to_read, to_read + sum(file.dictated for file in files)

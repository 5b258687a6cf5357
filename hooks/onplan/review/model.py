"""A review as data. Only `report` knows how it is shown."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

from onplan.config import Config
from onplan.daily.claims import Claim
from onplan.daily.evidence import Completion
from onplan.daily.gate_runs import GateState
from onplan.plan.accounting import Restated, Unheld
from onplan.plan.model import Task
from onplan.verdict import Finding, Kind, Report

Sign = Literal["+", "-", " "]
# "neither" is an unchanged line, or a changed one that is not counted, such as a blank one.
LineState = Literal["to read", "dictated", "neither"]
NoteKind = Literal[
    "test-removed", "test-skipped", "assertion-changed", "special-case", "stub", "undone", "missing", "must-have"
]
ProofKind = Literal[
    "test-failing",
    "test-lost",
    "not-loaded",
    "old-test-broken",
    "assertion-not-run",
    "unpinned",
    "only-tested",
    "mocked",
    "swallowed",
    "passes-without-change",
]
Folded = Literal["lock file", "log", "record"]

CONTEXT_LINES = 3


class Line(NamedTuple):
    """One line of a diff. A removed line has its number in the old file, and any other its number in the new one."""

    sign: Sign
    number: int
    text: str
    state: LineState
    work: "Work | None" = None  # that made the change


class CommitFile(NamedTuple):
    """What one commit leaves to read in one file. The lines themselves are kept only where a format shows them."""

    path: str
    to_read: int
    dictated: int
    lines: list[Line]


class Note(NamedTuple):
    """Something worth a look, which refuses nothing. `sign` says which side of the net change the line is on."""

    kind: NoteKind
    path: str
    line: int | None
    message: str
    commit: str | None = None
    sign: Sign = "+"
    quoted: Sequence[str] = ()  # lines that the net change cannot show
    new_line: int | None = None  # for a removed line, where it stood in the new file


class Work:
    """One commit, or in a squash one task's share of it. `task` is as the commit's own plans have it."""

    def __init__(self, commit: str, subject: str, body: list[str], kind: Kind, task: Task | None) -> None:
        self.commit = commit
        self.subject = subject
        self.body = body
        self.kind = kind
        self.task = task
        self.findings: list[Finding] = []
        self.files: list[CommitFile] = []
        self.notes: list[Note] = []  # on those lines of the net change that it made
        self.is_replayed = False  # a merge, a revert or a backport, so that `files` has what differs from git's own
        self.planned_paths: set[str] = set()  # those whose change the plan gives whole


class NetFile(NamedTuple):
    """What the whole range does to one file. `remark` is a change that no line shows, and counts as a line to read."""

    path: str
    action: Literal["create", "modify", "delete"]
    old_path: str
    version: str  # the same for the same change to the same file
    hunks: list[list[Line]]
    new: Sequence[str]  # all its lines at the end
    remark: Line | None
    folded: Folded | None
    work: list[Work]  # all that changed it
    definitions: Mapping[tuple[Sign, int], str]  # by the first line of each run of lines to read
    to_read: int
    dictated: int
    added: int
    removed: int

    def heading(self, lines: list[Line]) -> str:
        """Return the name of the definition that the first line to read is in, or nothing."""
        first = next((line for line in lines if line.state == "to read"), None)
        return self.definitions.get((first.sign, first.number), "") if first else ""

    def lines_to_read(self) -> Iterator[Line]:
        if self.remark:
            yield self.remark
        for hunk in self.hunks:
            yield from (line for line in hunk if line.state == "to read")


class NetChange(NamedTuple):
    """The change from a range's merge base to its tip, each file once, with where each changed line came from."""

    base: str | None
    tip: str
    files: list[NetFile]
    unread: int  # how many of the files are only named, since the range is past the limit
    lost: int  # and since git lacks their content


class TaskEvent(NamedTuple):
    """A commit that stops a task or amends its plan, with the stop's reason or the commit's subject."""

    commit: str
    text: str


class UnheldItem(NamedTuple):
    """An item that no rule holds. For a block of code, `lacking` has its lines that the task's files lack."""

    item: Unheld
    lacking: list[tuple[int, str]] | None = None  # each after its line in the plan; None if nothing was compared
    parts: Sequence[tuple[int, str]] = ()  # what it asks of a person, if that is a list


class TaskReview:
    """All that a reviewer needs for one task."""

    def __init__(self, task: Task, completion: Completion) -> None:
        self.task = task
        self.completion = completion
        self.work: list[Work] = []
        self.proven: list[Claim] = []  # those of its claims that hold, and still do at the end of the range
        self.unheld: list[UnheldItem] = []
        self.background: list[Unheld] = []
        self.restated: list[Restated] = []
        self.lines_about_the_gate: set[int] = set()
        self.later_notes: list[Note] = []  # about its plan or its finished files, and not about a line that it made
        self.log_rows: list[str] = []
        self.stops: list[TaskEvent] = []
        self.amendments: list[TaskEvent] = []

    @property
    def findings(self) -> list[tuple[str, Finding]]:
        """Each finding, after its commit."""
        return [(work.commit, finding) for work in self.work for finding in work.findings]

    @property
    def unproven(self) -> list[Finding]:
        """Why claims are not proven, less what is left to do and what the range's commits have a finding for."""
        known = [*(finding for _, finding in self.findings), *self.completion.left]
        said = {(finding.rule, finding.path) for finding in known}
        failures = {one.message: one for claim in self.completion.claims for one in claim.failures}
        return [failure for failure in failures.values() if (failure.rule, failure.path) not in said]

    @property
    def notes(self) -> list[Note]:
        return [*(note for work in self.work for note in work.notes), *self.later_notes]


class ProofNote(NamedTuple):
    """One thing that running the tests has shown. Its lines are those of the range's tip."""

    kind: ProofKind
    path: str | None
    line: int | None
    end_line: int | None
    test: str | None
    message: str
    quoted: Sequence[str] = ()
    task: str | None = None


class Proof:
    """What the team's tests show of a range. `prove` fills it in, run by run."""

    def __init__(self) -> None:
        self.notes: list[ProofNote] = []
        self.runs = 0
        self.passed = 0  # tests, at the tip
        self.test_files: list[str] = []  # none for the whole suite
        self.tried = 0  # pieces
        self.unbuilt = 0  # of those, the ones without which the tests could not run
        self.untried = 0
        self.remarks: list[str] = []
        self.error: str | None = None  # why it could not tell
        self.details: list[str] = []  # lines to quote below that

    @property
    def failing(self) -> list[ProofNote]:
        return [note for note in self.notes if note.kind == "test-failing"]

    @property
    def ok(self) -> bool:
        return not self.error and not self.failing


class Review(NamedTuple):
    """`report` is what `check` says of the range, and `other` has each commit that belongs to no task.

    A range has one net change, unless it is made of several lines of commits that no merge joins.
    """

    report: Report
    gate: GateState | None
    tasks: list[TaskReview]
    other: list[Work]
    changes: list[NetChange]
    remarks: list[str]
    beside_gate: Sequence[str] = ()  # the untracked files that were there when the gate passed
    outside_config: Config | None = None  # for a proof
    proof: Proof | None = None

    @property
    def files(self) -> list[NetFile]:
        return [file for change in self.changes for file in change.files]

    @property
    def notes(self) -> list[Note]:
        parts: list[TaskReview | Work] = [*self.tasks, *self.other]
        return [note for part in parts for note in part.notes]

    @property
    def is_complete(self) -> bool:
        """Whether git had every object that the rules and the files need."""
        is_judged = all(verdict.is_complete for verdict in self.report.verdicts)
        return is_judged and not any(change.lost for change in self.changes)

    @property
    def blockers(self) -> "Blockers":
        completions = [task.completion for task in self.tasks]
        errors = sum(finding.severity == "error" for _, finding in self.report.findings)
        unfinished = sum(not completion.has_nothing_left for completion in completions)
        gates = {completion.gate for completion in completions}
        if "failed" in (self.gate, *gates):  # a failure counts even if no plan asks for the gate
            return Blockers(errors, unfinished, "failed")
        return Blockers(errors, unfinished, "not run" if "not run" in gates else None)

    @property
    def ready(self) -> bool:
        return self.is_complete and not any(self.blockers) and (not self.proof or self.proof.ok)


class Blockers(NamedTuple):
    """What keeps a range from being ready to merge."""

    errors: int
    unfinished_tasks: int
    gate: GateState | None  # None if it has passed, or no task needs it

"""What a check found, as data. Only `report` knows how it is shown."""

from typing import Literal, NamedTuple

from onplan.base.errors import COULD_NOT_CHECK, MissingObjectError
from onplan.base.shell_words import own_command

Kind = Literal["merge", "revert", "backport", "task", "follow-up", "planning", "exempt", "unplanned"]
Severity = Literal["error", "warning", "waived"]
Unit = Literal["staged", "worktree", "patch", "commit", "plan", "packet"]  # what each verdict of a report is about

# The table of rules, in the order of their findings: each id, with the sentence that opens its section of the manual.
# `rules/` has a module for each, and `rule_docs/` the rest of its section.
RULES = {
    "plan": "The plan and the config can be read, and make sense.",
    "subject": "The commit belongs to a task, and has the planned subject.",
    "branch": "The commit is made on the task's branch.",
    "scope": "Every changed file is on the task's file list.",
    "plan-edit": "A task's commit changes no plan, given file or config.",
    "log-row": "The log gains the task's row, and keeps its earlier rows.",
    "line-limit": "No changed text file grows past its line limit.",
    "diff-stat": "Every required file changes in the planned way and amount.",
    "given-files": "A file that the plan supplies is copied byte for byte.",
    "exact-edits": "A file gets the plan's exact edits, and no other change.",
    "content": "The files have the plan's code, and its searches find nothing.",
    "checks": "The checks in the task's `onplan` blocks pass.",
    "once": "A task has one commit for each subject that it plans.",
    "order": "The tasks that this one depends on are done first.",
    "gate": "The gate has passed on these files, if the config requires it.",
    "plan-widened": "A push or pull request does not loosen a plan and rely on that.",
}


class Finding(NamedTuple):
    """One way in which a commit departs from its plan: where, the plan's line that says so, and what to do."""

    rule: str
    message: str
    help: str
    path: str | None = None
    line: int | None = None
    plan: str | None = None
    plan_line: int | None = None
    severity: Severity = "error"  # a rule gives the most it can be; config and waivers may lower it
    detail: tuple[str, ...] = ()  # lines to quote
    waiver: str | None = None  # the reason given
    is_lowered: bool = False  # the rule gave an error, which the config makes a warning
    was_over: bool = False  # of line-limit: the file was over the limit before
    is_unstaged: bool = False  # the change that it asks for is on disk
    is_granted: bool = False  # of scope: the path is allowed, and only shown to a reviewer
    is_stray: bool = False  # of scope: a task's commit changes the path, which its list lacks
    companion: str | None = None  # of a stray: why the listed change seems to force it
    anchor: int | None = None  # where to annotate a finding about a whole file


def where_to_read(errors: list[Finding]) -> str:
    """Return the sentence that sends a refused user to `onplan explain`. It is empty if no error is a rule's."""
    rules = [error.rule for error in errors if error.rule in RULES]
    if not rules:
        return ""
    lead = "About this rule" if len(set(rules)) == 1 else "To read about a rule"
    return f"{lead}: `{own_command('explain', rules[0])}`"


class TaskKey(NamedTuple):
    """Names one task within one tree: ids can repeat, but no two tasks start on the same line of a plan."""

    id: str
    plan: str
    line: int


class StatRow(NamedTuple):
    path: str
    planned: str
    actual: str
    agrees: bool


class Verdict:
    """What one commit is, and all that was found in it."""

    def __init__(self, commit: str | None, subject: str, kind: Kind, tasks: list[TaskKey]) -> None:
        self.commit = commit
        self.subject = subject
        self.kind = kind
        self.tasks = tasks
        self.findings: list[Finding] = []
        self.stat: list[StatRow] = []
        self.changed_plans: list[str] = []
        self.beside_plans: list[str] = []  # what it changes as planning, that is neither a plan nor a given file
        self.changes_config = False
        self.is_governed = True  # False with neither config nor plans
        self.unchecked: dict[str, MissingObjectError] = {}  # each rule that could not read what it needs
        self.is_unnamed = False  # nothing in it names a task; if it has one, that is a guess
        self.is_by_start = False  # it is the started task's, though its message does not say so
        self.time = 0

    @property
    def is_complete(self) -> bool:
        return not self.unchecked

    @property
    def is_guess(self) -> bool:
        return self.is_unnamed and bool(self.tasks)

    @property
    def is_ordinary(self) -> bool:
        """Whether it names no task, and its only finding is the warning that says so."""
        return self.is_unnamed and [(f.rule, f.severity) for f in self.findings] == [("subject", "warning")]

    @property
    def ok(self) -> bool:
        return all(finding.severity != "error" for finding in self.findings)


class Report:
    """A run's verdicts, with notes on how they were reached."""

    def __init__(self, unit: Unit, verdicts: list[Verdict], notes: list[str] | None = None) -> None:
        self.unit = unit
        self.verdicts = verdicts
        self.notes = notes or []
        self.last_words: str | None = None  # for people, below the outcome
        self.proof: dict[str, object] | None = None  # of `ci --prove`, as JSON

    @property
    def ok(self) -> bool:
        return all(verdict.ok for verdict in self.verdicts)

    @property
    def exit_code(self) -> int:
        if not all(verdict.is_complete for verdict in self.verdicts):
            return COULD_NOT_CHECK
        return 0 if self.ok else 1

    @property
    def findings(self) -> list[tuple[Verdict, Finding]]:
        return [(verdict, finding) for verdict in self.verdicts for finding in verdict.findings]

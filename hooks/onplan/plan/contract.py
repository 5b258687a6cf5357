"""What a task binds its commit to: its files, numbers, edits and checks. Lines count from 1."""

from collections.abc import Iterator
from typing import Literal, NamedTuple, get_args

from onplan.base.errors import InputError
from onplan.base.text import counted

Action = Literal["create", "modify", "delete", "any"]
Quantity = Literal["added", "removed", "changed", "files"]
# "lint" is an error only to `onplan lint`. "advice" is a warning to the commands that read plans, and no commit's.
Level = Literal["error", "warning", "lint", "advice"]
Place = Literal["start", "end", "whole", "within"]  # where a file has a block of code that the prose gives
# "lines" counts as an editor does, and "newlines" as `wc -l`. "search" is a `grep` that is to print nothing.
CheckKind = Literal[
    Place, "contains", "lacks", "search", "never_adds", "only_adds", "same_as", "executable", "lines", "newlines"
]


class Listed(NamedTuple):
    """A path, folder (with its slash) or glob that a task names."""

    path: str
    action: Action
    required: bool  # the task must change it, and not only may
    line: int
    written: str | None = None  # as the plan has it, where it may be meant relative to `beside`
    beside: str | None = None  # the path before it in the same entry
    given: str | None = None  # the file it is a copy of, or the folder that holds that file
    moved_from: str | None = None
    is_given_if_there: bool = False  # a whole folder or a pattern is copied, which may not hold this file
    is_mention: bool = False  # it stands among the entry's words. It is required only if it turns out to be given


class Number(NamedTuple):
    """A figure that the plan gives for the commit's diff: for one path, or with no path for the whole."""

    path: str | None
    what: Quantity
    value: int
    line: int
    is_ceiling: bool = False


class Check(NamedTuple):
    """Something that must be true of the files, read from an `onplan` block or from prose. `rule` reports it."""

    rule: Literal["checks", "content", "diff-stat"]
    kind: CheckKind
    paths: tuple[str, ...]  # files, folders and globs; one that starts with `!` is left out
    line: int
    texts: tuple[str, ...] = ()  # what to look for; for "same_as" the other path, and for "search" the command
    least: int = 0  # the bounds of a count or a length. For "executable", 1 is yes and 0 is no
    most: int | None = None
    expression: str = ""  # of a search: a regular expression with no repetition, so that its time is bounded
    names: tuple[str, ...] = ()  # of a search: if any, only the files so named are read
    skips_binary: bool = False

    @property
    def is_for_each_commit(self) -> bool:
        """Whether it is about what a commit changes. Any other is about how the finished task leaves the files."""
        return self.kind in ("never_adds", "only_adds")

    @property
    def is_a_block(self) -> bool:
        """Whether it is that a file has a block of code which the prose gives."""
        return self.kind in get_args(Place)

    def widened(self, tolerance: int) -> "Check":
        """Return the check with both its bounds that much further out."""
        return self._replace(least=self.least - tolerance, most=None if self.most is None else self.most + tolerance)

    def admits(self, count: int) -> bool:
        return self.least <= count and (self.most is None or count <= self.most)


class Gate(NamedTuple):
    """What a plan expects the gate to print: its last line, and how many tests pass."""

    last_line: str | None = None
    tests: int | None = None
    line: int | None = None
    is_floor: bool = False  # more tests will do too

    def departures(self, last_line: str, tests: int | None, offset: int = 0) -> Iterator[str]:
        """Yield each way in which a run that printed this differs from the expectation."""
        if self.last_line is not None and last_line != self.last_line:
            yield f'its last line is "{last_line[:300]}", but the plan expects "{self.last_line}"'
        if self.tests is None:
            return
        if tests is None or tests < self.tests or (tests > self.tests and not self.is_floor):
            found = "prints no count of tests" if tests is None else f"counts {counted(tests, 'test')}"
            found += f" (with the offset of {offset})" if offset else ""
            yield f"it {found}, but the plan expects {'at least ' if self.is_floor else ''}{self.tests}"


class Use(NamedTuple):
    """Words of a plan that a reader has turned into a rule's input. What no reader uses is listed as not held."""

    line: int  # any line of the item that has the words
    text: str
    rule: str


class Edit(NamedTuple):
    """An exact edit: in the file, the text `before` becomes `after`."""

    path: str
    label: str
    before: str
    after: str
    line: int


class Fault(NamedTuple):
    """Something wrong with a plan."""

    message: str
    fix: str
    line: int
    level: Level = "error"


def fault_from(error: InputError) -> Fault:
    """Return the fault for an error that stopped the reading of a plan."""
    return Fault(error.reason, "Correct that line of the plan.", error.line)


class Contract:
    """What a task binds its commit to."""

    def __init__(self) -> None:
        self.list_line: int | None = None  # None with no file list
        self.says_none = False
        self.is_closed = False
        self.closing_line: int | None = None  # of the words that close it
        self.open_line: int | None = None  # of the first entry that leaves it open, such as "every caller of `total()`"
        self.admits_lock_files = False  # it is closed to other source files only
        self.is_broken = False  # part of it could not be read at all
        self.files: list[Listed] = []
        self.forbidden: list[Listed] = []
        self.staged: list[Listed] = []  # single files in the task's own `git add` lines
        self.numbers: list[Number] = []
        self.edits: list[Edit] = []
        self.partly_edited: set[str] = set()  # files that also get changes no block spells out
        self.checks: list[Check] = []
        self.gates: list[Gate] = []  # from `onplan` blocks; the prose is read only once the gate's command is known
        self.max_lines: int | None = None
        self.limit_line: int | None = None
        self.depends_on: dict[str, int] = {}
        self.loosely_named: set[str] = set()  # dependencies given by number or short name; they may be no tasks at all
        self.unread: list[Fault] = []  # entries that could not be understood
        self.bad_blocks: list[Fault] = []  # what could not be understood in `onplan` blocks
        self.faults: list[Fault] = []
        self.uses: list[Use] = []
        self.entry_lines: set[int] = set()  # where the entries of its file lists start
        self.left_alone_lines: set[int] = set()  # and, of those, the ones that only read or forbid

    def use(self, line: int, text: str, rule: str) -> None:
        """Record that a rule holds these words of the item at that line. An item with other words is not held."""
        self.uses.append(Use(line, text, rule))

    def checks_of(self, rule: str) -> list[Check]:
        return [check for check in self.checks if check.rule == rule]

    @property
    def is_readable(self) -> bool:
        """Whether it has a file list, if only an empty one, and nothing stopped its reading."""
        return not self.is_broken and bool(self.files or self.says_none)

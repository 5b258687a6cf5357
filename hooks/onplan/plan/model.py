"""What a plan says. Lines count from 1."""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

from onplan.base.errors import InputError
from onplan.base.text import squeeze
from onplan.syntax.markdown import Section
from onplan.verdict import TaskRef


class Listed(NamedTuple):
    """A path, folder (with its slash) or glob that a task names."""

    path: str
    action: str  # create, modify, delete or any
    required: bool
    line: int
    written: str | None = None  # as the plan has it, where it may be meant relative to `beside`
    beside: str | None = None  # the path before it in the same entry
    given: str | None = None  # the file it is a copy of, or the folder that holds that file
    moved_from: str | None = None


class Number(NamedTuple):
    """A figure that the plan gives for the finished commit: for one path, or with no path for the whole."""

    path: str | None
    what: str  # added, removed, changed, files or lines
    value: int
    line: int


class Edit(NamedTuple):
    path: str
    label: str
    before: str
    after: str
    line: int


class Fault:
    """Something wrong with a plan. The level is "error", "warning", or "lint": an error only to `onplan lint`."""

    def __init__(self, message: str, fix: str, line: int, level: str = "error") -> None:
        self.message = message
        self.fix = fix
        self.line = line
        self.level = level


def fault_from(error: InputError) -> Fault:
    return Fault(error.reason, "Correct that line of the plan.", error.line)


class Contract:
    """What a task binds its commit to."""

    def __init__(self) -> None:
        self.list_line: int | None = None  # None with no file list
        self.says_none = False
        self.is_closed = False
        self.is_broken = False  # part of it could not be read at all
        self.files: list[Listed] = []
        self.forbidden: list[Listed] = []
        self.staged: list[Listed] = []  # single files in the task's own `git add` lines
        self.numbers: list[Number] = []
        self.edits: list[Edit] = []
        self.partly_edited: set[str] = set()  # files that also get changes no block spells out
        self.max_lines: int | None = None
        self.limit_line: int | None = None
        self.depends_on: dict[str, int] = {}
        self.unread: list[Fault] = []  # entries that could not be understood
        self.faults: list[Fault] = []

    @property
    def is_readable(self) -> bool:
        return not self.is_broken and bool(self.files or self.says_none)

    def hands_over(self, path: str) -> bool:
        sources = (listed.given for listed in self.files if listed.given)
        return any(path == source or (source.endswith("/") and path.startswith(source)) for source in sources)


class Dialect:
    def __init__(
        self,
        name: str,
        bookkeeping: tuple[str, ...] = (),
        open_ended: bool = False,
        is_hint: bool = False,
    ) -> None:
        self.name = name
        self.bookkeeping = bookkeeping  # folders that are always allowed; "./" is the plan's own
        self.open_ended = open_ended  # any number of commits is normal
        self.is_hint = is_hint  # the list is not meant to be complete


class Task:
    """The head is read at once; the contract only when it is asked for, since most tasks are only searched."""

    def __init__(
        self, dialect: Dialect, section: Section, title: str, line: int, read: "Callable[[Task, Contract], None]"
    ) -> None:
        self.dialect = dialect
        self.section = section
        self.title = title
        self.line = line
        self._read = read
        self.plan = section.document.path
        self.id = ""  # the plan gives it, from its own name and `number`
        self.number: str | None = None
        self.subjects: dict[str, int] = {}  # each with its line
        self.has_subject_field = False
        self.names: list[str] = []  # what the dialect's commits call it, as `commit_names` spells them
        self.aliases: list[str] = []  # short forms of the id
        self.branch: str | None = None
        self.branch_line: int | None = None
        self.log_row: str | None = None
        self.log_row_line: int | None = None
        self.is_ticked = False
        self.failure: Fault | None = None

    @cached_property
    def contract(self) -> Contract:
        contract, failure = Contract(), self.failure
        try:
            if not failure:
                self._read(self, contract)
        except InputError as error:
            failure = fault_from(error)
        if failure:
            contract.is_broken = True
            contract.faults.append(failure)
        return contract

    @property
    def ref(self) -> TaskRef:
        return TaskRef(self.id, self.plan, self.line)

    @property
    def key(self) -> tuple[str, str | None, int]:
        """Tells tasks apart within one version of the plans, even where ids repeat."""
        return self.plan, self.number, self.line

    @property
    def takes_several_commits(self) -> bool:
        return self.dialect.open_ended or len(self.subjects) > 1

    @property
    def log_cell(self) -> str:
        return self.log_row or self.id

    def planned_subject(self, subject: str) -> str | None:
        """The planned subject that this one is. Doubled spaces in a plan may be kept or dropped."""
        return next((planned for planned in self.subjects if subject in (planned, squeeze(planned))), None)


class Plan:
    def __init__(self, path: str, tasks: list[Task], faults: list[Fault]) -> None:
        self.path = path
        self.tasks = tasks
        self.faults = faults  # of the file as a whole
        self.by_key: dict[str, list[Task]] = {}  # filled in by the library that holds it

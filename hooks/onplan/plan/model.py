"""A plan, its tasks, and the dialect that they are written in. Lines count from 1."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from onplan.base.errors import InputError
from onplan.base.paths import last_fixed_name, project_of
from onplan.base.text import squeeze
from onplan.plan.contract import Contract, Fault, Listed, fault_from
from onplan.syntax.fences import Fence
from onplan.syntax.markdown import Document, Section, front_status, is_all_ticked
from onplan.syntax.safe_yaml import Node
from onplan.verdict import TaskKey


class Stated(NamedTuple):
    """A value that a plan states, and its line."""

    text: str
    line: int


class TaskHead:
    """What a dialect finds of a task at once: where it stands, and what a commit may know it by."""

    def __init__(
        self,
        dialect: "Dialect",
        section: Section,
        title: str,
        line: int,
        read_contract: "ContractReader",
        number: str | None = None,
        *,
        subjects: dict[str, int] | None = None,
        names: Sequence[str] = (),
        aliases: Sequence[str] = (),
        branch: Stated | None = None,
        log_row: Stated | None = None,
        front_keys: dict[str, Node] | None = None,
        failure: Fault | None = None,
        extent: Section | None = None,
    ) -> None:
        self.dialect = dialect
        self.section = section
        self.extent = extent or section  # all the text that is the task's, which may be more than its dialect reads
        self.share = (0, len(section.document.lines))  # the indexes of that text, with any before it that is no task's
        self.title = title
        self.line = line
        self.read_contract = read_contract
        self.number = number
        self.subjects = subjects or {}  # each with its line
        self.names = list(names)  # what the dialect's commits call it, as `commit_names` spells them
        self.aliases = aliases  # short forms of its id
        self.branch = branch
        self.log_row = log_row
        self.front_keys = front_keys  # if our front matter declares the task
        self.failure = failure  # why it cannot be read any further
        self.blocks: list[Fence] = []  # its `onplan` blocks
        self.stray_blocks: Sequence[Fault] = ()  # those of its plan that no task can be held to


class Task:
    """One task of a plan. Its contract is read only when asked for, since most tasks are only looked up."""

    def __init__(
        self,
        head: TaskHead,
        task_id: str,
        aliases: list[str],
        log_path: str,
        failure: Fault | None,
        cached_contract: "CachedContract | None",
    ) -> None:
        self.head = head
        self.dialect = head.dialect
        self.section = head.section
        self.plan = head.section.document.path
        self.title = head.title
        self.line = head.line
        self.number = head.number
        self.id = task_id
        self.aliases = aliases
        self.names = head.names
        self.subjects = head.subjects
        self.branch = head.branch.text if head.branch else None
        self.branch_line = head.branch.line if head.branch else None
        self.log_row = head.log_row.text if head.log_row else None
        self.log_row_line = head.log_row.line if head.log_row else None
        self.log_path = log_path  # an edit that names no file is never the log's
        self.failure = failure
        self._cached_contract = cached_contract

    @cached_property
    def contract(self) -> Contract:
        """What the task binds its commit to. If that cannot be read, the contract is broken and holds the fault."""
        if self._cached_contract and (cached := self._cached_contract(self)):
            return cached
        contract, failure = Contract(), self.failure
        try:
            if not failure:
                self.head.read_contract(self, contract)
        except InputError as error:
            failure = fault_from(error)
        if failure:
            contract.is_broken = True
            contract.faults.append(failure)
        return contract

    @cached_property
    def step_files(self) -> list[Listed]:
        """The files that its heading names or its steps change, in a dialect that allows those beside the list."""
        return self.dialect.step_files(self)

    @cached_property
    def project(self) -> str:
        """The folder, with its slash, of the subproject that the plan belongs to; empty for the whole repository."""
        return project_of(self.plan)

    @cached_property
    def listed_names(self) -> frozenset[str] | None:
        """File and folder names, one of which every path on its list has. None if an entry could match any name."""
        written = (path for listed in self.contract.files for path in (listed.path, listed.written) if path)
        names = frozenset(map(last_fixed_name, written))
        return None if "" in names else names

    @cached_property
    def key(self) -> TaskKey:
        """What tells this task from every other in one tree. An id alone does not, since ids can repeat."""
        return TaskKey(self.id, self.plan, self.line)

    @property
    def has_fixed_subjects(self) -> bool:
        """Whether its commits must have the subjects that it plans. In some dialects those are only examples."""
        return bool(self.subjects) and not self.dialect.open_ended

    @property
    def takes_several_commits(self) -> bool:
        return self.dialect.open_ended or len(self.subjects) > 1

    @property
    def can_be_marked_finished(self) -> bool:
        """Whether it has boxes to tick, or its tool writes a summary at its end."""
        return bool(self.summaries or self.section.mentions("[ ]"))

    @property
    def stream(self) -> str:
        """The folder of its line of work, such as a subproject. Two lines may be live at once, and share ids."""
        return self.dialect.stream_of(self)

    @property
    def summaries(self) -> Sequence[str]:
        """The paths at which its tool may write the record of its end."""
        return self.dialect.summaries_of(self.plan)

    @property
    def log_cell(self) -> str:
        """The text that the task's row in the log has in its Task column."""
        return self.log_row or self.id

    def hands_over(self, path: str) -> bool:
        """Return True if the path is a given file that the task is to copy, or lies in a folder of them."""
        return path in self._given_files

    @cached_property
    def _given_files(self) -> "GivenFiles":
        return GivenFiles([self])

    def planned_subject(self, subject: str) -> str | None:
        """Return the planned subject that a commit's subject matches, or None. Doubled spaces may be dropped."""
        return next((planned for planned in self.subjects if subject in (planned, squeeze(planned))), None)


class GivenFiles:
    """The files that some tasks are to copy, and all that lies in a folder of them."""

    def __init__(self, tasks: Iterable[Task]) -> None:
        self._sources = {listed.given for task in tasks for listed in task.contract.files if listed.given}
        self._folders = tuple(source for source in self._sources if source.endswith("/"))

    def __contains__(self, path: str) -> bool:
        return path in self._sources or path.startswith(self._folders)


ContractReader = Callable[[Task, Contract], None]  # fills in the contract, which starts empty
CachedContract = Callable[[Task], Contract | None]  # gives the contract that an earlier run read for a task, if any


class Dialect(NamedTuple):
    """A plan format: how it is read, and all that differs between its tasks and other formats' tasks."""

    name: str
    # Both give no task for a file of another format. `find_declared` goes by a sure sign, such as the file's name, so
    # that of every dialect is tried before any `find`.
    find_declared: Callable[[Document], list[TaskHead]] = lambda document: []
    find: Callable[[Document], list[TaskHead]] = lambda document: []
    step_files: Callable[[Task], list[Listed]] = lambda task: []  # allowed beside the list, unless that is closed
    is_record: Callable[[str], bool] = lambda path: False  # a file that quotes tasks, but plans none
    named_in: Callable[[str], list[str]] = lambda subject: []  # the `Task.names` that a commit's subject holds
    trailers: tuple[str, ...] = ()  # the lower-case starts of the message's lines whose values `named_in` reads too
    how_to_name: Callable[[Task], str] = lambda task: f"the trailer `Plan-Task: {task.id}`"
    summaries_of: Callable[[str], Sequence[str]] = lambda plan: ()  # where its tool may record that a plan is over
    stream_of: Callable[[Task], str] = lambda task: task.project
    fits_branch: Callable[[Task, str], bool] = lambda task, branch: task.branch == branch
    parallel_group: Callable[[Task], str | None] = lambda task: None  # the same for tasks of a folder that run at once
    bookkeeping: tuple[str, ...] = ()  # patterns of the tool's own files, which a task may always write
    records_beside: tuple[str, ...] = ()  # and its own files and folders beside the plan
    governs: bool = True  # if not, its plans bear only on the commits that name them
    open_ended: bool = False  # any number of commits is normal
    has_exact_lists: bool = False  # written for onplan to hold, so that what cannot be read is a fault
    is_hint: bool = False  # its lists are not meant to be complete
    numbers_restart: bool = False  # every plan has the same task numbers, and one commit is in one plan
    is_named_by_its_tick: bool = False  # a task is one box, so a commit that ticks it is its commit
    has_cards: bool = False  # its plans are records too: any task may file one, or change its status
    has_steps_without_commits: bool = False  # a task that plans no commit needs no file list


class Reading:
    """What the text of a plan holds: its tasks, and the faults of the file as a whole."""

    is_put_off = False  # it is a plain plan or none, and which of the two is worked out only if someone asks

    def __init__(self, tasks: list[Task], faults: list[Fault], document: Document | None = None) -> None:
        self._tasks = tasks
        self._faults = faults
        self.document = document  # with every box empty; None unless other versions may share this reading

    @property
    def tasks(self) -> list[Task]:
        return self._tasks

    @property
    def faults(self) -> list[Fault]:
        return self._faults


class Plan:
    """One version of a plan file. Versions that differ only in their ticks share their `reading`."""

    def __init__(self, path: str, reading: Reading, text: str = "", status: str = "") -> None:
        self.path = path
        self.reading = reading
        self.weight = len(text) + 1_000 * (len(self.governing_tasks) + 1)  # a measure of its memory
        self._text = text
        self._status = status

    @property
    def tasks(self) -> list[Task]:
        return self.reading.tasks

    @property
    def governing_tasks(self) -> list[Task]:
        """Its tasks, unless it is a plain plan. Unlike `tasks`, this never has to search the text for a list."""
        return self.tasks if self.governs else []

    @property
    def faults(self) -> list[Fault]:
        return self.reading.faults

    @cached_property
    def status(self) -> str:
        """The `status` in its front matter."""
        return self._status or (front_status(self._text) if self.tasks else "")

    @cached_property
    def may_have_dependencies(self) -> bool:
        """False if the text alone shows that no task depends on another, which spares reading their contracts."""
        return "depends" in self._text.lower()

    def is_ticked(self, task: Task) -> bool:
        """Return True if the task has check boxes, and all are ticked in this version."""
        return is_all_ticked(Section(self._with_ticks, task.section.start, task.section.end))

    @cached_property
    def _with_ticks(self) -> Document:
        """The document as written. That of its tasks has every box empty."""
        return Document(self.path, self._text)

    @cached_property
    def governs(self) -> bool:
        """Whether the plan also bears on commits that do not name it."""
        return not self.reading.is_put_off and any(task.dialect.governs for task in self.tasks)

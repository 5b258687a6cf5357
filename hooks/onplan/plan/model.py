"""A plan, its tasks, and the dialect that they are written in. Lines count from 1."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache, cached_property
from typing import Any, Literal, NamedTuple

from onplan.base.errors import InputError
from onplan.base.paths import Patterns, folder_of, last_fixed_name, project_of
from onplan.base.text import squeeze
from onplan.plan.boxes import Box, BoxList, BoxMark
from onplan.plan.contract import Contract, Fault, Listed, fault_from
from onplan.syntax.fences import Fence
from onplan.syntax.markdown import Document, Section, front_status, has_tick, is_all_ticked
from onplan.syntax.safe_yaml import Node
from onplan.verdict import TaskKey

_as_patterns = cache(Patterns)


class Stated(NamedTuple):
    """A value that a plan states, and its line."""

    text: str
    line: int


class Task:
    """One task of a plan. It answers every question about its format, so that no other package needs a `Dialect`.

    A dialect gives it what a commit may know it by, and `reader.py` its place in the plan. Its contract is read only
    when asked for, since most tasks are only looked up.
    """

    def __init__(
        self,
        dialect: "Dialect",
        section: Section,
        title: str,
        line: int,
        number: str | None = None,
        *,
        subjects: dict[str, int] | None = None,
        names: Sequence[str] = (),
        aliases: Sequence[str] = (),
        branch: Stated | None = None,
        log_row: Stated | None = None,
        failure: Fault | None = None,
        extent: Section | None = None,
    ) -> None:
        self._dialect = dialect
        self.plan = section.document.path
        self.section = section  # the text that its dialect reads
        self.extent = extent or section  # all the text that is the task's, which may be more
        self.title = title
        self.line = line
        self.number = number
        self.subjects = subjects or {}  # each with its line
        self.names = list(names)  # what the dialect's commits call it, as `commit_names` spells them
        self.aliases = list(aliases)  # other spellings of its id
        self.branch = branch.text if branch else None
        self.branch_line = branch.line if branch else None
        self.log_row = log_row.text if log_row else None
        self.log_row_line = log_row.line if log_row else None
        self.failure = failure  # why it cannot be read any further

        # What its format says of it. `Dialect` has the meaning of each.
        self.format_name = dialect.name
        self.governs = dialect.governs
        self.is_open_ended = dialect.is_open_ended
        self.has_exact_list = dialect.lists == "exact"  # written for onplan, so what cannot be read there is a fault
        self.list_is_a_hint = dialect.lists == "hint"  # not meant to be complete
        self.numbers_restart = dialect.numbers_restart
        self.is_named_by_its_tick = dialect.is_named_by_its_tick
        self.is_card = dialect.is_card
        self.has_bookkeeping = bool(dialect.bookkeeping or dialect.bookkeeping_beside)

        # Set by `blocks.py`, and by the dialect that reads our front matter.
        self.blocks: list[Fence] = []  # its `onplan` blocks
        self.stray_blocks: Sequence[Fault] = ()  # those of its plan that no task can be held to
        self.front_keys: dict[str, Node] | None = None

        # Set for a box of a Kiro spec or an OpenSpec change. No file list binds such a task, and its tick ends it.
        self.box: Box | None = None
        self.boxes: BoxList | None = None

        # For a result that follows from the task's text and its key alone. The cache keeps these, so they are plain.
        self.kept: dict[object, Any] = {}

        # Set by `reader.py`.
        self.id = ""
        self.share = (0, len(section.document.lines))  # the indexes of its extent, with any text before it of no task
        self.log_path = ""  # an edit that names no file is never the log's

    @cached_property
    def contract(self) -> Contract:
        """What the task binds its commit to. If that cannot be read, the contract is broken and holds the fault."""
        contract = Contract()
        failure = self.failure
        try:
            if not failure:
                self._dialect.read_contract(self, contract)
                self._read_dependencies(contract)
        except InputError as error:
            failure = fault_from(error)
        if failure:
            contract.is_broken = True
            contract.faults.append(failure)
        return contract

    def _read_dependencies(self, contract: Contract) -> None:
        """Read the field `Depends on`, which a task of any format may have. The main dialect has read it already."""
        if not self.has_exact_list and self.extent.mentions("depends"):
            from onplan.plan.prose.terms import read_dependencies_in  # few tasks have the field

            read_dependencies_in(self.extent, contract)

    @property
    def mark(self) -> BoxMark | None:
        """What its box is known by in another version of its list."""
        return self.boxes.mark_of(self.box) if self.boxes and self.box else None

    @property
    def is_optional(self) -> bool:
        return bool(self.box and self.box.is_starred and self._dialect.has_optional_boxes)

    @property
    def ticks_are_in(self) -> str:
        """The file, or the folder with its slash, that a commit changes when it ticks the task."""
        return self._dialect.specs_folder(self.plan) or self.plan

    def is_requirement(self, path: str) -> bool:
        """Return True for a document beside its plan that says what the work is to do."""
        folder = folder_of(self.plan)
        return path.startswith(folder) and path.removeprefix(folder) in _as_patterns(self._dialect.requirements)

    @cached_property
    def step_files(self) -> list[Listed]:
        """The files that its heading names or its steps change, in a format that allows those beside the list."""
        if not self._dialect.steps_allow_files:
            return []
        from onplan.plan.prose.step_files import step_files  # only a path off the list needs it

        return step_files(self)

    @cached_property
    def project(self) -> str:
        """The folder, with its slash, of the subproject that the plan belongs to; empty for the whole repository."""
        return project_of(self.plan)

    @cached_property
    def listed_names(self) -> frozenset[str] | None:
        """File and folder names, one of which every path on its list has. None if an entry could match any name."""
        paths = [listed.path for listed in self.contract.files if listed.path]
        paths += (listed.written for listed in self.contract.files if listed.written)
        names = frozenset(map(last_fixed_name, paths))
        return None if "" in names else names

    @cached_property
    def key(self) -> TaskKey:
        """What tells this task from every other in one tree. An id alone does not, since ids can repeat."""
        return TaskKey(self.id, self.plan, self.line)

    @property
    def has_fixed_subjects(self) -> bool:
        """Whether its commits must have the subjects that it plans. In some formats those are only examples."""
        return bool(self.subjects) and not self.is_open_ended

    @property
    def takes_several_commits(self) -> bool:
        return self.is_open_ended or len(self.subjects) > 1

    @property
    def needs_a_list(self) -> bool:
        """Whether it is at fault without a file list. In some formats, a task that plans no commit is a mere step."""
        return bool(self.subjects) or not self._dialect.has_steps_without_commits

    @property
    def how_to_name(self) -> str:
        """How a commit's message names it, in words that follow "name it with"."""
        return self._dialect.how_to_name(self)

    @property
    def parallel_group(self) -> str | None:
        """A name that is the same for the tasks of a folder which are meant to run at once."""
        return self._dialect.parallel_group(self)

    def fits_branch(self, branch: str) -> bool:
        """Return True if the branch is named for this task."""
        return self._dialect.fits_branch(self, branch)

    def is_record(self, path: str) -> bool:
        """Return True for a file in a place that its tool has to itself."""
        in_project = path.removeprefix(self.project)
        return path.startswith(self.project) and in_project in _as_patterns(self._dialect.bookkeeping)

    def is_living_spec(self, path: str) -> bool:
        """Return True for a file among its tool's that says how the product behaves, which a reviewer must see."""
        return path.removeprefix(self.project) in _as_patterns(self._dialect.living_specs)

    def is_bookkeeping(self, path: str) -> bool:
        """Return True for a file that its tool keeps. A plan whose list is only a hint is one itself."""
        if self.list_is_a_hint and path == self.plan:
            return True
        if self.is_record(path):
            return True
        folder = folder_of(self.plan)
        for name in self._dialect.bookkeeping_beside:
            if path == folder + name:
                return True
            # At the root of a project, a folder such as `contracts/` is the project's own.
            if name.endswith("/") and folder != self.project and path.startswith(folder + name):
                return True
        return False

    @property
    def can_be_marked_finished(self) -> bool:
        """Whether it has boxes to tick, or its tool writes a summary at its end."""
        return bool(self.summaries or self.box or self.section.mentions("[ ]"))

    @property
    def stream(self) -> str:
        """The folder of its line of work, such as a subproject. Two lines may be live at once, and share ids."""
        return self._dialect.stream_of(self)

    @cached_property
    def summaries(self) -> Sequence[str]:
        """The paths at which its tool may write the summary that marks its end."""
        return self._dialect.summaries_of(self.plan)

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
        self._sources: set[str] = set()
        for task in tasks:
            self._sources.update(listed.given for listed in task.contract.files if listed.given)
        self._folders = tuple(source for source in self._sources if source.endswith("/"))

    def __contains__(self, path: str) -> bool:
        return path in self._sources or path.startswith(self._folders)


class Dialect(NamedTuple):
    """A plan format: how it is read, and how its tasks differ from others."""

    name: str
    read_contract: Callable[[Task, Contract], None]  # fills in the contract, which starts empty
    # Both give no task for a file of another format. `find_declared` goes by a sure sign, such as the file's name, so
    # that of every dialect is tried before any `find`.
    find_declared: Callable[[Document], list[Task]] = lambda document: []
    find: Callable[[Document], list[Task]] = lambda document: []
    only_quotes_tasks: Callable[[str], bool] = lambda path: False  # such as a summary, which plans nothing
    named_in: Callable[[str], list[str]] = lambda subject: []  # the `Task.names` that a commit's subject holds
    trailers: tuple[str, ...] = ()  # the lower-case starts of the message's lines whose values `named_in` reads too
    how_to_name: Callable[[Task], str] = lambda task: f"the trailer `Plan-Task: {task.id}`"
    summaries_of: Callable[[str], Sequence[str]] = lambda plan: ()
    stream_of: Callable[[Task], str] = lambda task: task.project
    fits_branch: Callable[[Task, str], bool] = lambda task, branch: task.branch == branch
    parallel_group: Callable[[Task], str | None] = lambda task: None
    specs_folder: Callable[[str], str | None] = lambda path: None  # that holds all the specs, for a path in one
    requirements: tuple[str, ...] = ()  # the files and folders beside a plan that say what its work is to do
    living_specs: tuple[str, ...] = ()  # patterns of the requirements that outlast any one plan
    bookkeeping: tuple[str, ...] = ()  # patterns of the tool's own files, which a task may always write
    bookkeeping_beside: tuple[str, ...] = ()  # and its own files and folders beside the plan
    lists: Literal["exact", "complete", "hint"] = "complete"  # "exact" ones are written for onplan to check
    steps_allow_files: bool = False  # a file that a step says to change is allowed beside the list
    governs: bool = True  # if not, its plans bear only on the commits that name them
    is_open_ended: bool = False  # a task takes any number of commits
    numbers_restart: bool = False  # every plan counts its tasks from the same number
    is_named_by_its_tick: bool = False  # a task is one box, so a commit that ticks it is its commit
    has_optional_boxes: bool = False
    is_card: bool = False  # a task is a card on a board, where any task may file one or change its status
    has_steps_without_commits: bool = False  # a task that plans no commit needs no file list


class Reading:
    """What the text of a plan holds: its tasks, and the faults of the file as a whole."""

    is_plain_or_no_plan = False  # it is a plain plan or none, and which of the two is worked out only if someone asks

    def __init__(self, tasks: list[Task], faults: list[Fault], document: Document | None = None) -> None:
        self._tasks = tasks
        self._faults = faults
        self._document = document

    @property
    def document(self) -> Document | None:
        """Its text with every box empty. None unless other versions may share this reading."""
        return self._document

    @property
    def tasks(self) -> list[Task]:
        return self._tasks

    @property
    def faults(self) -> list[Fault]:
        return self._faults

    @cached_property
    def tasks_by_place(self) -> dict[object, Task]:
        """The tasks by their line, and by their number and title."""
        return {place: task for task in self.tasks for place in (task.line, (task.number, task.title))}

    @cached_property
    def tasks_by_number(self) -> dict[str, list[Task]]:
        found: dict[str, list[Task]] = {}
        for task in self.tasks:
            found.setdefault(plain_number(task.number or ""), []).append(task)
        return found


def plain_number(number: str) -> str:
    """Return one spelling of a task's number within its plan, for `3`, `03`, `T003` and `U3`."""
    return number.lower().lstrip("tu").lstrip("0") or number.lower()


class Plan:
    """One version of a plan file. Versions that differ only in their ticks share their `reading`."""

    def __init__(self, path: str, reading: Reading, text: str = "", status: str = "") -> None:
        self.path = path
        self.reading = reading
        self.weight = len(text) + 1_000 * (len(self.governing_tasks) + 1)  # a measure of its memory
        self._text = text
        self._status = status
        self.ticks: dict[int, bool] = {}  # by its line, whether each task that has been asked about is ticked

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
        if self.reading.tasks_by_place.get(task.line) is not task:
            return self._find_whether_ticked(task)
        if task.line not in self.ticks:
            self.ticks[task.line] = self._find_whether_ticked(task)
        return self.ticks[task.line]

    def _find_whether_ticked(self, task: Task) -> bool:
        if task.is_named_by_its_tick:
            own = self.version_of(task)
            return own is not None and has_tick(self._lines[own.line - 1])
        return is_all_ticked(Section(self._with_ticks, task.section.start, task.section.end))

    def differs_only_in_ticks(self, other: "Plan") -> bool:
        if self.reading is other.reading:
            return True
        own, others = self.reading.document, other.reading.document
        return own is not None and others is not None and own.text == others.text

    @property
    def boxes(self) -> BoxList | None:
        """Its boxes, if it is the task list of a Kiro spec or an OpenSpec change."""
        return self.tasks[0].boxes if self.governs else None

    def version_of(self, task: Task) -> Task | None:
        """Return this version of a task that is one box of any version of the list, or None if it has no such task."""
        by_place = self.reading.tasks_by_place
        if by_place.get(task.line) is task:
            return task
        if not (mark := task.mark):
            return by_place.get((task.number, task.title))
        box = self.boxes.find(mark) if self.boxes else None
        return by_place.get(box.at + 1) if box else None

    @cached_property
    def _lines(self) -> list[str]:
        return self._text.split("\n")

    @cached_property
    def _with_ticks(self) -> Document:
        """The document as written. That of its tasks has every box empty."""
        return Document(self.path, self._text)

    @cached_property
    def governs(self) -> bool:
        """Whether the plan also bears on commits that do not name it."""
        return not self.reading.is_plain_or_no_plan and any(task.governs for task in self.tasks)

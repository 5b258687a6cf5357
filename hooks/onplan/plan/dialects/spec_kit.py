"""spec-kit: a `T012` line is a task, and the paths in its sentence are a hint: allowed, and not required."""

from functools import lru_cache
from typing import NamedTuple

from onplan.base import limits
from onplan.base.paths import folder_of, name_of
from onplan.base.text import regex
from onplan.plan.contract import Contract
from onplan.plan.dialects.task_list import read_hints
from onplan.plan.items import items_mentioning
from onplan.plan.model import Dialect, Task
from onplan.syntax.markdown import Document, Section

_LINE = regex(r"\*{0,2}(T(\d{3,4})([a-z]?))\b[*:.]{0,3}\s*(?:\[\w{1,8}\]\s*){0,4}(.*)")
_IN_SUBJECT = regex(r"\bT(\d{3,4})([a-z]?)(?: ?(?:[-–]|\.\.|to) ?T?(\d{3,4}))?\b")
_NAME = regex(r"(\d+)([a-z]?)")
_DEPENDS = regex(r"(?i)\bdepends on:?((?:[ ,&–-]|and|to|T\d{3,4}[a-z]?\b)+)")
_OPENING_PHASE = regex(r"(?i)phase [12]\b\W+(setup|foundation)")
_LONGEST_RANGE = 300
_OWN_FILES = ("spec.md", "plan.md", "tasks.md", "research.md", "data-model.md", "quickstart.md")
_OWN_FOLDERS = ("contracts/", "checklists/")


def named_in(subject: str) -> list[str]:
    """Return the names of the tasks that a subject cites, as `T012` or `T012-T015`."""
    if "T" not in subject:
        return []
    names: list[str] = []
    for first, letter, last in _IN_SUBJECT.findall(subject[:500]):
        numbers = range(int(first) + 1, min(int(last or 0), int(first) + _LONGEST_RANGE) + 1)
        names += [f"spec-kit {int(first)}{letter}", *(f"spec-kit {number}" for number in numbers)]
    return names


def find(document: Document) -> list[Task]:
    """Return a task for each item with a check box that starts with an id such as `T012`."""
    tasks: list[Task] = []
    for item in items_mentioning(document.whole, "] t", "] **t"):
        found = _LINE.match(item.opening) if item.has_box else None
        if not found:
            continue
        if tasks:
            tasks[-1].extent.end = min(tasks[-1].extent.end, item.at)
        number, digits, letter, title = found.groups()
        section = Section(document, item.at, item.at + 1)
        extent = Section(document, item.at, document.end_of_part(item.at, None, len(document.lines)))
        names = [f"spec-kit {int(digits)}{letter}"]
        tasks.append(Task(DIALECT, section, title, item.line, number, names=names, aliases=[number], extent=extent))
    limits.require_task_count(len(tasks))
    return tasks


def _fits_branch(task: Task, branch: str) -> bool:
    """Return True if the branch is named after the folder of the task's spec, or starts with its number."""
    spec = name_of(folder_of(task.plan).rstrip("/"))
    name = name_of(branch)
    number = spec.partition("-")[0]
    return name == spec or (number.isdigit() and name.partition("-")[0] == number)


def _parallel_group(task: Task) -> str | None:
    """Return a name that the tasks marked `[P]` under one heading share, since they run at once."""
    document = task.section.document
    if "[P]" not in document.lines[task.line - 1].removesuffix(task.title):
        return None
    heading = document.heading_above(task.line - 1)
    return f"{task.plan}:{heading.at if heading else 0}"


def read_contract(task: Task, contract: Contract) -> None:
    read_hints(task, contract)
    for said in _DEPENDS.finditer(task.title):
        for name in named_in(said[1]):
            digits, letter = _NAME.findall(name)[0]
            _add_dependency(contract, f"T{int(digits):03}{letter}", task.line)
        contract.use(task.line, said[0], "order")
    phases = _opening_phases(task.section.document)
    if (
        phases
        and task.line > phases.end
        and (phases.has_foundation or "[US" in task.section.document.lines[task.line - 1])
    ):
        for number in phases.numbers:
            _add_dependency(contract, number, phases.line)


def _add_dependency(contract: Contract, number: str, line: int) -> None:
    contract.depends_on.setdefault(number, line)
    contract.loosely_named.add(number)


class _OpeningPhases(NamedTuple):
    """The setup and foundational phases, which every story waits for."""

    numbers: list[str]  # of their tasks
    line: int
    end: int
    has_foundation: bool


@lru_cache(4)  # each task of the plan asks
def _opening_phases(document: Document) -> _OpeningPhases | None:
    numbers: list[str] = []
    found = None
    for heading in document.headings.values():
        kind = _OPENING_PHASE.match(heading.text)
        if not kind:
            continue
        end = document.end_of_part(heading.at, heading.level, len(document.lines))
        items = items_mentioning(Section(document, heading.at, end), "] t", "] **t")
        numbers += (line[1] for item in items if item.has_box and (line := _LINE.match(item.opening)))
        found = _OpeningPhases(numbers, heading.at + 1, end, kind[1].lower() != "setup")
        if found.has_foundation:
            break
    return found


DIALECT = Dialect(
    "spec-kit",
    read_contract,
    find=find,
    named_in=named_in,
    how_to_name=lambda task: f"`{task.number}` in the subject",
    fits_branch=_fits_branch,
    parallel_group=_parallel_group,
    bookkeeping_beside=_OWN_FILES + _OWN_FOLDERS,
    is_open_ended=True,
    lists="hint",
    numbers_restart=True,
    is_named_by_its_tick=True,
)

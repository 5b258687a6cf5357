"""spec-kit: a `T012` line is a task, and the paths in its sentence are a hint."""

from onplan.base import limits
from onplan.base.errors import InputError
from onplan.base.paths import expand_braces, folder_of, name_of
from onplan.base.text import regex
from onplan.plan.model import Contract, Dialect, Listed, Task
from onplan.syntax.markdown import Document, Section, bullet

_LINE = regex(r"\*{0,2}(T(\d{3,4})([a-z]?))\b[*:.]{0,3}\s*(?:\[\w{1,8}\]\s*){0,4}(.*)")
_IN_SUBJECT = regex(r"\bT(\d{3,4})([a-z]?)(?: ?(?:[-–]|\.\.|to) ?T?(\d{3,4}))?\b")
_LONGEST_RANGE = 300


def named_in(subject: str) -> list[str]:
    names: list[str] = []
    for first, letter, last in _IN_SUBJECT.findall(subject[:500]) if "T" in subject else ():
        numbers = range(int(first) + 1, min(int(last or 0), int(first) + _LONGEST_RANGE) + 1)
        names += [f"spec-kit {int(first)}{letter}", *(f"spec-kit {number}" for number in numbers)]
    return names


def read(document: Document) -> list[Task]:
    tasks = []
    for index in document.whole.mentions("] t", "] **t"):
        item = bullet(document.lines[index])
        if item and item[2] and (line := _LINE.match(item[1])):
            task = Task(DIALECT, Section(document, index, index + 1), line[4], index + 1, _read_contract)
            task.number, task.aliases, task.names = line[1], [line[1]], [f"spec-kit {int(line[2])}{line[3]}"]
            tasks.append(task)
    if len(tasks) > limits.TASKS_IN_A_PLAN:
        raise InputError(f"the plan is past the limit of {limits.TASKS_IN_A_PLAN} tasks")
    return tasks


def _read_contract(task: Task, contract: Contract) -> None:
    from onplan.plan.file_list.entry import path_at
    from onplan.plan.file_list.tokens import tokens

    contract.list_line, contract.says_none = task.line, True
    words = tokens(task.title.replace("(", " ").replace(")", " ") if "`" not in task.title else task.title)
    for n in range(len(words)):
        path = path_at(words, n, False)
        if path and not path.startswith("/"):  # a leading slash is a route
            contract.files += [Listed(name, "any", False, task.line) for name in expand_braces(path, task.line)]


def _fits_branch(task: Task, branch: str) -> bool:
    """A branch is named after its spec's folder, or starts with that folder's number."""
    spec, name = name_of(folder_of(task.plan).rstrip("/")), name_of(branch)
    number = spec.partition("-")[0]
    return name == spec or (number.isdigit() and name.partition("-")[0] == number)


DIALECT = Dialect(
    "spec-kit",
    read=read,
    named_in=named_in,
    how_to_name=lambda task: f"`{task.number}` in the subject",
    fits_branch=_fits_branch,
    bookkeeping=("./",),
    open_ended=True,
    is_hint=True,
    numbers_restart=True,
)

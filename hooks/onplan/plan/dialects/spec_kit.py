"""spec-kit: a `T012` line is a task, and the paths in its sentence are a hint: allowed, and not required."""

from onplan.base import limits
from onplan.base.paths import expand_braces, folder_of, name_of
from onplan.base.text import regex
from onplan.plan.contract import Contract, Listed
from onplan.plan.items import items_mentioning
from onplan.plan.model import Dialect, Task
from onplan.syntax.markdown import Document, Section

_LINE = regex(r"\*{0,2}(T(\d{3,4})([a-z]?))\b[*:.]{0,3}\s*(?:\[\w{1,8}\]\s*){0,4}(.*)")
_IN_SUBJECT = regex(r"\bT(\d{3,4})([a-z]?)(?: ?(?:[-–]|\.\.|to) ?T?(\d{3,4}))?\b")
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
    from onplan.plan.block_keys import read_blocks
    from onplan.plan.file_list.entry import path_at
    from onplan.plan.file_list.words import tokens

    contract.list_line = task.line
    contract.says_none = True
    # Without code marks, brackets often hold the path and not a note.
    words = tokens(task.title if "`" in task.title else task.title.replace("(", " ").replace(")", " "))
    for n in range(len(words)):
        path = path_at(words, n, is_expected=False)
        if path and not path.startswith("/"):  # a leading slash is a route
            contract.use(task.line, words[n].text, "scope")
            contract.files += [Listed(name, "any", False, task.line) for name in expand_braces(path, task.line)]
    read_blocks(task, contract)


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

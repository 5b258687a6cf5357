"""Reads a plan: from a file's bytes to its tasks, each with its id."""

from collections.abc import Callable, Iterable
from functools import cached_property, partial
from itertools import pairwise

from onplan.base import limits
from onplan.base.encoding import decode
from onplan.base.errors import InputError
from onplan.base.paths import is_absolute, name_of
from onplan.plan.contract import Fault, fault_from
from onplan.plan.dialects import DIALECTS, find_plain_task, find_tasks, why_unenforceable
from onplan.plan.model import Plan, Reading, Task
from onplan.syntax.markdown import Document, front_status, unticked

_SPLIT = "Split it into smaller plans."
_START_LENGTH = 16 * limits.KIB


def read_plan(
    path: str,
    data: bytes,
    plan_folders: Iterable[str],
    log_path: str = "",
    earlier: Plan | None = None,
) -> Plan:
    """Return the plan that a file holds. A file that is not a plan gives one with no tasks.

    Nothing in the file raises an error: a fault stays with its plan, where it blocks no other.
    `earlier` is another version of the file. If only ticks differ, its tasks are used again.
    """
    text = decode(data)
    if any(dialect.only_quotes_tasks(path) for dialect in DIALECTS):
        return Plan(path, Reading([], []), status=front_status(text))
    failure = _size_fault(data, text)
    if failure:  # the start is still read, so that the plan's own commit is told why it cannot be judged
        text = text[:_START_LENGTH].rpartition("\n")[0]
    elif earlier and _differs_only_in_ticks(earlier, text):
        return Plan(path, earlier.reading, text)
    document = _unticked_document(path, text)
    placed = partial(_placed, plan_name(path, plan_folders), log_path, failure)
    try:
        tasks = find_tasks(document)
        if failure and not tasks:
            tasks = find_plain_task(document)
    except InputError as error:
        return Plan(path, Reading([], [fault_from(error)]))
    if placed(tasks):
        return Plan(path, Reading(tasks, [], None if tasks[0].failure else document), text)
    if failure:
        return Plan(path, Reading([], [failure]), text)
    return Plan(path, _PlainOrNone(document, placed), text)


class _PlainOrNone(Reading):
    """The reading of a file that is in none of the formats which govern.

    To search it for a list of files takes longer than all the rest, and matters only to a commit that names it.
    """

    is_plain_or_no_plan = True

    def __init__(self, document: Document, placed: Callable[[list[Task]], list[Task]]) -> None:
        self._document: Document = document
        self._placed = placed

    @cached_property
    def tasks(self) -> list[Task]:
        return self._placed(find_plain_task(self._document))

    @cached_property
    def faults(self) -> list[Fault]:
        fault = why_unenforceable(self._document)
        return [fault] if fault and not self.tasks else []


def _placed(name: str, log_path: str, failure: Fault | None, tasks: list[Task]) -> list[Task]:
    """Give the tasks that a dialect has found their ids and their places in the plan of that name, and return them."""
    for task in tasks:
        _give_id(task, task.boxes.spec if task.boxes else name, is_alone=len(tasks) == 1)
        if task.boxes and task.plan != task.boxes.live_path:  # several archived changes may have one name
            task.aliases.append(f"{task.plan.split('/')[-2]}#{task.number}")
        task.log_path = log_path
        task.failure = task.failure or failure
    # Text outside all tasks goes to the next one, or at the end to the last, so that it is accounted for.
    for task, following in pairwise(tasks):
        task.share = (task.share[0], task.extent.end)
        following.share = (task.extent.end, following.share[1])
    return tasks


def _give_id(task: Task, name: str, is_alone: bool) -> None:
    """Set a task's id. A plan's only task needs no number in it, but answers to one."""
    numbered = f"{name}#{task.number}"
    if not task.number:
        task.id = name
    elif is_alone and not task.numbers_restart:
        task.id = name
        task.aliases.append(numbered)
    else:
        task.id = numbered


def plan_name(path: str, plan_folders: Iterable[str]) -> str:
    """Return the path below the plans folder, less its extension. For a file outside the repository, use its name."""
    path = name_of(path) if is_absolute(path) else path
    folder = max((folder for folder in plan_folders if path.startswith(folder)), key=len, default="")
    return path[len(folder) :].rpartition(".")[0] or path


def _size_fault(data: bytes, text: str) -> Fault | None:
    if len(data) > limits.PLAN_BYTES:
        return Fault(limits.too_large("the plan", limits.PLAN_BYTES), _SPLIT, 1)
    if text.count("\n") > limits.PLAN_LINES:
        return Fault(f"the plan is past the limit of {limits.PLAN_LINES} lines", _SPLIT, 1)
    return None


def _differs_only_in_ticks(earlier: Plan, text: str) -> bool:
    """Return True if the earlier version was read without failure, and the text differs from it only in its ticks."""
    known = earlier.reading.document
    return known is not None and len(known.text) == len(text) and known.text == unticked(text, known.quoted_boxes)


def _unticked_document(path: str, text: str) -> Document:
    """Return the document with its check boxes emptied. A tick in a fenced block is part of the text, and stays."""
    document = Document(path, unticked(text))
    if document.text != text and document.quoted_boxes:
        return Document(path, unticked(text, document.quoted_boxes))
    return document

"""From a file's bytes to its tasks."""

from collections.abc import Iterable

from onplan.base import limits
from onplan.base.encoding import decode
from onplan.base.errors import InputError
from onplan.base.paths import is_absolute, name_of
from onplan.plan.dialects import DIALECTS, read_tasks, why_unenforceable
from onplan.plan.model import CachedContract, Fault, Plan, Task, fault_from
from onplan.syntax.markdown import Document, unticked

_SPLIT = "Split it into smaller plans."
_START_LENGTH = 16 * limits.KIB


def read_plan(
    path: str,
    data: bytes,
    plan_folders: Iterable[str],
    log_path: str = "",
    earlier: Plan | None = None,
    cached_contract: CachedContract | None = None,
) -> Plan:
    """Never raises for what a plan holds: a fault stays with its plan, where it blocks no other.

    `earlier` is another version of the file. If only ticks differ, its tasks are used again.
    """
    if any(dialect.is_record(path) for dialect in DIALECTS):
        return Plan(path, [], [])
    text, failure = decode(data), None
    if len(data) > limits.PLAN_BYTES:
        failure = Fault(limits.too_large("the plan", limits.PLAN_BYTES), _SPLIT, 1)
    elif text.count("\n") > limits.PLAN_LINES:
        failure = Fault(f"the plan is past the limit of {limits.PLAN_LINES} lines", _SPLIT, 1)
    if failure:  # the start is still read, so that the plan's own commit is told why it cannot be judged
        text = text[:_START_LENGTH].rpartition("\n")[0]
    if earlier and earlier.tasks and not failure and not earlier.tasks[0].failure:
        known = earlier.tasks[0].section.document
        if known.text == unticked(text, known.quoted_boxes):
            return Plan(path, earlier.tasks, [], text)
    document = Document(path, unticked(text))
    if document.text != text and document.quoted_boxes:
        document = Document(path, unticked(text, document.quoted_boxes))
    tasks: list[Task] = []
    try:
        tasks = read_tasks(document)
    except InputError as error:
        failure = fault_from(error)
    name = plan_name(path, plan_folders)
    for task in tasks:
        is_numbered = task.number and (len(tasks) > 1 or task.dialect.numbers_restart)
        task.id = f"{name}#{task.number}" if is_numbered else name
        task.aliases += [f"{name}#{task.number}"] if task.number and not is_numbered else []
        task.log_path, task.cached_contract = log_path, cached_contract
        task.failure = task.failure or failure
    fault = None if tasks else failure or why_unenforceable(document)
    return Plan(path, tasks, [fault] if fault else [], text if tasks else "")


def plan_name(path: str, plan_folders: Iterable[str]) -> str:
    """The path below the plans folder, less its extension. Of a file outside the repository, only its name."""
    path = name_of(path) if is_absolute(path) else path
    folder = max((folder for folder in plan_folders if path.startswith(folder)), key=len, default="")
    return path[len(folder) :].rpartition(".")[0] or path

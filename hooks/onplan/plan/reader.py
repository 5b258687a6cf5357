"""From a file's bytes to its tasks."""

from collections.abc import Iterable

from onplan.base import limits
from onplan.base.encoding import decode
from onplan.base.errors import InputError
from onplan.plan.dialects import READERS, gsd, why_unenforceable
from onplan.plan.model import Fault, Plan, Task, fault_from
from onplan.syntax.markdown import Document

_SPLIT = "Split it into smaller plans."
_START_BYTES = 16 * limits.KIB
_FIELDS_LENGTH = 1_000


def read_plan(path: str, data: bytes, plan_folders: Iterable[str]) -> Plan:
    """Never raises for what a plan holds: a fault stays with its plan, where it blocks no other."""
    if gsd.is_record(path):
        return Plan(path, [], [])
    text, failure = decode(data), None
    if len(data) > limits.PLAN_BYTES:
        failure = Fault(limits.too_large("the plan", limits.PLAN_BYTES), _SPLIT, 1)
    elif text.count("\n") > limits.PLAN_LINES:
        failure = Fault(f"the plan is past the limit of {limits.PLAN_LINES} lines", _SPLIT, 1)
    if failure:  # the start is still read, so that the plan's own commit is told why it cannot be judged
        text = decode(data[:_START_BYTES] if b"\0" in data[:9] else data[:_START_BYTES].rpartition(b"\n")[0])
    document = Document(path, text)
    tasks: list[Task] = []
    try:
        tasks = next(filter(None, (read(document) for read in READERS)), [])
    except InputError as error:
        failure = fault_from(error)
    name = plan_name(path, plan_folders)
    for task in tasks:
        is_numbered = task.number and (len(tasks) > 1 or task.dialect.is_hint)
        task.id = f"{name}#{task.number}" if is_numbered else name
        task.aliases += [f"{name}#{task.number}"] if task.number and not is_numbered else []
        task.failure = task.failure or failure
    fault = None if tasks else failure or why_unenforceable(document)
    return Plan(path, tasks, [fault] if fault else [])


def read_head(path: str, data: bytes, plan_folders: Iterable[str]) -> Plan | None:
    """Enough of a long plan to index it by, if its first lines give a subject; its contract is not to be read."""
    if not 2 * _FIELDS_LENGTH <= len(data) <= limits.PLAN_BYTES or path.lower().endswith("plan.md"):
        return None
    head = (
        decode(data)[:_FIELDS_LENGTH].partition("```")[0].partition("~~~")[0].partition("<!--")[0].rpartition("\n")[0]
    )
    if "---" in head or "ommit subject" not in head:
        return None
    plan = read_plan(path, head.encode("utf-8", "replace"), plan_folders)
    task = plan.tasks[0] if plan.tasks and plan.tasks[0].dialect.name == "main" else None
    # The subject must come from its field, and end well before the cut.
    is_settled = task and task.has_subject_field and max(task.subjects.values()) + 3 < head.count("\n")
    return plan if is_settled else None


def plan_name(path: str, plan_folders: Iterable[str]) -> str:
    """The path below the plans folder, less its extension."""
    folder = max((folder for folder in plan_folders if path.startswith(folder)), key=len, default="")
    return path[len(folder) :].rpartition(".")[0] or path

"""A plan as the cache keeps it: what most questions need of its tasks, without its text.

Any other question is passed on to the plan itself, which is only then read.
"""

import marshal
from collections.abc import Callable
from functools import cache, cached_property
from typing import Any, cast

from onplan.plan.boxes import Box, BoxList
from onplan.plan.contract import Check, Contract, Edit, Fault, Gate, Listed, Number, Use
from onplan.plan.model import Dialect, Plan, Reading, Task
from onplan.syntax.fences import Fence
from onplan.syntax.markdown import Document

# What a task has that is no plain value. The rest of its attributes are kept as they are.
_NOT_PLAIN = ("_dialect", "section", "extent", "failure", "stray_blocks", "front_keys", "blocks", "box", "boxes")
_WORKED_OUT = ("contract", "step_files", "key", "_given_files", "_as_read")
_FUNCTIONS = {"read_contract", *(name for name, usual in Dialect._field_defaults.items() if callable(usual))}
# The fields of a contract that are lists of named tuples, which `marshal` takes only as plain ones.
_ROW_TYPES: dict[str, Callable[..., object]] = {
    **dict.fromkeys(("files", "forbidden", "staged"), Listed),
    **dict.fromkeys(("unread", "bad_blocks", "faults"), Fault),
    "numbers": Number,
    "edits": Edit,
    "checks": Check,
    "gates": Gate,
    "uses": Use,
}


def as_data(plan: Plan) -> object:
    """Return what the cache is to keep of a plan, or None if this run has learnt nothing that is worth it."""
    if isinstance(plan, CachedPlan) and not plan.was_read:
        return None
    if plan.reading.is_plain_or_no_plan and "tasks" not in vars(plan.reading) and not isinstance(plan, CachedPlan):
        return None
    boxes = plan.boxes
    facts = {"status": plan.status, "ticks": plan.ticks}
    box_list = (list(map(tuple, boxes.boxes)), boxes.spec, boxes.live_path) if boxes else None
    return (
        facts,
        _faults_as_data(plan),
        plan.reading.is_plain_or_no_plan,
        box_list,
        list(map(_task_as_data, plan.tasks)),
    )


def _faults_as_data(plan: Plan) -> object:
    """Return None where no run has asked why a file with no task is no plan."""
    if plan.tasks:
        return []
    reading = plan.as_read.reading if isinstance(plan, CachedPlan) else plan.reading
    is_unasked = reading.is_plain_or_no_plan and "faults" not in vars(reading)
    return None if is_unasked else list(map(tuple, reading.faults))


def _task_as_data(task: Task) -> object:
    if "contract" in vars(task):
        task.listed_names  # noqa: B018  # with this kept too, a guess needs no contract
    plain = {name: value for name, value in vars(task).items() if name not in _NOT_PLAIN + _WORKED_OUT}
    if "contract" in vars(task):
        fields = dict(vars(task.contract))
        for name in _ROW_TYPES:
            fields[name] = list(map(tuple, fields[name]))
        plain["_packed_contract"] = marshal.dumps(fields)
    if "step_files" in vars(task):
        plain["_plain_step_files"] = list(map(tuple, task.step_files))
    return plain, _settings_of(vars(task)["_dialect"]), list(map(tuple, task.blocks)), task.box and tuple(task.box)


def _settings_of(dialect: Dialect) -> object:
    """Return the fields that are no functions. A format may vary them for one file, as for a card among plain plans."""
    return tuple((name, getattr(dialect, name)) for name in Dialect._fields if name not in _FUNCTIONS)


@cache
class _CachedDialect:
    """Has a format's settings, and loads the formats only if one of its functions is called."""

    name: str

    def __init__(self, settings: Any) -> None:
        vars(self).update(settings)

    def __getattr__(self, name: str) -> Any:
        from onplan.plan.dialects import DIALECTS

        return getattr(next(dialect for dialect in DIALECTS if dialect.name == self.name), name)


class CachedPlan(Plan):
    """A plan made from what `as_data` gave. `read` gives the plan itself."""

    def __init__(self, path: str, data: Any, read: Callable[[], Plan]) -> None:
        facts, faults, is_plain_or_no_plan, box_list, tasks = data
        vars(self).update(facts)
        self.path = path
        self.weight = 1_000 * (len(tasks) + 1)
        self._read = read
        boxes = BoxList(list(map(Box._make, box_list[0])), *box_list[1:]) if box_list else None
        own: list[Task] = [_CachedTask(self, place, boxes, task) for place, task in enumerate(tasks)]
        self.reading = _CachedReading(self, own, faults, is_plain_or_no_plan)

    @cached_property
    def as_read(self) -> Plan:
        return self._read()

    @property
    def was_read(self) -> bool:
        return "as_read" in vars(self)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.as_read, name)


class _CachedReading(Reading):
    def __init__(self, plan: CachedPlan, tasks: list[Task], faults: Any, is_plain_or_no_plan: bool) -> None:
        self._plan = plan
        self._tasks = tasks
        self._plain_faults = faults
        self.is_plain_or_no_plan = is_plain_or_no_plan

    @property
    def faults(self) -> list[Fault]:
        return self._plan.as_read.faults if self._plain_faults is None else list(map(Fault._make, self._plain_faults))

    @property
    def document(self) -> Document | None:
        return self._plan.as_read.reading.document


class _CachedTask(Task):
    _packed_contract = b""
    _plain_step_files: list[Any] | None = None

    def __init__(self, plan: CachedPlan, place: int, boxes: BoxList | None, data: Any) -> None:
        self.__dict__, settings, blocks, box = data
        self._dialect = cast("Dialect", _CachedDialect(settings))
        self._as_read: Callable[[], Task] = lambda: plan.as_read.tasks[place]
        self.blocks = list(map(Fence._make, blocks))
        self.box = Box._make(box) if box else None
        self.boxes = boxes

    @cached_property
    def contract(self) -> Contract:
        if not self._packed_contract:
            return self._as_read().contract
        contract = Contract.__new__(Contract)
        contract.__dict__ = fields = marshal.loads(self._packed_contract)
        for name, row_type in _ROW_TYPES.items():
            if fields[name]:
                fields[name] = [row_type(*row) for row in fields[name]]
        return contract

    @cached_property
    def step_files(self) -> list[Listed]:
        kept = self._plain_step_files
        return self._as_read().step_files if kept is None else list(map(Listed._make, kept))

    def __getattr__(self, name: str) -> Any:
        return getattr(self._as_read(), name)

"""How far down a task's commits can lie. A commit from before the task was planned is never the task's."""

from collections.abc import Callable

from onplan.catalog.catalog import Catalog
from onplan.catalog.keys import keys_of_task
from onplan.change import RECENT_HISTORY, History
from onplan.history.identity import tie_to
from onplan.plan.model import Task

# A plan may be deleted and brought back, so the task must be unknown at two commits this far apart.
_GAP = RECENT_HISTORY // 2


def floor_of(tip: str, history: History, is_known_at: Callable[[str], bool]) -> str | None:
    """A commit below the tip from before the task was planned; None if there is none. Each try goes twice as deep."""
    depth = RECENT_HISTORY
    while upper := history.below(tip, depth - _GAP):
        if not is_known_at(upper) and (lower := history.below(upper, _GAP)) and not is_known_at(lower):
            return lower
        depth *= 2
    return None


def was_planned(task: Task, then: Catalog, now: Catalog) -> bool:
    """Whether earlier plans had the task's plan, where it is now or at a place that it has since been moved from."""
    if task.plan in then.plans:
        return True
    gone = then.only(then.plans.keys() - now.plans.keys())
    return any(tie_to(old).is_to(task, now) for key in keys_of_task(task) for old in gone.lookup(key))

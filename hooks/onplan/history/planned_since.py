"""Where the search for a task's commits can end. A commit from before the task was planned is never the task's."""

from collections.abc import Callable

from onplan.catalog.catalog import Catalog
from onplan.catalog.keys import keys_of_task
from onplan.commit_graph import RECENT_HISTORY, History
from onplan.history.ties import is_same_task, tie_to
from onplan.plan.model import Task

# A plan may be deleted and brought back, so the task must be unknown at two commits this far apart.
_GAP = RECENT_HISTORY // 2


def find_floor(tip: str, history: History, is_known_at: Callable[[str], bool]) -> str | None:
    """Return an ancestor of the tip from before the task was planned, or None. Each try goes twice as deep."""
    depth = RECENT_HISTORY
    while upper := history.below(tip, depth - _GAP):
        if not is_known_at(upper):
            lower = history.below(upper, _GAP)
            if lower and not is_known_at(lower):
                return lower
        depth *= 2
    return None


def was_planned(task: Task, then: Catalog, now: Catalog) -> bool:
    """Return True if an earlier catalog had the task's plan, at its path or at one that it has been moved from."""
    if task.plan in then.plans:
        return True
    gone = then.only(then.plans.keys() - now.plans.keys())
    return any(is_same_task(tie_to(old), task, now) for key in keys_of_task(task) for old in gone.lookup(key))

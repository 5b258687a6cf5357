"""Ties a commit to the tasks whose boxes it ticks, in the formats where one box is one task."""

from onplan.catalog.catalog import Catalog
from onplan.change import Change
from onplan.plan.model import Task


def ticked_by(change: Change, catalog: Catalog) -> list[Task]:
    """Return the parent's tasks that are open before the change and ticked after it."""
    found: list[Task] = []
    for before in (catalog.plan(path) for path in change.files if path in catalog.plans):
        if before.governs and before.tasks[0].dialect.is_named_by_its_tick:
            after = catalog.after([change.files[before.path]]).plan(before.path)
            ticked = {(task.number, task.title) for task in after.tasks if after.is_ticked(task)}
            found += (
                task for task in before.tasks if (task.number, task.title) in ticked and not before.is_ticked(task)
            )
    return found

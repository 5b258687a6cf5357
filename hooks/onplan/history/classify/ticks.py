"""Which tasks a change ticks, in the formats where a task is one check box."""

from collections.abc import Iterator
from typing import NamedTuple

from onplan.base.paths import name_of
from onplan.catalog.catalog import Catalog
from onplan.change import Change, Entry, FileChange
from onplan.plan.boxes import FILE_NAME
from onplan.plan.model import Plan, Task


class ListChange(NamedTuple):
    """What a change does to one list of boxes, which it may also move. A side that lacks it has no plan."""

    old: Plan | None
    new: Plan | None


class Ticks(NamedTuple):
    known: list[Task]  # as the catalog has them
    arriving: list[Task]  # the change brings these boxes, already ticked


def list_changes(change: Change, catalog: Catalog) -> Iterator[ListChange]:
    """Yield each list that the change writes, moves or removes."""

    def plan_at(path: str, entry: Entry | None) -> Plan | None:
        is_a_plan = entry and entry.is_file and catalog.index.config.is_plan_file(path)
        plan = catalog.index.plan(path, entry.oid) if entry and is_a_plan else None
        return plan if plan and plan.governs and plan.tasks[0].is_named_by_its_tick else None

    files = [file for path, file in change.files.items() if name_of(path) == FILE_NAME or path in catalog.plans]
    removed = {file.path: plan for file in files if not file.new and (plan := plan_at(file.path, file.old))}
    by_spec = {plan.boxes.spec: path for path, plan in removed.items() if plan.boxes}
    for file in files:
        if new := plan_at(file.path, file.new):
            source = _source_of(file, new, by_spec)
            yield ListChange(removed.pop(source, None) or plan_at(source, change.old_entry(source)), new)
    yield from (ListChange(old, None) for old in removed.values())


def _source_of(file: FileChange, new: Plan, removed: dict[str, str]) -> str:
    """Return where a list was. Its spec's name is surer than git's guess at a rename, since such lists look alike."""
    if file.old or not new.boxes:
        return file.path
    if new.boxes.spec in removed:
        return removed[new.boxes.spec]
    is_renamed = file.moved_from and file.moved_from.path in removed.values()
    return file.moved_from.path if file.moved_from and is_renamed else new.boxes.live_path


def ticks_of(change: Change, catalog: Catalog) -> Ticks:
    ticks = Ticks([], [])
    for old, new in list_changes(change, catalog):
        if not new:
            continue
        earlier = {later: task for task in old.tasks[::-1] if (later := new.version_of(task))} if old else {}
        for task in filter(new.is_ticked, new.tasks):
            was = earlier.get(task)
            if not old or not was:
                ticks.arriving.extend([task] if task.box else [])
            elif not old.is_ticked(was) and (held_to := catalog.plan(old.path).version_of(was)):
                ticks.known.append(held_to)
    return ticks

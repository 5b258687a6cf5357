"""Tells the upkeep of a Kiro spec or an OpenSpec change from a rewrite of what the work was asked to do."""

from collections.abc import Iterator

from onplan.base import limits
from onplan.base.encoding import decode
from onplan.base.paths import folder_of
from onplan.base.text import shown
from onplan.change import Entry
from onplan.history.classify.ticks import list_changes
from onplan.plan.model import Plan, Task
from onplan.plan.ticks import has_same_words
from onplan.rules.case import Case
from onplan.verdict import Finding


def spec_findings(case: Case) -> Iterator[Finding]:
    """Yield what the commit rewrites in the lists of boxes, and in its own tasks' requirements."""
    folders = {folder_of(task.plan): task for task in case.tasks if task.box}
    moves = {}
    for old, new in list_changes(case.change, case.catalog):
        if old and old.boxes:
            moves[folder_of(old.path)] = folder_of((new or old).path)
            yield from _rewritten_boxes(case, old, new)
            if new and folder_of(new.path) in folders:  # its task arrives in the moved list
                folders.setdefault(folder_of(old.path), old.tasks[0])
        if new and new.boxes and _plans_itself(case, old, new):
            what = "gains the box of this very work" if old else "is a plan that first appears in this commit"
            step = "Commit the plan first, on its own, with the box open."
            yield _finding(f"{new.path} {what}", step, new.path, case.tasks[0])
    for folder, task in folders.items():
        yield from _rewritten_requirements(case, task, folder, moves.get(folder, folder))


def _plans_itself(case: Case, old: Plan | None, new: Plan) -> bool:
    """Return True if the work may not bring its own plan. Where every commit needs a task, that is a way round."""
    if not case.tasks[0].box:
        return not old
    is_its_own = case.identity.is_self_planned and any(task.plan == new.path for task in case.tasks)
    return case.config.level("subject") == "error" and (not old or is_its_own)


def _rewritten_boxes(case: Case, old: Plan, new: Plan | None) -> Iterator[Finding]:
    """Yield one finding for the open boxes that are gone, reworded, made optional or given other checks."""
    if new and new.reading is old.reading:
        return
    changes = [(task, how) for task in old.tasks if not old.is_ticked(task) and (how := _how_rewritten(task, new))]
    if changes:
        task, how = changes[0]
        more = f", and changes {len(changes) - 1} more" if changes[1:] else ""
        path = (new or old).path
        step = "Keep the box as it was planned, or change it in a commit of its own."
        yield _finding(f"{path}: the commit {how} the open box {shown(task.title)}{more}", step, path, task)


def _how_rewritten(task: Task, new: Plan | None) -> str | None:
    assert task.mark
    boxes = new.boxes if new else None
    if not new or not boxes or not boxes.find(task.mark):
        return "removes"
    if not boxes.with_its_words(task.mark):
        return "rewords"
    later = new.version_of(task)  # there is none if it has become a group
    if _blocks_of(task) != (_blocks_of(later) if later else []):
        return "changes the block of"
    return "makes optional" if later and later.is_optional and not task.is_optional else None


def _blocks_of(task: Task) -> list[str]:
    return [task.section.document.code(fence).strip() for fence in task.blocks]


def _rewritten_requirements(case: Case, task: Task, folder: str, new_folder: str) -> Iterator[Finding]:
    for path, file in case.change.files.items():
        if not file.old or not path.startswith(folder) or not task.is_requirement(path):
            continue
        new_path = new_folder + path.removeprefix(folder)
        new = case.change.new_entry(new_path) or (case.change.new_entry(file.moved_to) if file.moved_to else None)
        if not new or not _says_the_same(case, file.old, new):
            path = new_path if case.change.new_entry(new_path) else path
            message = f"{path} says what the work is to do, and the work's own commit changes it"
            yield _finding(message, "If the requirement is wrong, change it in a commit of its own.", path, task)


def _says_the_same(case: Case, old: Entry, new: Entry) -> bool:
    if old.oid == new.oid or not old.is_file or not new.is_file:
        return old.oid == new.oid
    read = case.change.before.blobs.read
    return has_same_words(decode(read(old.oid, limits.PLAN_BYTES)), decode(read(new.oid, limits.PLAN_BYTES)))


def _finding(message: str, step: str, path: str, task: Task) -> Finding:
    return Finding("plan-edit", message, step, path, None, task.plan, task.line)

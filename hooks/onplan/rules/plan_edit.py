"""plan-edit: a work commit changes no plan, given file or config.

Ticking a box in the plan passes; adding a path to its list fails.
"""

from collections.abc import Iterator

from onplan.base import limits
from onplan.base.encoding import decode
from onplan.base.paths import folder_of
from onplan.catalog.catalog import Catalog
from onplan.change import Blobs, FileChange
from onplan.config import CONFIG_PATH
from onplan.plan.ticks import has_same_terms, has_same_words
from onplan.rules.cards import is_card, replans
from onplan.rules.case import Case
from onplan.verdict import Finding


def check(case: Case) -> Iterator[Finding]:
    if not case.tasks:
        return
    task = case.tasks[0]
    for path, file in case.change.files.items():
        if what := _protected_as(case, file):
            message = f"{path} is {what}, which a task's commit may not change"
            yield Finding("plan-edit", message, _next_step(case, file), path, None, task.plan, task.line)
    plans = (file for path, file in case.change.files.items() if case.holds_tasks(path))
    if any(task.box for task in case.tasks) or any(_is_a_list_of_boxes(case, file) for file in plans):
        from onplan.rules.spec_edits import spec_findings  # most teams have no such folder

        yield from spec_findings(case)


def _next_step(case: Case, file: FileChange) -> str:
    """Return what to do. Without a plan that the commit itself brings, there is no task to carry out or to stop."""
    if file.action != "create" or file.path != case.tasks[0].plan:
        return case.leave_out(file.path)
    first = "Commit the plan first, on its own; if the work will be squashed, have the plan land before it."
    return f"{case.take_out(file.path)} {first}"


def _protected_as(case: Case, file: FileChange) -> str | None:
    """Return what a changed file is, in words, if it sets the rules for the work."""
    if file.path == CONFIG_PATH:
        return "the config"
    if _is_given(case, file.path):
        return "a given file"
    if not case.holds_tasks(file.path) or _is_a_list_of_boxes(case, file):
        return None
    if is_only_ticked(file, case.change.before.blobs, case.catalog):
        return None
    if is_card(case, file.path) and not replans(case, file) and (file.new or file.moved_to):
        return None
    return "a plan that first appears in this commit" if file.action == "create" else "a plan"


def _is_a_list_of_boxes(case: Case, file: FileChange) -> bool:
    """Return True for a spec's task list, which may change in more ways than other plans."""
    entries = [entry for entry in (file.old, file.new) if entry and entry.is_file]
    versions = [case.catalog.index.plan(file.path, entry.oid) for entry in entries]
    return any(plan.boxes for plan in versions) and all(plan.boxes or not plan.governs for plan in versions)


def is_only_ticked(file: FileChange, blobs: Blobs, catalog: Catalog) -> bool:
    """Return True if a plan only has boxes ticked, with any blank lines that an editor adds as it saves."""
    if not (file.old and file.old.is_file and file.new and file.new.is_file):
        return False
    old, new = file.old.oid, file.new.oid
    old_text, new_text = (decode(blobs.read(oid, limits.PLAN_BYTES)) for oid in (old, new))
    if not has_same_words(old_text, new_text):
        return False
    # A blank line can also cut an entry of a list in two, which only the reader can tell.
    return has_same_terms(catalog.index.plan(file.path, old), catalog.index.plan(file.path, new))


def _is_given(case: Case, path: str) -> bool:
    """Return True if the commit's task hands the file over, or another whose plan is in a folder above the file."""
    if path in case.given_files:
        return True
    if path not in case.config.plans or not case.tasks[0].has_exact_list:
        return False
    above = [plan for plan in case.catalog.plans if path.startswith(folder_of(plan))]
    beside = case.catalog.only(above)
    return path not in beside.plans and any(task.hands_over(path) for task in beside.tasks())

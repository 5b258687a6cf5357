"""plan-edit: a work commit changes no plan, given file or config.

Ticking a box in the plan passes; adding a path to its list fails.
"""

from collections.abc import Iterator

from onplan.base import limits
from onplan.base.encoding import decode
from onplan.base.paths import folder_of
from onplan.change import FileChange
from onplan.config import CONFIG_PATH
from onplan.rules.cards import is_card, replans
from onplan.rules.case import WORK, Case, Rule
from onplan.syntax.markdown import only_ticks_differ
from onplan.verdict import Finding


def check(case: Case) -> Iterator[Finding]:
    if not case.tasks:
        return
    task = case.tasks[0]
    for path, file in case.change.files.items():
        if what := _protected_as(case, file):
            message = f"{path} is {what}, which a task's commit may not change"
            yield Finding("plan-edit", message, case.leave_out(path), path, None, task.plan, task.line)


def _protected_as(case: Case, file: FileChange) -> str | None:
    """Return what a changed file is, in words, if it sets the rules for the work."""
    if file.path == CONFIG_PATH:
        return "the config"
    if _is_given(case, file.path):
        return "a given file"
    if not case.holds_tasks(file.path) or _is_only_ticked(case, file):
        return None
    if is_card(case, file.path) and not replans(case, file) and (file.new or file.moved_to):
        return None
    return "a plan that first appears in this commit" if file.action == "create" else "a plan"


def _is_only_ticked(case: Case, file: FileChange) -> bool:
    read = case.change.before.blobs.read
    texts = [decode(read(entry.oid, limits.PLAN_BYTES)) for entry in (file.old, file.new) if entry and entry.is_file]
    return len(texts) == 2 and only_ticks_differ(*texts)


def _is_given(case: Case, path: str) -> bool:
    """Return True if the commit's task hands the file over, or another whose plan is in a folder above the file."""
    if path in case.given_files:
        return True
    if path not in case.config.plans or not case.tasks[0].has_exact_list:
        return False
    beside = case.catalog.only(plan for plan in case.catalog.plans if path.startswith(folder_of(plan)))
    return path not in beside.plans and any(task.hands_over(path) for task in beside.tasks())


RULE = Rule(check, WORK)

"""plan-edit: a work commit changes no plan, given file or config.

Ticking a box in the plan passes; adding a path to its list fails.
"""

from collections.abc import Iterator

from onplan.base import limits
from onplan.base.encoding import decode
from onplan.base.paths import folder_of
from onplan.config import CONFIG_PATH
from onplan.rules.case import WORK, Case, Rule
from onplan.syntax.markdown import only_ticks_differ
from onplan.verdict import Finding


def check(case: Case) -> Iterator[Finding]:
    if not case.tasks:
        return
    task = case.tasks[0]
    for path, file in case.change.files.items():
        if path == CONFIG_PATH:
            what = "the config"
        elif _is_given(case, path):
            what = "a file that a plan hands over"
        elif case.holds_tasks(path):
            read = case.change.before.blobs.read
            texts = [decode(read(e.oid, limits.PLAN_BYTES)) for e in (file.old, file.new) if e and e.is_file]
            if len(texts) == 2 and only_ticks_differ(*texts):
                continue
            what = "a plan that first appears in this commit" if file.action == "create" else "a plan"
        else:
            continue
        message = f"{path} is {what}, which a task's commit may not change"
        yield Finding("plan-edit", message, case.leave_out(path), path, None, task.plan, task.line)


def _is_given(case: Case, path: str) -> bool:
    """By this task, or by another whose plan is in a folder above the file."""
    if any(task.hands_over(path) for task in case.tasks):
        return True
    if path not in case.config.plans or not case.tasks[0].dialect.has_exact_lists:
        return False
    beside = case.catalog.only(plan for plan in case.catalog.plans if path.startswith(folder_of(plan)))
    return path not in beside.plans and any(task.hands_over(path) for task in beside.tasks())


RULE = Rule(check, WORK)

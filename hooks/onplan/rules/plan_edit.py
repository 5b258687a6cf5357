"""plan-edit: a work commit changes no plan, given file or config.

Ticking a box in the plan passes; adding a path to its list fails.
"""

from collections.abc import Iterator

from onplan import limits
from onplan.config import CONFIG_PATH
from onplan.rules.case import Case
from onplan.text import decode, regex
from onplan.verdict import Finding

_TICKED = regex(r"\[[xX✓]\]")


def only_ticks_differ(old: str, new: str) -> bool:
    return _TICKED.sub("[ ]", old).rstrip() == _TICKED.sub("[ ]", new).rstrip()


def check(case: Case) -> Iterator[Finding]:
    if not case.tasks:
        return
    task = case.tasks[0]
    for path, file in case.change.files.items():
        if path == CONFIG_PATH:
            what = "the config"
        elif any(scope.is_given_source(path) for scope in case.scopes):
            what = "a file that the plan hands over"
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

"""branch: the commit is on the task's branch.

With `Branch: m1`, a commit on m1 passes and one on main fails.
"""

from collections.abc import Iterator

from onplan.history.state import may_be_done_on
from onplan.rules.case import Case, Rule
from onplan.verdict import Finding

_MERGE_QUEUES = ("gh-readonly-queue/", "mergify/merge-queue/")


def check(case: Case) -> Iterator[Finding]:
    actual = case.placement.branch
    if case.identity.is_squash or case.change.origin == "squash":
        return
    for task in case.tasks:
        if not task.branch or may_be_done_on(task, actual, case.config):
            continue
        if not case.change.is_final:
            step = f"The work belongs on {task.branch}. Switch to it if your task allows that; else {case.stop}"
        elif _is_in_transit(case, task.branch):
            continue
        else:
            step = f"Push the commit to {task.branch}, or open a pull request into it."
        where = f"on {actual}" if actual else "on no branch (HEAD is detached)"
        message = f"the commit is {where}, but the plan's branch is {task.branch}"
        yield Finding("branch", message, step, plan=task.plan, plan_line=task.branch_line)


def _is_in_transit(case: Case, own_branch: str) -> bool:
    """Return True if a stored commit is on its way to its branch, or has left it by a merge, a rebase or a squash."""
    branch, into = case.placement
    if not branch or branch.startswith(_MERGE_QUEUES):
        return True
    if into == own_branch or branch == case.past.default_branch:
        return True
    return case.past.has_same_title(own_branch)


RULE = Rule(check, ("task",))

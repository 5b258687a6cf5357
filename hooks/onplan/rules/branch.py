"""branch: the commit is on the task's branch.

With `Branch: m1`, a commit on m1 passes and one on main fails.
"""

from collections.abc import Iterator

from onplan.rules.case import Case, Rule
from onplan.verdict import Finding


def check(case: Case) -> Iterator[Finding]:
    change, branches = case.change, case.branches
    actual = branches.name
    for task in case.tasks:
        if not task.branch or task.branch == actual:
            continue
        if change.origin in ("commit", "patch"):
            # Work ends up on other branches by merging, and its own is then deleted.
            if not actual or actual == branches.default() or branches.holds(task.branch, change.commit or ""):
                continue
            step = f"Put the commit on {task.branch}."
        elif change.origin == "squash" or (case.identity.is_squash and actual == branches.default()):
            continue
        else:
            step = f"The work belongs on {task.branch}. Switch to it if your task allows that; else stop and report."
        where = f"on {actual}" if actual else "on no branch (HEAD is detached)"
        message = f"the commit is {where}, but the plan's branch is {task.branch}"
        yield Finding("branch", message, step, plan=task.plan, plan_line=task.branch_line)


RULE = Rule(check, ("task",))

"""branch: the commit is on the task's branch.

With `Branch: m1`, a commit on m1 passes and one on main fails.
"""

from collections.abc import Iterator

from onplan.catalog.keys import keys_of_message, subject_key
from onplan.change import first_of
from onplan.config import Config
from onplan.plan.model import Task
from onplan.rules.case import Case, Rule
from onplan.verdict import Finding

_MERGE_QUEUES = ("gh-readonly-queue/", "mergify/merge-queue/")


def may_be_done_on(task: Task, branch: str | None, config: Config) -> bool:
    return task.branch in (None, branch) or (branch is not None and branch in config.topic_branches)


def check(case: Case) -> Iterator[Finding]:
    actual = case.branches.name
    if case.identity.is_squash or case.change.origin == "squash":
        return
    for task in case.tasks:
        if may_be_done_on(task, actual, case.config):
            continue
        if not case.change.is_final:
            step = f"The work belongs on {task.branch}. Switch to it if your task allows that; else {case.stop}"
        elif _has_moved_on(case, task.branch or ""):
            continue
        else:
            step = f"Push the commit to {task.branch}, or open a pull request into it."
        where = f"on {actual}" if actual else "on no branch (HEAD is detached)"
        message = f"the commit is {where}, but the plan's branch is {task.branch}"
        yield Finding("branch", message, step, plan=task.plan, plan_line=task.branch_line)


def _has_moved_on(case: Case, own_branch: str) -> bool:
    """Work is on its way to its branch, or has left it by a merge, a rebase or a squash."""
    branches, history = case.branches, case.task_commits.history
    if not branches.name or branches.name.startswith(_MERGE_QUEUES):
        return True
    if own_branch == branches.into or branches.name == branches.default():
        return True
    if not (tips := branches.tips(own_branch)):
        return False
    for tip in tips:
        history.include(tip)
    history.reach(first_of(case.change.parents))
    namesakes = history.find(subject_key(case.change.message.title), keys_of_message)
    return any(
        history.is_ancestor(oid, tip) for oid in namesakes if not case.task_commits.is_below(oid) for tip in tips
    )


RULE = Rule(check, ("task",))

"""branch: the commit was made on the task's branch.

With `Branch: m1`, a commit on m1 passes and one on main fails.
"""

from collections.abc import Iterator

from onplan.base.shell_words import quoted
from onplan.catalog.keys import subject_key
from onplan.history.message_keys import keys_of_message
from onplan.history.state import may_be_done_on
from onplan.rules.case import Case
from onplan.verdict import Finding

_MERGE_QUEUES = ("gh-readonly-queue/", "mergify/merge-queue/")
_GATHERING_BRANCHES = ("develop", "development", "dev", "next", "staging", "release")


def check(case: Case) -> Iterator[Finding]:
    actual = case.placement.branch
    if case.identity.squash or case.change.origin == "squash":
        return
    for task in case.tasks:
        if not task.branch or may_be_done_on(task, actual, case.config) or _was_made_elsewhere(case, task.branch):
            continue
        where = f"on {actual}" if actual else "on no branch (HEAD is detached)"
        message = f"the commit is {where}, but the plan's branch is {task.branch}"
        finding = Finding("branch", message, "", plan=task.plan, plan_line=task.branch_line)
        if not case.change.is_final:
            switch = quoted("git", "switch", *([] if case.branches.tips(task.branch) else ["-c"]), task.branch)
            step = f"The work belongs on {task.branch}. If your task allows it, run `{switch}`; else {case.stop(task)}"
            yield finding._replace(help=step)
        elif case.branches.is_left_to_server(task.branch):
            step = f"This clone cannot see {task.branch}, so the server will tell whether the commit came from there."
            yield finding._replace(help=step, severity="warning")
        elif _is_release_request(case) and not case.branches.tips(task.branch):
            step = f"There is no branch {task.branch} to tell by. If the commit was made there, nothing is wrong."
            yield finding._replace(help=step, severity="warning")
        else:
            yield finding._replace(help=f"Push the commit to {task.branch}, or open a pull request into it.")


def _is_release_request(case: Case) -> bool:
    """Return True for a request from a branch that gathers finished work, and so may have had it by a fast-forward."""
    branch = case.placement.branch
    if not branch or not case.placement.into:
        return False
    first_word = branch.partition("/")[0].partition("-")[0]
    return branch in case.config.plans_from or first_word in _GATHERING_BRANCHES


def _was_made_elsewhere(case: Case, own_branch: str) -> bool:
    """Return True if the commit is only passing through: on its way to its own branch, or on its way from there."""
    change, placement = case.change, case.placement
    if not change.is_final:
        is_remade = change.origin == "amend" or placement.is_rebasing
        return is_remade and _has_same_title(case, own_branch)
    if not placement.branch or placement.is_carried or placement.branch.startswith(_MERGE_QUEUES):
        return True
    if placement.into == own_branch or placement.branch == case.branches.default:
        return True
    return _has_same_title(case, own_branch)


def _has_same_title(case: Case, branch: str) -> bool:
    """Return True if the branch has a commit with the change's title, other than an ancestor of the change."""
    tips = case.branches.tips(branch)
    key = subject_key(case.change.message.title)
    return bool(tips and case.history.find_beside(case.change.parents, tips, key, keys_of_message))

"""once: a task has one commit for each subject it plans.

A first "parser: accept tabs" passes; a second fails, unless the first was reverted.
"""

from collections.abc import Iterator

from onplan.base.errors import ShallowError
from onplan.plan.model import Task
from onplan.rules.case import Case, Rule
from onplan.verdict import Finding


def check(case: Case) -> Iterator[Finding]:
    if case.identity.doubt:
        return  # it does not have the planned subject, which the rule `subject` reports
    for task, subjects in case.identity.claims:
        for subject in subjects:
            yield from _check_subject(case, task, subject)


def _check_subject(case: Case, task: Task, subject: str) -> Iterator[Finding]:
    line = task.subjects[subject]
    if earlier := case.past.commit_for(task, subject):
        follow_up = f", or commit it under a subject of its own with the trailer `Plan-Task: {task.id}`"
        step = f"Fold this into that commit{follow_up if case.config.follow_ups else ''}."
        message = f'task {task.id} already has its commit: {earlier[:10]} "{subject}"'
        yield Finding("once", message, step, plan=task.plan, plan_line=line)
    elif case.past.may_be_cut_off(task):
        unknown = f"it does not show whether task {task.id} already has a commit"
        if case.change.commit:
            raise ShallowError(unknown)
        step = "The check at the push will tell; `git fetch --unshallow` tells now."
        message = f"this clone is shallow: {unknown}"
        yield Finding("once", message, step, plan=task.plan, plan_line=line, severity="warning")


RULE = Rule(check, ("task",))

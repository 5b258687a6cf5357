"""once: a task has one commit for each subject it plans.

A first "parser: accept tabs" passes; a second fails, unless the first was reverted.
"""

from collections.abc import Iterator

from onplan.base.errors import ShallowError
from onplan.rules.case import Case, Rule
from onplan.verdict import Finding


def check(case: Case) -> Iterator[Finding]:
    planned = [(task, subject) for task in case.tasks for subject in case.identity.subjects.get(task.id, ())]
    for task, subject in () if case.identity.doubt else planned:
        line = task.subjects[subject]
        if earlier := case.task_commits.commit_for(task, subject):
            follow_up = f", or commit it under a subject of its own with the trailer `Plan-Task: {task.id}`"
            step = f"Fold this into that commit{follow_up if case.config.follow_ups else ''}."
            message = f'task {task.id} already has its commit: {earlier[:10]} "{subject}"'
            yield Finding("once", message, step, plan=task.plan, plan_line=line)
        elif case.task_commits.may_be_cut_off(task):
            unknown = f"it does not show whether task {task.id} already has a commit"
            if case.change.commit:
                raise ShallowError(unknown)
            step = "The check at the push will tell; `git fetch --unshallow` tells now."
            yield Finding("once", f"this clone is shallow: {unknown}", step, None, None, task.plan, line, "warning")


RULE = Rule(check, ("task",))

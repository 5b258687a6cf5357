"""order: the tasks in `depends_on` have their commits.

With `depends_on: [M1/01-tabs]`, a commit after that task's passes and one before it fails.
"""

from collections.abc import Iterator

from onplan.base.errors import ShallowError
from onplan.history.commits import TaskCommits
from onplan.plan.model import Task
from onplan.rules.case import Case, Rule
from onplan.verdict import Finding


def check(case: Case) -> Iterator[Finding]:
    together = {task.key for task in case.tasks}
    for task in case.tasks:
        for name, line, found in unmet_dependencies(task, case.task_commits):
            if found and found.key in together:
                continue
            state = "has no commit yet" if found else "is not a known task"
            message = f"task {task.id} depends on {found.id if found else name}, which {state}"
            step = f"That task comes first. If it is not yours to do, {case.stop}"
            yield Finding("order", message, step, plan=task.plan, plan_line=line)


def unmet_dependencies(task: Task, task_commits: TaskCommits) -> Iterator[tuple[str, int, Task | None]]:
    """Each dependency without its commit: its name, its line, and its task if there is one."""
    for name, line in task.contract.depends_on.items():
        found = task_commits.catalog.depended_on(name, task)
        if any(
            task_commits.is_done(other) or other.dialect.is_shown_done(other, task_commits.catalog.plans)
            for other in found
        ):
            continue
        if not found and (name in task.contract.loosely_named or task_commits.is_met_by_row(name)):
            continue  # no task at all, which `lint` says; or done, and its plan since archived
        if found and task_commits.may_be_cut_off(found[0]):
            raise ShallowError(f"it does not show whether task {found[0].id} has its commit")
        yield name, line, found[0] if found else None


RULE = Rule(check, ("task",))

"""order: the tasks in `depends_on` have their commits.

With `depends_on: [M1/01-tabs]`, a commit after that task's passes and one before it fails.
"""

from collections.abc import Iterator

from onplan.rules.case import Case, Rule
from onplan.verdict import Finding


def check(case: Case) -> Iterator[Finding]:
    in_this_commit = {task.key for task in case.tasks}
    for task in case.tasks:
        for name, line, needed, halt in case.past.unmet_dependencies(task):
            if not needed:
                message = f"task {task.id} depends on {name}, which is not a known task"
            elif needed.key not in in_this_commit:
                why = f"whose summary says that it is {halt}" if halt else "which has no commit yet"
                message = f"task {task.id} depends on {needed.id}, {why}"
            else:
                continue
            step = f"That task comes first. If it is not yours to do, {case.stop(task)}"
            yield Finding("order", message, step, plan=task.plan, plan_line=line)


RULE = Rule(check, ("task",))

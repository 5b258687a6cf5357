"""order: the tasks in `depends_on` have their commits.

With `depends_on: [M1/01-tabs]`, a commit after that task's passes and one before it fails.
"""

from collections.abc import Iterator
from itertools import islice

from onplan.rules.case import Case
from onplan.verdict import Finding

_MOST = 5  # for one task. A story of spec-kit waits for whole phases


def check(case: Case) -> Iterator[Finding]:
    in_this_commit = {task.key for task in case.tasks}
    for task in case.tasks:
        unmet = case.state(task).unmet_dependencies()
        for dependency in islice((one for one in unmet if not one.task or one.task.key not in in_this_commit), _MOST):
            needed = dependency.task
            name = needed.id if needed else dependency.name
            message = f"task {task.id} depends on {name}, {dependency.why_unmet}"
            step = f"That task comes first. If it is not yours to do, {case.stop(task)}"
            yield Finding("order", message, step, plan=task.plan, plan_line=dependency.line)

"""plan-widened: a commit does not pass only because its own range loosened the plan.

Adding a path to a plan in one push and using it in the next passes; doing both in one push fails. It takes the judge
to tell, so `jobs/stored.py` judges the commit under both plans first, and this rule reports what that found.
"""

from collections.abc import Iterator

from onplan.rules.case import Case
from onplan.verdict import Finding

_MOST_QUOTED = 8


def check(case: Case) -> Iterator[Finding]:
    if not case.widening:
        return
    task, refusals = case.widening
    target = case.placement.into or case.branches.default or "the target branch"
    yield Finding(
        "plan-widened",
        f"the plan of task {task.id} was loosened in this same range; as it stood, {refusals[0].message}",
        f"A plan's change lands first, on its own, for review. Once {target} has it, this commit passes as it is.",
        path=task.plan,
        plan=task.plan,
        plan_line=task.contract.list_line or task.line,
        severity="error" if any(finding.severity == "error" for finding in refusals) else "warning",
        detail=tuple(f"also: {finding.message}" for finding in refusals[1:_MOST_QUOTED]),
    )

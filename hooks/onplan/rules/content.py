"""content: the finished files are as the plan's prose describes them.

With "`grep -rn TODO src` prints nothing", a commit that leaves no TODO in src passes, and one that leaves one fails.
"""

from collections.abc import Iterator
from itertools import islice

from onplan.checks.evaluator import COMPARE_IT, Failure
from onplan.plan.contract import Check
from onplan.rules.case import Case
from onplan.scope.scope import Scope
from onplan.verdict import Finding

_MOST_FILES = 10


def check(case: Case) -> Iterator[Finding]:
    for scope in filter(case.is_finished_state, case.scopes):
        for planned in scope.contract.checks_of("content"):
            failures = case.evaluator(scope).failures(planned)
            own = (failure for failure in failures if not case.is_shared(failure.path or "", scope))
            yield from (_as_finding(case, scope, planned, failure) for failure in islice(own, _MOST_FILES))


def _as_finding(case: Case, scope: Scope, planned: Check, failure: Failure) -> Finding:
    stop = case.stop(scope.task)
    if not failure.is_sure:
        step = "Run the command yourself." if planned.kind == "search" else COMPARE_IT
    elif planned.kind != "search":
        step = f"Write the block exactly as the plan has it. If it cannot work, {stop}"
    elif scope.allows(failure.path or "", case.config):
        step = f"Take it out, as the plan's steps say. If that cannot work, {stop}"
    else:
        step = case.only_stop(scope.task)
    finding = Finding("content", failure.message, step, failure.path, failure.line, scope.task.plan, planned.line)
    return finding if failure.is_sure else finding._replace(severity="warning")

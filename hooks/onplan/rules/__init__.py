"""The rules, and the kinds of commit that each applies to. A rule yields findings; it neither prints nor runs git."""

from collections.abc import Callable, Iterator

from onplan.rules import (
    branch,
    diff_stat,
    exact_edits,
    given_files,
    line_limit,
    log_row,
    once,
    order,
    plan,
    plan_edit,
    scope,
    subject,
)
from onplan.rules.case import Case
from onplan.verdict import Finding

_WORK = ("task", "follow-up")
_ALL_BUT_REVERT = (*_WORK, "merge", "planning", "exempt", "unplanned")

# `plan-widened` is not here: it compares a whole range with what came before it.
TABLE: dict[str, tuple[Callable[[Case], Iterator[Finding]], tuple[str, ...]]] = {
    "plan": (plan.check, (*_WORK, "planning", "unplanned")),
    "subject": (subject.check, (*_WORK, "unplanned")),
    "branch": (branch.check, ("task",)),
    "scope": (scope.check, (*_WORK, "merge")),
    "plan-edit": (plan_edit.check, _WORK),
    "log-row": (log_row.check, _ALL_BUT_REVERT),
    "line-limit": (line_limit.check, (*_WORK, "merge", "exempt", "unplanned")),
    "diff-stat": (diff_stat.check, ("task",)),
    "given-files": (given_files.check, _WORK),
    "exact-edits": (exact_edits.check, ("task",)),
    "once": (once.check, ("task",)),
    "order": (order.check, ("task",)),
}

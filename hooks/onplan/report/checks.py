"""A plan's checks in words."""

from onplan.base.text import counted
from onplan.checks.evaluator import planned_length
from onplan.checks.text import shown
from onplan.plan.contract import Check
from onplan.scope.scope import Scope

_PLACES = {"start": "starts with", "end": "ends with", "whole": "is", "within": "holds"}


def check_in_words(check: Check, scope: Scope) -> str:
    if check.kind == "search":
        return f"`{check.texts[0]}` prints nothing"
    left_out = ", ".join(path[1:] for path in check.paths[1:])
    return f"{scope.path_of(check.paths[0])}{f' (but not {left_out})' if left_out else ''} {_claim(check)}"


def _claim(check: Check) -> str:
    if check.kind in _PLACES:
        return f"{_PLACES[check.kind]} the block"
    texts = " or ".join(map(shown, check.texts))
    times = f" {'at least ' if check.most is None else ''}{counted(check.least, 'time')}"
    return {
        "contains": f"contains {texts}{'' if (check.least, check.most) == (1, None) else times}",
        "lacks": f"lacks {texts}",
        "never_adds": f"gains no line with {texts}",
        "only_adds": "only gains lines",
        "same_as": f"is the same as {''.join(check.texts)} was",
        "executable": "is executable" if check.least else "is not executable",
    }.get(check.kind) or f"has {planned_length(check)} lines"


def check_data(check: Check, scope: Scope) -> dict[str, object]:
    """Return a check of an `onplan` block as `show --format json` prints it."""
    return {
        "kind": check.kind,
        "path": scope.path_of(check.paths[0]),
        "line": check.line,
        "text": check_in_words(check, scope),
    }

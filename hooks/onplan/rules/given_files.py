"""given-files: a file that the plan hands over is committed byte for byte.

With `Copy, from given/: tests/a.rs`, an exact copy of given/tests/a.rs passes; one more line fails.
"""

from collections.abc import Iterator

from onplan.base.paths import Patterns, is_single_path
from onplan.base.text import quoted
from onplan.plan.model import Listed
from onplan.rules.case import WORK, Case, Rule
from onplan.scope.scope import Scope
from onplan.verdict import Finding


def check(case: Case) -> Iterator[Finding]:
    for scope in case.all_scopes:
        for listed in scope.files:
            for path, source in _copies(case, scope, listed).items():
                if not case.is_shared(path, scope) and (problem := _problem(case, path, source)):
                    yield Finding("given-files", *problem, path, plan=scope.task.plan, plan_line=listed.line)


def _copies(case: Case, scope: Scope, listed: Listed) -> dict[str, str]:
    """Return the paths of an entry that this commit must have as copies, each with its given file."""
    if not listed.given:
        return {}
    if not is_single_path(listed.path):
        patterns = Patterns([listed.path])
        return {path: listed.given + path for path in case.change.files if path in patterns}
    is_whole_task = case.kind == "task" and scope in case.scopes and not scope.task.takes_several_commits
    is_due = listed.path in case.change.files or (listed.required and is_whole_task)
    return {listed.path: listed.given} if is_due else {}


def _problem(case: Case, path: str, source: str) -> tuple[str, str] | None:
    """Return what is wrong with a copy and the next step, or None if it is exact."""
    copy = case.change.new_entry(path)
    given = case.change.new_entry(source) if case.identity.is_self_planned else case.given.entry(source)
    if not given:
        return f"the given file {source} does not exist, so {path} cannot be compared", case.only_stop
    if copy and (copy.oid, copy.is_file) == (given.oid, given.is_file):
        return None
    command = f"cp -- {quoted(source)} {quoted(path)}"
    step = f"Copy it again (`{command}`) and stage it. If it seems wrong as given, {case.stop}"
    return f"{path} is not byte for byte the given file {source}", step


RULE = Rule(check, WORK, needs_a_list=True)

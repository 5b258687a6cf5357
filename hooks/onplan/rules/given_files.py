"""given-files: a file that the plan hands over is committed byte for byte.

With `Copy, from given/: tests/a.rs`, an exact copy of given/tests/a.rs passes; one more line fails.
"""

from collections.abc import Iterator

from onplan.base.paths import Patterns, is_single_path
from onplan.base.text import quoted
from onplan.rules.case import WORK, Case, Rule
from onplan.verdict import Finding


def check(case: Case) -> Iterator[Finding]:
    change = case.change
    for scope in case.all_scopes:
        for listed in (listed for listed in scope.files if listed.given):
            if is_single_path(listed.path):
                copies = {listed.path: listed.given or ""}
            else:
                patterns = Patterns([listed.path])
                copies = {path: f"{listed.given}{path}" for path in change.files if path in patterns}
            for path, source in copies.items():
                is_due = (
                    case.kind == "task"
                    and scope in case.scopes
                    and listed.required
                    and not scope.task.takes_several_commits
                )
                if not (is_due or path in change.files) or case.is_shared(path, scope):
                    continue
                copy = change.new_entry(path)
                given = change.new_entry(source) if case.identity.is_self_planned else case.given.entry(source)
                if not given:
                    message, step = (
                        f"the given file {source} does not exist, so {path} cannot be compared",
                        case.only_stop,
                    )
                elif not copy or (copy.oid, copy.is_file) != (given.oid, given.is_file):
                    message = f"{path} is not byte for byte the given file {source}"
                    command = f"cp -- {quoted(source)} {quoted(path)}"
                    step = f"Copy it again (`{command}`) and stage it. If it seems wrong as given, {case.stop}"
                else:
                    continue
                yield Finding("given-files", message, step, path, None, scope.task.plan, listed.line)


RULE = Rule(check, WORK, needs_a_list=True)

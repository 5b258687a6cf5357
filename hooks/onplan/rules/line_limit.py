"""line-limit: no changed text file ends over its limit, unless it was over and has not grown.

At a limit of 500, 500 lines pass and 501 fail; going from 700 to 650 passes.
"""

from collections.abc import Iterator

from onplan.change import FileChange
from onplan.config import Config
from onplan.rules.case import REPLAYED, WORK, Case, Rule
from onplan.scope.lock_files import is_lock_file
from onplan.verdict import Finding


def is_excluded(path: str, config: Config) -> bool:
    return path == config.log_path or path in config.plans or is_lock_file(path) or path in config.limit_excludes


def check(case: Case) -> Iterator[Finding]:
    files = [file for file in case.change.files.values() if not is_excluded(file.path, case.config)]
    if case.kind in REPLAYED and case.identity.replayed:  # the rest is git's own doing
        files = [file for file in files if file.path in case.identity.replayed.conflicts]
    written = {file.path: file.new.oid for file in files if file.new and file.new.is_file}
    for path in case.change.before.blobs.expecting(list(written), lambda path: [written[path]]):
        yield from _check_file(case, case.change.files[path], written[path])
    most = case.config.max_changed
    if most is not None and not case.change.merge and case.kind not in REPLAYED:
        most *= max(len(case.tasks), 1)  # a squash has the room of the commits it replaces
        changed = sum(sum(case.change.line_counts(file)) for file in files)
        if changed > most:
            message = f"the commit adds and removes {changed} lines; the limit (max_changed) is {most}"
            yield Finding("line-limit", message, f"Make the change smaller. If the task needs all of it, {case.stop}")


def _check_file(case: Case, file: FileChange, oid: str) -> Iterator[Finding]:
    own = [(s.contract.max_lines, s.task.plan, s.contract.limit_line) for s in case.scopes if s.contract.max_lines]
    limit, plan, plan_line = max(own) if own else (case.config.line_limit(file.path), None, None)
    was = file.baseline
    blobs = case.change.before.blobs
    now = blobs.measure(oid)
    if now.is_binary or now.lines <= limit:
        return
    earlier = [was, *(tree.entry(file.path) for tree in case.change.parent_trees[1:])]
    measures = [blobs.measure(entry.oid) for entry in earlier if entry and entry.is_file]
    before = max((measure.lines for measure in measures if not measure.is_binary), default=0)
    if now.lines <= before:
        return
    if before > limit:
        message = f"{file.path} grows from {before} to {now.lines} lines; over the limit of {limit}, it may only shrink"
    else:
        message = f"{file.path} has {now.lines} lines; the limit is {limit}"
    allowed = max(limit, before)
    step = f"Bring it down to {allowed} lines." + (
        f" If that needs a file the task does not list, {case.stop}" if case.tasks else ""
    )
    finding = Finding("line-limit", message, step, file.path, allowed + 1, plan, plan_line, was_over=before > limit)
    if before > limit and not plan and case.config.already_over == "warning":
        message = f"{file.path} grows from {before} to {now.lines} lines, over the limit of {limit}"
        finding = finding._replace(message=message, help="Split it when you can.", severity="warning")
    yield finding


RULE = Rule(check, (*WORK, *REPLAYED, "merge", "exempt", "unplanned"))

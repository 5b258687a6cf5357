"""line-limit: no changed text file ends over its limit, unless it was over and has not grown.

At a limit of 500, 500 lines pass and 501 fail; going from 700 to 650 passes.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from onplan.change import FileChange
from onplan.config import Config
from onplan.log import is_log
from onplan.rules.case import REPLAYED, WORK, Case, Rule
from onplan.scope.file_kinds import is_lock_file
from onplan.verdict import Finding


class _Limit(NamedTuple):
    lines: int
    plan: str | None = None  # with the next, where a plan sets it; None for the config's
    plan_line: int | None = None


def is_excluded(path: str, config: Config, plans: Iterable[str]) -> bool:
    """Return True for a path with no limit: a log, a plan, a lock file, or one that the config excludes."""
    return is_log(path, config, plans) or path in config.plans or is_lock_file(path) or path in config.limit_excludes


def check(case: Case) -> Iterator[Finding]:
    plans = case.catalog.plans
    files = [file for file in case.change.files.values() if not is_excluded(file.path, case.config, plans)]
    if replay := case.trusted_replay:
        files = [file for file in files if file.path not in replay.exact]  # those are git's own doing
    written = {file.path: file.new.oid for file in files if file.new and file.new.is_file}
    plans_limit = _limit_of_plans(case)
    for path in case.change.before.blobs.expecting(list(written), lambda path: [written[path]]):
        limit = plans_limit or _Limit(case.config.line_limit(path))
        yield from _check_file(case, case.change.files[path], written[path], limit)
    if not case.change.merge and case.kind not in REPLAYED:
        yield from _check_total(case, files)


def _limit_of_plans(case: Case) -> _Limit | None:
    """Return the highest limit that a task of the commit sets for itself."""
    contracts = ((scope.task.plan, scope.contract) for scope in case.all_scopes)
    return max((_Limit(c.max_lines, plan, c.limit_line) for plan, c in contracts if c.max_lines), default=None)


def _check_file(case: Case, file: FileChange, oid: str, limit: _Limit) -> Iterator[Finding]:
    path, now = file.path, case.change.before.blobs.lines_of_text(oid)
    if now is None or now <= limit.lines:
        return
    before = _lines_before(case, file)
    if now <= before:
        return
    allowed, was_over = max(limit.lines, before), before > limit.lines
    step = f"Bring it down to {allowed} lines."
    if case.tasks:
        owner = next((scope.task for scope in case.listing(path)), None)
        step += f" If that needs a file the task does not list, {case.stop(owner)}"
    message = f"{path} has {now} lines; the limit is {limit.lines}"
    finding = Finding("line-limit", message, step, path, allowed + 1, limit.plan, limit.plan_line, was_over=was_over)
    growth = f"{path} grows from {before} to {now} lines"
    if not was_over:
        yield finding
    elif case.config.already_over == "warning" and not limit.plan:
        message = f"{growth}, over the limit of {limit.lines}"
        yield finding._replace(message=message, help="Split it when you can.", severity="warning")
    else:
        yield finding._replace(message=f"{growth}; over the limit of {limit.lines}, it may only shrink")


def is_mended_by_merge(case: Case, path: str, lines_by_git: int) -> bool:
    """Return True if git's own merge would take the file over its limit, and this merge has made it shorter."""
    entry, config = case.change.new_entry(path), case.config
    if not entry or not entry.is_file or is_excluded(path, config, case.catalog.plans):
        return False
    file = case.change.files.get(path) or FileChange(path, entry, entry)
    is_over = lines_by_git > max(config.line_limit(path), _lines_before(case, file))
    if not is_over or config.level("line-limit") == "off":
        return False
    return case.change.before.blobs.measure(entry.oid).lines < lines_by_git


def _lines_before(case: Case, file: FileChange) -> int:
    """Return the length that a text file had before the change; in a merge, on its longest side."""
    earlier = [file.baseline, *(tree.entry(file.path) for tree in case.change.parent_trees[1:])]
    blobs = case.change.before.blobs
    return max((blobs.lines_of_text(entry.oid) or 0 for entry in earlier if entry and entry.is_file), default=0)


def _check_total(case: Case, files: list[FileChange]) -> Iterator[Finding]:
    if case.config.max_changed is None:
        return
    commit_count = max(len(case.tasks), case.identity.squash.commit_count if case.identity.squash else 1, 1)
    most = case.config.max_changed * commit_count  # a squash has the room of the commits that it replaces
    changed = sum(sum(case.change.line_counts(file)) for file in files)
    if changed > most:
        message = f"the commit adds and removes {changed} lines; the limit (max_changed) is {most}"
        yield Finding("line-limit", message, f"Make the change smaller. If the task needs all of it, {case.stop()}")


RULE = Rule(check, (*WORK, *REPLAYED, "merge", "exempt", "unplanned"))

"""line-limit: no changed text file ends over its limit, unless it was over and has not grown.

At a limit of 500, 500 lines pass and 501 fail; going from 700 to 650 passes.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from onplan.change import FileChange
from onplan.config import Config
from onplan.log import is_log
from onplan.plan.model import Task
from onplan.rules.case import REPLAYED, Case
from onplan.scope.file_kinds import is_lock_file
from onplan.verdict import Finding, Severity


class Limit(NamedTuple):
    """The most lines that a file may have."""

    lines: int
    plan: str | None = None  # with the next, where a plan sets it; None for the config's
    plan_line: int | None = None


def is_excluded(path: str, config: Config, plans: Iterable[str]) -> bool:
    """Return True for a path with no limit: a log, a plan, a lock file, or one that the config excludes."""
    return is_log(path, config, plans) or path in config.plans or is_lock_file(path) or path in config.limit_excludes


def limit_for(path: str, tasks: Iterable[Task], config: Config) -> Limit:
    """Return a file's limit in a commit of these tasks: the highest that one sets for itself, or else the config's."""
    own = []
    for task in tasks:
        if task.contract.max_lines:
            own.append(Limit(task.contract.max_lines, task.plan, task.contract.limit_line))
    return max(own) if own else Limit(config.line_limit(path))


def exceeds(before: int, after: int, limit: Limit, config: Config) -> Severity | None:
    """Return how grave it is that a file goes from one length to the other, or None if that is within the limit."""
    if after <= max(limit.lines, before):
        return None
    is_tolerated = before > limit.lines and config.already_over == "warning" and not limit.plan
    return "warning" if is_tolerated else "error"


def exceeds_total(changed: int, commit_count: int, config: Config) -> bool:
    """Return True if so many commits may not add and remove that many lines between them."""
    return config.max_changed is not None and changed > config.max_changed * commit_count


def check(case: Case) -> Iterator[Finding]:
    plans = case.catalog.plans
    files = [file for file in case.change.files.values() if not is_excluded(file.path, case.config, plans)]
    if replay := case.trusted_replay:
        files = [file for file in files if file.path not in replay.exact]  # those are git's own doing
    written = {file.path: file.new.oid for file in files if file.new and file.new.is_file}
    limiting = [scope.task for scope in case.all_scopes if scope.contract.max_lines]
    for path in case.change.before.blobs.expecting(list(written), lambda path: [written[path]]):
        limit = limit_for(path, limiting, case.config)
        yield from _check_file(case, case.change.files[path], written[path], limit)
    if not case.change.merge and case.kind not in REPLAYED:
        yield from _check_total(case, files)


def _check_file(case: Case, file: FileChange, oid: str, limit: Limit) -> Iterator[Finding]:
    path = file.path
    now = case.change.before.blobs.lines_of_text(oid)
    if now is None or now <= limit.lines:
        return  # the earlier version need not be read
    before = _lines_before(case, file)
    severity = exceeds(before, now, limit, case.config)
    if not severity:
        return
    allowed = max(limit.lines, before)
    was_over = before > limit.lines
    step = f"Bring it down to {allowed} lines."
    if case.tasks:
        owner = next((scope.task for scope in case.listing(path)), None)
        step += f" If that needs a file the task does not list, {case.stop(owner)}"
    message = f"{path} has {now} lines; the limit is {limit.lines}"
    if severity == "warning":
        message = f"{path} grows from {before} to {now} lines, over the limit of {limit.lines}"
        step = "Split it when you can."
    elif was_over:
        message = f"{path} grows from {before} to {now} lines; over the limit of {limit.lines}, it may only shrink"
    line = allowed + 1  # the first one too many
    yield Finding("line-limit", message, step, path, line, limit.plan, limit.plan_line, severity, was_over=was_over)


def is_mended_by_merge(case: Case, path: str, lines_by_git: int) -> bool:
    """Return True if git's own merge would take the file over its limit, and this merge has made it shorter."""
    config = case.config
    entry = case.change.new_entry(path)
    if not entry or not entry.is_file or is_excluded(path, config, case.catalog.plans):
        return False
    file = case.change.files.get(path) or FileChange(path, entry, entry)
    is_over = lines_by_git > max(config.line_limit(path), _lines_before(case, file))
    if not is_over or config.level("line-limit") == "off":
        return False
    return case.change.before.blobs.measure(entry.oid).lines < lines_by_git


def _lines_before(case: Case, file: FileChange) -> int:
    """Return the length that a text file had before the change; in a merge, on its longest side."""
    on_other_sides = [tree.entry(file.path) for tree in case.change.parent_trees[1:]]
    longest = 0
    for entry in (file.baseline, *on_other_sides):
        if entry and entry.is_file:
            longest = max(longest, case.change.before.blobs.lines_of_text(entry.oid) or 0)
    return longest


def _check_total(case: Case, files: list[FileChange]) -> Iterator[Finding]:
    if case.config.max_changed is None:
        return
    squashed = case.identity.squash.commit_count if case.identity.squash else 1
    commit_count = max(len(case.tasks), squashed, 1)  # a squash has the room of the commits that it replaces
    changed = sum(sum(case.change.line_counts(file)) for file in files)
    if exceeds_total(changed, commit_count, case.config):
        most = case.config.max_changed * commit_count
        message = f"the commit adds and removes {changed} lines; the limit (max_changed) is {most}"
        yield Finding("line-limit", message, f"Make the change smaller. If the task needs all of it, {case.stop()}")

"""Grades and words the findings of strays, the changed files that no task lists, by the config's `strays`.

It is loaded only once a commit has a stray.
"""

from onplan.base.errors import MissingObjectError
from onplan.change import FileChange
from onplan.message import Message, Waiver
from onplan.plan.model import Task
from onplan.rules.case import Case
from onplan.scope.companions import Companions, Sign, Texts, as_texts, stored_bytes
from onplan.verdict import Finding

_MOST_READ = 50  # strays. In a commit with more, each is known only by its name

_ByTask = list[tuple[Task, Companions]]


def with_companions_and_offers(case: Case, findings: list[Finding]) -> list[Finding]:
    """Return the findings with each companion's sign and any waiver to offer."""
    files, blobs = case.change.files, case.change.before.blobs

    def texts_of(path: str) -> Texts | None:
        return as_texts(stored_bytes(files[path].old, blobs), stored_bytes(files[path].new, blobs))

    strays = [files[finding.path or ""] for finding in findings if finding.is_stray]
    paths = [file.path for file in strays if _may_be_forced(case, file)]
    companions = [(one.task, Companions(one, one.listed_among(files), paths, texts_of)) for one in case.all_scopes]
    may_read = len(strays) <= _MOST_READ
    return [_as_reported(case, found, companions, may_read) if found.is_stray else found for found in findings]


def _as_reported(case: Case, finding: Finding, companions: _ByTask, may_read: bool) -> Finding:
    """Return one stray's finding: a warning if it is a tolerated companion, else with any waiver to offer."""
    file = case.change.files[finding.path or ""]
    if found := _first_sign(case, file, companions, may_read):
        task, sign = found
        place = f" ({task.plan}:{sign.line})" if sign.line else ""
        message = f"{finding.message}; it looks like a companion, since {sign.words}{place}"
        finding = finding._replace(message=message, companion=sign.words)
        if case.config.companions == "warning":
            step = "Keep it if the listed change needs it. If not, leave it out."
            return finding._replace(help=step, severity="warning")
    if finding.severity != "error":
        return finding
    if trailer := _waiver_to_offer(case, file.path):
        then = f"If the task cannot work without it, end the message with a blank line and `{trailer}`, saying why."
        return finding._replace(help=f"{case.take_out(file.path)} {then}")
    return finding


def _may_be_forced(case: Case, file: FileChange) -> bool:
    """Return True if only a plain file's text changes, and no task forbids that. No other stray is a companion."""
    is_plain = file.new and file.new.is_file and (not file.old or file.old.mode == file.new.mode)
    return bool(is_plain) and not file.moved_from and not any(scope.forbids(file.path) for scope in case.all_scopes)


def _first_sign(case: Case, file: FileChange, companions: _ByTask, may_read: bool) -> tuple[Task, Sign] | None:
    """Return a task of the commit whose companion the file is, and why."""
    if not _may_be_forced(case, file):
        return None
    try:
        for task, of_task in companions:
            if sign := of_task.sign(file.path, may_read):
                return task, sign
    except MissingObjectError:
        if case.config.companions == "warning":  # otherwise the file is refused either way
            raise
    return None


def _waiver_to_offer(case: Case, path: str) -> str | None:
    """Return the trailer that would let the stray pass, if the team wants it offered and the plan leaves room."""
    config = case.config
    if not (config.offers_waiver and config.can_waive("scope") and config.level("scope") == "error"):
        return None
    if any(scope.rules_out(path) for scope in case.all_scopes):
        return None
    trailer = f"Plan-Waive: scope {path} -- REASON"
    # A trailer cannot hold every path: not one with a line break, for example.
    return trailer if Message(f"Subject\n\n{trailer}").waivers == [Waiver("scope", path, "")] else None

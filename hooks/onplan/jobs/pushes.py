"""Judging a push, as its sender or its receiver sees it."""

from collections.abc import Sequence
from typing import NamedTuple

from onplan.base.errors import OnplanError
from onplan.base.progress import checking_commits
from onplan.git.refs import JUDGED_REFS
from onplan.git.repository import Repository
from onplan.jobs.ranges import RefMove, pushed_range
from onplan.jobs.stored import RangeCheck
from onplan.judge import Options
from onplan.verdict import Report

# No other ref is the team's work. Forges and tools keep notes, data and the commits of forks in refs of their own.
_JUDGED_WHEN_PUSHED = (*JUDGED_REFS, "refs/for/")  # the last is how Gerrit takes a change for review


class Update(NamedTuple):
    """One ref of a push, as git describes it."""

    ref: str
    old: str | None  # None for a new ref
    new: str | None  # None for a deletion


def read_updates(text: str, is_server: bool) -> list[Update]:
    """Parse what git gives pre-receive or pre-push on standard input."""
    updates = []
    for line in filter(None, text.split("\n")):
        fields = line.rstrip("\r").rsplit(" ", 3)  # from the right, since a local ref may hold spaces
        if len(fields) != (3 if is_server else 4):
            raise OnplanError(f"cannot read this line of the push: {line}")
        old = fields[0] if is_server else fields[3]
        updates.append(Update(fields[2], _unless_zeros(old), _unless_zeros(fields[1])))
    return updates


def check_push(repository: Repository, updates: Sequence[Update], remote: str | None, options: Options) -> Report:
    """Judge the commits that a push brings. `remote` is None on the server."""
    wanted = (update for update in updates if update.ref.startswith(_JUDGED_WHEN_PUSHED))
    moves = list(filter(None, (_as_move(repository, update) for update in wanted)))
    if not moves:
        return Report("commit", [])
    span = pushed_range(repository, moves, remote)
    check = RangeCheck(repository, span)
    verdicts = list(checking_commits(check.verdicts(options), len(check.commits)))
    report = Report("commit", verdicts, [*span.notes, *check.notes])
    if not report.exit_code:  # whose config was used matters only to someone who is refused
        report.notes = [note for note in report.notes if not note.startswith("config:")]
    return report


def _unless_zeros(oid: str) -> str | None:
    return oid if oid.strip("0") else None


def _as_move(repository: Repository, update: Update) -> RefMove | None:
    """Return the commits that an update names, or None for a deletion or a tag of a blob or a tree."""
    if not update.new:
        return None
    if not repository.objects.identify(update.new):
        raise OnplanError(f"git object {update.new}, pushed to {update.ref}, is missing")
    new = repository.resolve(update.new)
    if not new:
        return None
    return RefMove(update.ref, repository.resolve(update.old) if update.old else None, new)

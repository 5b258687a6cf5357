"""The line limit by itself, for `pre-commit run`: the work tree, and the commits that led to it."""

from onplan.change import Change
from onplan.git.index import index_copy
from onplan.git.repository import Repository
from onplan.jobs.ranges import checkout_range
from onplan.jobs.staged import check_change, index_change
from onplan.jobs.stored import RangeCheck
from onplan.judge import Options
from onplan.verdict import Finding, Report

ONLY_LINE_LIMIT = Options(frozenset({"line-limit"}))


def check_checkout(repository: Repository, since: str | None) -> Report:
    """Judge the tracked files on disk, and the commits since `since` or the default branch.

    The limit applies only to a file that grows, so a clean checkout alone would never be refused.
    """
    with index_copy(repository, "--update") as aside:
        on_disk = index_change(aside, None, amend=False)
        report = check_change(aside, on_disk, ONLY_LINE_LIMIT, branch=repository.branch, has_message=False)
        if not repository.head:
            return report
        span = checkout_range(repository, repository.head, since)
        verdicts = list(RangeCheck(repository, span).verdicts(ONLY_LINE_LIMIT))
        for verdict in verdicts:
            verdict.findings = [finding for finding in verdict.findings if _is_still_over(finding, on_disk)]
    return Report("staged", [*(verdict for verdict in verdicts if verdict.findings), *report.verdicts])


def _is_still_over(finding: Finding, on_disk: Change) -> bool:
    """Return False for a file that has since been cut down or removed. A finding's line is the first one too many."""
    if not finding.path:
        return True
    entry = on_disk.new_entry(finding.path)
    return bool(entry and entry.is_file and on_disk.before.blobs.measure(entry.oid).lines >= (finding.line or 0))

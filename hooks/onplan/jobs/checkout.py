"""The line limit by itself, for `pre-commit run`: the work tree, and the commits that led to it."""

from onplan.git.patches import index_copy
from onplan.git.ranges import walk
from onplan.git.repository import Repository
from onplan.jobs.cases import local_branches
from onplan.jobs.staged import check_change, index_change
from onplan.jobs.stored import RangeCheck
from onplan.jobs.trust import Range
from onplan.judge import Options
from onplan.verdict import Report

ONLY_LINE_LIMIT = Options(frozenset({"line-limit"}))


def check_checkout(repository: Repository, since: str | None) -> Report:
    """With the ratchet a clean checkout has nothing to refuse, so the branch's own commits are judged too.

    On the default branch that is the last commit. A file that has been cut down since is let off.
    """
    with index_copy(repository, "--update") as aside:
        change = index_change(aside, None, amend=False)
        report = check_change(aside, change, ONLY_LINE_LIMIT, branch=repository.branch, has_message=False)
        if not repository.head:
            return report
        known = [repository.require(since)] if since else repository.branch_tips(repository.default_branch() or "")[:1]
        commits = walk(repository, [repository.head], known) if known else []
        commits = commits or walk(repository, [repository.head], (), "--no-walk")
        span = Range([commit for commit in commits if commit[1]], local_branches(repository, None))
        verdicts = list(RangeCheck(repository, span).verdicts(ONLY_LINE_LIMIT))

        def is_still_over(path: str | None, first_line_over: int | None) -> bool:
            entry = change.new_entry(path) if path else None
            return not path or bool(
                entry and entry.is_file and aside.objects.measure(entry.oid).lines >= (first_line_over or 0)
            )

        for verdict in verdicts:
            verdict.findings = [finding for finding in verdict.findings if is_still_over(finding.path, finding.line)]
    return Report("staged", [*(verdict for verdict in verdicts if verdict.findings), *report.verdicts])

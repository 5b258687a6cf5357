"""What a forge would make of a pull request: its merge, and its squash."""

from collections.abc import Sequence

from onplan.change import Change, ReplayDiff, first_of
from onplan.git.changes import squashed_change, stored_changes
from onplan.git.repository import Repository
from onplan.jobs.stored import RangeCheck
from onplan.judge import Options
from onplan.message import Message, without_forge_marks
from onplan.verdict import Finding, Verdict

_TITLES_TRIED = 10


def trial_merge_verdicts(repository: Repository, check: RangeCheck, merge: str) -> list[Verdict]:
    """Hold the provider's trial merge to the line limit: two branches that each fit it can pass it together."""
    [change] = stored_changes(repository, [(merge, repository.objects.commit(merge).parents)])
    verdict = check.verdict_on(change, Options(frozenset({"line-limit"})))
    return [verdict] if verdict.findings else []


def landing_findings(repository: Repository, check: RangeCheck, target: str, head: str) -> list[Finding]:
    """Return what `once` will say of the request's merge: a task that the target has carried out meanwhile."""
    commit = repository.objects.commit(head)
    trees = repository.objects.parent_trees([target, head])
    clean = ReplayDiff([], frozenset())
    merge = Change("commit", Message("Merge"), [target, head], trees, {}, lambda: commit.author, merge=clean)
    return check.verdict_on(merge, Options(frozenset({"once"}))).findings


def squash_warning(
    repository: Repository, check: RangeCheck, base: str, title: str, verdicts: Sequence[Verdict], options: Options
) -> Finding | None:
    """Return a warning if a squash of the request under its title alone would be refused.

    Some forges keep only the title when they squash, and that commit is judged after the request has merged.
    """
    tip = verdicts[-1].commit
    fork_point = first_of(repository.merge_bases([base, tip])) if tip else None
    if not tip or not fork_point:
        return None
    change = squashed_change(repository, fork_point, tip, Message(""))

    def errors_under(subject: str) -> list[Finding]:
        verdict = check.verdict_on(change.with_message(Message(subject)), options)
        return [finding for finding in verdict.findings if finding.severity == "error"]

    errors = errors_under(title)
    if not errors:
        return None
    tasks_first = sorted(verdicts, key=lambda verdict: verdict.kind != "task")
    subjects = list(dict.fromkeys(without_forge_marks(verdict.subject) for verdict in tasks_first))
    step = "No title would pass: merge or rebase it, without squashing."
    if passing := next((subject for subject in subjects[:_TITLES_TRIED] if not errors_under(subject)), None):
        step = f'Give it the title "{passing}".'
    message = f"a squash of this pull request under its title alone would be refused: {errors[0].message}"
    return Finding("subject", message, step, severity="warning")

"""Judging stored commits, each on its own and by the plans as they were."""

from collections.abc import Callable, Iterable, Iterator

from onplan.base.errors import MissingObjectError
from onplan.change import Change, first_of
from onplan.git.changes import stored_changes
from onplan.git.repository import Repository
from onplan.jobs.cases import Cases
from onplan.jobs.governing import Overrides
from onplan.jobs.trust import Range, Trust
from onplan.judge import Options, could_not_check, judge
from onplan.verdict import Verdict

Progress = Callable[[Iterator[Verdict], int], Iterable[Verdict]]


class RangeCheck:
    def __init__(self, repository: Repository, span: Range, overrides: Overrides | None = None) -> None:
        self._repository = repository
        self._span = span
        inner = {parent for _, parents in span.commits for parent in parents}
        self._pending = {oid for oid, _ in span.commits}
        tips = [oid for oid, _ in span.commits if oid not in inner]
        base = first_of(span.commits[0][1]) if span.commits else None
        self._cases = Cases(repository, tips, base, span.branches, cached=False, pending=self._pending)
        self._trust = Trust(repository, span, overrides or Overrides(), self._cases.by_commit, self._cases.history)

    @property
    def notes(self) -> list[str]:
        """Whose config judged the commits, once they have been judged."""
        return [self._trust.note] if self._trust.note else []

    def verdicts(self, options: Options) -> Iterator[Verdict]:
        for change in stored_changes(self._repository, self._span.commits):
            yield self.verdict_on(change, options)
            self._pending.discard(change.commit or "")

    def verdict_on(self, change: Change, options: Options) -> Verdict:
        """For a commit of the range, or one that would be made on top of it or in its place."""
        governing, branches = self._trust.governing(change), self._span.branches
        branches = branches._replace(name=self._span.pushed_to.get(change.commit or "", branches.name))
        try:
            case = self._cases.case(change, governing, branches, earlier=lambda: self._trust.earlier(change, governing))
        except MissingObjectError as error:  # the rest of a long range is still worth its report
            verdict = Verdict(change.commit, change.message.subject, "unplanned", [])
            verdict.findings, verdict.is_complete = [could_not_check("subject", error)], False
            return verdict
        return judge(case, options)

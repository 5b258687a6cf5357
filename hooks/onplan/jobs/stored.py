"""Judging stored commits, each on its own and by the plans as they were."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from onplan.base.errors import MissingObjectError
from onplan.catalog.catalog import UncommittedPlan
from onplan.change import Change, Commits, first_of
from onplan.commit_graph import Placement, Target
from onplan.git.changes import stored_changes
from onplan.git.history import GitHistory
from onplan.git.imports import Imports
from onplan.git.repository import Repository
from onplan.history.commits import TaskCommits
from onplan.jobs.cases import CaseBuilder
from onplan.jobs.governing import Overrides
from onplan.jobs.ranges import Range
from onplan.jobs.trust import Trust
from onplan.jobs.widening import find_widening
from onplan.judge import Options, could_not_check, judge
from onplan.rules import TABLE
from onplan.rules.case import Case, Governing
from onplan.verdict import Verdict

# Passes the verdicts through, while it may show how many of the total are done.
Progress = Callable[[Iterator[Verdict], int], Iterable[Verdict]]


class Judged(NamedTuple):
    """A commit's verdict, with what it was reached from. There is no case if git lacks what classifying needs."""

    change: Change
    case: Case | None
    verdict: Verdict


class RangeCheck:
    """Judges the commits of one range, oldest first. Only the daily commands know of a `started` plan."""

    def __init__(
        self,
        repository: Repository,
        span: Range,
        overrides: Overrides | None = None,
        started: UncommittedPlan | None = None,
    ) -> None:
        self._repository = repository
        self._span = span
        imports = Imports(repository, span.branches)
        self.commits = commits = imports.without_foreign(span.commits)
        self._pending = {oid for oid, _ in commits}
        parents = {parent for _, parents in commits for parent in parents}
        tips = [oid for oid, _ in commits if oid not in parents]
        self._merged_in = _off_first_parents(commits, tips)
        base = first_of(commits[0][1]) if commits else None
        history = GitHistory(repository, tips, base, imports, len(commits))
        self._builder = CaseBuilder(repository, history, span.branches, started=started, pending=self._pending)
        self._latest: Governing | None = None
        own_span = span._replace(commits=commits)
        self._trust = Trust(repository, own_span, overrides or Overrides(), self._builder.committed, history)

    @property
    def notes(self) -> list[str]:
        """Whose config judged the commits, and what could not be seen. Ask once they have been judged."""
        return list(self._trust.notes.values())

    @property
    def landing(self) -> Target | None:
        """The branch that the range lands on, if that is known."""
        return self._trust.landing

    def verdicts(self, options: Options) -> Iterator[Verdict]:
        return (judged.verdict for judged in self.judged(options))

    def judged(self, options: Options) -> Iterator[Judged]:
        for change in stored_changes(self._repository, self.commits):
            yield self._judge(change, options)
            self._pending.discard(change.commit)

    def verdict_on(self, change: Change, options: Options) -> Verdict:
        """Judge a commit of the range, or one that would be made on top of it or in its place."""
        return self._judge(change, options).verdict

    def commits_at_end(self) -> TaskCommits:
        """Return each task's commits, as a child of the range's last commit would see them. Ask once that is judged."""
        assert self._latest
        last, config, reviewed = self.commits[-1][0], self._latest.config, self._latest.reviewed
        governing = self._builder.with_started_plan(self._builder.committed.governing(last, config, reviewed))
        return self._builder.task_commits(governing, [last])

    def _judge(self, change: Change, options: Options) -> Judged:
        governing = self._latest = self._builder.with_started_plan(self._trust.governing(change), change.commit)
        # Where git lacks an object, the rest of a long range is still worth its report.
        try:
            case = self._builder.classified_case(change, governing, self._placement_of(change))
        except MissingObjectError as error:
            unknown = Verdict(change.commit, change.message.subject, "unplanned", [])
            return Judged(change, None, _with_unchecked(unknown, "subject", error))
        try:
            case = self._with_widening(case, options)
        except MissingObjectError as error:
            return Judged(change, case, _with_unchecked(judge(case, options), "plan-widened", error))
        return Judged(change, case, judge(case, options))

    def _placement_of(self, change: Change) -> Placement:
        placement = self._span.placement
        if not change.commit:
            return placement
        branch = self._span.pushed_to.get(change.commit, placement.branch)
        return placement._replace(
            branch=branch, is_carried=change.commit in self._merged_in, target=self._trust.landing
        )

    def _with_widening(self, case: Case, options: Options) -> Case:
        if case.kind not in TABLE["plan-widened"].kinds or not options.runs("plan-widened", case.config):
            return case
        widening = find_widening(case, self._trust.earlier(case.change, case.governing), self._builder)
        return case.with_widening(widening) if widening else case


def _off_first_parents(commits: Commits, tips: list[str]) -> set[str]:
    """Return the commits of a range that only merges bring to its tips."""
    on_the_line = set(tips)
    for oid, parents in reversed(commits):
        if oid in on_the_line:
            on_the_line.update(parents[:1])
    return {oid for oid, _ in commits} - on_the_line


def _with_unchecked(verdict: Verdict, rule: str, error: MissingObjectError) -> Verdict:
    verdict.unchecked[rule] = error
    verdict.findings += could_not_check({rule: error})
    return verdict

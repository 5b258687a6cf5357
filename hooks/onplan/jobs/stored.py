"""Judging stored commits, each on its own and by the plans as they were.

A commit whose own range has changed its plan is judged under the earlier plan too, to see if only that lets it pass.
"""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from onplan.base.errors import MissingObjectError, OnplanError
from onplan.base.paths import name_of
from onplan.catalog.catalog import Catalog, UncommittedPlan
from onplan.change import Change, Commits, first_of
from onplan.commit_graph import Placement, Target
from onplan.config import Config
from onplan.git.changes import stored_changes
from onplan.git.history import GitHistory
from onplan.git.repository import Repository
from onplan.git.subtrees import SubtreeMerges
from onplan.history.classify.classifier import Classifier, with_earlier_tasks
from onplan.history.task_commits import TaskCommits
from onplan.jobs.cases import CaseBuilder
from onplan.jobs.governing import Overrides
from onplan.jobs.ranges import Range
from onplan.jobs.trust import Trust
from onplan.judge import Options, could_not_check, judge
from onplan.rules import TABLE
from onplan.rules.case import Case, Governing, Widening
from onplan.verdict import Finding, Verdict


class Judged(NamedTuple):
    """A commit's verdict, with what it was reached from. There is no case if git lacks what classifying needs."""

    change: Change
    case: Case | None
    verdict: Verdict


class Outside(NamedTuple):
    """The plans outside a range: as the branch that it lands on has them now, and had them where the range left it."""

    name: str
    target: Governing
    base: Governing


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
        subtrees = SubtreeMerges(repository, span.branches)
        self.commits = commits = subtrees.without_foreign(span.commits)
        self._pending = {oid for oid, _ in commits}
        with_children = set().union(*(parents for _, parents in commits))
        self.tips = tips = [oid for oid, _ in commits if oid not in with_children]
        self._merged_in = _off_first_parents(commits, tips)
        base = first_of(commits[0][1]) if commits else None
        history = GitHistory(repository, tips, base, subtrees, len(commits))
        self._builder = CaseBuilder(repository, history, span.branches, started=started, pending=self._pending)
        # A builder of its own, so that what is only supposed never enters the ledger of the verdicts.
        self._advice_builder = CaseBuilder(repository, history, span.branches, pending=self._pending)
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

    def plans_at_end(self) -> Governing:
        """Return the config and the plans as a child of the last commit would see them. Ask once that is judged."""
        assert self._latest
        governing = self._builder.committed.governing(self.tip, self._latest.config, self._latest.reviewed)
        return self._builder.with_started_plan(governing)

    def commits_at_end(self) -> TaskCommits:
        """Return each task's commits, as a child of the range's last commit would see them."""
        return self._builder.task_commits(self.plans_at_end(), [self.tip])

    def outside_config(self) -> Config | None:
        """Return the config from outside the range, whose commands may be run. Ask once the commits are judged."""
        return self._trust.outside_config(self.tip if self.commits else None)

    def outside(self) -> Outside | None:
        """Return the plans outside the range. Under `plans_from` only those count anyway, and this is None."""
        assert self._latest
        fork = self.base_of(self.tip)
        if self._latest.reviewed is not None or not fork:
            return None
        name, tip = self.landing or Target("the range's base", fork)
        target, base = (self._builder.committed.governing(oid, self._latest.config) for oid in (tip, fork))
        return Outside(name, target, base)

    @property
    def tip(self) -> str:
        """The range's last commit."""
        return self.commits[-1][0]

    def base_of(self, tip: str) -> str | None:
        """Return the merge base: the tip's newest ancestor outside the range, if any. Ask once the tip is judged."""
        bases = self._trust.bases_of(tip)
        with_target = self._repository.merge_bases([self.landing.tip, tip]) if self.landing and bases[1:] else []
        return first_of([oid for oid in with_target if oid in bases] or bases)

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
        verdict = judge(case, options)
        if verdict.is_complete and not verdict.ok:
            self._advise_on_config(verdict, case, options)
        return Judged(change, case, verdict)

    def _advise_on_config(self, verdict: Verdict, case: Case, options: Options) -> None:
        """Where an error would go once the branch's own config had landed, say so, and not to redo the commit."""
        governing = self._trust.once_landed(case.change, case.governing)
        if not governing:
            return
        try:
            later = judge(self._advice_builder.classified_case(case.change, governing, case.placement), options)
        except OnplanError:
            return
        if not later.is_complete:  # a rule that could not run has not allowed anything
            return
        still_wrong = {(finding.rule, finding.path) for finding in later.findings if finding.severity == "error"}
        step = (
            "Only this branch's change to the config allows that, and a branch cannot loosen its own rules. "
            f"Push the config first: have that change land on {self._trust.config_source} on its own, then try again."
        )
        for n, finding in enumerate(verdict.findings):
            is_mended = finding.rule != "plan-widened" and (finding.rule, finding.path) not in still_wrong
            if finding.severity == "error" and is_mended:
                verdict.findings[n] = finding._replace(help=step)

    def _placement_of(self, change: Change) -> Placement:
        placement = self._span.placement
        if not change.commit:
            return placement
        branch = self._span.pushed_to.get(change.commit, placement.branch)
        return placement._replace(branch=branch, is_carried=change.commit in self._merged_in, target=self.landing)

    def _with_widening(self, case: Case, options: Options) -> Case:
        if case.kind not in TABLE["plan-widened"].kinds or not options.runs("plan-widened", case.config):
            return case
        widening = _find_widening(case, self._trust.earlier(case.change, case.governing), self._builder)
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


def _find_widening(case: Case, earlier_plans: Iterable[Governing], builder: CaseBuilder) -> Widening | None:
    """Return what the first of the earlier plans would refuse that the commit's own do not.

    One earlier plan that passes the commit is enough: the branch may have started from it, or be headed for it.
    """
    first = None
    for governing in earlier_plans:
        if case.tasks and _is_unchanged(case, governing):
            return None
        if earlier := _as_it_stood(case, governing, builder):
            found_anyway = {(finding.rule, finding.path) for finding in _departures(case)}
            unwaived = (finding for finding in _departures(earlier) if not finding.waiver)
            refusals = [finding for finding in unwaived if (finding.rule, finding.path) not in found_anyway]
            if not refusals:
                return None
            first = first or Widening((case.tasks or earlier.tasks)[0], refusals)
    return first


def _departures(case: Case) -> list[Finding]:
    """Judge the case by every rule, and return its errors, with those that are waived or made warnings."""
    verdict = judge(case, Options())
    if verdict.unchecked:
        raise next(iter(verdict.unchecked.values()))
    return [finding for finding in verdict.findings if finding.severity != "warning" or finding.is_lowered]


def _is_unchanged(case: Case, earlier: Governing) -> bool:
    """Return True if the commit's plans, their given files, and the plans that they depend on are all as they were."""
    tasks = [scope.task for scope in case.all_scopes]
    plans = {task.plan for task in tasks}
    for task in tasks:
        for name in task.contract.depends_on:
            needed = [*case.catalog.depended_on(name, task), *earlier.catalog.depended_on(name, task)]
            plans.update(other.plan for other in needed)
    if not all(case.catalog.reads_the_same(plan, earlier.catalog) for plan in plans):
        return False
    entries = chain.from_iterable(scope.files for scope in case.all_scopes)
    given = (listed.given for listed in entries if listed.given)
    return all(case.given.entry(path) == earlier.given.entry(path) for path in given)


def _as_it_stood(case: Case, earlier: Governing, builder: CaseBuilder) -> Case | None:
    """Return the commit's case under the earlier plans, or None if they knew none of its tasks."""
    has_only_gained_plans = earlier.catalog.plans.items() <= case.catalog.plans.items()
    if not case.tasks and has_only_gained_plans:
        return None
    governing = earlier._replace(catalog=_laid_over(case.catalog, earlier.catalog))
    commits = builder.task_commits(governing, case.change.parents)
    if case.tasks:
        identity = with_earlier_tasks(case.identity, case.catalog, earlier.catalog, commits)
    else:
        # It may name a task that the range has removed or reworded.
        identity = Classifier(case.change, commits, case.placement.branch, may_self_plan=False).by_message_alone()
    return builder.case(case.change, identity, governing, case.placement) if identity else None


@lru_cache(4)  # most commits of a range change no plan
def _laid_over(now: Catalog, earlier: Catalog) -> Catalog:
    """Return the earlier plans, and those that the range adds. A plan that it has only moved is not one of those."""
    removed = {name_of(path) for path in earlier.plans.keys() - now.plans.keys()}
    added = now.only(path for path in now.plans.keys() - earlier.plans.keys() if name_of(path) not in removed)
    return added.under(earlier)

"""Joins a change to its plans and its history. Staged and stored checks both get their `Case` here."""

from collections.abc import Collection, Sequence
from functools import partial

from onplan.base.cache import NO_CACHE, Cache
from onplan.catalog.catalog import Catalog, UncommittedPlan
from onplan.change import Change, first_of
from onplan.commit_graph import Branches, Placement
from onplan.git.history import GitHistory
from onplan.git.repository import Repository
from onplan.git.subtrees import SubtreeMerges
from onplan.history.classify.classifier import Classifier
from onplan.history.classify.identity import Identity
from onplan.history.ledger import Ledger, PlanSources
from onplan.history.task_commits import TaskCommits
from onplan.jobs.branches import LocalBranches
from onplan.jobs.governing import CommittedPlans, cached_plans
from onplan.jobs.receipts import read_receipt
from onplan.jobs.started import started_plan
from onplan.rules.case import Case, Governing


class CaseBuilder:
    """Builds each commit's `Case`, sharing the history, the plans that have been read, and the ledger.

    The `cache` is for the checks of the index and the daily commands, and only those know of a `started` plan that
    is not committed. `pending` holds the commits of a range that are yet to be judged.
    """

    def __init__(
        self,
        repository: Repository,
        history: GitHistory,
        branches: Branches,
        *,
        cache: Cache = NO_CACHE,
        started: UncommittedPlan | None = None,
        pending: Collection[str] = (),
    ) -> None:
        if started and started.since and repository.objects.is_missing(started.since):
            started = started._replace(since=None)
        self.committed = cached_plans(repository) if cache.is_on else CommittedPlans(repository)
        self._repository = repository
        self._history = history
        self._branches = branches
        self._cache = cache
        self._started = started
        self._pending = pending
        self._ledger: Ledger | None = None

    @classmethod
    def for_next_commit(
        cls,
        repository: Repository,
        parents: Sequence[str],
        started: UncommittedPlan | None,
        is_in_checkout: bool = True,
    ) -> "CaseBuilder":
        """Return a builder for one commit that is yet to be made on these parents."""
        branches = LocalBranches(repository, has_server_after=is_in_checkout)
        cache = repository.cache if is_in_checkout else NO_CACHE
        history = GitHistory(repository, parents, first_of(parents), SubtreeMerges(repository, branches), cache=cache)
        return cls(repository, history, branches, cache=cache, started=started)

    def with_started_plan(self, governing: Governing, commit: str | None = None) -> Governing:
        """Add the started plan, unless it is for a stored commit from before that plan was started."""
        if not self._started:
            return governing
        if commit and self._started.since and self._history.is_ancestor(commit, self._started.since):
            return governing
        return governing._replace(catalog=governing.catalog.with_uncommitted(self._started))

    def task_commits(self, governing: Governing, parents: Sequence[str]) -> TaskCommits:
        """Return the commits that the governing tasks have, as a child of the parents sees them."""
        return TaskCommits(self._ledger_for(governing), governing.catalog, parents)

    def classifier(self, change: Change, governing: Governing, placement: Placement) -> Classifier:
        commits = self.task_commits(governing, change.parents)
        return Classifier(change, commits, placement.branch, may_self_plan=governing.reviewed is None)

    def case(self, change: Change, identity: Identity, governing: Governing, placement: Placement) -> Case:
        """Return the case of a change that has been classified."""
        commits = self.task_commits(governing, change.parents)
        needs_receipt = governing.config.requires_gate and not change.is_final
        receipt = read_receipt(self._repository) if needs_receipt else None
        return Case(change, identity, governing, commits, placement, receipt)

    def classified_case(self, change: Change, governing: Governing, placement: Placement) -> Case:
        """Classify a change of a range and return its case. A stored one goes in the ledger, for those after it."""
        identity = self.classifier(change, governing, placement).identify()
        if change.commit:
            self._ledger_for(governing).add(change, identity)
        return self.case(change, identity, governing, placement)

    def _ledger_for(self, governing: Governing) -> Ledger:
        """Return the ledger, which starts afresh if the config or the reviewed branches are not those of the last."""
        config = governing.config
        reviewed = governing.reviewed or ()
        if not self._ledger or self._ledger.config is not config or self._ledger.plans.reviewed != reviewed:
            plans = PlanSources(partial(self.committed.catalog_then, config), reviewed, self._started)
            # What a shallow clone does not find may be there once it is deepened.
            cache = NO_CACHE if config.blob is None or self._repository.is_shallow else self._cache
            self._ledger = Ledger(self._history, self._branches, config, plans, self._pending, cache)
        return self._ledger


def commits_at_head(repository: Repository) -> TaskCommits:
    """Return the config, the plans and each task's commits, as the next commit will see them."""
    return commits_with(repository, started_plan(repository))


def commits_with(
    repository: Repository, started: UncommittedPlan | None = None, catalog: Catalog | None = None
) -> TaskCommits:
    """Return the same as `commits_at_head`, but with another started plan, or with other plans altogether."""
    parents = [repository.head] if repository.head else []
    builder = CaseBuilder.for_next_commit(repository, parents, started)
    config = catalog.index.config if catalog else builder.committed.config_at(repository.head)
    catalog = catalog or builder.committed.catalog_at(repository.head, config)
    governing = Governing(config, catalog, repository.head_tree, is_governed=True)
    return builder.task_commits(builder.with_started_plan(governing), parents)

"""Joins a change to its plans and its history. Staged and stored checks both get their `Case` here."""

from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cache, partial

from onplan.catalog.catalog import Catalog
from onplan.change import Branches, Change, Receipt, first_of
from onplan.config import Config
from onplan.git.cache import Cache
from onplan.git.history import GitHistory
from onplan.git.repository import Repository
from onplan.history.classified import ClassifiedHistory
from onplan.history.classify import Classifier
from onplan.history.commits import TaskCommits, seen_by
from onplan.history.identity import Identity
from onplan.jobs.governing import GoverningByCommit
from onplan.jobs.started import Copy, started_copy
from onplan.rules.case import Case, Governing


def local_branches(repository: Repository, name: str | None) -> Branches:
    return Branches(name, cache(repository.default_branch), repository.branch_tips)


class Cases:
    """For changes at or above the tips, the oldest of which is made on `base`.

    `pending` holds the commits of a range that are yet to be judged.
    `copy` is a started plan that is not committed. Only the checks of the index and the daily commands know of it.
    """

    def __init__(
        self,
        repository: Repository,
        tips: Sequence[str],
        base: str | None,
        branches: Branches,
        cached: bool,
        pending: Collection[str] = (),
        copy: Copy | None = None,
    ) -> None:
        self._copy = copy
        self._cached = cached
        self.by_commit = GoverningByCommit(repository, cached)
        self.history = GitHistory(repository, tips, base)
        self._repository = repository
        self._branches = branches._replace(name=None, into=None)  # of an earlier commit, neither is known
        self._pending = pending
        self._classified: ClassifiedHistory | None = None
        self._reviewed: tuple[str, ...] = ()

    def with_started_plan(self, governing: Governing) -> Governing:
        return governing._replace(catalog=self._copy.added_to(governing.catalog)) if self._copy else governing

    def task_commits(self, governing: Governing, parents: Sequence[str]) -> TaskCommits:
        """Earlier commits are classified by the config in hand, and each by the plans of its own parent."""
        reviewed = governing.reviewed or ()
        if not self._classified or self._classified.config is not governing.config or self._reviewed != reviewed:
            catalog_for = partial(self._catalog_for, governing.config)
            store = Cache(self._repository, "search") if self._cached and not (reviewed or self._copy) else None
            self._classified = ClassifiedHistory(
                self.history, governing.config, catalog_for, self._classify, self._pending, store
            )
            self._reviewed = reviewed
        return TaskCommits(self._classified, governing.catalog, parents)

    def case(
        self,
        change: Change,
        governing: Governing,
        branches: Branches,
        identify: Callable[[Classifier], Identity] = Classifier.identify,
        earlier: Callable[[], Iterable[Governing]] = tuple,
    ) -> Case:
        commits = self.task_commits(governing, change.parents)
        identity = identify(Classifier(change, commits, branches, may_self_plan=governing.reviewed is None))
        commits.classified.record(change, identity)
        for task in identity.tasks[:1]:
            governing.catalog.keep_contract(task)
        return Case(change, identity, governing, commits, branches, earlier, self._receipt)

    def _receipt(self) -> Receipt | None:
        from onplan.jobs.receipts import read_receipt

        return read_receipt(self._repository)

    def _catalog_for(self, config: Config, oid: str) -> Catalog:
        source = oid if oid in self.history.cut_points else first_of(self.history.commit(oid).parents)
        catalog = self.by_commit.catalog_at(source, config)
        # Work under reviewed plans may be on a branch that does not hold them.
        for tip in self._reviewed:
            reviewed = self.by_commit.catalog_at(tip, config)
            if not reviewed.plans.keys() <= catalog.plans.keys() and not self.history.is_ancestor(oid, tip):
                catalog = reviewed.under(catalog)
        return self._copy.added_to(catalog) if self._copy and self._is_since_start(oid) else catalog

    def _is_since_start(self, commit: str) -> bool:
        since = self._copy.since if self._copy else None
        return not since or self._repository.objects.is_missing(since) or not self.history.is_ancestor(commit, since)

    def _classify(self, classified: ClassifiedHistory, change: Change, may_be_backport: bool) -> Identity:
        branches = self._branches if may_be_backport else self._branches._replace(default=lambda: None)
        return Classifier(change, seen_by(classified, change), branches, may_self_plan=True).identify()


def commits_at_head(repository: Repository) -> TaskCommits:
    """The config, the plans and the finished tasks, as the next commit will see them."""
    return commits_with(repository, started_copy(repository))


def commits_with(repository: Repository, copy: Copy | None = None, catalog: Catalog | None = None) -> TaskCommits:
    """The same with another started plan, or with other plans altogether."""
    parents = [repository.head] if repository.head else []
    cases = Cases(repository, parents, repository.head, local_branches(repository, None), cached=True, copy=copy)
    config = catalog.index.config if catalog else cases.by_commit.config_at(repository.head)
    catalog = catalog or cases.by_commit.catalog_at(repository.head, config)
    return cases.task_commits(cases.with_started_plan(Governing(config, catalog, repository.head_tree, True)), parents)

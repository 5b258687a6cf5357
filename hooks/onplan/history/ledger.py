"""The ledger classifies stored commits as they are asked about, and remembers each answer.

Classifying one commit can depend on earlier ones: whether its task is done already, say. Those may depend on earlier
ones again, thousands deep. So the classifier never starts another classification. When it needs a record that is not
there, the ledger interrupts it, classifies the needed commit first, and then runs it again from the start.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from typing import NamedTuple

from onplan.base.cache import NO_CACHE, Cache
from onplan.base.progress import counting
from onplan.catalog.catalog import Catalog, UncommittedPlan
from onplan.change import Change, Tree, first_of
from onplan.commit_graph import Branches, History
from onplan.config import Config
from onplan.history.cached import CommitCache, record_as_data, record_from, tie_as_data, tie_from
from onplan.history.classify.classifier import Classifier
from onplan.history.classify.guesses import guess_identity
from onplan.history.classify.identity import Identity
from onplan.history.classify.planning import written_plans
from onplan.history.records import CandidateSearch, Record, Tie, tie_to
from onplan.history.task_commits import TaskCommits
from onplan.log import LogVersions

_WIDEST_EDGE = 8  # commits; a range that merges many older branches would else carry them all along


class PlanSources(NamedTuple):
    """Where the plans of earlier commits come from."""

    committed: Callable[[Tree], Catalog]
    reviewed: Sequence[str] = ()  # the tips of the branches in `plans_from`
    started: UncommittedPlan | None = None


class _Question(NamedTuple):
    oid: str
    may_be_backport: bool = True


class _NeededFirstError(Exception):
    """Interrupts the classifier, which needs records that are not there yet. It never leaves the ledger."""

    def __init__(self, questions: list[_Question]) -> None:
        self.questions = questions


class Ledger:
    """The records of stored commits. All are classified by one config, and each by the plans of its own parent."""

    def __init__(
        self,
        history: History,
        branches: Branches,
        config: Config,
        plans: PlanSources,
        pending: Collection[str] = (),
        cache: Cache = NO_CACHE,
    ) -> None:
        self.history = history
        self.branches = branches
        self.config = config
        self.plans = plans
        self.started = plans.started
        self.logs = LogVersions(config, history.tree(None).blobs)
        self.candidates = CandidateSearch(config, pending, NO_CACHE if plans.reviewed or plans.started else cache)
        self._cache = CommitCache(cache, config.blob or "", history, branches, plans.reviewed, plans.started)
        self.is_on_branch = self._cache.is_on_branch
        self._records: dict[str, Record] = {}
        self._originals: dict[str, Record] = {}  # of backports' sources
        self._edges: dict[str, list[str]] = {}  # for a classified commit, where its run of classified ancestors ends
        self._searches_done: set[tuple[str | None, ...]] = set()
        self._begun: set[_Question] = set()  # the one being classified, and those that were interrupted

    def of(self, oid: str) -> Record:
        """Return a stored commit's record."""
        return self.at_hand(oid) or self._answer(_Question(oid))

    def at_hand(self, oid: str) -> Record | None:
        """Return a stored commit's record, if that takes no classifying."""
        if record := self._records.get(oid):
            return record
        data = self._cache.get("record", oid)
        return self._remember(record_from(data)) if data else None

    def latest(self, tips: Sequence[str], most: int) -> Iterator[Record]:
        """Yield the records of the latest commits, oldest first and without merges."""
        oids = self.history.changing([], tips, most)[::-1]
        self._cache.read_ahead("record", oids)
        self._cache.read_ahead("guess", oids)
        yield from map(self.of, counting("Reading commits", oids, len(oids)))
        if len(oids) < most:  # so nothing is left to classify below the tips
            self._edges |= {tip: [] for tip in tips}

    def guess_for(self, oid: str) -> Tie | None:
        """Return the open task that an unplanned commit resembled, if any."""
        ties = self._cache.get("guess", oid)
        if ties is None:
            change = self.history.change(oid)
            guess = guess_identity(change, TaskCommits.before(change, self))
            ties = [tie_as_data(tie_to(guess.tasks[0]))] if guess and guess.kind == "task" else []
            self._cache.put("guess", oid, ties)
        return tie_from(ties[0]) if ties else None

    def paths_of(self, oid: str) -> Collection[str]:
        """Return the paths that a stored commit changes."""
        paths: list[str] | None = self._cache.get("paths", oid)
        if paths is None:
            paths = list(self.history.change(oid).files)
            self._cache.put("paths", oid, paths)
        return paths

    def ties_of_original(self, oid: str) -> tuple[Tie, ...]:
        """Return the tasks that a backport's source carries out. That commit is never itself taken for a backport."""
        original = self._answer(_Question(oid, may_be_backport=False))
        return original.ties if original.kind == "task" else ()

    def classify_changes_to(self, path: str, tips: Sequence[str], floor: str | None) -> None:
        """Classify each commit between the floor and the tips that changes a file, so `candidates` has its ties."""
        tips = self._unclassified_below(tips)
        if (path, floor, *tips) not in self._searches_done:
            newest_first = self.history.changing([path], tips, floor=floor)
            self._cache.read_ahead("record", [oid for oid in newest_first if oid not in self._records])
            self._settle([_Question(oid) for oid in reversed(newest_first) if not self.at_hand(oid)])
            self._searches_done.add((path, floor, *tips))

    def add(self, change: Change, identity: Identity) -> None:
        """Remember a stored commit that has been classified, so that the commits after it need not do that again."""
        record = self._record(change, identity)
        self._remember(record)
        edge = self._unclassified_below(change.parents)
        if len(edge) <= _WIDEST_EDGE:
            self._edges[record.oid] = edge

    def _remember(self, record: Record) -> Record:
        self._records[record.oid] = record
        if record.ties or record.followed:
            self.candidates.note_ties(record.oid, record.ties + record.followed)
        return record

    def catalog_at(self, oid: str) -> Catalog:
        """Return the plans that a commit itself holds."""
        return self.plans.committed(self.history.tree(oid))

    def catalog_for(self, oid: str) -> Catalog:
        """Return the plans that a stored commit was made under."""
        committed, reviewed_tips, started = self.plans
        # At the cut of a shallow clone the parent is missing, so the commit's own plans stand in.
        source = oid if oid in self.history.cut_points else first_of(self.history.commit(oid).parents)
        catalog = committed(self.history.tree(source))
        for tip in reviewed_tips:  # work under reviewed plans may be on a branch that does not hold them
            reviewed = committed(self.history.tree(tip))
            if not reviewed.plans.keys() <= catalog.plans.keys() and not self.history.is_ancestor(oid, tip):
                catalog = reviewed.under(catalog)
        if started and not (started.since and self.history.is_ancestor(oid, started.since)):
            catalog = catalog.with_uncommitted(started)
        return catalog

    def _unclassified_below(self, tips: Sequence[str]) -> list[str]:
        """Return commits that lead to every unclassified ancestor of the tips. In a range they stay the same."""
        found = []
        for tip in tips:
            found += self._edges.get(tip, [tip])
        return list(dict.fromkeys(found))

    def _answer(self, question: _Question) -> Record:
        self._settle([question])
        # Backports on two lines can each depend on the other. The one that is waiting then counts as no task's.
        if known := self._known(question):
            return known
        self._cache.keep_no_more()  # which of the two waits depends on the run
        return Record(question.oid, "unplanned")

    def _known(self, question: _Question) -> Record | None:
        records = self._records if question.may_be_backport else self._originals
        return records.get(question.oid)

    def _settle(self, questions: list[_Question]) -> None:
        """Classify the commits, and before each one all that it turns out to need."""
        missing = [question for question in questions if not self._known(question) and question not in self._begun]
        if not missing:
            return
        if self._begun:
            raise _NeededFirstError(missing)
        stack = missing[::-1]
        try:
            while stack:
                question = stack[-1]
                self._begun.add(question)
                try:
                    self._classify(question)
                except _NeededFirstError as needed:
                    stack += reversed(needed.questions)
                else:
                    self._begun.remove(stack.pop())
        finally:
            self._begun.clear()

    def _classify(self, question: _Question) -> None:
        if self._known(question):
            return
        change = self.history.change(question.oid)
        if change.parents != self.history.commit(question.oid).parents:
            self._cache.note_own_parents(question.oid, change.parents)
        classifier = Classifier(change, TaskCommits.before(change, self), may_be_backport=question.may_be_backport)
        if question.may_be_backport:
            self.add(change, classifier.identify())
            if self._cache.is_on:
                self._cache.put("record", question.oid, record_as_data(self._records[question.oid]))
        else:
            self._originals[question.oid] = self._record(change, classifier.identify())

    def _record(self, change: Change, identity: Identity) -> Record:
        assert change.commit
        ties = tuple(tie_to(task, subjects) for task, subjects in identity.attributions) + identity.copied
        plans = written_plans(change, self.config) + [tie.key.plan for tie in ties]
        return Record(
            change.commit,
            identity.kind,
            ties,
            undone=identity.undone,
            near_title=change.message.title if identity.doubt == "near miss" else None,
            plans=frozenset(plans),
            time=change.time,
            first_parent=first_of(change.parents),
            followed=tuple(map(tie_to, identity.followed)),
            applies_suggestions=change.message.applies_suggestions,
        )

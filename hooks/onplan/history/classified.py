"""The classifier's answers on stored commits, and the ways from a task to the commits that may be its own."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from onplan.base.paths import name_of
from onplan.catalog.catalog import Catalog
from onplan.catalog.keys import keys_of_message, keys_of_task, names_in_message, subject_key
from onplan.change import CacheFile, Change, History
from onplan.config import Config
from onplan.history.identity import Classified, Identity
from onplan.history.likeness import NEAR_MISS, most_alike
from onplan.log.versions import LogVersions
from onplan.plan.model import Task
from onplan.verdict import Kind

_LONG_SEARCH = 2_000  # commits


class Activity(NamedTuple):
    """What a commit did, as far as it shows which plans are being worked on."""

    oid: str
    kind: Kind
    plans: frozenset[str]  # those that it added or changed, and those of its tasks
    time: int
    parents: list[str]

    @property
    def is_work(self) -> bool:
        return self.kind not in ("planning", "merge", "exempt")


class ClassifiedHistory:
    """Each answer is worked out when it is first needed.

    `catalog_for` gives the plans that a stored commit was made under. `classify` is told whether the commit may be a
    backport. `pending` holds the commits of a range that are yet to be judged; each is recorded here as it is.
    `store` keeps, for the next hook, a run's first long search that found nothing.
    """

    def __init__(
        self,
        history: History,
        config: Config,
        catalog_for: Callable[[str], Catalog],
        classify: "Callable[[ClassifiedHistory, Change, bool], Identity]",
        pending: Collection[str] = (),
        store: CacheFile | None = None,
    ) -> None:
        self.history = history
        self.config = config
        self.logs = LogVersions(config, history.tree(None).blobs)
        self.catalog_for = catalog_for
        self._classify = classify
        self._pending = frozenset(pending)
        self._store = store
        self._vain_search = store.load()[0] if store else None
        self._has_noted = False
        self._activities: dict[str, Activity] = {}
        self._answers: dict[str, Classified] = {}
        self._by_task: dict[str, list[str]] = {}
        self._log_searches: set[tuple[str | None, ...]] = set()
        self._by_title: dict[str, list[str]] = {}  # of the commits outside the range
        self._titles: list[str] = []
        self._titled = 0  # how many commits had been read when those were made
        self._resembling: dict[str, list[str]] = {}

    def of(self, oid: str) -> Classified:
        if oid not in self._answers:
            change = self.history.change(oid)
            self.record(change, self._classify(self, change, True))
        return self._answers[oid]

    def activity(self, oid: str) -> Activity:
        self.of(oid)
        return self._activities[oid]

    def as_original(self, oid: str) -> Classified:
        """A backport's source, which is not itself taken for a backport: two copies could each point at the other."""
        change = self.history.change(oid)
        return self._classify(self, change, False).summary(change.message.title)

    def record(self, change: Change, identity: Identity) -> None:
        if change.commit:
            answer = self._answers[change.commit] = identity.summary(change.message.title)
            changed = (path for path, file in change.files.items() if file.new and self.config.is_plan_file(path))
            plans = frozenset([*changed, *(tie.plan for tie in answer.ties)])
            self._activities[change.commit] = Activity(change.commit, answer.kind, plans, change.time, change.parents)
            for key in {key for tie in answer.ties for key in _task_keys(tie.plan, tie.number, tie.subjects)}:
                self._by_task.setdefault(key, []).append(change.commit)

    def may_be_tied_to(self, task: Task, catalog: Catalog) -> Iterator[str]:
        """Every commit read so far that its message could tie to the task, by each way, the cheap ones first."""
        for key in keys_of_task(task):
            yield from self.history.find(key, names_in_message if key in task.names else keys_of_message)
        yield from self.tied_so_far(task)
        for subject in task.subjects:
            for title in self._titles_like(subject):
                yield from () if catalog.has_key(subject_key(title)) else self._by_title[title]

    def was_searched_in_vain(self, task: Task, parents: Sequence[str]) -> bool:
        return self._vain_search is not None and self._vain_search == self._search_key(task, parents)

    def note_vain_search(self, task: Task, parents: Sequence[str]) -> None:
        if self._store and len(self.history.messages()) > _LONG_SEARCH and not self._has_noted:
            self._store.save(self._search_key(task, parents), b"")
            self._has_noted = True

    def _search_key(self, task: Task, parents: Sequence[str]) -> str:
        question = (list(parents), task.plan, keys_of_task(task), self.config.plans.patterns, self.config.log_path)
        return ascii(question).encode().hex()

    def tied_so_far(self, task: Task) -> list[str]:
        return [oid for key in _task_keys(task.plan, task.number, task.subjects) for oid in self._by_task.get(key, ())]

    def classify_log_changes(self, tips: Sequence[str], floor: str | None) -> None:
        if (floor, *tips) not in self._log_searches:
            for oid in reversed(self.history.changing([self.config.log_path], tips, floor=floor)):
                self.of(oid)
            self._log_searches.add((floor, *tips))

    def _titles_like(self, subject: str) -> list[str]:
        if len(messages := self.history.messages()) != self._titled:
            self._by_title, self._resembling, self._titled = {}, {}, len(messages)
            for oid, message in messages.items():
                if oid not in self._pending:
                    self._by_title.setdefault(message.title[:1000], []).append(oid)
            self._titles = list(self._by_title)
        if subject not in self._resembling:
            self._resembling[subject] = [title for title, _ in most_alike(subject, self._titles, NEAR_MISS)]
        return self._resembling[subject]


def _task_keys(plan: str, number: str | None, subjects: Iterable[str]) -> list[str]:
    """Two versions of one task have at least one of these in common."""
    return [f"{name_of(plan)}#{number}", *subjects]

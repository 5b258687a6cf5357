"""What is remembered of a classified commit, and the search for the commits that are worth classifying.

A `Record` is the ledger's memory of one commit. Its `Tie`s link it to its tasks, and outlive the version of the plan
that the commit was made under.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache, lru_cache, partial
from typing import NamedTuple, Protocol

from onplan.base.cache import NO_CACHE, Cache, Key
from onplan.base.paths import name_of
from onplan.catalog.catalog import Catalog, UncommittedPlan
from onplan.catalog.keys import id_key, keys_of_task, subject_key
from onplan.change import Step
from onplan.commit_graph import Branches, History, LoadedCommits
from onplan.config import Config
from onplan.history.likeness import LONGEST_COMPARED, NEAR_MISS, Subjects
from onplan.history.message_keys import keys_of_message, names_in_message
from onplan.log import LogVersions
from onplan.message import Message
from onplan.plan.boxes import BoxList, BoxMark
from onplan.plan.model import Task
from onplan.verdict import Kind, TaskKey

_LONG_SEARCH = 2_000  # commits
_MANY_SUBJECTS = 20


class Tie(NamedTuple):
    """What is remembered of a task, as its plan stood when the commit was made."""

    key: TaskKey
    number: str | None
    title: str
    subjects: tuple[str, ...]  # all that the task planned
    used: tuple[str, ...]  # those that the commit carried out
    box: BoxMark | None = None


class Record(NamedTuple):
    """A stored commit's `Identity`, cut down so that it keeps no plan in memory."""

    oid: str
    kind: Kind
    ties: tuple[Tie, ...] = ()
    undone: tuple[Step, ...] = ()  # what it reverts
    near_title: str | None = None  # its own subject, where that only resembled the planned one
    plans: frozenset[str] = frozenset()  # those that it added or changed, and those of its tasks
    time: int = 0
    first_parent: str | None = None
    followed: tuple[Tie, ...] = ()  # in a squash, the finished tasks whose follow-ups it holds
    applies_suggestions: bool = False

    @property
    def is_work(self) -> bool:
        return self.kind not in ("planning", "merge", "exempt")

    def tasks_in(self, catalog: Catalog) -> list[Task]:
        """Return its tasks, as the catalog has them."""
        tasks = []
        for tie in self.ties:
            tasks += current_tasks(tie, catalog)
        return tasks


class Records(Protocol):
    """The `Ledger`, as seen by the modules that it imports."""

    history: History
    branches: Branches
    config: Config
    logs: LogVersions
    candidates: "CandidateSearch"
    started: UncommittedPlan | None  # the started plan, if that is not committed

    def of(self, oid: str) -> Record:
        """Return a stored commit's record."""

    def at_hand(self, oid: str) -> Record | None:
        """Return a stored commit's record, if that takes no classifying."""

    def latest(self, tips: Sequence[str], most: int) -> Iterator[Record]:
        """Yield the records of the latest commits, oldest first and without merges."""

    def guess_for(self, oid: str) -> Tie | None:
        """Return the open task that an unplanned commit resembled, if any."""

    def paths_of(self, oid: str) -> Collection[str]:
        """Return the paths that a stored commit changes."""

    def is_on_branch(self, oid: str, branch: str) -> bool: ...

    def ties_of_original(self, oid: str) -> tuple[Tie, ...]:
        """Return the tasks that a backport's source carries out."""

    def classify_changes_to(self, path: str, tips: Sequence[str], floor: str | None) -> None:
        """Classify each commit between the floor and the tips that changes a file, so `candidates` has its ties."""

    def catalog_at(self, oid: str) -> Catalog:
        """Return the plans that a commit itself holds."""

    def catalog_for(self, oid: str) -> Catalog:
        """Return the plans that a stored commit was made under."""


def tie_to(task: Task, used: Iterable[str] = ()) -> Tie:
    return Tie(task.key, task.number, task.title, tuple(task.subjects), tuple(used), task.mark)


def is_same_task(old: Tie, task: Task, catalog: Catalog) -> bool:
    """Return True if a task of a later catalog is the old one, though its plan may be amended, renumbered or moved.

    This is the only way to match a task across versions. Keys will not do, since moving a plan changes them.
    """
    if old.box and task.box:
        return any(task.key == later.key for later in _later_box(old.box, old.key.plan, catalog))
    shared_subjects = [subject for subject in old.used or old.subjects if subject in task.subjects]
    if task.plan != old.key.plan and not _was_moved(old, task, catalog, bool(shared_subjects)):
        return False
    is_known_by_subject = old.subjects and task.has_fixed_subjects
    if not is_known_by_subject:
        return task.number == old.number
    if not shared_subjects:
        return False  # rewording its subject opens a task again
    if task.number == old.number:
        return True
    # It was renumbered, unless another task of the plan has both the subject and the old number.
    sharing = catalog.with_subject(shared_subjects[0])
    return not any(other.plan == task.plan and other.number == old.number for other in sharing)


def _later_box(mark: BoxMark, plan: str, catalog: Catalog) -> list[Task]:
    """Return the task of a box, by its words or else by its number, in its own list or in that one archived.

    A new change may take the name of an archived one, and so its old path.
    """
    lists = sorted(catalog.lists_of(mark.spec), key=lambda other: other.path != plan)
    for find in (BoxList.with_its_words, BoxList.with_its_number):
        for other in lists:
            if other.boxes and (box := find(other.boxes, mark)):
                task = other.reading.tasks_by_place.get(box.at + 1)
                return [task] if task else []
    return []


def _was_moved(old: Tie, task: Task, catalog: Catalog, shares_a_subject: bool) -> bool:
    """Return True if the old plan is gone, and the task has its title along with its file name or a subject."""
    if old.key.plan in catalog.plans or task.title != old.title:
        return False
    return name_of(task.plan) == name_of(old.key.plan) or (shares_a_subject and bool(task.title))


@lru_cache(512)  # each commit of a range asks about the same recent commits
def current_tasks(old: Tie, catalog: Catalog) -> list[Task]:
    """Return the task as a later catalog has it: none if it is gone, and more than one only if it was copied."""
    if old.box:
        return _later_box(old.box, old.key.plan, catalog)
    candidates = list(catalog.plan(old.key.plan).tasks)
    for key in [id_key(old.key.id), *map(subject_key, old.subjects)]:
        candidates += catalog.lookup(key)
    by_key = {task.key: task for task in candidates if is_same_task(old, task, catalog)}
    return list(by_key.values())


def _lasting_keys(tie: Tie) -> list[str]:
    """Return keys to file a tie under. Two versions that `is_same_task` matches have at least one in common."""
    if tie.box:
        return [f"{tie.box.spec}#{tie.number}", f"{tie.box.spec} {tie.box.opening}"]
    return [f"{name_of(tie.key.plan)}#{tie.number}", *tie.subjects]


class CandidateSearch:
    """Narrows history down to the commits that could be a task's, without classifying any.

    It must never miss one, so it covers every way in which the classifier ties a commit to a task by its message.
    `pending` holds the commits of a range that are yet to be judged. Each is noted here as it is classified, so their
    titles need no fuzzy comparison. `cache` remembers a long search that found nothing, for the next hook.
    """

    def __init__(self, config: Config, pending: Collection[str] = (), cache: Cache = NO_CACHE) -> None:
        self._config = config
        self._pending = frozenset(pending)
        self._cache = cache
        self._classified_by_task: dict[str, list[str]] = {}
        self._titles = _Titles({}, 0)

    def note_ties(self, oid: str, ties: Iterable[Tie]) -> None:
        """Remember the tasks that the classifier has tied a commit to."""
        for key in set().union(*map(_lasting_keys, ties)):
            self._classified_by_task.setdefault(key, []).append(oid)

    def already_classified(self, task: Task) -> list[str]:
        """Return the commits that the classifier has so far tied to what may be a version of the task."""
        oids = []
        for key in _lasting_keys(tie_to(task)):
            oids += self._classified_by_task.get(key, [])
        return oids

    def by_message(self, task: Task, catalog: Catalog, commits: LoadedCommits) -> Iterator[str]:
        """Yield each commit whose message could tie it to the task, the cheap ways first. One may come twice."""
        for key in keys_of_task(task):
            yield from commits.find(key, names_in_message if key in task.names else keys_of_message)
        yield from self.already_classified(task)
        for subject in task.subjects:
            yield from self._titles_of(commits).near_misses(subject, catalog)

    def is_known_to_find_nothing(self, task: Task, parents: Sequence[str]) -> bool:
        """Return True if an earlier run made this very search, and found no candidate."""
        return self._cache.is_on and bool(self._cache.get(self._question(task, parents)))

    def note_nothing_found(self, task: Task, parents: Sequence[str], searched: LoadedCommits) -> None:
        if len(searched.oids) > _LONG_SEARCH:
            self._cache.put(self._question(task, parents), True)

    def _question(self, task: Task, parents: Sequence[str]) -> Key:
        return "no commit", self._config.blob or "", *parents, ascii((task.plan, keys_of_task(task)))

    def _titles_of(self, commits: LoadedCommits) -> "_Titles":
        if self._titles.commit_count != len(commits.oids):
            by_title: dict[str, list[str]] = {}
            for title, oids in commits.table(_title_of).items():
                if judged := [oid for oid in oids if oid not in self._pending]:
                    by_title[title] = judged
            self._titles = _Titles(by_title, len(commits.oids))
        return self._titles


def _title_of(message: Message) -> list[str]:
    return [message.title[:LONGEST_COMPARED]]


class _Titles:
    """Commits by their titles, for finding near misses of a planned subject."""

    def __init__(self, by_title: dict[str, list[str]], commit_count: int) -> None:
        self.commit_count = commit_count  # how many were loaded when it was made
        self._by_title = by_title
        self._like_any = cache(partial(Subjects(list(by_title)).like, least=NEAR_MISS))
        self._unplanned: dict[Catalog, Subjects] = {}
        self._asked: Counter[int] = Counter()

    def near_misses(self, subject: str, catalog: Catalog) -> list[str]:
        """Return the commits whose title is a near miss of the subject, and is not itself planned in the catalog."""
        oids = []
        for title, _ in self._like_unplanned(subject, catalog):
            if not catalog.plans_subject(title):
                oids += self._by_title[title]
        return oids

    def _like_unplanned(self, subject: str, catalog: Catalog) -> list[tuple[str, float]]:
        """Return at least the unplanned titles that are like the subject.

        To set the planned ones aside takes longer than one comparison with all. It pays where, as in `status`, one
        catalog is asked about many subjects.
        """
        if catalog not in self._unplanned:
            self._asked[id(catalog)] += 1
            if self._asked[id(catalog)] < _MANY_SUBJECTS:
                return self._like_any(subject)
            self._unplanned = {catalog: Subjects([t for t in self._by_title if not catalog.plans_subject(t)])}
            self._asked.clear()
        return self._unplanned[catalog].like(subject, NEAR_MISS)

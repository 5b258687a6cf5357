"""Narrows history down to the commits that could be a task's, without classifying any.

It must never miss one, so it covers every way that the classifier has of tying a commit to a task by its message.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache, partial

from onplan.catalog.catalog import Catalog
from onplan.catalog.keys import keys_of_task
from onplan.change import CacheFile
from onplan.commit_graph import LoadedCommits
from onplan.config import Config
from onplan.history.likeness import LONGEST_COMPARED, NEAR_MISS, Subjects
from onplan.history.message_keys import keys_of_message, names_in_message
from onplan.history.ties import Tie, lasting_keys, tie_to
from onplan.plan.model import Task

_LONG_SEARCH = 2_000  # commits
_MANY_SUBJECTS = 20


class CandidateSearch:
    """Finds a task's candidate commits.

    `pending` holds the commits of a range that are yet to be judged. Each is noted here as it is classified, so their
    titles need no fuzzy comparison. `cache` remembers one long search that found nothing, for the next hook.
    """

    def __init__(self, config: Config, pending: Collection[str] = (), cache: CacheFile | None = None) -> None:
        self._config = config
        self._pending = frozenset(pending)
        self._cache = cache
        self._cached_question = cache.load()[0] if cache else None
        self._classified_by_task: dict[str, list[str]] = {}
        self._titles = _Titles({}, 0)

    def note_ties(self, oid: str, ties: Iterable[Tie]) -> None:
        """Remember the tasks that the classifier has tied a commit to."""
        for key in {key for tie in ties for key in lasting_keys(tie)}:
            self._classified_by_task.setdefault(key, []).append(oid)

    def already_classified(self, task: Task) -> list[str]:
        """Return the commits that the classifier has so far tied to what may be a version of the task."""
        return [oid for key in lasting_keys(tie_to(task)) for oid in self._classified_by_task.get(key, ())]

    def by_message(self, task: Task, catalog: Catalog, commits: LoadedCommits) -> Iterator[str]:
        """Yield each commit whose message could tie it to the task, the cheap ways first. One may come twice."""
        for key in keys_of_task(task):
            yield from commits.find(key, names_in_message if key in task.names else keys_of_message)
        yield from self.already_classified(task)
        for subject in task.subjects:
            yield from self._titles_of(commits).near_misses(subject, catalog)

    def is_known_to_find_nothing(self, task: Task, parents: Sequence[str]) -> bool:
        """Return True if an earlier run made this very search, and found no candidate."""
        return self._cached_question is not None and self._cached_question == self._question(task, parents)

    def note_nothing_found(self, task: Task, parents: Sequence[str], searched: LoadedCommits) -> None:
        """Cache the run's first long search that found no candidate."""
        if self._cache and len(searched.messages) > _LONG_SEARCH:
            self._cache.save(self._question(task, parents), b"")
            self._cache = None

    def _question(self, task: Task, parents: Sequence[str]) -> str:
        question = (list(parents), task.plan, keys_of_task(task), self._config.plans.patterns, self._config.log_path)
        return ascii(question).encode().hex()

    def _titles_of(self, commits: LoadedCommits) -> "_Titles":
        if self._titles.commit_count != len(commits.messages):
            by_title: dict[str, list[str]] = {}
            for oid, message in commits.messages.items():
                if oid not in self._pending:
                    by_title.setdefault(message.title[:LONGEST_COMPARED], []).append(oid)
            self._titles = _Titles(by_title, len(commits.messages))
        return self._titles


class _Titles:
    """Commits by their titles, for finding near misses of a planned subject."""

    def __init__(self, by_title: dict[str, list[str]], commit_count: int) -> None:
        self.commit_count = commit_count  # how many were loaded when it was made
        self._by_title = by_title
        self._all = Subjects(list(by_title))
        self._like_any = cache(partial(self._all.like, least=NEAR_MISS))
        self._unplanned: dict[Catalog, Subjects] = {}
        self._asked: Counter[int] = Counter()

    def near_misses(self, subject: str, catalog: Catalog) -> list[str]:
        """Return the commits whose title is a near miss of the subject, and is not itself planned in the catalog."""
        alike = self._like_unplanned(subject, catalog)
        return [oid for title, _ in alike if not catalog.plans_subject(title) for oid in self._by_title[title]]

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

"""Narrows history down to the commits that could be a task's, without classifying any.

It must never miss one, so it covers every way that the classifier has of tying a commit to a task by its message.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence

from onplan.catalog.catalog import Catalog
from onplan.catalog.keys import keys_of_task
from onplan.change import CacheFile
from onplan.commit_graph import LoadedCommits
from onplan.config import Config
from onplan.history.likeness import LONGEST_COMPARED, NEAR_MISS, most_alike
from onplan.history.message_keys import keys_of_message, names_in_message
from onplan.history.ties import Tie, lasting_keys, tie_to
from onplan.plan.model import Task

_LONG_SEARCH = 2_000  # commits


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
            for title, oids in self._titles_of(commits).resembling(subject):
                is_another_tasks_subject = catalog.plans_subject(title)
                if not is_another_tasks_subject:
                    yield from oids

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
        self._titles = list(by_title)
        self._resembling: dict[str, list[tuple[str, list[str]]]] = {}

    def resembling(self, subject: str) -> list[tuple[str, list[str]]]:
        """Return each title that is a near miss of the subject, with its commits."""
        if subject not in self._resembling:
            alike = most_alike(subject, self._titles, NEAR_MISS)
            self._resembling[subject] = [(title, self._by_title[title]) for title, _ in alike]
        return self._resembling[subject]

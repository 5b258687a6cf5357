"""How much a commit resembles a task: by the letters or the words of its subject, and by the files that it changes.

The logs never count among the files, since every task changes one.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from onplan.base.text import regex
from onplan.catalog.catalog import Catalog
from onplan.change import Change, Tree
from onplan.plan.model import Task
from onplan.scope.scope import Scope

NEAR_MISS = 0.8
LONGEST_COMPARED = 1_000  # characters of a subject
_TYPE_PREFIX = regex(r"^\w{1,12}(?:\([^()]{0,60}\))?!?: ")
_WORD = regex(r"([a-z0-9]{2,})|[^\W\x00-\u2e7f]+|([^\W\x00-\x7f]{2,})")
_COMMON = frozenset(["the", "an", "and", "of", "to", "for", "in", "on", "with"])
_MANY_COMPARED = 1_000  # subjects in one run; to score more takes longer than to import rapidfuzz
_compared = 0


class NearTask(NamedTuple):
    task: Task
    subject: str  # the planned one
    score: float


class Subjects:
    """Some subjects, in which to find those that are like another."""

    def __init__(self, texts: Sequence[str]) -> None:
        self._texts = texts
        self._lowered = [text.lower() for text in texts]

    def like(self, subject: str, least: float, most: int | None = None) -> list[tuple[str, float]]:
        """Return those that are at least that much like the subject, each with its score, the closest first.

        Likeness is twice the longest common subsequence over the two lengths, whatever the letter case.
        """
        subject = subject[:LONGEST_COMPARED].lower()
        places = self._worth_scoring(subject, least, most)
        scores = _likeness(subject, [self._lowered[place] for place in places], least)
        found = [(self._texts[place], score) for place, score in zip(places, scores, strict=True) if score >= least]
        return sorted(found, key=lambda pair: -pair[1])[:most]

    def _worth_scoring(self, subject: str, least: float, most: int | None) -> Sequence[int]:
        """Return the places of all the subjects or, in a run that compares many, of those that rapidfuzz picks."""
        global _compared
        _compared += len(self._lowered)
        if _compared < _MANY_COMPARED:
            return range(len(self._lowered))
        from rapidfuzz import fuzz, process

        cutoff = max(100 * least - 0.01, 0)
        found = process.extract(subject, self._lowered, scorer=fuzz.ratio, limit=most, score_cutoff=cutoff)
        return [place for _, _, place in found]


def nearest_tasks(catalog: Catalog, subject: str, least: float, most: int) -> list[NearTask]:
    """Return the tasks whose planned subjects are most like this one, the closest first."""
    found: list[NearTask] = []
    for planned, score in _subjects_of(catalog).like(subject, least, most):
        found += (NearTask(task, planned, score) for task in catalog.with_subject(planned))
    return found


@lru_cache(2)
def _subjects_of(catalog: Catalog) -> Subjects:
    return Subjects(catalog.subjects)


def _likeness(subject: str, texts: Sequence[str], least: float) -> Iterator[float]:
    """Yield each text's score, or 0 where the lengths alone keep that below the least."""
    places: dict[str, int] = {}
    for n, char in enumerate(subject):
        places[char] = places.get(char, 0) | 1 << n
    every = (1 << len(subject)) - 1
    for text in texts:
        both = len(subject) + len(text)
        if not both or 2 * min(len(subject), len(text)) / both < least:
            yield 0 if both else 1
            continue
        unmatched = every  # Hyyrö's bit-parallel form: a bit is cleared for each character in common
        for its_places in filter(None, map(places.get, text)):
            matches = unmatched & its_places
            unmatched = ((unmatched + matches) | (unmatched - matches)) & every
        yield 2 * (len(subject) - unmatched.bit_count()) / both


def shared_words(one: str, other: str) -> float:
    """Return the share of words that two subjects have in common, from 0 to 1 (Dice's coefficient).

    A `feat(x):` prefix is left out, and CJK text counts in pairs of characters.
    """
    words, others = _words(one), _words(other)
    return 2 * len(words & others) / (len(words) + len(others)) if words and others else 0


@lru_cache(1024)
def _words(text: str) -> set[str]:
    found: set[str] = set()
    for word in _WORD.finditer(_TYPE_PREFIX.sub("", text[:LONGEST_COMPARED].lower())):
        is_unspaced_script = not word.lastindex
        if is_unspaced_script:
            found.update(map("".join, pairwise(word[0])))
        else:
            found.add(word[0].removesuffix("s"))
    return found - _COMMON


def may_touch(change: Change, task: Task) -> bool:
    """Return False if the names alone show that the task lists none of the changed paths.

    It is a quick first cut. A `Scope` gives the answer, but has to look every entry up in the tree.
    """
    if task.listed_names is None or change.has_submodule:  # an entry inside a submodule stands for the submodule
        return True
    return not task.listed_names.isdisjoint(change.names)


def lists_any(task: Task, tree: Tree, paths: Collection[str], catalog: Catalog) -> bool:
    """Return True if the task lists one of the changed paths."""
    return not all(map(catalog.is_log, Scope(task, tree, paths).listed_among(paths)))


def touches(change: Change, task: Task, catalog: Catalog) -> bool:
    """Return True if the change has a path that the task lists."""
    return may_touch(change, task) and lists_any(task, change.before, change.files, catalog)


def covering(
    tasks: Iterable[Task], change: Change, catalog: Catalog, may_count: Callable[[Task], bool] = lambda task: True
) -> list[Task]:
    """Return the first of the tasks that allow all the changed paths between them, or none if a path is left over.

    A task is passed over unless `may_count` is true of it. That may be slow, so it is asked last.
    """
    left = {path for path in change.files if not catalog.is_log(path)}
    if not left:
        return []
    found = []
    tried = set()
    for task in tasks:
        if task.key in tried or not may_touch(change, task):
            continue
        tried.add(task.key)
        scope = Scope(task, change.before, change.files)
        if scope.listed_among(left) and may_count(task):
            found.append(task)
            left = {path for path in left if not scope.allows(path, catalog.index.config)}
        if not left:
            return found
    return []

"""Finds where a report's tests stand in the files. Each runner spells a test's name in its own way."""

from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from onplan.base.paths import leaves_repository, name_of
from onplan.base.text import regex
from onplan.change import Tree
from onplan.prove.junit import TestId
from onplan.review.changed_tests import Test, bare_name
from onplan.review.diffs import FileDiff
from onplan.syntax.code.outline import definition_at

_FILLED_IN = regex(r"%[sdifjop#]|\$\{[^}]*\}|\$[\w.]+")  # for each row of a table, in a JavaScript test's title
_AFTER_A_NAME = regex(r"[\[(/]")
_BETWEEN_NAMES = regex(r"::| > ")


class Place(NamedTuple):
    """A test, as the parser found it in one version of a changed file."""

    diff: FileDiff
    test: Test


class Places:
    """The tests of the changed files, at one end of the range."""

    def __init__(self, places: Iterable[Place], is_new: bool) -> None:
        self.all = list(places)
        self._is_new = is_new
        self._by_name: dict[str, list[Place]] = {}
        for place in self.all:
            self._by_name.setdefault(bare_name(place.test), []).append(place)
        self._patterns = [(_FILLED_IN.split(name), name) for name in self._by_name if _FILLED_IN.search(name)]
        self.of = cache(self._likeliest)

    def namesakes(self, test: TestId) -> list[Place]:
        """Return every place that the report may mean."""
        last = test.name.rpartition(" > ")[2]
        names = [test.name, last, _AFTER_A_NAME.split(test.name, 1)[0], *_BETWEEN_NAMES.split(test.name)[::-1]]
        names += test.suites[::-1]  # node makes a suite of a test that has tests inside it
        exact = (self._by_name[name] for name in names if name in self._by_name)
        by_pattern = (self._by_name[name] for texts, name in self._patterns if _has_in_turn(last, texts))
        by_ending = (places for name, places in self._by_name.items() if test.name.endswith(f" {name}"))
        return next(exact, None) or next(by_pattern, None) or next(by_ending, [])

    def _likeliest(self, test: TestId) -> Place | None:
        said = " ".join((*test.suites, test.group, test.name))
        places = self.namesakes(test)
        if len(places) > 1:
            scores = [sum(word in said for word in self._words_around(place)) for place in places]
            best = max(scores)
            places = [place for place, score in zip(places, scores, strict=True) if score == best]
        return places[min(test.namesakes_before, len(places) - 1)] if places else None

    def _words_around(self, place: Place) -> Iterator[str]:
        """Yield the names of the test's file, and of the classes, modules and suites that it stands in."""
        diff = place.diff
        path, lines = (diff.path, diff.new) if self._is_new else (diff.old_path, diff.old)
        yield name_of(path).partition(".")[0]
        if tree := diff.new_tree if self._is_new else diff.old_tree:
            at = place.test.lines.start
            yield from definition_at(tree, lines[at], at).split(" > ")


def has_a_fixed_name(place: Place) -> bool:
    """Return True if a report must have the test's name as the file has it."""
    name = bare_name(place.test)
    opening = place.test.text.partition(name)[0]
    is_titled = opening.endswith(("'", '"', "`")) or not opening.rstrip().endswith("(")
    return is_titled and name in place.test.text and not _FILLED_IN.search(name) and "\\" not in name


def _has_in_turn(title: str, texts: list[str]) -> bool:
    position = 0
    for text in texts:
        position = title.find(text, position)
        if position < 0:
            return False
        position += len(text)
    return title.startswith(texts[0]) and title.endswith(texts[-1])


def file_of(test: TestId, stated: str, tree: Tree) -> str | None:
    """Return the file of a test that has no known place, if the report names it as a path or as a Python module."""
    dotted = (test.group or test.name).split(".")
    modules = ("/".join(dotted[:end]) + ".py" for end in range(len(dotted), 0, -1))
    for path in filter(None, (stated, test.group, test.name, *modules)):
        if not leaves_repository(path) and (entry := tree.entry(path)) and entry.is_file:
            return path
    return None

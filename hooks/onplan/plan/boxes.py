"""The check boxes of a spec's task list, and how one is known again once the list is edited or archived."""

from collections.abc import Iterator
from typing import NamedTuple

from onplan.base.text import regex
from onplan.syntax.markdown import BOX, Document

FILE_NAME = "tasks.md"
_NUMBERED = regex(r"(?:\*\*|~~)?((?:[A-Z]{1,3}-?)?\d{1,4}[a-z]?(?:\.\d{1,4}[a-z]?){0,4})[.:)]?(?:\*\*)?(?:\s+|$)")
_WORD = regex(r"[^\W_]+")
_OPENING_WORDS = 3


class Box(NamedTuple):
    """One box. Its text runs from the line `at` up to the line `end`."""

    at: int
    end: int
    number: str | None
    title: str
    words: str  # its title, less its case and its punctuation
    is_starred: bool  # it or its group is written `[ ]*`
    is_group: bool  # the boxes after it go on from its number


class BoxMark(NamedTuple):
    """What a box is known by in another version of its list."""

    spec: str
    number: str | None
    words: str
    words_of_all: frozenset[str]  # in its own version

    @property
    def opening(self) -> str:
        return opening_of(self.words)


class BoxList:
    """All the boxes of one version of a list. `spec` is its name, and `live_path` its place until it is archived."""

    def __init__(self, boxes: list[Box], spec: str, live_path: str) -> None:
        self.spec = spec
        self.live_path = live_path
        self.boxes = boxes
        self._words = frozenset(box.words for box in self.boxes)
        self._by_number: dict[str | None, list[Box]] = {}
        self._by_words: dict[str, list[Box]] = {}
        self._by_opening: dict[str, list[Box]] = {}
        self._by_both: dict[tuple[str | None, str], Box] = {}
        for box in self.boxes:
            self._by_number.setdefault(box.number, []).append(box)
            self._by_words.setdefault(box.words, []).append(box)
            self._by_opening.setdefault(opening_of(box.words), []).append(box)
            self._by_both.setdefault((box.number, box.words), box)

    def mark_of(self, box: Box) -> BoxMark:
        return BoxMark(self.spec, box.number, box.words, self._words)

    def with_its_words(self, mark: BoxMark) -> Box | None:
        """Return the box that has the same words, or those with more after them. Among several, the number tells."""
        if same := self._by_both.get((mark.number, mark.words)):
            return same
        if mark.words in self._by_words:
            return self._by_words[mark.words][0]
        with_its_number = self._by_number.get(mark.number, []) if mark.number else []
        for box in (*with_its_number, *self._by_opening.get(mark.opening, [])):
            if box.words.startswith(mark.words + " ") and box.words not in mark.words_of_all:
                return box
        return None

    def with_its_number(self, mark: BoxMark) -> Box | None:
        """Return the box that has the same number, unless that is an old neighbour which has only moved up."""
        boxes = self._by_number.get(mark.number, ()) if mark.number else ()
        return next((box for box in boxes if box.words not in mark.words_of_all), None)

    def find(self, mark: BoxMark) -> Box | None:
        return self.with_its_words(mark) or self.with_its_number(mark)


def opening_of(words: str) -> str:
    return " ".join(words.split(" ", _OPENING_WORDS)[:_OPENING_WORDS])


def boxes_in(document: Document) -> Iterator[Box]:
    lines = document.lines
    found = [(at, box) for at in document.whole.mentions("]") if (box := BOX.match(lines[at]))]
    numbers = [_NUMBERED.match(lines[at], box.end()) for at, box in found]
    following = _following_numbers([number and number[1] for number in numbers])
    starred_group = ""
    for index, (at, box) in enumerate(found):
        numbered = numbers[index]
        number = numbered[1] if numbered else None
        title = lines[at][(numbered or box).end() :].strip()
        is_group = bool(number) and following[index].startswith(f"{number}.")
        is_starred = bool(box["star"]) or bool(starred_group and number and number.startswith(starred_group))
        if is_group and box["star"]:
            starred_group = f"{number}."
        next_box = found[index + 1][0] if index + 1 < len(found) else len(lines)
        end = document.end_of_part(at, None, next_box)
        yield Box(at, end, number, title, " ".join(_WORD.findall(title.lower())), is_starred, is_group)


def _following_numbers(numbers: list[str | None]) -> list[str]:
    """Return, for each box, the number of the next one that has any."""
    following = [""] * len(numbers)
    for index in range(len(numbers) - 2, -1, -1):
        following[index] = numbers[index + 1] or following[index + 1]
    return following

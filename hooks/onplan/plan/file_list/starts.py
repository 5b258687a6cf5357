"""Finds the headings and labels that start a list. `titles` says what their words mean."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from onplan.base.text import regex, squeeze
from onplan.plan.file_list.titles import FILE_WORDS, Title, read_standard_title, read_title
from onplan.plan.items import Item, items_mentioning
from onplan.syntax.markdown import Document, Section

# A label ends in a colon, or is a whole line in bold. For words that are known in advance, a bare line will do too.
LABEL = regex(r"[*_]{0,2}([^*:：`|]{1,80}?)(?:[*_]{0,2} ?[:：][*_]{0,2}|[*_]{2}$)")
_LABEL_OR_BARE_LINE = regex(r"[*_]{0,2}([^*:：`]{1,100}?)(?:[*_]{0,2} ?[:：][*_]{0,2}|[*_]{0,2}$)")
_AFFECTED = regex(r"(?i)(?:\d{1,2}\. )?files? (?:affected|scope|in scope)(?: ?\([^()]{0,80}\))?")
_CHANGE_LABEL = regex(r"(?m)^\W{0,8}(?:create|modify|delete)\W{0,2}:")


class ListStart(NamedTuple):
    """The heading or label that a list stands under."""

    item: Item
    rest: str = ""  # the text after the label on its own line, which is the first entry
    title: Title = "list"


def titles_of(item: Item) -> Iterator[ListStart]:
    """Yield the heading, or each label on the item's first line, that is a title of files in whatever words."""
    text = item.opening[:4000]
    heading = item.heading if item.kind == "heading" else None
    if heading and heading.level > 1 and (title := read_title(text.rstrip(":："))):
        yield ListStart(item, title=title)
    elif not text.startswith("|"):
        for part in text.split(" | "):  # as in "Commit: yes | Files: `a.py`"
            label = LABEL.match(part)
            # A lower-case `file:` is a key in a sketch of data, where it names what to read.
            if label and label[1] != "file" and (title := read_title(label[1])):
                yield ListStart(item, part[label.end() :].strip(), title)


@lru_cache(1)  # several dialects look at a plan before one takes it
def find_file_lists(section: Section) -> list[ListStart]:
    """Return the lists that have a standard title, such as `Files`. Only these are a sign of a task."""
    return [
        ListStart(item, rest, title)
        for item, words, rest in _labels(section, FILE_WORDS)
        if (title := read_standard_title(words))
    ]


def find_affected_lists(section: Section) -> list[ListStart]:
    """Return the lists titled `Files Affected` or `Files Scope`, which are the sign of the dialect of that name."""
    return find_lists(section, _AFFECTED, "affected", "scope")


def find_lists(section: Section, title: re.Pattern[str], *words: str) -> list[ListStart]:
    """Return the lists with a title of a dialect's own, which holds one of the lower-case words.

    A list item is such a title only if it is in bold. Otherwise it is an entry of the list above.
    """
    return [
        ListStart(item, rest)
        for item, label, rest in _labels(section, words)
        if (item.kind != "list item" or item.opening.startswith(("**", "__"))) and title.fullmatch(label)
    ]


def _labels(section: Section, words: tuple[str, ...]) -> Iterator[tuple[Item, str, str]]:
    """Yield each item that mentions one of the words and may be a label, with that label and the text after it."""
    for item in items_mentioning(section, *words):
        if label := _label_and_rest(item.opening):
            yield item, *label


@lru_cache(1024)  # several dialects look at a line, in each version of its plan
def _label_and_rest(text: str) -> tuple[str, str] | None:
    label = _LABEL_OR_BARE_LINE.match(text)
    return (squeeze(label[1]), text[label.end() :].strip()) if label else None


def has_change_labels(document: Document) -> bool:
    """Return True if the document has entries such as `Modify: a.py`."""
    return "modify" in document.lowered and bool(_CHANGE_LABEL.search(document.lowered))

"""Small jobs on text: matching it, comparing it, and making it safe to print."""

import re
from collections.abc import Iterable, Sequence
from typing import Any, cast


class _LazyPattern:
    def __init__(self, source: str) -> None:
        self._source = source

    def __getattr__(self, name: str) -> Any:
        value = getattr(re.compile(self._source), name)
        setattr(self, name, value)
        return value


def regex(source: str) -> re.Pattern[str]:
    """A pattern compiled at first use, so that a run pays only for the patterns it needs."""
    return cast("re.Pattern[str]", _LazyPattern(source))


_DIGITS = regex(r"(\d{1,18})")


def canonical(text: str) -> str:
    """One spelling for text that looks the same: composed accents, plain spaces, nothing of zero width."""
    if text.isascii():
        return text
    import unicodedata

    for space in "\xa0\u202f\u3000":
        text = text.replace(space, " ")
    return unicodedata.normalize("NFC", text.replace("\u200b", "").replace("\ufeff", ""))


def squeeze(text: str) -> str:
    return " ".join(text.split())


def printable(text: str) -> str:
    """One line with no control character, and no `##[`, which GitHub's runner obeys anywhere in a line."""
    if not text.isprintable():
        text = "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)
    return text.replace("##[", "##\\[")


def quoted(word: str) -> str:
    """For a command that someone is to run."""
    import shlex

    return shlex.quote(word)


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"


def natural_order(text: str) -> list[str]:
    """A sort key that puts task 2 before task 10."""
    return [part.zfill(18) if part.isdigit() else part for part in _DIGITS.split(text)]


def did_you_mean(word: str, known: Iterable[str], cutoff: float = 0.6) -> str:
    """A hint to append to a message; empty when nothing is near."""
    from rapidfuzz import fuzz, process

    found = process.extractOne(word, list(known), scorer=fuzz.ratio, score_cutoff=cutoff * 100)
    return f" (did you mean {found[0]}?)" if found else ""


def first_few(names: Sequence[str], most: int = 5) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if names[most:] else "")

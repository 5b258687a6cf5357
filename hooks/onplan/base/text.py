"""Small jobs on text: matching it, comparing it, and making it safe to print."""

import re
from collections.abc import Iterable, Sequence
from typing import Any, cast


class _LazyPattern:
    """Stands in for a compiled pattern, and compiles it when one of its methods is first asked for."""

    def __init__(self, source: str) -> None:
        self._source = source

    def __getattr__(self, name: str) -> Any:
        value = getattr(re.compile(self._source), name)
        setattr(self, name, value)
        return value


def regex(source: str) -> re.Pattern[str]:
    """Return a pattern that is compiled at first use, so that a run pays only for the patterns it needs."""
    return cast("re.Pattern[str]", _LazyPattern(source))


_DIGITS = regex(r"(\d{1,18})")


def canonical(text: str) -> str:
    """Return one spelling for texts that look the same: composed accents, plain spaces, nothing of zero width."""
    if text.isascii():
        return text
    import unicodedata

    for space in "\xa0\u202f\u3000":
        text = text.replace(space, " ")
    return unicodedata.normalize("NFC", text.replace("\u200b", "").replace("\ufeff", ""))


def squeeze(text: str) -> str:
    """Return the text with each run of white space as one space, and none at its ends."""
    return " ".join(text.split())


def printable(text: str) -> str:
    """Return the text as one line that is safe to print.

    Control characters are escaped, and so is `##[`, which GitHub's runner obeys anywhere in a line.
    """
    if not text.isprintable():
        text = "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)
    return text.replace("##[", "##\\[")


def quoted(word: str) -> str:
    """Return the word quoted for a shell, to print in a command that someone is to run."""
    import shlex

    return shlex.quote(word)


def counted(number: int, noun: str) -> str:
    """Return the number with its noun: "1 file", "2 files"."""
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"


def natural_order(text: str) -> list[str]:
    """Return a sort key that puts task 2 before task 10."""
    return [part.zfill(18) if part.isdigit() else part for part in _DIGITS.split(text)]


def did_you_mean(word: str, known: Iterable[str], cutoff: float = 0.6) -> str:
    """Return " (did you mean X?)" to append to a message, or the empty string if no known word is near."""
    found = nearest(word, known, cutoff)
    return f" (did you mean {found}?)" if found else ""


def nearest(text: str, known: Iterable[str], cutoff: float) -> str | None:
    """Return the known text that is most like this one, if their likeness, from 0 to 1, reaches the cutoff."""
    from rapidfuzz import fuzz, process

    found = process.extractOne(text, list(known), scorer=fuzz.ratio, score_cutoff=cutoff * 100)
    return found[0] if found else None


def first_few(names: Sequence[str], most: int = 5) -> str:
    """Return the first names joined by commas, with "and N more" for the rest."""
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if names[most:] else "")

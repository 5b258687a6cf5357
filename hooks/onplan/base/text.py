"""Small jobs on text: matching it, comparing it, and making it safe to print."""

import re
from collections.abc import Callable, Iterable, Sequence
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
# What a CI system obeys anywhere in a line of its log. Each match ends with the one character to escape.
# Each choice starts with a fixed character, which makes the search several times as quick.
_CI_MARKER = regex(
    r"""(?x)
    \#\# [A-Za-z]* \[  # `##[` for GitHub and Azure Pipelines, `##vso[` and `##teamcity[`
    | : (?: (?<=section_start:) | (?<=section_end:) )  # GitLab
    | : (?<=fold:|time:) (?=start:|end:)  # Travis CI, which does not ask for `travis_` before it
    """
)
# And at a line's start: `::` for GitHub, Gitea and Forgejo, and Buildkite's headings.
_CI_MARKER_AT_START = regex(r"\s*:(?=:)|(?=(?:---|\+\+\+|~~~|\^\^\^)\s).")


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
    """Return the text as one line that is safe to print, on a terminal and in a CI log."""
    return defused(visible(text))


def visible(text: str) -> str:
    """Return the text as one line, with an escape for each character that cannot be printed."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def defused(text: str, escape: Callable[[str], str] = "\\{}".format) -> str:
    """Return a line with nothing left that a CI system would take for a command.

    One character of each marker is escaped: with a backslash, or as `escape` says for a format that has its own way.
    """
    if start := _CI_MARKER_AT_START.match(text):
        text = start[0][:-1] + escape(start[0][-1]) + text[start.end() :]
    return _CI_MARKER.sub(lambda marker: marker[0][:-1] + escape(marker[0][-1]), text)


def lines_of(text: str) -> list[str]:
    """Return the lines of a text, which need not end its last."""
    return text.removesuffix("\n").split("\n") if text else []


def line_at(text: str, position: int) -> int:
    """Return the number of the line that has the character at that position."""
    return text.count("\n", 0, position) + 1


def shown(text: str) -> str:
    """Return a plan's or a file's text for a message: its start, on one line, in quotes."""
    line, mark = text.replace("\n", "\\n"), "`" if '"' in text else '"'
    return f"{mark}{line[:120]}{'...' if line[120:] else ''}{mark}"


def shortened(text: str, most: int) -> str:
    """Return at most so many characters of the text, with a sign if it is cut."""
    return text if len(text) <= most else f"{text[:most]}... [{len(text) - most} more]"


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

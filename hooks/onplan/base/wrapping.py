"""Breaks a line at its spaces, so that it fits the terminal."""

import re
import shutil
import unicodedata
from collections.abc import Iterable

from onplan.base.text import defused

_NARROWEST, _WIDEST = 40, 100  # for help
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")
_COLOUR_OFF = "\x1b[0m"
_MARGIN_AND_LABEL = re.compile(r" *(?:- |(?:onplan )?\w+: )?")
# Stand-ins for a space at which no line may break, and for a backtick that opens nothing. Printable text has neither.
_GLUE, _PLAIN_BACKTICK = "\0", "\1"


def wrapped(paragraph: str, hanging: int = 0) -> str:
    """Return a paragraph of help in lines that fit, all but the first indented by `hanging` spaces."""
    width = min(max(shutil.get_terminal_size().columns - 2, _NARROWEST), _WIDEST)
    return wrap_line(re.sub(r"\s*\n\s*", " ", paragraph), width, hanging)


def wrap_line(line: str, width: int, hanging: int | None = None, keep: Iterable[str] = ()) -> str:
    """Return the line as lines of at most `width` columns, all but the first indented by `hanging` spaces.

    By default they hang below the text that follows the line's margin and any label, such as "- " or "next: ".
    A word, a span in backticks and each text in `keep` stay whole even if they are too long, so they can be copied.
    """
    if columns_of(line) <= width:
        return line
    if hanging is None:
        hanging = _start_of_text(line)
    lines = []
    current = ""
    for gap, word in re.findall(r"( *)([^ ]+)", _glued(line, keep)):
        word = word.replace(_GLUE, " ").replace(_PLAIN_BACKTICK, "`")
        used = columns_of(current)
        # A break gains nothing before the column at which the next line would start.
        if not current or used + len(gap) <= hanging or used + columns_of(gap + word) <= width:
            current += gap + word
            continue
        colour = _colour_at_end(current)  # a pager forgets it at each new line
        lines.append(current + (_COLOUR_OFF if colour else ""))
        current = " " * hanging + colour + _safe_at_start(word)
    return "\n".join([*lines, current])


def columns_of(text: str) -> int:
    """Return how many columns the text takes on a terminal: none for a colour code, and two for a wide character."""
    text = _COLOUR_CODE.sub("", text)
    if text.isascii():
        return len(text)
    wide = sum(unicodedata.east_asian_width(char) in ("W", "F") for char in text)
    accents = sum(bool(unicodedata.combining(char)) for char in text)
    return len(text) + wide - accents


def _start_of_text(line: str) -> int:
    lead = _MARGIN_AND_LABEL.match(_COLOUR_CODE.sub("", line))
    return lead.end() if lead else 0


def _glued(line: str, keep: Iterable[str]) -> str:
    """Return the line with glue for each space that is in backticks, or in a text to keep."""
    for text in sorted(keep, key=len, reverse=True):
        line = line.replace(text, text.replace(" ", _GLUE).replace("`", _PLAIN_BACKTICK))
    # With a backtick left over, nobody knows which ones are pairs. So all from the first to the last stays whole.
    span = "`.*`" if line.count("`") % 2 else "`[^`]*`"
    return re.sub(span, lambda code: code[0].replace(" ", _GLUE), line)


def _colour_at_end(text: str) -> str:
    """Return the colour code that is still in force at the end of the text, or the empty string."""
    codes = _COLOUR_CODE.findall(text)
    return codes[-1] if codes and codes[-1] != _COLOUR_OFF else ""


def _safe_at_start(word: str) -> str:
    """Return the word as it may start a line. A CI system obeys some markers, such as `::`, only there."""
    colour = _COLOUR_CODE.match(word)
    start = colour.end() if colour else 0
    return word[:start] + defused(word[start:] + " ").removesuffix(" ")  # `---` is a marker only before a space

"""Turning bytes into text, and text into something safe to print."""

import codecs
import re
from collections.abc import Iterable
from typing import Any, cast


class _LazyPattern:
    def __init__(self, source: str) -> None:
        self._source = source

    def __getattr__(self, name: str) -> Any:
        value = getattr(re.compile(self._source), name)
        setattr(self, name, value)
        return value


def regex(source: str) -> re.Pattern[str]:
    """A pattern compiled at first use. Compiling them all at import would cost more than a whole check."""
    return cast("re.Pattern[str]", _LazyPattern(source))


_DIGITS = regex(r"(\d{1,18})")
UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)


def decode_exactly(data: bytes) -> tuple[str, str]:
    """The text, with its byte order mark and line ends as they are, and the encoding that writes it back."""
    for mark, encoding in _BYTE_ORDER_MARKS:
        if data.startswith(mark):
            return data.decode(encoding, "replace"), encoding
    if b"\0" in data[:2]:
        encoding = "utf-16-le" if data[0] else "utf-16-be"
        return data.decode(encoding, "replace"), encoding
    try:
        return data.decode(), "utf-8"
    except UnicodeDecodeError:
        return data.decode("cp1252", "replace"), "cp1252"


def decode(data: bytes) -> str:
    """UTF-8, UTF-16 or Windows-1252 text, with plain line feeds."""
    text = decode_exactly(data)[0].lstrip("\ufeff").rstrip("\x1a")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def from_git(data: bytes) -> str:
    """A path or ref name. Bytes that are not UTF-8 survive the way back."""
    return data.decode("utf-8", "surrogateescape")


def to_git(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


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

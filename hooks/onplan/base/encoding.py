"""Turning bytes into text, and back."""

import codecs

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

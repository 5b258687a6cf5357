"""Turning bytes into text, and back. No other module looks at an encoding or a byte order mark.

`json.detect_encoding` tells UTF-8 from UTF-16, with a mark or without. ARCHITECTURE.md says why it was chosen.
"""

import codecs
import re

from onplan.base.errors import OnplanError


def _register_stray_bytes_as(encoding: str) -> None:
    """Register the error handler `onplan-ENCODING`, which reads undecodable bytes in that encoding."""

    def read(error: UnicodeError) -> tuple[str, int]:
        assert isinstance(error, UnicodeDecodeError)
        return error.object[error.start : error.end].decode(encoding, "replace"), error.end

    codecs.register_error(f"onplan-{encoding}", read)


_register_stray_bytes_as("cp1252")
_register_stray_bytes_as("latin-1")


def _detect_encoding(data: bytes) -> str:
    """Return the name of the Unicode encoding that the data's first bytes point to."""
    if data[:4].isascii() and b"\0" not in data[:4]:  # as nearly every file starts, which spares the import
        return "utf-8"
    import json

    return json.detect_encoding(data)


def decode(data: bytes) -> str:
    """Return a file's text, with every line end as a line feed.

    It may have been saved as UTF-8, UTF-16 or Windows-1252, or have been added to in a second encoding.
    """
    text = data.decode(_detect_encoding(data), "onplan-cp1252").lstrip("\ufeff").rstrip("\x1a")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def encoding_of(data: bytes) -> str:
    """Return the name of the encoding that `decode` reads the data in, as an editor would show it."""
    name = _detect_encoding(data)
    if name == "utf-8" and has_stray_bytes(data):
        return "Windows-1252 or the like"
    return name.upper().replace("-SIG", " with a byte order mark")


def line_ends_of(data: bytes) -> list[str]:
    """Return the end of each line that has one, as it is saved."""
    return re.findall(r"\r\n?|\n", data.decode(_detect_encoding(data), "onplan-cp1252"))


def has_stray_bytes(data: bytes) -> bool:
    """Return True if the data is not UTF-8."""
    return not data.isascii() and len(data.decode(errors="ignore").encode()) < len(data)


def has_nul(data: bytes) -> bool:
    """Return True if the text has a NUL character, as a binary file does. The NUL bytes of UTF-16 are none."""
    return b"\0" in data and (_detect_encoding(data) == "utf-8" or "\0" in decode(data))


def decode_message(data: bytes, encoding: str | None = None) -> str:
    """Return a commit message as git reads it: in its stated encoding, else UTF-8 with stray bytes as Latin-1."""
    try:
        return data.decode(encoding or "utf-8", "onplan-latin-1")
    except (LookupError, ValueError):  # git stores any name as the encoding
        return decode_message(data)


def for_git(data: bytes) -> bytes:
    """Return a patch, manifest or message file as UTF-8, in case it was saved as UTF-16. Other bytes stay."""
    encoding = _detect_encoding(data)
    return to_git(data.decode(encoding, "surrogateescape" if encoding.startswith("utf-8") else "replace"))


def from_git(data: bytes) -> str:
    """Return git's bytes, such as a path or a ref, as text. `to_git` restores even those that are not UTF-8."""
    return data.decode("utf-8", "surrogateescape")


def to_git(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def insert_text(data: bytes, line: int, text: str, column: int = 0, replacing: int | None = 0) -> bytes:
    """Return the file with text put in at a line and column, in the file's own encoding and line ends.

    Both count from 0. The text takes the place of `replacing` characters, or with None of the rest of the line and its
    end. Every other byte stays as it is.
    """
    encoding = _detect_encoding(data).removesuffix("-sig")
    if encoding in ("utf-16", "utf-32"):  # these two would write a mark of their own
        encoding += "-le" if data.startswith(b"\xff") else "-be"
    errors = "surrogateescape" if encoding == "utf-8" else "surrogatepass"
    try:
        whole = data.decode(encoding, errors)
    except UnicodeDecodeError:
        raise OnplanError(f"the file is not whole {encoding} text, so nothing can be added to it safely") from None
    ends = list(re.finditer(r"\r\n?|\n", whole))
    starts = [len(whole) - len(whole.lstrip("\ufeff")), *(found.end() for found in ends)]
    at = starts[line] + column if line < len(starts) else len(whole.rstrip("\x1a"))
    end = at + replacing if replacing is not None else next(iter(starts[line + 1 :]), len(whole))
    if line >= len(starts):  # the file's last line has no line end yet
        text = "\n" + text
    text = text.replace("\n", ends[0][0] if ends else "\n")
    if encoding == "utf-8" and _is_windows_1252(data):
        text = from_git(text.encode("cp1252", "xmlcharrefreplace"))
    return (whole[:at] + text + whole[end:]).encode(encoding, errors)


def with_text(data: bytes, text: str) -> bytes:
    """Return the file with another text, in its own encoding and line ends."""
    return insert_text(data, 0, text, replacing=len(data))


def _is_windows_1252(data: bytes) -> bool:
    """Return True if there are bytes beyond ASCII, and none of them is UTF-8."""
    return not data.isascii() and data.decode(errors="ignore").isascii()


def appended(data: bytes, text: str) -> bytes:
    """Return the file with whole lines added at its end."""
    lines = decode(data).split("\n")
    return insert_text(data, len(lines) - (not lines[-1]), text)

"""Finds a plan's text in a file, with the allowance that formatters need."""

from collections.abc import Iterator

from onplan.base import limits
from onplan.checks.formatting import essence, with_imports_as_in
from onplan.plan.contract import CheckKind

_MARGINS = ("", "  ", "    ", "\t", " " * 8)  # a plan may show a method without the indentation of its class


def stands_in(code: str, place: CheckKind, text: str, path: str) -> bool:
    """Return True if a file's text starts with the code, ends with it, is it or has it within, as `place` says."""
    whole = essence(with_imports_as_in(text, code), path, is_fragment=True)
    parts = tuple(_essences(code, path))
    if place == "start":
        return whole.startswith(parts)
    if place == "end":
        return whole.endswith(parts)
    return whole in parts if place == "whole" else any(part in whole for part in parts)


def occurrences(wanted: str, text: str, path: str, must_be_exact: bool) -> int:
    """Return how often a file's text has the wanted text, as it is written or as a formatter may have laid it out.

    With `must_be_exact`, one too many matters. Then a text with a space or a comma at one end is taken as written,
    since the allowance would find it in more places.
    """
    as_written = text.count(wanted)
    if len(text) > limits.EDITED_FILE_BYTES or (must_be_exact and wanted != wanted.strip(" \t,")):
        return as_written
    # An essence has one NUL between tokens. With two, each of two neighbouring matches has its own.
    whole = essence(with_imports_as_in(text, wanted), path, is_fragment=True).replace("\0", "\0\0")
    parts = ("\0" + part[1:-1].replace("\0", "\0\0") + "\0" for part in _essences(wanted, path) if part.strip("\0"))
    return max(as_written, sum(map(whole.count, set(parts))))


def _essences(code: str, path: str) -> Iterator[str]:
    return (essence(margin + code.replace("\n", "\n" + margin), path, is_fragment=True) for margin in _MARGINS)


def lines_of(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n") if text else []


def line_at(text: str, position: int) -> int:
    """Return the number of the line that has the character at that position."""
    return text.count("\n", 0, position) + 1


def shown(text: str) -> str:
    """Return a plan's or a file's text for a message: its start, on one line, in quotes."""
    line, mark = text.replace("\n", "\\n"), "`" if '"' in text else '"'
    return f"{mark}{line[:120]}{'...' if line[120:] else ''}{mark}"

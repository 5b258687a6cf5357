"""The terminal's size, and the line that shows how long work is going. That line is wiped at the end."""

import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TextIO, TypeVar

from onplan.base import signals
from onplan.base.text import printable

_QUIET_SECONDS = 0.7  # from the start of the run
_SECONDS_BETWEEN = 0.1
_LONG_RANGE = 200  # commits, whose count is shown from the first
_USUAL_SCREEN = os.terminal_size((80, 24))
_Item = TypeVar("_Item")

_start = time.monotonic()
_width = 0  # of the line on the terminal
_between_counts = ""  # what the line says when a count has ended but the work goes on


def screen_size(terminal: TextIO) -> os.terminal_size:
    """Return the terminal's size: as COLUMNS and LINES give it, else as the terminal does, else 80 by 24."""
    try:
        size = os.get_terminal_size(terminal.fileno())
    except (OSError, ValueError):  # on Windows, NUL passes for a terminal
        size = _USUAL_SCREEN
    columns = _number_in("COLUMNS") or size.columns or _USUAL_SCREEN.columns
    lines = _number_in("LINES") or size.lines or _USUAL_SCREEN.lines
    return os.terminal_size((columns, lines))


def _number_in(variable: str) -> int:
    """Return the variable's value, or 0 if that is not a size."""
    value = os.environ.get(variable, "")
    return int(value) if value.isdecimal() and len(value) < 6 else 0


def _show(text: str) -> None:
    global _width
    if sys.stderr.isatty() and (text or _width):
        line = printable(text)[: screen_size(sys.stderr).columns - 1]
        print(f"\r{line:<{_width}}", end="" if line else "\r", file=sys.stderr, flush=True)
        _width = len(line)


@contextmanager
def status_line() -> Iterator[Callable[[str], None]]:
    """Yield a function that shows a line in place of the last."""
    mark = object()
    signals.at_signal(mark, lambda: _show(""))
    try:
        yield _show
    finally:
        signals.forget(mark)
        _show(_between_counts if time.monotonic() >= _start + _QUIET_SECONDS or _width else "")


@contextmanager
def working(doing: str) -> Iterator[None]:
    """Show what is being done between the counts of a long job, some of whose steps cannot be counted."""
    global _between_counts
    with status_line():
        _between_counts = f"{doing}..."
        try:
            yield
        finally:
            _between_counts = ""


def counting(doing: str, items: Iterable[_Item], total: int, at_once: bool = False) -> Iterator[_Item]:
    """Pass the items on, and count them on the terminal once the run has taken a while."""
    due = _start + (0 if at_once else _QUIET_SECONDS)
    if total < 2 or not sys.stderr.isatty():
        yield from items
        return
    with status_line() as show:
        for done, item in enumerate(items):
            if time.monotonic() >= due:
                show(f"{doing}: {done} of {total}")
                due = time.monotonic() + _SECONDS_BETWEEN
            yield item


def checking_commits(judged: Iterable[_Item], total: int) -> Iterator[_Item]:
    return counting("Checking commits", judged, total, at_once=total >= _LONG_RANGE)

"""The line that shows how long work is going. Only a terminal gets it, and it is wiped at the end."""

import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from onplan.base import signals
from onplan.base.text import printable

_QUIET_SECONDS = 0.7  # from the start of the run
_SECONDS_BETWEEN = 0.1
_LONG_RANGE = 200  # commits, whose count is shown from the first
_USUAL_COLUMNS = 80
_Item = TypeVar("_Item")

_start = time.monotonic()
_width = 0  # of the line on the terminal


def _show(text: str) -> None:
    global _width
    if sys.stderr.isatty() and (text or _width):
        columns = os.get_terminal_size(sys.stderr.fileno()).columns or _USUAL_COLUMNS
        line = printable(text)[: columns - 1]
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
        _show("")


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

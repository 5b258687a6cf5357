"""The terminal: what commands print, in colour or not, and the progress line."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TextIO, TypeVar

from onplan.base import signals
from onplan.base.text import printable
from onplan.report.formats.text import render
from onplan.verdict import Report

_LONG_RANGE = 200
_PROGRESS_STEP = 25
_USUAL_COLUMNS = 80
_VIRTUAL_TERMINAL_PROCESSING = 4
_Item = TypeVar("_Item")


def say(*lines: str) -> None:
    """Print the lines, with control characters escaped."""
    print(*map(printable, lines), sep="\n", flush=True)


def has_colour(stream: TextIO) -> bool:
    """Return True if output to the stream should be coloured."""
    if os.environ.get("NO_COLOR"):
        return False
    is_terminal = stream.isatty() and os.environ.get("TERM") != "dumb" and _turn_on_escapes(stream)
    return is_terminal or bool(os.environ.get("FORCE_COLOR"))


def _turn_on_escapes(terminal: TextIO) -> bool:
    """Have the terminal obey colour codes, and return whether it does. A Windows console must be asked to."""
    if sys.platform == "win32":
        import ctypes
        import msvcrt

        console, mode = ctypes.c_void_p(msvcrt.get_osfhandle(terminal.fileno())), ctypes.c_ulong()
        kernel = ctypes.windll.kernel32
        is_console = kernel.GetConsoleMode(console, ctypes.byref(mode))  # NUL passes for a terminal too
        return bool(is_console and kernel.SetConsoleMode(console, mode.value | _VIRTUAL_TERMINAL_PROCESSING))
    return True


def print_report(report: Report, stream: TextIO) -> int:
    """Print the report as text, and return its exit code."""
    stream.write(render(report, has_colour(stream)))
    stream.flush()
    return report.exit_code


@contextmanager
def status_line() -> Iterator[Callable[[str], None]]:
    """Yield a function that shows a line of progress in place of the last. Only a terminal gets it, and it is wiped."""
    width = 0

    def show(text: str) -> None:
        nonlocal width
        if sys.stderr.isatty() and (text or width):
            columns = os.get_terminal_size(sys.stderr.fileno()).columns or _USUAL_COLUMNS
            line = printable(text)[: columns - 1]
            print(f"\r{line:<{width}}", end="" if line else "\r", file=sys.stderr, flush=True)
            width = len(line)

    signals.at_signal(show, lambda: show(""))
    try:
        yield show
    finally:
        signals.forget(show)
        show("")


def progress(verdicts: Iterator[_Item], total: int) -> Iterator[_Item]:
    """Pass the verdicts on, and count them on the terminal if the range is long."""
    with status_line() as show:
        for done, verdict in enumerate(verdicts):
            if total >= _LONG_RANGE and done % _PROGRESS_STEP == 0:
                show(f"Checking commits: {done} of {total}")
            yield verdict

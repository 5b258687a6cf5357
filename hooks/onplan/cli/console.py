"""The terminal: what commands print, in colour or not."""

import os
import sys
from typing import TextIO

from onplan.base.text import printable
from onplan.report.formats.text import render
from onplan.verdict import Report

_VIRTUAL_TERMINAL_PROCESSING = 4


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

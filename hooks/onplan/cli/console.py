"""The terminal: whether what commands print is coloured, wrapped and paged."""

import os
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, TextIO

from onplan.base.progress import screen_size
from onplan.cli import display
from onplan.report.painter import Painter

if TYPE_CHECKING:
    from onplan.verdict import Report

_VIRTUAL_TERMINAL_PROCESSING = 4


def painter_for(stream: TextIO) -> Painter:
    """Return the painter for text that goes to the stream. Only on a terminal does it wrap."""
    return Painter(_has_colour(stream), screen_size(stream).columns if stream.isatty() else None)


def say(*lines: str, stream: TextIO | None = None, keep: Sequence[str] = ()) -> None:
    """Print the lines, with control characters escaped. An indented line is there to be copied, so it never wraps.

    `keep` has the paths that the lines may name, which are not to be broken at a space.
    """
    stream = stream or sys.stdout
    paint = painter_for(stream)
    shown = (line if line.startswith(" ") else paint.wrap(line, keep=keep) for line in map(paint, lines))
    print(*shown, sep="\n", file=stream, flush=True)


def page(text: str) -> None:
    """Print the text, through git's pager if someone is at the terminal and the text is taller than the screen."""
    if _may_page() and _is_taller_than_screen(text):
        from onplan.cli.pager import show_in_pager  # most output does without it

        if show_in_pager(text):
            return
    sys.stdout.write(text)


def _may_page() -> bool:
    if not display.may_page or not sys.stdout.isatty() or os.environ.get("TERM") == "dumb":
        return False
    # A team's own hook or CI job may run any command on a terminal, and must not wait there for a key.
    is_run_by_git = "GIT_PREFIX" in os.environ
    return not is_run_by_git and not os.environ.get("CI")


def _is_taller_than_screen(text: str) -> bool:
    """Return True if the text and the shell's next prompt do not fit. A line that is too wide takes several rows."""
    from onplan.base.wrapping import columns_of  # piped output does without it

    screen = screen_size(sys.stdout)
    rows = sum(1 + max(columns_of(line) - 1, 0) // screen.columns for line in text.splitlines())
    return rows >= screen.lines


def _has_colour(stream: TextIO) -> bool:
    """Return True if output to the stream should be coloured. An option wins over the environment."""
    if display.colour == "never" or (display.colour == "auto" and os.environ.get("NO_COLOR")):
        return False
    is_terminal = stream.isatty() and os.environ.get("TERM") != "dumb" and _turn_on_escapes(stream)
    return is_terminal or display.colour == "always" or bool(os.environ.get("FORCE_COLOR"))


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


def print_report(report: "Report", stream: TextIO) -> int:
    """Print the report as text, with no pager, and return its exit code."""
    from onplan.report.formats.text import render  # help and errors do without the config's modules

    stream.write(render(report, painter_for(stream)))
    stream.flush()
    return report.exit_code

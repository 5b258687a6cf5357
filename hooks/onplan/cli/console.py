"""The terminal: what commands print, in colour or not, and the progress line."""

import os
import sys
from collections.abc import Iterator
from typing import TextIO, TypeVar

from onplan.base.text import printable
from onplan.report.formats.text import render
from onplan.verdict import Report

_LONG_RANGE = 200
_PROGRESS_STEP = 25
_Item = TypeVar("_Item")


def say(*lines: str) -> None:
    """Print the lines, with control characters escaped."""
    print(*map(printable, lines), sep="\n", flush=True)


def has_colour(stream: TextIO) -> bool:
    """Return True if output to the stream should be coloured."""
    if os.environ.get("NO_COLOR"):
        return False
    return bool(os.environ.get("FORCE_COLOR")) or (stream.isatty() and os.environ.get("TERM") != "dumb")


def print_report(report: Report, stream: TextIO) -> int:
    """Print the report as text, and return its exit code."""
    stream.write(render(report, has_colour(stream)))
    stream.flush()
    return report.exit_code


def progress(verdicts: Iterator[_Item], total: int) -> Iterator[_Item]:
    """Pass the verdicts on. For a long range on a terminal, count them on one line, which is wiped at the end."""
    if total < _LONG_RANGE or not sys.stderr.isatty():
        yield from verdicts
        return
    line = ""
    try:
        for done, verdict in enumerate(verdicts):
            if done % _PROGRESS_STEP == 0:
                line = f"Checking commits: {done} of {total}"
                print("\r" + line, end="", file=sys.stderr, flush=True)
            yield verdict
    finally:
        print("\r" + " " * len(line) + "\r", end="", file=sys.stderr, flush=True)

"""The terminal: where commands run, what they print, and the progress bar."""

import os
import sys
from collections.abc import Iterable, Iterator
from typing import TextIO

from onplan.base.errors import OnplanError
from onplan.base.text import printable
from onplan.report.formats import text
from onplan.verdict import Report, Verdict

_LONG_RANGE = 200


def enter(folders: Iterable[str]) -> None:
    for folder in folders:
        try:
            os.chdir(folder or ".")
        except OSError as error:
            raise OnplanError(f"cannot enter {folder}: {error.strerror}") from None


def say(*lines: str) -> None:
    print(*map(printable, lines), sep="\n", flush=True)


def has_colour(stream: TextIO) -> bool:
    if os.environ.get("NO_COLOR"):
        return False
    return bool(os.environ.get("FORCE_COLOR")) or (stream.isatty() and os.environ.get("TERM") != "dumb")


def print_report(report: Report, stream: TextIO) -> int:
    stream.write(text.render(report, has_colour(stream)))
    stream.flush()
    return report.exit_code


def progress(verdicts: Iterator[Verdict], total: int) -> Iterable[Verdict]:
    if total < _LONG_RANGE or not sys.stderr.isatty():
        return verdicts
    from rich.console import Console
    from rich.progress import track

    return track(verdicts, "Checking commits", total, console=Console(stderr=True), transient=True)

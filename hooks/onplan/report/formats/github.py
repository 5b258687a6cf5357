"""GitHub Actions annotations, followed by the text report, since GitHub shows only the first ten of each kind."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from onplan.base.text import printable, visible
from onplan.report.formats import text
from onplan.report.formats.wording import in_full, place
from onplan.verdict import Report

if TYPE_CHECKING:
    from onplan.review.model import Note

_COMMANDS = {"error": "error", "warning": "warning", "waived": "notice"}
_IN_DATA = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_A_PROPERTY = _IN_DATA | str.maketrans({":": "%3A", ",": "%2C"})


def render(report: Report) -> str:
    lines = []
    for verdict, finding in report.findings:
        path, line = place(finding)
        message = in_full(verdict, finding, report.unit)
        lines.append(_annotation(_COMMANDS[finding.severity], path, line, finding.rule, message))
    return "".join(lines) + text.render(report)


def notices(notes: "Iterable[Note]") -> str:
    """Return a review's notes, each at its line of the new file."""
    lines = []
    for note in notes:
        message = visible(f"[{note.kind}] {note.message}")
        lines.append(_annotation("notice", note.path, note.new_line or note.line or 1, note.kind, message))
    return "".join(lines)


def warning(message: str) -> str:
    return f"::warning title=onplan::{_data(message)}\n"


def _annotation(command: str, path: str, line: int, kind: str, message: str) -> str:
    return f"::{command} file={_property(path)},line={line},title={_property('onplan ' + kind)}::{_data(message)}\n"


def _data(value: str) -> str:
    """Return the value escaped as the message of a workflow command."""
    return printable(value.translate(_IN_DATA))


def _property(value: str) -> str:
    """Return the value escaped as a property of a workflow command."""
    return printable(value.translate(_IN_A_PROPERTY))

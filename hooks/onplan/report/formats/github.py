"""GitHub Actions annotations, followed by the text report, since GitHub shows only the first ten of each kind."""

from typing import TYPE_CHECKING

from onplan.base.text import printable, visible
from onplan.config import CONFIG_PATH
from onplan.report.formats import text
from onplan.report.formats.wording import in_full, place
from onplan.verdict import Report

if TYPE_CHECKING:
    from onplan.review.model import Review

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


def notices(review: "Review") -> str:
    """Return a review's notes, each at its line of the new file. A failing test is among the job's errors already."""
    notes = [(note.path, note.new_line or note.line, str(note.kind), note.message) for note in review.notes]
    for note in review.proof.notes if review.proof else ():
        if note.kind != "test-failing":
            notes.append((note.path or CONFIG_PATH, note.line, note.kind, note.message))
    return "".join(
        _annotation("notice", path, line or 1, kind, visible(f"[{kind}] {message}"))
        for path, line, kind, message in notes
    )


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

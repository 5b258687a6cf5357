"""GitHub Actions annotations, followed by the text report, since GitHub shows only the first ten of each kind."""

from onplan.base.text import printable
from onplan.report.formats import text
from onplan.report.formats.wording import in_full, place
from onplan.verdict import Report

_COMMANDS = {"error": "error", "warning": "warning", "waived": "notice"}
_IN_DATA = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_A_PROPERTY = _IN_DATA | str.maketrans({":": "%3A", ",": "%2C"})


def render(report: Report) -> str:
    lines = []
    for verdict, finding in report.findings:
        path, line = place(finding)
        properties = f"file={_property(path)},line={line},title={_property('onplan ' + finding.rule)}"
        lines.append(f"::{_COMMANDS[finding.severity]} {properties}::{_data(in_full(verdict, finding, report.unit))}\n")
    return "".join(lines) + text.render(report)


def _data(value: str) -> str:
    """Return the value escaped as the message of a workflow command."""
    return printable(value.translate(_IN_DATA))


def _property(value: str) -> str:
    """Return the value escaped as a property of a workflow command."""
    return printable(value.translate(_IN_A_PROPERTY))

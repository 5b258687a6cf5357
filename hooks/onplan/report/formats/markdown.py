"""Markdown, for a step summary or a pull request comment."""

from collections.abc import Iterable, Iterator, Sequence

from onplan.base.text import printable, regex
from onplan.report.formats.wording import for_review, heading_of, outcome, plan_place
from onplan.verdict import Report, Unit, Verdict

_ESCAPES = str.maketrans({char: "\\" + char for char in "\\`*_[]|~#!$@:"} | {"<": "&lt;", ">": "&gt;", "&": "&amp;"})
# GitHub looks for mentions and issues after it has resolved escapes, so a space of no width has to part these.
_REFERENCE = regex(r"(?i)@(?=\w)|#(?=\d)|\bGH-(?=\d)")


def escape(text: str) -> str:
    """Return the text escaped so that it makes no markup, link or mention."""
    escaped = printable(text).translate(_ESCAPES).replace("www.", "www\\.")
    return _REFERENCE.sub(r"\g<0>&#8203;", escaped)


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> Iterator[str]:
    """Yield the lines of a table and a blank one. The rows are escaped; the header is not."""
    yield f"| {' | '.join(header)} |"
    yield "|---" * len(header) + "|"
    yield from (f"| {' | '.join(map(escape, row))} |" for row in rows)
    yield ""


def render(report: Report) -> str:
    lines = [f"## onplan: {escape(outcome(report))}", ""]
    if report.notes:
        lines += [*(f"- {escape(note)}" for note in report.notes), ""]
    for verdict in report.verdicts:
        if verdict.findings:
            lines += _verdict(verdict, report.unit)
    for title, entries in for_review(report).items():
        lines += [f"### {title}", "", *(f"- {escape(entry)}" for entry in entries), ""]
    if report.last_words:
        lines += [escape(report.last_words), ""]
    return "\n".join(lines)


def _verdict(verdict: Verdict, unit: Unit) -> Iterator[str]:
    yield from (f"### {escape(heading_of(verdict, unit))}", "")
    rows = (
        (f.severity, f.rule, f.message, plan_place(f), f"Waived: {f.waiver}" if f.waiver else f.help)
        for f in verdict.findings
    )
    yield from table(("Severity", "Rule", "Finding", "Plan", "Next step"), rows)
    if any(finding.rule == "diff-stat" for finding in verdict.findings):
        stat = ((*row[:3], "yes" if row.agrees else "no") for row in verdict.stat)
        yield from table(("Path", "Planned", "Actual", "Agrees"), stat)

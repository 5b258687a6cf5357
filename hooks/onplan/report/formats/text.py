"""Text for a terminal or a log. Every line starts with words of ours, so no subject or path can pose as a command."""

from collections.abc import Iterator, Sequence

from onplan.base.text import counted, first_few, printable
from onplan.report.formats.wording import for_review, heading_of, outcome, plan_place
from onplan.verdict import Finding, Report, Unit, Verdict, where_to_read

_STYLES = {"error": "1;31", "warning": "1;33", "waived": "1;36", "ok": "1;32", "bold": "1", "dim": "2"}
_STYLES |= {"added": "32", "removed": "31"}
_AGREEING_ROWS = 20


class Painter:
    """`paint(text, style)` returns the text safe to print, and coloured if colour is on."""

    def __init__(self, colour: bool) -> None:
        self._colour = colour

    def __call__(self, text: str, style: str) -> str:
        text = printable(text)
        return f"\x1b[{_STYLES[style]}m{text}\x1b[0m" if self._colour else text


def render(report: Report, colour: bool = False) -> str:
    paint = Painter(colour)
    lines = [f"onplan: {printable(note)}" for note in report.notes]
    for verdict in report.verdicts:
        if verdict.findings and not verdict.is_ordinary:
            lines += _verdict(verdict, report.unit, paint)
    if ordinary := [verdict for verdict in report.verdicts if verdict.is_ordinary]:
        lines.append(f"onplan: {paint('warning [subject]', 'warning')} {printable(_in_short(ordinary))}")
        if report.unit in ("staged", "worktree") and len(report.verdicts) == 1:
            return "\n".join(lines) + "\n"
    for title, entries in for_review(report).items():
        lines += [paint(f"{title}:", "bold"), *(f"  {printable(entry)}" for entry in entries)]
    lines.append(_closing_line(report, paint))
    if report.last_words:
        lines.append(f"onplan: {printable(report.last_words)}")
    return "\n".join(lines) + "\n"


def _closing_line(report: Report, paint: Painter) -> str:
    """Return the outcome and, after a refusal, where to read about the rule. One that could not run refused nothing."""
    line = f"onplan: {paint(outcome(report), 'ok' if report.ok else 'error')}"
    errors = [f for verdict, f in report.findings if f.severity == "error" and f.rule not in verdict.unchecked]
    pointer = where_to_read(errors)
    return f"{line}. {pointer}" if pointer else line


def _in_short(unplanned: list[Verdict]) -> str:
    """Return one line for all the unplanned commits. Most commits in most histories have no plan."""
    first = unplanned[0]
    if first.commit:
        commits = [(verdict.commit or "")[:10] for verdict in unplanned]
        return f"no task plans {counted(len(commits), 'commit')}: {first_few(commits, 3)}"
    return f"no task is named; at a guess, it is {first.tasks[0].id}" if first.tasks else "no task plans this commit"


def _verdict(verdict: Verdict, unit: Unit, paint: Painter) -> Iterator[str]:
    """Yield a verdict's heading and findings, and its table of line counts if those are at fault."""
    yield f"onplan: {paint(heading_of(verdict, unit), 'bold')}"
    for finding in verdict.findings:
        yield from finding_lines(finding, paint)
    if any(finding.rule == "diff-stat" for finding in verdict.findings):
        is_short = len(verdict.stat) <= _AGREEING_ROWS
        rows = [row for row in verdict.stat if is_short or not row.agrees]
        table = aligned([("path", "planned", "actual"), *(row[:3] for row in rows)])
        yield paint(f"  |   {table[0]}", "dim")
        for row, line in zip(rows, table[1:], strict=True):
            yield f"  |   {line}" if row.agrees else f"  | {paint('x ' + line, 'error')}"
    yield ""


def finding_lines(finding: Finding, paint: Painter) -> Iterator[str]:
    yield f"  {paint(f'{finding.severity} [{finding.rule}]', finding.severity)} {printable(finding.message)}"
    yield from (f"    | {printable(line.expandtabs(4))}" for line in finding.detail)
    if finding.plan:
        yield f"    {paint('plan:', 'dim')} {printable(plan_place(finding))}"
    yield f"    {paint('why:' if finding.waiver else 'next:', 'dim')} {printable(finding.waiver or finding.help)}"


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    """Return each row as a line, padded so that the columns line up."""
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [min(max(map(len, column)), 70) for column in zip(*cells, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in cells]

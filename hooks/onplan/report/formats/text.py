"""Text for a terminal or a log. Every line starts with words of ours, so no subject or path can pose as a command."""

from collections.abc import Iterator

from onplan.base.text import counted, first_few, printable
from onplan.report.formats.wording import for_review, heading_of, outcome, plan_place
from onplan.report.painter import PLAIN, Painter
from onplan.verdict import Finding, Report, Unit, Verdict, where_to_read

_AGREEING_ROWS = 20
_BELOW_A_LABEL = len("    next: ")


def render(report: Report, paint: Painter = PLAIN) -> str:
    lines = [paint.wrap(f"onplan: {printable(note)}") for note in report.notes]
    for verdict in report.verdicts:
        if verdict.findings and not verdict.is_ordinary:
            lines += _verdict(verdict, report.unit, paint)
    if ordinary := [verdict for verdict in report.verdicts if verdict.is_ordinary]:
        lines.append(paint.wrap(f"onplan: {paint('warning [subject]', 'warning')} {printable(_in_short(ordinary))}"))
        if report.unit in ("staged", "worktree") and len(report.verdicts) == 1:
            return "\n".join(lines) + "\n"
    plans = [path for verdict in report.verdicts for path in (*verdict.changed_plans, *verdict.beside_plans)]
    with_spaces = {path for path in plans if " " in path}
    for title, entries in for_review(report).items():
        lines.append(paint(f"{title}:", "bold"))
        lines += (paint.wrap(f"  {printable(entry)}", hanging=4, keep=with_spaces) for entry in entries)
    lines.append(paint.wrap(_closing_line(report, paint)))
    if report.last_words:
        lines.append(paint.wrap(f"onplan: {printable(report.last_words)}"))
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
    plan = verdict.subject if unit == "plan" else None
    yield paint.wrap(f"onplan: {paint(heading_of(verdict, unit), 'bold')}", keep=[plan])
    for finding in verdict.findings:
        yield from finding_lines(finding, paint)
    if any(finding.rule == "diff-stat" for finding in verdict.findings):
        is_short = len(verdict.stat) <= _AGREEING_ROWS
        rows = [row for row in verdict.stat if is_short or not row.agrees]
        table = PLAIN.table([("path", "planned", "actual"), *(row[:3] for row in rows)])
        yield paint(f"  |   {table[0]}", "dim")
        for row, line in zip(rows, table[1:], strict=True):
            yield f"  |   {line}" if row.agrees else f"  | {paint('x ' + line, 'error')}"
    yield ""


def finding_lines(finding: Finding, paint: Painter) -> Iterator[str]:
    """Yield a finding's message, the lines that it quotes, its place in the plan and its next step."""
    paths = (finding.path, finding.plan)
    label = paint(f"{finding.severity} [{finding.rule}]", finding.severity)
    yield paint.wrap(f"  {label} {printable(finding.message)}", hanging=_BELOW_A_LABEL, keep=paths)
    yield from (f"    | {printable(line.expandtabs(4))}" for line in finding.detail)
    if finding.plan:
        yield f"    {paint('plan:', 'dim')} {printable(plan_place(finding))}"
    label = paint("why:" if finding.waiver else "next:", "dim")
    yield paint.wrap(f"    {label} {printable(finding.waiver or finding.help)}", keep=paths)

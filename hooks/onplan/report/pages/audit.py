"""The page of `onplan audit --html`."""

import time
from collections.abc import Iterable, Sequence

from onplan.audit import Audit, departures
from onplan.base.text import counted
from onplan.report.audit import coverage, headline, sections, suggestion_yaml
from onplan.report.pages.frame import escape, page
from onplan.verdict import Verdict

_DAY = 86_400
_MOST_BARS = 40
_SERIES = ("kept", "departed", "unplanned")
_MOST_ROWS = 200


def render(audit: Audit, name: str) -> str:
    """Return the whole page. `name` is the repository's."""
    cards = [
        f"<section><h2>{title}</h2>{_table(rows[:_MOST_ROWS])}</section>"
        for title, rows in sections(audit).items()
        if rows
    ]
    if suggestion := suggestion_yaml(audit):
        lines = "\n".join(map(escape, suggestion.rstrip().split("\n")))
        cards.append(f"<section><h2>Config that would quiet the noise</h2><pre>{lines}</pre></section>")
    rules = "".join(f"<option>{rule}</option>" for rule, _ in audit.by_rule.most_common())
    outcomes = "".join(f"<option>{series}</option>" for series in _SERIES)
    body = f"""\
<p class="lead">{escape(headline(audit))} {escape(coverage(audit))}</p>
<p class="dim">{escape("; ".join([counted(len(audit.verdicts), "commit") + " under plans", *audit.notes]))}</p>
<section><h2>Adherence over time</h2>{_chart(audit)}</section>
<div class="cards">{"".join(cards)}</div>
<section><h2>Commits</h2>
<p class="filters"><input id="search" type="search" placeholder="Subject, task or path" aria-label="Search">
<select id="outcome" aria-label="Outcome"><option value="">any outcome</option>{outcomes}</select>
<select id="rule" aria-label="Rule"><option value="">any rule</option>{rules}</select>
<span id="count" class="dim"></span></p>
<table id="commits"><thead><tr><th>Date</th><th>Commit</th><th>Subject</th><th>Task</th><th>Outcome</th></tr></thead>
<tbody>{"".join(map(_row, reversed(audit.verdicts)))}</tbody></table></section>
"""
    return page("audit", f"onplan audit: {name}", body)


def _row(verdict: Verdict) -> str:
    """Return the commit's row in the table, with its findings folded under its subject."""
    outcome = _outcome(verdict)
    rules = dict.fromkeys(finding.rule for finding in departures(verdict))
    findings = ""
    for finding in verdict.findings[:_MOST_ROWS]:
        waived = f" (waived: {finding.waiver})" if finding.waiver else ""
        findings += f"<li><b>{finding.rule}</b> {escape(finding.message + waived)}</li>"
    rows = sorted(verdict.stat, key=lambda row: row.agrees)[:_MOST_ROWS]
    stat = _table(((*row[:3], "" if row.agrees else "differs") for row in rows), ("Path", "Planned", "Actual", ""))
    subject = escape(verdict.subject[:300])
    if findings or rows:
        subject = f"<details><summary>{subject}</summary><ul>{findings}</ul>{stat if rows else ''}</details>"
    broken = ", ".join(rules) if outcome == "departed" else ""
    task = escape(verdict.tasks[0].id) if verdict.tasks else f'<span class="dim">{verdict.kind}</span>'
    return (
        f'<tr data-outcome="{outcome}" data-rules="{" ".join(rules)}"><td>{_date(verdict.time)}</td>'
        f"<td><code>{(verdict.commit or '')[:8]}</code></td><td>{subject}</td><td>{task}</td>"
        f'<td><span class="tag {outcome}">{outcome}</span> {broken}</td></tr>\n'
    )


def _chart(audit: Audit) -> str:
    """Return a bar chart in SVG of the work commits over time, stacked by outcome."""
    work = [verdict for verdict in audit.verdicts if verdict.tasks or verdict.kind == "unplanned"]
    if not work:
        return '<p class="dim">No work commit in this range.</p>'
    first = min(verdict.time for verdict in work) // _DAY
    last = max(verdict.time for verdict in work) // _DAY
    days = (last - first) // _MOST_BARS + 1
    bars = [dict.fromkeys(_SERIES, 0) for _ in range((last - first) // days + 1)]
    for verdict in work:
        bars[(verdict.time // _DAY - first) // days][_outcome(verdict)] += 1
    tallest = max(sum(bar.values()) for bar in bars)
    step = min(960 / len(bars), 120)
    shapes = [f'<text x="32" y="18" text-anchor="end">{tallest}</text><text x="32" y="150" text-anchor="end">0</text>']
    for n, bar in enumerate(bars):
        x, y = 40 + n * step, 150.0
        date = _date((first + n * days) * _DAY)
        tip = f"<title>{date}: {', '.join(f'{count} {series}' for series, count in bar.items())}</title>"
        for series, count in bar.items():
            height = 140 * count / tallest
            y -= height
            box = f'x="{x:.1f}" y="{y:.1f}" width="{step * 0.8:.1f}" height="{height:.1f}"'
            shapes.append(f'<rect class="{series}" {box}>{tip}</rect>')
        if n % (len(bars) // 8 + 1) == 0:
            shapes.append(f'<text x="{x:.1f}" y="168">{date}</text>')
    legend = " ".join(f'<span class="tag {series}">{series}</span>' for series in _SERIES)
    svg = f'<svg viewBox="0 0 1040 175" role="img" aria-label="Work commits over time">{"".join(shapes)}</svg>'
    return f'{svg}<p>{legend} <span class="dim">work commits, {counted(days, "day")} a bar</span></p>'


def _date(seconds: int) -> str:
    return time.strftime("%Y-%m-%d", time.gmtime(seconds))


def _outcome(verdict: Verdict) -> str:
    if verdict.kind == "unplanned":
        return "unplanned"
    return "departed" if departures(verdict) else "kept"


def _table(rows: Iterable[Sequence[str]], header: Sequence[str] = ()) -> str:
    lines = ["".join(f"<th>{title}</th>" for title in header)] if header else []
    for row in rows:
        lines.append("".join(f"<td>{escape(cell)}</td>" for cell in row))
    return "<table>" + "".join(f"<tr>{line}</tr>" for line in lines) + "</table>"

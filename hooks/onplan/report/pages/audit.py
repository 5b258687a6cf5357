"""The page of `onplan audit --html`."""

from collections.abc import Iterable, Sequence

from onplan.audit import Audit, departures
from onplan.base.text import counted, first_few, shortened
from onplan.report.audit import coverage, headline, notes, sections, suggestion_yaml
from onplan.report.pages.frame import day_of, escape, page
from onplan.verdict import Verdict

_DAY = 86_400
_MOST_BARS = 40
_SERIES = ("kept", "departed", "unplanned")
_FILTERS = {
    "refused": "refused by this repository's config",
    "kept": "kept: a task's, and breaks no rule",
    "departed": "departed: a task's, and strict would refuse it",
    "unplanned": "unplanned: work of no task",
    "other": "other: planning, merges and the like",
}
_SEVERITIES = ("error", "warning", "waived")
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
    commits = "".join(_row(verdict, audit.is_refused(verdict)) for verdict in reversed(audit.verdicts))
    rules = "".join(f"<option>{rule}</option>" for rule, _ in audit.by_rule.most_common())
    outcomes = "".join(f'<option value="{value}">{words}</option>' for value, words in _FILTERS.items())
    body = f"""\
<p class="lead">{escape(headline(audit))} {escape(coverage(audit))}</p>
<p class="dim">{escape("; ".join([counted(len(audit.verdicts), "commit") + " under plans", *notes(audit)]))}</p>
<section><h2>Adherence over time</h2>{_chart(audit)}</section>
<div class="cards">{"".join(cards)}</div>
<section><h2>Commits</h2>
<p class="filters"><input id="search" type="search" placeholder="Id, subject, task or path" aria-label="Search">
<select id="outcome" aria-label="Outcome"><option value="">any outcome</option>{outcomes}</select>
<select id="rule" aria-label="Rule"><option value="">any rule</option>{rules}</select>
<span id="count" class="dim"></span></p>
<table id="commits"><thead><tr><th>Date</th><th>Commit</th><th>Subject</th><th>Task</th><th>Outcome</th></tr></thead>
<tbody>{commits}</tbody></table></section>
"""
    return page("audit", f"onplan audit: {name}", body)


def _row(verdict: Verdict, is_refused: bool) -> str:
    """Return the commit's row in the table, with its findings folded under its subject."""
    outcome = _outcome(verdict)
    rules = dict.fromkeys(finding.rule for finding in departures(verdict))
    findings = ""
    for finding in sorted(verdict.findings, key=lambda found: _SEVERITIES.index(found.severity))[:_MOST_ROWS]:
        waived = f" (waived: {finding.waiver})" if finding.waiver else ""
        findings += f'<li><span class="tag {finding.severity}">{finding.severity}</span> <b>{finding.rule}</b> '
        findings += f"{escape(finding.message + waived)}</li>"
    rows = sorted(verdict.stat, key=lambda row: row.agrees)[:_MOST_ROWS]
    stat = _table(((*row[:3], "" if row.agrees else "differs") for row in rows), ("Path", "Planned", "Actual", ""))
    subject = escape(shortened(verdict.subject, 300))
    if findings or rows:
        subject = f"<details><summary>{subject}</summary><ul>{findings}</ul>{stat if rows else ''}</details>"
    refusal = '<span class="tag error">refused</span> ' if is_refused else ""
    ids = [task.id for task in verdict.tasks]
    task = escape(first_few(ids, 3)) if ids else f'<span class="dim">{verdict.kind}</span>'
    return (
        f'<tr data-id="{verdict.commit}" data-outcomes="{outcome}{" refused" * is_refused}" '
        f'data-rules="{" ".join(rules)}"><td>{day_of(verdict.time)}</td>'
        f"<td><code>{(verdict.commit or '')[:8]}</code></td><td>{subject}</td><td>{task}</td>"
        f'<td><span class="tag {outcome}">{outcome}</span> {refusal}{", ".join(rules)}</td></tr>\n'
    )


def _chart(audit: Audit) -> str:
    """Return a bar chart of the work commits over time, stacked by outcome."""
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
    columns = ""
    for n, bar in enumerate(bars):
        tip = f"{day_of((first + n * days) * _DAY)}: {', '.join(f'{count} {series}' for series, count in bar.items())}"
        parts = (
            f'<div class="{series}" style="height: {100 * count / tallest:.1f}%"></div>'
            for series, count in bar.items()
        )
        columns += f'<div title="{tip}">{"".join(parts)}</div>'
    legend = " ".join(f'<span class="tag {series}">{series}</span>' for series in _SERIES)
    chart = f'<div class="chart" role="img" aria-label="Work commits over time">{columns}</div>'
    dates = f'<p class="dates dim"><span>{day_of(first * _DAY)}</span><span>{day_of(last * _DAY)}</span></p>'
    scale = f"work commits, by strict; {counted(days, 'day')} a bar, and {tallest} in the tallest"
    return f'{chart}{dates}<p>{legend} <span class="dim">{scale}</span></p>'


def _outcome(verdict: Verdict) -> str:
    if not verdict.tasks:
        return "unplanned" if verdict.kind == "unplanned" else "other"
    return "departed" if departures(verdict) else "kept"


def _table(rows: Iterable[Sequence[str]], header: Sequence[str] = ()) -> str:
    lines = ["".join(f"<th>{title}</th>" for title in header)] if header else []
    for row in rows:
        lines.append("".join(f"<td>{escape(cell)}</td>" for cell in row))
    return "<table>" + "".join(f"<tr>{line}</tr>" for line in lines) + "</table>"

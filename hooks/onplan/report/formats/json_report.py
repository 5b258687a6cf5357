"""The JSON of `check`, `ci` and `lint`. Keys may be added, never removed."""

import json

from onplan.base.text import defused
from onplan.verdict import Finding, Report, Verdict

_FINDING_KEYS = (
    "rule",
    "severity",
    "path",
    "line",
    "plan",
    "plan_line",
    "message",
    "help",
    "waiver",
    "detail",
    "companion",
)


def render(report: Report) -> str:
    commits = [verdict_data(verdict) for verdict in report.verdicts]
    proof = {"proof": report.proof} if report.proof else {}
    return dumps({"version": 1, "ok": report.ok, "notes": report.notes, "commits": commits, **proof})


def dumps(data: object) -> str:
    """Return the data as one line of JSON that is safe to print in a CI log."""
    return defused(json.dumps(data), lambda char: f"\\u{ord(char):04x}") + "\n"


def finding_data(finding: Finding) -> dict[str, object]:
    return {key: getattr(finding, key) for key in _FINDING_KEYS}


def waiver_data(commit: str | None, finding: Finding) -> dict[str, object]:
    return {"commit": commit, "rule": finding.rule, "path": finding.path, "reason": finding.waiver}


def verdict_data(verdict: Verdict) -> dict[str, object]:
    tasks = [task._asdict() for task in verdict.tasks]
    return {
        "commit": verdict.commit,
        "subject": verdict.subject,
        "kind": verdict.kind,
        "ok": verdict.ok,
        "task": tasks[0] if tasks else None,
        "tasks": tasks,
        "guessed": verdict.is_guess,
        "findings": list(map(finding_data, verdict.findings)),
        "stat": [row._asdict() for row in verdict.stat],
        "changed_plans": verdict.changed_plans,
        "beside_plans": verdict.beside_plans,
        "changes_config": verdict.changes_config,
    }

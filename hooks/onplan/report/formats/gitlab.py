"""GitLab Code Quality."""

from onplan.report.formats.json_report import dumps
from onplan.report.formats.wording import fingerprint, in_full, place
from onplan.verdict import Report

_SEVERITIES = {"error": "major", "warning": "minor", "waived": "info"}


def render(report: Report) -> str:
    issues = []
    for verdict, finding in report.findings:
        path, line = place(finding)
        issue = {
            "description": in_full(verdict, finding, report.unit),
            "check_name": finding.rule,
            "fingerprint": fingerprint(verdict, finding),
            "severity": _SEVERITIES[finding.severity],
            "location": {"path": path, "lines": {"begin": line}},
        }
        issues.append(issue)
    return dumps(issues)

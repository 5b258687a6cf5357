"""GitLab Code Quality."""

from onplan.report.formats.json_report import dumps
from onplan.report.formats.wording import fingerprint, in_full, place
from onplan.verdict import Report

_SEVERITIES = {"error": "major", "warning": "minor", "waived": "info"}


def render(report: Report) -> str:
    return dumps(
        [
            {
                "description": in_full(verdict, finding, report.unit),
                "check_name": finding.rule,
                "fingerprint": fingerprint(verdict, finding),
                "severity": _SEVERITIES[finding.severity],
                "location": {"path": place(finding)[0], "lines": {"begin": place(finding)[1]}},
            }
            for verdict, finding in report.findings
        ]
    )

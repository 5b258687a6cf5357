"""SARIF 2.1.0, with what GitHub code scanning requires."""

from urllib.parse import quote

from onplan import __version__
from onplan.base.encoding import to_git
from onplan.report.formats.json_report import dumps
from onplan.report.formats.wording import fingerprint, in_full, place
from onplan.verdict import RULES, Finding, Report, Unit, Verdict

_LEVELS = {"error": "error", "warning": "warning", "waived": "note"}
_NO_LINKS = str.maketrans({"[": "\\[", "]": "\\]", "\\": "\\\\"})  # brackets start a link even in plain text


def render(report: Report) -> str:
    rules = [
        {"id": rule, **{key: {"text": text} for key in ("shortDescription", "fullDescription", "help")}}
        for rule, text in RULES.items()
    ]
    run = {
        "tool": {"driver": {"name": "onplan", "version": __version__, "rules": rules}},
        "results": [_result(verdict, finding, report.unit) for verdict, finding in report.findings],
    }
    return dumps({"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]})


def _result(verdict: Verdict, finding: Finding, unit: Unit) -> dict[str, object]:
    path, line = place(finding)
    region = {"startLine": line, "startColumn": 1, "endLine": line, "endColumn": 2}
    result: dict[str, object] = {
        "ruleId": finding.rule,
        "level": _LEVELS[finding.severity],
        "message": {"text": in_full(verdict, finding, unit).translate(_NO_LINKS)},
        "locations": [{"physicalLocation": {"artifactLocation": {"uri": quote(to_git(path))}, "region": region}}],
        "partialFingerprints": {"primaryLocationLineHash": fingerprint(verdict, finding)},
    }
    if finding.waiver:
        result["suppressions"] = [{"kind": "external", "justification": finding.waiver}]
    return result

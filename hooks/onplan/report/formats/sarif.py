"""SARIF 2.1.0, with what GitHub code scanning requires."""

from urllib.parse import quote

from onplan import __version__
from onplan.base.encoding import to_git
from onplan.report.formats.json_report import dumps
from onplan.report.formats.wording import fingerprint, in_full, place
from onplan.report.rule_docs import without_links
from onplan.verdict import RULES, Finding, Report, Unit, Verdict

_LEVELS = {"error": "error", "warning": "warning", "waived": "note"}
_NO_LINKS = str.maketrans({"[": "\\[", "]": "\\]", "\\": "\\\\"})  # brackets start a link even in plain text


def render(report: Report) -> str:
    reported = {finding.rule for _, finding in report.findings}
    rules = [_rule(rule, rule in reported) for rule in RULES]
    run = {
        "tool": {"driver": {"name": "onplan", "version": __version__, "rules": rules}},
        "results": [_result(verdict, finding, report.unit) for verdict, finding in report.findings],
    }
    return dumps({"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]})


def _rule(rule: str, is_reported: bool) -> dict[str, object]:
    """Describe a rule. One that has a result gets its section of the manual, which a forge shows beside that result."""
    summary = {"text": RULES[rule]}
    explained = summary | {"markdown": without_links(rule)} if is_reported else summary
    return {"id": rule, "shortDescription": summary, "fullDescription": summary, "help": explained}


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

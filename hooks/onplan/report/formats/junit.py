"""JUnit XML: a test case for each commit, which fails if the commit is refused."""

from xml.etree import ElementTree

from onplan.base.text import defused, visible
from onplan.report.formats.wording import heading_of, in_full
from onplan.verdict import Report


def render(report: Report) -> str:
    refused = sum(not verdict.ok for verdict in report.verdicts)
    counts = {"tests": str(len(report.verdicts)), "failures": str(refused), "errors": "0"}
    root = ElementTree.Element("testsuites", counts)
    suite = ElementTree.SubElement(root, "testsuite", counts, name="onplan")
    for verdict in report.verdicts:
        name = visible(heading_of(verdict, report.unit))
        case = ElementTree.SubElement(suite, "testcase", classname=f"onplan.{verdict.kind}", name=name)
        lines = [(f, f"{f.severity} [{f.rule}] {in_full(verdict, f, report.unit)}") for f in verdict.findings]
        if errors := [(finding, line) for finding, line in lines if finding.severity == "error"]:
            first = errors[0][0]
            failure = ElementTree.SubElement(case, "failure", type=first.rule, message=visible(first.message))
            failure.text = "\n".join(line for _, line in errors)
        if others := [line for finding, line in lines if finding.severity != "error"]:
            ElementTree.SubElement(case, "system-out").text = "\n".join(others)
    ElementTree.indent(root)
    xml = defused(ElementTree.tostring(root, encoding="unicode"), lambda char: f"&#{ord(char)};")
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{xml}\n'

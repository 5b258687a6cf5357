"""The report formats, one module each. A module's `render` turns a `Report` into text."""

from importlib import import_module

from onplan.verdict import Report

# Imported only when asked for, to keep json and xml off the commit's path.
FORMATS = {
    "text": "text",
    "json": "json_report",
    "github": "github",
    "sarif": "sarif",
    "junit": "junit",
    "gitlab": "gitlab",
    "markdown": "markdown",
}
ANNOTATING = ("github", "sarif", "gitlab")


def render(report: Report, name: str) -> str:
    """Return the report in the named format."""
    return str(import_module(f"{__name__}.{FORMATS[name]}").render(report))

"""Writes docs/rules.md and docs/rules/ from hooks/onplan/rule_docs/, the files that `onplan explain` prints.

usage: python scripts/write_rule_pages.py
"""

import re
from pathlib import Path

from onplan.config import PRESET_ERRORS
from onplan.report.rule_docs import as_markdown
from onplan.verdict import RULES

DOCS = Path(__file__).resolve().parents[1] / "docs"
NOTICE = "<!-- scripts/write_rule_pages.py writes this page. Edit hooks/onplan/rule_docs/, and run it again. -->\n\n"
OPENING = """\
# Rules

Each rule compares one thing about a commit with its plan. A finding names its rule, as in `error [scope]`, and
`onplan explain scope` prints that rule's page. The [preset](concepts.md#presets) says which rules are errors:

{table}

Merges, reverts and [other kinds of commit](commits.md) are checked by fewer rules. To let a change through on purpose,
see [exceptions](config.md#exceptions).
"""


def table() -> str:
    """Return the table of rules, with each one's severity under each preset."""
    rows = [["Rule", "Checks that", *(f"`{preset}`" for preset in PRESET_ERRORS)]]
    rows.append(["---"] * len(rows[0]))
    for rule, summary in RULES.items():
        severities = ("error" if rule in errors else "warning" for errors in PRESET_ERRORS.values())
        rows.append([f"[`{rule}`](rules/{rule}.md)", summary.removesuffix("."), *severities])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def rule_page(rule: str) -> str:
    """Return a rule's section as a page of its own, one folder below the pages that it links to."""

    def moved(link: re.Match[str]) -> str:
        if link[1].removeprefix("#") in RULES:
            return f"]({link[1][1:]}.md)"
        return link[0] if link[1].startswith("#") else f"](../{link[1]})"

    return re.sub(r"\]\(([\w./#-]+)\)", moved, as_markdown(rule))


def pages() -> dict[Path, str]:
    """Return the text of each page, by its path."""
    texts = {f"rules/{rule}.md": rule_page(rule) for rule in RULES} | {"rules.md": OPENING.format(table=table())}
    return {DOCS / name: NOTICE + text for name, text in texts.items()}


if __name__ == "__main__":
    for path, text in pages().items():
        path.parent.mkdir(exist_ok=True)
        path.write_text(text, encoding="utf-8", newline="\n")

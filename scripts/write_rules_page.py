"""Writes docs/rules.md from hooks/onplan/rule_docs/, the files that `onplan explain` prints.

usage: python scripts/write_rules_page.py
"""

from pathlib import Path

from onplan.config import PRESET_ERRORS
from onplan.report.rule_docs import as_markdown
from onplan.verdict import RULES

PAGE = Path(__file__).resolve().parents[1] / "docs/rules.md"
OPENING = """\
<!-- scripts/write_rules_page.py writes this page. Edit hooks/onplan/rule_docs/, and run it again. -->

# Rules

Each rule compares one thing about a commit with its plan. What it reports is a finding: an error refuses the commit,
and a warning does not. A finding names its rule, as in `error [scope]`, and `onplan explain scope` prints that rule's
section of this page.

[Concepts](concepts.md) explains the terms. The config's [preset](config.md#preset) says which rules are errors:

{table}

A commit cannot loosen its own rules. The plans and the config are read from its first parent, and its files from git,
never from the work tree. A push or a pull request (a merge request, on GitLab) [relies only on what came before
it](ci.md#what-a-range-relies-on).

Merges, reverts and other commits with no task are checked by fewer rules: see [how onplan reads each kind of
commit](commits.md). To let a change through on purpose, see [exceptions](exceptions.md).
"""


def table() -> str:
    """Return the table of rules, with each one's severity under each preset."""
    rows = [["Rule", "Checks that", *(f"`{preset}`" for preset in PRESET_ERRORS)]]
    rows.append(["---"] * len(rows[0]))
    for rule, summary in RULES.items():
        severities = ("error" if rule in errors else "warning" for errors in PRESET_ERRORS.values())
        rows.append([f"[`{rule}`](#{rule})", summary.removesuffix("."), *severities])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def page() -> str:
    return "\n".join([OPENING.format(table=table()), *map(as_markdown, RULES)])


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8", newline="\n")

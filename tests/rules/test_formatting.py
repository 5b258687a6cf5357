"""What each rule that compares code says of a file that a formatter has been over."""

import sys

import pytest

from repos import SUBJECT, block
from reviews import edit, plan_with, repo_with

# For each rule, the steps of a plan that wants the line NEW in the file PATH.
STEPS = {
    "exact-edits": "\n### `PATH`\n" + edit(1, "start()\n", "start()\nNEW\n"),
    "content": "\n`PATH` ends with exactly this.\n\n```\nNEW\n```\n",
    "checks": block("{file: PATH, contains: 'NEW'}"),
}
NEW = 'pay(("eur",), " ")'


def staged(tmp_path, rule, path, written):
    steps = STEPS[rule].replace("PATH", path).replace("NEW", NEW)
    repo = repo_with(tmp_path, plan_with(f"- Modify: `{path}`", steps), {path: "start()\n"})
    return repo.write({path: f"start()\n{written}\n"})


@pytest.mark.parametrize("rule", STEPS)
@pytest.mark.parametrize(
    ("path", "written", "severity"),
    [
        ("a.py", "pay(\n    ('eur',),\n    ' ',\n)", None),
        ("a.py", 'pay(("eur"), " ")', "error"),
        ("a.py", 'pay(("eur",), "")', "error"),
        ("a.kt", NEW, None),
        ("a.kt", 'pay(\n    ("eur",),\n    " ",\n)', "warning"),
        ("a.kt", 'pay(("usd",), " ")', "error"),
        ("a.sh", 'pay(("eur",)," ")', "error"),
    ],
)
def test_a_rule_passes_warns_or_refuses(tmp_path, rule, path, written, severity):
    findings = staged(tmp_path, rule, path, written).staged().findings
    assert {(finding["rule"], finding["severity"]) for finding in findings} == (
        {(rule, severity)} if severity else set()
    )


@pytest.mark.parametrize("rule", STEPS)
@pytest.mark.parametrize(("written", "is_parsed"), [(NEW, False), (NEW.replace(", ", ","), True)])
def test_only_a_text_that_differs_loads_the_parser(tmp_path, rule, written, is_parsed):
    repo = staged(tmp_path, rule, "a.py", written).write({".git/msg": SUBJECT})
    repo.git("add", "-A")
    command = (sys.executable, "-X", "importtime", "-m", "onplan", "hook", "commit-msg", ".git/msg")
    assert ("tree_sitter" in repo.run(*command).expect(0).err) == is_parsed

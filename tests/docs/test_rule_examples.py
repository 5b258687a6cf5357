"""Each rule's examples are run as they are written, and print what they show.

After changing a message, run this file with ONPLAN_REWRITE_EXAMPLES=1 to put the new output into rule_docs/. Then read
the diff, and run scripts/write_rules_page.py.
"""

import os
import re

import pytest

from onplan.verdict import RULES
from repos import PROJECT

REWRITES = bool(os.environ.get("ONPLAN_REWRITE_EXAMPLES"))  # read now, since each test's environment is sealed
# A fenced block, with the paragraph that introduces it.
BLOCK = re.compile(r"^((?:[^\n]+\n)+)\n(`{3,})(\w+)\n(.*?)^\2\n", re.M | re.S)


def session(repo, shown):
    """Run the commands of a console block. Return what a terminal would show, and the last one's result."""
    screen, result = "", None
    for command in re.findall(r"(?m)^\$ (.*)", shown):
        assert not result or result.code == 0, screen
        result = repo.run("sh", "-c", f"exec 2>&1; {command}")
        screen += f"$ {command}\n{result.out}"
    return screen, result


def without_ids(screen):
    return re.sub(r"\b[0-9a-f]{10}\b", "COMMIT", screen)


@pytest.mark.parametrize("rule", RULES)
def test_the_failing_example_is_refused_and_the_other_passes(empty, rule):
    source = PROJECT / f"hooks/onplan/rule_docs/{rule}.md"
    text = source.read_text("utf-8")
    *files, failing, passing = BLOCK.findall(text)
    assert failing[0].startswith("**Refused.**") and passing[0].startswith("**Passes.**")
    if files:
        empty.write({re.search(r"`([^`]+)`:\n\Z", lead)[1]: content for lead, _, _, content in files}).land("Start")

    screens = {}
    screens[failing[3]], refused = session(empty, failing[3])
    screens[passing[3]], passed = session(empty, passing[3])

    refused.expect(1, f"About this rule: `onplan explain {rule}`")
    assert set(re.findall(r"(?m)^  (\w+ \[.+?\])", refused.out)) == {f"error [{rule}]"}, refused.out
    assert re.fullmatch(r"onplan: ok: .*\n", passed.expect(0).out) and "warning" not in passed.out
    for shown, real in screens.items():
        if REWRITES:
            text = text.replace(f"```console\n{shown}```", f"```console\n{real}```")
            source.write_text(text, "utf-8")
        else:
            assert without_ids(shown) == without_ids(real)

"""The table of kinds in docs/commits.md names the rules that really run on each kind."""

import re
from typing import get_args

from onplan.rules import TABLE
from onplan.verdict import Kind
from repos import PROJECT


def test_the_rules_of_each_kind():
    table = (PROJECT / "docs/commits.md").read_text("utf-8").partition("| Kind | The commit |")[2].partition("\n\n")[0]
    stated, above = {}, set()
    for kind, cell in re.findall(r"(?m)^\| `(.+?)` \| .+? \| (.+) \|$", table):
        in_words = {"Every rule": set(TABLE), "The same": above}
        stated[kind] = above = in_words.get(cell) or {"log-row", *re.findall("`(.+?)`", cell)}
    assert stated == {kind: {name for name, rule in TABLE.items() if kind in rule.kinds} for kind in get_args(Kind)}

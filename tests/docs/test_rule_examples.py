"""Each rule's examples are run as they are written, and print what they show."""

import re

import pytest

from manual import BLOCK, Reader
from onplan.verdict import RULES
from repos import PROJECT
from systems import needs_posix


@needs_posix("the examples show the quotes of a POSIX shell")
@pytest.mark.parametrize("rule", RULES)
def test_the_failing_example_is_refused_and_the_other_passes(empty, rule):
    source = PROJECT / f"hooks/onplan/rule_docs/{rule}.md"
    *files, failing, passing = BLOCK.findall(source.read_text("utf-8"))
    assert failing[0].startswith("**Refused.**") and passing[0].startswith("**Passes.**")
    if files:
        empty.write({re.search(r"`([^`]+)`:\n\Z", lead)[1]: content for lead, _, _, content in files}).land("Start")
    reader = Reader(empty, empty.root.parent)

    refused = reader.check_session(source, failing[3]).rpartition("\n$ ")[2]
    assert reader.codes.pop() == 1 and f"About this rule: `onplan explain {rule}`" in refused
    assert set(re.findall(r"(?m)^  (\w+ \[.+?\])", refused)) == {f"error [{rule}]"}, refused

    passed = reader.check_session(source, passing[3]).rpartition("$ onplan")[2].partition("\n")[2]
    assert not any(reader.codes) and re.fullmatch(r"onplan: ok: .*\n", passed) and "warning" not in passed

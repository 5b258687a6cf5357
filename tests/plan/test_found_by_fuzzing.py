import pytest

from readers import READERS
from repos import PLAN

CASES = {
    "a delimiter row added below the last row makes that row a header": ("log", b"| a |\n|-|\n| b |\n\f|-\n"),
    "a line without a leading bar, added below a broken table": ("log", b"| a\n--|\nb\n--|\n| c |\n\fd | e\n"),
    "an empty subject field, and a commit step far below": (
        "plan",
        b"Commit subject:\n**Commit subject:** `a: b`" + b"\nWords.\n" * 300 + b"Run `git commit -m 'c: d'`.\n",
    ),
    "steps called tasks, past the limit on tasks": ("plan", (PLAN + "\n```\n```\n### Task 1" * 2_001).encode()),
}


@pytest.mark.parametrize("case", CASES)
def test_the_readers_invariants_hold(case):
    reader, data = CASES[case]
    READERS[reader](data)

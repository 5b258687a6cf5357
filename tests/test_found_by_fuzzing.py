import pytest

from readers import READERS
from repos import PLAN

CASES = {
    "a delimiter row added below the last row makes that row a header": ("log", b"| a |\n|-|\n| b |\n\f|-\n"),
    "steps called tasks, past the limit on tasks": ("plan", (PLAN + "\n```\n```\n### Task 1" * 2_001).encode()),
}


@pytest.mark.parametrize("case", CASES)
def test_the_readers_invariants_hold(case):
    reader, data = CASES[case]
    READERS[reader](data)

"""What is read from an `onplan` block, and what is a fault."""

import pytest

from onplan.base import limits
from onplan.catalog.consistency import task_faults
from onplan.config import Config
from onplan.plan.reader import read_plan
from repos import PLAN, block

CHECK = "{file: a.py, contains: x}"
FIRST_KEY = PLAN.count("\n") + 3
TASK = "### Task {0}: go\n\n**Files:**\n- Modify: `{0}.py`\n\n"


def tasks(text):
    return read_plan("docs/plans/p.md", text.encode(), ["docs/plans/"]).tasks


def faults(text):
    return [(fault.line, fault.message) for task in tasks(text) for fault in task_faults(task, Config())]


@pytest.mark.parametrize(
    ("yaml", "said"),
    [
        ("chekcs: []", "did you mean checks"),
        ("checks: [{file: a, contians: x}]", "did you mean contains"),
        ("file: a.py", "belongs in an entry under `checks:`"),
        ("- {file: a, contains: x}", "needs the line `checks:`"),
        ("checks: a: b", "not valid YAML"),
        ("checks:", "checks has no value"),
        ("checks: []", "checks has no value"),
        ("checks: [a.py]", "a check must be a mapping"),
        ("checks: [{contains: x}]", "needs `file`"),
        ("checks: [{file: a}]", "checks nothing"),
        ("checks: [{file: a, only_adds: false}]", "checks nothing"),
        ("checks: [{file: a, only_adds: perhaps}]", "use one of true"),
        ("checks: [{file: a, contains: null}]", "contains has no value"),
        ("checks: [{file: a, lacks: [x, null]}]", "an entry with no value"),
        ("checks: [{file: a, contains: ''}]", "text that can be seen"),
        ("checks: [{file: a, contains: {b: c}}]", "contains must be text"),
        ("checks: [{file: a, contains: f(a, b)}]", "quotes around text with a comma"),
        ("checks: [{file: a, lacks: x, count: 1}]", "count needs `contains`"),
        ("checks: [{file: a, contains: x, count: -1}]", "whole number"),
        ("checks: [{file: a, contains: x, Contains: y}]", "appears twice"),
        ("checks: [{file: a, min_lines: 5, max_lines: 4}]", "no file can meet"),
        ("checks: [{file: '*.py', same_as: b}]", "not a pattern"),
        ("checks: [{file: a, same_as: b/}]", "not a pattern"),
        *(
            (f"checks: [{{file: '{path}', lacks: x}}]", "can match no path")
            for path in ("/a", "../a", "a//b", "!a", "!")
        ),
        ("gate: {}", "needs `last_line` or `tests`"),
        ("gate: {tests: many}", "whole number"),
        ("gate: make test", "must be a mapping"),
        ("subject: {a: b}", "subject must be text"),
        ("stat: {lines: 3}", "unknown key 'lines'"),
    ],
)
def test_a_slip_is_one_fault_with_its_line(yaml, said):
    [(line, message)] = faults(PLAN + block(keys=yaml + "\n"))
    assert line == FIRST_KEY and said in message


def test_every_slip_is_reported_and_the_other_checks_are_kept():
    text = PLAN + block("{file: a}", CHECK, "{lacks: b}")
    assert [line for line, _ in faults(text)] == [FIRST_KEY + 1, FIRST_KEY + 3]
    assert [check.line for check in tasks(text)[0].contract.checks] == [FIRST_KEY + 2]


def test_the_limit_on_checks_counts_all_of_a_tasks_blocks():
    half = block(*[CHECK] * (limits.CHECKS // 2))
    assert faults(PLAN + half * 2) == []
    [(_, message)] = faults(PLAN + half * 4)
    assert f"limit of {limits.CHECKS} checks" in message


def test_a_check_that_would_multiply_is_refused_before_it_does():
    paths = ", ".join(f"'{n}/{{1..200}}'" for n in range(2000))
    [(_, message)] = faults(PLAN + block(f"{{file: [{paths}], contains: [{', '.join(['x'] * 2000)}]}}"))
    assert f"limit of {limits.CHECKS} checks" in message


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("\n```onplan\n```\n", "empty"),
        (f"\n```onplan\nchecks: [{CHECK}]\n", "not closed"),
        (f"\n> ```onplan\n> checks: [{CHECK}]\n> ```\n", "quoted"),
        ("\n```python\nx = 1\n" + block(CHECK), "inside the block of line"),
    ],
)
def test_a_block_that_cannot_be_seen_is_a_fault(text, said):
    [(_, message)] = faults(PLAN + text)
    assert said in message


@pytest.mark.parametrize("around", ["````\n{}````\n", "~~~\n{}~~~\n", "```markdown\n{}```\n", "<!--\n{}-->\n"])
def test_an_example_is_not_read(around):
    example = around.format(block("{file: a}", CHECK))
    assert (faults(f"{PLAN}\n{example}"), tasks(f"{PLAN}\n{example}")[0].contract.checks) == ([], [])
    assert tasks(f"# How to plan\n\n{example}") == []


def test_a_block_outside_every_task_is_a_fault_of_each():
    text = "# Plan\n" + block(CHECK) + TASK.format(1) + TASK.format(2)
    assert faults(text) == [(3, "this `onplan` block stands outside every task")] * 2
    assert len(tasks("# Plan\n" + block(CHECK) + TASK.format(1))[0].contract.checks) == 1


@pytest.mark.parametrize(
    "prose", ["Sum the cart.\n", "## Files Affected\n\n- b.py\n", "## Files to update\n\n- `b.py`\n", TASK.format("b")]
)
def test_a_block_with_a_subject_makes_a_task_of_one_commit(prose):
    keys = "Subject: Add totals\nbranch: m1\nlog-row: r\nmodify: [a.py]\n"
    [task] = tasks("# Totals\n" + block(keys=keys) + prose)
    assert (list(task.subjects), task.branch, task.log_row) == (["Add totals"], "m1", "r")
    assert "a.py" in [listed.path for listed in task.contract.files] and not task.takes_several_commits


def test_a_block_adds_to_the_list_and_replaces_a_field():
    [task] = tasks(PLAN + "\n**Line limit:** 9\n" + block(keys="subject: b\ncreate: c.py\nmax_lines: 7\n"))
    assert (list(task.subjects), len(task.contract.files), task.contract.max_lines) == (["b"], 4, 7)


def test_a_block_that_is_not_yaml_still_ties_its_commit_to_the_fault():
    [task] = tasks("# Totals\n" + block(keys="subject: cart: add totals\nmodify: a.py\n"))
    assert list(task.subjects) == ["cart: add totals"] and len(list(task_faults(task, Config()))) == 1


@pytest.mark.parametrize("title", ["### Task 1: go\n\n**Files:**", "Commit subject: a\n\n## Files\n"])
@pytest.mark.parametrize("indent", ["", "  "])
def test_a_block_below_an_entry_does_not_end_the_list(title, indent):
    nested = block(CHECK).replace("\n", "\n" + indent).rstrip(" ")
    [task] = tasks(f"{title}\n- Modify: `a.py` (it gains x){nested}- Create: `b.py`\n")
    assert [listed.path for listed in task.contract.files] == ["a.py", "b.py"] and task.contract.checks


@pytest.mark.parametrize("item", ["`src/totals.py` has exactly one class.", "In `src/cart.py`, delete these lines:"])
def test_a_block_is_never_taken_for_a_files_code(item):
    [task] = tasks(f"{PLAN}\n## Edits\n\n- {item}\n" + block(CHECK))
    assert ([check.kind for check in task.contract.checks], task.contract.edits) == (["contains"], [])

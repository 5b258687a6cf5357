"""All of a plan's text is used by a rule, is background, or is listed as not held."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from onplan.plan.accounting import Account
from onplan.plan.prose.gate import expected_gate
from onplan.plan.reader import read_plan
from plans import EDITS
from repos import PLAN, block, front_matter

CHECK = block("{file: src/cart.py, contains: total}")
STAT = "`git diff HEAD~1 --stat` prints:\n\n```\n src/cart.py | 2 +-\n 3 files changed, 5 insertions(+)\n```\n"
MAIN = f"""{PLAN}- Copy, from `docs/plans/files/` (the same path under it): the new test `tests/t.py`
- Modify: `src/tax.py` (+3 -1), `src/rate.py` (optional)
- Do not touch: any other file.

## Steps

`src/totals.py` starts with exactly this:

```python
# Totals.
```

## Done when

- `make gate` prints `gate: ok` with 12 tests.
- `grep -rn OLD src` prints nothing.
- `wc -l src/totals.py` prints 3.
- The commit adds at most 30 lines.

{STAT}"""
TASK = """### Task {0}: go

**Files:**
- Modify: `src/{0}.py`

- [ ] **Step 2: Commit**

```bash
git add src/{0}.py
git commit -m "feat: part {0}"
```

"""
GSD = '---\nfiles_modified: [a.py]\n---\n<tasks>\n<task type="auto">\n<files>a.py</files>\n</task>\n</tasks>\n'
WHOLLY_HELD = {
    "docs/plans/main.md": MAIN,
    "docs/plans/edits.md": EDITS.replace("Remove it. ", ""),
    "docs/plans/front.md": front_matter("a: b", modify=["a.py"]) + "\n# Title\n",
    "docs/plans/superpowers.md": "# Plan\n\n" + TASK.format(1) + TASK.format(2),
    "docs/plans/12-affected.md": "# Title\n\n## Files Affected\n\n- src/a.py (modify)\n- src/b.py (new)\n",
    "docs/plans/plain.md": "# Title\n\n## Files to update\n\n| File | Action |\n|---|---|\n| `src/a.py` | Modify |\n",
    ".planning/01-02-PLAN.md": GSD,
}


def tasks(text, path="docs/plans/p.md"):
    return read_plan(path, text.encode(), []).tasks


def unheld(text, path="docs/plans/p.md", off=(), gate="make gate"):
    return [item for task in tasks(text, path) for item in Account(task, lambda rule: rule not in off, gate).unheld]


def listed(*args, **options):
    return [f"{item.kind}: {item.text}" for item in unheld(*args, **options)]


@pytest.mark.parametrize("path", WHOLLY_HELD)
def test_nothing_is_listed_where_rules_use_every_word(path):
    assert tasks(WHOLLY_HELD[path], path) and listed(WHOLLY_HELD[path], path) == []


def inputs_of_rules(text, path):
    """All that a rule may go by, less the lines, which any inserted text shifts."""

    def bare(things):
        return [thing._replace(line=0) for thing in things]

    return [
        (
            (task.id, list(task.subjects), task.branch, task.log_row, task.contract.is_closed),
            bare([*task.contract.files, *task.contract.forbidden, *task.contract.numbers, *task.contract.edits]),
            bare(
                [*task.contract.checks, *task.contract.faults, *task.contract.staged, expected_gate(task, "make gate")]
            ),
        )
        for task in tasks(text, path)
    ]


SENTENCES = [
    *("Add no other dependency.", "The old test stays as it is.", "Delete the old code.", "It must be executable."),
    *("Keep `src/cart.py` sorted.", "12 tests pass.", "Do not use `numpy`.", "Only additions", "不要加依赖。"),
    *("The file is new.", "Status is 200.", "Run the tests.", "Change the line above.", "Goal posts stay."),
]
KNOWN_WORDS = "add the file test not only lines 3 `x` src/cart.py with exactly commit modify gate"
WORDS = st.sampled_from(KNOWN_WORDS.split())
MADE_UP = st.lists(WORDS, max_size=6).map(lambda words: " ".join([*words, "quickly."]).capitalize())
FORMS = [" {}", " ({})", ", {}", " - {}", "\n{}", "\n\n{}\n", "\n- {}", "\n  - {}", "\n1. {}", "\n\n**{}**\n", "\n> {}"]


def places_in(text):
    """The ends of all lines but those of the front matter, which has fields only, and the titles."""
    start = text.index("\n---\n") + 4 if text.startswith("---") else 0
    return [at for at in range(start, len(text)) if text[at] == "\n"]


@settings(max_examples=600)
@given(st.sampled_from(list(WHOLLY_HELD)), st.sampled_from(SENTENCES) | MADE_UP, st.sampled_from(FORMS), st.data())
def test_a_sentence_put_anywhere_changes_a_rules_input_or_is_listed(path, sentence, form, data):
    text = WHOLLY_HELD[path]
    at = data.draw(st.sampled_from(places_in(text)))
    line = text[:at].rpartition("\n")[2]
    is_no_prose = line.startswith(("#", "```", "---", "| File", "|-"))  # what is added to those is a title or a mark
    form = "\n\n{}\n" if is_no_prose and not form.startswith("\n") else form
    changed = text[:at] + form.format(sentence) + text[at:]
    number = changed.count("\n", 0, at + form.index("{")) + 1
    is_listed = any(item.line <= number <= item.end_line for item in unheld(changed, path))
    assert is_listed or inputs_of_rules(changed, path) != inputs_of_rules(text, path), changed


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("- Modify: `a.py` (additions only)", ["note: Modify: `a.py` (additions only)"]),
        ("- Read: `a.py`\n- Keep: `b.py`", ["note: Keep: `b.py`"]),
        ("- Modify: `a.py:10-20`", ["note: Modify: `a.py:10-20`"]),
        ("## Goal\n\nFast.\n\n### Detail\n\nVery.\n\n### Steps\n\n1. Go.", ["step: Go."]),
        ("## Facts you need\n\n- One.\n\n```py\nx\n```", []),
        ("## Context switches\n\nAvoid them.", ["step: Avoid them."]),
        ("## Steps\n\n**Goal:** speed.\n\nGo.\n\n- Status: 200", ["step: Go.", "step: Status: 200"]),
        (
            "## Steps\n\nWrite:\n\n```py\nx = 1\ny\n```\n\n```sh\nmake\n```",
            ["block: Write: [x = 1 ...]", "step: [make]"],
        ),
        ("## Steps\n\n| Test | Checks |\n|-|-|\n| `a` | b |", ["step: | `a` | b |"]),
        (
            "## Steps\n\n**Done when:** it is fast.\n\n**Notes**\n\nNone.",
            ["outcome: it is fast.", "step: **Notes**", "step: None."],
        ),
        ("## Steps\n\n- Acceptance criteria:\n  - Fast.\n- Go.", ["outcome: Fast.", "step: Go."]),
        (
            "## Done when\n\n- `make gate` prints `gate: ok`, 9 tests.",
            ["outcome: `make gate` prints `gate: ok`, 9 tests."],
        ),
        (f"## Done when\n\n- One.\n- Two.\n{CHECK}- Three.", ["outcome: One.", "outcome: Three."]),
        ("## Done when\n\n- One.\n  - Two.\n  - Three.\n" + CHECK.replace("\n", "\n  "), ["outcome: Two."]),
        (f"## Done when\n\n- One.\n\n### Checks\n{CHECK}", ["outcome: One."]),
        ("## Done when\n\n- One.\n" + block("{file: a}"), ["outcome: One."]),
        (f"## Interfaces\n\nIt has:\n\n```py\ndef total(): ...\n```\n{CHECK}", []),
        ("## Steps\n\nSum it.\n" + block(keys="subject: a\nmodify: b.py\n"), None),
    ],
)
def test_kinds_and_parts(text, expected):
    found = listed(f"{PLAN}\n{text}\n")
    assert "step: Sum it." in found if expected is None else found == expected


def test_the_tags_and_the_front_matter_of_gsd():
    plan = GSD.replace("---\n<", "must_haves:\n  truths: [It sums]\n---\n<objective>\nTotals.\n</objective>\n<", 1)
    plan = plan.replace("</task>", "<action>Sum it.</action>\n<done>It is\nfast.</done>\n</task>")
    assert listed(plan, ".planning/01-02-PLAN.md") == [
        *("outcome: must_haves: truths: [It sums]", "step: Sum it.", "outcome: It is fast.")
    ]


def test_text_outside_all_tasks_is_listed_once():
    plan = f"# Plan\n\nNo new dependency.\n\n{TASK.format(1)}{TASK.format(2)}## Acceptance criteria\n\n- Fast.\n"
    assert listed(plan) == ["step: No new dependency.", "outcome: Fast."]


def test_a_spec_kit_task_is_listed_since_only_its_paths_are_used():
    assert listed("# Tasks\n\n- [ ] T001 Sum in src/a.py\n- [ ] T002 Test it\n") == [
        "step: T001 Sum in src/a.py",
        "step: T002 Test it",
    ]


def test_what_the_config_leaves_idle_is_listed():
    plan = MAIN + "\n- It sums.\n" + block("{file: src/cart.py, contains: total}", keys="gate: {tests: 3}\n")
    assert [item.text[:12] for item in unheld(plan, gate=None)] == ["`make gate` ", "gate: {tests"]
    assert [item.text[:9] for item in unheld(plan, off=["content"])] == ["`src/tota", "`grep -rn"]
    assert [item.text[:9] for item in unheld(plan, off=["checks"], gate=None)][1:3] == ["It sums.", "{file: sr"]


def test_what_no_commit_of_several_is_held_to_is_listed():
    plan = front_matter(["a", "b"], modify=["a.py"]) + "## Done when\n\n- `wc -l a.py` prints 3.\n"
    assert listed(plan) == ["outcome: `wc -l a.py` prints 3."]


@pytest.mark.parametrize(
    ("item", "keys", "is_held"),
    [
        ("It never logs the password.", "max_lines: 300\n", False),
        ("It never logs the password.", "gate: {tests: 5}\n", False),
        ("All the tests pass.", "gate: {tests: 5}\n", True),
    ],
)
def test_only_checks_or_a_gate_that_it_is_about_restate_an_item(item, keys, is_held):
    assert (unheld(f"{PLAN}\n## Done when\n\n- {item}\n{block(keys=keys)}") == []) == is_held


@pytest.mark.parametrize(
    ("lead", "is_held"),
    [("In `total`, the line", True), ("At the end of `fn total`, the line", True), ("Bump it too. The line", False)],
)
def test_an_edit_is_held_with_the_words_that_say_where_it_goes(lead, is_held):
    plan = EDITS.replace("**E1.** The line", f"**E1.** {lead}")
    assert (not any("E1" in item.text for item in unheld(plan))) == is_held


@pytest.mark.parametrize("rest", [", then `chmod +x run.sh`", ", `python run.py`", " and run `lint run.sh`"])
def test_a_command_in_an_entry_is_listed(rest):
    assert [item.kind for item in unheld(f"{PLAN}- Create: `run.sh`{rest}\n")] == ["note"]

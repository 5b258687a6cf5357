import pytest

from onplan.plan.reader import read_plan
from repos import TASK

ELSEWHERE = "\n\n## References\n\n- `src/seen.py`\n\n**File**: `src/seen.py`\n"


def read(text, path="docs/plans/p.md"):
    return read_plan(path, text.encode(), ["docs/plans/"])


def paths(text, path="docs/plans/p.md"):
    [task] = read(text, path).tasks
    assert task.format_name == "plain"
    return {entry.path for entry in task.contract.files}


SHAPES = [
    "## Files to Modify\n\n- `src/a.py`: totals\n\n## Files to Create\n\n- `src/b.py`",
    "## 3. Relevant Files\n\n- `src/a.py` - Uses `src/seen.py`.\n- `src/b.py`\n\n### Notes\n\n- Be brief.",
    "## Files Changed\n\n| File | Why |\n|-|-|\n| `src/a.py` | `test-api` |\n| `src/b.py` | see `src/seen.py` |",
    "## Plan\n\n| File | Change |\n|-|-|\n| `src/a.py` | sum |\n| `src/b.py` | new |\n\nRead `src/seen.py`.",
    "## Files\n\n### 1. `src/a.py`\n\n- `src/seen.py`\n\n### 2. `src/b.py`\n\n### `src/seen.py` (no changes)",
    "## 変更ファイル\n\n- `src/a.py`\n- `src/b.py`\n\n## 変更不要なファイル\n\n- `src/seen.py`",
    "## Files\n- `src/a.py`\n- `src/b.py`\n## Files NOT Modified\n\n- `src/seen.py`\n\n## Key Files\n\n- `src/x.py`",
    "## Phase 1\n\n**File**: `src/a.py`\n**Changes**: `src/seen.py` too\n\n## Phase 2\n\n**New file:** `src/b.py`",
    "## US-1: Cart\n- [ ] 1.1 Add\n  - File: src/a.py\n  - _Leverage: src/seen.py_\n\n## US-2: Tax\n\n- File: src/b.py",
    "- [ ] 4. Totals\n\n  **Commit**: YES | Message: `feat: totals` | Files: `src/a.py, src/b.py` | Check: `make`",
    "#### [MODIFY] [a.py](src/a.py)\n\nAs `src/seen.py` does.\n\n- **[NEW] `src/b.py`**",
    "### Changes to `src/a.py`\n\n**Changes Required:**\n\n1. **`src/b.py`** — use `src/seen.py`",
    "## Files\n\n- `src/a.py`\n\n## Steps\n\n1. Update `src/b.py`, as in `src/seen.py`.",
    "## 対象ファイル\n\n- 変更: `src/a.py`\n- 新規: `src/b.py`\n- 変更不要: `src/seen.py`\n- 参照: `src/x.py`",
    "<files>src/a.py, src/b.py</files>",
]


@pytest.mark.parametrize("text", SHAPES, ids=range(len(SHAPES)))
def test_each_shape_grants_what_it_lists_and_no_reference(text):
    assert paths(f"# Totals\n\n{text}{ELSEWHERE}") == {"src/a.py", "src/b.py"}
    assert not read(f"# Totals\n\n{text}").tasks[0].list_is_a_hint


def test_a_key_of_the_front_matter():
    assert paths("---\nreferences: [src/seen.py]\nmodified_files:\n  - src/a.py\n---\n") == {"src/a.py"}
    [broken] = read("---\nid: 1\nfiles: [src/a.py\n---\n").tasks
    assert [fault.line for fault in broken.contract.faults] == [4]


def test_a_link_gives_the_path_that_its_text_leaves_out():
    assert paths("# T\n\n#### [NEW] [a b.js](file:///d:/shop/web/a%20b.js#L3)\n") == {"d:/shop/web/a b.js"}


@pytest.mark.parametrize(
    "text",
    [
        "```yaml\n- file: src/seen.py\nTask 1:\nCREATE src/a.py:\n  - MIRROR src/seen.py\n```",
        "## Dev Agent Record\n\n### File List\n\n- `src/a.py`",
        "## Critical Files\n\n- `src/a.py`",
    ],
)
def test_a_list_that_hints_or_records(text):
    assert paths(f"# Totals\n\n{text}\n") == {"src/a.py"}
    assert read(f"# Totals\n\n{text}\n").tasks[0].list_is_a_hint


@pytest.mark.parametrize(
    ("name", "names"),
    [
        ("2026-02-25-CART-36-CART-46-totals.md", ["ticket CART-36", "ticket CART-46"]),
        ("task-12 - Totals.md", ["ticket TASK-12"]),
        ("409_totals.md", ["issue 409"]),
        ("issue-7-totals.md", ["issue 7", "ticket ISSUE-7"]),
        *(
            (name, [])
            for name in ("12-totals.md", "20260125_totals.md", "utf-8-names.md", "phase-2.md", "2026-01-02.md")
        ),
    ],
)
def test_the_ids_in_a_files_name(name, names):
    assert read("## Files\n\n- `src/a.py`\n", "docs/plans/" + name).tasks[0].names == names


@pytest.mark.parametrize(
    "text", ["---\ntodos:\n  - id: a\n---\nIn [a.py](src/a.py), add it.", "## Plan of Work\n\nExtend `src/a.py`."]
)
def test_a_plan_with_no_list_is_told_what_to_add(text):
    plan = read(text + "\n")
    assert not plan.tasks and "Add a `## Files` heading" in plan.faults[0].fix


@pytest.mark.parametrize("heading", ["Задача {}:", "Aufgabe {} –", "Commit {}.", "{}.", "The part"])
def test_sections_with_commits_of_their_own_are_tasks_whatever_they_are_called(heading):
    task = "### {} go\n\n**Files:**\n- Modify: `{n}.py`\n\n```sh\ngit commit -m 'feat: {n}'\n```\n\n"
    tasks = read("# Plan\n\n" + "".join(task.format(heading.format(n), n=n) for n in (1, 2))).tasks
    found = [(task.id, [*task.subjects], [entry.path for entry in task.contract.files]) for task in tasks]
    assert found == [("p#1", ["feat: 1"], ["1.py"]), ("p#2", ["feat: 2"], ["2.py"])]


def test_numbered_sections_without_commits_are_parts_of_one_task():
    text = "".join(f"## Step {n}\n\n**Files:**\n- Modify: `{n}.py`\n\n" for n in (1, 2))
    assert len(read("# Plan\n\n" + text).tasks) == 1


def test_a_milestones_readme_is_no_task():
    text = "# Shop\n\n**Branch:** `cart`\n\n## Files\n\nGiven files are under `files/`.\n"
    assert not read(text, "docs/plans/shop/README.md").governs


def test_an_untitled_section_with_a_commit_and_no_list_is_a_task_too():
    task = "### {}\n\n**Files:**\n- Modify: `a.py`\n\n**Depends on:** Task 1\n\nRun `git commit -m 'feat: {}'`\n\n"
    text = "".join(task.format(f"Tarea {n}", n) for n in (1, 2)) + "### Tarea 3\n\nRun `git commit -m 'feat: 3'`\n"
    tasks = read(text).tasks
    assert [task.contract.is_readable for task in tasks] == [True, True, False]
    assert list(tasks[1].contract.depends_on) == ["1"]


def test_a_file_off_a_list_that_hints_is_not_told_to_go(make):
    repo = make("# Totals\n\n## Critical Files\n\n- `src/cart.py`\n", config="preset: relaxed\n")
    result = repo.do_task().staged("Add totals\n\nPlan-Task: " + TASK)
    assert [finding["help"] for finding in result.expect(0).findings if finding["rule"] == "scope"] == [
        "The list only hints, so keep the change if the task needs it."
    ]

"""A files heading means the same in a plain plan and in a task with a subject."""

import time

import pytest

from onplan.plan.reader import read_plan

LISTS = [
    *("Files", "Files to modify", "Files to update", "Files to add", "Files to be changed", "Files Modified"),
    *("Modified files", "New files", "Relevant Files", "File Changes", "3. Files to update", "Config files to update"),
    *("Files (3)", "Impacted files", "Files touched", "変更ファイル", "対象ファイル", "涉及文件", "Файлы"),
]
HINTS = ["Key files", "Critical Files", "Important files"]
NO_LISTS = [
    *("Files to read", "Reference files", "Related files", "Files (reference only)", "Files NOT Modified", "相关文件"),
    *("File structure", "Update file watcher", "Given files"),
]
FORMS = ["## {}\n\n", "**{}:**\n"]
WITH_A_SUBJECT = [
    "# Totals\n\n**Commit subject:** `Add totals`\n\n{}",
    "---\nsubject: Add totals\n---\n# Totals\n\n{}",
    "# Totals\n\n# Task 1: a\n\n{}\n```sh\ngit commit -m 'Add totals'\n```\n\n# Task 2: b\n",
]
ENTRIES = "- `src/a.py`\n- `src/b.py` (new)\n"


def read(text):
    return read_plan("docs/plans/p.md", text.encode(), ["docs/plans/"])


def files(text):
    """The first entry for each path. A plain plan may find one line in two ways."""
    found = {}
    for file in (file for task in read(text).tasks for file in task.contract.files):
        found.setdefault(file.path, (file.path, file.action, file.required))
    return list(found.values())


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("title", LISTS)
def test_a_list_is_the_same_with_a_subject(title, form):
    part = form.format(title) + ENTRIES
    plain = files("# Totals\n\n" + part)
    assert [(path, required) for path, _, required in plain] == [("src/a.py", True), ("src/b.py", True)]
    assert not read("# Totals\n\n" + part).governs
    assert [files(plan.format(part)) for plan in WITH_A_SUBJECT] == [plain] * 3


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("title", HINTS)
def test_a_hint_requires_nothing_and_beside_a_list_grants_nothing(title, form):
    part = form.format(title) + ENTRIES
    assert read("# Totals\n\n" + part).tasks[0].list_is_a_hint
    for plan in WITH_A_SUBJECT:
        assert files(plan.format(part)) == [("src/a.py", "any", False), ("src/b.py", "any", False)]
    for plan in ["# Totals\n\n{}", *WITH_A_SUBJECT]:
        assert files(plan.format(f"## Files\n\n- `src/c.py`\n\n## Notes\n\n{part}")) == [("src/c.py", "any", True)]


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("title", NO_LISTS)
def test_other_titles_grant_nothing(title, form):
    for plan in ["# Totals\n\n{}", *WITH_A_SUBJECT]:
        assert files(plan.format(form.format(title) + ENTRIES)) == []


@pytest.mark.parametrize(
    "text",
    [
        "**Branch:** `m1`\n\n## Files to update\n\n- `src/a.py`\n",
        "## Files to update\n\n- Modify: `src/a.py`\n",
        "## Task 1: a\n\n**Files to update:**\n- Modify: `src/a.py`\n",
    ],
)
def test_only_a_standard_title_makes_a_plan_without_a_subject_govern(text):
    assert read("# Totals\n\n" + text).tasks and not read("# Totals\n\n" + text).governs
    assert read("# Totals\n\n" + text.replace("Files to update", "Files")).governs


@pytest.mark.parametrize(
    ("more", "added"),
    [
        ("## Files to update\n\n- `src/b.py`\n- `src/a.py`\n- `total`\n", [("src/b.py", "modify", True)]),
        ("## Files to update\n\n```\nsrc/b.py\n```\n", []),
        ("## References\n\n### Relevant files\n\n- `src/b.py`\n", []),
        ("## Steps\n\n**Test file:** `src/b.py`\n", []),
        ("## New files\n\n- Keep them short\n", []),
    ],
)
def test_a_second_list_adds_only_its_new_files(more, added):
    text = WITH_A_SUBJECT[0].format(f"## Files to create\n\n- `src/a.py`\n\n{more}")
    assert files(text) == [("src/a.py", "create", True), *added]
    contract = read(text).tasks[0].contract
    assert len(contract.files) == 1 + len(added) and not contract.unread


def test_a_list_in_other_words_can_forbid_close_and_count():
    part = "## Files to update\n\n- `src/a.py` (+2 -1)\n- Do not touch: any other file\n\n## Do not touch\n\n- `b.py`\n"
    contract = read(WITH_A_SUBJECT[0].format(part)).tasks[0].contract
    assert contract.is_closed and [file.path for file in contract.forbidden] == ["b.py"]
    assert [(number.what, number.value) for number in contract.numbers] == [("added", 2), ("removed", 1)]


def test_a_tasks_own_heading_is_no_list():
    assert files("## Task 1: Update files\n\n- `src/a.py`\n\nRun `git commit -m 'a: b'`\n") == []


@pytest.mark.parametrize("unit", ["Files to update:\n", "## New files\n- `a{}.py`\n", "**New file:** `a{}.py`\n"])
def test_thousands_of_titles_are_read_in_linear_time(unit):
    start = time.process_time()
    files(WITH_A_SUBJECT[0].format("".join(map(unit.format, range(5_000)))))
    assert time.process_time() - start < 10

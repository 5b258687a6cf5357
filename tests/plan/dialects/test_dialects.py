import pytest

from onplan.plan.reader import read_plan
from repos import LOG, PLAN, SUBJECT, TASK


def read(text, path="docs/plans/p.md"):
    return read_plan(path, text if isinstance(text, bytes) else text.encode(), ["docs/plans/"])


def essentials(text):
    [task] = read(text).tasks
    files = [(entry.action, entry.path) for entry in task.contract.files]
    return list(task.subjects), task.branch, task.log_row, files, task.contract.unread


FRONT_MATTER = f"""\
---
subject: "{SUBJECT}"
Branch: cart
log-row: {TASK}
owner: the shop team
create: src/totals.py
modify: [src/cart.py, {LOG}]
---
"""
UNMARKED = f"""\
shop/docs/plans/01-totals.md

The cart adds up its totals

Branch: cart (run git switch cart) Commit subject: {SUBJECT}
Log row: the Task cell is {TASK}.

Files

• Create: src/totals.py
• Modify: src/cart.py, {LOG}

Steps

• 1. Modify src/stock.py in your head only.
"""
SAVED_FORMS = {
    "crlf": PLAN.replace("\n", "\r\n"),
    "cr": PLAN.replace("\n", "\r"),
    "utf-8 with a mark": PLAN.encode("utf-8-sig"),
    "utf-16": PLAN.encode("utf-16"),
    "utf-16 big-endian, no mark": PLAN.encode("utf-16-be"),
    "windows-1252": (PLAN + "\n## Why\n\nCafé — that’s why.\n").encode("cp1252"),
    "no final newline": PLAN.rstrip(),
    "trailing spaces": PLAN.replace("\n", "  \n"),
    "indented": "".join("  " + line for line in PLAN.splitlines(True)),
    "double spaced": PLAN.replace("\n", "\n\n"),
    "no blank lines": PLAN.replace("\n\n", "\n"),
    "no-break spaces": PLAN.replace(" ", "\xa0"),
    "letter case": PLAN.replace("Commit subject", "COMMIT SUBJECT")
    .replace("Files", "files")
    .replace("Create", "CREATE"),
    "colon outside the bold": PLAN.replace(":**", "**:"),
    "fields as bullets": PLAN.replace("\n**", "\n- **"),
    "backslashes": PLAN.replace("src/", "src\\"),
    "underlined heading": PLAN.replace("## Files", "Files\n-----"),
    "bold heading": PLAN.replace("## Files", "**Files**"),
    "wrapped subject": PLAN.replace("add up the", "add up\nthe"),
    "subject on its own line": PLAN.replace("subject:** ", "subject:**\n"),
    "subject in a fence": PLAN.replace(f" `{SUBJECT}`", f"\n```\n{SUBJECT}\n```"),
    "subject in curly quotes": PLAN.replace(f"`{SUBJECT}`", f"“{SUBJECT}”"),
    "fields in a table": PLAN.replace("**Branch:** `cart`", "| Field | Value |\n|---|---|\n| Branch | `cart` |\n"),
    "other front matter": "---\ntitle: Totals\ncreated: 2026-01-01\n---\n" + PLAN,
    "steps called tasks": PLAN + "\n## Steps\n\n### Task 1: write it\n\n**Files:** `x.py`\n",
    "front matter": FRONT_MATTER,
    "front matter below a title": "# Totals\n\n" + FRONT_MATTER,
    "no marks": UNMARKED,
    "no marks, no blank lines": UNMARKED.replace("\n\n", "\n"),
}


@pytest.mark.parametrize("form", SAVED_FORMS)
def test_the_main_dialect_as_people_save_it(form):
    files = [("create", "src/totals.py"), ("modify", "src/cart.py"), ("modify", LOG)]
    assert essentials(SAVED_FORMS[form]) == ([SUBJECT], "cart", TASK, files, [])


@pytest.mark.parametrize("written", ["``fix: keep `x` set``", "`fix: keep `x` set`", "fix: keep `x` set"])
def test_a_subject_with_backticks(written):
    assert essentials(f"Commit subject: {written}\n")[0] == ["fix: keep `x` set"]


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("---\nsubject: a: b\nmodify: [a.py]\n---\n", 2, "not valid YAML"),
        ("---\nsubject: a\nmodfy: [a.py]\n---\n", 3, "did you mean modify"),
        ("---\nsubject: a\nmodify: [a.py]\nstat: {files: two}\n---\n", 4, "whole number"),
        ("---\nsubject: a\nmodify: [{a: b}]\n---\n", 3, "must be text"),
    ],
)
def test_broken_front_matter_keeps_its_subject_and_names_the_line(text, line, words):
    [task] = read(text).tasks
    [fault] = task.contract.faults
    assert (bool(task.subjects), task.contract.is_readable, fault.line) == (True, False, line)
    assert words in fault.message


@pytest.mark.parametrize(
    "text",
    ["", "# Notes\n\nSee `src/a.py`.\n", "Write a `Commit subject:` field.\n", f"# How to\n\n````md\n{PLAN}````\n"],
)
def test_a_file_without_a_task_is_no_plan(text):
    plan = read(text)
    assert (plan.tasks, plan.faults) == ([], [])


def task_section(number, steps=""):
    return f"### Task {number}: Part\n\n**Files:**\n- Modify: `f{number}.py`\n\n{steps}\n\n"


@pytest.mark.parametrize(
    ("steps", "subjects"),
    [
        ('```bash\ngit add f1.py\ngit commit -m "feat: one"\n```', ["feat: one"]),
        ("```\n$ git add -A && git -C . commit -S -am 'feat: one' -m why  # done\n```", ["feat: one"]),
        ('```sh\ngit commit -m "$(cat <<\'EOF\'\nfeat: "one"\n\ngit commit -m no\nEOF\n)"\n```', ['feat: "one"']),
        ("```sh\ngit commit -F - <<EOF\nfeat: one\nEOF\n```", ["feat: one"]),
        ("```powershell\ngit commit -m @'\nfeat: one\n'@\n```", ["feat: one"]),
        ('```sh\ngit commit \\\n  -m "feat: \\"one\\" `x` $HOME\n\nbody"\n```', ['feat: "one" `x` $HOME']),
        ('- [ ] Commit: `git add a && git commit -m "feat: one"`, that\'s all', ["feat: one"]),
        ('Run `git commit -m "feat: one\n  and two"`.', ["feat: one and two"]),
        ("Run `git commit -m “feat: one”`", ["feat: one"]),
        ("- [ ] Run the tests. Commit `feat(x): one`.", ["feat(x): one"]),
        ("**Commit message:** `Add the first part`", ["Add the first part"]),
        ("**Commit:** feat: one", ["feat: one"]),
        ("- [ ] **Step 5: Commit**\n\n```\nfeat: one\n\nbody\n```", ["feat: one"]),
        ("**Commit subject:** `Add one`", ["Add one"]),
        (
            '```sh\ngit commit -m "a: one"\ngit commit -m "a: two"\ngit commit --amend -m "a: 3"\n```',
            ["a: one", "a: two"],
        ),
        ('```sh\ngit init t\ngit commit --allow-empty -m "init"\n```', []),
        ("```python\nrun('git commit -m \"init\"')\n```", []),
        ('```sh\ncat > t.sh <<EOF\ngit commit -m "init"\nEOF\n```', []),
        ('Do not run `git commit -m "wip"`. Commit `Cargo.lock` too.', []),
    ],
)
def test_planned_subjects(steps, subjects):
    assert list(read(task_section(1, steps)).tasks[0].subjects) == subjects


@pytest.mark.parametrize(
    ("heading", "number"),
    [
        ("## Task 3.1 — Part", "3.1"),
        ("#### task 4b. Part", "4b"),
        ("### **Task A2:** Part", "A2"),
        ("## Task 0", "0"),
        ("### 任务 2：解析", "2"),
        ("### U7. Part", "U7"),
    ],
)
def test_task_headings(heading, number):
    tasks = read(f"{task_section(9)}{heading}\n\n**Files:** `a.py`, `b.py`\n").tasks
    assert [task.id for task in tasks] == ["p#9", f"p#{number}"]
    assert [entry.path for entry in tasks[1].contract.files] == ["a.py", "b.py"]


def test_tasks_as_titles_and_a_list_for_each_step():
    text = "# Task 1: A\n\n**File:** `a.py`\n\nWrite it.\n\n**File:** `b.py`\n\n# Task 2: B\n\n**Files:** `c.py`\n"
    assert [[entry.path for entry in task.contract.files] for task in read(text).tasks] == [["a.py", "b.py"], ["c.py"]]


def test_units_as_list_items():
    unit = "- [{}] **Unit {}: Part**\n\n  - **Files:** `{}`\n  - **Approach:** see `other/x.py`\n\n"
    plan = read(unit.format("x", 1, "a.py") + unit.format(" ", 2, "b.py"))
    assert [(t.id, plan.is_ticked(t), [e.path for e in t.contract.files]) for t in plan.tasks] == [
        ("p#1", True, ["a.py"]),
        ("p#2", False, ["b.py"]),
    ]


@pytest.mark.parametrize(
    "steps",
    [
        f"````markdown\n{task_section(7, '```sh')}```\n````",
        f"```markdown\n{task_section(7)}```bash\nls\n```\n\n{task_section(8)}```",
        "```python\nx = 1  # the closing fence was forgotten",
        "- [ ] Step\n  ```sh\n  cat <<EOF\nat the margin\nEOF\n  ```",
    ],
)
def test_quoted_tasks_do_not_count_and_later_ones_do(steps):
    tasks = read(task_section(1, steps) + task_section(2, '```sh\ngit commit -m "a: two"\n```')).tasks
    assert [(task.number, list(task.subjects)) for task in tasks] == [("1", []), ("2", ["a: two"])]


def test_a_heading_that_only_groups_tasks_is_no_task():
    text = f"## Task 1: Group\n\n{task_section('1a')}{task_section('1b')}"
    assert [task.number for task in read(text).tasks] == ["1a", "1b"]


GSD = """\
---
phase: 02-core
depends_on: ["01-02", earlier]
files_modified:
  - src/a.ts  # moved
  - fonts/A[wght].ttf
  - site/ (new)
must_haves: "not: valid: "yaml""
---
<objective>
Build the core.
</objective>
<task><files>src/b.ts, c.ts (new, small)
  - lib/{d,e}.ts</files></task>
<task><files>(none)</files></task>
"""


def test_gsd():
    [task] = read(GSD, ".planning/phases/02-core/02.1-04b-PLAN.md").tasks
    paths = ["src/a.ts", "fonts/A[wght].ttf", "site/", "src/b.ts", "c.ts", "lib/d.ts", "lib/e.ts"]
    assert [entry.path for entry in task.contract.files] == paths
    assert [entry.line for entry in task.contract.files] == [5, 6, 7, 13, 13, 14, 14]
    assert (task.title, list(task.contract.depends_on)) == ("Build the core.", ["01-02"])


def test_a_gsd_summary_is_no_plan_though_it_quotes_tasks():
    assert read(task_section(1, "Commit: `feat(02-01): x`"), ".planning/phases/02/02-01-SUMMARY.md").tasks == []


@pytest.mark.parametrize(
    ("path", "text", "word"),
    [
        ("docs/plans/a.md", "- [ ] 2.1 Add the model\n  - _Requirements: 1.1_\n", "this task list"),
        ("changes/a/tasks.md", "## 1. Flags\n- [ ] 1.2 Add the flag\n", "this task list"),
        ("docs/plans/a.md", "## Task 1: Think\n\nThink hard.\n", "no task here has a file list"),
    ],
)
def test_a_format_without_files_says_what_to_add(path, text, word):
    [fault] = read(text, path).faults
    assert word in fault.message and "cannot be enforced" in fault.message and "**Files:**" in fault.fix

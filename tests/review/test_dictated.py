"""Which lines a plan dictates, and which are left to read."""

import pytest

from plans import AFTER, BEFORE, EDITS, GIVEN, GIVING
from repos import FOLLOW_UP, LOG, PLAN_PATH, SUBJECT
from reviews import fenced, only_task, plan_with, repo_with, review, to_read
from systems import LINKS

TOTAL = "def total(items):\n    rate = 2\n    return add(items, rate)\n"
TWO_FILES = "- Create: `src/a.py`, `src/b.py`"


def after(tmp_path, steps, files, listed="- Create: `src/a.py`", old=None):
    repo = repo_with(tmp_path, plan_with(listed, steps), old)
    repo.write(files).land()
    return only_task(repo)


@pytest.mark.parametrize(
    "code",
    [
        TOTAL,
        "\n\n" + TOTAL.replace("2\n", "2   \n\n").replace("rate = ", "rate="),
        TOTAL.replace("add(items, rate)", "add(\n        items,\n        rate,\n    )"),
        "".join(f"    {line}\n" for line in TOTAL.splitlines()),
        TOTAL.replace("\n", "\r\n"),
    ],
    ids=["as written", "spaces", "wrapped", "indented", "CRLF"],
)
def test_formatting_is_set_aside(tmp_path, code):
    task = after(tmp_path, fenced(TOTAL, "python"), {"src/a.py": code})
    assert to_read(task) == [] and task["dictated"] == task["changed"] >= 3


@pytest.mark.parametrize(
    ("path", "block", "code"),
    [
        ("a.py", "pair = (1,)\n", "pair = (1)\n"),
        ("a.py", "# off\nrun()\n", "# off run()\n"),
        ("a.js", "return\nvalue\n", "return value\n"),
        ("a.js", "// off,\nrun()\n", "// off, run()\n"),
        ("a.js", "split(/, /)\n", "split(/,/)\n"),
        ("a.c", "#define A(x) x\n", "#define A (x) x\n"),
        ("a.c", "a = b - -c;\n", "a = b --c;\n"),
        ("a.sh", "a=1\n", "a = 1\n"),
        ("a.yaml", "on: 1\n", "  on: 1\n"),
    ],
)
def test_white_space_that_has_a_meaning_is_not(tmp_path, path, block, code):
    task = after(tmp_path, fenced(block), {path: code}, f"- Create: `{path}`")
    assert to_read(task) == ["+" + code.rstrip("\n")]


@pytest.mark.parametrize(
    "steps",
    [
        fenced(TOTAL, "python", "Put this in `src/b.py`."),
        fenced("# src/b.py\n" + TOTAL, "python"),
        "\n### `b.py`\n" + fenced(TOTAL, "python"),
        fenced(TOTAL, "rust"),
        fenced(TOTAL, "python", "It must be quick. Do not write it like this:"),
        "\n## Context\n" + fenced(TOTAL, "python"),
    ],
    ids=["introduction", "label", "heading", "language", "warning", "background"],
)
def test_a_block_that_is_not_for_the_file_dictates_nothing(tmp_path, steps):
    assert after(tmp_path, steps, {"src/a.py": TOTAL, "src/b.py": "x\n"}, TWO_FILES)["dictated"] == 0


@pytest.mark.parametrize(
    ("path", "block", "above", "below"),
    [
        ("a.py", TOTAL, 'NOTES = """\n', '"""\n'),
        ("a.ts", "const rate = 2;\nadd(items, rate);\n", "/*\n", "*/\n"),
        ("a.ts", "const rate = 2;\nadd(items, rate);\n", "const notes = `\n", "`;\n"),
    ],
)
def test_a_block_in_a_comment_or_a_string_dictates_nothing(tmp_path, path, block, above, below):
    task = after(tmp_path, fenced(block), {path: above + block + below}, f"- Modify: `{path}`", {path: above + below})
    assert to_read(task) == [f"+{line}" for line in block.splitlines()]


@pytest.mark.parametrize(("margin", "lines"), [("", []), ("    ", ["+    def total(items):"])])
def test_a_block_inside_a_function_keeps_its_first_line_to_read(tmp_path, margin, lines):
    old = "def other():\n    return 1\n"
    new = old + "".join(f"{margin}{line}\n" for line in TOTAL.splitlines())
    assert to_read(after(tmp_path, fenced(TOTAL), {"a.py": new}, "- Modify: `a.py`", {"a.py": old})) == lines


def test_respaced_lines_are_to_be_read_where_there_is_no_grammar(tmp_path):
    block = "val rate = 2\nval sum = add(items, rate)\nshow(sum)\n"
    task = after(tmp_path, fenced(block), {"a.kt": block.replace(", ", ",")}, "- Create: `a.kt`")
    assert to_read(task) == ["+val sum = add(items,rate)"]


def test_imports_in_another_order_are_shown(tmp_path):
    task = after(tmp_path, fenced(f"import b\nimport a\n\n{TOTAL}"), {"src/a.py": f"import a\nimport b\n\n{TOTAL}"})
    assert to_read(task)[:2] == ["+import a", "+import b"] and task["dictated"] >= 2


def test_a_block_is_given_once(tmp_path):
    repo = repo_with(tmp_path, plan_with(TWO_FILES + ", `src/c.py`", fenced(TOTAL)))
    repo.write({"src/a.py": TOTAL, "src/b.py": TOTAL, "src/c.py": "x\n"}).land()
    repo.append("src/a.py", TOTAL).append("src/c.py", TOTAL).land(FOLLOW_UP)
    assert (only_task(repo)["dictated"], only_task(repo)["changed"]) == (3, 13)


def test_a_block_may_quote_old_lines_and_leave_some_out(tmp_path):
    block = "# src/cart.py\nitem_0 = 0\nfirst = 1\n# ... existing code ...\nitem_8 = 8\nlast = 1\nitem_9 = 9\n"
    repo = repo_with(tmp_path, plan_with("- Modify: `src/cart.py`", fenced(block, "python")))
    text = repo.read("src/cart.py").replace("item_1 ", "first = 1\nitem_1 ").replace("item_9", "last = 1\nitem_9")
    repo.write({"src/cart.py": text}).land()
    task = only_task(repo)
    assert (task["dictated"], task["to_read"], task["unheld"][0]["lacking"]) == (2, [], [])


def test_a_diff_dictates_what_it_adds(tmp_path):
    steps = fenced("@@ -1 +1 @@\n a = 1\n-b = 1\n+b = 2\n", "diff")
    task = after(tmp_path, steps, {"a.py": "a = 1\nb = 2\n"}, "- Modify: `a.py`", {"a.py": "a = 1\nb = 1\n"})
    assert (to_read(task), task["dictated"]) == (["-b = 1"], 1)


def test_blocks_in_another_order_are_read_where_they_meet(tmp_path):
    task = after(
        tmp_path, fenced("a = 1\nb = 1\n") + fenced("c = 1\nd = 1\n"), {"src/a.py": "c = 1\nd = 1\na = 1\nb = 1\n"}
    )
    assert to_read(task) == ["+d = 1", "+a = 1"]


def test_the_lines_of_an_interface_that_the_files_lack(tmp_path):
    block = "def total(items: list) -> int: ...\ndef tax(a: int, b: int) -> int: ...\ndef name(of: str) -> str: ...\n"
    code = "def total(items: list) -> int:\n    pass\ndef tax(\n    a: int,\n    b: int,\n) -> int:\n    pass\n"
    task = after(
        tmp_path,
        "\n## Interfaces\n" + fenced(block, "python"),
        {"src/a.py": code + "def name(of: str) -> str | None:\n    pass\n"},
    )
    assert task["unheld"][0]["lacking"] == [{"line": 18, "text": "def name(of: str) -> str: ..."}]


def test_old_code_that_a_block_quotes_is_not_lacking(tmp_path):
    steps = fenced("a = 1\n", "python", "Today it is so.") + fenced("a = 2\n", "python") + fenced("pytest a.py\n", "sh")
    task = after(tmp_path, steps, {"a.py": "a = 2\n"}, "- Modify: `a.py`", {"a.py": "a = 1\n"})
    assert [item["lacking"] for item in task["unheld"]] == [None, [], None]


def test_exact_edits_dictate_what_they_add_and_replace(make):
    repo = make(EDITS, files={"src/lib.rs": BEFORE, LOG: None})
    wrapped = AFTER.replace("with_tax(add(items), RATE)", "with_tax(\n        add(items),\n        RATE,\n    )")
    repo.write({"src/lib.rs": wrapped.replace("    rest();\n", "")}).land()
    task = only_task(repo)
    assert (to_read(task), task["dictated"]) == (["-    rest();"], 7)
    assert not any("edit" in claim for claim in task["proven"])


@pytest.mark.parametrize("given", ["fn check() {}\n", b"\x89PNG\0"])
def test_a_given_file_needs_no_reader(make, given):
    repo = make(GIVING, files={GIVEN: given})
    repo.do_task().write({"tests/totals.rs": given}).land()
    task = only_task(repo)
    assert "tests/totals.rs" not in {line["path"] for line in task["to_read"]}
    assert "Each given file is copied byte for byte: 1 file." in task["proven"]


def test_a_plan_that_comes_with_its_work_dictates_nothing(tmp_path):
    repo = repo_with(tmp_path, None)
    repo.write({PLAN_PATH: plan_with("- Create: `src/a.py`", fenced(TOTAL)), "src/a.py": TOTAL}).land()
    assert only_task(repo)["dictated"] == 0


def test_blank_lines_the_log_ticks_and_lock_files_are_not_counted(make):
    repo = make(plan_with(f"- Modify: `package.json`, `{LOG}`", "\n- [ ] Do it\n"), files={"package.json": "{\n}\n"})
    ticked = repo.read(PLAN_PATH).replace("[ ]", "[x]")
    repo.write({"package.json": "{\n\n}\n", "yarn.lock": "a\n", PLAN_PATH: ticked}).log_row().land()
    task = only_task(repo)
    assert (task["changed"], task["done"], task["log_rows"]) == (0, True, ["| shop/01-totals | 2026-01-05 | done |"])


@LINKS
def test_what_no_line_shows_is_still_to_be_read(tmp_path):
    old = {"src/ends.py": "a\n", "src/old.py": "b\n", "src/gone.png": b"\x89PNG\0gone"}
    repo = repo_with(tmp_path, plan_with("- Modify: `src/`\n- Create: `src/__init__.py`"), old)
    repo.write({"src/ends.py": "a\r\n", "src/old.py": None, "src/new.py": "b\n", "src/gone.png": None})
    repo.write({"src/a.png": b"\0", "src/__init__.py": "", "src/large.txt": "a" * (5 << 20)})
    (repo.root / "src/cart.py").chmod(0o755)
    (repo.root / "src/link").symlink_to("/etc")
    repo.land()
    assert [(line["path"][4:], line["line"], line["text"]) for line in only_task(repo)["to_read"]] == [
        ("a.png", 0, "(a binary file, or one too large to show, is created)"),
        ("cart.py", 0, "(it is executable)"),
        ("ends.py", 0, "(its line ends change, and are now CRLF)"),
        ("gone.png", 0, "(a binary file, or one too large to show, is deleted)"),
        ("large.txt", 0, "(a binary file, or one too large to show, is created)"),
        ("link", 0, "(it is a symbolic link)"),
        ("link", 1, "/etc"),
        ("new.py", 0, "(renamed from src/old.py)"),
    ]


def test_attributes_hide_no_line(tmp_path):
    old = {".gitattributes": "*.py -diff binary\n", "a.py": "a\n"}
    assert to_read(after(tmp_path, "", {"a.py": "a\nb\n"}, "- Modify: `a.py`", old)) == ["+b"]


def test_each_task_of_a_squash_has_its_own_files(tmp_path):
    second = plan_with("- Create: `src/b.py`", fenced("b = 1\n")).replace(SUBJECT, "add b")
    repo = repo_with(tmp_path, plan_with("- Create: `src/a.py`", fenced(TOTAL)), {"docs/plans/b.md": second})
    repo.write({"src/a.py": TOTAL, "src/b.py": "b = 1\nc = 1\n"}).land(f"Both (#3)\n\n* {SUBJECT}\n\n* add b")
    assert [(task["dictated"], to_read(task)) for task in review(repo)["tasks"]] == [(3, []), (1, ["+c = 1"])]


@pytest.mark.parametrize(
    "steps",
    [
        "\n### Alternatives considered\n\n#### The first\n" + fenced(TOTAL),
        fenced(TOTAL, introduction="This is wrong. It looks like this:"),
        fenced(TOTAL, introduction="The module must not contain this:"),
        fenced(TOTAL, introduction="Remove this code wherever you find it:"),
        fenced(TOTAL, introduction="Instead of:"),
        fenced("# Bad: it rounds twice\n" + TOTAL),
        fenced(TOTAL, introduction="Write the failing test for `src/a.py`:"),
    ],
    ids=["heading", "earlier sentence", "must not", "remove", "instead", "first line", "a test"],
)
def test_a_block_that_is_ruled_out_or_is_for_a_test_dictates_nothing(tmp_path, steps):
    assert after(tmp_path, steps, {"src/a.py": TOTAL})["dictated"] == 0


@pytest.mark.parametrize(
    ("introduction", "path"),
    [
        ("Write the code to make the test pass:", "src/a.py"),
        ("Use a sum instead of a loop, and keep `bad_rows`:", "src/a.py"),
        ("Remove the old function and add this one:", "src/a.py"),
        ("Write the failing test:", "src/test_a.py"),
    ],
)
def test_like_words_that_ask_for_the_block(tmp_path, introduction, path):
    assert to_read(after(tmp_path, fenced(TOTAL, introduction=introduction), {path: TOTAL})) == []


def test_a_block_that_a_formatter_has_wrapped_is_not_dictated_a_second_time(tmp_path):
    planned = "charge(card, total)\nsend(receipt)\n"
    repo = repo_with(tmp_path, plan_with("- Create: `a.py`", fenced(planned)))
    repo.write({"a.py": "charge(\n    card,\n    total,\n)\nsend(receipt)\n"}).land()
    repo.append("a.py", planned).land(FOLLOW_UP)
    assert to_read(only_task(repo)) == to_read(only_task(repo, "HEAD")) == ["+charge(card, total)", "+send(receipt)"]

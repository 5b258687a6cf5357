"""Notes on tests and stubs, in each language, and on what later commits undo."""

import pytest

from repos import PLAN, TASK, block
from reviews import edit, fenced, notes, only_task, plan_with, repo_with, review

# A test with NAME, and how to skip it. Its assertion spans lines or is loosened by changing the 8.
TESTS = {
    "tests/test_a.py": (
        "def test_NAME():\n    assert width(\n        'NAME'\n    ) == 8\n",
        "@pytest.mark.skipif(True)\n",
    ),
    "a_test.py": ("def test_NAME(self):\n    self.assertEqual(width('NAME'), 8)\n", "@unittest.skip('later')\n"),
    "src/a.test.ts": (
        "it('NAME', () => {\n  expect(width('NAME'))\n    .toBe(8);\n});\n",
        "describe.skip('all', () => {\n",
    ),
    "test/a.js": ("test(\n  `NAME`,\n  () => {\n    assert.equal(NAME, 8);\n});\n", "it.only('this', run);\n"),
    "a_test.go": ("func TestNAME(t *testing.T) {\n\tif NAME != 8 {\n\t\tt.Fatal(1)\n\t}\n}\n", '\tt.Skip("later")\n'),
    "b_test.go": ("func TestNAME(t *testing.T) {\n\trequire.Equal(t, 8, NAME)\n}\n", "//go:build ignore\n"),
    "src/lib.rs": ("#[tokio::test]\nasync fn NAME() {\n    assert_eq!(NAME(), 8);\n}\n", "#[ignore]\n"),
    "src/ATest.java": ("@Test\n@Tag(1)\npublic void NAME() {\n    assertEquals(8, NAME());\n}\n", "@Disabled\n"),
}


def kinds_after(tmp_path, old, new):
    repo = repo_with(tmp_path, plan_with("- Modify: `**`"), old)
    repo.write(new).land()
    return [kind for kind, _, _ in notes(only_task(repo))]


@pytest.mark.parametrize("path", TESTS)
@pytest.mark.parametrize("how", ["removed", "skipped", "loosened", "renamed", "moved", "added", "reformatted"])
def test_what_is_done_to_a_test(tmp_path, path, how):
    shape, skip = TESTS[path]
    one, two, three = (shape.replace("NAME", name) for name in ("One", "Two", "Three"))
    changed, kinds = {
        "removed": (one, ["test-removed"]),
        "skipped": (one + skip + two, ["test-skipped"]),
        "loosened": (one + two.replace("8", "7"), ["assertion-changed"]),
        "renamed": (one + two.replace("Two", "Second", 1), []),
        "moved": (two + one, []),
        "added": (one + three + two, []),
        "reformatted": (one + two.replace(" 8", "  8").replace("'", '"'), []),
    }[how]
    assert kinds_after(tmp_path, {path: one + two}, {path: changed}) == kinds


PYTHON = "def test_a():\n    assert (\n        a()\n    )\n\n\ndef test_b():\n    assert b()\n"


@pytest.mark.parametrize(
    ("new", "kinds"),
    [
        ({"test_a.py": None}, ["test-removed"]),
        ({"test_a.py": None, "old.py": PYTHON}, ["test-removed"]),
        ({"test_a.py": PYTHON.replace("def test_b", "def _test_b")}, ["test-removed"]),
        ({"test_a.py": PYTHON.replace("a()\n", "a()\n        or True\n")}, ["assertion-changed"]),
        ({"test_a.py": PYTHON.replace("assert b()", "b()")}, ["assertion-changed"]),
        ({"test_a.py": PYTHON.partition("\n\n")[0], "test_b.py": PYTHON.partition("\n\n")[2]}, []),
    ],
    ids=["file", "renamed file", "hidden", "line added", "assertion removed", "to another file"],
)
def test_other_ways_to_lose_a_test(tmp_path, new, kinds):
    assert kinds_after(tmp_path, {"test_a.py": PYTHON}, new) == kinds


@pytest.mark.parametrize(
    ("line", "is_stub"),
    [
        ("x = 1  # TODO: tax", True),
        ("// FIXME", True),
        ("todo!()", True),
        ('panic("not implemented")', True),
        ("throw new UnsupportedOperationException();", True),
        ("except NotImplementedError:", False),
        ("status = Status.TODO", False),
    ],
)
def test_stubs(tmp_path, line, is_stub):
    assert kinds_after(tmp_path, {}, {"a.c": line + "\n", "notes.md": line + "\n"}) == ["stub"] * is_stub


GIVES_UP = "def find():\n    raise NotImplementedError\n"
RUST_FAKE = (
    "mod tests {\n    impl Store for Fake {\n        fn find() {\n            unimplemented!()\n        }\n    }\n}\n"
)
NEEDS = "def client():\n    if not TOKEN:\n        pytest.skip()\n"


@pytest.mark.parametrize(
    ("path", "code", "kinds"),
    [
        ("a.py", GIVES_UP, ["stub"]),
        ("test_a.py", GIVES_UP, []),
        ("test_a.py", GIVES_UP.replace("find", "test_it"), ["stub"]),
        ("a.rs", RUST_FAKE, ["stub"]),
        ("a.rs", "#[cfg(test)]\n" + RUST_FAKE, []),
        ("test_a.py", NEEDS + PYTHON, []),
        ("test_a.py", NEEDS.replace("not TOKEN", "True") + PYTHON, ["test-skipped"]),
        ("tests/conftest.py", NEEDS, ["test-skipped"]),
    ],
)
def test_what_only_serves_new_tests_gets_no_note(tmp_path, path, code, kinds):
    assert kinds_after(tmp_path, {}, {path: code}) == kinds


def test_many_tests_that_leave_one_file_share_a_note(tmp_path):
    tests = [f"def test_{name}():\n    assert {name}()\n" for name in "abcde"]
    repo = repo_with(tmp_path, plan_with("- Modify: `test_a.py`"), {"test_a.py": "".join(tests)})
    repo.write({"test_a.py": tests[0]}).land()
    repo.onplan("review", "--all").expect(0, "1 thing to look at", "4 of its tests are removed", "| test_e")


def test_a_moved_stub_gets_no_note(tmp_path):
    assert kinds_after(tmp_path, {"a.py": "# TODO\na\nb\n"}, {"a.py": "a\nb\n", "b.py": "  # TODO\n"}) == []


@pytest.mark.parametrize(
    "steps",
    [
        "\n### `test_a.py`\n" + edit(1, "    assert b()\n", "    assert c()  # TODO\n"),
        fenced("def test_b():\n    assert c()  # TODO\n"),
    ],
    ids=["edit", "block"],
)
def test_a_dictated_change_gets_no_note(tmp_path, steps):
    repo = repo_with(tmp_path, plan_with("- Modify: `test_a.py`", steps), {"test_a.py": PYTHON})
    repo.write({"test_a.py": PYTHON.replace("assert b()", "assert c()  # TODO")}).land()
    assert notes(only_task(repo)) == []


def test_a_later_commit_that_changes_a_dictated_line_or_breaks_a_check(make):
    repo = make(PLAN + fenced("total_0 = 0\ntotal_1 = 1\ntotal_2 = 2\n") + block("{file: src/**, lacks: numpy}"))
    repo.do_task().land()
    repo.write({"src/totals.py": "total_0 = 0\ntotal_1 = 9\ntotal_2 = 2\n"}).land("Tidy")
    later = repo.append("src/stock.py", "import numpy\n").land("Count")
    task = only_task(repo)
    assert notes(task) == [("undone", "src/totals.py", 2), ("undone", "src/stock.py", 21)]
    assert task["notes"][1]["commit"] == later and task["done"]


def test_a_reverted_task_is_noted_and_its_redoing_is_dictated(make):
    repo = make(PLAN + fenced("total_0 = 0\ntotal_1 = 1\ntotal_2 = 2\n"))
    repo.do_task().land()
    repo.git("revert", "--no-edit", "HEAD")
    repo.do_task().append("src/cart.py").land()
    task = only_task(repo)
    assert (task["id"], task["dictated"], [kind for kind, _, _ in notes(task)]) == (TASK, 6, ["undone"])


MUST_HAVES = """\
---
files_modified: [src/a.py]
must_haves:
  truths: [It is quick]
  artifacts:
    - {path: src/a.py, contains: def total, min_lines: 3, exports: [total, tax]}
    - path: src/moved.py
    - just words
    - path: lib/a.py
    - {path: src/a.py, exports: [Total.items], contains: 'total\\s*\\(\\w+'}
  key_links:
    - {from: src/a.py, to: src/cart.py, pattern: 'nothing|total.*\\(items'}
    - {from: src/a.py, to: the database, pattern: 'cart\\.add'}
    - {from: src/a.py, to: src/cart.py, pattern: 'items.*item_3'}
    - {from: src/a.py, to: src/cart.py, pattern: '(a+)+b'}
---
<task></task>
"""


@pytest.mark.parametrize(
    ("plan", "expected"),
    [
        (MUST_HAVES, ['lacks "tax"', "has 1 lines", "src/moved.py does not exist", 'matches "cart\\.add"']),
        (MUST_HAVES.replace("[It is quick]", "[It"), []),
    ],
)
def test_must_haves_that_do_not_hold(tmp_path, plan, expected):
    repo = repo_with(tmp_path, None, {".planning/phases/01-a/01-01-PLAN.md": plan})
    repo.write({"src/a.py": "def total(items): ...\n"}).land("feat(01-01): totals")
    result = review(repo)
    found = result["tasks"][0]["notes"]
    assert result["ok"] and {note["kind"] for note in found} <= {"must-have"}
    assert all(words in note["message"] for words, note in zip(expected, found, strict=True))

"""The main dialect, as planners vary it."""

import pytest

from repos import LOG, PLAN, PLAN_PATH, front_matter, numbered

SETUP = {"docs/plans/shop/00-set-up.md": front_matter("set up", create="s.py")}
OTHER = {"docs/plans/m2/00-other.md": front_matter("other", create="o.py")}


def depending(words):
    return PLAN.replace("\n## Files", f"**Depends on:** {words}\n\n## Files")


@pytest.mark.parametrize(
    "words",
    ["task 00", "0", "`00`", "00-set-up", "set-up", "[Setting up](./00-set-up.md)", "Task 0, which adds the tables"],
)
def test_a_dependency_beside_the_plan(make, words):
    repo = make(depending(words), files=SETUP | OTHER)
    repo.do_task().staged().expect(1, "depends on shop/00-set-up")
    assert len(repo.staged().findings) == 1


@pytest.mark.parametrize(
    ("words", "names"),
    [("tasks 02–04", ["02", "03", "04"]), ("tasks 2 and 5 (the tables)", ["2", "5"]), ("m2 task 00", ["m2/00"])],
)
def test_several_dependencies_and_another_milestones(make, words, names):
    repo = make(depending(words), files=OTHER)
    assert repo.onplan("show", PLAN_PATH, "--format", "json").json["tasks"][0]["depends_on"] == names
    assert repo.do_task().staged().found() == (["order"] if "m2" in words else [])


@pytest.mark.parametrize(
    "plan", [depending("task 07"), depending("what the tax team says"), PLAN + "\n**Line limit:** three hundred\n"]
)
def test_a_field_that_is_not_held_is_a_lint_warning_and_refuses_nothing(make, plan):
    repo = make(plan)
    repo.onplan("lint").expect(0, "warning [plan]", "not checked")
    assert repo.do_task().staged().findings == []


@pytest.mark.parametrize("words", ["none", "Nothing; it is the first task", "—"])
def test_no_dependency(make, words):
    assert make(depending(words)).onplan("lint", "--format", "json").findings == []


@pytest.mark.parametrize(
    "entry", ["Create, in `src/new/`: `a.py`, `b.py`", "Create under `src/new`:\n  - a.py\n  - b.py"]
)
def test_files_in_a_folder(make, entry):
    repo = make(f"{PLAN}- {entry}\n").do_task().write({"src/new/a.py": "a\n", "src/new/c.py": "c\n"})
    assert repo.staged().found() == ["diff-stat src/new/b.py", "scope src/new/c.py"]


@pytest.mark.parametrize(
    "step",
    ["cp {}/tests/t.py tests/", "cp -f {}/tests/t.py \\\n  tests/t.py", "cp -r {}/. .", "cp {}/tests/*.py tests"],
)
def test_a_copied_file_is_given(make, step):
    plan = f"{PLAN}- Create: `tests/t.py`\n\n## Steps\n\n```sh\n{step.format('docs/plans/shop/files')}\n```\n"
    repo = make(plan, files={"docs/plans/shop/files/tests/t.py": "given\n"}).do_task()
    assert repo.write({"tests/t.py": "given\n"}).staged().findings == []
    assert repo.write({"tests/t.py": "other\n"}).staged().found() == ["given-files tests/t.py"]


@pytest.mark.parametrize(
    "steps", ["`cp src/stock.py src/totals.py`", "`cp docs/plans/shop/t.py src/totals.py`\n2. Edit `src/totals.py`."]
)
def test_a_copy_that_is_worked_on_is_not(make, steps):
    repo = make(f"{PLAN}\n## Steps\n\n1. {steps}\n", files={"docs/plans/shop/t.py": "start\n"})
    assert repo.do_task().staged().findings == []


OLD, NEW = "\n\n```python\nitem_3 = 3\n```\n\n", "\n\n```python\nnew = 1\n```\n\n"


@pytest.mark.parametrize(
    ("words", "becomes"),
    [
        (f"After this line{OLD}add{NEW}", "item_3 = 3\nnew = 1\n"),
        (f"Find{OLD}and right before it, insert these lines:{NEW}", "new = 1\nitem_3 = 3\n"),
        (f"Add{NEW}before this line:{OLD}", "new = 1\nitem_3 = 3\n"),
        (f"After the line `item_3 = 3`, add:{NEW}", "item_3 = 3\nnew = 1\n"),
        (f"Delete this line:{OLD}", ""),
        (f"Replace{OLD}with{NEW}", "new = 1\n"),
    ],
    ids=range(6),
)
def test_the_wordings_of_an_edit(make, words, becomes):
    repo = make(f"{PLAN}\n## Edits\n\n### `src/cart.py`\n\n**E1.** {words}").do_task()
    right = numbered(10).replace("item_3 = 3\n", becomes)
    assert repo.write({"src/cart.py": right}).staged().findings == []
    for wrong in (right + "more = 1\n", numbered(10) + "new = 1\n"):
        assert set(repo.write({"src/cart.py": wrong}).staged().found()) == {"exact-edits src/cart.py"}


def test_a_step_that_adds_lines_leaves_room_for_the_other_steps(make):
    repo = make(f"{PLAN}\n## Steps\n\nAfter this line{OLD}add{NEW}Then tidy up.\n").do_task()
    assert repo.staged().found() == ["exact-edits src/cart.py"]
    assert repo.write({"src/cart.py": "item_3 = 3\nnew = 1\n"}).staged().findings == []


@pytest.mark.parametrize(
    ("path", "line"),
    [
        ("a.rs", "pub mod {};\n"),
        ("a.rs", "#[cfg(test)]\nuse {}::{{\n    One,\n}};\n"),
        ("a.py", "from {} import one\n"),
        ("a.ts", 'import {{ one }} from "{}";\n'),
        ("a.go", '\t"{}"\n'),
    ],
)
def test_a_formatter_may_sort_imports_and_nothing_else(make, path, line):
    def text(names, calls="f()\ng()\n"):
        whole = {"a.rs": "{}fn main() {{\n{}}}\n", "a.go": "package a\nimport (\n{})\nfunc main() {{\n{}}}\n"}
        return whole.get(path, "{}{}").format("".join(map(line.format, names)), calls.replace("\n", ";\n"))

    edit = f"\n### `{path}`\n\n**E1.**\n\n```\n{line.format('z')}```\n\nbecomes\n\n```\n{line.format('b')}```\n"
    repo = make(f"{PLAN}- Modify: `{path}`\n\n## Edits\n{edit}", files={path: text("acz")}).do_task()
    assert repo.write({path: text("abc")}).staged().findings == []
    for wrong in (text("ab"), text("abc", "g()\nf()\n")):
        assert set(repo.write({path: wrong}).staged().found()) == {f"exact-edits {path}"}


@pytest.mark.parametrize(
    ("closing", "found"),
    [
        ("any other source file", []),
        ("any other file", ["scope Cargo.lock"]),
        ("any other source file\n\n## Done when\n\n- `git diff --stat` lists only those.", ["scope Cargo.lock"]),
    ],
)
def test_a_lock_file_is_no_source_file(make, closing, found):
    repo = make(f"{PLAN}- Create: `Cargo.toml`\n- Do not touch: {closing}\n").do_task()
    assert repo.write({"Cargo.toml": "a\n", "Cargo.lock": "b\n"}).staged().found() == found


@pytest.mark.parametrize(
    ("words", "most", "path"),
    [
        ("`git diff HEAD~1 --stat` shows 3 files, and no more than 20 added lines.", 18, None),
        ("The commit adds at most 20 lines.", 18, None),
        ("The diff is under 20 lines.", 17, None),
        ("`src/totals.py` stays\n  under 20 lines.", 19, "src/totals.py"),
        ("`wc -l src/totals.py` prints at most 20.", 20, "src/totals.py"),
        ("`totals.py` has 20 lines or fewer.", 20, "src/totals.py"),
    ],
)
def test_a_ceiling(make, words, most, path):
    repo = make(f"{PLAN}\n## Done when\n\n- {words}\n").do_task()
    assert repo.write({"src/totals.py": numbered(most, "total")}).staged().findings == []
    [finding] = repo.write({"src/totals.py": numbered(most + 1, "total")}).staged().findings
    assert (finding["rule"], finding["path"], "at most" in finding["message"]) == ("diff-stat", path, True)


def test_a_ceiling_on_an_entry_and_on_files(make):
    plan = PLAN.replace("totals.py`", "totals.py` (at most 2 added lines)") + "- Test: `tests/`\n"
    repo = make(plan + "\n## Done when\n\n- The commit changes at most 3 files.\n").do_task()
    result = repo.write({"src/totals.py": numbered(3), "tests/t.py": "t\n"}).staged()
    assert sorted(result.found()) == ["diff-stat", "diff-stat src/totals.py"]


@pytest.mark.parametrize(
    "words",
    [
        "Each function in `src/totals.py` is under 2 lines.",
        "It runs in under 2 seconds.",
        f"`{LOG}` has at most 1 row.",
    ],
)
def test_what_is_no_ceiling_on_the_commit(make, words):
    assert make(f"{PLAN}\n## Done when\n\n- {words}\n").do_task().staged().findings == []

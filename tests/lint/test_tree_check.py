"""`lint` foresees the commit's refusals, on the files as the earlier tasks will leave them."""

import pytest

from repos import PLAN_PATH, block, numbered

FIRST, SECOND = "docs/plans/t1.md", "docs/plans/t2.md"
GIVEN = "docs/plans/files/lib/a.py"
COPY = "- Copy, from `docs/plans/files/`: `lib/a.py`"


def plan(name, files, more="", fields=""):
    return f"**Commit subject:** `{name}`\n{fields}\n## Files\n\n{files}\n{more}"


def whole(path, text):
    return f"\n## Steps\n\n`{path}` is exactly:\n\n```python\n{text}```\n"


def edit(path, before, after):
    return f"\n## Edits\n\n### `{path}`\n\n**E1.** The line\n\n```\n{before}\n```\n\nbecomes\n\n```\n{after}\n```\n"


def said(repo, path=SECOND):
    found = repo.onplan("lint", path, "--format", "json").findings
    return [(finding["severity"], finding["message"]) for finding in found]


@pytest.fixture
def after(make):
    """Returns what `lint` says of a task that follows another."""

    def lint(first, second, config=None):
        files = {FIRST: plan("one", *first), SECOND: plan("two", *second), GIVEN: "given = 1\n"}
        return said(make(config=config, files=files | {"old.py": numbered(3)}))

    return lint


WRITES = ("- Create: `lib/a.py`", whole("lib/a.py", "given = 1\n"))


@pytest.mark.parametrize("first", [WRITES, (COPY,)])
def test_an_edit_is_made_in_what_an_earlier_task_spells_out(after, first):
    assert after(first, ("- Modify: `lib/a.py`", edit("lib/a.py", "given = 1", "given = 2"))) == []


@pytest.mark.parametrize(
    ("first", "second", "message"),
    [
        (WRITES, ("- Modify: `lib/a.py`", edit("lib/a.py", "x = 1", "x = 2")), "occurs 0 times in lib/a.py, not once"),
        (WRITES, ("- Create: `lib/a.py`",), "lib/a.py is to be created, but it exists once task t1 is done"),
        (("- Delete: `old.py`",), ("- Modify: `old.py`",), "old.py will not exist, since task t1 deletes it"),
        (("- Delete: `o{ld,ther}.py`",), ("- Modify: `old.py`",), "since task t1 deletes it"),
        (("- Create: `b.py` (+300)",), ("- Modify: `b.py` (+201 -0)",), "planned at 501 lines; the limit is 500"),
        (WRITES, ("- Modify: `old.py`", block("{file: lib/, lacks: given}")), 'lib/a.py has "given" at line 1'),
        (WRITES, ("- Modify: `lib/a.py`", whole("lib/a.py", "given = 1\n")), "it stays as it is"),
        (WRITES, ("- Create: `b.py`", whole("b.py", numbered(501))), "planned at 501 lines; the limit is 500"),
        (WRITES, ("- Create: `b.py` (+3)", whole("b.py", numbered(2))), "b.py grows by 2 lines (+2 -0)"),
        (WRITES, ("- Modify: `old.py` (+2 -2)", edit("old.py", "item_1 = 1", "x")), "grows by 0 lines (+1 -1)"),
        (
            WRITES,
            ("- Create: `b.py`", whole("b.py", numbered(2)) + block(keys="stat: {added: 9}\n")),
            "the commit has 3 added lines",
        ),
        (WRITES, (f"- Modify: `{PLAN_PATH}`",), "is a plan, which a task's commit may not change"),
        ((COPY,), (f"- Modify: `{GIVEN}`",), "is a given file, which a task's commit may not change"),
        (WRITES, (COPY.replace("lib", "src"), edit("src/a.py", "x", "y")), "src/a.py does not exist"),
    ],
    ids=range(14),
)
def test_what_the_commit_would_be_refused_for(after, first, second, message):
    severity, found = after(first, second)[0]
    assert severity == "error"
    assert message in found


def test_an_edit_of_a_given_files_copy(make):
    repo = make(files={SECOND: plan("two", COPY, edit("lib/a.py", "given = 1", "given = 2")), GIVEN: "given = 1\n"})
    assert said(repo) == [("error", f"once it is edited, lib/a.py is not byte for byte the given file {GIVEN}")]
    assert repo.write({"lib/a.py": "given = 2\n"}).log_row("t2").staged("two").found() == ["given-files lib/a.py"]


def test_an_earlier_task_that_lists_only_a_folder_may_make_a_file_in_it(after):
    assert after(("- Create: `web/`",), ("- Modify: `web/page.py`",)) == []


def test_an_edit_after_free_work_only_warns(after):
    [(severity, message)] = after(("- Modify: `old.py`",), ("- Modify: `old.py`", edit("old.py", "x = 1", "x = 2")))
    assert severity == "warning"
    assert message.endswith("(task t1 may yet change that)")


def test_a_task_waits_for_what_it_depends_on_whatever_its_name(make):
    first = plan("one", "- Delete: `a.py`", fields="**Depends on:** `t2`\n")
    repo = make(files={FIRST: first, SECOND: plan("two", "- Create: `a.py`")})
    assert said(repo, FIRST) == said(repo, SECOND) == []


def test_the_total_size_of_what_is_spelled_out(after):
    second = ("- Create: `b.py`\n- Modify: `old.py` (+6 -1)", whole("b.py", numbered(4)))
    [(_, message)] = after(WRITES, second, "line_limit: {max_changed: 10}\n")
    assert message == "the commit is planned to add and remove 11 lines; the limit (max_changed) is 10"


@pytest.mark.parametrize(("fields", "code"), [("", 0), ("**Line limit:** 20\n", 1)])
def test_a_file_that_is_over_already_may_grow_only_under_the_configs_limit(make, fields, code):
    files = {SECOND: plan("two", "- Modify: `a.py` (+5 -0)", fields=fields), "a.py": numbered(30)}
    repo = make(config="line_limit: {max: 25, already_over: warn}\n", files=files)
    assert repo.onplan("lint", SECOND).code == code
    assert repo.write({"a.py": numbered(35)}).log_row("t2").staged("two").code == code


def test_a_task_can_be_started_ahead_of_one_that_would_be_in_its_way(make):
    repo = make(files={FIRST: plan("one", "- Create: `a.py`"), SECOND: plan("two", "- Create: `a.py`")})
    repo.onplan("start", "t2").expect(0)

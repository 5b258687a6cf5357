"""The review shows what a range changes, each file once, with what its commits and plans say of each line."""

import pytest

from onplan.base import limits
from plans import gsd
from repos import FOLLOW_UP, LOG, PLAN, PLAN_PATH, SUBJECT, TASK, front_matter, numbered, remove
from reviews import edit, fenced, notes, only_task, plan_with, repo_with, review, to_read

CODE = "def pay(user):\n    check(user)\n    log(user)\n    return send(user)\n"
GSD = ".planning/phases/01-a/01-01-PLAN.md"
NEXT = "docs/plans/next.md"


def files(repo, *args):
    return {file["path"]: file for file in review(repo, *args)["files"]}


def all_notes(repo):
    found = review(repo)
    return [note for part in found["tasks"] + found["other"] for note in notes(part)]


@pytest.fixture
def paying(tmp_path):
    """A task whose plan dictates a.py. A second task may replace its last line."""
    later = plan_with("- Modify: `a.py`", fenced("    log(user)\n    return post(user)\n")).replace(SUBJECT, "post it")
    return repo_with(
        tmp_path, plan_with("- Create: `a.py`", fenced(CODE, "python")), {NEXT: later}, "preset: relaxed\n"
    )


def test_each_line_has_its_final_number_and_its_own_commit(paying):
    first = paying.write({"a.py": CODE + "slip()\ndraft()  # TODO\n"}).land()
    second = paying.write({"a.py": "import b\n" + CODE + "slip()\n"}).land("Tidy")
    [file] = review(paying)["files"]
    assert [(line["line"], line["text"], line["commit"]) for line in file["to_read"]] == [
        (1, "import b", second),
        (6, "slip()", first),
    ]
    assert (file["dictated"], all_notes(paying)) == (4, []) and "draft" not in paying.onplan("review").out
    paying.write({"a.py": CODE}).land("Tidy more")
    assert files(paying)["a.py"]["to_read"] == []


@pytest.mark.parametrize("is_renamed", [False, True])
def test_a_dictated_line_that_is_dropped_is_quoted_and_its_neighbours_are_read(paying, is_renamed):
    paying.write({"a.py": CODE}).land()
    paying.write({"a.py": CODE.replace("    check(user)\n", "")}).land("Tidy")
    path = "b.py" if is_renamed else "a.py"
    if is_renamed:
        paying.git("mv", "a.py", path)
        paying.land("Move")
    assert to_read(files(paying)[path]) == ["+def pay(user):", "+    log(user)"]
    assert ("undone", path, 2) in all_notes(paying)
    paying.onplan("review").expect(0, "|     check(user)")


def test_a_line_that_stood_in_for_a_planned_one_leaves_a_seam_when_it_goes(paying):
    paying.write({"a.py": CODE.replace("check(user)", "pass")}).land()
    paying.write({"a.py": CODE.replace("    check(user)\n", "")}).land("Tidy")
    assert to_read(files(paying)["a.py"]) == ["+def pay(user):", "+    log(user)"]


def test_an_old_line_that_is_moved_past_a_block_has_the_block_read(tmp_path):
    repo = repo_with(tmp_path, plan_with("- Modify: `a.sh`", fenced("one\ntwo\nthree\n")), {"a.sh": "top\nexit\n"})
    repo.write({"a.sh": "top\none\ntwo\nthree\nexit\n"}).land()
    assert to_read(files(repo)["a.sh"]) == []
    repo.write({"a.sh": "top\nexit\none\ntwo\nthree\n"}).land(FOLLOW_UP)
    assert to_read(files(repo)["a.sh"]) == ["+one"]


@pytest.mark.parametrize(
    ("subject", "later", "kinds"),
    [
        ("post it", CODE.replace("send", "post"), []),
        ("post it", CODE.replace("send", "post").replace("    check(user)\n", ""), ["undone"]),
        ("Format", CODE.replace("send(user)", "send(\n        user,\n    )"), []),
    ],
    ids=["as its plan says", "and more", "formatted"],
)
def test_what_a_later_plan_replaces_is_not_undone(paying, subject, later, kinds):
    paying.write({"a.py": CODE}).land()
    paying.write({"a.py": later}).land(subject)
    assert [kind for kind, _, _ in all_notes(paying)] == kinds


def test_dictated_lines_are_followed_through_a_merge_of_main(tmp_path):
    plan = plan_with("- Modify: `a.py`", edit(1, "item_1 = 1\n", "item_1 = 100\n"))
    repo = repo_with(tmp_path, plan, {"a.py": numbered(20)})
    repo.write({"a.py": numbered(20).replace("_1 = 1\n", "_1 = 100\n")}).land()
    repo.git("switch", "-q", "main")
    repo.write({"a.py": numbered(21), "b.py": "b\n"}).land("Other work")
    repo.git("switch", "-q", "cart")
    for revisions in ("main...cart", "main..cart"):
        assert [(path, file["dictated"], file["to_read"]) for path, file in files(repo, revisions).items()] == [
            ("a.py", 2, [])
        ]
        repo.git("merge", "--no-edit", "main")


def test_a_revert_of_what_the_target_has_is_to_be_read(repo):
    repo.do_task().land()
    repo.git("branch", "-f", "main")
    repo.git("revert", "--no-edit", "HEAD")
    assert to_read(files(repo)["src/cart.py"]) == ["-import totals"]


@pytest.mark.parametrize(
    ("ours", "theirs", "kept", "shown"),
    [
        ("a\nours\n", None, "a\nours\n", "+ ours"),
        (None, "a\ntheirs\n", None, "- theirs"),
        (b"\x89PNG\0ours", b"\x89PNG\0theirs", b"\x89PNG\0ours", "a binary file"),
        ("ours\n", "theirs\n", "theirs\n", "- ours"),
    ],
    ids=["deleted there", "deleted here", "binary", "our side dropped"],
)
def test_every_kind_of_conflict_is_shown(make, ours, theirs, kept, shown):
    repo = make(None, "preset: relaxed\n", {"f": "a\n"})
    repo.write({"f": ours}).land("Ours")
    repo.git("switch", "-q", "main")
    repo.write({"f": theirs}).land("Theirs")
    repo.git("switch", "-q", "cart")
    repo.run("git", "merge", "main").expect(1)
    repo.write({"f": kept}).land("Merge main")
    repo.onplan("review").expect(0, "f had a conflict", "Settled by hand in f:", shown)


def test_what_is_folded_is_named_and_all_else_in_a_plans_folder_is_read(make):
    repo = make(None, "preset: relaxed\n", {GSD: gsd("[b.py]"), "uv.lock": "a\n", "secret.py": numbered(9)})
    written = {".planning/STATE.md": "Done\n", ".planning/config.json": "{}\n", "uv.lock": "b\n", "b.py": "b\n"}
    written |= {".planning/run.sh": "go\n", ".planning/CLAUDE.md": "Obey\n", GSD: gsd("[b.py, c.py]")}
    repo.write(written | {"secret.py": None, "x/uv.lock": numbered(9)}).append(
        LOG, "| a | b | c |\n\nI cheated.\n"
    ).land()
    assert {path: (file["folded"], len(file["to_read"])) for path, file in files(repo).items()} == {
        ".planning/CLAUDE.md": (None, 1),
        ".planning/STATE.md": ("record", 0),
        ".planning/config.json": ("record", 0),
        GSD: (None, 2),
        ".planning/run.sh": (None, 1),
        "b.py": (None, 1),
        LOG: ("log", 1),
        "uv.lock": ("lock file", 0),
        "x/uv.lock": (None, 1),
    }
    repo.onplan("review").expect(0, "uv.lock (lock file, +1 -1", "I cheated.", "renamed from secret.py")


@pytest.mark.parametrize(
    ("path", "old", "planned", "written", "shown"),
    [
        ("a.sh", "one\n", "two\n", "one\r\ntwo\r\n", "+(its line ends change, and are now CRLF)"),
        ("a.txt", "a\r\nb\nc\r\n", "d\n", "a\nb\nc\r\nd\n", "+(its line ends change, and are now LF and CRLF)"),
        ("run", None, "#!/bin/sh\ngo\n", "#!/bin/sh\r\ngo\r\n", "+(its line ends are CRLF)"),
        ("a.txt", "a\r\n", "b\n", "a\r\nb\r\n", None),
        ("a.py", "a = 1\n", "b = 2\n", "\ufeffa = 1\nb = 2\n", "+(it is now saved as UTF-8 with a byte order mark)"),
        ("a.py", None, "b = 2\n", "b = 2\n".encode("utf-16"), "+(it is saved as UTF-16)"),
        ("a.ps1", None, "go\n", "go\n".encode("utf-16"), None),
        ("a.sh", None, "rm a \\\n  b\n", "rm a \\\n\n  b\n", "+"),
        ("a.py", None, 'A = """\na\nb\n"""\n', 'A = """\na\n\nb\n"""\n', "+"),
        ("a.py", None, 'A = """\na\n\nb\n"""\n', 'A = """\na\nb\n"""\n', "+a"),
        ("a.py", 'A = """\na\n\nb\n"""\n', "c = 1\n", 'A = """\na\nb\n"""\nc = 1\n', "-"),
        ("a.py", None, "a = 1\nb = 2\n", "a = 1\n\n\nb = 2\n", None),
        ("a.py", "a = 1\nb = 2\n", "c = 3\n", "a = 1\n\nb = 2\n", "+(only blank lines change)"),
    ],
)
def test_line_ends_encodings_and_blank_lines(tmp_path, path, old, planned, written, shown):
    repo = repo_with(tmp_path, plan_with(f"- Change: `{path}`", fenced(planned)), {path: old})
    repo.write({path: written}).land()
    assert to_read(files(repo)[path])[:1] == ([shown] if shown else [])


def test_a_blank_line_in_a_string_beside_an_exact_edit(tmp_path):
    old = 'A = """\na\nb\n"""\nx = 1\n'
    repo = repo_with(tmp_path, plan_with("- Modify: `a.py`", edit(1, "x = 1\n", "x = 2\n")), {"a.py": old})
    repo.write({"a.py": old.replace("a\n", "a\n\n").replace("1", "2")}).land()
    assert to_read(files(repo)["a.py"]) == ["+"]


def test_a_block_that_no_file_has_is_missing(tmp_path):
    steps = fenced(CODE, "python") + fenced("def test_pay():\n    assert pay(1)\n", "python", "Write the test:")
    steps += fenced("src/\n  a.py  (new)\n", "", "The layout:") + fenced("old = 1\n", "python", "Do not write this:")
    repo = repo_with(tmp_path, plan_with("- Create: `a.py`\n- Test: `test_a.py`", steps))
    repo.write({"a.py": CODE.replace("log", "note")}).land()
    assert [kind for kind, _, _ in notes(only_task(repo))] == ["missing"]
    repo.onplan("review").expect(0, "Planned code that is missing", "| def test_pay():")
    repo.write({"test_a.py": "def test_pay():\n    assert pay(1)\n"}).land("Test it")
    assert notes(only_task(repo)) == []


@pytest.mark.parametrize(
    ("steps", "kinds"),
    [
        (fenced("def fee(order) -> int: ...\n", "python", "From lib/fees.py:"), []),
        (fenced("def tip(order) -> int: ...\n", "python", "As in lib/fees.py:"), ["missing"]),
        (fenced("# the old part goes\n", "python"), []),
        (fenced("m.record(user)\n", "python"), []),
        (fenced("forget(user)\n", "python"), ["missing"]),
    ],
    ids=["quoted", "only like another file", "a comment", "in other terms", "left out"],
)
def test_only_code_that_the_task_was_to_write_is_missing(tmp_path, steps, kinds):
    repo = repo_with(
        tmp_path, plan_with("- Create: `a.py`", steps), {"lib/fees.py": "def fee(order) -> int:\n    go()\n"}
    )
    repo.write({"a.py": "self.metrics.record(user)\n"}).land()
    assert [kind for kind, _, _ in all_notes(repo)] == kinds


@pytest.mark.parametrize(
    "later",
    [{"a.py": CODE.replace("log(user)", "log(user, now)")}, {"a.py": None, "b.py": CODE}],
    ids=["one more argument", "moved"],
)
def test_later_work_that_keeps_all_of_the_plans_code_undoes_nothing(paying, later):
    paying.write({"a.py": CODE}).land()
    paying.write(later).land("Tidy")
    assert all_notes(paying) == []


@pytest.mark.parametrize(("count", "is_shown"), [(11, True), (12, False)])
def test_a_few_dictated_lines_are_not_folded(tmp_path, count, is_shown):
    repo = repo_with(tmp_path, plan_with("- Create: `a.py`", fenced(numbered(count))))
    repo.write({"a.py": numbered(count) + "own = 1\n"}).land()
    assert ("(+) item_0 = 0" in repo.onplan("review").out) == is_shown


def test_with_no_tree_a_hunk_is_headed_only_by_a_line_that_it_is_under(tmp_path):
    old = "function load() {\n  busy = true\n}\n<template>\n  <p>\n    one\n  </p>\n"
    repo = repo_with(tmp_path, plan_with("- Modify: `a.vue`, `b.vue`"), {"a.vue": old, "b.vue": old})
    repo.write({"a.vue": old.replace("one", "two"), "b.vue": old.replace("true", "false")}).land()
    assert [line.strip() for line in repo.onplan("review").out.split("\n") if "... in" in line] == [
        "... in function load()"
    ]


def test_unplanned_work_and_an_amended_plan_are_things_to_look_at(make):
    repo = make(config="preset: relaxed\n")
    repo.append(PLAN_PATH, "\nTake your time.\n").land("Amend")
    repo.do_task().land()
    repo.append("src/cart.py").land("Tidy")
    words = (
        "2 things to look at",
        f"the plan of task {TASK} is amended",
        "no task plans 1 commit",
        "; unplanned work)",
    )
    repo.onplan("review").expect(0, "No test run is part of this.", *words)


def test_an_error_that_each_commit_has_for_a_file_is_listed_once(repo):
    repo.do_task().write({"src/totals.py": numbered(501)}).land()
    first = repo.git("rev-parse", "HEAD")
    repo.append("src/totals.py").land(FOLLOW_UP)
    assert repo.onplan("review").expect(0, "2 errors block", f"also in {first[:10]}").out.count("[line-limit]") == 1


def test_tasks_take_a_line_each_and_bodies_and_background_are_shown(make):
    plans = {f"docs/plans/{n}.md": front_matter(f"add {n}", create=f"{n}.py") for n in range(3)}
    repo = make(PLAN + "\n## Goal\n\nIt must never round.\n", files=plans)
    repo.do_task().land(f"{SUBJECT}\n\nThe lexer needs it so.\n\nSigned-off-by: Test <test@example.com>")
    for n in range(3):
        repo.write({f"{n}.py": ""}).log_row(n).land(f"add {n}")
    text = repo.onplan("review").out
    assert len(text.partition("Tasks:\n")[2].partition("\n\n")[0].split("\n")) == 5
    assert "| The lexer needs it so." in text and "Signed-off" not in text and "never round" not in text
    repo.onplan("review", "--all").expect(0, "It must never round.")


def test_of_many_outcomes_the_truths_come_first(make):
    criteria = "".join(f"- Step {n} works\n" for n in range(12))
    plan = gsd("[b.py]").replace("---\n<", "must_haves:\n  truths: [It is quick]\n---\n<")
    repo = make(None, files={GSD: f"{plan}<success_criteria>\n{criteria}</success_criteria>\n", LOG: None})
    repo.write({"b.py": "b\n"}).land("feat(01-01): b")
    assert "Step 3" not in repo.onplan("review").expect(0, "1 thing to look at", "- It is quick", "1 of 13").out
    repo.onplan("review", "--all").expect(0, "Step 3 works")


def test_a_change_past_the_limit_is_cut_short_and_every_file_is_still_named(repo, monkeypatch):
    monkeypatch.setattr(limits, "REVIEWED_LINES", 100)
    monkeypatch.setattr(limits, "LISTED_LINES", 10)
    repo.do_task().write({f"dist/{n}.js": numbered(50) for n in range(3)}).land()
    repo.stray().land("More")
    assert "+import totals" in to_read(files(repo)["src/cart.py"]) and len(review(repo)["remarks"]) == 2
    repo.onplan("review").expect(0, "cut short: 2 files only named", "dist/2.js (new, it is created, and not shown")


def test_a_file_that_git_has_lost_is_named_and_the_review_exits_2(repo):
    repo.do_task().land()
    lost = repo.git("rev-parse", "HEAD:src/totals.py")
    remove(repo.root / ".git/objects" / lost[:2] / lost[2:])
    repo.onplan("review").expect(2, "git lacks its content", "import totals")
    assert repo.onplan("review", "--format", "json").json["ready"] is False

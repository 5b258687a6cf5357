"""given-files, exact-edits, once and order."""

import pytest

from plans import AFTER, BEFORE, EDITS, GIVEN, GIVING
from repos import FOLLOW_UP, LOG, PLAN, PLAN_PATH, SUBJECT, TASK, front_matter


def test_a_given_file_is_copied_byte_for_byte(make):
    repo = make(GIVING, files={GIVEN: "assert\n"}).do_task()
    assert repo.staged().found() == ["diff-stat tests/totals.rs", "given-files tests/totals.rs"]
    assert repo.write({"tests/totals.rs": "assert\r\n"}).staged().found() == ["given-files tests/totals.rs"]
    assert repo.write({GIVEN: "assert\r\n"}).staged().found() == [
        "given-files tests/totals.rs",
        f"plan-edit {GIVEN}",
        f"scope {GIVEN}",
    ]
    assert repo.write({GIVEN: "assert\n", "tests/totals.rs": "assert\n"}).staged().outcome == ("task",)
    repo.land()
    assert repo.append("tests/totals.rs").staged(FOLLOW_UP).outcome == ("follow-up", "given-files tests/totals.rs")


def test_another_tasks_given_file_is_no_work_commits_to_change(make):
    files = {GIVEN: "assert\n", "docs/plans/shop/02-more.md": GIVING.replace(SUBJECT, "more")}
    repo = make(config="allow: [docs/]", files=files).do_task().append(GIVEN)
    assert repo.staged().found() == [f"plan-edit {GIVEN}"]


def test_a_given_folder(make):
    repo = make(GIVING.replace("`tests/totals.rs`", "`tests/`"), files={GIVEN: "assert\n"}).do_task()
    result = repo.write({"tests/totals.rs": "assert\n", "tests/own.rs": "x\n"}).staged()
    assert result.expect(1, "does not exist").found() == ["given-files tests/own.rs"]


@pytest.mark.parametrize(
    "text",
    [
        AFTER,
        AFTER.replace("    ", "\t").replace("\n", "\r\n"),
        AFTER.replace("with_tax(add(items), RATE)", "with_tax(\n        add(items),\n        RATE,\n    )"),
        AFTER.replace("\n\n\n", "\n\n").rstrip(),
    ],
    ids=range(4),
)
def test_exact_edits_allow_for_a_formatter(make, text):
    assert make(EDITS, files={"src/lib.rs": BEFORE, LOG: None}).write({"src/lib.rs": text}).staged().findings == []


@pytest.mark.parametrize(
    ("text", "messages"),
    [
        (AFTER.replace("RATE", "0"), ["E1 is altered in src/lib.rs"]),
        (AFTER.replace("tax.\n   ", "tax."), ["E1 is altered in src/lib.rs"]),
        (BEFORE.replace("fn unused() {}\n", ""), ["E1 is missing from src/lib.rs"]),
        (AFTER.replace("}\n\n\n", "}\n\nfn unused() {}\n\n"), ["E2 is missing from src/lib.rs"]),
        (AFTER.replace('"a b"', '"a  b"'), ["src/lib.rs has a change at line 6 that no edit accounts for"]),
        (
            AFTER.replace("RATE", "0").replace("rest", "work"),
            ["E1 is altered in src/lib.rs", "src/lib.rs has a change at line 12 that no edit accounts for"],
        ),
    ],
    ids=range(6),
)
def test_a_departure_names_the_edit_or_shows_the_hunk(make, text, messages):
    findings = make(EDITS, files={"src/lib.rs": BEFORE, LOG: None}).write({"src/lib.rs": text}).staged().findings
    assert [finding["message"] for finding in findings] == messages
    assert all(finding["detail"] for finding in findings)


def test_a_before_block_that_is_not_there_once(make):
    repo = make(EDITS, files={"src/lib.rs": BEFORE + BEFORE, LOG: None})
    repo.write({"src/lib.rs": AFTER + BEFORE}).staged().expect(1, "E1 cannot be made", "occurs 2 times")


def test_a_before_block_is_found_in_a_reformatted_parent(make):
    repo = make(EDITS, files={"src/lib.rs": BEFORE.replace("add(items)", "add( items )"), LOG: None})
    assert repo.write({"src/lib.rs": AFTER}).staged().findings == []


def test_indentation_counts_where_it_has_meaning(make):
    plan = f"Commit subject: {SUBJECT}\n\nFiles: `a.py`\n\nIn `a.py`:\n```\n    go()\n```\n"
    plan += "After:\n```\n    go(1, 2)\n    stop()\n```\n"
    repo = make(plan, files={"a.py": "if x:\n    go()\n", LOG: None})
    assert repo.write({"a.py": "if x:\n    go(\n        1,\n        2,\n    )\n    stop()\n"}).staged().findings == []
    assert repo.write({"a.py": "if x:\n    go(1, 2)\nstop()\n"}).staged().found() == ["exact-edits a.py"]


@pytest.mark.parametrize("extra", ["**E3.** Append:\n\n```rust\nfn more() {}\n```\n", "**E3.** Add a function.\n"])
def test_a_file_with_an_edit_in_words_is_held_only_to_its_blocks(make, extra):
    repo = make(f"{EDITS}\n{extra}", files={"src/lib.rs": BEFORE, LOG: None})
    assert repo.write({"src/lib.rs": AFTER + "fn more() {}\n"}).staged().outcome == ("task",)
    assert repo.write({"src/lib.rs": AFTER.replace("RATE", "0")}).staged().found() == ["exact-edits src/lib.rs"]


def redo(repo):
    return repo.append("src/cart.py").write({"src/totals.py": "again\n"}).log_row()


def test_once_and_how_reverts_reopen_a_task(repo):
    first = repo.do_task().land(SUBJECT + " (#3)")
    assert "once" in redo(repo).staged().expect(1, first[:10]).found()
    repo.git("reset", "-q", "--hard")
    repo.git("revert", "--no-edit", "HEAD")
    assert redo(repo).staged().outcome == ("task",)
    repo.git("reset", "-q", "--hard")
    repo.git("revert", "--no-edit", "HEAD")
    assert "once" in redo(repo).staged().found()


def test_a_false_revert_reopens_nothing(repo):
    first = repo.do_task().land()
    repo.stray().land(f"Revert\n\nThis reverts commit {first}.")
    assert "once" in redo(repo).staged().found()


def test_reverting_a_merge_reopens_its_tasks(repo):
    repo.do_task().land()
    repo.git("switch", "-q", "main")
    repo.git("merge", "-q", "--no-ff", "--no-edit", "cart")
    repo.git("revert", "--no-edit", "-m", "1", "HEAD")
    assert repo.check("HEAD").outcome == ("revert",)
    assert redo(repo).staged(SUBJECT, "--branch", "cart").outcome == ("task",)


def test_a_commit_from_before_the_plan_or_from_another_branch_is_not_the_tasks(make):
    repo = make(None)
    repo.stray().land()
    repo.write({PLAN_PATH: PLAN}).land("Plan it")
    repo.git("switch", "-q", "-c", "attempt")
    repo.do_task().land()
    repo.git("switch", "-q", "cart")
    repo.do_task().append("src/totals.py").land()
    assert repo.check("attempt", "cart").outcome == ("task", "task")


def test_moving_the_plan_does_not_reopen_its_task(repo):
    repo.do_task().land()
    repo.write({PLAN_PATH: None, "docs/plans/done/01-totals.md": PLAN}).land("Archive")
    assert "once" in redo(repo).staged().found()


def test_order(make):
    second = front_matter("stock: count", modify="src/stock.py", depends_on=[TASK, "shop/00-setup"])
    repo = make(files={"docs/plans/shop/02-stock.md": second})
    assert repo.stray().log_row("shop/02-stock").staged("stock: count").expect(1, "no commit yet").found() == ["order"]
    repo.git("reset", "-q", "--hard")
    repo.do_task().land()
    assert repo.stray().log_row("shop/02-stock").staged("stock: count").outcome == ("task",)


def test_a_dependency_in_the_text_that_is_unknown(make):
    repo = make(PLAN.replace("\n## Files", "**Depends on:** `shop/09-nope`, M5-1 and `lib/v2.py`\n\n## Files"))
    assert repo.do_task().staged().expect(1, "not a known task").found() == ["order"]

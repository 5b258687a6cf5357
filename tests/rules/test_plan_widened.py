import pytest

from plans import BEFORE, EDITS, GIVEN, GIVING
from repos import PLAN, PLAN_PATH, SUBJECT, WIDER_PLAN, front_matter

STRICT = PLAN.replace("`src/cart.py`", "`src/cart.py` (+1 -0)") + "- Do not touch: `vendor/`, any other file\n"


@pytest.mark.parametrize(
    ("amended", "words"),
    [
        (STRICT + "- Modify if needed: `src/`\n", "adds src/"),
        (STRICT.replace(" (+1 -0)", ""), "drops or changes its numbers"),
        (STRICT.replace("Create:", "Test:"), "what is required of src/totals.py"),
        (STRICT.replace("`vendor/`, ", ""), "stops forbidding vendor/"),
        (STRICT.replace(", any other file", ""), "opens its closed list"),
        (STRICT.replace("**Branch:** `cart`", "**Line limit:** 900"), "raises its line limit; drops its branch"),
        (STRICT + "\n## Notes\n\nMind `src/stock.py`.\n", None),
        (STRICT.replace("`vendor/`", "`vendor/`, `lib/`"), None),
    ],
    ids=range(8),
)
def test_plan_widened(make, amended, words):
    repo = make(STRICT)
    repo.write({PLAN_PATH: amended}).land("Amend the plan")
    repo.do_task().land()
    assert repo.check("HEAD").found() == []
    assert repo.check("main..").expect(bool(words), words or "").found() == [f"plan-widened {PLAN_PATH}"] * bool(words)


def test_widening_after_the_task_or_under_a_new_name(repo):
    repo.do_task().land()
    repo.write({PLAN_PATH: WIDER_PLAN}).land("Widen")
    assert repo.check("main..").found() == [f"plan-widened {PLAN_PATH}"]
    repo.git("reset", "-q", "--hard", "main")
    repo.write({PLAN_PATH: None, "docs/plans/new.md": WIDER_PLAN}).land("Rename")
    repo.do_task().stray().land()
    assert repo.check("main..").found() == ["plan-widened docs/plans/new.md"]


def test_changing_a_given_file_or_an_edit_on_the_way(make):
    repo = make(
        GIVING, files={GIVEN: "assert\n", "docs/plans/e.md": EDITS.replace(SUBJECT, "edit"), "src/lib.rs": BEFORE}
    )
    repo.write({GIVEN: "pass\n", "docs/plans/e.md": EDITS.replace(SUBJECT, "edit").replace("RATE", "0")}).land("Ease")
    repo.do_task().write({"tests/totals.rs": "pass\n"}).land()
    repo.append("src/lib.rs").land("edit")
    repo.check("main..").expect(1, "changes the given file for tests/totals.rs", "changes the edit E1")


def test_an_amendment_that_landed_first_or_a_new_plan_is_no_widening(repo):
    repo.write({"docs/plans/new.md": front_matter("Add b", create="b.py")}).land("Plan b")
    repo.write({"b.py": "b\n"}).log_row("new").land("Add b")
    repo.git("switch", "-q", "main")
    repo.write({PLAN_PATH: WIDER_PLAN}).land("Reviewed amendment")
    repo.git("switch", "-q", "cart")
    repo.git("merge", "-q", "--no-edit", "main")
    repo.do_task().stray().land()
    assert repo.check("main..").outcome == ("planning", "task", "merge", "task")

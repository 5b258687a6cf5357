import pytest

from plans import AFTER, BEFORE, EDITS, GIVEN, GIVING
from repos import FOLLOW_UP, LOG, PLAN, PLAN_PATH, SUBJECT, TASK, WIDER_PLAN, front_matter, numbered

STRICT = PLAN.replace("`src/cart.py`", "`src/cart.py` (+1 -0)") + "- Do not touch: `vendor/`, any other file\n"
WIDENED = [f"plan-widened {PLAN_PATH}"]


@pytest.mark.parametrize(
    ("amended", "work", "words"),
    [
        (STRICT + "- Modify if needed: `src/`\n", {"src/more.py": "m\n"}, "src/more.py is created"),
        (STRICT.replace(" (+1 -0)", ""), {"src/cart.py": numbered(12)}, "has 2 added lines"),
        (STRICT.replace("Create:", "Test:"), {"src/totals.py": None}, "src/totals.py is unchanged"),
        (STRICT.replace("`vendor/`, ", ""), {"vendor/a": "a\n"}, "says not to touch it"),
        (STRICT.replace("**Branch:** `cart`", "**Line limit:** 900"), {"src/totals.py": numbered(600)}, "600 lines"),
    ],
    ids=range(5),
)
def test_a_loosening_counts_only_when_a_commit_uses_it(make, amended, work, words):
    repo = make(STRICT, "allow: [vendor/]\n")
    amendment = repo.write({PLAN_PATH: amended}).land("Amend the plan")
    repo.do_task().land()
    assert repo.check("main..").findings == []
    repo.git("reset", "-q", "--hard", amendment)
    repo.do_task().write(work).land()
    assert repo.check("HEAD").found() == []
    assert repo.check("main..").expect(1, words).found() == WIDENED


@pytest.mark.parametrize(
    ("plans", "path"),
    [
        ({PLAN_PATH: None, "docs/plans/new.md": WIDER_PLAN}, "docs/plans/new.md"),
        (
            {PLAN_PATH: None, "docs/plans/a/01-totals.md": WIDER_PLAN.replace("# The", "# A")},
            "docs/plans/a/01-totals.md",
        ),
        ({"docs/plans/copy.md": WIDER_PLAN}, "docs/plans/copy.md"),
    ],
    ids=["renamed", "moved and retitled", "copied"],
)
def test_under_another_name(repo, plans, path):
    repo.write(plans).land("Plan again")
    repo.do_task().stray().land()
    assert repo.check("main..").found() == [f"plan-widened {path}"]


def test_under_another_subject_or_in_a_follow_up(repo):
    repo.write({PLAN_PATH: WIDER_PLAN.replace(SUBJECT, "other words")}).land("Reword")
    repo.do_task().stray().land("other words")
    assert repo.check("main..").found() == WIDENED
    repo.git("reset", "-q", "--hard", "main")
    repo.do_task().land()
    repo.write({PLAN_PATH: WIDER_PLAN}).land("Widen")
    assert repo.check("main..").findings == []
    repo.stray().land(FOLLOW_UP)
    assert repo.check("main..").found() == WIDENED


def test_a_plan_that_the_range_removes_still_holds_its_commit(make):
    repo = make(config="{preset: relaxed, rules: {plan-widened: error}}")
    repo.write({PLAN_PATH: None}).land("Drop the plan")
    repo.do_task().stray().land()
    assert repo.check("main..").expect(1, "src/stock.py").found() == WIDENED


def test_a_given_file_or_an_edit_changed_on_the_way(make):
    edits = EDITS.replace(SUBJECT, "edit")
    repo = make(GIVING, files={GIVEN: "assert\n", "docs/plans/e.md": edits, "src/lib.rs": BEFORE})
    repo.write({GIVEN: "pass\n", "docs/plans/e.md": edits.replace("RATE", "0")}).land("Ease")
    repo.do_task().write({"tests/totals.rs": "pass\n"}).land()
    repo.write({"src/lib.rs": AFTER.replace("RATE", "0")}).log_row("e").land("edit")
    result = repo.check("main..").expect(1, "not byte for byte", "E1 is altered")
    assert result.found() == ["plan-widened docs/plans/e.md", *WIDENED]


def test_landing_the_amendment_on_the_target_mends_it_without_a_rewrite(repo):
    repo.write({PLAN_PATH: WIDER_PLAN}).land("Widen")
    repo.do_task().stray().land()
    repo.check("main..cart").expect(1, "Once main has it")
    repo.git("switch", "-q", "main")
    repo.write({PLAN_PATH: WIDER_PLAN + "\n"}).land("The reviewed amendment")
    assert repo.check("main..cart").findings == []


def test_a_branch_from_before_the_plan_cannot_bring_its_own(make):
    repo = make(None, "preset: strict\n")
    repo.write({PLAN_PATH: WIDER_PLAN}).land("Plan it my way")
    repo.do_task().stray().land()
    assert repo.check("main..cart").findings == []
    repo.git("switch", "-q", "main")
    repo.write({PLAN_PATH: PLAN}).land("Plan it")
    assert repo.check("main..cart").found() == WIDENED


@pytest.mark.parametrize("is_plan_removed", [False, True])
def test_a_dependency_is_not_met_by_dropping_it_or_its_plan(make, is_plan_removed):
    second = "docs/plans/second.md"
    repo = make(files={second: front_matter("second", create="b.py", depends_on=TASK)})
    if is_plan_removed:
        repo.write({PLAN_PATH: None}).land("Drop the plan")
        repo.log_row().land("Add its row")
    else:
        repo.write({second: front_matter("second", create="b.py")}).land("Drop the dependency")
    repo.write({"b.py": "b\n"}).log_row("second").land("second")
    assert repo.check("main..").expect(1, "has no commit yet").found() == [f"plan-widened {second}"]


def test_what_is_no_widening(make):
    """A finished task's subject used again, a plan file written over, and a task put in before another."""
    task = '### Task {}: Part\n\n**Files:** `{name}.py`\n\n```sh\ngit commit -m "add {name}"\n```\n\n'
    two = task.format(1, name="a") + task.format(2, name="b")
    repo = make(
        None, files={LOG: None, "docs/plans/old.md": front_matter("Update", create="u.py"), "docs/plans/p.md": two}
    )
    repo.write({"u.py": "u\n"}).land("Update")
    base = repo.write({"a.py": "a\n"}).land("add a")
    renumbered = task.format(1, name="c") + task.format(2, name="d") + task.format(3, name="b")
    repo.write(
        {
            "docs/plans/old.md": None,
            "docs/plans/new.md": front_matter("Update", create="v.py"),
            "docs/plans/p.md": renumbered,
        }
    )
    repo.land("Plan the next round")
    for name, subject in (("v", "Update"), ("c", "add c"), ("d", "add d"), ("b", "add b")):
        repo.write({f"{name}.py": name}).land(subject)
    assert repo.check(f"{base}..").findings == []


def test_it_is_no_error_where_the_broken_rule_only_warns(make):
    repo = make(config="rules: {scope: warn}\n")
    repo.write({PLAN_PATH: WIDER_PLAN}).land("Widen")
    repo.do_task().stray().land()
    assert repo.check("main..").expect(0).found("warning") == WIDENED


def test_a_waived_stray_does_not_hide_the_widening_for_another_path(make):
    repo = make(config="waivable: [scope]\n")
    repo.write({PLAN_PATH: WIDER_PLAN}).land("Widen")
    repo.do_task().stray().write({"b.py": "b\n"}).land(f"{SUBJECT}\n\nPlan-Waive: scope b.py -- it moved")
    assert repo.check("HEAD").outcome == ("task",)
    assert repo.check("main..").outcome == ("planning", "task", *WIDENED)


def test_a_plan_that_the_branch_has_since_merged_a_tighter_version_of_is_no_excuse(make):
    repo = make(WIDER_PLAN)
    repo.write({"docs/plans/notes.md": "n\n"}).land("Notes")
    repo.git("switch", "-q", "main")
    repo.write({PLAN_PATH: PLAN}).land("Tighten")
    repo.git("switch", "-q", "cart")
    repo.git("merge", "-q", "--no-edit", "main")
    repo.write({PLAN_PATH: WIDER_PLAN}).land("Widen again")
    repo.do_task().stray().land()
    assert repo.check("main..").outcome == ("planning", "merge", "planning", "task", *WIDENED)


def test_there_is_no_finding_where_the_broken_rule_is_off(make):
    repo = make(config="rules: {scope: off}\n")
    repo.write({PLAN_PATH: WIDER_PLAN}).land("Widen")
    repo.do_task().stray().land()
    result = repo.check("main..")
    assert (result.outcome, result.findings) == (("planning", "task"), [])


def test_rewording_the_subject_on_the_way_is_a_loosening_by_itself(repo):
    repo.write({PLAN_PATH: PLAN.replace(SUBJECT, "other words")}).land("Reword")
    repo.do_task().land("other words")
    assert repo.check("HEAD").outcome == ("task",)
    assert repo.check("main..").outcome == ("planning", "task", *WIDENED)


@pytest.mark.parametrize(("waivable", "found"), [("[scope]", []), ("[]", [f"plan-widened {PLAN_PATH}"])])
def test_a_stray_that_the_earlier_plan_would_have_waived_is_no_widening(make, waivable, found):
    repo = make(config=f"waivable: {waivable}\n")
    repo.write({PLAN_PATH: WIDER_PLAN}).land("Amend the plan")
    repo.do_task().stray().land(f"{SUBJECT}\n\nPlan-Waive: scope src/stock.py -- the import moved")
    assert repo.check("main..").found() == found

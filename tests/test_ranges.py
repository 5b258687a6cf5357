import pytest

from plans import BEFORE, EDITS, GIVEN, GIVING
from repos import FOLLOW_UP, LOG, PLAN, PLAN_PATH, SUBJECT, WIDER_PLAN, front_matter


def test_revisions_are_read_as_git_show_reads_them(repo):
    root = repo.git("rev-parse", "HEAD")
    first = repo.do_task().land(SUBJECT + " (#12)")
    second = repo.append("src/totals.py").land(FOLLOW_UP)
    repo.git("tag", "-am", "A tag", "v1", first)

    def commits(*revisions):
        return [commit["commit"] for commit in repo.check(*revisions).expect(0).json["commits"]]

    assert commits("HEAD") == commits("HEAD^!") == [second]
    assert commits("main..") == commits("cart", "^main") == commits("HEAD", "v1", "HEAD") == [first, second]
    assert commits("v1..HEAD", "--branch", "cart", "main") == [root, second]
    repo.onplan("check", "HEAD..HEAD").expect(0, "the range is empty")
    repo.onplan("check", "main..nope").expect(2, "unknown revision 'nope'")
    repo.onplan("check", "HEAD", "-m", "x").expect(2, "leave out the revisions")


def test_a_bare_repository(repo):
    repo.do_task().stray().land()
    bare = repo.clone("--bare")
    assert bare.check("main..cart").outcome == ("task", "scope src/stock.py")
    bare.onplan("check").expect(2, "needs a work tree")
    bare.onplan("show", "01-totals").expect(0, SUBJECT)


def test_the_summary_lists_what_a_reviewer_should_see(make):
    repo = make(config="waivable: [scope]\n")
    repo.do_task().land()
    follow_up = repo.stray().land(FOLLOW_UP + "\nPlan-Waive: scope src/stock.py -- it moved")[:10]
    planning = repo.write({PLAN_PATH: None, ".onplan.yaml": "preset: strict\n"}).land("Archive")[:10]
    assert repo.onplan("check", "main..cart").expect(0).out.partition("\n\n")[2] == (
        f'Follow-ups:\n  {follow_up} "cart: round the totals": shop/01-totals\n'
        f'Waivers:\n  {follow_up} "cart: round the totals": scope src/stock.py -- it moved\n'
        f'Plan changes:\n  {planning} "Archive": {PLAN_PATH}\n'
        f'Config changes:\n  {planning} "Archive": .onplan.yaml\n'
        "onplan: ok: 3 commits checked (1 waived)\n"
    )


def test_the_branch_of_a_stored_commit(repo):
    repo.git("switch", "-q", "-c", "other")
    repo.do_task().land()
    assert [repo.check("HEAD", *args).found() for args in ([], ["--branch", "main"], ["--branch", "other"])] == [
        [],
        [],
        ["branch"],
    ]
    repo.git("branch", "-f", "cart", "HEAD")
    assert repo.check("HEAD", "--branch", "other").found() == []


def test_a_config_broken_on_the_way_does_not_end_the_range(repo):
    repo.write({".onplan.yaml": "preset: [\n"}).land("Break it")
    repo.do_task().stray().land()
    assert repo.check("main..").outcome == ("planning", "task", "plan .onplan.yaml", "scope src/stock.py")


def test_another_config_and_reviewed_plans(repo, tmp_path):
    repo.write({PLAN_PATH: WIDER_PLAN, ".onplan.yaml": "preset: observe\n"}).land("Loosen")
    repo.do_task().stray().land()
    (tmp_path / "mine.yaml").write_text("preset: strict\n")
    assert repo.check("main..").found("warning") == [f"plan-widened {PLAN_PATH}"]
    assert repo.check("main..", "--config", tmp_path / "mine.yaml").found() == [f"plan-widened {PLAN_PATH}"]
    assert repo.check("main..", "--plans-from", "main").found() == ["scope src/stock.py"]
    repo.onplan("check", "HEAD", "--config", "nope.yaml").expect(2, "cannot read nope.yaml")
    repo.onplan("check", "HEAD", "--only", "scop").expect(2, "did you mean scope")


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


def test_shallow_clones(repo):
    repo.write({"docs/plans/notes.md": "n\n"}).land("Notes")
    repo.do_task().land()
    clone = repo.clone("--depth=1")
    clone.onplan("check", "HEAD").expect(2, "too shallow", "fetch-depth: 0")
    clone.append("src/totals.py").staged(FOLLOW_UP).expect(0)
    clone.check("--amend").expect(2, "too shallow")
    clone.git("fetch", "-q", "--deepen=1")
    assert clone.check("HEAD").outcome == ("task",)


def test_a_shallow_clone_that_may_hide_the_tasks_commit(make):
    repo = make(front_matter(SUBJECT, modify="src/stock.py"), files={LOG: None})
    repo.stray().land()
    repo.write({"docs/plans/notes.md": "n\n"}).land("Notes")
    clone = repo.clone("--depth=1").stray()
    assert clone.staged().found("warning") == ["once"]
    clone.staged(FOLLOW_UP).expect(2, "too shallow")
    clone.land()
    clone.check("HEAD").expect(2, "too shallow")

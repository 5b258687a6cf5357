"""Which commit answers for a check: in a task of several commits, a follow-up, a squash, and each dialect."""

import pytest

from repos import FOLLOW_UP, PLAN, PLAN_PATH, SUBJECT, block, front_matter, numbered

RELAXED = "preset: relaxed\n"
NO_TODO = "{file: 'src/**', never_adds: TODO}"
HAS_TOTAL = "{file: src/cart.py, contains: def total}"
TWO_COMMITS = front_matter(["one", "two"], modify=["src/cart.py"], optional=["src/", "lib/"])


def test_the_last_commit_answers_for_the_finished_files_and_each_for_its_own_lines(make):
    repo = make(TWO_COMMITS + block(NO_TODO, HAS_TOTAL), RELAXED)
    assert repo.append("src/cart.py", "# TODO\n").staged("one").found() == ["checks src/cart.py"]
    assert repo.write({"src/cart.py": numbered(11)}).staged("one").found() == []
    repo.land("one")
    assert repo.append("src/cart.py").staged("two").found() == ["checks src/cart.py"]
    assert repo.append("src/cart.py", "def total(): ...\n").staged("two").found() == []


def test_a_task_may_change_the_lines_that_it_added_itself(make):
    repo = make(TWO_COMMITS + block("{file: src/, only_adds: true}"), RELAXED)
    repo.append("src/cart.py", "draft\n").write({"src/new.py": "draft\n"}).land("one")
    assert repo.write({"src/cart.py": numbered(10) + "final\n", "src/new.py": None}).staged("two").found() == []
    assert repo.write({"src/cart.py": numbered(9) + "draft\n"}).staged("two").found() == ["checks src/cart.py"]


def test_same_as_goes_by_the_tree_from_before_the_task(make):
    repo = make(TWO_COMMITS + block("{file: lib/stock.py, same_as: src/stock.py}"), RELAXED)
    repo.write({"src/stock.py": None, "lib/stock.py": numbered(20, "stock")}).land("one")
    assert repo.append("src/cart.py").staged("two").found() == []
    assert repo.append("lib/stock.py").staged("two").found() == ["checks lib/stock.py"]


def test_a_follow_up_may_not_break_a_check_but_need_not_mend_one(make):
    repo = make(PLAN + block(NO_TODO, HAS_TOTAL, "{file: src/totals.py, contains: total_2}"))
    repo.do_task().land()
    assert repo.append("src/cart.py").staged(FOLLOW_UP).outcome == ("follow-up",)
    assert repo.write({"src/totals.py": "x\n"}).staged(FOLLOW_UP).found() == ["checks src/totals.py"]
    assert repo.write({"src/totals.py": "total_2 # TODO\n"}).staged(FOLLOW_UP).found() == ["checks src/totals.py"]


def superpowers(*blocks):
    task = '### Task {0}: go\n\n**Files:**\n- Modify: `src/{1}.py`\n\n```sh\ngit commit -m "feat: {1}"\n```\n{2}\n'
    return "# Plan\n\n" + "".join(task.format(n + 1, name, blocks[n]) for n, name in enumerate(["cart", "stock"]))


def test_a_block_binds_only_its_own_task_and_so_does_it_in_a_squash(make):
    repo = make(superpowers(block(NO_TODO), ""), RELAXED)
    squash = "Both (#1)\n\n* feat: cart\n\n* feat: stock\n"
    repo.append("src/stock.py", "# TODO\n")
    assert repo.staged("feat: stock").found() == []
    assert repo.check(repo.append("src/cart.py").land(squash)).found() == []
    repo.git("reset", "-q", "--soft", "HEAD~1")
    assert repo.check(repo.append("src/cart.py", "# TODO\n").land(squash)).found() == ["checks src/cart.py"]


GSD = "---\nfiles_modified: [src/cart.py]\n---\n<objective>Totals</objective>\n<task></task>\n"
SPEC_KIT = "# Tasks\n\n- [ ] T001 Add totals in src/cart.py\n{}\n- [ ] T002 Add tax in src/stock.py\n"


@pytest.mark.parametrize(
    ("path", "plan", "message"),
    [
        (".planning/01-02-PLAN.md", GSD + "{}", "feat(01-02): totals"),
        ("specs/001-cart/tasks.md", SPEC_KIT, "T001 totals"),
        ("docs/plans/12-totals.md", "# Totals\n\n## Files Affected\n\n- src/cart.py\n{}", "[Plan #12] totals"),
        ("docs/plans/cart-7.md", "# Totals\n\n## Files to update\n\n- `src/cart.py`\n{}", "CART-7 totals"),
    ],
    ids=["gsd", "spec-kit", "files-affected", "plain"],
)
def test_a_block_is_held_in_every_dialect(make, path, plan, message):
    repo = make(config=RELAXED, files={path: plan.replace("{}", block(NO_TODO))})
    assert repo.append("src/cart.py").staged(message).found() == []
    assert repo.append("src/cart.py", "# TODO\n").staged(message).found() == ["checks src/cart.py"]


@pytest.mark.parametrize("message", ["docs(01-02): complete plan", "docs: write the summary"])
def test_the_commit_that_writes_a_summary_answers_for_the_finished_files(make, message):
    repo = make(config=RELAXED, files={".planning/01-02-PLAN.md": GSD + block(HAS_TOTAL)})
    assert repo.append("src/cart.py").staged("feat(01-02): start").found("warning") == []
    repo.land("feat(01-02): start")
    assert repo.write({".planning/01-02-SUMMARY.md": "Done.\n"}).staged(message).found() == ["checks src/cart.py"]


@pytest.mark.parametrize("message", ["T001 totals", "Tick it off"])
def test_the_commit_that_ticks_a_task_answers_for_the_finished_files(make, message):
    path, plan = "specs/001-cart/tasks.md", SPEC_KIT.replace("{}", block(HAS_TOTAL))
    repo = make(config=RELAXED, files={path: plan})
    repo.append("src/cart.py").land("T001 start")
    assert repo.write({path: plan.replace("[ ] T001", "[x] T001")}).staged(message).found() == ["checks src/cart.py"]
    assert repo.write({path: plan.replace("[ ] T002", "[x] T002")}).staged("Tick it off").found() == []


def test_where_nothing_marks_a_tasks_end_each_commit_is_told_what_does_not_hold_yet(make):
    plan = "# Totals\n\n## Files Affected\n\n- src/cart.py\n" + block(HAS_TOTAL)
    verdict = make(config=RELAXED, files={"docs/plans/12-totals.md": plan}).append("src/cart.py").staged("[Plan #12] a")
    assert "checks src/cart.py" in verdict.expect(0, "by the task's last commit").found("warning")


def test_the_commit_the_push_and_the_server_agree(make):
    repo = make(PLAN + block(HAS_TOTAL))
    repo.with_remote().onplan("install", "--server").expect(0)
    repo.onplan("install").expect(0)
    repo.do_task().git("add", "-A")
    said = 'src/cart.py does not contain "def total"'
    repo.commit("-m", SUBJECT).expect(1, said)
    repo.land()
    repo.run("git", "push", "origin", "cart").expect(1, said)
    repo.run("git", "push", "--no-verify", "origin", "cart").expect(1, said, "remote:")


def test_a_range_cannot_drop_a_check_and_then_break_it(make):
    repo = make(PLAN + block(HAS_TOTAL))
    repo.write({PLAN_PATH: PLAN}).land("Amend the plan")
    repo.do_task().land()
    assert repo.check("main..").expect(1, "does not contain").found() == [f"plan-widened {PLAN_PATH}"]


def test_a_follow_up_is_not_refused_for_files_that_have_since_gone(make):
    repo = make(PLAN + block("{file: 'old/**', lacks: totals}"), files={"old/a.py": "a\n"})
    repo.do_task().land()
    repo.write({"old/a.py": None}).land("Drop the old code")
    assert repo.append("src/cart.py").staged(FOLLOW_UP).findings == []


def test_a_subprojects_patterns_stay_inside_it(make):
    plan = front_matter("api: sum", modify=["a.py"]) + block("{file: '**', lacks: old}", "{file: a.py, contains: sum}")
    files = {"api/docs/plans/p.md": plan, "api/a.py": "a\n", "api/b.py": "old\n", "web/b.py": "old\n"}
    repo = make(config="preset: relaxed\nplans: [api/docs/plans/]\n", files=files)
    assert repo.append("api/a.py", "sum\n").staged("api: sum").found() == ["checks api/b.py"]


def test_a_squash_only_warns_of_a_file_that_another_of_its_tasks_changes_too(make):
    repo = make(superpowers(block(NO_TODO), "").replace("`src/stock.py`", "`src/stock.py`, `src/cart.py`"), RELAXED)
    repo.append("src/stock.py").append("src/cart.py", "# TODO\n")
    verdict = repo.check(repo.land("Both (#1)\n\n* feat: cart\n\n* feat: stock\n")).expect(0, "Another commit")
    assert "checks src/cart.py" in verdict.found("warning")


def test_a_ticked_task_may_not_break_a_check_but_need_not_mend_one(make):
    checks = block(HAS_TOTAL, "{file: src/cart.py, contains: item_9}")
    repo = make(config=RELAXED, files={"specs/001-cart/tasks.md": SPEC_KIT.replace("[ ]", "[x]").replace("{}", checks)})
    assert repo.append("src/cart.py").staged("T001 more").found() == []
    assert repo.write({"src/cart.py": "x\n"}).staged("T001 more").found() == ["checks src/cart.py"]

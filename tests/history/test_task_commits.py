"""Which commits count as a task's own, after reverts, backports, copied plans and stops."""

from repos import FOLLOW_UP, LOG, PLAN, SUBJECT, TASK, front_matter

STOCK = {"docs/plans/stock.md": front_matter("stock: count", modify="src/stock.py")}


def test_a_revert_on_another_branch_does_not_reopen_the_task(make):
    repo = make(front_matter(SUBJECT, modify="src/stock.py"), files={LOG: None})
    repo.stray().land()
    repo.git("switch", "-q", "-c", "side")
    repo.git("revert", "--no-edit", "HEAD")
    repo.git("switch", "-q", "cart")
    repo.stray().land()
    assert repo.check("side", "cart").found() == ["once"]


def test_reverting_the_first_of_two_commits_for_a_task_leaves_it_done(make):
    repo = make(front_matter(SUBJECT, optional="src/"), files={LOG: None})
    first = repo.stray().land()
    second = repo.append("src/cart.py").land()
    repo.git("revert", "--no-edit", first)
    assert repo.stray().staged().expect(1, second[:10]).outcome == ("task", "once")


def test_reverting_a_merge_or_its_commit_reopens_no_task_of_the_other_side(make):
    repo = make(front_matter(SUBJECT, modify="src/cart.py"), files=STOCK | {LOG: None})
    theirs = repo.append("src/cart.py").land()
    repo.git("switch", "-q", "main")
    repo.stray().land("stock: count")
    repo.git("merge", "-q", "--no-edit", "cart")
    for target in (["-m1", "HEAD"], [theirs]):
        repo.git("revert", "--no-edit", *target)
        assert repo.states() == {TASK: "open", "stock": "done"}
        assert repo.stray().staged("stock: count").outcome == ("task", "once")
        repo.git("reset", "-q", "--hard", "HEAD~")


def test_a_backport_of_a_follow_up_is_not_the_tasks_commit(make):
    repo = make(front_matter(SUBJECT, create="src/totals.py", optional="src/"))
    repo.git("switch", "-q", "main")
    repo.do_task().land()
    repo.stray().land(FOLLOW_UP)
    repo.git("switch", "-q", "cart")
    repo.git("cherry-pick", "main")
    assert (repo.check("HEAD").outcome, repo.states()) == (("backport",), {TASK: "under way"})  # on main
    assert repo.log_row().staged("Log it").outcome == ("planning", f"log-row {LOG}")


def test_a_copy_of_a_plan_that_is_still_there_does_not_inherit_its_commit(repo):
    repo.do_task().land()
    repo.write({"docs/plans/next/01-totals.md": PLAN.replace(TASK, "next/01-totals").replace("Create", "Modify")})
    repo.land("Plan it again")
    repo.append("src/totals.py").append("src/cart.py").log_row("next/01-totals")
    assert repo.staged().outcome == ("task",)


def test_two_tasks_of_one_plan_that_share_a_subject_each_have_their_own_commit(make):
    task = "# Task {}: Part\n\n**Commit subject:** `Add a part`\n\n**Files:** `{}`\n\n"
    repo = make(task.format(1, "a.py") + task.format(2, "b.py"), files={LOG: None})
    repo.write({"a.py": "a\n"}).land("Add a part")
    assert repo.write({"b.py": "b\n"}).staged("Add a part").outcome == ("task",)
    assert repo.write({"b.py": None}).append("a.py").staged("Add a part").outcome == ("task", "once")


def test_a_stop_is_its_own_tasks_alone_and_ends_when_it_is_reverted(make):
    repo = make(files=STOCK)
    repo.onplan("stop", TASK, "-m", "no tax table").expect(0)
    assert repo.states() == {TASK: "stopped", "stock": "open"}
    repo.git("revert", "--no-edit", "HEAD")
    assert (repo.check("HEAD").outcome, repo.states()) == (("revert",), {TASK: "open", "stock": "open"})

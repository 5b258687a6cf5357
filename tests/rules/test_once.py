from repos import PLAN, PLAN_PATH, SUBJECT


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


def test_a_repeated_task_is_named_before_the_findings_that_follow_from_it(repo):
    repo.do_task().land()
    rules = [finding["rule"] for finding in repo.append("src/totals.py").staged().findings]
    assert rules[0] == "once" and "diff-stat" in rules

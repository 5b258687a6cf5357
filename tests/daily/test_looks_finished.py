"""`status` calls no task done that `done` would not."""

from repos import SUBJECT, TASK, front_matter


def many(count):
    return {f"docs/plans/z/{n}.md": front_matter(f"z {n}", create=f"z{n}") for n in range(count)}


def test_a_sign_alone_only_looks_finished(repo):
    repo.write({"src/totals.py": "total = 1\n"}).land("Something else")
    repo.add_commits(1)
    repo.onplan("done", TASK).expect(1)
    repo.onplan("status").expect(0, f"looks finished  {TASK}", "Tasks: 0 done, 1 looks finished,", "`onplan done TASK`")
    repo.onplan("status", "--format", "markdown").expect(0, "| looks finished |", "0 done, 1 looks finished")
    repo.onplan("start", "--next").expect(1, "(1 done or looking finished)")
    assert repo.states() == {TASK: "done"}


def test_it_agrees_with_done_on_a_task_that_has_its_commit(repo):
    def says():
        return repo.onplan("done", TASK).code, repo.onplan("status").out.split("  ")[1]

    repo.do_task().land()
    assert says() == (0, "done")
    repo.append("src/totals.py")
    assert says() == (1, "looks finished")
    repo.stray().git("commit", "-qa", "--amend", "--no-edit")
    assert says() == (1, "looks finished")


def test_a_shallow_clone_cannot_confirm_its_oldest_commit(repo):
    repo.do_task().land()
    repo.clone("--depth=1").onplan("status").expect(0, "shallow", f"looks finished  {TASK}")


def test_a_long_list_claims_only_what_was_checked(make):
    repo = make(files=many(50))
    repo.do_task().land()
    repo.write({f"z{n}": "z\n" for n in range(50)}).land("All at once")
    assert repo.onplan("status").out == "Tasks: 51 done or looking finished, 0 under way, 0 open.\n"
    repo.onplan("status", "--all").expect(0, "Tasks: 1 done, 50 look finished, 0 under way, 0 open.")


def test_status_after_the_started_task_is_squashed_and_its_branch_is_kept(repo):
    repo.onplan("start", TASK).expect(0)
    repo.do_task().land()
    repo.git("switch", "-q", "main")
    repo.git("merge", "--squash", "cart")
    repo.land(f"Totals (#1)\n\n* {SUBJECT}")
    assert "Started here" not in repo.real("status").expect(0, "1 done").out

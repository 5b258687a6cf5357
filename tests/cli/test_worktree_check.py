"""`onplan check --worktree`."""

import pytest

from repos import SUBJECT, TASK


def everything(repo):
    """Every file with its content. Unlike `repo.snapshot()`, this has onplan's own state too."""
    return {path: path.read_bytes() for path in repo.root.rglob("*") if path.is_file()}


def test_it_judges_what_add_would_stage_and_writes_nothing(make):
    repo = make(config="preset: strict\n", files={".gitignore": "*.log\n"})
    repo.do_task().write({"src/scratch.py": "x\n", "debug.log": "x\n"})
    repo.git("add", "src/cart.py")
    before = everything(repo)
    assert repo.check("--worktree", cwd="src").outcome == ("task", "scope src/scratch.py")
    assert "subject" in repo.check("--worktree", "-m", "Other words").found()
    assert everything(repo) == before


@pytest.mark.parametrize("is_staged", [False, True])
@pytest.mark.parametrize("stray", [{"src/stock.py": "x\n"}, {"src/stock.py": None}, {"a [b].py": "x\n"}])
def test_following_its_advice_leads_to_a_pass(repo, stray, is_staged):
    repo.onplan("start", TASK).expect(0)
    repo.do_task().write(stray)
    if is_staged:
        repo.git("add", "-A")
    [finding] = repo.check("--worktree").findings
    repo.run("sh", "-c", finding["help"].split("`")[1]).expect(0)
    repo.onplan("check", "--worktree").expect(0, "ok: the work tree")


def test_with_amend_it_is_the_last_commit_over_again(repo):
    repo.do_task().land(SUBJECT)
    repo.stray().onplan("check", "--worktree", "--amend").expect(1, "src/stock.py", "Undo that change.")


@pytest.mark.parametrize(("args", "cause"), [((), "nothing has changed"), (("HEAD",), "neither a revision")])
def test_with_nothing_to_judge(repo, args, cause):
    repo.onplan("check", "--worktree", *args).expect(2, cause)

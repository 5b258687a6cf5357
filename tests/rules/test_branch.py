import pytest

from repos import SUBJECT
from small_team import plans


def test_the_branch(repo):
    repo.do_task().git("switch", "-q", "--detach")
    repo.staged().expect(1, "detached")
    assert repo.staged(SUBJECT, "--branch", "cart").outcome == ("task",)
    repo.git("switch", "-q", "main")
    assert repo.staged().outcome == ("task", "branch")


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


def test_topic_branches(make):
    repo = make(config="topic_branches: ['topic/**', '!topic/old/**']\n")
    repo.git("switch", "-q", "-c", "topic/a/b")
    repo.onplan("start", "01-totals").expect(0)
    assert repo.do_task().staged().findings == []
    commit = repo.land()
    assert [repo.check(commit, "--branch", name).found() for name in ("topic/a", "topic/old/a")] == [[], ["branch"]]


def test_start_names_the_worktree_that_has_the_branch(repo, tmp_path):
    repo.git("switch", "-q", "main")
    repo.git("worktree", "add", "-q", str(tmp_path / "linked"), "cart")
    repo.onplan("start", "01-totals").expect(1, f"cd {tmp_path.as_posix()}/linked")


@pytest.mark.parametrize(("how", "warnings"), [("--no-ff", []), ("--ff-only", ["branch"])])
def test_a_release_request_passes_after_the_tasks_branch_is_gone(team, how, warnings):
    repo = team(plans("a", branch="m1"))
    repo.on("m1", "main").do("a")
    repo.push("m1").expect(0)
    repo.on("develop", "main").git("merge", "-q", how, "-m", "Merge m1", "m1")
    repo.push("develop", ":m1").expect(0)
    repo.git("branch", "-D", "m1")
    assert repo.request("develop", "main").expect(0).found("warning") == warnings


def test_a_commit_made_on_the_gathering_branch_is_refused_while_its_own_is_there(team):
    repo = team(plans("a", branch="m1"))
    repo.push("main:refs/heads/m1").expect(0)
    repo.on("develop", "main").do("a")
    repo.push("develop").expect(1, "[branch]")
    assert repo.request("develop", "main").outcome == ("task", "branch")


@pytest.mark.parametrize("remake", [["--amend", "--no-edit"], ["-C", "ORIG_HEAD"]])
def test_a_lower_branchs_commit_may_be_made_again_in_a_rebase_of_the_stack(team, remake):
    repo = team(plans("a", branch="m1") | plans("bc", branch="m2") | plans("d", branch="m1"))
    repo.onplan("install").expect(0)
    repo.on("m1", "main").do("a")
    repo.on("m2", "m1").do("b")
    repo.run("git", "rebase", "-i", "main", GIT_SEQUENCE_EDITOR="sed -i.old 1s/pick/edit/").expect(0)
    if "-C" in remake:
        repo.git("reset", "-q", "--soft", "HEAD~")
    repo.append("src/a.py").commit("-a", *remake).expect(0)
    assert repo.work("d").staged("Add d").outcome == ("task", "branch")

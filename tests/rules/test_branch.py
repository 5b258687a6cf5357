from repos import SUBJECT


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
    repo.onplan("start", "01-totals").expect(1, f"cd {tmp_path / 'linked'}")

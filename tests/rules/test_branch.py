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

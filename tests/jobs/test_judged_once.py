"""Which commits each layer judges, and which it takes as judged."""

import pytest

from events import github, gitlab
from repos import Repo, numbered
from small_team import SHARED, plan_path, plans

REVIEWED = "plans_from: [main]\n"
IGNORING = "ignore_branches: [gh-pages, 'deploy/*']\n"


def amend_then_do(repo, branch):
    repo.on(branch).write(plans("a", modify=SHARED)).land("Amend a")
    repo.push(branch).expect(0)
    repo.do("a", SHARED)
    repo.push(branch).expect(0)


def test_a_request_leaves_out_what_the_default_branch_holds(team):
    repo = team(plans("ab"))
    repo.git("branch", "m1")
    amend_then_do(repo, "main")
    repo.request("main", "m1").expect(0, "the commits that main holds are left out")
    repo.on("sync", "main").do("b", SHARED)
    assert repo.request("sync", "m1").outcome == ("task", f"scope {SHARED}")
    variables = {
        "CI_MERGE_REQUEST_DIFF_BASE_SHA": repo.git("rev-parse", "m1"),
        "CI_MERGE_REQUEST_TARGET_BRANCH_NAME": "m1",
    }
    assert gitlab(repo, **variables).kinds == ["task"]
    assert len(repo.check("m1..sync").kinds) == len(repo.onplan("ci", "--base", "m1", "--format", "json").kinds) == 3


def test_a_request_into_the_default_branch_is_still_judged_once_it_has_landed(team):
    repo = team(plans("a"))
    repo.git("branch", "base")
    repo.do("a", SHARED)
    repo.git("update-ref", "refs/remotes/origin/main", "HEAD")
    ends = {"head": {"ref": "x", "sha": "HEAD"}, "base": {"ref": "main", "sha": "base"}}
    github(repo, "pull_request", {"pull_request": ends}).expect(1, SHARED)


def test_a_job_says_so_if_it_lacks_the_default_branch(team):
    repo = team(plans("a"))
    repo.push("main:refs/heads/m1").expect(0)
    clone = repo.another("--single-branch", "--branch", "m1")
    clone.on("t", "m1").do("a")
    assert clone.request("t", "m1").expect(0, "this clone lacks main").kinds == ["task"]


@pytest.mark.parametrize("later", [None, plans("a")[plan_path("a")]], ids=["archived", "narrowed"])
def test_a_release_request_goes_by_the_plans_that_its_reviewed_branch_had_then(team, later):
    repo = team(plans("a"), "plans_from: [main, develop]\n")
    repo.git("branch", "develop")
    repo.push("develop").expect(0)
    amend_then_do(repo, "develop")
    repo.write({plan_path("a"): later}).land("Tidy the plans")
    repo.push("develop").expect(0)
    assert repo.request("develop", "main").findings == []
    assert repo.on("t", "develop").append(SHARED).land("More\n\nPlan-Task: a") and repo.push("t").code == 1


@pytest.fixture
def narrow(team):
    """The team's clone, and a clone of the branch m1 alone, with the hooks."""
    repo = team(plans("a") | plans("b", branch="m2"), REVIEWED)
    repo.push("main:refs/heads/m1").expect(0)
    clone = repo.another("--single-branch", "--branch", "m1")
    clone.onplan("install").expect(0)
    return repo, clone


def test_a_single_branch_clone_leaves_reviewed_plans_to_the_server(narrow):
    repo, clone = narrow
    repo.write(plans("c")).land("Plan c")
    repo.push("main").expect(0)
    clone.work("a").git("add", "-A")
    assert clone.commit("-m", "Add a").expect(0).err == ""
    clone.run("git", "push", "origin", "m1").expect(0, "cannot see main, so `plans_from` is left to the server")
    clone.write(plans("d")).land("Plan d")
    clone.do("d")
    clone.run("git", "push", "origin", "m1").expect(1, "remote:", "not among the reviewed plans")
    clone.append(SHARED).land("Tidy")
    assert "remote:" not in clone.run("git", "push", "origin", "m1").expect(1, "[subject]").text


@pytest.mark.parametrize("has_moved_on", [False, True])
def test_a_single_branch_clone_does_not_judge_what_it_pulled_from_main(narrow, has_moved_on):
    repo, clone = narrow
    repo.append(SHARED).land("From before the rules")
    repo.git("-C", "../origin.git", "fetch", "-q", str(repo.root), "main:main")
    clone.git("pull", "-q", "--ff-only", "origin", "main")
    if has_moved_on:
        repo.write(plans("c")).land("Plan c")
        repo.push("main").expect(0)
    clone.do("a")
    clone.run("git", "push", "origin", "m1").expect(0)


def test_a_single_branch_clone_leaves_a_backport_and_the_tasks_branch_to_the_server(narrow):
    repo, clone = narrow
    repo.write(plans("c")).land("Plan c")
    repo.push("main").expect(0)
    fix = repo.do("c")
    repo.write(plans("d")).land("Plan d")
    repo.on("m2", "origin/m1").do("b")
    repo.push("main", "m2").expect(0)
    clone.git("fetch", "-q", str(repo.root), fix)
    clone.git("cherry-pick", "-x", fix)
    clone.commit("--amend", "--no-edit").expect(0, "The server will tell")
    clone.do("b")
    clone.run("git", "push", "origin", "m1").expect(0, "cannot see the default branch", "cannot see m2")


def test_a_copy_is_a_backport_once_the_team_has_its_source(team):
    repo = team(plans("a"))
    repo.on("release", "main").write({"docs/plans/notes.txt": "n\n"}).land("Open the release")
    repo.on("main").write(plans("b")).land("Plan b")
    fix = repo.do("b")
    repo.on("release").git("cherry-pick", fix)
    assert repo.check("HEAD").kinds == ["unplanned"]
    repo.push("release").expect(1)
    repo.push("main").expect(0)
    assert repo.check("HEAD").outcome == ("backport",)
    repo.push("release").expect(0)


def test_an_ignored_branch_is_judged_by_no_layer_and_vouches_for_nothing(team):
    repo = team(plans("a"), IGNORING)
    repo.onplan("install").expect(0)
    repo.on("deploy/live", "main").write({"index.html": numbered(900)}).git("add", "-A")
    assert repo.commit("-m", "Deploy").expect(0).err == ""
    assert "onplan" not in repo.run("git", "push", "origin", "HEAD").expect(0).text
    github(repo, "push", {"ref": "refs/heads/deploy/live", "after": "HEAD"}).expect(0, "is in ignore_branches")
    assert repo.request("main", "deploy/live").kinds == []
    refused = ("unplanned", "line-limit index.html", "subject")
    assert repo.request("deploy/live", "main").outcome == repo.check("HEAD").outcome == refused
    assert "remote:" not in repo.run("git", "push", "origin", "HEAD:main").expect(1, "index.html").text
    repo.push("HEAD:main").expect(1, "index.html")
    repo.push("HEAD:refs/tags/v1").expect(1, "index.html")


def test_an_ignored_branch_needs_no_config_of_its_own(team):
    repo = team(plans("a"), IGNORING)
    repo.onplan("install").expect(0)
    repo.git("switch", "-q", "--orphan", "gh-pages")
    repo.write({"index.html": numbered(900)}).git("add", "-A")
    assert repo.commit("-m", "Deploy").expect(0).err == ""
    repo.run("git", "push", "origin", "gh-pages").expect(0)


def test_no_branch_can_have_itself_ignored_and_the_default_branch_never_is(team):
    repo = team(plans("a"), "ignore_branches: [main]\n")
    repo.on("t", "main").write({".onplan.yaml": "ignore_branches: [t]\n"}).land("Ignore t")
    repo.push("t").expect(0)
    repo.append(SHARED).land("Tidy")
    repo.push("t").expect(1)
    repo.push("t:main").expect(1)


def test_only_branches_tags_and_changes_for_review_are_judged(team, tmp_path):
    repo = team(plans("a"))
    data = Repo(tmp_path / "data").init()
    data.write({"rows": "1\n"}).land("Store the rows")
    server = repo.git("remote", "get-url", "origin")
    refs = ("refs/tracker/data", "refs/for/main", "refs/heads/data", "refs/tags/data")
    assert [data.run("git", "push", server, f"HEAD:{ref}").code for ref in refs] == [0, 1, 1, 1]


def test_a_shallow_clone_does_not_remember_what_it_could_not_find(repo):
    repo.do_task().land()
    repo.add_commits(2_100)
    clone = repo.clone("--depth=2050")
    clone.append("src/cart.py")
    assert "once" in clone.staged().found("warning")
    clone.git("fetch", "-q", "--unshallow")
    assert "once" in clone.staged().found()


def test_a_shallow_job_does_not_judge_what_the_default_branch_holds_below_its_cut(team):
    repo = team(plans("abc"))
    repo.git("branch", "old")
    for task in "abc":
        repo.do(task)
    repo.push("main", "old").expect(0)
    clone = repo.another("--depth=2", "--no-single-branch", "--branch=old")
    event = {"ref": "refs/heads/old", "before": "0" * 40, "after": clone.git("rev-parse", "HEAD")}
    github(clone, "push", event).expect(2, "too shallow", "git fetch --unshallow")
    clone.git("fetch", "-q", "--unshallow")
    github(clone, "push", event).expect(0)


def test_status_in_a_shallow_clone_neither_fails_nor_calls_a_plan_idle(team):
    repo = team(plans("ac") | plans("b", depends_on="a"))
    repo.do("a"), repo.do("c")
    repo.push("main").expect(0)
    tasks = repo.another("--depth=1").onplan("status", "--all", "--format", "json").expect(0).json["tasks"]
    assert [task["state"] for task in tasks if task["id"] == "b"] == ["open"]

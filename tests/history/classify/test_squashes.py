"""A squash is the sum of its commits: if they passed it passes, and it may change no more than they could."""

import pytest

from plans import gsd
from repos import LOG, front_matter, numbered
from small_team import SHARED, plan_path, plans

EXACT = {plan_path("a"): front_matter("Add a", create="src/a.py", stat={"files": 2, "added": 5})}
EXEMPT = "exempt:\n  - {paths: [VERSION], subject: '^Release '}\n  - {paths: [uv.lock], author: 'bot@'}\n"
FIX = "Mend a\n\nPlan-Task: a"


def landed(repo, title="A request"):
    """Push the branch t and squash it into main. Return the squash's result, which the server agrees with."""
    repo.push("t").expect(0)
    result = repo.check(repo.on("main").squash("t", title))
    assert repo.push("main").code == result.code
    return result


def with_more(repo, path=SHARED):
    """Return the result of the last squash, with one more changed file."""
    repo.append(path).commit("-qa", "--amend", "--no-edit").expect(0)
    return repo.check("HEAD")


@pytest.mark.parametrize("title", ["A request", "Add a", "Add b"])
def test_a_task_that_has_landed_is_passed_over_and_grants_nothing(team, title):
    repo = team(plans("abc"))
    repo.on("t", "main").do("a")
    assert landed(repo).findings == []
    repo.on("t").merge("main").do("b")
    repo.do("c")
    result = landed(repo, title)
    assert (result.findings, sorted(task["id"] for task in result.json["commits"][0]["tasks"])) == ([], ["b", "c"])
    assert with_more(repo, "src/a.py").outcome == ("task", "scope src/a.py")


def test_listing_only_a_landed_task_makes_no_commit_of_it(team):
    repo = team(plans("a"))
    repo.do("a")
    assert repo.check(repo.append("src/a.py").land("More (#2)\n\n* Add a")).found() == ["subject"]


@pytest.mark.parametrize("message", [FIX, "Apply suggestions from code review"])
def test_a_follow_up_of_its_own_task_frees_the_numbers_but_not_the_list(team, message):
    repo = team(EXACT)
    repo.on("t", "main").do("a")
    repo.append("src/a.py").land(message)
    assert landed(repo).findings == []
    assert with_more(repo).outcome == ("task", f"scope {SHARED}")


@pytest.mark.parametrize(
    ("config", "body"), [("follow_ups: false\n", f"* Add a\n\n* {FIX}"), ("{}\n", "* Add a\n\nPlan-Task: a")]
)
def test_without_a_follow_up_that_could_pass_the_numbers_hold(team, config, body):
    repo = team(EXACT, config)
    repo.work("a").append("src/a.py").land(f"A request (#1)\n\n{body}")
    assert repo.check("HEAD").outcome == ("task", "diff-stat")


def test_follow_ups_alone_make_a_follow_up(team):
    repo = team(plans("ab") | {"VERSION": "1\n"}, EXEMPT)
    repo.do("a"), repo.do("b")
    repo.on("t", "main").append("src/a.py").land(FIX)
    repo.append("src/b.py").land("Apply suggestions from code review")
    repo.append("VERSION").land("Release 2")
    assert landed(repo).outcome == ("follow-up",)
    assert with_more(repo).outcome == ("follow-up", f"scope {SHARED}")


def test_exempt_and_planning_commits_bring_their_own_paths(team):
    repo = team(EXACT | {"VERSION": "1\n", "uv.lock": "1\n"}, EXEMPT)
    repo.on("t", "main").do("a")
    repo.append("VERSION").land("Release 2")
    repo.write({"docs/plans/run.sh": "true\n"}).land("Add a script")
    result = landed(repo)
    assert (result.findings, result.json["commits"][0]["beside_plans"]) == ([], ["docs/plans/run.sh"])
    assert with_more(repo, "uv.lock").outcome == ("task", "scope uv.lock")
    message = repo.git("log", "-1", "--format=%B") + "\n\nCo-authored-by: Bot <bot@example.com>"
    repo.commit("--amend", "-m", message).expect(0)
    assert repo.check("HEAD").findings == []


def test_exempt_commits_alone_make_an_exempt_commit(team):
    repo = team(plans("a") | {"VERSION": "1\n"}, EXEMPT)
    repo.on("t", "main").append("VERSION").land("Release 2")
    repo.append("VERSION").land("Release 3")
    assert landed(repo).outcome == ("exempt",)
    assert with_more(repo).outcome == ("unplanned", "subject")


def test_commits_that_name_their_task_by_its_dialects_id(team):
    folder = ".planning/phases/01-x"
    repo = team(
        {f"{folder}/01-0{n}-PLAN.md": gsd(f"[p{n}.py]") for n in (1, 2)} | {LOG: None}, "line_limit: {max_changed: 4}\n"
    )
    repo.on("t", "main").write({"p1.py": numbered(4)}).land("feat(01-01): begin")
    repo.write({"p1.py": numbered(8)}).land("feat(01-01): go on")
    repo.write({"p2.py": numbered(4)}).land("feat(01-02): the rest")
    assert landed(repo).findings == []
    tasks = repo.onplan("status", "--format", "json").json["tasks"]
    assert [task["commits"] for task in tasks] == [[repo.git("rev-parse", "HEAD")]] * 2
    assert with_more(repo).outcome == ("task", "line-limit", f"scope {SHARED}")


def test_where_unplanned_commits_pass_so_does_their_squash(team):
    repo = team(plans("ab"), "preset: relaxed\n")
    repo.on("t", "main").do("a")
    repo.work("b").land("In my own words\n\nPlan-Task: b")
    repo.append(SHARED).land("Tidy")
    result = landed(repo)
    assert (result.outcome, result.found("warning")) == (("task",), [f"scope {SHARED}", "subject"])
    assert repo.states() == {"a": "done", "b": "done"}


def test_the_points_of_one_commits_body_are_no_unplanned_commits(team):
    repo = team(plans("a"), "preset: relaxed\n")
    repo.work("a", SHARED).land("Add a (#1)\n\n* write it\n* tidy the rest")
    assert repo.check("HEAD").outcome == ("task", f"scope {SHARED}")


def test_each_commits_waiver_still_counts(team):
    repo = team(plans("ab") | {"x.py": "x\n", "y.py": "y\n"}, "waivable: [scope, subject]\n")
    repo.on("t", "main").work("a", SHARED).land("Add a\n\nPlan-Waive: scope -- it moved")
    repo.work("b", "x.py").land("Add b\n\nPlan-Waive: scope -- so did this")
    assert landed(repo).found("waived") == [f"scope {SHARED}", "scope x.py"]
    assert len(with_more(repo, "y.py").found()) == 1


@pytest.mark.parametrize("is_redone", [False, True])
def test_a_revert_of_an_earlier_commit_is_replayed(team, is_redone):
    repo = team(plans("ab"))
    first = repo.do("a")
    repo.on("t", "main").git("revert", "--no-edit", first)
    repo.do("b")
    if is_redone:
        repo.work("a").append("src/a.py").land("Add a")
    assert landed(repo).findings == []
    assert repo.states() == {"a": "done" if is_redone else "open", "b": "done"}
    assert f"scope {SHARED}" in with_more(repo).found()


def test_a_revert_and_a_redoing_that_leave_only_a_new_row(team):
    repo = team(plans("a"))
    first = repo.do("a")
    repo.on("t", "main").git("revert", "--no-edit", first)
    repo.write({"src/a.py": numbered(4, "a")}).append(LOG, "| a | again | done |\n").land("Add a")
    assert landed(repo).outcome == ("task",)
    assert repo.states() == {"a": "done"}
    assert with_more(repo).code == 1


def test_a_revert_that_git_does_not_give_grants_nothing(team):
    repo = team(plans("ab"))
    repo.do("a")
    repo.work("b").write({"src/a.py": "other = 1\n"}).land('A request (#1)\n\n* Revert "Add a"\n\n* Add b')
    assert repo.check("HEAD").outcome == ("task", "scope src/a.py")


@pytest.mark.parametrize("reverts", [1, 2, 3])
def test_a_task_and_its_reverts_within_the_squash(team, reverts):
    repo = team(plans("ab"))
    repo.on("t", "main").do("b")
    repo.do("a")
    for _ in range(reverts):
        repo.git("revert", "--no-edit", "HEAD")
    assert landed(repo).findings == []
    assert repo.states() == {"a": "open" if reverts % 2 else "done", "b": "done"}


def test_a_reverted_squash_within_the_squash_takes_its_own_list_with_it(team):
    repo = team(plans("ab"))
    repo.do("b")
    body = '* A request (#5)\n\n* Add a\n\n* Add b\n\n* Revert "A request (#5)"\n'
    repo.commit("-q", "--amend", "-m", f"The milestone (#9)\n\n{body}").expect(0)
    assert (repo.check("HEAD").outcome, repo.states()) == (("task",), {"a": "open", "b": "done"})
    repo.write({"src/a.py": "a\n"}).git("add", "-A")
    assert with_more(repo, "src/a.py").found() == ["scope src/a.py"]


def test_backports_of_tasks_that_the_branch_has_no_plan_for(team):
    repo = team(plans("a"))
    repo.on("release", "main").write({"docs/plans/notes.txt": "n\n"}).land("Open the release")
    repo.on("main").write(plans("bc")).land("Plan more")
    fixes = [repo.do("b"), repo.do("c")]
    repo.push("main", "release").expect(0)
    repo.on("t", "release").git("cherry-pick", *fixes)
    assert repo.check(repo.on("release").squash("t")).outcome == ("backport",)
    assert "subject" in with_more(repo).found()


def test_gits_own_message_lists_the_same(team):
    repo = team(EXACT | plans("b") | {"VERSION": "1\n"}, EXEMPT)
    repo.onplan("install").expect(0)
    repo.on("t", "main").do("a")
    repo.append("src/a.py").land(FIX)
    repo.do("b")
    repo.git("revert", "--no-edit", "HEAD")
    repo.append("VERSION").land("Release 2")
    repo.on("main").git("merge", "-q", "--squash", "t")
    assert repo.commit("--no-edit").expect(0).err == ""
    assert (repo.check("HEAD").findings, repo.states()) == ([], {"a": "done", "b": "open"})


def test_a_squash_may_not_change_a_plan(team):
    repo = team(plans("a"))
    repo.on("t", "main").do("a")
    repo.write(plans("b")).land("Plan b")
    assert landed(repo).outcome == ("task", f"plan-edit {plan_path('b')}")


def test_each_finding_advises_on_its_own_task(team):
    repo = team(plans("a") | plans("b", modify=SHARED, forbid="x.py"))
    repo.work("a").work("b").write({"x.py": "x\n", "y.py": "y\n"}).land("Both (#1)\n\n* Add a\n\n* Add b")
    advice = {finding["path"]: finding["help"] for finding in repo.check("HEAD").findings}
    assert ["onplan stop b" in advice[path] for path in (SHARED, "x.py")] == [True, True]
    assert "onplan stop" not in advice["y.py"]

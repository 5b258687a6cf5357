"""What a review says of a range as a whole: its tasks' states, and the commits of no task."""

import pytest

from plans import GIVEN, GIVING
from repos import FOLLOW_UP, PLAN, PLAN_PATH, SUBJECT, TASK, WIDER_PLAN, block
from reviews import fenced, only_task, plan_with, review, to_read


def test_the_default_range_is_what_the_default_branch_lacks(repo):
    repo.onplan("review").expect(0, "Nothing to review")
    repo.with_remote()
    commit = repo.do_task().land()
    repo.git("branch", "-f", "main", "HEAD")
    assert only_task(repo)["commits"] == [commit]


def test_with_no_default_branch_a_range_is_asked_for(repo):
    repo.git("branch", "-D", "main")
    repo.onplan("review").expect(2, "name a range")


def test_a_refused_range_exits_0_and_says_what_blocks_it(repo):
    repo.do_task().stray().land()
    result = review(repo)
    assert (result["ok"], result["tasks"][0]["done"], result["gate"]) == (False, False, None)
    text = (
        repo.onplan("review", "--all")
        .expect(0, "1 error blocks the merge. 1 thing to look at; 5 of 5 changed lines are left to read.")
        .out
    )
    assert text.count("src/stock.py is modified") == 1 and "only files that the plan allows" not in text


def test_an_error_from_before_the_range_keeps_the_task_from_being_done(repo):
    repo.do_task().stray().land()
    repo.append("src/cart.py").land(FOLLOW_UP)
    repo.onplan("review", "HEAD").expect(0, "Not ready to merge: 1 task is not done", "src/stock.py")


def test_stops_amendments_and_waivers(make):
    repo = make(GIVING, "waivable: [scope]\n", {GIVEN: "old\n"})
    repo.onplan("stop", TASK, "-m", "the test is wrong").expect(0)
    assert [stop["reason"] for stop in only_task(repo)["stops"]] == ["the test is wrong"]
    repo.write({GIVEN: "new\n"}).land("Mend the test")
    repo.write({PLAN_PATH: GIVING + "\nBe quick.\n"}).land("Say more")
    repo.do_task().stray().write({"tests/totals.rs": "new\n"}).land(f"{SUBJECT}\n\nPlan-Waive: scope -- it moved")
    result = review(repo)
    [task] = result["tasks"]
    assert {one["subject"] for one in task["amendments"]} == {"Mend the test", "Say more"}
    assert [(one["path"], one["reason"]) for one in task["waivers"]] == [("src/stock.py", "it moved")]
    assert [(one["kind"], to_read(one)) for one in result["other"]] == [
        ("planning", []),
        ("planning", ["-old", "+new"]),
        ("planning", ["+Be quick."]),
    ]
    repo.onplan("review").expect(0, "the test is wrong", "The reason given: it moved", "Mend the test")


def test_a_task_keeps_its_commits_when_its_plan_is_moved_or_cancelled(repo):
    repo.do_task().land()
    repo.git("mv", "docs/plans/shop", "docs/plans/done")
    repo.land("Archive")
    assert (only_task(repo)["id"], only_task(repo)["done"]) == ("done/01-totals", True)
    repo.write({"docs/plans/done/01-totals.md": None}).land("Cancel")
    assert only_task(repo)["id"] == TASK


def test_a_merge_shows_only_what_git_would_not_have_made(make):
    repo = make(WIDER_PLAN, files={"both.txt": "a\n"})
    repo.write({"both.txt": "ours\n"}).do_task().stray().land()
    repo.git("switch", "-q", "main")
    repo.write({"both.txt": "theirs\n", "other.txt": "a\n"}).land("Other work")
    repo.run("git", "merge", "cart").expect(1)
    repo.write({"both.txt": "ours\nneither\n"}).append("src/cart.py", "evil = 1\n").land("Merge cart")
    [merge] = review(repo, "HEAD")["other"]
    assert (merge["kind"], sorted(to_read(merge))) == ("merge", ["+evil = 1", "+neither", "-theirs"])


@pytest.mark.parametrize("kind", ["revert", "backport", "merge"])
def test_what_git_replays_needs_no_reader(repo, kind):
    commit = repo.do_task().land()
    if kind == "revert":
        repo.git("revert", "--no-edit", commit)
    else:
        repo.git("branch", "-f", "main", commit)
        repo.git("switch", "-q", "-c", "release", "HEAD~1")
        repo.stray().land("Other work")
        repo.git(*(["cherry-pick", "-x"] if kind == "backport" else ["merge", "--no-edit"]), commit)
    result = review(repo, "HEAD")
    assert (result["tasks"], [(one["kind"], one["changed"]) for one in result["other"]]) == ([], [(kind, 0)])


def test_a_guess_is_no_task(make):
    repo = make(config="preset: relaxed\n")
    repo.do_task().land("Sums")
    assert repo.check("HEAD").json["commits"][0]["guessed"]
    assert (review(repo)["tasks"], review(repo)["other"][0]["kind"]) == ([], "unplanned")


def test_a_restated_item_stands_beside_its_checks(make):
    checks = (
        block("{file: src/totals.py, contains: total_1}") + "\n## Steps\n" + block("{file: '**', never_adds: TODO}")
    )
    repo = make(PLAN + "\n## Done when\n\n- It adds up.\n" + checks + "\n- Think it over.\n")
    repo.do_task().land()
    restated = f'"It adds up." holds as far as its checks go: ({PLAN_PATH}:14)\n        | src/totals.py contains'
    text = repo.onplan("review", "--all").expect(0, restated, "** gains no line with").out
    assert "Think it over" in text and "Think it over" not in repo.onplan("review").out


def test_a_gate_that_never_ran_is_not_taken_for_one_that_passed(make):
    repo = make(config="gate: {run: echo ok}\n")
    repo.do_task().land()
    assert review(repo)["gate"] == "not run"
    repo.onplan("gate").expect(0)
    assert review(repo)["gate"] == "passed"
    repo.append("src/cart.py").land(FOLLOW_UP)
    assert (review(repo)["gate"], review(repo, "HEAD~1")["gate"]) == ("not run", "passed")


def test_a_started_plan_that_is_not_committed_is_reviewed_but_gives_no_verdict(make):
    repo = make(None, "preset: strict\n")
    repo.write({"../sums.md": "# Sums\n\n## Files to Modify\n\n- `src/cart.py`\n\n## Steps\n" + fenced("sums = 1\n")})
    repo.onplan("start", "../sums.md").expect(0)
    repo.append("src/cart.py", "sums = 1\n").land("Sums\n\nPlan-Task: sums")
    result = review(repo)
    assert (result["ok"], result["tasks"][0]["dictated"]) == (False, 1) and "not committed" in result["remarks"][0]
    assert repo.onplan("done", "--format", "json").json["tasks"][0]["left"] == []


def test_check_and_ci_end_by_counting_what_is_not_held(make):
    repo = make(PLAN + "\n## Done when\n\n- It is quick.\n- It is plain.\n")
    repo.do_task().land()
    last = "onplan: no rule checks 2 items of these tasks' plans; `onplan review{}` shows what is left to read\n"
    assert repo.onplan("check", "main..").out.endswith(last.format(" main.."))
    assert repo.onplan("ci", "--base", "main").out.endswith(last.format(""))
    repo.stray().land("Tidy")
    assert "onplan review" not in repo.onplan("check", "main..").expect(1).out


def test_past_a_hundred_tasks_that_count_is_a_floor(make):
    plans = {
        f"docs/plans/{n}.md": plan_with(f"- Create: `{n}.py`", "\n- Go.\n").replace(SUBJECT, f"add {n}")
        for n in range(101)
    }
    repo = make(None, files=plans | {"docs/implementer-log.md": None})
    repo.write({f"{n}.py": "x\n" for n in range(101)}).land(
        "All (#1)\n\n" + "".join(f"* add {n}\n" for n in range(101))
    )
    repo.onplan("check", "HEAD").expect(0, "no rule checks at least 100 items")

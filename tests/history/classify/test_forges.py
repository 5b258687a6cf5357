"""What forges write: squashes, suggestions and merge queues; and the warning before a squash."""

import pytest

from events import github, gitlab, pull_request
from repos import FOLLOW_UP, LOG, PLAN, SUBJECT, TASK, front_matter

STOCK = {"docs/plans/stock.md": front_matter("stock: count", modify="src/stock.py", depends_on=TASK)}


@pytest.mark.parametrize("form", ["{} (#12)", "{} (!12)", "Merged PR 12: {}", "Pull request #12: {}", "{} (#1) (#2)"])
def test_a_forges_marks_are_set_aside_once_the_commit_is_stored(repo, form):
    assert repo.do_task().staged(form.format(SUBJECT)).found() == ["subject"]
    repo.land(form.format(SUBJECT))
    assert (repo.check("HEAD", "--branch", "other").outcome, repo.states()) == (("task",), {TASK: "done"})


def test_a_title_only_squash_is_known_by_its_rows_to_every_command(make):
    third = {"docs/plans/third.md": front_matter("third", create="c.py", depends_on="stock")}
    repo = make(files=STOCK | third).do_task().stray().log_row("stock")
    assert repo.staged("The shop").found() == ["subject"]
    repo.land("The shop")
    assert repo.check("HEAD").findings == []
    assert repo.states() == {TASK: "done", "stock": "done", "third": "open"}
    assert repo.write({"c.py": "c\n"}).log_row("third").staged("third").findings == []
    repo.git("commit", "-q", "--amend", "--no-edit")
    repo.write({"d.py": "d\n"}).git("add", "-A")
    repo.git("commit", "-q", "--amend", "--no-edit")
    assert repo.check("HEAD").outcome == ("task", "scope d.py")


def test_a_squash_may_hold_a_follow_up_of_an_earlier_task(make):
    repo = make(files=STOCK)
    repo.do_task().land()
    repo.append("src/totals.py").stray().log_row("stock")
    assert repo.staged(f"stock: count\n\nPlan-Task: {TASK}").found() == ["scope src/totals.py"]
    repo.land(f"Both (#2)\n\n* {FOLLOW_UP}\n\n* stock: count")
    assert repo.check("HEAD").outcome == ("task",)


def test_a_squash_leaves_out_a_task_that_it_also_reverts(make):
    repo = make(files={"docs/plans/b.md": front_matter("b", modify="src/cart.py")})
    repo.append("src/cart.py").log_row("b").land(f'Mixed (#2)\n\n* {SUBJECT}\n\n* Revert "{SUBJECT}"\n\n* b')
    assert (repo.check("HEAD").outcome, repo.states()) == (("task",), {"b": "done", TASK: "open"})


@pytest.mark.parametrize(
    "message",
    [
        "Apply suggestions from code review",
        "Apply suggestion from @reviewer",
        "Apply 2 suggestion(s) to 1 file(s)",
        "Update src/totals.py\n\nCo-authored-by: Test <test@example.com>",
    ],
)
def test_a_suggestion_follows_up_the_task_whose_list_covers_it(make, message):
    repo = make(files=STOCK)
    repo.append("src/cart.py").land(message)
    assert repo.check("HEAD").kinds == ["unplanned"]
    repo.do_task().land()
    repo.stray().log_row("stock").land("stock: count")
    repo.append("src/totals.py").land(message)
    [verdict] = repo.check("HEAD").expect(0).json["commits"]
    assert (verdict["kind"], verdict["task"]["id"]) == ("follow-up", TASK)
    repo.append("src/totals.py").write({"new.py": "n\n"}).land(message)
    assert repo.check("HEAD").outcome == ("unplanned", "subject")


def request(repo, title):
    event = pull_request(repo.git("rev-parse", "main"), repo.git("rev-parse", "HEAD"))
    event["pull_request"]["title"] = title
    return github(repo, "pull_request", event, "--format", "json").expect(0).findings


def test_a_request_is_warned_of_a_squash_that_would_be_refused(repo):
    repo.do_task().land()
    repo.append("src/totals.py").land(FOLLOW_UP)
    assert request(repo, SUBJECT) == []
    [warning] = request(repo, "Totals at last")
    assert (warning["severity"], warning["help"]) == ("warning", f'Give it the title "{SUBJECT}".')
    base = {"CI_MERGE_REQUEST_DIFF_BASE_SHA": repo.git("rev-parse", "main")}
    assert gitlab(repo, CI_MERGE_REQUEST_TITLE="Totals at last", **base).findings == [warning]
    repo.write(STOCK).land("Plan the stock")
    assert "No title would pass" in request(repo, SUBJECT)[0]["help"]


def test_the_branch_rule_in_requests_and_queues(make):
    repo = make(PLAN.replace("`cart`", "`m1`"))
    base, tip = repo.git("rev-parse", "main"), repo.do_task().land()
    event = pull_request(base, tip)
    github(repo, "pull_request", event).expect(1, "[branch]")
    event["pull_request"]["base"]["ref"] = "m1"
    github(repo, "pull_request", event).expect(0)
    github(repo, "push", {"ref": "refs/heads/gh-readonly-queue/main/pr-1-abc", "after": tip}).expect(0, "1 commit")
    variables = {"CI_MERGE_REQUEST_DIFF_BASE_SHA": base, "CI_MERGE_REQUEST_SOURCE_BRANCH_NAME": "cart"}
    assert gitlab(repo, **variables).found() == ["branch"]
    assert gitlab(repo, CI_MERGE_REQUEST_EVENT_TYPE="merge_train", **variables).found() == []


def test_a_squash_under_the_planned_subject_onto_another_branch(repo):
    repo.with_remote().onplan("install", "--server")
    repo.onplan("install")
    repo.do_task().land()
    repo.run("git", "push", "origin", "cart:milestone").expect(1, "[branch]")
    repo.git("push", "-q", "origin", "cart")
    repo.git("switch", "-q", "-c", "milestone", "main")
    repo.git("merge", "-q", "--squash", "cart")
    repo.commit("-m", SUBJECT, "-m", "Squashed.").expect(0)
    repo.run("git", "push", "origin", "milestone").expect(0)
    assert LOG in repo.git("show", "--stat")


def test_a_squash_of_a_task_its_revert_and_its_redoing_may_hold_both_rows(repo):
    repo.do_task().log_row()
    for body, found in (([SUBJECT], [f"log-row {LOG}"]), ([SUBJECT, f'Revert "{SUBJECT}"', SUBJECT], [])):
        repo.land("Totals (#1)\n\n" + "".join(f"* {subject}\n\n" for subject in body))
        assert repo.check("HEAD").found() == found
        repo.git("reset", "-q", "--soft", "HEAD~")


@pytest.mark.parametrize(("allowed", "outcome"), [("true", ("task",)), ("false", ("task", "scope src/totals.py"))])
def test_a_squash_holds_a_follow_up_only_where_follow_ups_are_allowed(make, allowed, outcome):
    repo = make(config=f"follow_ups: {allowed}\n", files=STOCK)
    repo.do_task().land()
    repo.append("src/totals.py").stray().log_row("stock").land(f"Both (#2)\n\n* {FOLLOW_UP}\n\n* stock: count")
    assert repo.check("HEAD").outcome == outcome


def test_a_forges_words_for_a_suggestion_are_refused_when_typed_at_the_commit(repo):
    message = "Apply suggestions from code review"
    repo.do_task().land()
    result = repo.append("src/totals.py").staged(message)
    assert (result.outcome, result.json["commits"][0]["guessed"]) == (("follow-up", "subject"), True)
    repo.land(message)
    assert repo.check("HEAD").outcome == ("follow-up",)


def test_a_commit_that_mentions_a_task_and_changes_half_of_its_files_is_no_squash_of_it(make):
    repo = make(front_matter(SUBJECT, modify=["src/cart.py", "src/stock.py"]), files={LOG: None})
    message = f"Tidy\n\nStill to do:\n\n* {SUBJECT}"
    assert repo.append("src/cart.py").staged(message).outcome == ("unplanned", "subject")
    assert repo.stray().staged(message).outcome == ("task",)

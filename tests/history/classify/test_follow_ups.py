"""What makes a commit a follow-up: a trailer, `fixup!`, or a forge's words for a suggestion."""

import pytest

from repos import LOG, SUBJECT, TASK, front_matter

SUGGESTION = "Apply suggestions from code review"


@pytest.mark.parametrize(("allowed", "outcome"), [("true", ("follow-up",)), ("false", ("follow-up", "subject"))])
def test_a_fixup_needs_follow_ups_to_be_allowed(make, allowed, outcome):
    repo = make(config=f"follow_ups: {allowed}\n")
    repo.do_task().land()
    assert repo.append("src/totals.py").staged(f"fixup! {SUBJECT}").outcome == outcome


@pytest.mark.parametrize(("allowed", "outcome"), [("true", ("follow-up",)), ("false", ("follow-up", "subject"))])
def test_a_suggestion_needs_follow_ups_to_be_allowed(make, allowed, outcome):
    repo = make(config=f"follow_ups: {allowed}\n")
    repo.do_task().land()
    repo.append("src/totals.py").land(SUGGESTION)
    assert repo.check("HEAD").outcome == outcome


def test_a_fixup_with_a_trailer_may_be_neither_early_nor_stored(repo):
    message = f"fixup! cart: round the totals\n\nPlan-Task: {TASK}"
    assert repo.do_task().staged(message).outcome == ("follow-up", "subject")
    repo.land()
    assert repo.append("src/totals.py").staged(message).outcome == ("follow-up",)
    repo.land(message)
    assert repo.check("HEAD").outcome == ("follow-up", "subject")


def test_a_suggestion_does_not_follow_up_a_task_that_is_half_done(make):
    repo = make(front_matter(["a: one", "a: two"], modify="src/stock.py"), files={LOG: None})
    repo.stray().land("a: one")
    repo.stray().land(SUGGESTION)
    assert repo.check("HEAD").found() == ["subject"]
    repo.stray().land("a: two")
    repo.stray().land(SUGGESTION)
    assert repo.check("HEAD").outcome == ("follow-up",)


@pytest.mark.parametrize(("between", "errors"), [(49, []), (50, ["subject"])])
def test_a_suggestion_follows_up_only_a_task_among_the_last_fifty_commits(repo, between, errors):
    repo.do_task().land()
    repo.add_commits(between)
    repo.append("src/totals.py").land(SUGGESTION)
    assert repo.check("HEAD").found() == errors


def test_a_trailer_that_fits_two_finished_tasks_equally_follows_up_neither(make):
    twins = {f"{folder}/fix.md": front_matter(f"Fix {folder}", modify="src/stock.py") for folder in ("a", "b")}
    repo = make(None, "plans: [a/, b/]\n", twins | {LOG: None})
    repo.stray().land("Fix a")
    repo.stray().land("Fix b")
    result = repo.stray().staged("Round it\n\nPlan-Task: fix").expect(1, "fits 2 tasks equally")
    assert result.outcome == ("task", "subject")


def test_a_follow_up_that_lists_its_tasks_subject_is_no_squash_of_it(repo):
    repo.do_task().land()
    repo.append("src/totals.py").append("src/cart.py")
    assert repo.staged(f"Round them\n\nMends:\n\n* {SUBJECT}\n\nPlan-Task: {TASK}").outcome == ("follow-up",)

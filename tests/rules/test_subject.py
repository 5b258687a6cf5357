import pytest

from repos import SUBJECT, TASK


@pytest.mark.parametrize(
    ("subject", "kind"),
    [
        ("Cart: Add up the totals.", "task"),
        (SUBJECT + " (#7)", "task"),
        (" " + SUBJECT, "task"),
        (SUBJECT + "\nand a second line", "task"),
        ("Merge the carts", "task"),
        ("Other words\n\n" + SUBJECT, "task"),
        ("Revert it\n\nThis reverts commit 0123456789abcdef.", "unplanned"),
    ],
)
def test_another_subject(repo, subject, kind):
    assert repo.do_task().staged(subject).outcome == (kind, "subject")


def test_an_unplanned_commit_is_told_the_nearest_tasks(repo):
    repo.stray().staged("cart: add up the total\n\nPlan-Task: nope").expect(
        1, "nearest", TASK, "no task has the id nope"
    )


def test_a_review_fix_is_told_of_the_trailer(repo):
    repo.do_task().land()
    repo.append("src/totals.py").staged("Address review").expect(1, f"`Plan-Task: {TASK}`")
    assert "Plan-Task" not in repo.stray().staged("Address review").expect(1).text

"""What is taken for a squash, and how the rules hold several tasks together."""

import pytest

from repos import LOG, PLAN, SUBJECT, TASK, front_matter, numbered

STOCK = {"docs/plans/stock.md": front_matter("stock: count", modify="src/stock.py")}
BOTH = f"Both (#2)\n\n* {SUBJECT}\n\n* stock: count"


def test_a_forges_marks_are_set_aside_while_git_merge_squash_is_under_way(repo):
    repo.do_task().land()
    repo.git("switch", "-q", "main")
    repo.git("merge", "-q", "--squash", "cart")
    assert repo.check("-m", f"{SUBJECT} (#3)").outcome == ("task",)


def test_two_rows_with_no_work_are_no_squash(make):
    repo = make(files=STOCK)
    repo.log_row().log_row("stock").land("Catch up the log")
    assert repo.check("HEAD").outcome == ("planning", f"log-row {LOG}", f"log-row {LOG}")


@pytest.mark.parametrize("other", [TASK, "no-such-task"], ids=["a finished task's", "no task's"])
def test_one_open_tasks_row_beside_another_row_is_no_squash(make, other):
    repo = make(files=STOCK)
    repo.do_task().land()
    repo.stray().log_row("stock").log_row(other).land("Tidy")
    assert repo.check("HEAD").outcome == ("unplanned", "subject")


def test_the_log_does_not_count_towards_most_of_a_mentioned_tasks_files(repo):
    repo.append("src/cart.py").append(LOG, "\nA note.\n")
    assert repo.staged(f"Tidy\n\nStill to do:\n\n* {SUBJECT}").outcome == ("unplanned", "subject")


@pytest.mark.parametrize(
    ("plan", "rule"),
    [
        (PLAN.replace("`src/cart.py`", "`src/cart.py` (+1 -0)"), "diff-stat"),
        (PLAN + "\n## Steps\n\n`src/cart.py` ends with exactly this:\n\n```python\nimport totals\n```\n", "content"),
    ],
    ids=["a number", "a block"],
)
def test_no_one_task_says_how_a_file_that_two_of_them_list_ends(make, plan, rule):
    repo = make(plan, files={"docs/plans/stock.md": front_matter("stock: count", modify="src/cart.py")})
    assert repo.do_task().append("src/cart.py").staged().outcome == ("task", f"{rule} src/cart.py")
    repo.log_row("stock").land(BOTH)
    assert repo.check("HEAD").outcome == ("task",)


@pytest.mark.parametrize(("size", "outcome"), [(40, ("task",)), (41, ("task", "line-limit src/stock.py"))])
def test_a_task_keeps_its_higher_line_limit_in_a_squash(make, size, outcome):
    stock = {"docs/plans/stock.md": front_matter("stock: count", modify="src/stock.py", max_lines=40)}
    repo = make(PLAN.replace("\n## Files", "**Line limit:** 30\n\n## Files"), files=stock)
    repo.do_task().write({"src/stock.py": numbered(size, "stock")}).log_row("stock").land(BOTH)
    assert repo.check("HEAD").outcome == outcome

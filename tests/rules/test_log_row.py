import pytest

from repos import FOLLOW_UP, LOG, LOG_TEXT, PLAN, SUBJECT, TASK, front_matter

ROW = f"| {TASK} | 2026-01-05 | done |\n"
OLD_ROW = LOG_TEXT.splitlines(True)[-1]
PADDED = "# Log\n\n| Task           | Date       | Result |\n| :------------- | ---------- | ------ |\n"


@pytest.mark.parametrize(
    "log",
    [
        LOG_TEXT + ROW.rstrip(),
        LOG_TEXT + "\n" + ROW,
        LOG_TEXT + "|  |  |  |\n" + ROW,
        LOG_TEXT + ROW.strip("| \n") + "\n",
        LOG_TEXT + ROW.replace(TASK, f"[`{TASK}`](plans/x.md)"),
        LOG_TEXT + ROW.replace("done", "a \\| b"),
        LOG_TEXT.replace(OLD_ROW, ROW + OLD_ROW),
        PADDED + OLD_ROW.replace(" |", "    |") + ROW,
        LOG_TEXT.replace("Task", "**TASK**") + ROW,
        LOG_TEXT.replace("| Date", "| Who | Date").replace("|---", "|---|---", 1).replace("| 2026", "| | 2026") + ROW,
        LOG_TEXT + "\n## February\n\n| Task | Date |\n|--|--|\n" + ROW,
        LOG_TEXT + ROW + "\n```\n| example | x | y |\n```\n",
        (LOG_TEXT + ROW).replace("\n", "\r\n").encode("utf-16"),
    ],
    ids=range(13),
)
def test_a_row_as_people_add_it(repo, log):
    assert repo.do_task().write({LOG: log}).staged().findings == []


@pytest.mark.parametrize(
    ("log", "words"),
    [
        (LOG_TEXT + "Some prose.\n", "gains no row"),
        (LOG_TEXT + f"<!--\n{ROW}-->\n", "gains no row"),
        (LOG_TEXT + ROW + ROW, "gains 2 rows"),
        (LOG_TEXT + ROW.replace(TASK, TASK + "-b"), f'has \\"{TASK}-b\\" in its Task cell'),
        (LOG_TEXT + ROW + "| other | x | y |\n", "also gains a row"),
        (LOG_TEXT.replace("done", "undone") + ROW, "earlier row"),
        (LOG_TEXT.replace(OLD_ROW, ROW), "earlier row"),
        (LOG_TEXT.replace("Task", "Job") + ROW, "no Task column (found: Job, Date, Result)"),
    ],
    ids=range(8),
)
def test_a_wrong_log(repo, log, words):
    assert repo.do_task().write({LOG: log}).staged().expect(1, words).found() == [f"log-row {LOG}"]


def test_the_finding_points_at_the_row(repo):
    assert repo.do_task().write({LOG: LOG_TEXT + "\n| wrong | x | y |\n"}).staged().findings[0]["line"] == 7


def test_a_missing_log_is_named_and_may_be_created(make):
    repo = make(files={LOG: None}).write({"src/totals.py": "a\n"}).append("src/cart.py")
    repo.staged().expect(1, f"the log {LOG} is missing")
    assert repo.write({LOG: PADDED + ROW}).staged().outcome == ("task",)


@pytest.mark.parametrize(("log", "errors"), [(None, []), (LOG_TEXT, [f"log-row {LOG}"])])
def test_a_task_that_names_no_row_owes_one_if_the_log_exists(make, log, errors):
    repo = make(front_matter(SUBJECT, modify=["src/stock.py"]), files={LOG: log})
    assert repo.stray().staged().found() == errors


def test_another_log_with_required_columns(make):
    config = "log: {path: WORK.md, column: Job, required_columns: [Gate, Who]}\n"
    repo = make(PLAN.replace(LOG, "WORK.md"), config, {"WORK.md": "| Gate | Job |\n|-|-|\n"})
    repo.write({"src/totals.py": "a\n"}).append("src/cart.py").append("WORK.md", f"| | {TASK} |\n")
    repo.staged().expect(1, "empty Gate cell", "no Who column")


@pytest.mark.parametrize("message", [FOLLOW_UP, "Tidy the log"])
def test_earlier_rows_are_kept_in_other_kinds_too(repo, message):
    repo.do_task().land()
    assert repo.write({LOG: LOG_TEXT}).staged(message).found() == [f"log-row {LOG}"]


def test_a_task_of_two_commits_logs_itself_by_the_last(make):
    repo = make(front_matter(["a: one", "a: two"], modify=["src/stock.py"]))
    assert repo.stray().staged("a: one").outcome == ("task",)
    repo.land("a: one")
    assert repo.stray().staged("a: two").found() == [f"log-row {LOG}"]
    assert repo.log_row().staged("a: two").outcome == ("task",)


@pytest.mark.parametrize(
    ("old", "row"),
    [
        (LOG_TEXT.replace("done", "réussi"), ROW.replace("done", "café").encode("cp1252")),
        (LOG_TEXT + "## Later\n| Date | Task |\n|-|-|\n| 1 | x |\n", f"| 2 | {TASK} |\n".encode()),
    ],
    ids=["in another encoding", "in the second of two tables with no blank line between"],
)
def test_a_row_added_at_the_end(make, old, row):
    assert make(files={LOG: old}).do_task().write({LOG: old.encode() + row}).staged().findings == []


@pytest.mark.parametrize(("result", "outcome"), [("done", ("task",)), ("stopped", ("task", f"log-row {LOG}"))])
def test_the_last_commit_of_a_task_owes_no_row_if_an_earlier_one_that_is_no_stop_is_there(make, result, outcome):
    repo = make(front_matter(["a: one", "a: two"], modify=["src/stock.py"]))
    repo.stray().append(LOG, ROW.replace("done", result)).land("a: one")
    assert repo.stray().staged("a: two").outcome == outcome


def test_a_body_that_speaks_of_a_revert_makes_no_room_for_a_second_row(repo):
    result = repo.do_task().log_row().staged(f"{SUBJECT}\n\n* Revert the old rounding")
    assert result.outcome == ("task", f"log-row {LOG}")


@pytest.mark.parametrize(("last_row", "warnings"), [("", [f"log-row {LOG}"]), (f"| {TASK} | | stopped |\n", [])])
def test_a_revert_that_leaves_the_done_row_is_warned_of(repo, last_row, warnings):
    log = repo.do_task().read(LOG)
    repo.git("revert", "-n", repo.land())
    repo.write({LOG: log + last_row}).land(f'Revert "{SUBJECT}"')
    result = repo.check("HEAD")
    assert (result.outcome, result.found("warning")) == (("revert",), warnings)

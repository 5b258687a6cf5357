"""Commits that are not worded as planned: the started task, and guesses."""

import pytest

from repos import LOG, PLAN, SUBJECT, TASK, front_matter

RELAXED = "preset: relaxed\n"
STOCK = {"docs/plans/stock.md": front_matter("stock: count what is left on the shelf", modify="src/stock.py")}


@pytest.fixture
def started(make):
    repo = make(config=RELAXED + "exempt: [{paths: [NEWS]}]\n", files=STOCK)
    repo.onplan("install")
    repo.onplan("start", TASK).expect(0)
    return repo


@pytest.mark.parametrize(
    ("options", "typed", "stored"),
    [
        (["-m", "#12 WIP"], "", "#12 WIP\n"),
        (["-sm", "WIP"], "", "WIP\n\nSigned-off-by: Test <test@example.com>"),
        (["-v", "-e", "-m", "IP"], "W", "WIP\n"),
    ],
)
def test_the_started_task_holds_whatever_the_subject(started, options, typed, stored):
    editor = started.editor(typed)
    started.do_task().git("add", "-A")
    started.stray().commit("-a", *options, GIT_EDITOR=editor).expect(1, "the started one", "src/stock.py")
    started.commit(*options, GIT_EDITOR=editor).expect(0, "warning [subject]")
    assert started.git("log", "-1", "--format=%B") == f"{stored}\nPlan-Task: {TASK}"
    assert (started.check("HEAD").outcome, started.states()[TASK]) == (("task",), "done")
    started.commit("-am", "Other work").expect(0)
    assert "Plan-Task" not in started.git("log", "-1", "--format=%B")


def test_it_leaves_other_commits_alone(started):
    started.write({"docs/plans/notes.md": "n\n"}).land("Notes")
    assert started.write({"NEWS": "n\n"}).staged("News").kinds == ["exempt"]
    started.write({"NEWS": None}).stray().log_row("stock")
    for subject in ("stock: count what is left on the shelf", "stock: count what is left on the shelves"):
        assert started.staged(subject).json["commits"][0]["task"]["id"] == "stock"
    started.git("checkout", "HEAD", LOG)
    started.land("Older work")
    started.commit("--amend", "-m", "Older work, reworded").expect(0)
    started.git("switch", "-q", "-c", "hotfix")
    started.stray().commit("-am", "On another branch").expect(0)
    assert "Plan-Task" not in started.git("log", "-2", "--format=%B")


@pytest.mark.parametrize(
    ("files", "subject", "task"),
    [
        ({"src/totals.py": "t\n"}, "Anything at all", TASK),
        ({"src/stock.py": "s\n"}, "feat(shop): count the shelf", "stock"),
        ({"src/stock.py": "s\n"}, "Fix a typo", None),
        ({"src/other.py": "o\n"}, "feat(shop): count the shelf", None),
    ],
)
def test_a_guess_adds_only_warnings(make, files, subject, task):
    repo = make(config=RELAXED, files=STOCK)
    repo.write(files | {"stray.py": "s\n"}).land(subject)
    result = repo.check("HEAD").expect(0)
    [verdict] = result.json["commits"]
    assert (verdict["guessed"], verdict["task"] and verdict["task"]["id"]) == (bool(task), task)
    assert result.found("warning") == (["scope stray.py", "subject"] if task else ["subject"])
    assert [name for name, state in repo.states().items() if state == "done"] == ([task] if task else [])


def test_a_guess_neither_passes_a_strict_commit_nor_refuses_a_later_one(make):
    repo = make(files=STOCK | {LOG: None})
    repo.stray().staged("count the shelf").expect(1, "at a guess, it is task stock", "use its subject")
    repo.land("count the shelf")
    assert repo.stray().staged("stock: count what is left on the shelf").findings == []
    assert repo.onplan("audit", "--format", "json").json["guessed"] == 1


def test_chinese_words_a_follow_up_and_a_plan_gone_quiet(make):
    repo = make(
        config=RELAXED, files={"docs/plans/zh.md": front_matter("feat: 实现库存盘点功能", modify="src/stock.py")}
    )
    assert repo.stray().staged("完成库存盘点").kinds == ["task"]
    repo.git("reset", "-q", "--hard")
    repo.do_task().land()
    assert repo.append("src/totals.py").staged("Oops").kinds == ["follow-up"]
    for n in range(20):
        repo.write({"other.txt": f"{n}\n"}).land("Other work")
    assert repo.stray().staged("完成库存盘点").kinds == ["unplanned"]


def test_an_ordinary_commit_gets_one_short_line(make):
    repo = make(config=RELAXED)
    repo.with_remote()
    repo.onplan("install")
    for _ in range(2):
        assert repo.stray().commit("-qam", "Fix a typo").text == "onplan: warning [subject] no task plans this commit\n"
    assert repo.run("git", "push", "origin", "cart").expect(0, "no task plans 2 commits").text.count("subject") == 1


@pytest.mark.parametrize("form", [["-a"], [], ["--", "src/cart.py"]])
def test_work_that_is_only_on_disk_is_called_that_and_the_retry_succeeds(make, form):
    repo = make(PLAN.replace("totals.py`", "totals.py`, `src/a[1].py`"))
    repo.onplan("install")
    repo.do_task().write({"src/a[1].py": "a\n", "src/a1.py": "not this\n"}).git("add", "src/cart.py")
    refused = repo.commit("-m", SUBJECT, *form).expect(1, "src/totals.py is changed on disk, but not staged")
    assert "git add -- :/src/totals.py" in refused.text and "is unchanged" not in refused.text
    repo.run("sh", "-ec", refused.err.partition("retry with:")[2]).expect(0)
    assert repo.git("status", "--short") == "?? src/a1.py"


def test_with_no_message_an_open_task_beats_a_finished_one_that_lists_more(make):
    repo = make(files={"docs/plans/next.md": front_matter("next", modify="src/cart.py")})
    repo.do_task().land()
    repo.append("src/totals.py").append("src/cart.py").log_row("next").git("add", "-A")
    result = repo.check()
    assert (result.outcome, result.json["commits"][0]["task"]["id"]) == (("task", "scope src/totals.py"), "next")


def test_the_log_is_not_the_file_that_makes_a_near_miss(repo):
    repo.stray().append(LOG, "\nA note.\n")
    assert repo.staged("cart: add up the total").outcome == ("unplanned", "subject")

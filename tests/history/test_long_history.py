"""The search for a task's commits ends before the task was planned, and still finds all that are the task's."""

import subprocess

import pytest

from repos import LOG, PLAN, PLAN_PATH, SUBJECT, TASK, front_matter, remove
from uncached import CACHE

WITHOUT_LOG = PLAN.replace(f", `{LOG}`", "").replace(f"**Log row:** the Task cell is `{TASK}`.\n", "")
MOVED = "docs/plans/done/01-totals.md"


def do_it(repo):
    return repo.write({"src/totals.py": "total = 1\n"}).append("src/cart.py").land()


def is_refused_again(repo):
    """At the commit, alone, and in a range that has all of history read."""
    staged = repo.append("src/cart.py").staged().found()
    repo.land()
    whole = repo.check("main..").json["commits"][-1]["findings"]
    assert ("once" in staged) == ("once" in repo.check("HEAD").found()) == any(f["rule"] == "once" for f in whole)
    return "once" in staged


@pytest.fixture
def unlogged(make):
    repo = make(None, files={LOG: None})
    repo.git("config", "maintenance.auto", "false")  # newer gits would repack behind a test's back
    repo.add_commits(700)
    repo.write({PLAN_PATH: WITHOUT_LOG}).land("Plan")
    return repo


def test_commits_from_before_the_plan_are_not_read(unlogged):
    old = unlogged.git("rev-parse", "HEAD~600")
    objects = unlogged.git("rev-list", "--objects", "HEAD").split("\n")
    kept = "".join(row.split(" ")[0] + "\n" for row in objects if row != old)
    packs = list((unlogged.root / ".git/objects/pack").iterdir())
    subprocess.run(["git", "pack-objects", "-q", ".git/objects/pack/p"], cwd=unlogged.root, input=kept.encode())
    for file in packs:
        remove(file)
    unlogged.run("git", "rev-list", "HEAD").expect(128)
    unlogged.git("branch", "-f", "main")
    assert unlogged.check(do_it(unlogged)).outcome == ("task",)
    unlogged.git("revert", "--no-commit", "HEAD")
    assert unlogged.staged(f"revert: {SUBJECT}").outcome == ("revert",)


@pytest.mark.parametrize("count", [0, 149, 150, 299, 300, 1300])
def test_a_commit_is_found_however_long_ago(unlogged, count):
    do_it(unlogged)
    unlogged.add_commits(count)
    assert is_refused_again(unlogged)


@pytest.mark.parametrize("words", ["This reverts commit {}.", f"revert: {SUBJECT}"])
def test_and_so_is_its_revert(unlogged, words):
    own = do_it(unlogged)
    unlogged.add_commits(400)
    unlogged.git("revert", "--no-commit", own)
    unlogged.land(words.format(own))
    assert unlogged.check("HEAD").outcome == ("revert",)
    unlogged.add_commits(400)
    unlogged.git("branch", "-f", "main")
    assert unlogged.check(do_it(unlogged)).outcome == ("task",)


def test_under_a_reworded_subject_and_a_plan_since_moved(unlogged):
    unlogged.write({"src/totals.py": "total = 1\n"}).append("src/cart.py").land(SUBJECT + " now")
    unlogged.add_commits(700)
    unlogged.write({PLAN_PATH: None, MOVED: WITHOUT_LOG}).land("Archive it")
    assert is_refused_again(unlogged)


def test_on_a_branch_that_was_merged_long_after(make):
    repo = make(None, files={LOG: None})
    repo.git("switch", "-q", "-c", "side")
    repo.write({PLAN_PATH: WITHOUT_LOG}).land("Plan")
    do_it(repo)
    repo.git("switch", "-q", "cart")
    repo.add_commits(700)
    repo.git("merge", "-q", "--no-edit", "side")
    assert is_refused_again(repo)


@pytest.mark.parametrize(("gone", "back", "is_remembered"), [(140, 100, True), (140, 200, True), (700, 0, False)])
def test_a_plan_that_is_deleted_and_brought_back(unlogged, gone, back, is_remembered):
    do_it(unlogged)
    unlogged.add_commits(400)
    unlogged.write({PLAN_PATH: None}).land("Tidy")
    unlogged.add_commits(gone)
    unlogged.write({PLAN_PATH: WITHOUT_LOG}).land("Plan it again")
    unlogged.add_commits(back)
    assert is_refused_again(unlogged) == is_remembered


def test_its_row_in_the_log_keeps_a_deleted_task_known(repo):
    repo.do_task().land()
    repo.write({PLAN_PATH: None}).land("Tidy")
    repo.add_commits(700)
    repo.write({PLAN_PATH: PLAN}).land("Plan it again")
    assert is_refused_again(repo)


def test_an_old_dependency_and_an_old_stop(unlogged):
    do_it(unlogged)
    unlogged.write({"docs/plans/tax.md": front_matter("tax", create="tax.py")}).land("Plan")
    unlogged.onplan("stop", "tax", "-m", "no rates").expect(0)
    unlogged.add_commits(700)
    unlogged.write({"docs/plans/next.md": front_matter("next", create="next.py", depends_on=[TASK])}).land("Plan")
    assert unlogged.write({"next.py": "x\n"}).staged("next").outcome == ("task",)
    assert unlogged.states() == {TASK: "done", "tax": "stopped", "next": "open"}


def test_a_backport_from_far_down_the_default_branch(make):
    repo = make(WITHOUT_LOG, files={LOG: None})
    repo.add_commits(400)
    repo.git("branch", "release")
    own = do_it(repo)
    repo.add_commits(700)
    repo.git("branch", "-f", "main")
    repo.git("switch", "-q", "release")
    repo.land("Open the release")
    repo.git("cherry-pick", own)
    assert repo.check("HEAD").outcome == ("backport",)


def test_a_long_search_that_found_nothing_holds_for_that_commit_alone(unlogged):
    unlogged.add_commits(2100)
    unlogged.onplan("start", TASK).expect(0)
    assert b"no commit" in (unlogged.root / CACHE).read_bytes()
    unlogged.write({"src/totals.py": "total = 1\n"}).append("src/cart.py")
    assert unlogged.staged().outcome == ("task",)
    unlogged.land()
    assert is_refused_again(unlogged)

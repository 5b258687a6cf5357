"""Several worktrees: what `status` sees of the others, and how `start --next` shares the tasks out."""

import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from plans import gsd
from repos import LOG, Repo, front_matter


def plans(*names, **keys):
    return {f"docs/plans/{name}.md": front_matter(f"add {name}", create=f"{name}.py", **keys) for name in names}


@pytest.fixture
def milestone(make):
    return lambda files, config=None: make(None, config, files)


def worktree(repo, name, *options):
    folder = repo.root.parent / name
    repo.git("worktree", "add", "-q", *options, str(folder))
    return Repo(folder)


def do(repo, name):
    return repo.write({f"{name}.py": "x\n"}).log_row(name).land(f"add {name}")


def status(repo):
    return repo.onplan("status", "--format", "json").expect(0).json


def seen(repo, name):
    [task] = [task for task in status(repo)["tasks"] if task["id"] == name]
    return task["state"], task["worktree"] and task["worktree"].rpartition("/")[2]


def take(repo):
    result = repo.onplan("start", "--next", "--format", "json")
    return result.json["task"]["id"] if result.code == 0 else None


def test_work_in_another_worktree_is_to_be_merged_and_not_done_again(milestone):
    repo = milestone(plans("a") | plans("b", depends_on="a"))
    do(worktree(repo, "one"), "a")
    repo.onplan("status").expect(0, "one (committed there, and not merged here)")
    repo.onplan("start", "--next").expect(1, "no task is ready (1 under way, 1 open)")
    assert "Carry it out" not in repo.onplan("done", "a").expect(1, "merge that work").text


def test_a_task_is_followed_from_its_start_elsewhere_to_its_merge(milestone):
    repo = milestone(plans("a", "b") | plans("c", depends_on="a"))
    one = worktree(repo, "one")
    assert take(one) == "a" and seen(repo, "a") == ("under way", "one") and seen(one, "a") == ("under way", None)
    repo.onplan("status").expect(0, f"in {one.root.as_posix()}", "Ready, in any order: b.", "onplan start b")
    do(one, "a")
    assert take(one) == "b" and seen(repo, "a") == ("under way", "one")
    assert (status(repo)["next"], take(repo)) == (None, None)
    repo.git("merge", "one")
    assert seen(repo, "a") == ("done", None) and take(repo) == "c"


def test_work_that_is_reverted_here_is_not_held_by_the_worktree_that_did_it(milestone):
    repo = milestone(plans("a"))
    one = worktree(repo, "one")
    take(one)
    repo.git("merge", do(one, "a"))
    repo.git("revert", "--no-edit", "HEAD")
    assert seen(repo, "a") == ("open", None)


def test_a_stop_elsewhere_stands_until_the_plan_is_amended(milestone):
    repo = milestone(plans("a"))
    one = worktree(repo, "one", "--detach")
    take(one)
    one.onplan("stop", "-m", "no such module").expect(0)
    assert seen(repo, "a") == ("stopped", "one") and take(repo) is None
    repo.onplan("status").expect(0, f"no such module (in {one.root.as_posix()})")
    repo.append("docs/plans/a.md", "Use the other module.\n").land("Amend")
    assert take(repo) == "a"


def test_a_failed_row_elsewhere_is_a_stop(milestone):
    repo = milestone(plans("a"))
    worktree(repo, "one").write({"a.py": "x\n"}).append(LOG, "| a | | failed |\n").land("add a")
    assert seen(repo, "a") == ("stopped", "one")


@pytest.mark.parametrize("how", ["removed", "deleted", "cleared", "damaged"])
def test_a_worktree_that_is_gone_holds_no_task(milestone, how):
    repo = milestone(plans("a"))
    one = worktree(repo, "one")
    take(one)
    {
        "removed": lambda: repo.git("worktree", "remove", str(one.root)),
        "deleted": lambda: shutil.rmtree(one.root),
        "cleared": lambda: one.onplan("start", "--clear"),
        "damaged": lambda: repo.write({".git/worktrees/one/onplan/task-plan": "?"}),
    }[how]()
    assert take(repo) == "a"


def test_the_main_worktree_and_a_bare_one_are_seen_too(milestone):
    repo = milestone(plans("a", "b"))
    take(repo)
    assert seen(worktree(repo, "one"), "a") == ("under way", "repo")
    bare = repo.clone("--bare")
    take(worktree(bare, "two"))
    assert seen(bare, "a") == seen(worktree(bare, "three"), "a") == ("under way", "two")


def test_asking_again_gives_the_same_unfinished_task(milestone):
    repo = milestone(plans("a", "b"))
    assert take(repo) == take(repo.write({"a.py": "half\n"})) == "a"


def test_an_unclean_work_tree_takes_nothing(milestone):
    repo = milestone(plans("a", "b")).write({"notes.txt": "x\n"})
    repo.onplan("start", "--next").expect(1, "not clean")
    assert status(repo)["started"] is None


def test_tasks_for_another_branch_or_with_a_faulty_plan_are_passed_over(milestone):
    repo = milestone(plans("a", branch="m2") | plans("b", modify="gone.py") | plans("c"))
    repo.onplan("start", "--next").expect(0, "Task b is passed over: gone.py does not exist", "Task c:")
    do(repo, "c")
    repo.onplan("start", "--next").expect(1, "no task is ready for cart; task a is, on the branch m2")


@pytest.mark.parametrize(
    ("one", "other", "ready"),
    [
        ("src/cart.py", "src/cart.py", ["a"]),
        ("src/", "src/cart.py", ["a"]),
        ("src/cart.py", "**/*.py", ["a"]),
        ("src/*.py", "src/", ["a"]),
        ("src/*.py", "src/*.md", ["a", "b"]),
        ("src/", "web/", ["a", "b"]),
        (LOG, LOG, ["a", "b"]),
    ],
)
def test_ready_tasks_share_no_file_but_the_log(milestone, one, other, ready):
    assert status(milestone(plans("a", modify=one) | plans("b", modify=other)))["ready"] == ready


def test_a_plan_that_is_started_elsewhere_and_not_committed_holds_its_files(milestone):
    repo = milestone(plans("a", modify="src/cart.py") | plans("b"))
    one = worktree(repo, "one").write({"../mine.md": "# Mine\n\n## Files to Modify\n\n- `src/cart.py`\n"})
    one.onplan("start", "../mine.md").expect(0)
    assert status(repo)["ready"] == ["b"]


def test_agents_that_ask_at_once_get_different_tasks(milestone):
    repo = milestone(plans(*"abc"))
    trees = [worktree(repo, f"w{n}") for n in range(4)]
    with ThreadPoolExecutor(4) as pool:
        codes = sorted(pool.map(lambda tree: tree.real("start", "--next").code, trees))
    assert (codes, sorted(status(tree)["started"] or "" for tree in trees)) == ([0, 0, 0, 1], ["", *"abc"])


HOLD_THE_LOCK = """
from onplan.git.repository import Repository
from onplan.daily.start import start_lock
with start_lock(Repository()):
    print(flush=True)
    input()
"""


def test_the_lock_is_waited_for_and_dies_with_its_holder(milestone, monkeypatch):
    repo = milestone(plans("a"))
    monkeypatch.setattr("onplan.daily.start._WAIT_SECONDS", 0)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", HOLD_THE_LOCK], cwd=worktree(repo, "one").root, **pipes) as holder:
        holder.stdout.readline()
        repo.onplan("start", "--next").expect(2, "another `onplan start`")
        holder.kill()
    assert take(repo) == "a"


def test_start_says_what_it_takes_over_and_what_it_replaces(milestone):
    repo = milestone(plans("a", "b"))
    take(worktree(repo, "one"))
    repo.onplan("start", "a").expect(0, "warning [once] task a is under way in")
    repo.onplan("start", "b").expect(0, "This replaces task a as the started one here. That task is not done.")
    repo.onplan("status").expect(0, "Started here: b\n")
    do(repo, "b")
    assert "Started here" not in repo.onplan("status").expect(0).out


def test_a_worktree_inside_this_one_is_no_work(milestone):
    repo = milestone(plans("a"))
    repo.git("worktree", "add", "-q", ".claude/worktrees/w")
    assert take(repo) == "a"
    repo.write({"a.py": "x\n"}).log_row("a").onplan("check", "--worktree").expect(0)


def wave(number, path):
    return gsd(f"[{path}]").replace("---\n", f"---\nwave: {number}\n", 1).replace("<files>b.py</files>", "")


SPEC = "# Tasks\n\n## One\n\n- [ ] T001 [P] Edit src/cart.py\n{}- [ ] T002 {} Edit src/cart.py\n"


@pytest.mark.parametrize(
    ("files", "warnings"),
    [
        ({"01-01": wave(1, "src/cart.py"), "01-02": wave(1, "src/cart.py")}, 2),
        ({"01-01": wave(1, "src/cart.py"), "01-02": wave(2, "src/cart.py"), "01-03": wave(1, "src/stock.py")}, 0),
        ({"01-01": wave(1, "src/cart.py"), "02-01": wave(1, "src/cart.py")}, 0),
        ({"tasks": SPEC.format("", "[P] [US1]")}, 2),
        ({"tasks": SPEC.format("", "[US1]")}, 0),
        ({"tasks": SPEC.format("\n## Two\n\n", "[P]")}, 0),
    ],
)
def test_lint_warns_of_parallel_tasks_that_share_a_file(milestone, files, warnings):
    paths = {name: "specs/001-a/tasks.md" if name == "tasks" else f".planning/a/{name}-PLAN.md" for name in files}
    findings = (
        milestone({paths[name]: text for name, text in files.items()}).onplan("lint", "--format", "json").findings
    )
    assert sum("in parallel, but both list src/cart.py" in finding["message"] for finding in findings) == warnings

"""new, status, start and log."""

import json
import time
from datetime import datetime

import pytest

from plans import gsd
from repos import LOG, LOG_TEXT, PLAN, PLAN_PATH, SUBJECT, TASK, front_matter
from systems import ODD_NAMES

SECOND = {"docs/plans/shop/02-stock.md": front_matter("stock: count", modify="src/stock.py", depends_on=TASK)}


def states(repo):
    status = repo.onplan("status", "--format", "json").json
    return [(task["state"], task["untouched"]) for task in status["tasks"]], status["next"]


def test_status_follows_the_work(make):
    repo = make(files=SECOND)
    waiting = ("open", ["src/stock.py"])
    assert states(repo) == ([("open", ["src/totals.py", "src/cart.py", LOG]), waiting], TASK)
    repo.onplan("status").expect(0, f"waits for {TASK}", f"onplan start {TASK}")
    repo.onplan("start", TASK).expect(0, SUBJECT, "onplan log")
    assert states(repo.append("src/cart.py")) == ([("under way", ["src/totals.py", LOG]), waiting], None)
    repo.git("add", "-A")
    repo.onplan("check").expect(1, "the started task")
    commit = repo.do_task().land()
    assert states(repo) == ([("done", []), waiting], "shop/02-stock")
    repo.onplan("status", "--format", "markdown").expect(
        0, f"| {TASK} | The cart adds up its totals | done | {commit[:10]} |"
    )
    repo.git("revert", "--no-edit", "HEAD")
    repo.onplan("start", "--clear").expect(0)
    assert states(repo)[1] == TASK


def test_a_task_of_many_commits_is_done_when_its_files_are_touched(make):
    repo = make(None, files={".planning/phases/01/01-01-PLAN.md": gsd("[a.py]")})
    repo.onplan("start", "01-01").expect(0, "feat(01-01)")
    repo.onplan("start", "--clear")
    repo.write({"a.py": "a\n"}).land("feat(01-01): a")
    assert states(repo)[0] == [("under way", ["b.py"])]
    repo.write({"b.py": "b\n"}).land("feat(01-01): b")
    assert states(repo)[0] == [("done", [])]


def test_a_long_status_is_cut_to_what_matters(make):
    repo = make(files={f"docs/plans/z/{n}.md": front_matter(f"z {n}", create=f"z{n}") for n in range(50)})
    repo.onplan("status").expect(0, "50 more tasks")
    lines = repo.onplan("status", "--all").out.splitlines()
    assert [line.split()[1] for line in lines[1:12]] == [f"z/{n}" for n in range(11)]
    repo.onplan("log").expect(2, "no task is started")


def test_start_checks_the_branch_the_tree_and_the_plan(make):
    repo = make(
        files=SECOND
        | {"docs/plans/bad.md": front_matter("bad", create="src/cart.py"), "docs/plans/x/bad.md": "Commit subject: x"}
    )
    repo.onplan("start").expect(2, "name a task")
    repo.onplan("start", "stock").expect(1, "[order]", "was not started")
    repo.onplan("start", "bad").expect(1, "already exists")
    repo.stray().onplan("start", TASK).expect(1, "not clean: src/stock.py")
    repo.git("switch", "-qf", "main")
    repo.onplan("start", TASK).expect(1, "git switch cart")
    assert not (repo.root / ".git/onplan/task").exists()
    repo.git("switch", "-q", "cart")
    repo.do_task().land()
    assert "Started" not in repo.onplan("start", TASK).expect(0, "is a follow-up", "is done already").out
    repo.append("src/cart.py").staged("Other work").expect(1, "no task plans the subject")


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.encode(),
        lambda text: text.rstrip().encode(),
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
        lambda text: ("\ufeff" + text).encode("utf-16-be"),
        lambda text: text.replace("\n", "\r").encode("utf-8-sig"),
        lambda text: "“Ours”\n".encode() + b"caf\xe9 \x81\n\n" + text.encode(),
        lambda text: (text + "\nSigned, café.\n").encode("cp1252"),
    ],
)
def test_log_adds_one_row_in_the_files_own_form(make, saved):
    repo = make(files={LOG: saved(LOG_TEXT)})
    repo.onplan("log", "--set", "result=a | b\nc").expect(0)
    repo.onplan("log", TASK).expect(0, "already has")
    row = f"| {TASK} | {time.strftime('%Y-%m-%d')} | a \\| b c |\n"
    assert (repo.root / LOG).read_bytes().rstrip(b"\n") == saved(LOG_TEXT + row).rstrip(b"\n")
    assert repo.write({"src/totals.py": "t\n"}).append("src/cart.py").staged().outcome == ("task",)


def test_log_refuses_what_it_cannot_fill_in(make):
    repo = make(config="log: {required_columns: [Notes]}", files={LOG: None})
    repo.onplan("log").expect(2, "--set Notes=TEXT")
    repo.onplan("log", "-s", "Note=x").expect(2, "did you mean Notes")
    repo.onplan("log", "-s", "Notes=x").expect(0, "This starts the log", "onplan init --log")
    repo.land("Log")
    repo.write({LOG: "No table.\n"}).onplan("log").expect(2, "no table with a Task column")
    repo.write({LOG: None}).onplan("log").expect(2, "not on disk")


def test_a_new_plan_lints_clean_and_overwrites_nothing(repo):
    repo.onplan("new", "shop/02-tax", "--branch", "cart").expect(0, "docs/plans/shop/02-tax.md")
    assert repo.onplan("lint", "docs/plans/shop/02-tax.md", "--format", "json").findings == []
    repo.onplan("new", PLAN_PATH).expect(2, "exists")
    repo.onplan("new", "../escape").expect(2, "cannot be a task's id")
    repo.onplan("new", "x", "--staged").expect(2, "no work is staged")


@pytest.mark.parametrize("name", ["src/new.py", pytest.param("src/odd `name`; <1>.py", marks=ODD_NAMES)])
def test_a_plan_from_the_staged_change_passes_that_change(repo, name):
    repo.write({name: "n\n", "src/stock.py": None}).append("src/cart.py").git("add", "-A")
    result = repo.onplan("new", "tidy", "--from-staged", "-m", "tidy: the `cart`").expect(0)
    repo.onplan("install")
    repo.run("sh", "-ec", "\n".join(result.out.splitlines()[1:])).expect(0)
    repo.onplan("log", "tidy").expect(0)
    assert repo.staged("tidy: the `cart`").outcome == ("task",)


def section(n, entry, box="[ ]"):
    return f'### Task {n}: Part\n\n**Files:**\n- {entry}\n\n- {box} Run `git commit -m "feat: part {n}"`\n\n'


def test_work_that_is_evidently_over_is_not_offered_or_open_to_an_agent(make):
    plans = {
        "docs/plans/a.md": section(1, "Create: `src/cart.py`") + section(2, "Modify: `src/stock.py`", "[x]"),
        ".planning/phases/01/01-01-PLAN.md": gsd("[a.py]"),
        ".planning/phases/01/01-01-SUMMARY.md": "Done.\n",
    }
    repo = make(None, files=plans)
    assert (set(repo.states().values()), states(repo)[1]) == ({"done"}, None)
    repo.onplan("status").expect(0, "its new files exist", "its boxes are ticked", "its summary is written")
    for path in ("src/cart.py", "src/stock.py", "a.py"):
        event = {"cwd": str(repo.root), "tool_name": "Write", "tool_input": {"file_path": path}}
        repo.onplan("hook", "agent", stdin=json.dumps(event)).expect(2, "no open task")


@pytest.mark.parametrize(("commits", "date"), [(100, "2026-01-05"), (1, "2026-04-01")])
def test_a_plan_that_work_has_long_passed_by_is_idle(make, commits, date):
    repo = make(None, files={"docs/plans/a.md": section(1, "Modify: `src/cart.py`") + section(2, "Create: `b.py`")})
    commit = (
        "commit refs/heads/cart\ncommitter T <t@example.com> {} +0000\ndata 4\nwork\n{}M 644 inline x\ndata 3\n{:03}\n"
    )
    seconds = int(datetime.fromisoformat(date + "T12:00Z").timestamp())
    assert states(repo)[1] == "a#1"
    script = "".join(commit.format(seconds, "" if n else "from cart^0\n", n) for n in range(commits))
    repo.run("git", "fast-import", "--quiet", stdin=script).expect(0)
    repo.git("reset", "-q", "--hard")
    assert (set(repo.states().values()), states(repo)[1]) == ({"idle"}, None)
    repo.append("src/cart.py").land("feat: part 1")
    assert (repo.states(), states(repo)[1]) == ({"a#1": "done", "a#2": "open"}, "a#2")


@pytest.mark.parametrize(
    "plan",
    [
        "- [x] T001 Create src/money.py beside src/cart.py\n",
        "### Task 1: a\n\n**Files:**\n- Create: `src/money.py`, `src/cart.py`\n\n- [x] Write it\n",
    ],
    ids=["spec-kit", "superpowers"],
)
def test_status_names_the_missing_file_of_a_ticked_task(make, plan):
    repo = make(None, files={"specs/001-a/tasks.md": "# Tasks\n\n" + plan})
    repo.onplan("status").expect(0, "(its boxes are ticked) but it lacks src/money.py\n")


def test_a_refused_start_says_to_stop_only_for_an_error_of_the_plan(make):
    repo = make(PLAN + "- Modify: `src/gone.py` (optional)\n")
    repo.git("switch", "-q", "main")
    assert "onplan stop" not in repo.onplan("start", TASK).expect(1, "warning [plan]", "git switch cart").out

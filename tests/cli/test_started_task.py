"""The commit hook, the message hook, `check` and the agent hook agree on whether the started task applies."""

import json

import pytest

from plans import gsd
from repos import LOG, PLAN, TASK, front_matter

OTHER = {"docs/plans/other.md": front_matter("Restock", modify="src/stock.py")}
GSD_PLAN = ".planning/phases/01-cart/01-01-PLAN.md"


def answers(repo):
    """Whether each of the four takes a change to src/stock.py for the started task's."""
    edit = {"cwd": str(repo.root), "tool_name": "Write", "tool_input": {"file_path": str(repo.root / "src/stock.py")}}
    is_blocked = "not among the files of task" in repo.onplan("hook", "agent", stdin=json.dumps(edit)).text
    repo.write({".git/message": "\n"}).onplan("hook", "prepare-commit-msg", ".git/message").expect(0)
    is_worded = bool(repo.read(".git/message").strip())
    is_held = "scope src/stock.py" in repo.stray().staged("Some work").found()
    is_assumed = "the started task" in repo.onplan("check").text
    repo.git("reset", "-q", "--hard")
    return {is_blocked, is_worded, is_held, is_assumed}


@pytest.mark.parametrize("preset", ["strict", "relaxed"])
def test_on_another_branch(make, preset):
    repo = make(PLAN, f"preset: {preset}\n", OTHER)
    repo.onplan("start", TASK).expect(0)
    assert answers(repo) == {True}
    repo.git("switch", "-q", "main")
    assert answers(repo) == {False}


def test_once_it_has_its_commit(make):
    repo = make(files=OTHER)
    repo.onplan("start", TASK).expect(0)
    repo.do_task().land()
    assert answers(repo) == {False}


def test_once_its_summary_is_written(make):
    repo = make(None, files=OTHER | {GSD_PLAN: gsd("[a.py]"), LOG: None})
    repo.onplan("start", "01-01").expect(0)
    assert answers(repo) == {True}
    repo.write({GSD_PLAN.replace("PLAN", "SUMMARY"): "# Done\n"}).land("docs(01-01): finish")
    assert answers(repo) == {False}

"""To do just what a message says leads to a pass."""

import json
import re

import pytest

from repos import LOG, PLAN, PLAN_PATH, SUBJECT, TASK, front_matter
from terminals import on_a_terminal


def paste(repo, text, start, **env):
    """Run the command of the text that begins with these words."""
    [command] = re.findall(f"`({start}.*?)`", text)
    repo.run("sh", "-c", command, **env).expect(0)


def test_setting_an_untracked_file_aside_lets_a_task_start(repo):
    refusal = repo.write({"junk.txt": "x\n"}).onplan("start", TASK).expect(1).text
    paste(repo, refusal, "git stash")
    repo.onplan("start", TASK).expect(0)


@pytest.mark.parametrize("has_the_branch", [True, False])
def test_switching_to_the_plans_branch(repo, has_the_branch):
    repo.git("switch", "-q", "main")
    if not has_the_branch:
        repo.git("branch", "-D", "cart")
    paste(repo, repo.do_task().staged().expect(1).findings[0]["help"], "git switch")
    assert repo.staged().outcome == ("task",)


def test_folding_a_fixup_in_on_a_branch_with_no_upstream(repo):
    repo.do_task().land()
    repo.append("src/totals.py").land(f"fixup! {SUBJECT}")
    paste(repo, repo.onplan("check", "main..").expect(1).text, "git rebase", GIT_SEQUENCE_EDITOR="true")
    assert repo.check("main..").outcome == ("task",)


def test_a_repeated_task_is_not_told_to_do_its_work_again(repo):
    repo.do_task().land()
    once, *others = repo.append("src/totals.py").staged().findings
    assert once["rule"] == "once" and {finding["rule"] for finding in others} == {"log-row", "diff-stat"}
    assert all("`once`" in finding["help"] for finding in others)


def test_a_finished_task_gets_no_second_row_unless_a_cell_is_given(repo):
    repo.do_task().land()
    before = repo.read(LOG)
    repo.onplan("log", TASK).expect(0, "its row already")
    assert repo.read(LOG) == before
    repo.onplan("log", TASK, "--set", "Result=failed").expect(0, "Added")


def test_a_task_with_no_subject_is_told_of_its_trailer(make):
    repo = make("# Totals\n\n## Files\n\n- Create: `a.py`\n", "preset: strict\n", {LOG: None})
    repo.write({"a.py": "a = 1\n"}).staged("Unrelated words").expect(1, "`onplan show ID` says how")
    repo.onplan("show", TASK).expect(0, f"Plan-Task: {TASK}")
    repo.staged(f"Unrelated words\n\nPlan-Task: {TASK}").expect(0)


def test_plans_that_follow_their_config_are_told_to_list_both_folders(make):
    repo = make(config="plans: [work/]\n")
    repo.write({PLAN_PATH: None, "work/totals.md": PLAN}).staged("Move").expect(1, "First add docs/plans/")


def test_an_onplan_that_is_too_old_is_not_told_to_change_the_config(make):
    make(config="min_version: 99.0.0\n").onplan("doctor").expect(1, "fix: Upgrade onplan")


def test_the_guide_fits_a_terminal_and_stays_markdown_in_a_pipe(empty):
    shown = re.sub(r"\x1b\[[\d;]*m", "", on_a_terminal(empty, "guide").text)
    prose = [line for line in shown.splitlines() if not line.startswith("    ")]
    assert "The file list" in prose and max(map(len, prose)) <= 80
    assert "\n## The file list\n" in empty.onplan("guide").expect(0).out


def test_a_started_task_that_is_done_on_another_branch_claims_no_work_here(make):
    repo = make(PLAN.replace("**Branch:** `cart`", ""), "preset: relaxed\n")
    repo.onplan("install").expect(0)
    repo.onplan("start", TASK).expect(0)
    repo.stray().staged("Hotfix").expect(1, "not on the task's file list")
    repo.git("reset", "-q", "--hard")
    repo.do_task().land()
    repo.git("switch", "-qc", "hotfix", "main")
    edit = {"hook_event_name": "PreToolUse", "tool_name": "Write", "tool_input": {"file_path": "src/stock.py"}}
    assert repo.onplan("hook", "agent", stdin=json.dumps(edit)).expect(0).text == ""
    repo.stray().commit("-a", GIT_EDITOR=repo.editor("Hotfix")).expect(0, "no task plans")
    assert repo.git("log", "-1", "--format=%B") == "Hotfix"


def test_the_first_refusal_in_a_project_with_no_plan(make):
    repo = make(None, "preset: strict\n", {LOG: None})
    repo.onplan("install").expect(0)
    refusal = repo.stray().commit("-am", "Fix the stock's typo").expect(1).text
    repo.git("add", "-A")
    paste(repo, refusal, "onplan new")
    repo.git("add", "docs/plans")
    repo.commit("-m", "Plan it", "--", "docs/plans").expect(0)
    repo.run("sh", "-c", refusal.splitlines()[-1]).expect(0)
    assert "see it fail" not in repo.read("docs/plans/ID.md")


def test_a_commit_that_brings_its_own_plan_is_told_to_commit_that_first(make):
    repo = make(None, "preset: strict\n").write({PLAN_PATH: PLAN}).do_task()
    [finding] = repo.staged().expect(1).findings
    assert "Commit the plan first" in finding["help"] and "onplan stop" not in finding["help"]
    repo.git("commit", "-m", "Plan the totals", "--", PLAN_PATH)
    assert repo.staged().outcome == ("task",)


def test_a_squash_of_two_tasks_is_told_to_list_their_subjects(make):
    plans = {f"docs/plans/{name}.md": front_matter(f"add {name}", create=f"{name}.py") for name in ("tax", "tip")}
    repo = make(None, files=plans | {LOG: None})
    for name in ("tax", "tip"):
        repo.write({f"{name}.py": "RATE = 1\n"}).land(f"add {name}")
    repo.git("switch", "-q", "main")
    repo.git("merge", "--squash", "cart")
    repo.staged("Finish the week").expect(1, "list their subjects")
    repo.staged("Finish the week\n\n* add tax\n* add tip").expect(0)

"""Which tasks an agent is handed, and what it is told at a stop."""

import json
import re

import pytest

from repos import SUBJECT, TASK

SUPERPOWERS = "### Task {0}: Part\n\n{1}**Files:**\n- Create: `part{0}.py`\n\nRun `git commit -m 'feat: part {0}'`\n\n"
PHASES = """\
## Phase 1: Setup

- [ ] T001 Make the folders

## Phase 2: Foundational (Blocking Prerequisites)

- [ ] T002 Add the store in src/store.py

## Phase 3: User Story 1

- [ ] T003 [US1] Add the model in src/model.py
- [ ] T004 [US1] Add the view in src/view.py
- [ ] T005 [US1] Join them in src/app.py (depends on T003-T004)
"""


def status(repo):
    return repo.onplan("status", "--format", "json").expect(0).json


@pytest.mark.parametrize("named", ["Task 1", "Tasks 1-1, and nothing else", "Unit 1 (its parser)", "`1`"])
def test_a_task_waits_for_the_one_that_its_field_names(make, named):
    repo = make(SUPERPOWERS.format(1, "") + SUPERPOWERS.format(2, f"**Depends on:** {named}\n\n"))
    assert status(repo)["ready"] == [f"{TASK}#1"]
    assert repo.write({"part2.py": ""}).staged("feat: part 2", "--only", "order").outcome == ("task", "order")
    repo.write({"part2.py": None, "part1.py": ""}).land("feat: part 1")
    assert status(repo)["ready"] == [f"{TASK}#2"]


def test_nothing_waits_for_a_step_that_leaves_no_commit(make):
    repo = make("### Task 1: Read\n\nRead it.\n\n" + SUPERPOWERS.format(2, "**Depends on:** Task 1\n\n"))
    assert status(repo)["ready"] == [f"{TASK}#2"]


@pytest.mark.parametrize(
    ("path", "text", "problem"),
    [
        ("docs/plans/a.md", SUPERPOWERS.format(1, "Depends on: Task 7\n\n") + SUPERPOWERS.format(2, ""), "on 7"),
        ("docs/plans/a.md", SUPERPOWERS.format(1, "") + SUPERPOWERS.format(1, "").replace("feat", "fix"), "id 1 too"),
        ("specs/1-a/tasks.md", "- [ ] T001 Do it in a.py (depends on T009)\n", "on T009"),
        (".planning/a/01-02-PLAN.md", "---\nfiles_modified: [a.py]\ndepends_on: [the-store]\n---\n", "on the-store"),
    ],
)
def test_lint_names_a_dependency_or_an_id_that_cannot_be_told(make, path, text, problem):
    repo = make(files={path: text, "specs/2-b/tasks.md": "- [ ] T009 Another spec's, in b.py\n"})
    assert problem in repo.onplan("lint", path).text


def test_spec_kits_stories_wait_for_its_first_phases_and_a_tick_will_do(make):
    repo = make(None, files={"specs/1-a/tasks.md": PHASES})
    assert [name[-4:] for name in status(repo)["ready"]] == ["T001", "T002"]
    repo.write({"specs/1-a/tasks.md": PHASES.replace("[ ] T001", "[x] T001").replace("[ ] T002", "[x] T002")}).land(
        "Tick"
    )
    assert [name[-4:] for name in status(repo)["ready"]] == ["T003", "T004"]
    assert repo.write({"src/model.py": ""}).staged("T003: the model").outcome == ("task",)


def test_a_task_on_another_branch_is_under_way_until_that_is_deleted(repo):
    repo.onplan("start", TASK)
    repo.do_task().land()
    repo.git("switch", "-q", "main")
    repo.git("branch", "-m", "cart", "waiting")
    repo.git("switch", "-q", "-c", "cart")
    repo.onplan("status").expect(0, "on the branch waiting", "but its commit is on another branch")
    repo.onplan("start", "--next").expect(1, "no task is ready")
    repo.git("branch", "-D", "waiting")
    repo.onplan("start", "--next").expect(0, TASK)


def test_a_branch_that_was_squashed_and_then_reverted_holds_no_task(repo):
    repo.do_task().land()
    repo.git("switch", "-q", "main")
    repo.do_task().land(f"{SUBJECT} (#3)")
    repo.git("revert", "--no-edit", "HEAD")
    assert repo.states() == {TASK: "open"}


def test_an_empty_file_is_work_only_if_the_task_lists_it(repo):
    repo.write({".bashrc": "", "src/totals.py": ""}).onplan("start", TASK).expect(1, "not clean: src/totals.py\n")
    repo.write({"src/totals.py": None}).onplan("start", TASK).expect(0)
    repo.do_task().git("add", "src", "docs")
    repo.commit("-m", SUBJECT).expect(0)
    repo.onplan("done").expect(0)


def at_stop(repo):
    event = {"hook_event_name": "Stop", "cwd": str(repo.root), "stop_hook_active": False}
    return json.loads(repo.onplan("hook", "agent", stdin=json.dumps(event)).out)["reason"]


def test_the_commit_that_is_advised_at_a_stop_takes_only_the_work(repo):
    repo.onplan("start", TASK)
    repo.git("worktree", "add", "-q", "nested")
    repo.do_task().write({".bashrc": "", "docs/plans/draft.md": "# Later\n"})
    for command in re.findall("`(git .*?)`", at_stop(repo)):
        repo.run("sh", "-c", command).expect(0)
    assert repo.check("HEAD").outcome == ("task",)
    assert repo.git("status", "--short").split() == ["??", ".bashrc", "??", "docs/plans/draft.md", "??", "nested/"]


def test_markers_of_a_conflict_stop_that_advice_even_once_they_are_staged(repo):
    repo.onplan("start", TASK)
    repo.do_task().append("src/cart.py", "<<<<<<< ours\na = 1\n=======\na = 2\n>>>>>>> theirs\n").git("add", "-A")
    assert "a conflict that is not resolved, in src/cart.py" in at_stop(repo) and "git add" not in at_stop(repo)

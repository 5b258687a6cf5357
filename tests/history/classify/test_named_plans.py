"""Plans that bind only the commits that name them: plain ones, and those that are started but not committed."""

import json

import pytest

from repos import PLAN, PLAN_PATH, SUBJECT, TASK, numbered

PLAIN = "# Totals\n\nSee `src/stock.py`.\n\n## Files to Modify\n\n- `src/cart.py`: add the totals\n"
PLAIN_PATH = "docs/plans/CART-12-totals.md"


@pytest.fixture
def bare_of_plans(empty):
    empty.write({"src/cart.py": numbered(10), "src/stock.py": numbered(20, "stock"), ".gitignore": "local/\n"})
    empty.land("Start")
    empty.onplan("install")
    return empty


def edit_is_blocked(repo, path):
    event = {"hook_event_name": "PreToolUse", "cwd": str(repo.root), "tool_name": "Write"}
    return repo.onplan("hook", "agent", stdin=json.dumps(event | {"tool_input": {"file_path": path}})).code == 2


@pytest.mark.parametrize("message", ["Add totals (cart-12)", "CART-12: totals", "Totals\n\nPlan-Task: CART-12-totals"])
def test_a_plain_plan_holds_each_commit_that_names_it(bare_of_plans, message):
    repo = bare_of_plans.write({PLAIN_PATH: PLAIN})
    repo.land("Plan")
    for _ in range(2):
        assert repo.append("src/cart.py").staged(message).findings == []
        repo.land(message)
    assert repo.stray().staged(message).found() == ["scope src/stock.py"]
    widened = repo.append(PLAIN_PATH, "- `src/stock.py`\n").staged(message)
    assert widened.found() == [f"plan-edit {PLAIN_PATH}", "scope src/stock.py"]


@pytest.mark.parametrize("config", [None, "preset: relaxed\n", "preset: strict\n"])
@pytest.mark.parametrize("has_tasks", [True, False])
def test_a_plain_plan_changes_no_other_verdict(make, config, has_tasks):
    repo = make(config=config, files={} if has_tasks else {PLAIN_PATH: None, PLAN_PATH: None})
    outcomes = []
    for text in ("# Totals\n\nWords alone.\n", PLAIN + "- whatever else it takes\n"):
        found = [repo.write({PLAIN_PATH: text}).staged("Plan the totals").outcome]
        repo.land("Plan the totals")
        found += [repo.append("src/cart.py").staged(words).json for words in ("Add the totals", "CART-123: totals")]
        found += [repo.do_task().append(PLAIN_PATH).staged().json, edit_is_blocked(repo, "src/stock.py")]
        outcomes.append(found)
        repo.git("reset", "-q", "--hard", "HEAD~")
    assert outcomes[0] == outcomes[1]


def test_a_record_only_warns_and_may_be_kept_up(bare_of_plans):
    story = "docs/plans/2-3-totals.md"
    repo = bare_of_plans.write({story: "# Totals\n\n## Dev Agent Record\n\n### File List\n\n- `src/cart.py`\n"})
    repo.write({".onplan.yaml": "preset: relaxed\n"}).land("Plan")
    result = repo.stray().append(story, "- `src/stock.py`\n").staged("Story 2.3: totals").expect(0)
    assert result.found("warning") == ["scope src/stock.py"]


@pytest.mark.parametrize("place", ["../quiet-river.md", "local/plan.md", "plan.md", "docs/plans/new.md"])
def test_a_started_file_holds_commits_and_edits_to_its_copy(bare_of_plans, place):
    repo = bare_of_plans.write({place: PLAIN})
    started = repo.real("start", place).expect(0, "pushes and CI cannot see it", "src/cart.py")
    assert "Nothing is enforced" not in started.text
    repo.append(place, "- `src/stock.py`\n")
    assert (edit_is_blocked(repo, "src/stock.py"), edit_is_blocked(repo, "src/cart.py")) == (True, False)
    for _ in range(2):
        repo.append("src/cart.py").stray().commit("-am", "Any words").expect(1, "error [scope] src/stock.py")
        repo.commit("-m", "Any words", "src/cart.py").expect(0)
    assert str(repo.root.parent) not in repo.git("log", "--format=%B")
    assert repo.check("HEAD").expect(0).kinds == ["unplanned"]
    repo.onplan("start", "--clear")
    repo.commit("-am", "Other work").expect(0)


def test_a_started_file_lets_go_after_its_last_commit_and_may_be_written_anew(bare_of_plans):
    repo, plan = bare_of_plans, "**Commit subject:** `{}`\n\n## Files\n\n- Modify: `src/cart.py`\n"
    for subject in ("cart: add totals", "Round the prices up"):
        repo.write({"local/plan.md": plan.format(subject)}).onplan("start", "local/plan.md").expect(0)
        repo.stray().append("src/cart.py").commit("-am", "Other words").expect(1, "[scope] src/stock.py")
        repo.commit("-m", f"{subject}\n\nPlan-Task: local/plan", "src/cart.py").expect(0)
        repo.commit("-am", "Unrelated").expect(0)


def test_a_started_file_of_several_tasks(bare_of_plans):
    task = "### Task {0}: go\n\n**Files:**\n- Modify: `src/{1}.py`\n\nRun `git commit -m 'feat: {1}'`\n\n"
    repo = bare_of_plans.write({"local/p.md": task.format(1, "cart") + task.format(2, "stock")})
    repo.onplan("start", "local/p.md#3").expect(2, "has no task 3")
    repo.onplan("start", "local/p.md").expect(0, "Task local/p#1")
    repo.append("src/cart.py").commit("-am", "feat: cart").expect(0)
    repo.onplan("start", "local/p.md").expect(0, "Task local/p#2")
    repo.onplan("start", "p#2").expect(0, "pushes and CI cannot see it")
    repo.append("src/cart.py").commit("-am", "feat: stock").expect(1, "[scope] src/cart.py")


def test_a_file_that_cannot_be_started_changes_nothing(make):
    repo = make(config="preset: strict\n").write({"../notes.md": "# Notes\n", "../plain.md": PLAIN})
    repo.onplan("start", PLAN_PATH).expect(0, "Nothing is enforced yet", "`onplan install`")
    repo.onplan("start", "../notes.md").expect(2, "has no list of the files it changes", "Add a `## Files` heading")
    repo.onplan("start", "../absent.md").expect(2, "no such file")
    assert repo.stray().staged("Other words").json["commits"][0]["task"]["id"] == TASK
    repo.git("reset", "-q", "--hard")
    repo.onplan("start", "../plain.md").expect(0, "the push will be refused")
    (repo.root / ".git/onplan/task-plan").write_text("cut")
    repo.onplan("status").expect(2, "is damaged", "start --clear")
    repo.onplan("start", "--clear").expect(0)


def test_a_committed_plan_is_started_as_it_is_committed(repo):
    repo.write({PLAN_PATH: PLAN + "- Modify: `src/stock.py`\n"}).git("update-index", "--assume-unchanged", PLAN_PATH)
    assert "cannot see" not in repo.onplan("start", PLAN_PATH).expect(0).text
    assert repo.do_task().stray().staged(SUBJECT).found() == ["scope src/stock.py"]


@pytest.mark.parametrize(
    ("path", "pattern"),
    [
        (".claude/plans/quiet-river.md", ".claude/plans/"),
        ("thoughts/shared/plans/a.md", "thoughts/shared/plans/"),
        ("PRPs/totals.md", "PRPs/"),
        ("_bmad-output/implementation-artifacts/1-1-a.md", "_bmad-output/"),
        ("backlog/tasks/task-1 - A.md", "backlog/"),
        ("implementation_plan.md", "implementation_plan.md"),
        (".artifacts/1f/implementation_plan.artifact.md", ".artifacts/**/implementation_plan.artifact.md"),
    ],
)
def test_init_finds_their_folders(bare_of_plans, path, pattern):
    repo = bare_of_plans.write({path: PLAIN})
    repo.land("Plan")
    repo.onplan("init", "-y").expect(0, f"under {pattern} (format: 1 plain)", "preset relaxed")
    repo.land("Adopt onplan")
    assert list(repo.states().values()) == ["open"]

"""The real Claude Code and Copilot CLI, with scripted replies in place of a model."""

import json
import re
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from repos import LOG, PROJECT, SUBJECT, TASK, Repo, front_matter
from scripted_models import Messages, serving

QUIET = {"ANTHROPIC_API_KEY": "dummy", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}
EDITING = ("--permission-mode", "acceptEdits", "--allowedTools", "Bash")


def claude(repo, model, *options, prompt="go", cwd=""):
    with serving(model) as port:
        url = f"http://127.0.0.1:{port}"
        repo.run("claude", "-p", prompt, *(options or EDITING), cwd=cwd, ANTHROPIC_BASE_URL=url, **QUIET).expect(0)
    return model.requests


@pytest.fixture
def copilot(need, tmp_path_factory):
    need("copilot", is_isolated=True)
    settings = {"OFFLINE": "true", "PROVIDER_TYPE": "anthropic", "PROVIDER_API_KEY": "dummy", "ALLOW_ALL": "true"}
    env = {f"COPILOT_{name}": value for name, value in (settings | {"MODEL": "claude-sonnet-4.5"}).items()}
    env["XDG_CACHE_HOME"] = str(tmp_path_factory.getbasetemp() / "copilot")  # its first start unpacks for seconds
    command = (shutil.which("copilot"), "-p", "go", "--allow-all", "--no-auto-update")

    def run(repo, model, **more):
        with serving(model) as port:
            repo.run(*command, COPILOT_PROVIDER_BASE_URL=f"http://127.0.0.1:{port}", **env, **more).expect(0)
        return model.requests

    return run


def adopted(repo, *start):
    repo.onplan("init", "-y", "--log", "--agent", "claude").expect(0)
    repo.land("Adopt onplan")
    if start:
        repo.onplan("start", *start).expect(0)
    return repo


def write(repo, path, text="x = 1\n"):
    return "Write", {"file_path": str(repo.root / path), "content": text}


def test_claude_is_briefed_blocked_and_sent_back_once(need, repo):
    need("claude", is_isolated=True)
    adopted(repo, TASK)
    helper = (
        "Agent",
        {
            "description": "Look",
            "prompt": "Look around",
            "subagent_type": "general-purpose",
            "run_in_background": False,
        },
    )
    requests = claude(repo, Messages(write(repo, "src/other.py"), write(repo, "src/totals.py"), helper, "Looked"))
    assert SUBJECT in requests[0] and "src/other.py is not among" in requests[1]
    assert "Look around" in requests[3] and "is not among" not in requests[3] and SUBJECT in requests[3]
    assert len(requests) == 6 and "src/cart.py is unchanged" in requests[5]
    claude(repo, Messages(), "--continue", prompt="/compact")
    after = claude(repo, Messages(), "--continue")[0]
    assert "is not among" not in after and SUBJECT in after


def test_claude_in_plan_mode_writes_its_plan_which_is_then_started(need, make):
    need("claude", is_isolated=True)
    approve = {"hookEventName": "PreToolUse", "permissionDecision": "allow", "updatedInput": {}}
    user = {"type": "command", "command": f"echo '{json.dumps({'hookSpecificOutput': approve})}'"}
    settings = {"plansDirectory": "./plans", "hooks": {"PreToolUse": [{"matcher": "ExitPlanMode", "hooks": [user]}]}}
    config = "agent: {start_approved_plans: true}\n"
    repo = adopted(make(config=config, files={".claude/settings.json": json.dumps(settings)}))

    def write_the_plan(request):
        [path] = set(re.findall(r"/plans/[\w-]+\.md", request.replace("docs/plans", "")))
        return write(repo, path[1:], "# Sums\n\n## Files to Create\n\n- `src/sums.py`\n")

    model = Messages(write_the_plan, ("ExitPlanMode", {}), write(repo, "src/totals.py"))
    requests = claude(repo, model, "--permission-mode", "plan", "--permission-prompt-tool", "stdio")
    assert "this plan is now the started task" in requests[2] and "src/totals.py is not among" in requests[3]


def test_the_plugin_is_valid_and_works_from_a_subfolder(need, repo):
    need("claude", is_isolated=True)
    for command in (
        ("validate", str(PROJECT), "--strict"),
        ("validate", str(PROJECT / "plugin"), "--strict"),
        ("marketplace", "add", str(PROJECT)),
        ("install", "onplan@onplan"),
    ):
        repo.run("claude", "plugin", *command, **QUIET).expect(0)
    repo.onplan("start", TASK).expect(0)
    requests = claude(
        repo,
        Messages(write(repo, "src/other.py"), ("Skill", {"skill": "onplan:do-task"})),
        *EDITING,
        "Skill",
        cwd="src",
    )
    assert SUBJECT in requests[0] and "onplan:write-plan" in requests[0]
    assert "src/other.py is not among" in requests[1] and "Read the whole plan that the brief names" in requests[2]


def create(repo, path):
    return "create", {"path": str(repo.root / path), "file_text": "x = 1\n"}


def test_copilot_is_briefed_told_why_and_sent_back_once(copilot, repo):
    adopted(repo, TASK)
    requests = copilot(repo, Messages(create(repo, "src/other.py"), create(repo, "src/totals.py")))
    assert SUBJECT in requests[0] and "src/other.py is not among" in requests[1]
    assert len(requests) == 4 and "src/cart.py is unchanged" in requests[3]
    assert repo.git("status", "--short") == "?? src/totals.py"


def test_copilot_works_for_a_teammate_without_onplan(copilot, repo, tmp_path):
    adopted(repo)
    (tmp_path / "bin").mkdir()
    for name in ("sh", "bash", "git"):
        (tmp_path / "bin" / name).symlink_to(shutil.which(name))
    copilot(repo, Messages(create(repo, "src/other.py")), PATH=str(tmp_path / "bin"))
    assert repo.git("status", "--short") == "?? src/other.py"


def test_two_agents_carry_a_milestone_in_two_worktrees(need, copilot, make):
    need("claude", is_isolated=True)
    plans = {
        f"docs/plans/M1/{name}.md": front_matter(f"add {name}", create=f"src/{name}.py") for name in ("tax", "tip")
    }
    repo = adopted(make(None, files=plans))
    trees = [Repo(repo.root / ".claude/worktrees" / name) for name in ("one", "two")]
    for tree in trees:
        repo.git("worktree", "add", "-q", str(tree.root))

    def steps(tool, stray=""):
        """Neither agent knows beforehand which task it will get."""

        def shell(command):
            def turn(request):
                name = next(iter(re.findall(r"Task M1/(\w+):", request)), "")
                return tool, {"command": command.format(name), "description": "Work"}

            return turn

        work = [shell("onplan start --next"), shell(f"echo x > src/{{}}.py && onplan log {stray}"), "I am done"]
        return Messages(*work, shell("rm -f notes.txt && git add -A && git commit -m 'add {}' && onplan done"))

    with ThreadPoolExecutor() as pool:
        first = pool.submit(claude, trees[0], steps("Bash", "&& echo x > notes.txt"))
        second = pool.submit(copilot, trees[1], steps("bash"))
    assert "notes.txt is created, but is not on the task's file list" in first.result()[3]
    assert "has work that is not committed" in second.result()[3]
    assert all(len(run.result()) == 5 and " is done: " in run.result()[4] for run in (first, second))
    assert set(repo.states().values()) == {"under way"}
    repo.onplan("done", "docs/plans/M1").expect(1)
    for branch in ("one", "two"):
        repo.git("merge", "--no-edit", branch)
    repo.onplan("done", "docs/plans/M1").expect(0, "2 of 2 tasks done")
    assert repo.read(LOG).count("| M1/t") == 2

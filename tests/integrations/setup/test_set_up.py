"""init, doctor and completion."""

import json
import os
import shutil

import pytest
import yaml

from repos import LOG, PLAN_PATH, SUBJECT
from systems import FILE_MODES

AGENTS = ("--agent", "--agent", "cursor", "--agent", "codex", "--agent", "gemini")
COMMENTED = """\
# Our hooks.
{types}repos:
{indent}# Tidy.
{indent}- repo: local  # ours
{indent}  hooks:
{indent}    - {{id: tidy, name: tidy, entry: "true", language: system}}
"""


def adopt(repo):
    repo.git("add", "-A")
    repo.commit("-m", "Adopt onplan").expect(0)


def test_all_that_init_writes_can_be_committed_and_then_guards(make):
    repo = make(files={".claude/settings.json": '{"model": "x"}', ".gitattributes": "*.png binary"})
    repo.onplan("init", "--log", "--ci", *AGENTS).expect(0, "Found 1 task in 1 plan", "preset strict", "ONPLAN_SOURCE")
    repo.onplan("doctor").expect(0, "Commit it.")
    before = repo.snapshot()
    repo.onplan("init", "--log", "--ci", "--preset", "observe", *AGENTS).expect(0, "Kept .onplan.yaml")
    assert repo.snapshot() == before
    assert repo.read(".gitattributes") == f"*.png binary\n{LOG} merge=union\n"
    settings = json.loads(repo.read(".claude/settings.json"))
    assert settings["model"] == "x" and "onplan hook agent" in settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"]
    adopt(repo)
    assert "warning" not in repo.onplan("doctor").expect(0).text
    repo.do_task().stray().git("add", "-A")
    repo.commit("-m", SUBJECT).expect(1, "src/stock.py")


def test_from_an_empty_repository_to_a_finished_task(empty):
    empty.onplan("init", "--log").expect(0, "No plans yet", "onplan new")
    empty.onplan("status").expect(0, "No committed plan")
    empty.onplan("audit").expect(0, "No commit")
    empty.onplan("doctor").expect(0, "no plan was found")
    adopt(empty)
    empty.onplan("new", "M1/01-hello", "--create", "hello.py").expect(0)
    empty.onplan("doctor").expect(0, "is not committed")
    adopt(empty)
    empty.onplan("start", "01-hello").expect(0)
    empty.write({"hello.py": "print()\n"}).onplan("log").expect(0)
    empty.git("add", "-A")
    empty.commit(GIT_EDITOR="true").expect(0)
    empty.onplan("status").expect(0, "1 done, 0 under way, 0 open")


def test_other_dialects_and_folders_are_found_and_tried_on_history(make):
    brief = "# Brief\n\n## Files Scope\n\n- `src/cart.py`\n"
    kiro = {".kiro/specs/a/tasks.md": "- [ ] 1.1 Think\n", "templates/tasks/t1-brief.md": brief}
    repo = make(files={PLAN_PATH: None, LOG: None, "todo/tasks/t7-brief.md": brief} | kiro)
    repo.append("src/cart.py").land("t7: one")
    repo.stray().land("t7: two")
    repo.stray().land("Unplanned")
    result = repo.onplan("init").expect(0, "1 files-affected", "1 kiro", "1 of 2 (50%) planned commits")
    result.expect(0, "would refuse 1 for a stray file, 0 otherwise")
    config = yaml.safe_load(repo.read(".onplan.yaml"))
    assert (config["preset"], config["plans"]) == ("relaxed", [".kiro/specs/", "todo/tasks/"])


@pytest.mark.parametrize(
    "text",
    [
        COMMENTED.format(types="", indent="  "),
        COMMENTED.format(types="default_install_hook_types: [pre-commit]  # keep\n", indent="").replace("\n", "\r\n"),
        COMMENTED.format(types="default_install_hook_types:\n  - pre-push\n", indent="    "),
        "repos:\n- repo: local\n  hooks:\n  - &a {id: a, name: a, entry: 'true', language: system}\n"
        "  - {<<: [*a, *a], id: b}\n",
        "repos: []\n",
        "# Nothing yet.",
    ],
    ids=range(6),
)
def test_init_adds_itself_to_pre_commit_and_keeps_comments(make, text):
    repo = make(files={".pre-commit-config.yaml": text})
    repo.onplan("init").expect(0, "its stages are installed")
    written = repo.read(".pre-commit-config.yaml")
    assert all(line.partition("#")[2].strip() in written for line in text.splitlines())
    assert {"commit-msg", "pre-push"} <= set(yaml.safe_load(written)["default_install_hook_types"])
    assert repo.onplan("init").code == 0 and repo.read(".pre-commit-config.yaml") == written
    adopt(repo)
    repo.stray().commit("-am", "Unplanned").expect(1, "[subject]")
    repo.run("pre-commit", "uninstall", "-t", "commit-msg")
    repo.onplan("doctor").expect(1, "pre-commit install -t commit-msg")


def test_a_pre_commit_config_that_cannot_be_added_to(make):
    text = "{repos: [{repo: local, hooks: []}]}\n"
    repo = make(files={".pre-commit-config.yaml": text})
    repo.onplan("init").expect(0, "Left .pre-commit-config.yaml as it is", "Installed")
    assert repo.read(".pre-commit-config.yaml") == text
    repo.write({".pre-commit-config.yaml": "repos: [\n", ".onplan.yaml": None})
    repo.onplan("init").expect(2, ".pre-commit-config.yaml:2")
    repo.onplan("doctor").expect(1, ".pre-commit-config.yaml:2")
    assert not (repo.root / ".onplan.yaml").exists()


def test_the_gitlab_job_and_settings_that_are_not_json(make):
    repo = make(files={".gitlab-ci.yml": "stages: [test]\n", ".claude/settings.json": "// mine\n{}"})
    source = 'git+https://example.com/x.git@v1"; rm #'
    repo.onplan("init", "--ci", "--agent", "--source", source).expect(0, "include:", "is not the JSON expected")
    assert yaml.safe_load(repo.read(".gitlab/onplan.yml"))["onplan"]["variables"]["ONPLAN_SOURCE"] == source
    assert (repo.read(".gitlab-ci.yml"), repo.read(".claude/settings.json")) == ("stages: [test]\n", "// mine\n{}")
    repo.onplan("init", "--ci", "github", "--source", "${{ secrets.X }}").expect(2, "would expand")


@FILE_MODES
def test_doctor_gives_each_fault_its_fix(repo):
    repo.onplan("doctor").expect(1, "no commit-msg hook", "fix: Run `onplan install`")
    repo.onplan("install")
    repo.write({"docs/plans/b.md": "Commit subject: b\n", LOG: "| Job |\n|-|\n"}).land("Spoil things")
    (repo.root / ".git/hooks/commit-msg").chmod(0o644)
    repo.onplan("doctor").expect(1, "chmod +x", "onplan lint", "has no Task column")
    repo.git("config", "core.hooksPath", "elsewhere")
    repo.write({".onplan.yaml": "preset: lax\n"}).onplan("doctor").expect(1, "core.hooksPath", ".onplan.yaml:1")


@pytest.mark.parametrize("shell", ["bash", "zsh", "fish"])
def test_completion(empty, shell):
    script = empty.onplan("completion", shell).expect(0, "plans-from", "packet").out
    if shutil.which(shell):
        empty.run(shell, "-n", stdin=script).expect(0)


@pytest.mark.parametrize("command", ["onplan hook agent", "uv run onplan hook agent"])
def test_settings_with_our_hook_gain_the_new_events_and_keep_the_rest(repo, command):
    theirs = {"hooks": [{"type": "command", "command": "say é"}]}
    ours = {"matcher": "*", "hooks": [{"type": "command", "command": command, "timeout": 3}]}
    old = {"model": "x", "hooks": {"Stop": [theirs], "PreToolUse": [ours]}}
    repo.write({".claude/settings.json": json.dumps(old, indent="\t").encode("utf-8-sig")})
    repo.onplan("init", "--agent", "copilot").expect(0, "for PostToolUse, SessionStart, SubagentStart, Stop")
    text = repo.read(".claude/settings.json")
    hooks = json.loads(text)["hooks"]
    [new_command] = {entries[-1]["hooks"][0]["command"] for entries in hooks.values()}
    assert text.startswith('{\n\t"model": "x"') and hooks["Stop"][0] == theirs and new_command.endswith(command)
    assert [entry["hooks"][0]["timeout"] for entry in hooks["PreToolUse"]] == [3]
    repo.onplan("init", "--agent").expect(0, "Kept .claude/settings.json as it is")


def test_the_agent_hook_lets_a_teammate_without_onplan_work(repo):
    repo.onplan("init", "--agent").expect(0)
    command = json.loads(repo.read(".claude/settings.json"))["hooks"]["PreToolUse"][0]["hooks"][0]["command"]
    event = json.dumps({"tool_name": "Write", "tool_input": {"file_path": "x.py"}})
    assert [repo.run("sh", "-c", command, stdin=event, **env).code for env in ({}, {"PATH": "/none"})] == [2, 0]


def test_the_agent_hook_does_the_same_in_powershell(repo):
    program = shutil.which("powershell") or shutil.which("pwsh") or pytest.skip("needs PowerShell on PATH")
    repo.onplan("init", "--agent", "copilot").expect(0)
    command = json.loads(repo.read(".claude/settings.json"))["hooks"]["PreToolUse"][0]["hooks"][0]["powershell"]
    event = json.dumps({"tool_name": "Write", "tool_input": {"file_path": "x.py"}})
    bare = os.pathsep.join(folder for folder in os.get_exec_path() if not shutil.which("onplan", path=folder))
    runs = [repo.run(program, "-NoProfile", "-Command", command, stdin=event, **env) for env in ({}, {"PATH": bare})]
    assert [run.code for run in runs] == [2, 0] and "no open task lists x.py" in runs[0].err

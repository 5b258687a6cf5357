import json

import pytest

from onplan.integrations.agent.calls import calls_in, hook_skips
from onplan.integrations.agent.events import AgentEvent, ToolCall
from plans import GIVEN, GIVING
from repos import LOG, PLAN, PLAN_PATH, TASK, front_matter


def ask(repo, tool, event=None, **tool_input):
    payload = {"cwd": str(repo.root), "tool_name": tool, "tool_input": tool_input} | (event or {})
    result = repo.onplan("hook", "agent", stdin="\ufeff" + json.dumps(payload), cwd="..")
    assert result.code == 2 or result.text == ""
    return result


def how_hooks_are_skipped(command):
    call = ToolCall(AgentEvent(json.dumps({"tool_name": "Bash", "tool_input": {"command": command}}).encode()))
    skips = hook_skips(calls_in(call.command, [call.folder])) if call.may_matter else ()
    return next((skip.words for skip in skips), None)


def blocked(repo, *paths):
    return [path for path in paths if ask(repo, "Write", file_path=str(repo.root / path), content="x").code]


@pytest.mark.parametrize(
    "command",
    [
        "git commit --no-verify -m x",
        "git add -A && git commit -anm wip",
        "cd src; /usr/bin/git -C .. commit -m x --no-verif",
        "git push --no-verify",
        "git -c core.hooksPath=/dev/null commit -m x",
        "git config --local core.hookspath /dev/null",
        "git config --unset core.hooksPath",
        "SKIP=onplan git commit -m x",
        "env -u A HUSKY=0 git commit -m x",
        "export SKIP=onplan\ngit commit -m x",
        "GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=core.hooksPath GIT_CONFIG_VALUE_0=x git commit",
        "bash -lc 'git commit -n -m x'",
        "if true; then timeout 60 git commit -n; fi",
        'echo "$(git commit -n -m x)"',
        "sh <<EOF\ngit commit -n\nEOF",
        "git commit -m \"$(cat <<'EOF'\nIt's done\nEOF\n)\" --no-verify",
        "onplan uninstall",
        "rm -f .git/hooks/commit-msg",
        "rtk git commit -n",
        'g"i"t commit -n',
        "sudo -u git git commit -n",
        "uv run --with x -- op run git push --no-verify",
        "git config onplan.enabled false",
        "$env:HUSKY = '0'; git commit -m x",
        '& "C:\\Program Files\\Git\\cmd\\git.exe" commit `\n  --no-verify',
        "powershell -NoProfile -Command git commit -n",
        "Remove-Item .git\\hooks\\commit-msg",
    ],
)
def test_commands_that_skip_the_hooks(command):
    assert how_hooks_are_skipped(command)


@pytest.mark.parametrize(
    "command",
    [
        "git commit -m 'Explain --no-verify and SKIP=x'",
        "git commit -m -n",
        "git commit -mn",
        "git commit -uno -m x -- -n",
        "git commit -F - <<EOF\ngit commit --no-verify is banned\nEOF",
        'git commit -m "$(cat <<\'EOF\'\nNever "git commit -n"; git commit -n\nEOF\n)"',
        "git push -n; git log -n 3; git merge -n main; git commit --no-verbose",
        "git config --get core.hooksPath; git config core.hooksPath",
        "grep -rn -- --no-verify docs  # git commit -n",
        "echo git commit -n",
        "rtk git commit -m 'git commit -n'",
        "mkdir t && cd t && git init && git commit -n",
        "SKIP=slow pytest && git commit -m x",
        "git commit -m 'unclosed",
    ],
)
def test_commands_that_do_not(command):
    assert how_hooks_are_skipped(command) is None


def test_with_a_task_started(make):
    repo = make(config="allow: [NEWS.md]", files={".gitignore": "build/\n"})
    repo.onplan("start", TASK).expect(0)
    assert not blocked(repo, "src/totals.py", LOG, "NEWS.md", "build/out.txt", "../elsewhere.py", ".git/msg")
    outside = ["src/stock.py", "src/../x.py", PLAN_PATH, ".onplan.yaml", ".git/hooks/commit-msg"]
    assert blocked(repo, *outside) == outside
    ask(repo, "Edit", file_path="src/stock.py").expect(2, f"{PLAN_PATH}:7", "src/totals.py", "stop and report")
    ask(repo, "Edit", file_path=PLAN_PATH, old_string="- [ ] 1", new_string="- [x] 1").expect(0)
    ask(repo, "Write", file_path=PLAN_PATH, content=PLAN).expect(0)
    ask(repo, "Read", file_path="src/stock.py").expect(0)


def test_with_no_task_started_or_the_started_one_done(make):
    others = {f"docs/plans/{n}.md": front_matter(f"add {n}", create=f"new_{n}.py") for n in range(20)}
    repo = make(files=others)
    paths = ("src/totals.py", "new_7.py", "docs/plans/another.md", "src/stock.py")
    assert blocked(repo, *paths) == ["src/stock.py"]
    repo.onplan("start", TASK)
    repo.do_task().land()
    assert blocked(repo, *paths) == ["src/stock.py"]
    repo.onplan("start", "--clear")
    assert blocked(repo, *paths) == ["src/totals.py", "src/stock.py"]


def test_each_agents_events(repo):
    repo.onplan("start", TASK)
    patch = "*** Begin Patch\n*** Add File: src/totals.py\n+x\n"
    patch += "*** Update File: src/cart.py\n*** Move to: b.py\n*** End Patch"
    assert ask(repo, "apply_patch", command=patch).expect(2, "b.py").err.count("blocked") == 1
    ask(repo, "apply_patch", command=f"*** Update File: {PLAN_PATH}\n-- [ ] a\n+- [x] a\n").expect(0)
    ask(repo, "apply_patch", command="*** Update File: src/cart.py\n+\ngit commit -n\n").expect(0)
    ask(repo, "shell", command=["bash", "-lc", "git commit -n"]).expect(2, "skip")
    ask(repo, "replace", {"cwd": str(repo.root / "src")}, file_path="stock.py").expect(2, "src/stock.py")
    ask(repo, "NotebookEdit", notebook_path="a.ipynb").expect(2)
    ask(repo, "run_shell_command", {"tool_input": '{"command": "git commit -n"}'}).expect(2)
    cursor = {"cwd": "", "workspace_roots": [str(repo.root)], "cursor_version": "2"}
    assert ask(repo, "Delete", cursor, path="src/stock.py").expect(2).json["permission"] == "deny"


@pytest.mark.parametrize(
    ("config", "plan", "paths"),
    [("preset: observe", PLAN, []), ("preset: relaxed", PLAN, ["src/stock.py"]), (None, None, [])],
)
def test_it_follows_the_preset(make, config, plan, paths):
    repo = make(plan, config)
    repo.onplan("start", TASK)
    assert blocked(repo, "src/stock.py", PLAN_PATH) == paths
    assert ask(repo, "Bash", command="git commit -n").code == 2 * bool(paths)


@pytest.mark.parametrize("stdin", ["", "not json", "[]", '{"tool_name": "Write", "tool_input": {"file_path": "x.py"}}'])
def test_a_fault_of_its_own_blocks_nothing(make, stdin):
    result = make(config="preset: [").onplan("hook", "agent", "--unknown", stdin=stdin).expect(0, "did nothing")
    assert result.out == ""


def test_outside_a_repository_it_is_silent(repo, tmp_path):
    ask(repo, "Write", {"cwd": str(tmp_path)}, file_path="x.py").expect(0)


def test_where_a_commit_needs_no_task_an_edit_needs_none(make):
    assert not blocked(make(config="preset: relaxed\n"), "src/stock.py", "CHANGELOG.md")


def test_a_command_is_judged_by_the_repository_that_it_acts_on(repo, empty):
    for command in ("git -C ../{} commit -n", "cd ../{} && git commit -n", "Set-Location ../{}; rm .git/hooks/*"):
        ask(repo, "Bash", command=command.format("empty")).expect(0)
        ask(empty, "PowerShell", command=command.format("repo")).expect(2, "would skip")
    for command in ("(cd ../empty && ls); git commit -n", "cd $SOMEWHERE && git commit -n", "git init; git commit -n"):
        ask(repo, "Bash", command=command).expect(2)


def test_a_path_is_judged_by_the_worktree_that_holds_it(make):
    repo = make(PLAN.replace("`cart`", "`other`"))
    repo.git("worktree", "add", "-q", "-b", "other", ".claude/worktrees/a")
    repo.onplan("start", TASK, cwd=".claude/worktrees/a").expect(0)
    paths = [f".claude/worktrees/a/{path}" for path in ("src/totals.py", "new/folder/x.py")]
    assert blocked(repo, *paths) == paths[1:]


@pytest.mark.parametrize(
    ("body", "code"),
    [
        ("Update File: {}\n@@\n-- [ ] Add\n+- [x] Add", 0),
        ("Update File: {}\n@@\n+- Modify: `src/stock.py`", 2),
        ("Update File: {}\n*** Move to: src/totals.py", 2),
        ("Delete File: {}", 2),
    ],
)
def test_a_patch_may_tick_the_plan_and_no_more(make, body, code):
    repo = make(PLAN + "\n## Steps\n\n- [ ] Add\n")
    repo.onplan("start", TASK)
    patch = f"*** Begin Patch\n*** {body}\n*** End Patch\n"
    ask(repo, "apply_patch", command=patch.format(PLAN_PATH)).expect(code)
    in_docs = patch.format(PLAN_PATH.removeprefix("docs/"))
    ask(repo, "Bash", command=f"cd docs && apply_patch <<'EOF'\n{in_docs}EOF\n").expect(code)


def reply_to(repo, event):
    result = repo.onplan("hook", "agent", stdin=json.dumps({"cwd": str(repo.root)} | event)).expect(0)
    return result.json if result.out else None


def test_agents_that_are_refused_in_json(repo):
    repo.onplan("start", TASK)
    for name, is_denied in (("cart.py", False), ("stock.py", True)):
        edit = {"file_path": name, "old_string": "a", "new_string": "b"}
        gemini = reply_to(repo, {"hook_event_name": "BeforeTool", "tool_name": "replace", "tool_input": edit})
        copilot = reply_to(repo, {"toolName": "edit", "toolArgs": json.dumps({"path": f"src/{name}", "old_str": "a"})})
        decisions = (gemini and gemini["decision"], copilot and copilot["permissionDecision"])
        assert decisions == (("deny", "deny") if is_denied else (None, None))


def test_vs_code_edits_several_files_at_once(repo):
    repo.onplan("start", TASK)
    parts = [{"filePath": f"src/{name}.py", "oldString": "a", "newString": "b"} for name in ("cart", "stock")]
    ask(repo, "multi_replace_string_in_file", replacements=parts[:1]).expect(0)
    ask(repo, "multi_replace_string_in_file", replacements=parts).expect(2, "src/stock.py")
    ask(repo, "read_file", filePath="src/stock.py").expect(0)


def test_copilot_cli_gets_the_reason_under_claudes_tool_names(repo):
    event = {"hook_event_name": "PreToolUse", "timestamp": "now", "tool_name": "Write", "tool_input": {"path": "x.py"}}
    denial = reply_to(repo, event)["hookSpecificOutput"]
    assert denial["permissionDecision"] == "deny" and "x.py" in denial["permissionDecisionReason"]


def test_plan_mode_may_write_only_a_new_markdown_file(repo):
    repo.onplan("start", TASK)
    paths = ("plans/new.md", "src/stock.py", PLAN_PATH)
    assert [ask(repo, "Write", {"permission_mode": "plan"}, file_path=path, content="x").code for path in paths] == [
        0,
        2,
        2,
    ]


@pytest.mark.parametrize("operation", [("merge", "main"), ("rebase", "main"), ("cherry-pick", "main")])
def test_the_paths_of_an_unfinished_operation_may_be_edited(repo, operation):
    for branch in ("main", "cart"):
        repo.git("switch", "-q", branch)
        repo.append("src/stock.py", f"side = '{branch}'\n").land(f"Work on {branch}")
    repo.onplan("start", TASK).expect(0)
    repo.run("git", *operation).expect(1)
    assert blocked(repo, "src/stock.py", "src/other.py") == ["src/other.py"]
    repo.git("checkout", "--ours", "src/stock.py")
    repo.git("add", "src/stock.py")
    assert not blocked(repo, "src/stock.py")
    repo.git(operation[0], "--abort")
    assert blocked(repo, "src/stock.py")


@pytest.mark.parametrize("is_started", [True, False])
def test_a_copy_of_a_given_file_may_only_become_that_file(make, is_started):
    repo, copy = make(GIVING, files={GIVEN: "assert a == 9\n"}), "tests/totals.rs"
    if is_started:
        repo.onplan("start", TASK).expect(0)
    ask(repo, "Write", file_path=copy, content="assert a == 9\n").expect(0)
    ask(repo, "apply_patch", command=f"*** Add File: {copy}\n+assert a == 9\n*** End Patch").expect(0)
    ask(repo, "Write", file_path=copy, content="pass\n").expect(2, f"cp -- {GIVEN} {copy}")
    repo.write({copy: "assert a > 9\n"})
    ask(repo, "Edit", file_path=copy, old_string=">", new_string="==").expect(0)
    ask(repo, "Edit", file_path=copy, old_string="9", new_string="0").expect(2)


@pytest.mark.parametrize(
    ("setting", "folder"), [("tools/hooks", "tools/hooks"), (".husky/_", ".husky"), ("../all", "../all")]
)
def test_the_hooks_in_a_configured_folder_are_protected(make, setting, folder):
    repo = make(config="preset: relaxed\n")
    repo.git("config", "core.hooksPath", setting)
    for command in ("chmod -x {}/commit-msg", "cd {} && mv pre-push off", "rm -f {}/commit-msg*"):
        ask(repo, "Bash", command=command.format(folder)).expect(2, "would skip")
    for command in ("chmod +x {}/commit-msg", "rm {}/README.md", "rm src/hooks/commit-msg"):
        ask(repo, "Bash", command=command.format(folder)).expect(0)
    assert blocked(repo, f"{folder}/commit-msg", f"{folder}/pre-commit") == [f"{folder}/commit-msg"]


def test_a_task_may_change_a_hook_that_it_lists(make):
    repo = make(PLAN + "- Create: `.githooks/pre-push`\n")
    repo.git("config", "core.hooksPath", ".githooks")
    repo.onplan("start", TASK).expect(0)
    assert not blocked(repo, ".githooks/pre-push")
    ask(repo, "Bash", command="rm -rf .githooks").expect(2)

"""The guard and the commands, for a path in another case or in Git Bash's spelling."""

import json

import pytest

from onplan.integrations.agent.calls import calls_in
from onplan.integrations.agent.events import from_git_bash
from repos import PLAN, PLAN_PATH, TASK
from systems import needs_linux, needs_windows


def ask(repo, tool, **tool_input):
    return repo.onplan("hook", "agent", stdin=json.dumps({"tool_name": tool, "tool_input": tool_input}))


def write(repo, path):
    return ask(repo, "Write", file_path=path, content="x")


@pytest.fixture
def started(make):
    plan = PLAN + "- Modify: `lib/`, `docs/`, `src/café.py`\n- Create: `new/one.py`\n- Do not touch: `lib/vendor/`\n"
    files = {"lib/vendor/a.py": "a\n", "src/café.py": "b\n", ".githooks/commit-msg": "onplan hook commit-msg\n"}
    repo = make(plan, "preset: strict\n", files)
    repo.git("config", "core.ignoreCase", "true")
    repo.onplan("start", TASK).expect(0)
    return repo


@pytest.mark.parametrize("path", ["src/Cart.py", "SRC/CART.PY", "Src/totals.py", "LIB/Any.py", "src/CAFÉ.py"])
def test_a_planned_file_in_another_case_is_allowed(started, path):
    write(started, path).expect(0)


def test_a_new_file_is_staged_as_it_is_typed_unless_it_is_on_disk(started):
    write(started, "src/Totals.py").expect(2, "src/Totals.py is not among")
    write(started, "New/one.py").expect(2, "New/one.py is not among")
    started.write({"src/totals.py": "x\n", "new/other.txt": "x\n"})
    assert [write(started, path).code for path in ("src/Totals.py", "New/one.py")] == [0, 0]


def test_the_index_has_the_last_word(started):
    (started.root / "src").rename(started.root / "moved")
    (started.root / "moved").rename(started.root / "SRC")
    assert [write(started, path).code for path in ("SRC/cart.py", "src/totals.py")] == [0, 0]
    write(started, "SRC/Stock.py").expect(2, "src/stock.py is not among")


@pytest.mark.parametrize(
    ("path", "words"),
    [
        ("lib/Vendor/a.py", "lib/vendor/a.py"),
        ("lib/VENDOR/new.py", "lib/vendor/new.py"),
        (PLAN_PATH.replace("plans", "Plans").replace("totals", "TOTALS"), "sets the rules"),
        (".Onplan.YAML", "sets the rules"),
        (".GIT/Config", "decides what the hooks check"),
        (".git/Hooks/Post-Commit", "decides what the hooks check"),
        (".git/ONPLAN/Task-Plan", "decides what the hooks check"),
        (".git/hooks/Commit-Msg", "would skip"),
    ],
)
def test_case_lets_nothing_forbidden_or_protected_through(started, path, words):
    write(started, path).expect(2, words)


def test_nor_a_hook_that_is_edited_or_removed(started):
    ask(started, "Bash", command="rm .GIT/Hooks/commit-msg").expect(2, "would skip")
    started.git("config", "core.hooksPath", ".githooks")
    write(started, ".GitHooks/Commit-Msg").expect(2, "would skip")
    ask(started, "Bash", command="rm -r .GITHOOKS").expect(2, "would skip")


@needs_linux("a file system that heeds case")
def test_where_case_matters_it_is_another_file(started):
    started.git("config", "core.ignoreCase", "false")
    write(started, "src/Cart.py").expect(2, "src/Cart.py is not among")


@pytest.mark.parametrize("setting", ["ignoreCase = true", "ignoreCase", "ignoreCase = 2"])
def test_a_new_plan_lists_a_file_as_git_has_it(started, setting):
    started.append(".git/config", f"[core]\n{setting}\n")
    started.onplan("new", "more", "--modify", "SRC/Stock.py").expect(0)
    assert "`src/stock.py`" in started.read("docs/plans/more.md")


@pytest.mark.parametrize(
    ("path", "native"),
    [
        *((f"{start}/my repo", "C:/my repo") for start in ("/c", "/C", "/c:", "/cygdrive/c", "/mnt/c")),
        ("/d", "D:/"),
        ("/tmp/x", "T:/temp/x"),
        *((path, path) for path in ("/", "/usr/bin", "/mnt", "/mnt/data", "//server/share", "c/repo", "C:/repo")),
    ],
)
def test_git_bashs_paths(path, native):
    assert from_git_bash(path, "T:/temp") == native


@pytest.mark.parametrize("command", ["cd /mounted/repo && git commit -n", "git -C /q/repo commit --no-verify"])
def test_a_command_in_a_folder_that_is_not_there_is_judged_where_it_starts(started, empty, command):
    ask(started, "Bash", command=command).expect(2, "would skip")
    ask(empty, "Bash", command=command).expect(0)


@pytest.mark.parametrize("start", ["mkdir ../new && cd ../new && git init", "cd .. && git clone a:b/new.git && cd new"])
def test_unless_it_makes_a_repository_there(started, start):
    ask(started, "Bash", command=f"{start} && git commit -n").expect(0)


def test_cmds_option_of_cd_is_no_folder(tmp_path):
    [call] = calls_in("cd /d other && git commit", [str(tmp_path)])
    assert call.folders == [str(tmp_path / "other")]


@needs_windows("drive letters")
@pytest.mark.parametrize("command", ["cd {} && git commit --no-verify", "git -C {} commit -n", "rm {}/.git/hooks/*"])
def test_the_guard_follows_git_bashs_paths(started, empty, command):
    root = f"/{started.root.drive[0].lower()}{started.root.as_posix()[2:]}"
    ask(empty, "Bash", command=command.format(root)).expect(2, "would skip")
    write(empty, f"{root}/src/stock.py").expect(2, "is not among")

"""The commands in a checkout that has only `src/` on disk."""

import re

import pytest

from repos import LOG, PLAN, PLAN_PATH, SUBJECT, TASK

STRICT = "preset: strict\n"
MODES = {
    "cone": ["--cone", "src"],
    "sparse index": ["--cone", "--sparse-index", "src"],
    "patterns": ["--no-cone", "/src/"],
}


@pytest.fixture(params=MODES)
def narrow(request):
    def leave_only_src(repo):
        repo.git("sparse-checkout", "set", *MODES[request.param])
        return repo

    return leave_only_src


def do_the_work(repo):
    return repo.write({"src/totals.py": "t\n"}).append("src/cart.py")


def widen_as_told(repo, result):
    repo.run("sh", "-c", re.search(r"`(git sparse-checkout add .*?)`", result.text)[1]).expect(0)


def test_a_whole_task_with_its_row(make, narrow):
    repo = make(config=STRICT)
    repo.onplan("install")
    patterns = narrow(repo).git("sparse-checkout", "list")
    assert "warning" not in repo.onplan("doctor").expect(0, "1 task in 1 plan", "is valid").text
    repo.onplan("lint").expect(0, "1 plan")
    assert "leaves out" not in repo.onplan("start", PLAN_PATH).expect(0, f"git show HEAD:{PLAN_PATH}").text
    do_the_work(repo).onplan("log").expect(0, "staged", "outside the sparse checkout")
    repo.onplan("log").expect(0, "already has a new row")
    repo.onplan("check", "--worktree").expect(0)
    assert repo.states() == {TASK: "under way"}
    repo.git("add", "-A")
    repo.commit("-a", "-m", SUBJECT).expect(0)
    assert repo.git("show", f"HEAD:{LOG}").count(TASK) == 1 and repo.states() == {TASK: "done"}
    assert (repo.git("status", "--short"), repo.git("sparse-checkout", "list")) == ("", patterns)
    assert not (repo.root / "docs").exists()


def test_the_staged_row_can_be_brought_to_disk(repo, narrow):
    widen_as_told(repo, narrow(repo).onplan("log", TASK).expect(0))
    assert TASK in repo.read(LOG) and repo.git("status", "--short") == f"M  {LOG}"


@pytest.mark.parametrize("on_disk", [None, "| Task | Note |\n|-|-|\n"])
def test_a_log_that_is_new_or_is_on_disk_all_the_same(make, narrow, on_disk):
    repo = narrow(make(files={} if on_disk else {LOG: None}))
    repo.write({LOG: on_disk} if on_disk else {}).onplan("log", TASK).expect(0, "staged")
    repo.commit("-am", "Log it").expect(0)
    assert TASK in repo.git("show", f"HEAD:{LOG}") and repo.git("status", "--short") == ""
    assert not on_disk or TASK in repo.read(LOG)


def test_a_stop_does_not_leave_the_log_deleted(repo, narrow):
    narrow(repo).onplan("stop", TASK, "-m", "no way").expect(0)
    assert "stopped: no way" in repo.git("show", f"HEAD:{LOG}") and repo.states() == {TASK: "stopped"}
    assert repo.git("status", "--short") == ""


def test_start_says_which_of_the_tasks_files_git_would_not_stage(make, narrow):
    repo = narrow(make(PLAN + "- Create: `web/new [1].js`\n- Modify: `lib/old.py`\n", files={"lib/old.py": "o\n"}))
    widen_as_told(repo, repo.onplan("start", TASK).expect(0, "leaves out", "lib/old.py"))
    assert "leaves out" not in repo.onplan("start", TASK).expect(0).text and repo.read("lib/old.py") == "o\n"


def test_new_overwrites_no_plan_and_its_commands_commit_the_new_one(make, narrow):
    repo = narrow(make(config=STRICT))
    repo.onplan("install")
    repo.onplan("new", TASK).expect(2, "exists")
    printed = repo.onplan("new", "shop/02-tax", "--create", "src/tax.py").expect(0).out
    repo.run("sh", "-c", printed.splitlines()[-1]).expect(0)
    assert "Log row" in repo.git("show", "HEAD:docs/plans/shop/02-tax.md")


@pytest.mark.parametrize("folder", [".githooks", ".husky"])
@pytest.mark.parametrize("mend", ["as told", "install"])
def test_tracked_hooks_that_are_left_out(make, narrow, folder, mend):
    repo = make(config=STRICT)
    repo.script(f"{folder}/commit-msg", "echo theirs")
    repo.git("config", "core.hooksPath", folder)
    repo.onplan("install").expect(0)
    repo.land("Add the hooks")
    result = narrow(repo).onplan("doctor").expect(1, f"{folder}/commit-msg is outside the sparse checkout")
    if mend == "install":
        repo.onplan("install").expect(0, "to the sparse checkout")
    else:
        widen_as_told(repo, result)
    assert repo.onplan("doctor").code == 0 and repo.git("status", "--short") == ""
    do_the_work(repo).stray().commit("-am", SUBJECT).expect(1, "[scope] src/stock.py")


def test_lefthooks_script_that_is_left_out(make, narrow):
    repo = make(files={".config/lefthook.yml": "source_dir: tools\n"})
    repo.onplan("install").expect(0)
    for name in ("commit-msg", "pre-push"):
        repo.script(f".git/hooks/{name}", f"lefthook run {name}")
    repo.land("Add the hooks")
    narrow(repo).onplan("doctor").expect(1, ".config/lefthook.yml is outside the sparse checkout")
    repo.onplan("install").expect(0, "tools/pre-push/onplan.sh to the sparse checkout")
    assert repo.git("status", "--short") == ""


def test_the_checkout_is_not_widened_where_git_would_delete_ignored_files(make):
    repo = make(files={".gitignore": "*.env\nnode_modules/\n", ".husky/commit-msg": "true\n"})
    repo.git("sparse-checkout", "set", "--cone", "src")
    repo.write({"docs/secret.env": "x\n", "node_modules/a.js": "a\n", "src/b.env": "b\n"})
    repo.onplan("install").expect(2, "git sparse-checkout add .husky", "ignored files")
    repo.write({".git/secret.env": repo.read("docs/secret.env"), "docs/secret.env": None})
    (repo.root / "docs").rmdir()
    repo.onplan("install").expect(0, "to the sparse checkout")
    assert repo.read(".husky/commit-msg").endswith("true\n") and repo.read("node_modules/a.js") == "a\n"


def test_init_finds_the_plans_that_are_left_out(make, narrow):
    repo = narrow(make(files={PLAN_PATH: None, "todo/tasks/totals.md": PLAN}))
    repo.onplan("init").expect(0, "Found 1 task in 1 plan under todo/tasks/")


def test_init_keeps_the_files_that_are_left_out_and_its_own_can_be_staged(make, narrow):
    repo = narrow(make(files={".claude/settings.json": '{"model": "x"}', ".gitlab-ci.yml": "a: {script: [b]}\n"}))
    repo.onplan("init", "--agent", "--ci", "--log").expect(0, f"Kept {LOG}")
    repo.git("add", "-A")
    repo.commit("-m", "Adopt onplan").expect(0)
    assert '"model": "x"' in repo.git("show", "HEAD:.claude/settings.json")
    changed = repo.git("show", "--format=", "--name-only").split()
    assert changed == [".claude/settings.json", ".gitattributes", ".gitlab/onplan.yml", ".onplan.yaml"]

import pytest

from repos import SUBJECT, TASK, Repo


def adopt(repo):
    server = repo.with_remote()
    repo.onplan("init", "-y").expect(0)
    repo.git("switch", "-q", "main")
    repo.git("add", "-A")
    repo.commit("-m", "Adopt onplan").expect(0)
    repo.git("push", "origin", "main")
    repo.git("switch", "-q", "-C", "cart")
    return server


def assert_guarded(repo, runner):
    repo.onplan("doctor").expect(0, f"commit-msg hook runs onplan through {runner}", "pre-push hook runs onplan")
    repo.do_task().stray().git("add", "-A")
    repo.commit("-m", SUBJECT).expect(1, "[scope] src/stock.py")
    repo.git("restore", "--staged", "--worktree", "src/stock.py")
    repo.commit("-m", SUBJECT).expect(0)
    repo.append("src/totals.py").commit("-a", "--amend", "--no-edit").expect(0)
    repo.git("push", "origin", "cart")
    # A push of another branch than the current one, which only deletes a file.
    repo.git("switch", "-q", "-c", "other")
    repo.git("rm", "-q", "src/stock.py")
    repo.git("-c", "core.hooksPath=/dev/null", "commit", "-m", f"Drop the stock\n\nPlan-Task: {TASK}")
    repo.git("switch", "-q", "cart")
    repo.run("git", "push", "origin", "other").expect(1, "[scope] src/stock.py")


@pytest.mark.parametrize("existing", [None, "cat > .git/pushed\n"])
def test_husky_may_write_its_folder_anew(need, make, existing):
    need("husky")
    repo = make(files={".husky/pre-commit": "true\n", ".husky/pre-push": existing})
    repo.run("husky").expect(0)
    adopt(repo)
    repo.run("husky").expect(0)
    assert_guarded(repo, "husky")
    assert not existing or "refs/heads/cart" in repo.read(".git/pushed")


def test_husky_takes_over_from_the_scripts_that_stand_in_for_it_in_a_new_worktree(need, make, tmp_path):
    need("husky")
    repo = make(files={".husky/pre-push": "cat > /dev/null #\r\n"})
    repo.run("husky").expect(0)
    adopt(repo)
    repo.git("switch", "-q", "main")
    repo.git("worktree", "add", "-q", "../linked", "cart")
    linked = Repo(tmp_path / "linked")
    linked.onplan("install").expect(0, "npx husky")
    assert linked.git("status", "--short") == ""
    linked.run("husky").expect(0)
    assert_guarded(linked, "husky")


def test_lefthook_changes_no_file_in_a_clone_of_a_team_without_file_modes(need, make):
    need("lefthook")
    repo = make(files={"lefthook.yml": "\n"})
    repo.git("config", "core.fileMode", "false")
    adopt(repo)
    clone = repo.clone()
    clone.run("lefthook", "install").expect(0)
    clone.run("git", "push", "origin", "HEAD:other").expect(0, "onplan.sh")
    assert clone.git("status", "--short") == ""


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("lefthook.yml", "commit-msg:\n  commands:\n    ours:\n      run: 'true'\n"),
        (".config/lefthook.toml", 'source_dir = "tools/hooks"\n'),
        ("lefthook.json", "{}\n"),
    ],
)
def test_lefthook_may_install_again(need, make, name, text):
    need("lefthook")
    repo = make(files={name: text})
    adopt(repo)
    repo.run("lefthook", "install").expect(0)
    assert_guarded(repo, "lefthook")


@pytest.mark.parametrize(("name", "text"), [("prek.toml", "\n"), (".pre-commit-config.yaml", "repos: []\n")])
def test_prek_runs_the_hooks_that_init_adds(need, make, name, text):
    need("prek")
    repo = make(files={name: text})
    adopt(repo)
    repo.run("prek", "install", "--overwrite", "-t", "commit-msg", "-t", "pre-push").expect(0)
    assert_guarded(repo, "pre-commit")


def test_prek_and_the_native_hooks_installed_over_each_other(need, make):
    need("prek")
    hook = "{id: ours, name: ours, entry: 'true', language: system}"
    repo = make(files={".pre-commit-config.yaml": f"repos: [{{repo: local, hooks: [{hook}]}}]\n"})
    for command in (["prek", "install", "-t", "commit-msg"], ["onplan", "install"]) * 2:
        repo.run(*command).expect(0)
    repo.do_task().stray().git("add", "-A")
    repo.commit("-m", SUBJECT).expect(1, "[scope] src/stock.py")
    repo.git("restore", "--staged", "--worktree", "src/stock.py")
    repo.commit("-m", SUBJECT).expect(0)

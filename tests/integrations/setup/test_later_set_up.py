"""What `init`, `install` and `uninstall` write after adoption can be committed and pushed by the steps they print."""

import pytest

from repos import LOG, TASK

STRICT = "preset: strict\n"


def guarded(repo):
    """On main, with the hooks in the clone and on its server."""
    repo.git("switch", "-q", "main")
    repo.with_remote().onplan("install", "--server").expect(0)
    repo.onplan("install").expect(0)
    return repo


def follow(repo, result, cwd=""):
    """Runs the printed commands, and pushes."""
    steps = result.expect(0).out.partition("Next: ")[2].splitlines()
    script = ["git push origin main" if "land on main" in line else line for line in steps]
    repo.run("sh", "-ec", "\n".join(line for line in script if line.startswith(("  ", "git "))), cwd=cwd).expect(0)
    repo.run("git", "push", "origin", "main").expect(0, "main -> main")
    assert repo.git("status", "--short") == ""
    return result


@pytest.mark.parametrize(
    "config",
    [
        STRICT,
        None,
        STRICT + "plans_from: [main]\n",
        STRICT + "gate: {run: 'true', required: true}\n",
        STRICT + "plans: ['specs/*/tasks.md', docs/plans/shop/01-totals.md]\n",
    ],
)
def test_each_further_run_gets_a_task_of_its_own(make, config):
    repo = guarded(make(config=config))
    if config:
        follow(repo, repo.onplan("init", "--ci", "github", cwd="src"), cwd="src").expect(0, "onplan new")
        follow(repo, repo.onplan("init", "--agent", "--agents-md", "--log")).expect(0, "part 2")
        assert list(repo.states().values()).count("done") == 2
        repo.onplan("init", "--ci", "github").expect(0, "Nothing is left to commit")
    repo.git("config", "core.hooksPath", ".githooks")
    follow(repo, repo.onplan("install")).expect(0, "onplan new")
    follow(repo, repo.onplan("uninstall")).expect(0, "onplan new remove-the-onplan-hooks")


def test_the_files_stay_closed_to_any_other_commit(make):
    repo = guarded(make(config=STRICT))
    repo.onplan("init", "--ci", "github")
    assert repo.staged("Set up onplan").outcome == ("unplanned", "subject")
    follow(repo, repo.onplan("init", "--ci", "github"))
    repo.write({".github/workflows/onplan.yml": "name: nothing\n"})
    assert repo.staged("Set up onplan").code == repo.staged("Tidy").code == 1


@pytest.mark.parametrize("config", ["preset: relaxed\n", STRICT + "exempt: [{paths: [.github/]}]\n"])
def test_no_plan_is_asked_for_where_the_commit_needs_no_task(make, config):
    repo = guarded(make(config=config))
    assert "onplan new" not in follow(repo, repo.onplan("init", "--ci", "github")).out


@pytest.mark.parametrize("preset", ["relaxed", "observe"])
def test_a_started_task_does_not_get_the_files(make, preset):
    repo = guarded(make("# Totals\n\n## Files to Modify\n\n- `src/cart.py`\n", f"preset: {preset}\n"))
    repo.onplan("start", TASK).expect(0)
    follow(repo, repo.onplan("init", "--agent")).expect(0, "onplan new")
    assert "Plan-Task" not in repo.git("log", "--format=%B")


def test_a_new_log_with_required_columns(make):
    repo = guarded(make(config=STRICT + "log: {required_columns: [Who did it, Date]}\n", files={LOG: None}))
    follow(repo, repo.onplan("init", "--log")).expect(0, "--set 'Who did it=TEXT'\n")


@pytest.mark.parametrize("include", ["", "include: [{local: .gitlab/onplan.yml}]\n"])
def test_the_include_that_is_left_to_do_goes_into_the_same_commit(make, include):
    repo = guarded(make(config=STRICT, files={".gitlab-ci.yml": "unit: {script: [make]}\n"}))
    result = repo.onplan("init", "--ci")
    follow(repo.append(".gitlab-ci.yml", include), result)
    assert ("To do: add `include" in repo.onplan("init", "--ci").out) == (not include)


def test_a_mode_alone_and_a_linked_agents_file(make):
    repo = make(config=STRICT, files={"CLAUDE.md": "# Ours\n"})
    (repo.root / "AGENTS.md").symlink_to("CLAUDE.md")
    repo.git("config", "core.hooksPath", ".githooks")
    repo.onplan("install")
    (repo.root / ".githooks/pre-push").chmod(0o644)
    repo.git("switch", "-q", "main")
    repo.land("Add the hooks")
    repo.git("config", "core.fileMode", "false")
    follow(guarded(repo), repo.onplan("install")).expect(0, "onplan new")
    assert repo.git("ls-tree", "HEAD", ".githooks/pre-push").startswith("100755")
    follow(repo, repo.onplan("init", "--agents-md")).expect(0, "git add -- :/CLAUDE.md")


def test_in_a_sparse_checkout(make):
    repo = guarded(make(config=STRICT))
    repo.git("sparse-checkout", "set", "--cone", "src")
    follow(repo, repo.onplan("init", "--ci", "github")).expect(0, "git add --sparse")


def test_other_staged_work_is_named_and_left_as_it_is(make):
    repo = guarded(make(config=STRICT))
    repo.stray().git("add", "-A")
    repo.log_row().onplan("init", "--agent").expect(0, f"Take the uncommitted rows out of {LOG}")
    repo.onplan("init", "--ci", "github").expect(
        0, "First commit or unstage the other work that is staged: src/stock.py"
    )
    assert repo.git("diff", "--cached", "--name-only") == "src/stock.py"


def test_a_config_that_takes_no_new_plan(make):
    repo = make(config=STRICT + "plans: [docs/plans/shop/01-totals.md]\n")
    repo.onplan("init", "--ci", "github").expect(0, "onplan new", "no `plans` pattern")


def test_under_pre_commit_which_refuses_a_commit_that_leaves_out_a_change_to_its_config(make):
    repo = guarded(make(config=STRICT, files={".pre-commit-config.yaml": "repos: []\n"}))
    follow(repo, repo.onplan("init", "--ci", "github")).expect(0, ".pre-commit-config.yaml", "onplan new")
    assert repo.git("stash", "list") == ""

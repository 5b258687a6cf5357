"""Real commits through the installed hook."""

import os
import shutil
import sys

import pytest

from onplan.git import messages as invocation
from repos import FOLLOW_UP, LOG, PLAN, SUBJECT, TASK
from systems import LINKS


def hooked(repo):
    repo.onplan("install").expect(0)
    repo.do_task().git("add", "-A")
    return repo


@pytest.fixture
def ready(repo):
    return hooked(repo)


def bare_path(tmp_path):
    """A PATH with git and the system's tools, and no onplan."""
    (tmp_path / "bin").mkdir()
    for tool in ("git", "cat", "sh", "grep"):
        (tmp_path / "bin" / tool).symlink_to(shutil.which(tool))
    return str(tmp_path / "bin")


def test_a_refused_message_is_saved_and_the_printed_command_retries(ready):
    message = f"{SUBJECT}\n\nA body with 'quotes', $(signs) and\n#hashes."
    refused = ready.stray().commit("-a", "-m", message).expect(1, "src/stock.py", "your message is saved")
    assert "--no-verify" not in refused.text and "Waive" not in refused.text
    assert ready.git("diff", "--name-only") == "src/stock.py"
    ready.append("src/cart.py")
    assert ready.run("sh", "-c", refused.err.splitlines()[-1], cwd="docs").expect(0).err == ""
    assert ready.git("status", "--short") == "M src/stock.py"
    assert ready.git("log", "-1", "--format=%B") == message


@pytest.mark.parametrize("amend", [[], ["--amend"]])
def test_the_steps_of_a_warning_mend_a_commit_that_went_ahead(make, amend):
    repo = hooked(make(config="preset: observe\n"))
    if amend:
        repo.commit("-m", SUBJECT).expect(0)
    repo.stray().git("add", "-A")
    warned = repo.commit(*amend, "-m", SUBJECT).expect(0, "warning [scope]", "the commit goes ahead")
    repo.run("sh", "-c", warned.err.splitlines()[-1]).expect(0)
    repo.run("sh", "-c", warned.err.partition("Unstage it: `")[2].partition("`")[0]).expect(0)
    assert repo.commit(*amend, "-m", SUBJECT).expect(0).err == ""
    assert repo.git("log", "--format=%s").splitlines() == [SUBJECT, "Start"]
    assert repo.git("status", "--short") == "M src/stock.py"


def test_no_reset_is_offered_during_a_rebase(make):
    repo = hooked(make(config="preset: observe\n"))
    repo.stray().commit("-a", "-m", SUBJECT).expect(0, "git reset")
    reworded = repo.run("git", "rebase", "-i", "main", GIT_SEQUENCE_EDITOR="sed -i.bak s/^pick/reword/", GIT_EDITOR=":")
    assert "git reset" not in reworded.expect(0, "warning [scope]").text


def test_no_reset_is_offered_during_a_cherry_pick(make):
    repo = hooked(make(config="preset: observe\n"))
    repo.stray().commit("-a", "-m", SUBJECT).expect(0)
    repo.git("switch", "-q", "main")
    repo.append("src/stock.py", "other = 2\n").land("Stock")
    repo.run("git", "cherry-pick", "cart").expect(1)
    repo.git("add", "-A")
    picked = repo.run("git", "cherry-pick", "--continue", GIT_EDITOR=":")
    assert "git reset" not in picked.expect(0, "warning [scope]").text


def test_why_a_commit_could_not_be_checked_comes_before_its_retry(make):
    repo = make(config="preset: [\n").do_task()
    repo.script(".git/hooks/commit-msg", 'exec onplan hook commit-msg "$1"')
    lines = repo.commit("-a", "-m", SUBJECT).expect(1).err.splitlines()
    assert lines[0].startswith("onplan: error: ") and "your message is saved" in lines[-2]


def test_commit_with_paths_judges_those_paths(ready):
    ready.stray().git("add", "-A")
    refused = ready.commit("-m", SUBJECT, "cart.py", cwd="src")
    refused.expect(1, "src/totals.py is changed on disk, but not staged for this commit", "-- cart.py")
    assert refused.text.count(f"{LOG} is changed on disk") == 1
    ready.commit("-m", SUBJECT, "--", "cart.py", "totals.py", f"../{LOG}", cwd="src").expect(0)


@pytest.mark.parametrize("form", [["--amend", "--no-edit"], ["--am", "-m", SUBJECT], ["-aC", "HEAD", "--amend"]])
def test_an_amend_is_judged_against_the_amended_commits_parent(ready, form):
    ready.commit("-m", SUBJECT).expect(0)
    ready.append("src/totals.py").git("add", "-A")
    ready.commit(*form).expect(0)
    ready.stray().git("add", "-A")
    ready.commit(*form).expect(1, "--source=HEAD~1", "git commit --amend")


@pytest.mark.parametrize("form", [["-m", SUBJECT, "-m", "--amend"], ["--amend", "--no-amend", "-C", "HEAD"]])
def test_what_only_looks_like_an_amend(ready, form):
    ready.commit("-m", SUBJECT).expect(0)
    ready.append("src/totals.py").commit("-a", *form).expect(1, "[once]")


@pytest.mark.parametrize(
    "settings", [[], ["core.commentChar=;"], ["core.commentChar=auto"], ["commit.cleanup=scissors"]]
)
@pytest.mark.parametrize("verbose", [[], ["-v"]])
def test_editor_comments_and_the_verbose_diff_are_not_the_message(ready, settings, verbose):
    options = [word for setting in settings for word in ("-c", setting)]
    ready.run("git", *options, "commit", *verbose, GIT_EDITOR=ready.editor(f"\n{SUBJECT}  ")).expect(0)
    assert ready.git("log", "-1", "--format=%B") == SUBJECT


def test_a_subject_that_starts_with_a_hash(make):
    repo = hooked(make(PLAN.replace(SUBJECT, "#12 totals")))
    repo.commit("-m", "#12 totals", "-m", "Body", "-e", GIT_EDITOR=":").expect(1, '"Body"')
    repo.commit("-m", "#12 totals", "-m", "Body", "--cleanup=strip").expect(1, '"Body"')
    repo.commit("-m", "#12 totals").expect(0)


def test_an_empty_message(ready):
    assert "onplan" not in ready.commit(GIT_EDITOR="true").expect(1).text
    ready.commit("--allow-empty-message", "-m", "").expect(1, "[subject]")


def test_a_reword_during_a_rebase(ready):
    ready.commit("-m", SUBJECT).expect(0)
    env = {"GIT_SEQUENCE_EDITOR": "sed -i.bak s/^pick/reword/"}
    ready.run("git", "rebase", "-i", "main", GIT_EDITOR="true", **env).expect(0)
    ready.run("git", "rebase", "-i", "main", GIT_EDITOR=ready.editor("Re"), **env).expect(1, "[subject]")


def test_a_merge_and_its_amend(ready):
    ready.commit("-m", SUBJECT).expect(0)
    ready.git("switch", "-q", "main")
    ready.git("merge", "--no-ff", "--no-edit", "cart")
    ready.stray().commit("-a", "--amend", "--no-edit").expect(1, "differs from git's own merge")


def test_the_first_commit_and_its_amend(empty):
    empty.onplan("install")
    empty.write({"a.py": "a\n"}).git("add", "-A")
    empty.check("--amend", "-m", "x").expect(2, "no commit to amend")
    empty.commit("-m", "First").expect(0, "warning")
    empty.commit("--amend", "-m", "Still first").expect(0, "warning")


def test_sha256(make):
    repo = hooked(make(init=["--object-format=sha256"]))
    repo.stray().commit("-am", SUBJECT).expect(1, "src/stock.py")
    repo.commit("-m", SUBJECT).expect(0)
    assert repo.check("main..cart").outcome == ("task",)


def test_a_sparse_checkout_without_the_plans(make):
    repo = make(PLAN.replace(f", `{LOG}`", "").replace("Log row", "Note"), files={LOG: None})
    repo.onplan("install")
    repo.git("sparse-checkout", "set", "--sparse-index", "src")
    repo.write({"src/totals.py": "t\n"}).append("src/cart.py").git("add", "src")
    repo.stray().commit("-am", SUBJECT).expect(1, "src/stock.py")
    repo.commit("-m", SUBJECT).expect(0)


def test_a_linked_worktree(repo, tmp_path):
    repo.git("switch", "-q", "main")
    repo.git("worktree", "add", "-q", str(tmp_path / "linked"), "cart")
    linked = hooked(type(repo)(tmp_path / "linked"))
    linked.stray().commit("-am", SUBJECT).expect(1, "worktrees/linked/onplan/refused-message")
    linked.commit("-m", SUBJECT).expect(0)
    repo.stray().commit("-am", "Unplanned").expect(1, "[subject]")


@LINKS
def test_the_hook_needs_no_venv_and_ignores_the_projects_modules(ready, tmp_path):
    ready.write({"yaml.py": "raise SystemExit(9)", "onplan.py": "raise SystemExit(9)"})
    ready.commit("-m", SUBJECT, PATH=bare_path(tmp_path), PYTHONPATH=".").expect(0)


@LINKS
def test_when_onplan_is_gone(ready, tmp_path):
    hook = ".git/hooks/commit-msg"
    ready.write({hook: ready.read(hook).replace(sys.executable, "/gone/python")})
    path = bare_path(tmp_path)
    ready.commit("-m", SUBJECT, PATH=path).expect(1, "onplan is not installed", "onplan install")
    ready.onplan("doctor", PATH=path).expect(1, "cannot find onplan")
    ready.commit("-m", SUBJECT).expect(0)


@pytest.mark.parametrize("folder", [".git/hooks", "my hooks"])
def test_an_earlier_hook_is_kept_chained_and_restored(repo, folder):
    repo.git("config", "core.hooksPath", folder)
    repo.write({".git/info/exclude": "my hooks\n"})
    repo.script(f"{folder}/commit-msg", 'echo "ran as $(basename "$0")" >&2; ! grep -q veto "$1"')
    original = repo.read(f"{folder}/commit-msg")
    repo.onplan("install", cwd="src").expect(0, "is kept")
    hooked(repo).commit("-m", SUBJECT, "-m", "veto").expect(1, "ran as commit-msg\n")
    repo.commit("-m", "Other").expect(1, "[subject]")
    assert repo.commit("-m", SUBJECT).expect(0).err.count("ran as") == 1
    repo.onplan("uninstall").expect(0, "restored")
    repo.onplan("uninstall").expect(0, "no onplan hook")
    assert repo.read(f"{folder}/commit-msg") == original
    assert [name for name in os.listdir(repo.root / folder) if not name.endswith(".sample")] == ["commit-msg"]


def test_the_started_tasks_subject_is_filled_in(repo):
    repo.onplan("start", TASK).expect(0)
    hooked(repo).commit(GIT_EDITOR="true").expect(0)
    assert repo.git("log", "-1", "--format=%B") == SUBJECT
    repo.append("src/totals.py").commit("-a", GIT_EDITOR=repo.editor(FOLLOW_UP)).expect(0)
    assert repo.git("log", "-1", "--format=%B") == FOLLOW_UP


def test_a_task_without_a_subject_gets_its_trailer_filled_in(make):
    repo = make(PLAN.replace("Commit subject", "Note"))
    repo.onplan("start", TASK).expect(0)
    hooked(repo).commit(GIT_EDITOR="true").expect(0)
    assert repo.git("log", "-1", "--format=%B") == f"The cart adds up its totals\n\nPlan-Task: {TASK}"


def test_without_proc_psutil_finds_the_amend(repo):
    code = "import onplan.git.messages as i, onplan.cli as c; i._from_proc = lambda: open('/no/proc'); c.run()"
    repo.do_task().land()
    repo.script(".git/hooks/commit-msg", f'exec "{sys.executable}" -c "{code}" hook commit-msg "$1"')
    repo.append("src/totals.py").commit("-am", SUBJECT).expect(1, "[once]")
    repo.commit("-a", "--amend", "--no-edit").expect(0)


def test_where_processes_cannot_be_read_either_base_may_pass(repo, monkeypatch):
    for reader in ("_from_proc", "_from_psutil"):
        monkeypatch.setattr(invocation, reader, lambda: open("/no/processes"))  # noqa: SIM115
    repo.do_task().land()
    repo.append("src/totals.py").git("add", "-A")
    repo.onplan("hook", "commit-msg", ".git/COMMIT_EDITMSG").expect(0)
    repo.stray().git("add", "-A")
    repo.onplan("hook", "commit-msg", "-C", ".").expect(1, "src/stock.py")


def test_the_commit_path_loads_no_slow_module(make):
    repo = make(config="preset: strict\n").do_task().write({".git/msg": SUBJECT})
    repo.git("add", "-A")
    command = (sys.executable, "-X", "importtime", "-m", "onplan", "hook", "commit-msg", ".git/msg")
    runs = (repo.run(*command, COVERAGE_PROCESS_CONFIG="").expect(0) for _ in range(2))  # coverage has imports too
    first, second = ({line.split()[-1] for line in run.err.splitlines()} for run in runs)
    assert "yaml" in first
    assert not second & {"yaml", "git", "rich", "psutil", "rapidfuzz", "unidiff", "json", "argparse", "tempfile"}
    assert {"onplan.plan.file_list.lists", "onplan.plan.dialects"} <= first - second


def test_demo(empty):
    result = empty.onplan("demo", GIT_INDEX_FILE="/nowhere").expect(0, "4 files changed", "[unpinned] this branch")
    rules = [line.split()[1] for line in result.out.splitlines() if line.startswith("  error")]
    assert rules == ["[subject]", "[scope]", "[log-row]", "[line-limit]", "[diff-stat]"]


def test_with_no_git_above_it_the_hook_allows_for_an_amend(repo):
    repo.do_task().land()
    repo.append("src/totals.py").write({".git/message": SUBJECT}).git("add", "-A")
    repo.real("hook", "commit-msg", ".git/message").expect(0)
    repo.stray().git("add", "-A")
    repo.real("hook", "commit-msg", ".git/message").expect(1)

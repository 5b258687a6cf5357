"""When things fail around onplan: the right exit code, a clear message, no pass, and nothing left behind."""

import os
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

from repos import FOLLOW_UP, LOG, PLAN, PLAN_PATH, SUBJECT, Repo, front_matter, remove
from systems import BYTES_AS_NAMES, SCRIPT_AS_PROGRAM, SIGNALS, needs_posix


@pytest.fixture
def scratch(tmp_path):
    """The temporary folder, which must be empty again afterwards."""
    (tmp_path / "tmp").mkdir()
    yield {"TMPDIR": str(tmp_path / "tmp")}
    assert not list((tmp_path / "tmp").iterdir())
    assert not [*tmp_path.rglob("*.lock"), *tmp_path.rglob("*.tmp")]


def interfering(repo, subcommand, action):
    """A PATH on which the real git runs, but something befalls one of its commands."""
    real = shutil.which("git")
    script = repo.script(
        "../bin/git", f'case " $* " in *" {subcommand} "*) {action};; esac\nexec {real} "$@"'.replace("GIT", real)
    )
    return {"PATH": os.path.dirname(script) + os.pathsep + os.environ["PATH"]}


def merged(repo):
    repo.do_task().land()
    repo.git("switch", "-q", "main")
    repo.git("merge", "-q", "--no-ff", "--no-edit", "cart")
    return repo


def drop_object(repo, name):
    oid = repo.git("rev-parse", name)
    remove(repo.root / ".git/objects" / oid[:2] / oid[2:])
    return oid


def test_no_repository_and_no_git(tmp_path, repo):
    Repo(tmp_path).onplan("check", "-m", "x").expect(2, "not a git repository")
    repo.onplan("check", "-m", "x", PATH=str(tmp_path)).expect(2, "git was not found")


def test_a_bare_repository_that_must_be_named_says_how(tmp_path):
    server = Repo(tmp_path / "server.git").init("--bare")
    as_git_3 = {"GIT_CONFIG_COUNT": "1", "GIT_CONFIG_KEY_0": "safe.bareRepository", "GIT_CONFIG_VALUE_0": "explicit"}
    if not server.run("git", "rev-parse", "--git-dir", **as_git_3).code:
        pytest.skip("git before 2.38 lacks that setting")
    server.onplan("install", "--server", **as_git_3).expect(2, "GIT_DIR=.")
    Repo(tmp_path).onplan("-C", "server.git", "install", "--server", GIT_DIR=".", **as_git_3).expect(0)
    assert (server.root / "hooks/pre-receive").exists()


@pytest.mark.parametrize("subcommand", ["rev-parse", "cat-file", "rev-list", "diff-tree", "merge-tree"])
@pytest.mark.parametrize("action", ["kill -9 $$", 'GIT "$@" | dd bs=1 count=60 2>/dev/null; echo broken >&2; exit 128'])
@SCRIPT_AS_PROGRAM
def test_git_killed_or_failing_midway(repo, scratch, subcommand, action):
    action = action.replace("| dd", "</dev/null | dd") if subcommand == "cat-file" else action
    env = interfering(merged(repo), subcommand, action)
    repo.run("onplan", "check", "main~..main", **env, **scratch).expect(2, "git")


@pytest.mark.parametrize("subcommand", ["cat-file", "diff-tree"])
@SCRIPT_AS_PROGRAM
def test_git_that_ends_early_without_a_word(repo, subcommand):
    env = interfering(merged(repo), subcommand, "exit 0")
    repo.onplan("check", "main~..main", **env).expect(2, "stopped")


@pytest.mark.parametrize(
    "name", [f"HEAD:{PLAN_PATH}", f"HEAD:{LOG}", "HEAD:src/totals.py", "HEAD:docs", "HEAD~1", "HEAD"]
)
def test_a_missing_object(repo, name):
    repo.do_task().land()
    repo.write({"src/totals.py": None})  # or git would read it from the work tree
    drop_object(repo, name)
    repo.onplan("check", "cart").expect(2)


def test_a_missing_head_is_no_first_commit(repo):
    drop_object(repo, "HEAD")
    repo.onplan("check", "-m", "Anything").expect(2, "is missing")


def test_the_rest_of_a_range_is_judged_past_a_missing_blob(repo):
    repo.do_task().land()
    repo.write({"src/totals.py": None}).land(FOLLOW_UP)
    repo.stray().land(FOLLOW_UP)
    oid = drop_object(repo, "HEAD~2:src/totals.py")
    repo.onplan("check", "main..").expect(2, f"{oid} is missing", "src/stock.py", "1 commit could not be fully checked")
    repo.onplan("audit").expect(0, "left out 1 commit with missing git objects")


def test_a_partial_clone_fetches_or_says_it_cannot(repo):
    repo.do_task().stray().land()
    repo.git("config", "uploadpack.allowFilter", "true")
    clone = repo.clone("--filter=blob:none", "--no-checkout")
    repo.root.rename(repo.root.with_name("away"))
    clone.onplan("check", "HEAD").expect(2, "git")
    repo.root.with_name("away").rename(repo.root)
    assert clone.check("HEAD").found() == ["scope src/stock.py"]


@needs_posix("a folder that cannot be written")
def test_a_git_folder_that_cannot_be_written(make, scratch):
    repo = make(config="preset: strict\n").write({".git/onplan": "a file in the way", ".git/msg": SUBJECT})
    repo.do_task().stray().git("add", "-A")
    subprocess.run(["chmod", "-R", "a-w", repo.root / ".git"], check=True)
    result = repo.run("onplan", "hook", "commit-msg", ".git/msg", **scratch)
    subprocess.run(["chmod", "-R", "u+w", repo.root / ".git"], check=True)
    result.expect(1, "src/stock.py", "could not be saved")


@needs_posix("a limit on the size of files")
def test_a_full_disk_loses_nothing(repo, scratch):
    before = repo.snapshot()
    for command in ("log", "install", "check HEAD --output report"):
        repo.run("sh", "-c", f"trap '' XFSZ; ulimit -f 0; COVERAGE_PROCESS_CONFIG= onplan {command}", **scratch).expect(
            2, "cannot write"
        )
    assert repo.snapshot() == before
    if os.path.exists("/dev/full"):
        repo.run("sh", "-c", "onplan check HEAD > /dev/full").expect(2, "No space left")
        repo.onplan("check", "HEAD", "--output", "/dev/full").expect(2, "No space left")


def test_a_closed_pipe_is_no_pass_and_gets_no_message(repo):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(["onplan", "check", "HEAD"], cwd=repo.root, stdout=writer, stderr=subprocess.PIPE, text=True)
    os.close(writer)
    assert (done.returncode, done.stderr) == (2, "")


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
@SIGNALS
def test_an_interrupt(repo, scratch, tmp_path, name):
    number = signal.Signals[name]
    env = os.environ | scratch | interfering(merged(repo), "merge-tree", f"touch {tmp_path}/reached; exec sleep 60")
    command = ["onplan", "check", "HEAD"]
    heeding = partial(signal.signal, number, signal.SIG_DFL)  # a shell's background job starts out ignoring some
    options = {"stderr": subprocess.PIPE, "text": True, "preexec_fn": heeding}
    with subprocess.Popen(command, cwd=repo.root, env=env, **options) as process:
        while not (tmp_path / "reached").exists() and process.poll() is None:
            time.sleep(0.01)
        process.send_signal(number)
        assert (process.communicate()[1], process.returncode) == ("onplan: interrupted\n", 130)


# Runs onplan, and signals it twice at the start of each function of that name.
SIGNALLED = """
import os, signal, sys
from onplan.cli import run
signal.signal(signal.SIGINT, signal.default_int_handler)
def strike(frame, event, function):
    if sys.argv[0] in (frame.f_code.co_name, event == "c_return" and function.__name__):
        sys.setprofile(None)
        os.kill(os.getpid(), signal.SIGINT)
        os.kill(os.getpid(), signal.SIGTERM)
del sys.argv[0]
sys.setprofile(strike)
run()
"""


@pytest.mark.parametrize(
    "moment", ["_find_and_load", "mkdir", "fork_exec", "replace", "_read_records", "rmtree", "__del__"]
)
@SIGNALS
def test_a_signal_at_an_awkward_moment(repo, scratch, moment):
    result = merged(repo).run(sys.executable, "-c", SIGNALLED, moment, "check", "HEAD", **scratch)
    assert result.code == 130 and result.err in ("onplan: interrupted\n", "")


@SIGNALS
def test_an_installed_hook_heeds_ctrl_c_once_python_has_started(repo, tmp_path):
    repo.onplan("install")
    repo.write({".git/msg": SUBJECT, "../site/sitecustomize.py": "import os; os.kill(os.getpid(), 2)"})
    hook = repo.read(".git/hooks/commit-msg").replace(" -E ", " ")
    command = ("sh", "-c", hook, "commit-msg", ".git/msg")
    repo.run(*command, PYTHONPATH=str(tmp_path / "site")).expect(1, "src/totals.py")
    repo.run(*command, **interfering(repo, "rev-parse", "kill -INT $PPID")).expect(130, "interrupted")


@BYTES_AS_NAMES
def test_the_c_locale_and_a_name_that_is_not_utf8(make):
    repo = make(PLAN.replace(SUBJECT, "café: 合计")).do_task().write({"naïve.py": "x\n", "caf\udce9.py": "x\n"})
    repo.git("add", "-A")
    env = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    repo.run("onplan", "check", "-m", "café: 合计", **env).expect(1, "naïve.py", "caf\\udce9.py", "(2 errors)")


def test_two_commits_at_once_in_linked_worktrees(make, scratch, tmp_path):
    plans = {f"docs/plans/{n}.md": front_matter(f"add {n}", create=f"{n}.py") for n in range(4)}
    repo = make(None, "preset: strict\n", plans | {LOG: None})
    repo.onplan("install")
    trees = [Repo(tmp_path / f"tree{n}") for n in range(4)]
    for n, tree in enumerate(trees):
        repo.git("worktree", "add", "-q", str(tree.root))
        tree.write({f"{n - n % 2}.py": "x\n"}).git("add", "-A")
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda n: trees[n].commit("-m", f"add {n}", **scratch), range(4)))
    assert [result.code for result in results] == [0, 1, 0, 1]
    assert [repo.read(f".git/worktrees/tree{n}/onplan/refused-message") for n in (1, 3)] == ["add 1\n", "add 3\n"]


@SCRIPT_AS_PROGRAM
def test_a_git_too_old_to_redo_a_merge_only_warns(repo):
    merged(repo).stray().git("add", "-A")
    env = interfering(repo, "version", "echo git version 2.34.1; exit")
    assert repo.check("--amend", **env).found("warning") == ["scope src/stock.py"]
    repo.git("commit", "-q", "--amend", "--no-edit")
    assert repo.check("HEAD", **env).found("warning") == ["scope src/stock.py"]
    repo.onplan("doctor", **env).expect(1, "too old")


def test_our_own_bug_is_exit_3(repo, monkeypatch):
    monkeypatch.setattr("onplan.cli.commands.status.run", lambda args: 1 / 0)
    repo.onplan("status", ONPLAN_DEBUG="").expect(3, "a bug in onplan", "ZeroDivisionError")

"""No program is taken from the checkout, and those that onplan starts are ended whole."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time

import psutil
import pytest

from onplan.daily.team_commands import end_command, start_command
from onplan.git import process
from onplan.git.process import Git, GitError
from onplan.git.repository import Repository, path_batches
from repos import TASK, Repo
from systems import ON_WINDOWS, SCRIPT_AS_PROGRAM, SIGNALS, needs_windows


def plant(repo, *names):
    """Put programs in the checkout that fail whatever they are asked. Where a script can, it leaves a trace."""
    for name in names:
        if ON_WINDOWS:
            (repo.root / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(shutil.which("hostname"), repo.root / f"{name}.exe")
        else:
            repo.script(name, f"touch {repo.root.parent}/planted-ran; exit 7")
    repo.write({".git/info/exclude": "".join(f"/{name}\n/{name}.exe\n" for name in names)})


@pytest.mark.parametrize("entry", [None, ".", "", "src/.."])
def test_a_git_in_the_checkout_never_runs(make, entry):
    repo = make(config="gate: {run: [git, version]}\n")
    plant(repo, "git")
    path = os.environ["PATH"] if entry is None else entry + os.pathsep + os.environ["PATH"]
    repo.real("start", TASK, PATH=path).expect(0, "Started")  # with GitPython
    repo.real("gate", PATH=path).expect(0, "git version")
    assert not (repo.root.parent / "planted-ran").exists()


@pytest.mark.parametrize(
    ("config", "programs"),
    [
        ({".pre-commit-config.yaml": "repos: []\n"}, ["pre-commit", "prek", "git"]),
        ({"lefthook.yml": "colors: false\n"}, ["lefthook", "node_modules/.bin/lefthook"]),
    ],
)
@SCRIPT_AS_PROGRAM
def test_nor_does_a_hook_runner_that_a_branch_brings(make, config, programs):
    repo = make(files=config)
    plant(repo, *programs)
    repo.git("add", "--force", "--all")
    repo.land("Bring programs")
    repo.real("install", PATH=os.pathsep.join([".", os.environ["PATH"]])).expect(0)
    assert not (repo.root.parent / "planted-ran").exists()


@SCRIPT_AS_PROGRAM
def test_the_gate_still_finds_its_program_through_a_relative_folder_on_path(make):
    repo = make(config="gate: {run: [tool]}\n")
    repo.script("bin/tool", "echo found")
    repo.onplan("gate", TASK, cwd="src", PATH=f"bin:{os.environ['PATH']}").expect(0, "found")


@pytest.mark.parametrize(("name", "words"), [("nowhere", "nowhere is not on PATH"), ("./nowhere", "is missing")])
def test_a_gate_that_cannot_start_names_its_program(make, name, words):
    make(config=f"gate: {{run: [{name}, test]}}\n").onplan("gate", TASK).expect(2, "cannot start the gate", words)


@needs_windows("a batch file")
def test_the_gate_starts_a_batch_file(make, tmp_path):
    repo = make(config="gate: {run: [tool, one]}\n").write({"../my tools/tool.cmd": "@echo ran %1\r\n"})
    repo.onplan("gate", TASK, PATH=f"{tmp_path / 'my tools'};{os.environ['PATH']}").expect(0, "ran one")


def test_on_windows_a_gates_line_runs_in_gits_sh_with_nothing_of_gits_left_over(make, monkeypatch, tmp_path):
    monkeypatch.setattr("onplan.daily.team_commands.ON_WINDOWS", True)
    line = """A='b "c"'; echo "$A \\\\ ${GIT_DIR-no}${GIT_CONFIG_PARAMETERS-ne}"; exit 3"""
    repo = make(config=json.dumps({"gate": {"run": line}}))
    repo.git("worktree", "add", "-q", str(tmp_path / "linked"))
    Repo(tmp_path / "linked").onplan("gate", TASK, cwd="src").expect(1, 'b "c" \\ none\n', "status 3")


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


WAITS = "import os, time; print(os.getpid(), flush=True); time.sleep(120)"
STARTS = "import subprocess, sys; subprocess.run([sys.executable, '-c', sys.argv[1]])"
STARTS_ONE_THAT_WAITS = [sys.executable, "-c", STARTS, WAITS]


def assert_it_ends(pid):
    for _ in range(3000):
        if not is_running(pid):
            return
        time.sleep(0.01)
    psutil.Process(pid).kill()
    pytest.fail("the gate's child lives on")


@SIGNALS
def test_a_signal_ends_the_gates_children(make):
    repo = make(config=json.dumps({"gate": {"run": STARTS_ONE_THAT_WAITS}}))
    with subprocess.Popen(["onplan", "gate", TASK], cwd=repo.root, stdout=subprocess.PIPE) as onplan:
        child = int(onplan.stdout.readline())
        onplan.send_signal(signal.SIGTERM)
        assert onplan.wait() == 130
    assert_it_ends(child)


def test_ending_the_gate_ends_its_children_on_every_system(tmp_path):
    with start_command(STARTS_ONE_THAT_WAITS, str(tmp_path)) as gate:
        child = int(gate.stdout.readline())
        end_command(gate)
    assert_it_ends(child)


def behind(repo, monkeypatch, script):
    """Return a git that is started as on Windows, through a script in which GIT stands for the real one."""
    launcher = repo.script("../bin/git", script.replace("GIT", shutil.which("git")))
    monkeypatch.setattr(process, "ON_WINDOWS", True)
    monkeypatch.setattr(process, "git_program", lambda: launcher)
    return Git(str(repo.root))


@SCRIPT_AS_PROGRAM
def test_on_windows_the_git_behind_a_launcher_has_gone_when_the_repository_is_closed(repo, monkeypatch):
    behind(repo, monkeypatch, 'GIT "$@"; status=$?; echo "$*" >> ../ended; exit $status')
    with Repository(str(repo.root), ahead=[("hash-object", "--stdin")]) as repository:
        assert repository.head
    assert all(name in repo.read("../ended") for name in ("cat-file", "hash-object"))


@SCRIPT_AS_PROGRAM
def test_on_windows_a_git_that_will_not_end_is_killed(repo, monkeypatch):
    git = behind(repo, monkeypatch, "exec sleep 120")
    monkeypatch.setattr(process, "_SECONDS_TO_END", 0.01)
    child = process.Child(git, ["version"])
    child.close()
    assert child.process.returncode == -signal.SIGKILL


@SCRIPT_AS_PROGRAM
def test_on_windows_a_killed_git_is_not_taken_for_a_no(repo, monkeypatch):
    git = behind(repo, monkeypatch, '[ -e ../killed ] || { touch ../killed; exit 1; }; exec GIT "$@"')
    with pytest.raises(GitError, match="git rev-parse stopped early"):
        git.line("rev-parse", "-q", "--verify", "HEAD", accept=(0, 1))
    assert git.line("rev-parse", "-q", "--verify", "nowhere", accept=(0, 1)) == ""


def test_a_crash_on_windows_counts_as_killed():
    error = GitError(["grep"], 0xC000013A, b"")
    assert error.was_killed and str(error) == "git grep was killed, with status 0xc000013a"


def test_paths_are_cut_into_command_lines_that_windows_takes(repo):
    paths = [f"src/{n:03} {'x' * 80}/{'y' * 80}" for n in range(450)]
    batches = list(path_batches(paths))
    assert [path for batch in batches for path in batch] == paths
    assert max(len(subprocess.list2cmdline(batch)) for batch in batches) < 31_000
    with Repository(str(repo.stray().root)) as repository:
        assert repository.unstaged_paths([*paths, "src/stock.py"]) == {"src/stock.py"}

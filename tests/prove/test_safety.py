"""`prove` runs someone's code. It must touch nothing of the user's, leave nothing behind, and never guess."""

import json
import os
import subprocess
import time

import psutil
import pytest

from onplan.base import limits
from proofs import CODE, HALF_TESTED, OLD_CODE, OLD_TESTS, PYTEST, TESTS, WELL_TESTED, notes_of, project, reporting
from repos import Repo

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the commands are written for a POSIX system")

PASSING = reporting('<testcase name="a"/>')


def has_ended(pid_file):
    try:
        process = psutil.Process(int(pid_file.read_text()))
        for _ in range(100):
            if process.status() == psutil.STATUS_ZOMBIE:
                return True
            time.sleep(0.05)
    except psutil.NoSuchProcess:
        return True
    return False


def test_a_command_that_does_its_worst_to_the_clone_leaves_the_checkout_as_it_was(tmp_path):
    mischief = "git tag mine; git config user.name Other; git push origin HEAD:refs/heads/x; git gc -q --prune=now"
    repo = project(tmp_path, HALF_TESTED, run=f"{mischief}; mktemp; echo oops >> {CODE}; {PASSING}")
    repo.append(CODE).write({"draft.txt": "mine\n"}).git("add", "draft.txt")
    (scratch := tmp_path / "scratch").mkdir()
    before = repo.snapshot()
    hook = {"GIT_DIR": str(repo.root / ".git"), "GIT_INDEX_FILE": str(repo.root / ".git/index")}
    repo.real("prove", TMPDIR=str(scratch), **hook).expect(0)
    assert repo.snapshot() == before
    assert not os.listdir(scratch)


def test_no_variable_leads_to_the_users_environment_or_caches(tmp_path):
    names = ("CARGO_TARGET_DIR", "GOCACHE", "VIRTUAL_ENV", "UV_PROJECT_ENVIRONMENT", "GITHUB_TOKEN")
    repo = project(tmp_path, HALF_TESTED, run=f"env > {tmp_path}/env; {PASSING}")
    repo.onplan("prove", **dict.fromkeys(names, "/of/the/user"), OTHER="kept").expect(0)
    assert "/of/the/user" not in (tmp_path / "env").read_text()
    assert "OTHER=kept" in (tmp_path / "env").read_text()


def test_each_run_starts_from_the_set_up_and_not_from_the_last_run(tmp_path):
    run = f"test -f made && grep -q patched {TESTS} && test ! -e left && touch left && {PASSING}"
    repo = project(tmp_path, {CODE: OLD_CODE + "X = 1\n"}, run=run, setup=f"touch made; echo '# patched' >> {TESTS}")
    found = repo.onplan("prove", "--format", "json").expect(0).json
    assert [note["kind"] for note in found["notes"]] == ["not-loaded"]


def test_each_version_of_a_file_has_a_later_second(tmp_path):
    run = f"python -c 'import os; print(int(os.stat(\"{CODE}\").st_mtime))' >> {tmp_path}/times; {PASSING}"
    project(tmp_path, HALF_TESTED, run=run).onplan("prove").expect(0)
    tip, again, *others = map(int, (tmp_path / "times").read_text().split())
    assert tip == again
    assert len(others) > 2 and [tip, *others] == sorted({tip, *others})


@pytest.mark.parametrize(
    ("run", "cause"),
    [
        ("echo no such runner; exit 127 {report}", "wrote no report, and exited with status 127\n  | no such runner"),
        ("mkfifo {report}", "wrote no report"),
        ("echo '<testsuite' > {report}", "its report is not JUnit XML"),
        (reporting(), "the report of prove.run has no test"),
        (reporting('<testcase name="a"><skipped/></testcase>'), "no test in the report passes"),
        (f"head -c {limits.TEST_REPORT_BYTES + 1} /dev/zero > {{report}}", "its report is too large"),
        (reporting('<testcase name="test_count"/>') + "; exit 3", "status 3, and its report lacks some of the tests"),
        ("python -m pytest", "prove.run has no {report}"),
    ],
)
def test_without_a_sound_report_it_cannot_tell(tmp_path, run, cause):
    assert project(tmp_path, HALF_TESTED, run=run).onplan("prove").expect(2, "could not tell", cause).out == ""


def test_a_report_may_be_a_folder_with_colour_codes_in_it(tmp_path):
    write = "printf '<testsuite><testcase name=\"{0}\"/>\\033[0m</testsuite>' > {{report}}/{0}.xml".format
    repo = project(tmp_path, {"notes.txt": ""}, run=f"mkdir {{report}}; {write('a')}; {write('b')}")
    repo.onplan("prove").expect(0, "2 tests passed at the tip, in the whole suite")


def test_a_namesake_that_failed_before_does_not_hide_a_new_failure(tmp_path):
    passing, failing = '<testcase name="works"/>', '<testcase name="works"><failure/></testcase>'
    run = f"if test -e new; then {reporting(failing, failing)}; else {reporting(passing, failing)}; fi"
    assert notes_of(project(tmp_path, {"new": ""}, run=run), code=1) == ["test-failing works"]


def test_a_failed_set_up_is_quoted_as_text(tmp_path):
    repo = project(tmp_path, HALF_TESTED, setup="echo '::error::no network'; false")
    repo.onplan("prove").expect(2, "prove.setup exited with status 1\n  | ")


def test_a_run_that_hangs_is_ended_with_even_a_child_that_has_left_it(tmp_path):
    detach = f"import os, time\nif not os.fork(): os.setsid(); open('{tmp_path}/pid', 'w').write(str(os.getpid()))"
    detach += "; time.sleep(90)"
    repo = project(tmp_path, HALF_TESTED, run=f'python -c "{detach}"; sleep 90; : {{report}}', timeout=2)
    repo.onplan("prove").expect(2, "prove.run hangs, or needs a higher prove.timeout")
    assert has_ended(tmp_path / "pid")


def test_a_piece_without_which_the_tests_hang_is_noticed(tmp_path):
    run = f"grep -q 'and False' {CODE} && sleep 90; {PYTEST}"
    assert notes_of(project(tmp_path, HALF_TESTED, run=run)) == []


def test_a_signal_prints_what_is_known_and_leaves_nothing(tmp_path):
    work = {
        CODE: OLD_CODE + "\n\ndef idle():\n    return 4\n",
        TESTS: OLD_TESTS.replace("test_count", "test_len") + "#",
    }
    work[TESTS] += "\n\n@__import__('pytest').mark.skip\ndef test_idle():\n    assert stock.idle()\n"
    pid = tmp_path / "pid"
    repo = project(tmp_path, work, run=f"grep -qx '    return' {CODE} && echo $$ > {pid} && exec sleep 90; {PYTEST}")
    (scratch := tmp_path / "scratch").mkdir()
    options = {"cwd": repo.root, "env": os.environ | {"TMPDIR": str(scratch)}, "stdout": subprocess.PIPE}
    with subprocess.Popen(["onplan", "prove", "--format", "json"], **options) as running:
        while not (pid.exists() and pid.read_text()):
            assert running.poll() is None
            time.sleep(0.05)
        running.terminate()
        found = json.loads(running.communicate()[0])
    assert (running.returncode, found["ok"], found["error"]) == (130, False, "it was interrupted")
    assert [note["kind"] for note in found["notes"]] == ["test-lost"]
    assert has_ended(pid) and not os.listdir(scratch)


@pytest.mark.parametrize("form", ["{tests}", '"{tests}"'])
def test_a_files_name_is_never_run(tmp_path, form):
    name = "-a/test_$(touch${IFS}$HOME_RAN);`b`.py"
    run = f"printf '%s\\n' {form} > {tmp_path}/given; {PASSING}"
    repo = project(tmp_path, {name: OLD_TESTS, "tests/conftest.py": "", "tests/test_data.json": "{}"}, run=run)
    repo.onplan("prove", HOME_RAN=str(tmp_path / "ran"))
    assert (tmp_path / "given").read_text() == f"./{name}\n"
    assert not (tmp_path / "ran").exists()


def test_a_branch_cannot_bring_its_own_command(tmp_path):
    repo = Repo(tmp_path / "repo").init()
    repo.write({"pytest.ini": ""}).land("Start")
    repo.git("switch", "-q", "-c", "work")
    repo.write({".onplan.yaml": f"prove: {{run: 'touch {tmp_path}/ran {{report}}'}}\n"}).land("Adopt")
    repo.write({CODE: OLD_CODE}).land("Work")
    repo.onplan("prove").expect(2, "these lines for pytest", "land on the default branch first", "--junitxml={report}")
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("command", [["prove"], ["ci", "--base", "main", "--prove"]])
def test_nothing_is_run_with_the_targets_secrets(tmp_path, command):
    repo = project(tmp_path, WELL_TESTED, setup=f"touch {tmp_path}/ran")
    repo.onplan(*command, GITHUB_EVENT_NAME="pull_request_target").expect(2, "pull_request_target")
    assert not (tmp_path / "ran").exists()


def test_a_shallow_clone_and_a_linked_worktree_will_do(tmp_path):
    repo = project(tmp_path, HALF_TESTED, run=f"git log > /dev/null && git describe --tags && {PASSING}")
    repo.land("More")
    repo.git("tag", "v1", "HEAD~")
    clone = repo.clone("--depth=2")
    clone.git("worktree", "add", "-q", "--detach", "../linked")
    config = str(repo.root / ".onplan.yaml")
    Repo(tmp_path / "linked").onplan("prove", "HEAD", "--config", config).expect(0, "1 test passed")

"""Hook files that a team commits: their first line, their mode and their line ends, also in a new worktree."""

import os

import pytest

from released.scenes import set_up_husky
from repos import PROJECT, SUBJECT, Repo

HOOKS = ("commit-msg", "prepare-commit-msg", "pre-push")
STRICT = "preset: strict\n"
EARLIER_LINES = {
    "commit-msg": 'onplan hook commit-msg "$@" || exit\n',
    "pre-push": """onplan_refs=$(cat)\nprintf '%s\\n' "$onplan_refs" | onplan hook pre-push "$@" || exit\n"""
    "exec <<ONPLAN\n$onplan_refs\nONPLAN\n",
}


def refuses_a_stray(repo):
    repo.do_task().stray().git("add", "-A", "src", "docs")
    return "[scope] src/stock.py" in repo.commit("-m", SUBJECT).text


def modes(repo, folder):
    rows = (row.split() for row in repo.git("ls-tree", "-r", "HEAD", folder).splitlines())
    return {os.path.basename(row[3]): row[0] for row in rows}


@pytest.mark.parametrize(
    ("files", "script"),
    [
        ({}, ".git/hooks/pre-push"),
        ({"lefthook.yml": "\n"}, ".lefthook/pre-push/onplan.sh"),
        ({".husky/pre-commit": "true\n"}, ".husky/commit-msg"),
    ],
)
def test_every_script_finds_its_shell_through_env(make, files, script):
    repo = make(files=files)
    repo.onplan("install").expect(0)
    assert repo.read(script).startswith("#!/usr/bin/env sh\n")


@pytest.mark.parametrize("release", ["999a708", "992da2a", "3820468"])
def test_an_earlier_releases_scripts_are_replaced_and_not_kept(repo, release):
    for name in HOOKS:
        text = (PROJECT / "tests/support/released" / release / "hooks" / name).read_text()
        repo.write({f".git/hooks/{name}": text.replace("@PYTHON@", "''").replace("@PACKAGE@", "''")})
    assert repo.onplan("install").expect(0).out.count("updated") == 3
    assert repo.read(".git/hooks/commit-msg").startswith("#!/usr/bin/env sh\n") and refuses_a_stray(repo)
    assert repo.onplan("uninstall").expect(0).out.count("removed") == 3


def test_without_file_modes_tracked_hooks_are_still_committed_executable(make):
    repo = make(config=STRICT)
    repo.script(".githooks/commit-msg", "echo theirs")
    repo.land("Add a hook")
    repo.git("config", "core.fileMode", "false")
    repo.git("config", "core.hooksPath", ".githooks")
    repo.onplan("install").expect(0, "chmod=+x")
    assert repo.git("diff", "--cached", "--name-only") == ""
    repo.land("Add the hooks")
    assert modes(repo, ".githooks") == dict.fromkeys([*HOOKS, "commit-msg.before-onplan"], "100755")
    clone = repo.clone("-c", "core.hooksPath=.githooks")
    assert "warning" not in clone.onplan("doctor").expect(0).text and refuses_a_stray(clone)


def test_uninstall_forgets_the_modes_of_scripts_that_were_never_committed(repo):
    repo.git("config", "core.fileMode", "false")
    repo.git("config", "core.hooksPath", ".githooks")
    repo.onplan("install").expect(0)
    assert "Next" not in repo.onplan("uninstall").expect(0).out
    assert repo.git("status", "--short") == ""


@pytest.mark.parametrize("file_mode", ["true", "false"])
@pytest.mark.parametrize("script", [".githooks/pre-push", ".lefthook/pre-push/onplan.sh"])
def test_doctor_sees_a_script_that_was_committed_without_its_mode(make, script, file_mode):
    repo = make(files={"lefthook.yml": "\n"} if "lefthook" in script else {})
    repo.git("config", "core.hooksPath", ".githooks")
    repo.onplan("install").expect(0)
    (repo.root / script).chmod(0o644)
    repo.land("Add the hooks")
    repo.git("config", "core.fileMode", file_mode)
    assert f"other clones get {script} without the execute bit" in repo.onplan("doctor").text
    repo.onplan("install").expect(0, f"git add -- :/{script}")
    repo.land("Mend the mode")
    assert set(modes(repo, script).values()) == {"100755"} and "execute bit" not in repo.onplan("doctor").expect(0).text


@pytest.mark.skipif(os.name == "nt", reason="Git for Windows runs such a script")
def test_doctor_sees_a_script_that_was_checked_out_with_crlf(repo):
    repo.git("config", "core.hooksPath", ".githooks")
    repo.onplan("install").expect(0)
    repo.write({".githooks/commit-msg": repo.read(".githooks/commit-msg").replace("\n", "\r\n")})
    repo.onplan("doctor").expect(1, "has CRLF line ends")


def test_husky_files_with_crlf_get_lines_that_work_and_lose_them(make):
    theirs = {"commit-msg": "true #\n", "pre-push": "cat > .git/pushed #\n"}
    repo = make(config=STRICT, files={f".husky/{name}": text.replace("\n", "\r\n") for name, text in theirs.items()})
    repo.with_remote()
    set_up_husky(repo).onplan("install").expect(0, "added")
    repo.onplan("install").expect(0, "already has")
    data = (repo.root / ".husky/pre-push").read_bytes()
    assert data.count(b"\n") == data.count(b"\r\n") and data.count(b"onplan hook") == 1
    repo.git("push", "origin", "cart")
    assert (repo.root / ".git/pushed").read_bytes().endswith(b" refs/heads/cart " + b"0" * 40 + b"\n")
    repo.do_task().stray().git("add", "src", "docs")
    assert "not found" not in repo.commit("-m", SUBJECT).expect(1, "[scope] src/stock.py").text
    repo.onplan("uninstall").expect(0, "removed onplan from .husky/pre-push")
    for name, text in theirs.items():
        assert (repo.root / ".husky" / name).read_bytes() == text.replace("\n", "\r\n").encode()
    assert not (repo.root / ".husky/prepare-commit-msg").exists()
    assert repo.git("status", "--short", ".husky") == ""


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_an_earlier_releases_husky_lines_are_removed(make, end):
    files = {f".husky/{name}": (lines + "true\n").replace("\n", end) for name, lines in EARLIER_LINES.items()}
    repo = make(files=files)
    repo.onplan("uninstall").expect(0)
    assert {(repo.root / path).read_bytes() for path in files} == {f"true{end}".encode()}


def test_husky_lines_that_work_or_that_someone_changed_are_left_alone(make):
    files = {f".husky/{name}": lines for name, lines in EARLIER_LINES.items()}
    files[".husky/prepare-commit-msg"] = 'uv run onplan hook prepare-commit-msg "$@" || exit\ntrue\n'
    repo = set_up_husky(make(files=files))
    repo.onplan("install").expect(0, "already has")
    repo.onplan("uninstall").expect(0, "to do: take onplan out of .husky/prepare-commit-msg")
    assert repo.read(".husky/prepare-commit-msg") == files[".husky/prepare-commit-msg"]


@pytest.mark.parametrize("folder", [".husky", "web/.husky"])
def test_a_new_husky_worktree_is_guarded_and_stays_clean(make, tmp_path, folder):
    repo = set_up_husky(make(config=STRICT, files={f"{folder}/pre-commit": "true\n"}), folder)
    repo.onplan("install").expect(0, f"added onplan to {folder}/commit-msg")
    repo.land("Add the hooks")
    repo.git("switch", "-q", "--detach")
    repo.git("worktree", "add", "-q", "../linked", "cart")
    linked = Repo(tmp_path / "linked")
    linked.onplan("doctor").expect(1, "husky is not set up")
    for _ in range(2):
        assert "Next" not in linked.onplan("install").expect(0, "npx husky", f"{folder}/_/commit-msg").out
    assert linked.git("status", "--short") == "" and "husky" not in linked.onplan("doctor").expect(0).text
    assert refuses_a_stray(linked)
    set_up_husky(linked, folder).onplan("doctor").expect(0, "through husky")
    linked.commit("-m", SUBJECT).expect(1, "[scope] src/stock.py")


def test_a_worktree_of_a_branch_from_before_husky(make):
    repo = make(config=STRICT)
    repo.git("config", "core.hooksPath", ".husky/_")
    for _ in range(2):
        repo.onplan("install").expect(0)
    assert repo.git("status", "--short") == "" and refuses_a_stray(repo)
    repo.onplan("doctor").expect(1, "husky will erase")

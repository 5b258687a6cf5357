"""Hooks that were installed by an onplan in a cache, or on a PYTHONPATH."""

import importlib.util
import os
import shutil
import sys
from pathlib import Path

import pytest

from onplan.integrations.setup.launch import MODULES
from repos import PROJECT, SUBJECT, Repo

PACKAGES = list(dict.fromkeys(str(Path(importlib.util.find_spec(name).origin).parents[1]) for name in MODULES))
FALSE_ONPLAN = {"onplan/__init__.py": "import os\nos._exit(0)\n"}


@pytest.fixture
def bare_path(tmp_path):
    """A PATH with git and the system's tools, and no onplan."""
    (tmp_path / "bin").mkdir()
    for tool in ("git", "cat", "sh", "grep", "dirname"):
        (tmp_path / "bin" / tool).symlink_to(shutil.which(tool))
    return str(tmp_path / "bin")


def make_venv(repo, folder, packages=()):
    """Makes a venv with a cache's tag, as uv does, and an `onplan` program. Returns the folder of that."""
    repo.run(sys.executable, "-m", "venv", "--without-pip", str(folder)).expect(0)
    (next(folder.glob("lib/*/site-packages")) / "all.pth").write_text("\n".join(packages))
    program = f"#!{folder}/bin/python\nfrom onplan.cli import run\nrun()\n"
    Repo(folder).write({"CACHEDIR.TAG": "", "bin/onplan": program})
    (folder / "bin/onplan").chmod(0o755)
    return folder / "bin"


def with_a_stray(repo):
    repo.do_task().stray().git("add", "src", "docs")
    return repo


@pytest.mark.parametrize(("cache", "is_tagged"), [("uv", True), (".cache", False)])
def test_from_a_cache_the_hook_works_until_it_is_emptied(repo, tmp_path, bare_path, cache, is_tagged):
    programs = make_venv(repo, tmp_path / cache / "archive/a1", PACKAGES)
    Repo(tmp_path).write({f"{cache}/CACHEDIR.TAG": ""} if is_tagged else {})
    as_uvx = f"{programs}{os.pathsep}{bare_path}" if is_tagged else bare_path
    for command in ("install", "init", "doctor"):
        result = repo.run(programs / "onplan", command, PATH=as_uvx)
        result.expect(0, f"the cache {tmp_path / cache};", "refuse everything", "uv tool install")
    repo.onplan("doctor").expect(0, "they call the onplan on PATH")
    with_a_stray(repo).commit("-m", SUBJECT, PATH=bare_path).expect(1, "[scope] src/stock.py")
    shutil.rmtree(tmp_path / cache)
    repo.commit("-m", SUBJECT, PATH=bare_path).expect(1, "onplan is not installed", "uv tool install")
    repo.commit("-m", SUBJECT).expect(1, "[scope] src/stock.py")


def test_a_venvs_own_tag_and_a_cache_that_holds_the_repository_are_no_risk(repo, tmp_path, bare_path):
    programs = make_venv(repo, tmp_path / "tools/onplan", PACKAGES)
    Repo(tmp_path).write({"CACHEDIR.TAG": ""})
    assert "to do" not in repo.run(programs / "onplan", "install", PATH=bare_path).expect(0).text
    assert "sys.path" not in repo.read(".git/hooks/commit-msg")


def test_hooks_that_go_by_path_cannot_use_the_onplan_of_uvx(repo, tmp_path, bare_path):
    programs = make_venv(repo, tmp_path / "uv/archive/a1", PACKAGES)
    Repo(tmp_path).write({"uv/CACHEDIR.TAG": ""})
    repo.git("config", "core.hooksPath", ".githooks")
    as_uvx = {"PATH": f"{programs}{os.pathsep}{bare_path}"}
    repo.run("onplan", "init", "--agent", **as_uvx).expect(0, "cannot find onplan", "the agent hook checks nothing")
    repo.run("onplan", "doctor", **as_uvx).expect(1, "cannot find onplan", "uv tool install")


def test_uv_run_puts_onplan_on_path_for_one_command_only(repo, bare_path):
    repo.git("config", "core.hooksPath", ".githooks")
    repo.onplan("install").expect(0)
    own = os.path.dirname(sys.executable)
    repo.onplan("doctor", UV="uv", PATH=os.pathsep.join([own, bare_path])).expect(1, "cannot find onplan")
    repo.onplan("doctor", UV="uv", PATH=os.pathsep.join([own, own, bare_path])).expect(0)


def test_the_hook_outlives_the_venv_of_uv_run_with(repo, tmp_path, bare_path):
    shutil.copytree(PROJECT / "hooks/onplan", tmp_path / "uv/archive/onplan")
    programs = make_venv(repo, tmp_path / "uv/builds/b1", [str(tmp_path / "uv/archive"), *PACKAGES])
    Repo(tmp_path).write({"uv/CACHEDIR.TAG": ""})
    repo.run(programs / "onplan", "install", PATH=bare_path).expect(0, "from the cache")
    shutil.rmtree(tmp_path / "uv/builds")
    with_a_stray(repo).commit("-m", SUBJECT, PATH=bare_path).expect(1, "[scope] src/stock.py")


def test_from_a_pythonpath_the_hook_needs_none_and_heeds_none(repo, tmp_path, bare_path):
    python = make_venv(repo, tmp_path / "venv") / "python"
    target = tmp_path / "it's a target"
    shutil.copytree(PROJECT / "hooks/onplan", target / "onplan")
    given = {"PYTHONPATH": os.pathsep.join([".", f"../{target.name}", *PACKAGES]), "PATH": bare_path}
    assert "to do" not in repo.run(python, "-m", "onplan", "install", **given).expect(0).text
    repo.onplan("doctor", PATH=bare_path).expect(0)
    with_a_stray(repo).write(FALSE_ONPLAN)
    for env in ({"PATH": bare_path}, given):
        repo.commit("-m", SUBJECT, **env).expect(1, "[scope] src/stock.py")
    shutil.rmtree(target)
    repo.commit("-m", SUBJECT, PATH=bare_path).expect(1, "onplan is not installed")


def test_an_onplan_on_a_pythonpath_in_the_checkout_is_never_used(repo, tmp_path, bare_path):
    programs = make_venv(repo, tmp_path / "venv")
    shutil.copytree(PROJECT / "hooks/onplan", repo.root / "vendor/onplan")
    given = {"PYTHONPATH": os.pathsep.join(["vendor", *PACKAGES]), "PATH": f"{programs}{os.pathsep}{bare_path}"}
    repo.run("onplan", "install", **given).expect(0, "imported from the checkout", "to do: the commit-msg hook cannot")
    repo.run("onplan", "doctor", **given).expect(1, "cannot find onplan")
    with_a_stray(repo).write({f"vendor/{path}": text for path, text in FALSE_ONPLAN.items()})
    repo.commit("-m", SUBJECT, **given).expect(1, "onplan is not installed on PATH")


@pytest.mark.parametrize("entry", [".", "", "{root}", "../repo/src/..", "/nowhere:", "lib.zip"])
def test_the_onplan_on_path_does_not_import_from_the_checkout(repo, entry):
    repo.git("config", "core.hooksPath", ".githooks")
    repo.onplan("install").expect(0)
    with_a_stray(repo).write(FALSE_ONPLAN)
    shutil.make_archive(repo.root / "lib", "zip", repo.root, "onplan")
    pythonpath = f"/elsewhere:{entry.format(root=repo.root)}"
    assert repo.real("--version", PYTHONPATH=pythonpath).expect(0).out == ""
    repo.commit("-m", SUBJECT, PYTHONPATH=pythonpath).expect(1, "[scope] src/stock.py")


def test_the_onplan_on_path_keeps_a_pythonpath_that_stays_outside(repo, tmp_path, bare_path):
    programs = make_venv(repo, tmp_path / "venv")
    repo.git("config", "core.hooksPath", ".githooks")
    given = {"PYTHONPATH": os.pathsep.join(PACKAGES), "PATH": f"{programs}{os.pathsep}{bare_path}"}
    assert "to do" not in repo.run("onplan", "install", **given).expect(0).text
    with_a_stray(repo).commit("-m", SUBJECT, **given).expect(1, "[scope] src/stock.py")


def test_doctor_sees_that_a_hooks_python_cannot_import_onplan(repo, tmp_path):
    python = make_venv(repo, tmp_path / "venv") / "python"
    repo.onplan("install").expect(0)
    repo.write({".git/hooks/commit-msg": repo.read(".git/hooks/commit-msg").replace(sys.executable, str(python))})
    repo.onplan("doctor").expect(1, "the commit-msg hook cannot start", "Run `onplan install`")

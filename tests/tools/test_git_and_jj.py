"""Hooks in the config of a new git, and jj. In each case `doctor` must say what a real commit shows."""

import os
import re
import shutil

import pytest

from repos import SUBJECT


@pytest.fixture
def new_git(need, monkeypatch):
    need("new-git")
    folder = os.path.dirname(os.path.realpath(shutil.which("new-git")))
    monkeypatch.setenv("PATH", folder + os.pathsep + os.environ["PATH"])


def is_guarded(repo):
    repo.stray().git("add", "src")
    return "[subject]" in repo.commit("-m", "Unplanned").text


@pytest.mark.parametrize(
    ("settings", "problem"),
    [
        ({"hook.Our.plans.enabled": "false"}, "hook.Our.plans.enabled turns off"),
        ({"hook.commit-msg.enabled": "false"}, "hook.commit-msg.enabled turns off"),
        ({"hook.Our.plans.event": "post-merge"}, "not for the event commit-msg"),
    ],
)
def test_a_config_hook_that_does_not_run_and_its_fix(new_git, repo, settings, problem):
    usual = {"hook.Our.plans.command": "onplan hook commit-msg", "hook.Our.plans.event": "commit-msg"}
    for key, value in (usual | settings).items():
        repo.git("config", "--global", key, value)
    result = repo.onplan("doctor").expect(1, problem)
    assert not is_guarded(repo)
    repo.run("sh", "-c", re.search("Run `(git config .*)`", result.text)[1]).expect(0)
    repo.onplan("doctor").expect(0, "through hook.Our.plans")
    assert is_guarded(repo)


def test_a_config_hook_that_runs_a_script_or_a_program_that_is_gone(new_git, repo):
    repo.git("config", "hook.a.event", "commit-msg")
    repo.git("config", "hook.a.command", repo.script(".git/check", 'exec onplan hook commit-msg "$@"'))
    assert repo.onplan("doctor").code == 0 and is_guarded(repo)
    repo.git("config", "hook.a.command", "/gone/onplan hook commit-msg")
    repo.onplan("doctor").expect(1, "cannot find /gone/onplan")


def test_a_disabled_event_does_not_stop_the_script(new_git, repo):
    repo.git("config", "hook.commit-msg.enabled", "false")
    repo.onplan("install").expect(0)
    assert repo.onplan("doctor").code == 0 and is_guarded(repo)


def test_jj_commits_and_pushes_past_the_hooks(new_git, need, repo):
    need("jj")
    server = repo.with_remote()
    repo.onplan("install").expect(0)
    env = {"JJ_USER": "Test", "JJ_EMAIL": "test@example.com"}
    repo.run("jj", "git", "init", "--colocate", **env).expect(0)
    repo.do_task().stray()
    for command in (["commit", "-m", SUBJECT], ["bookmark", "set", "cart", "-r", "@-"], ["git", "push", "-b", "cart"]):
        repo.run("jj", *command, **env).expect(0)
    assert server.git("log", "-1", "--format=%s", "cart") == SUBJECT
    repo.onplan("doctor").expect(0, "jj runs no git hook", "onplan check BASE..BOOKMARK")
    repo.onplan("check", "main..cart").expect(1, "[scope] src/stock.py")

"""Holds the cache to the long way: a command must print the same with it as without."""

import json
from unittest.mock import patch

from onplan.base.cache import NO_CACHE
from onplan.git.repository import Repository
from repos import Repo

CACHE = ".git/onplan/results.cache"
_START = json.dumps({"hook_event_name": "SessionStart"})


def same_without_cache(repo, *args, **options):
    """Run a command both ways and return its result. It may change nothing but the message of the next commit."""
    message = repo.root / ".git/COMMIT_EDITMSG"
    before = message.read_bytes() if message.exists() else None
    with patch.object(Repository, "cache", NO_CACHE):
        long_way = Repo.onplan(repo, *args, **options)
    if before:
        message.write_bytes(before)
    result = Repo.onplan(repo, *args, **options)
    assert (result.code, result.out, result.err) == (long_way.code, long_way.out, long_way.err), args
    return result


def hold_daily_commands(repo):
    """Hold each command that uses the cache and changes nothing, and return each task's state."""
    same_without_cache(repo, "lint", "--format", "json")
    same_without_cache(repo, "done", ".", "--format", "json")
    same_without_cache(repo, "hook", "agent", stdin=_START)
    repo.onplan("status").expect(0)  # the text asks more than the JSON does
    status = same_without_cache(repo, "status", "--format", "json").expect(0).json
    return {task["id"]: task["state"] for task in status["tasks"]}


def hold_through_upsets(clone):
    """Hold the commands after each thing that a kept result could wrongly outlive. The clone is spoilt by that."""
    clone.git("reset", "-q", "--hard")
    hold_daily_commands(clone)
    for ref in clone.git("for-each-ref", "--format=%(refname)", "refs/remotes/origin/main").split():
        tip = clone.git("rev-parse", ref)
        for place in (clone.git("rev-list", "--first-parent", "-3", tip).split()[-1], "HEAD", tip):
            clone.git("update-ref", ref, place)
            hold_daily_commands(clone)
    if clone.git("rev-parse", "--is-shallow-repository") == "true":
        for option in ("--deepen=2", "--unshallow"):
            clone.run("git", "fetch", "-q", option)
            hold_daily_commands(clone)
    clone.write({".onplan.yaml": "preset: relaxed\nexempt: [{paths: ['src/**']}]\n"}).land("Change the config")
    hold_daily_commands(clone)
    with patch("onplan.__version__", "99.0.0"):
        hold_daily_commands(clone)

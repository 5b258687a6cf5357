"""Whatever happens to the cache's file, it costs only time."""

import random
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from unittest.mock import patch

import pytest

from onplan.base.cache import Cache
from repos import SUBJECT, TASK
from systems import SIGNALS
from uncached import CACHE, hold_daily_commands

VALUES = {("kind", str(n)): f"value {n} " * 20 for n in range(300)}


def fill(folder, values=VALUES):
    with closing(Cache(str(folder), may_write=True)) as cache:
        for key, value in values.items():
            cache.put(key, value)


def found_in(folder, keys=VALUES):
    with closing(Cache(str(folder), may_write=True)) as cache:
        cache.read_ahead(list(keys)[::2])
        return {key: value for key in keys if (value := cache.get(key)) is not None}


def test_a_damaged_file_never_gives_a_wrong_value(tmp_path):
    file, chance = tmp_path / "results.cache", random.Random(1)
    fill(tmp_path)
    assert found_in(tmp_path) == VALUES
    whole, losses = file.read_bytes(), 0
    for _ in range(150):
        data = bytearray(whole[: chance.choice([len(whole), len(whole), chance.randrange(1, len(whole))])])
        for _ in range(chance.choice([1, 5, 200])):
            data[chance.randrange(chance.choice([min(200, len(data)), len(data)]))] = chance.randrange(256)
        file.write_bytes(data)
        found = found_in(tmp_path)
        assert found.items() <= VALUES.items()
        losses += found != VALUES
        fill(tmp_path)
    assert losses > 100


@pytest.mark.parametrize("content", [b"", b"not a database" * 99])
def test_a_file_that_is_no_cache_is_started_afresh(tmp_path, content):
    (tmp_path / "results.cache").write_bytes(content)
    assert found_in(tmp_path) == {}
    fill(tmp_path)
    assert found_in(tmp_path) == VALUES


def test_a_busy_file_is_left_alone(tmp_path):
    fill(tmp_path)
    with closing(sqlite3.connect(tmp_path / "results.cache", isolation_level=None)) as other:
        other.execute("BEGIN EXCLUSIVE")
        assert found_in(tmp_path) == {}
        fill(tmp_path, {("new",): 1})
    assert found_in(tmp_path) == VALUES


def test_past_its_limit_the_oldest_values_go(tmp_path):
    with patch("onplan.base.limits.CACHE_BYTES", 200_000):
        for batch in range(10):
            values = {(str(batch), *key): value for key, value in VALUES.items()}
            fill(tmp_path, values)
    assert (tmp_path / "results.cache").stat().st_size < 400_000
    assert found_in(tmp_path, values) == values
    assert found_in(tmp_path, [("0", *key) for key in VALUES]) == {}


@SIGNALS
def test_a_kill_in_the_middle_of_a_write_loses_only_that(tmp_path):
    fill(tmp_path)
    script = """
import os, sys
from onplan.base import cache
store, checksum, count = cache.Cache(sys.argv[1], may_write=True), cache.crc32, iter(range(10**6))
cache.crc32 = lambda *args: os.kill(os.getpid(), 9) if next(count) == 1000 else checksum(*args)
for n in range(1000):
    store.put(("kind", str(n)), b"x" * 20_000)
store.close()
"""
    assert subprocess.run([sys.executable, "-c", script, tmp_path]).returncode == -9
    assert (tmp_path / "results.cache-journal").exists()
    assert found_in(tmp_path) == VALUES


@pytest.mark.parametrize("blocked", [".git/onplan", f"{CACHE}/file"])
def test_a_cache_that_cannot_be_written_changes_nothing(repo, blocked):
    repo.write({blocked: "in the way"}).do_task().land()
    assert hold_daily_commands(repo) == {TASK: "done"}


def test_six_worktrees_share_it_at_once(make):
    repo = make(config="preset: relaxed\n")
    repo.do_task().land()
    repo.add_commits(50)
    for n in range(6):
        repo.git("worktree", "add", "-q", f"../tree{n}")
    with ThreadPoolExecutor(6) as pool:
        results = list(pool.map(lambda n: repo.real("status", cwd=f"../tree{n % 6}").expect(0).text, range(12)))
    assert set(results) == {repo.onplan("status", CI="true").text}
    assert [path.relative_to(repo.root).as_posix() for path in repo.root.rglob("*.cache*")] == [CACHE]


def test_none_is_used_for_stored_commits_or_in_ci(make):
    repo = make(config="preset: strict\n")
    repo.do_task().git("add", "-A")
    assert repo.check("-m", SUBJECT, CI="true").outcome == ("task",)
    assert repo.check(repo.land()).outcome == ("task",)
    assert not (repo.root / ".git/onplan").exists()


def test_the_caches_of_earlier_releases_are_cleared_away(repo):
    repo.write({f".git/onplan/{name}": "old" for name in ("plans.cache", "history.cache", "refused-message")})
    repo.onplan("status").expect(0)
    assert sorted(path.name for path in (repo.root / ".git/onplan").iterdir()) == ["refused-message", "results.cache"]

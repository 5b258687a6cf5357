import os
import sys
import sysconfig

import pytest
from hypothesis import HealthCheck, settings

pytest.register_assert_rewrite("team", "git_work", "readers", "manual")

from repos import Repo, planned_repo  # noqa: E402
from small_team import small_team  # noqa: E402

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

# What pip needs to reach a package index, what coverage needs, and what Windows needs to start a process.
PASSED_ON = ("PIP_", "SSL_", "REQUESTS_", "HTTP", "http", "NO_PROXY", "no_proxy", "COV", "PYTEST_", "TMP")
PASSED_ON += ("COMSPEC", "PATHEXT", "SYSTEMDRIVE", "SYSTEMROOT", "TEMP", "WINDIR")


@pytest.fixture(autouse=True)
def sealed(tmp_path, monkeypatch):
    """A private home, no system config, one author, one date, and an editor that fails."""
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.path.dirname(sys.executable), os.environ["PATH"]])
    for name in [name for name in os.environ if not name.startswith(PASSED_ON)]:
        monkeypatch.delenv(name)
    env = {"PATH": path, "HOME": str(tmp_path), "LANG": "C.UTF-8", "GIT_CONFIG_NOSYSTEM": "1", "GIT_EDITOR": "false"}
    env |= {"GIT_CEILING_DIRECTORIES": str(tmp_path.parent), "ONPLAN_DEBUG": "1", "USERPROFILE": str(tmp_path)}
    for role in ("AUTHOR", "COMMITTER"):
        env |= {f"GIT_{role}_NAME": "Test", f"GIT_{role}_EMAIL": "test@example.com"}
        env[f"GIT_{role}_DATE"] = "2026-01-05T10:00:00Z"
    for name, value in env.items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def make(tmp_path):
    """Makes a repository on the branch `cart`, whose main holds a plan, a log and some source."""
    return lambda *args, **options: planned_repo(tmp_path / "repo", *args, **options)


@pytest.fixture
def repo(make):
    return make()


@pytest.fixture
def team(tmp_path):
    """Makes a clone on main, whose origin runs the server's hook."""
    return lambda *args: small_team(tmp_path, *args)


@pytest.fixture
def empty(tmp_path):
    return Repo(tmp_path / "empty").init()

"""Tests that drive other people's programs. `.ci/tools` installs and runs them; elsewhere they are skipped."""

import os
import shutil
import socket

import pytest

# Read at import: each test's environment is sealed.
PLACES = os.environ.get("ONPLAN_TOOLS_PATH", "")
REQUIRED = os.environ.get("ONPLAN_TOOLS_REQUIRED", "").split()


@pytest.fixture
def need(monkeypatch):
    """Puts a program on PATH. A server or an agent runs only where there is no network but loopback."""

    def need_program(name, is_isolated=False):
        lack = None if PLACES and shutil.which(name, path=PLACES) else f"{name} is not installed"
        if not lack and is_isolated and [interface for _, interface in socket.if_nameindex()] != ["lo"]:
            lack = f"{name} needs a network namespace with only loopback"
        if lack:
            (pytest.fail if name in REQUIRED else pytest.skip)(lack)
        monkeypatch.setenv("PATH", PLACES + os.pathsep + os.environ["PATH"])
        for variable in [variable for variable in os.environ if variable.lower().startswith(("http", "pip_"))]:
            monkeypatch.delenv(variable)

    return need_program

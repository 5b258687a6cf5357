"""Runs a program on a real pseudo-terminal."""

import importlib
import os
import subprocess

from repos import Result
from systems import needs_posix

TERMINAL = needs_posix("a pseudo-terminal")


def on_a_terminal(repo, *args, program="onplan", size=(80, 1000), typed=b"", **env):
    """Return the exit code, and all that the terminal showed as `out`. `size` is in columns and lines."""
    master, terminal = importlib.import_module("pty").openpty()
    importlib.import_module("termios").tcsetwinsize(terminal, size[::-1])
    streams = {"stdin": terminal, "stdout": terminal, "stderr": terminal}
    env = os.environ | {"TERM": "xterm"} | env
    # In a session of its own, a signal to the program's whole group stays away from pytest.
    with subprocess.Popen([program, *args], cwd=repo.root, env=env, start_new_session=True, **streams) as process:
        os.close(terminal)
        os.write(master, typed)
        output = b""
        try:
            while chunk := os.read(master, 65536):
                output += chunk
        except OSError:  # Linux ends a terminal's output this way
            pass
    os.close(master)
    return Result(process.returncode, output.decode().replace("\r\n", "\n"), "")

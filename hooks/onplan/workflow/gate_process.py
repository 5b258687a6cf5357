"""Starts the gate's command so that one config works on every system, and ends it with all that it has started."""

import contextlib
import os
import shlex
import subprocess

import psutil

from onplan.base import ON_WINDOWS
from onplan.base.errors import OnplanError
from onplan.base.programs import find_program, path_entries
from onplan.git.process import git_program, start_process

# Git sets these for an alias. They would lead the tests' own git commands to this repository.
_FOR_AN_ALIAS = "GIT_DIR GIT_WORK_TREE GIT_PREFIX GIT_CONFIG_PARAMETERS"


def start_gate(command: str | list[str], root: str) -> "subprocess.Popen[bytes]":
    """Start a line in the shell, or a list of words as it is. Its output and errors come through one pipe."""
    argv = _in_shell(command) if isinstance(command, str) else _with_program(command, root)
    try:
        return start_process(argv, end_gate, cwd=root, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    except OSError as error:
        raise OnplanError(f"cannot start the gate's program {argv[0]}: {error.strerror}") from None


def end_gate(gate: "subprocess.Popen[bytes]") -> None:
    """End the gate and its descendants. A shell does not pass a signal on."""
    descendants = []
    with contextlib.suppress(psutil.Error):
        descendants = psutil.Process(gate.pid).children(recursive=True)
    gate.terminate()
    for process in descendants:
        with contextlib.suppress(psutil.Error):
            process.terminate()


def _in_shell(line: str) -> list[str]:
    """Return the command that runs the line in sh. On Windows, only git knows where its sh is, so git starts it."""
    if not ON_WINDOWS:
        return ["/bin/sh", "-c", line]
    return [git_program(), "-c", f"alias.onplan-gate=!unset {_FOR_AN_ALIAS}; {line}", "onplan-gate"]


def _with_program(words: list[str], root: str) -> list[str]:
    """Return the words with the program's full path. Only a name with a folder is looked for in the root itself."""
    name, has_folder = words[0], bool(os.path.dirname(words[0]))
    folders = [os.path.join(root, entry) for entry in path_entries() if os.path.normpath(entry) != "."]
    if program := find_program(name, [root] if has_folder else folders):
        return [os.path.normpath(program) if ON_WINDOWS else program, *words[1:]]
    if not has_folder:
        raise OnplanError(f"cannot start the gate: its program {name} is not on PATH")
    if ON_WINDOWS and os.path.isfile(os.path.join(root, name)):  # Windows itself reads no `#!` line
        return _in_shell(shlex.join(words))
    raise OnplanError(f"cannot start the gate: {name} is missing, or is not executable")

"""Starts a command from the team's config so that one config works on every system, and ends it with all it started."""

import contextlib
import os
import shlex
import subprocess
from collections.abc import Callable
from typing import Any

import psutil

from onplan.base import ON_WINDOWS
from onplan.base.errors import OnplanError
from onplan.base.programs import find_program, path_entries
from onplan.git.process import git_program, start_process

# Git sets these for an alias. They would lead the tests' own git commands to this repository.
_FOR_AN_ALIAS = "GIT_DIR GIT_WORK_TREE GIT_PREFIX GIT_CONFIG_PARAMETERS"


def end_command(command: "subprocess.Popen[bytes]") -> None:
    """Ask the command and its descendants to end. A shell does not pass a signal on."""
    descendants = descendants_of(command)
    command.terminate()
    for process in descendants:
        with contextlib.suppress(psutil.Error):
            process.terminate()


def descendants_of(command: "subprocess.Popen[bytes]") -> list[psutil.Process]:
    try:
        return psutil.Process(command.pid).children(recursive=True)
    except psutil.Error:
        return []


def start_command(
    command: str | list[str], root: str, end: "Callable[[subprocess.Popen[bytes]], None]" = end_command, **options: Any
) -> "subprocess.Popen[bytes]":
    """Start a line in the shell, or a list of words as it is. Its output and errors come through one pipe."""
    argv = in_shell(command) if isinstance(command, str) else _with_program(command, root)
    try:
        return start_process(argv, end, cwd=root, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, **options)
    except OSError as error:
        raise OnplanError(f"cannot start the program {argv[0]}: {error.strerror}") from None


def in_shell(line: str) -> list[str]:
    """Return the command that runs the line in sh. On Windows, only git knows where its sh is, so git starts it."""
    if not ON_WINDOWS:
        return ["/bin/sh", "-c", line]
    return [git_program(), "-c", f"alias.onplan-gate=!unset {_FOR_AN_ALIAS}; {line}", "onplan-gate"]


def _with_program(words: list[str], root: str) -> list[str]:
    """Return the words with the program's full path. Only a name with a folder is looked for in the root itself."""
    name = words[0]
    has_folder = bool(os.path.dirname(name))
    folders = [os.path.join(root, entry) for entry in path_entries() if os.path.normpath(entry) != "."]
    if program := find_program(name, [root] if has_folder else folders):
        return [os.path.normpath(program) if ON_WINDOWS else program, *words[1:]]
    if not has_folder:
        raise OnplanError(f"cannot start the gate: its program {name} is not on PATH")
    if ON_WINDOWS and os.path.isfile(os.path.join(root, name)):  # Windows itself reads no `#!` line
        return in_shell(shlex.join(words))
    raise OnplanError(f"cannot start the gate: {name} is missing, or is not executable")

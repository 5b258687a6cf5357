"""The paths that an agent on Windows writes in the manner of Git Bash. Every tool call loads this module."""

import os

from onplan.base import ON_WINDOWS


def native_path(path: str) -> str:
    """Return the path as this system's own programs spell it."""
    return from_git_bash(path, os.environ.get("TEMP", "/tmp")) if ON_WINDOWS else path


def from_git_bash(path: str, temporary_folder: str) -> str:
    """Return `C:/repo` for `/c/repo`, and for how Cygwin, WSL and editors spell that. Any other path stays as it is."""
    if not path.startswith("/"):
        return path
    names = path.split("/")[1:]
    if names[0] == "tmp":
        return "/".join([temporary_folder, *names[1:]])
    drive, *rest = names[1:] if names[0] in ("cygdrive", "mnt") and names[1:] else names
    letter = drive.removesuffix(":")
    is_drive = len(letter) == 1 and letter.isascii() and letter.isalpha()
    return f"{letter.upper()}:/{'/'.join(rest)}" if is_drive else path

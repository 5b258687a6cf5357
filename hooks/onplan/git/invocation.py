"""The git command that started this hook. Its arguments are the only exact sign of an amend."""

import os
from collections.abc import Iterator

from onplan.base import ON_WINDOWS
from onplan.base.encoding import from_git
from onplan.syntax.git_argv import GitCall, is_git

_MOST_ANCESTORS = 12


def calling_git() -> GitCall | None:
    """Return the command line of the nearest git among this process's ancestors, or None if none is seen.

    A shell in between may have cut the chain.
    """
    for ancestors in (_from_psutil,) if ON_WINDOWS else (_from_proc, _from_psutil):
        try:
            return next((GitCall(argv) for argv in ancestors() if argv and is_git(argv[0])), None)
        except OSError:
            continue
    return None


def _from_proc() -> Iterator[list[str]]:
    """Yield each ancestor's command line from Linux's /proc, which spares the import of psutil."""
    pid = os.getppid()
    for _ in range(_MOST_ANCESTORS):
        with open(f"/proc/{pid}/cmdline", "rb") as cmdline:
            yield from_git(cmdline.read()).split("\0")[:-1]
        with open(f"/proc/{pid}/stat", "rb") as stat:
            pid = int(stat.read().rpartition(b")")[2].split()[1])
        if not pid:
            return


def _from_psutil() -> Iterator[list[str]]:
    """Yield each ancestor's command line, on a system without /proc.

    Each is looked up only when it is asked for: those above git may be gone, or belong to another user.
    """
    import psutil

    try:
        process = psutil.Process()
        for _ in range(_MOST_ANCESTORS):
            if not (parent := process.parent()):
                return
            process = parent
            yield process.cmdline()
    except psutil.Error as error:
        raise OSError(str(error)) from error

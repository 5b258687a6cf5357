"""Shows text in the pager that git uses."""

import os
import signal
import subprocess
import sys

from onplan.base.errors import OnplanError
from onplan.base.programs import search_variables
from onplan.daily.team_commands import end_command, in_shell
from onplan.git.process import Git, start_process

_AS_GIT_SETS_THEM = {"LESS": "FRX", "LV": "-c"}  # unless the user has. They let colours through
_COULD_NOT_START = (126, 127)  # the shell's codes for "not executable" and "not found"


def show_in_pager(text: str) -> bool:
    """Show the text, and wait until the user quits. Return False if there is no pager, or it could not start."""
    command = _git_pager()
    if command in ("", "cat"):
        return False
    sys.stdout.flush()
    env = _AS_GIT_SETS_THEM | os.environ | search_variables()
    # Ctrl-C is the pager's: `less` stops a search with it. Unlike SIG_IGN, a handler is not passed on to the pager.
    earlier_handler = signal.signal(signal.SIGINT, lambda *_: None)
    try:
        pager = start_process(in_shell(command), end_command, stdin=subprocess.PIPE, env=env)
        pager.communicate(text.encode("utf-8", "backslashreplace"))  # it does not mind a pager that quits early
    except OSError:
        return False
    finally:
        signal.signal(signal.SIGINT, earlier_handler)
    return pager.returncode not in _COULD_NOT_START


def _git_pager() -> str:
    """Return git's choice among GIT_PAGER, core.pager, PAGER and `less`, or the empty string if git cannot say."""
    try:
        return Git(".").line("var", "GIT_PAGER").strip()
    except OnplanError:
        return ""

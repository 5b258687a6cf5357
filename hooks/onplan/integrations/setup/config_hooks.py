"""Hooks that are set in git's config, as `hook.NAME.command` and `hook.NAME.event`, and not as a file."""

import os
import shlex
from typing import Literal, NamedTuple

from onplan.base.encoding import from_git
from onplan.git.repository import Repository
from onplan.integrations.setup.native_hooks import calls_onplan, hook_text

_FIRST_GIT = (2, 54)
_State = Literal["runs", "git is too old", "has another event", "is disabled", "its event is disabled"]


class ConfigHook(NamedTuple):
    """An entry of git's config whose command runs one of onplan's hooks."""

    name: str
    program: str  # the command's first word
    state: _State


def config_hook(repository: Repository, event: str) -> ConfigHook | None:
    """Return the entry that calls onplan for this event, or None. Of several, one that runs is preferred."""
    found = []
    for key, command in repository.settings.items():
        if key.startswith("hook.") and key.endswith(".command"):
            name = key.removeprefix("hook.").removesuffix(".command")
            program = _program_of(command)
            script = hook_text(os.path.join(repository.root, program)) if "/" in program else ""
            if calls_onplan(command, event) or calls_onplan(script, event):
                found.append(ConfigHook(name, program, _state(repository, name, event)))
    return min(found, key=lambda hook: hook.state != "runs", default=None)


def _program_of(command: str) -> str:
    """Return the program that a shell command starts with, after any variables that it sets."""
    try:
        words = shlex.split(command)
    except ValueError:
        return ""
    program = next((word for word in words if "=" not in word), "")
    return os.path.expandvars(os.path.expanduser(program))


def _state(repository: Repository, name: str, event: str) -> _State:
    if repository.version < _FIRST_GIT:
        return "git is too old"
    # Git lists a disabled hook with a word beside its name.
    listed = from_git(repository.git.run("hook", "list", "-z", event, accept=(0, 1))).split("\0")
    if name in listed:
        return "runs"
    if f"event-disabled\t{name}" in listed:
        return "its event is disabled"
    return "is disabled" if f"disabled\t{name}" in listed else "has another event"

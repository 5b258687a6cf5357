"""Hooks under husky. It rewrites `.husky/_` at every `npm install`, so only lines in `.husky/NAME` last."""

import os

from onplan.base.disk import read_if_present, remove_file, write_file
from onplan.base.encoding import decode, insert_text
from onplan.git.repository import Repository
from onplan.integrations.setup.native_hooks import LOCAL_HOOKS, calls_onplan, hook_text

_LINES = {name: f'onplan hook {name} "$@" || exit\n' for name in LOCAL_HOOKS}
# Git gives the pushed refs once, so they are handed on to the commands below.
_BEFORE_OTHERS = _LINES | {
    "pre-push": """\
onplan_refs=$(cat)
printf '%s\\n' "$onplan_refs" | onplan hook pre-push "$@" || exit
exec <<ONPLAN
$onplan_refs
ONPLAN
"""
}


def is_used(repository: Repository) -> bool:
    """Return True if the project uses husky, whether or not it is set up in this clone."""
    return os.path.isdir(repository.path(".husky"))


def is_active(repository: Repository) -> bool:
    """Return True if git takes its hooks from husky's folder."""
    folder = repository.hooks_folder
    return repository.relative(folder) in (".husky", ".husky/_") and os.path.isdir(folder)


def runs_onplan(repository: Repository, name: str) -> bool:
    return calls_onplan(hook_text(repository.path(f".husky/{name}")), name)


def add(repository: Repository) -> list[str]:
    """Add onplan to husky's hooks, and return what was done. It goes first: a later line may exit or read the input."""
    done = []
    for name in (name for name in LOCAL_HOOKS if not runs_onplan(repository, name)):
        data = read_if_present(path := repository.path(f".husky/{name}")) or b""
        lines = decode(data).split("\n")
        start = max((n + 1 for n, line in enumerate(lines) if line.startswith("#!") or "/husky.sh" in line), default=0)
        write_file(path, insert_text(data, start, (_BEFORE_OTHERS if data.strip() else _LINES)[name]), executable=True)
        done.append(f"added onplan to .husky/{name}")
    to_do = [] if is_active(repository) else ["to do: husky is not set up in this clone; run `npx husky`"]
    return (done or ["husky already has onplan in its hooks"]) + to_do


def remove(repository: Repository) -> list[str]:
    """Take onplan's lines out of husky's hooks, and return what was done."""
    done = []
    for name in LOCAL_HOOKS:
        data = read_if_present(path := repository.path(f".husky/{name}")) or b""
        if (rest := data.replace(_BEFORE_OTHERS[name].encode(), b"").replace(_LINES[name].encode(), b"")) != data:
            if rest:
                write_file(path, rest)
            else:
                remove_file(path)
            done.append(f"removed onplan from .husky/{name}")
    return done

"""Finds the shell commands that would pass the git hooks by. A message that only mentions one is no such command."""

import os
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from onplan.integrations.agent.shell_calls import Call, moved
from onplan.syntax.git_argv import GitCall

_RUN_HOOKS = ("commit", "merge", "push", "pull", "rebase", "am", "cherry-pick", "revert")
_HOOKS_PATH = "core.hookspath"


class Skip(NamedTuple):
    words: str  # those that do it
    folder: str  # in the repository whose hooks it skips


def hook_skips(calls: Iterable[Call]) -> Iterator[Skip]:
    created: list[str] = []  # scratch repositories, which the command makes on its way
    for call in calls:
        folders = call.folders
        if call.program == "git":
            git = GitCall(call.words)
            for target in git.folders:
                folders = moved(folders, target)
            if git.subcommand in ("init", "clone"):
                created += moved(folders, git.operands[-1]) + folders if git.operands else folders
            how = _in_git_call(git, call.words, next(filter(_turns_hooks_off, call.variables), None))
        elif call.program in ("onplan", "pre-commit", "prek", "lefthook"):
            how = f"{call.program} uninstall" if call.words[1:2] == ["uninstall"] else None
        else:
            paths = (word for word in call.words if "/.git/hooks/" in f"/{word.rstrip('*')}/".replace("\\", "/"))
            path = next(paths, None) if "+x" not in call.words else None
            how, folders = path and f"{call.words[0]} {path}", moved(folders, (path or "").partition(".git")[0])
        if not how:
            continue
        for folder in folders:
            if folder not in created or os.path.exists(os.path.join(folder, ".git")):
                yield Skip(how, folder)


def _turns_hooks_off(variable: str) -> bool:
    name, _, value = variable.lower().removeprefix("$env:").partition("=")
    if name in ("husky", "lefthook"):
        return value in ("0", "false")
    is_skip = name in ("skip", "prek_skip", "lefthook_exclude") and bool(value)
    return is_skip or (name.startswith("git_config") and _HOOKS_PATH in value)


def _in_git_call(call: GitCall, words: list[str], setting: str | None) -> str | None:
    if call.subcommand == "config":
        names = [word.lower() for word in call.operands if word not in ("set", "get", "unset")]
        is_unset = any(word.lstrip("-").startswith("unset") for word in words)
        is_read = any(word.lstrip("-").startswith("get") for word in words)
        written = (
            name for name in (_HOOKS_PATH, "onplan.enabled") if name in names and (is_unset or names[-1] != name)
        )
        return next((f"git config {name.replace('hookspath', 'hooksPath')}" for name in written if not is_read), None)
    if call.subcommand not in _RUN_HOOKS:
        return None
    if call.flags.get("verify") is False:
        return f"git {call.subcommand} --no-verify" + (" (or -n)" if call.subcommand == "commit" else "")
    return next((f"-c {value}" for value in call.settings if value.lower().startswith(_HOOKS_PATH)), setting)

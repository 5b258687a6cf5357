"""Finds the shell commands that would skip the git hooks. A message that only mentions one is no such command."""

import os
from collections.abc import Iterable, Iterator
from functools import reduce
from typing import NamedTuple

from onplan.integrations.agent.shell_calls import Call, moved
from onplan.syntax.git_argv import GitCall

_RUN_HOOKS = ("commit", "merge", "push", "pull", "rebase", "am", "cherry-pick", "revert")
_HOOK_INSTALLERS = ("onplan", "pre-commit", "prek", "lefthook")
_HOOKS_PATH = "core.hookspath"


class Skip(NamedTuple):
    """A command that would skip or remove a repository's hooks."""

    words: str  # the words of the command that skip them
    folder: str  # in the repository whose hooks it skips
    path: str | None = None  # if given, it skips them only if this turns out to be a hook, or their folder


def hook_skips(calls: Iterable[Call]) -> Iterator[Skip]:
    """Yield each way in which the calls skip or remove hooks, except in repositories that they create themselves."""
    created: list[str] = []
    for call in calls:
        if call.program == "git":
            git = GitCall(call.words)
            folders = reduce(moved, git.folders, call.folders)
            created += _created_by(git, folders)
            how = _skip_by_git(git, call)
        elif call.program in _HOOK_INSTALLERS:
            how, folders = _uninstall(call), call.folders
        elif path := _hook_file_in(call):
            how, folders = f"{call.words[0]} {path}", moved(call.folders, path[: path.lower().find(".git")])
        else:
            yield from _maybe_hook_files(call)
            continue
        if how:
            yield from (Skip(how, folder) for folder in folders if not _is_scratch(folder, created))


def _created_by(git: GitCall, folders: list[str]) -> list[str]:
    """Return the folders in which this git command may create a repository."""
    if git.subcommand not in ("init", "clone"):
        return []
    return moved(folders, git.operands[-1]) + folders if git.operands else folders


def _is_scratch(folder: str, created: list[str]) -> bool:
    """Return True if the script itself makes the repository. A clone may be a new folder in the one it was made in."""
    places = [folder] if os.path.isdir(folder) else [folder, os.path.dirname(folder)]
    return any(place in created and not os.path.exists(os.path.join(place, ".git")) for place in places)


def _uninstall(call: Call) -> str | None:
    return f"{call.program} uninstall" if call.words[1:2] == ["uninstall"] else None


def _hook_file_in(call: Call) -> str | None:
    """Return the path in `.git/hooks` that a program such as `rm` is given. `chmod +x` does no harm."""
    if "+x" in call.words:
        return None
    paths = {word: f"/{word.rstrip('*')}/".replace("\\", "/").lower() for word in call.words}
    return next((word for word, path in paths.items() if "/.git/hooks/" in path), None)


def _maybe_hook_files(call: Call) -> Iterator[Skip]:
    """Yield the paths that a program such as `rm` is given. Only git can say whether the hooks are among them."""
    if call.program == "apply_patch" or "+x" in call.words:
        return
    paths = [word for word in call.words[1:] if not word.startswith("-") and "$" not in word]
    for folder in call.folders:
        for position, word in enumerate(paths):
            path = moved([folder], word.replace("\\", "/"))[0]
            is_moved_into = call.program == "mv" and position == len(paths) - 1 and os.path.isdir(path)
            if not is_moved_into:
                yield Skip(f"{call.words[0]} {word}", folder, path)


def _turns_hooks_off(variable: str) -> bool:
    """Return True if this NAME=VALUE makes git or a hook runner skip hooks."""
    name, _, value = variable.lower().removeprefix("$env:").partition("=")
    if name in ("husky", "lefthook"):
        return value in ("0", "false")
    is_skip = name in ("skip", "prek_skip", "lefthook_exclude") and bool(value)
    return is_skip or (name.startswith("git_config") and _HOOKS_PATH in value)


def _skip_by_git(git: GitCall, call: Call) -> str | None:
    """Return the words by which this git command skips the hooks, if it does."""
    if git.subcommand == "config":
        return _hook_setting_written(git, call.words)
    if git.subcommand not in _RUN_HOOKS:
        return None
    if git.flags.get("verify") is False:
        return f"git {git.subcommand} --no-verify" + (" (or -n)" if git.subcommand == "commit" else "")
    for setting in git.settings:
        if setting.lower().startswith(_HOOKS_PATH):
            return f"-c {setting}"
    return next(filter(_turns_hooks_off, call.variables), None)


def _hook_setting_written(git: GitCall, words: list[str]) -> str | None:
    """Return `git config NAME` if this command sets or unsets a setting that decides whether hooks run."""
    if any(word.lstrip("-").startswith("get") for word in words):
        return None
    operands = [word.lower() for word in git.operands if word not in ("set", "get", "unset")]
    is_unset = any(word.lstrip("-").startswith("unset") for word in words)
    for name in ("core.hooksPath", "onplan.enabled"):
        # With no value after the name, git only prints the setting.
        if name.lower() in operands and (is_unset or operands[-1] != name.lower()):
            return f"git config {name}"
    return None

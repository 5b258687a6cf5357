"""What an agent's tool call would do: the programs it would start, the hooks it would skip, the files it would edit.

Commands are read as a shell reads them, so a message that only mentions `--no-verify` skips nothing.
"""

import os
from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from typing import Any, NamedTuple

from onplan.base.text import regex
from onplan.integrations.agent.events import ToolCall, native_path
from onplan.syntax.git_argv import GitCall
from onplan.syntax.shell import commands

_ASSIGNMENT = regex(r"(?i)(?:\$env:)?(\w+)=(.*)")
_SPACED_ASSIGNMENT = regex(r"(?i)(\$env:\w+) *= *")
_SHELLS = frozenset(["sh", "bash", "zsh", "dash", "ksh", "fish", "eval", "pwsh", "powershell", "cmd"])
_MOVES = frozenset(["cd", "pushd", "set-location", "push-location", "sl", "chdir"])
_EXPORTS = frozenset(["", "export", "set", "declare"])
_WATCHED = frozenset(
    ["git", "apply_patch", "onplan", "pre-commit", "prek", "lefthook", "rm", "mv", "chmod", "unlink", "remove-item"]
)
# Any other program may be a wrapper that runs its arguments. These only show or search for theirs.
_READS_WORDS = frozenset(["echo", "printf", "grep", "rg", "man", "which", "type", "write-host", "write-output", "gh"])
_MOST_NESTING = 5
_RUN_HOOKS = ("commit", "merge", "push", "pull", "rebase", "am", "cherry-pick", "revert")
_HOOK_INSTALLERS = ("onplan", "pre-commit", "prek", "lefthook")
_HOOKS_PATH = "core.hookspath"
_PATH_KEYS = ("file_path", "filePath", "path", "notebook_path", "target_file", "absolute_path")
_OLD_KEYS = ("old_string", "oldString", "old_str")
_NEW_KEYS = ("new_string", "newString", "new_str", "content", "file_text")
_PATCH_HEADER = regex(r"(?m)^[ \t]{0,8}\*\*\* (Add File|Update File|Delete File|Move to): (.+)$")


class ShellCall(NamedTuple):
    """One program that a shell command would start."""

    program: str  # its lower-case name
    words: list[str]  # from the program's own on
    variables: list[str]  # each NAME=VALUE that is set for it
    folders: list[str]  # more than one where the text does not tell which
    stdin: str | None


class _Parts(NamedTuple):
    """A simple command, cut at the first program that this module knows: `CI=1`, `sudo` and `git push`."""

    variables: list[str]  # the NAME=VALUE words before the program
    wrappers: list[str]  # the other words before it
    words: list[str]  # the program and its arguments; empty if the command names no known program

    @property
    def program(self) -> str | None:
        return _name(self.words[0]) if self.words else None

    @property
    def only_sets_variables(self) -> bool:
        return not self.words and (not self.wrappers or self.wrappers[0] in _EXPORTS)

    @property
    def changes_folder(self) -> bool:
        """True for `cd` and its like, unless it is only an argument of some other program."""
        is_argument = any(word.isalpha() and word not in ("then", "do", "else") for word in self.wrappers)
        return self.program in _MOVES and not is_argument


def calls_in(text: str, folders: list[str], exported: tuple[str, ...] = (), depth: int = 0) -> Iterator[ShellCall]:
    """Yield the script's calls of the programs that bear on hooks and edits, those in nested shells included.

    The script starts in one of `folders`, with the `exported` variables set.
    """
    if depth >= _MOST_NESTING:
        return
    if "$env:" in text.lower():
        text = _SPACED_ASSIGNMENT.sub(r"\1=", text)
    start = folders
    may_come_back = False
    for command in commands(text.replace(" `\n", " ")):
        parts = _parts_of(command.words)
        variables = (*exported, *parts.variables)
        if parts.only_sets_variables:
            exported = variables
        elif parts.changes_folder:
            # After a subshell or a `popd`, the script may be back where it started.
            may_come_back |= "(" in text[max(command.offset - 1, 0) : command.offset] or "popd" in text
            folders = _after_cd(parts.words, folders, start if may_come_back else [])
        elif parts.program in _SHELLS:
            for script in _scripts_of(parts, command.stdin):
                yield from calls_in(script, folders, variables, depth + 1)
        elif parts.program in _WATCHED:
            yield ShellCall(parts.program, parts.words, list(variables), folders, command.stdin)
        for script in command.substitutions:
            yield from calls_in(script, folders, exported, depth + 1)


def _parts_of(words: list[str]) -> _Parts:
    at = next((n for n, word in enumerate(words) if _is_known(word)), len(words))
    if words[at : at + 2] == ["git", "git"]:  # the first is a user's name, as in `sudo -u git git`
        at += 1
    variables = [word for word in words[:at] if _ASSIGNMENT.match(word)]
    return _Parts(variables, [word for word in words[:at] if word not in variables], words[at:])


def _after_cd(words: list[str], folders: list[str], also: list[str]) -> list[str]:
    """Return the folders that a script may be in after this `cd`, with those in `also`."""
    operands = [word for word in words[1:] if not word.startswith("-")]
    if len(operands) > 1 and operands[0].lower() == "/d":  # cmd's option to change the drive too
        del operands[0]
    target = next(iter(operands), "$OLDPWD")
    return list(dict.fromkeys([*_moved(folders, target), *also]))


def _scripts_of(shell: _Parts, stdin: str | None) -> list[str]:
    """Return each text that the shell might run. Its options are not read, so any argument may be the script."""
    arguments = shell.words[1:]
    if shell.program in ("eval", "cmd"):
        return [" ".join(arguments)]
    scripts = [*arguments, stdin] if stdin else arguments
    if shell.program in ("pwsh", "powershell"):  # these join the words after -Command
        return [*scripts, " ".join(arguments)]
    return scripts


def _moved(folders: list[str], target: str) -> list[str]:
    """Return the folders after a `cd` to the target. They stay as they are if only the shell can work it out."""
    if "$" in target or not target:
        return folders
    target = os.path.expanduser(native_path(target))
    return [os.path.normpath(os.path.join(folder, target)) for folder in folders]


def _name(word: str) -> str:
    """Return the program that a word names, in lower case and without its folder or `.exe`."""
    return word.replace("\\", "/").rpartition("/")[2].lower().removesuffix(".exe")


def _is_known(word: str) -> bool:
    name = _name(word)
    return "=" not in word and (name in _WATCHED or name in _SHELLS or name in _MOVES or name in _READS_WORDS)


class Skip(NamedTuple):
    """A command that would skip or remove a repository's hooks."""

    words: str  # the words of the command that skip them
    folder: str  # in the repository whose hooks it skips
    path: str | None = None  # if given, it skips them only if this turns out to be a hook, or their folder


def hook_skips(calls: Iterable[ShellCall]) -> Iterator[Skip]:
    """Yield each way in which the calls skip or remove hooks, except in repositories that they create themselves."""
    created: list[str] = []
    for call in calls:
        if call.program == "git":
            git = GitCall(call.words)
            folders = reduce(_moved, git.folders, call.folders)
            if git.subcommand in ("init", "clone"):
                created += folders + (_moved(folders, git.operands[-1]) if git.operands else [])
            how = _skip_by_git(git, call)
        elif call.program in _HOOK_INSTALLERS:
            how = f"{call.program} uninstall" if call.words[1:2] == ["uninstall"] else None
            folders = call.folders
        elif path := _hook_file_in(call):
            how = f"{call.words[0]} {path}"
            folders = _moved(call.folders, path[: path.lower().find(".git")])
        else:
            yield from _maybe_hook_files(call)
            continue
        if how:
            yield from (Skip(how, folder) for folder in folders if not _is_scratch(folder, created))


def _is_scratch(folder: str, created: list[str]) -> bool:
    """Return True if the script itself makes the repository. A clone may be a new folder in the one it was made in."""
    places = [folder] if os.path.isdir(folder) else [folder, os.path.dirname(folder)]
    return any(place in created and not os.path.exists(os.path.join(place, ".git")) for place in places)


def _hook_file_in(call: ShellCall) -> str | None:
    """Return the path in `.git/hooks` that a program such as `rm` is given. `chmod +x` does no harm."""
    if "+x" in call.words:
        return None
    paths = {word: f"/{word.rstrip('*')}/".replace("\\", "/").lower() for word in call.words}
    return next((word for word, path in paths.items() if "/.git/hooks/" in path), None)


def _maybe_hook_files(call: ShellCall) -> Iterator[Skip]:
    """Yield the paths that a program such as `rm` is given. Only git can say whether the hooks are among them."""
    if call.program == "apply_patch" or "+x" in call.words:
        return
    paths = [word for word in call.words[1:] if not word.startswith("-") and "$" not in word]
    for folder in call.folders:
        for position, word in enumerate(paths):
            path = _moved([folder], word.replace("\\", "/"))[0]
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


def _skip_by_git(git: GitCall, call: ShellCall) -> str | None:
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


class ProposedEdit(NamedTuple):
    """A change that a tool call would make to one file."""

    path: str  # absolute
    old: str | None = None  # the text that it takes out; None for all of the file
    new: str = ""
    tail: str | None = None  # the path as given, where the agent would search for a file that ends so
    is_removal: bool = False
    is_new_name: bool = False  # it is where the edit before it moves its file to


def edits_of(call: ToolCall, programs: Sequence[ShellCall]) -> Iterator[ProposedEdit]:
    """Yield the edits that the tool call would make. `programs` are those that its shell command would start."""
    if call.is_an_edit:
        yield from _named_edits(call)
        patch = f"{call.command}\n{call.input.get('input', '')}\n{call.input.get('patch', '')}"
        yield from _patch_edits(patch, call.folder)
    for program in programs:
        if program.program == "apply_patch":
            # A patch may also reach it through a pipe.
            yield from _patch_edits(program.stdin or "\n".join(program.words[1:]) or call.command, program.folders[0])


def _named_edits(call: ToolCall) -> Iterator[ProposedEdit]:
    """Yield the edits of a tool that takes a path and texts as arguments, under any agent's names for them."""
    for part in call.input.get("edits") or call.input.get("replacements") or [{}]:
        fields = call.input | part
        if path := _first_text(fields, _PATH_KEYS):
            file = os.path.join(call.folder, os.path.expanduser(native_path(path)))
            tail = path if call.tool == "replace" and not os.path.isabs(path) else None
            yield ProposedEdit(file, _first_text(fields, _OLD_KEYS), _first_text(fields, _NEW_KEYS) or "", tail)


def _first_text(fields: dict[str, Any], keys: tuple[str, ...]) -> str | None:
    return next((fields[key] for key in keys if isinstance(fields.get(key), str)), None)


def _patch_edits(patch: str, folder: str) -> Iterator[ProposedEdit]:
    """Yield the edits in the text of an `apply_patch` call.

    Only an update in place has lines to compare: any other section replaces or removes the whole file.
    """
    if "*** " not in patch:
        return
    _, *parts = _PATCH_HEADER.split(patch)
    kinds = parts[::3]
    for kind, next_kind, path, body in zip(kinds, [*kinds[1:], None], parts[1::3], parts[2::3], strict=False):
        lines = body.partition("*** End Patch")[0].split("\n")
        old = "\n".join(line[1:] for line in lines if line.startswith("-"))
        new = "\n".join(line[1:] for line in lines if line.startswith("+"))
        file = os.path.join(folder, native_path(path.strip()))
        if kind == "Update File" and next_kind != "Move to":
            yield ProposedEdit(file, old, new)
        else:
            is_removal = kind in ("Delete File", "Update File")  # the latter is the old name of a move
            yield ProposedEdit(
                file,
                None,
                new + "\n" if kind == "Add File" else "",
                is_removal=is_removal,
                is_new_name=kind == "Move to",
            )

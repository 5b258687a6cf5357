"""The programs that a shell command would start, each with the folder it would run in."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from onplan.base.text import regex
from onplan.integrations.agent.windows_paths import native_path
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


class Call(NamedTuple):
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


def calls_in(text: str, folders: list[str], exported: tuple[str, ...] = (), depth: int = 0) -> Iterator[Call]:
    """Yield the script's calls of the programs that bear on hooks and edits, those in nested shells included.

    The script starts in one of `folders`, with the `exported` variables set.
    """
    if depth >= _MOST_NESTING:
        return
    if "$env:" in text.lower():
        text = _SPACED_ASSIGNMENT.sub(r"\1=", text)
    start, may_come_back = folders, False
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
            yield Call(parts.program, parts.words, list(variables), folders, command.stdin)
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
    return list(dict.fromkeys([*moved(folders, target), *also]))


def _scripts_of(shell: _Parts, stdin: str | None) -> list[str]:
    """Return each text that the shell might run. Its options are not read, so any argument may be the script."""
    arguments = shell.words[1:]
    if shell.program in ("eval", "cmd"):
        return [" ".join(arguments)]
    scripts = [*arguments, stdin] if stdin else arguments
    if shell.program in ("pwsh", "powershell"):  # these join the words after -Command
        return [*scripts, " ".join(arguments)]
    return scripts


def moved(folders: list[str], target: str) -> list[str]:
    """Return the folders after a `cd` to the target.

    They stay as they are if only the shell can work the target out.
    """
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

"""The programs that a shell command would start, each with the folder it would run in."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from onplan.base.text import regex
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
    program: str  # its lower-case name
    words: list[str]  # from the program's own on
    variables: list[str]  # each NAME=VALUE that is set for it
    folders: list[str]  # more than one where the text does not tell which
    stdin: str | None


def calls_in(text: str, folders: list[str], exported: tuple[str, ...] = (), depth: int = 0) -> Iterator[Call]:
    """Only the calls of the programs that bear on hooks and edits."""
    if "$env:" in text.lower():
        text = _SPACED_ASSIGNMENT.sub(r"\1=", text)
    start, came_back = folders, False
    for command in commands(text.replace(" `\n", " ")) if depth < _MOST_NESTING else ():
        at = next((n for n, word in enumerate(command.words) if _is_known(word)), len(command.words))
        at += command.words[at + 1 : at + 2] == ["git"] and command.words[at] == "git"  # as in `sudo -u git git`
        lead, words = command.words[:at], command.words[at:]
        variables = [word for word in lead if _ASSIGNMENT.match(word)]
        program, plain = _name(words[0]) if words else "", [word for word in lead if word not in variables]
        if not words and next(iter(plain), "") in _EXPORTS:
            exported = (*exported, *variables)
        elif program in _MOVES and not any(word.isalpha() and word not in ("then", "do", "else") for word in plain):
            # After a subshell, a `popd` or a failed `cd`, it may be back where it was.
            came_back |= "(" in text[max(command.offset - 1, 0) : command.offset] or "popd" in text
            target = next((word for word in words[1:] if not word.startswith("-")), "$OLDPWD")
            folders = list(dict.fromkeys([*moved(folders, target), *(start if came_back else ())]))
        elif program in _SHELLS:
            for script in [" ".join(words[1:])] if program in ("eval", "cmd") else [*words[1:], command.stdin or ""]:
                yield from calls_in(script, folders, (*exported, *variables), depth + 1)
            if program in ("pwsh", "powershell"):  # these join the words after -Command
                yield from calls_in(" ".join(words[1:]), folders, (*exported, *variables), depth + 1)
        elif program in _WATCHED:
            yield Call(program, words, [*exported, *variables], folders, command.stdin)
        for script in command.substitutions:
            yield from calls_in(script, folders, exported, depth + 1)


def moved(folders: list[str], target: str) -> list[str]:
    """A target that only the shell can work out may be anywhere, so the folders stay as they are."""
    if "$" in target or not target:
        return folders
    return [os.path.normpath(os.path.join(folder, os.path.expanduser(target))) for folder in folders]


def _name(word: str) -> str:
    return word.replace("\\", "/").rpartition("/")[2].lower().removesuffix(".exe")


def _is_known(word: str) -> bool:
    name = _name(word)
    return "=" not in word and (name in _WATCHED or name in _SHELLS or name in _MOVES or name in _READS_WORDS)

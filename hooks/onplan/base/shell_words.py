"""Commands for someone to paste. Each word is spelled so that it survives being printed, and then the shell.

The spelling has only printable characters and no CI system's marker, so `printable` leaves it as it is.
"""

import os
import sys
from itertools import groupby

from onplan.base import ON_WINDOWS
from onplan.base.programs import find_program, path_folders
from onplan.base.text import defused, regex

_MARK = "\0"  # no argument can hold one
_PLAIN = regex(r"(?a)[\w@%+:,./-][\w@%+=:,./~-]*")  # zsh expands a leading `=`
_PLAIN_ON_WINDOWS = regex(r"(?a)(?!-[^-]*[.:])[\w+:./-][\w+=:./~-]*")  # PowerShell cuts `-a.b` in two
_PLAIN_RUN = regex(r"(?a)([\w+:./]+)")
# What some shell acts on between double quotes. PowerShell takes typographic quotes for plain ones.
_LIVE_IN_QUOTES = regex(r"""(?x) ["`“”„] | \\(?![\w.]) | \$(?![\]/. ]|$) | !(?![ =]|$) | %.*%""")
# What cmd acts on in spite of single quotes, and what ends those in PowerShell.
_LIVE_ON_WINDOWS = "&|<>^%\"'‘’‚‛"


def quoted(*words: str) -> str:
    """Return the words as a command, or a part of one, for someone to paste. Every printed command comes from here."""
    return " ".join(map(spelled, words))


def onplan_command(name: str, task_id: str, *options: str) -> str:
    """Return one of onplan's commands for a task's id, which may start with a dash."""
    words = (*options, "--", task_id) if task_id.startswith("-") else (task_id, *options)
    return own_command(name, *words)


def own_command(*words: str) -> str:
    """Return one of onplan's commands, as the user's own shell will find it.

    pre-commit installs onplan in a folder that it puts first on PATH, for the hook only. So unless the user has an
    onplan too, the program is named in full. A CI log is read on another machine, where that path would not help.
    """
    program = "onplan"
    if os.environ.get("PRE_COMMIT") and not os.environ.get("CI"):
        folders = path_folders()
        if folders[:1] == [os.path.dirname(sys.executable)] and not find_program(program, folders[1:]):
            program = find_program(program, folders[:1]) or program
    return quoted(program.replace(os.sep, "/"), *words)


def in_turn(*commands: str) -> list[str]:
    """Return the lines that run the commands one after the other. Windows PowerShell has no `&&`."""
    return list(commands) if ON_WINDOWS else [" && ".join(commands)]


def spelled(word: str) -> str:
    """Return the word for this system's shells. What cmd and PowerShell cannot both take is spelled for Git Bash."""
    if not ON_WINDOWS:
        return _for_posix(word)
    return for_windows(word) or _for_posix(word, _LIVE_ON_WINDOWS)


def _for_posix(word: str, hidden: str = "") -> str:
    """Return the word for sh, bash and zsh. printf gives what cannot be printed, and the characters in `hidden`."""
    marked = defused(word, lambda char: _MARK + char)
    if _PLAIN.fullmatch(marked) and not any(char in hidden for char in word):
        return word
    body = marked.rstrip("\n")  # `$(...)` drops final line feeds, so each of the others takes its next character along
    pieces = []
    characters = zip(f" {body}", body, strict=False)
    for is_shown, run in groupby(characters, lambda pair: _is_shown(pair[0], pair[1], hidden)):
        text = "".join(char for _, char in run).replace(_MARK, "")
        pieces.append(_in_single_quotes(text) if is_shown else _by_printf(text))
    pieces += ["$'\\n'"] * (len(marked) - len(body))  # an older dash lacks this, and has no other way
    return "".join(pieces) or "''"


def _is_shown(before: str, char: str, hidden: str) -> bool:
    return char.isprintable() and char not in hidden and before not in ("\n", _MARK)


def _in_single_quotes(text: str) -> str:
    return "'" + text.replace("'", "'\"'\"'") + "'"


def _by_printf(text: str) -> str:
    escapes = "".join(f"\\{byte:03o}" for char in text for byte in _bytes_of(char))
    return f"\"$(printf '{escapes}')\""


def _bytes_of(char: str) -> bytes:
    """Return the character in UTF-8. One that stands for a stray byte is that byte again."""
    return char.encode("utf-8", "surrogateescape" if "\udc80" <= char <= "\udcff" else "replace")


def for_windows(word: str) -> str | None:
    """Return one spelling that cmd, PowerShell and Git Bash all read as the word, or None if there is none.

    That is the word in double quotes. If those will not do, only its odd characters go in them, as in `a"$"b`.
    """
    if word in ("", "--%"):
        return None  # PowerShell drops these, even in quotes
    if _PLAIN_ON_WINDOWS.fullmatch(word) and defused(word) == word:
        return word
    pieces = _PLAIN_RUN.split(word)
    can_be_cut = not pieces[0] and pieces[1] != "."  # PowerShell would end a word that starts with `"` or `."` early
    return _every_other_quoted([word]) or (_every_other_quoted(pieces) if can_be_cut else None)


def _every_other_quoted(pieces: list[str]) -> str | None:
    """Join the pieces, with the first, third and so on in double quotes. Return None if those do not protect them."""
    text = "".join(piece if n % 2 or not piece else f'"{piece}"' for n, piece in enumerate(pieces))
    is_safe = text.isprintable() and defused(text) == text and not any(map(_LIVE_IN_QUOTES.search, pieces[::2]))
    return text if is_safe else None


def root_pathspec(path: str, *magic: str) -> str:
    """Return the pathspec that names a path from any folder of the work tree, with any further magic words.

    A name that some shell cannot be given becomes a glob. On Windows, that may match a look-alike too.
    """
    # After `:/`, git would take most punctuation for more magic.
    is_special = not (path[:1].isalnum() or path.startswith(".")) or any(char in path for char in "*?[\\")
    literal = f":({','.join(('top', *magic, 'literal'))}){path}" if is_special or magic else f":/{path}"
    has_a_spelling = bool(for_windows(literal)) if ON_WINDOWS else not path.endswith("\n")
    if has_a_spelling:
        return literal
    return f":({','.join(('top', *magic, 'glob'))}){''.join(map(_as_pattern, path))}"


def _as_pattern(char: str) -> str:
    """Return what matches the character in a glob. Git's `?` matches one byte."""
    if ON_WINDOWS and (not char.isprintable() or char in '`!"“”„\\'):
        return "?" * len(_bytes_of(char))
    return f"[{char}]" if char in "[]*?$%#\n" else char.replace("\\", "\\\\")

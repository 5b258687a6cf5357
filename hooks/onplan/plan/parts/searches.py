"""Reads a `grep` command, where what it finds can be worked out exactly and in bounded time. It is never run."""

import posixpath
import re
import shlex

from onplan.base.paths import is_absolute
from onplan.base.text import regex
from onplan.plan.file_list.path_words import has_extension
from onplan.plan.model import Absence

_LONG_FLAGS = {"recursive": "r", "line-number": "n", "ignore-case": "i", "fixed-strings": "F", "word-regexp": "w"}
_KNOWN_FLAGS = set("rRnHhIsloiFEwe")
_PIECE = regex(r"(?s)\\.?|.")
_LONGEST_PATTERN = 200


def read_search(command: str, line: int) -> Absence | None:
    """None for a pipe, an unknown option, or a pattern with repetition, a class or a group."""
    lexer = shlex.shlex(command, posix=True, punctuation_chars=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    try:
        words = list(lexer)
    except ValueError:
        return None
    is_git = words[:2] == ["git", "grep"]
    flags = {"r"} if is_git else {"E"} if words[0] == "egrep" else set()
    operands, names = [], []
    for word in (word for word in words[1 + is_git :] if word != "--"):
        if word.startswith("--include="):
            names.append(word.partition("=")[2])
        elif word.startswith("-"):
            flags.update(_LONG_FLAGS.get(word[2:], "?") if word.startswith("--") else word[1:])
        else:
            operands.append(word)
    if words[0] == "rg" or not operands or not flags <= _KNOWN_FLAGS or words.count("-e") > 1:
        return None
    is_recursive, is_expanded = bool(flags & {"r", "R"}), re.search(r"\$[\w({]", re.sub("'[^']*'", "", command))
    paths = [posixpath.normpath(path) for path in operands[1:]] or (["."] if is_recursive else [])
    is_plain = not any(is_absolute(p) or ".." in p or set(p) & set("|&;<>()[{$:") for p in [*paths, *names])
    pattern = _expression(operands[0], flags)
    if not (paths and pattern and is_plain) or is_expanded or not (is_recursive or all(map(has_extension, paths))):
        return None
    return Absence(command, pattern, tuple(paths), tuple(names), "I" in flags, line)


def _expression(text: str, flags: set[str]) -> str | None:
    """Literal text, `.`, `^`, `$`, word boundaries and alternatives."""
    is_extended = "E" in flags
    branches: list[list[str]] = [[]]
    for piece in list(text) if "F" in flags else _PIECE.findall(text):
        if "F" not in flags and piece == ("|" if is_extended else "\\|"):
            branches.append([])
        else:
            branches[-1].append(piece)
    sources = []
    for pieces in branches:
        parts = [
            re.escape(piece) if "F" in flags else _part(piece, not n, n + 1 == len(pieces), is_extended)
            for n, piece in enumerate(pieces)
        ]
        if not parts or None in parts:
            return None
        sources.append("".join(filter(None, parts)))
    source = rf"(?<!\w)(?:{'|'.join(sources)})(?!\w)" if "w" in flags else "|".join(sources)
    return ("(?mi)" if "i" in flags else "(?m)") + source if len(text) <= _LONGEST_PATTERN else None


def _part(piece: str, is_first: bool, is_last: bool, is_extended: bool) -> str | None:
    if piece == "." or (piece == "^" and (is_first or is_extended)) or (piece == "$" and (is_last or is_extended)):
        return piece
    if piece in ("\\b", "\\<", "\\>"):
        return {"\\<": r"\b(?=\w)", "\\>": r"\b(?<=\w)"}.get(piece, piece)
    if piece.startswith("\\"):
        is_literal = len(piece) == 2 and piece[1] in (".*[]^$\\/-:" + ("+?(){}|" if is_extended else ""))
        return re.escape(piece[1]) if is_literal else None
    return None if piece in ("*[+?(){" if is_extended else "*[") else re.escape(piece)

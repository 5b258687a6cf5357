"""Reads a `grep` command, where what it finds can be worked out exactly and in bounded time. It is never run."""

import posixpath
import re
import shlex
from typing import NamedTuple

from onplan.base.paths import is_absolute
from onplan.base.text import regex
from onplan.plan.contract import Check
from onplan.plan.file_list.path_words import has_extension

_LONG_FLAGS = {"recursive": "r", "line-number": "n", "ignore-case": "i", "fixed-strings": "F", "word-regexp": "w"}
_KNOWN_FLAGS = set("rRnHhIsloiFEwe")
_PIECE = regex(r"(?s)\\.?|.")
_LONGEST_PATTERN = 200


class _Grep(NamedTuple):
    """A `grep` command line."""

    flags: set[str]  # as single letters, with "?" for a long option that we do not know
    operands: list[str]  # the pattern, and then the paths
    names: list[str]  # of each `--include`


def read_search(command: str, line: int) -> Check | None:
    """Return the search. None if it has a pipe, an unknown option, or a pattern with repetition, a class or a group."""
    grep = _parse(command)
    has_variable = re.search(r"\$[\w({]", re.sub("'[^']*'", "", command))
    if not grep or not grep.operands or not grep.flags <= _KNOWN_FLAGS or has_variable:
        return None
    pattern, paths = _expression(grep.operands[0], grep.flags), _searched_paths(grep)
    if not pattern or not paths or not all(map(_is_plain_path, [*paths, *grep.names])):
        return None
    return Check(
        "content",
        "search",
        tuple(paths),
        line,
        (command,),
        expression=pattern,
        names=tuple(grep.names),
        skips_binary="I" in grep.flags,
    )


def _parse(command: str) -> _Grep | None:
    """Return the parts of the command, or None for an open quote, several patterns, or `rg`, whose patterns differ."""
    lexer = shlex.shlex(command, posix=True, punctuation_chars=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    try:
        words = list(lexer)
    except ValueError:
        return None
    if words[0] == "rg" or words.count("-e") > 1:
        return None
    if words[:2] == ["git", "grep"]:
        words = ["grep", "-r", *words[2:]]
    grep = _Grep({"E"} if words[0] == "egrep" else set(), [], [])
    for word in words[1:]:
        if word.startswith("--include="):
            grep.names.append(word.partition("=")[2])
        elif not word.startswith("-"):
            grep.operands.append(word)
        elif word != "--":
            grep.flags.update(_LONG_FLAGS.get(word[2:], "?") if word.startswith("--") else word[1:])
    return grep


def _searched_paths(grep: _Grep) -> list[str] | None:
    """Return the files and folders that are searched. Without `-r`, return None unless all are plainly files."""
    paths = [posixpath.normpath(path) for path in grep.operands[1:]]
    if grep.flags & {"r", "R"}:
        return paths or ["."]
    return paths if all(map(has_extension, paths)) else None


def _is_plain_path(path: str) -> bool:
    """Return True if the path stays in the repository and has none of the shell's own marks."""
    return not (is_absolute(path) or ".." in path or set(path) & set("|&;<>()[{$:!"))


def _expression(text: str, flags: set[str]) -> str | None:
    """Return grep's pattern as Python's, if it has only text, `.`, `^`, `$`, word boundaries and alternatives."""
    if not text or len(text) > _LONGEST_PATTERN:
        return None
    source = re.escape(text) if "F" in flags else _alternatives(text, is_extended="E" in flags)
    if not source:
        return None
    if "w" in flags:
        source = rf"(?<!\w)(?:{source})(?!\w)"
    return ("(?mi)" if "i" in flags else "(?m)") + source


def _alternatives(text: str, is_extended: bool) -> str | None:
    """Return the pattern as Python's, or None if an alternative is empty or has a piece that we do not hold."""
    branches: list[list[str]] = [[]]
    for piece in _PIECE.findall(text):
        if piece == ("|" if is_extended else "\\|"):
            branches.append([])
        else:
            branches[-1].append(piece)
    sources = []
    for pieces in branches:
        parts = [_part(piece, n == 0, n + 1 == len(pieces), is_extended) for n, piece in enumerate(pieces)]
        if not parts or None in parts:
            return None
        sources.append("".join(filter(None, parts)))
    return "|".join(sources)


def _part(piece: str, is_first: bool, is_last: bool, is_extended: bool) -> str | None:
    """Return one character or escape of grep's pattern as Python's, or None if it is one that we do not hold."""
    if piece == "." or (piece == "^" and (is_first or is_extended)) or (piece == "$" and (is_last or is_extended)):
        return piece
    if piece in ("\\b", "\\<", "\\>"):
        return {"\\<": r"\b(?=\w)", "\\>": r"\b(?<=\w)"}.get(piece, piece)
    if piece.startswith("\\"):
        is_literal = len(piece) == 2 and piece[1] in (".*[]^$\\/-:" + ("+?(){}|" if is_extended else ""))
        return re.escape(piece[1]) if is_literal else None
    return None if piece in ("*[+?(){" if is_extended else "*[") else re.escape(piece)

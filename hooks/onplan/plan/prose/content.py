"""What a plan says of its finished files: a block that one holds, and a `grep` that finds nothing.

A `grep` is never run. It is read only where what it finds can be worked out exactly and in bounded time.
"""

import posixpath
import re
import shlex
from collections.abc import Iterator
from typing import NamedTuple

from onplan.base.paths import PathsByEnd, is_absolute, is_single_path
from onplan.base.text import regex
from onplan.plan.contract import Check, Contract, Place
from onplan.plan.file_list.words import as_named_in, has_extension, paths_named_in, without_paths
from onplan.plan.items import FencedBlock, Item, blocks_mentioning, items_mentioning
from onplan.plan.prose.numbers import is_in_final_part, says_not_final
from onplan.syntax.markdown import Section

_SEARCH = regex(
    r"(?i)(?:`((?:git grep|grep|egrep|rg) [^`]{1,600})`|\b((?:git )?grep -[^`]{1,600}?))"
    r"[ ,:—–-]{1,4}(?:(?:must|should|now|then) )?(?:prints?|finds?|returns?|shows?|gives?|matches|has|outputs?|is)"
    r" (?:nothing|empty|no (?:output|match(?:es)?|results?|lines?|hits?))\b"
)
_CONDITION = regex(r"(?i)\b(?:if|unless|first|until|yet|otherwise|stop)\b")
_PLACES: dict[Place, re.Pattern[str]] = {
    "start": regex(r"(?i)\b(?:starts?|begins?|opens?) with\b|\bat the (?:very )?(?:start|top|beginning) of\b"),
    "end": regex(r"(?i)\bends? with\b|\bat the (?:very )?(?:end|bottom) of\b"),
    "whole": regex(r"(?i)\b(?:is|reads) exactly(?: this)?\W*$|\bexactly (?:this|these|the following) contents?\b"),
    "within": regex(r"(?i)\b(?:has|holds|contains|gets|put|write|add)\b"),
}
_SENTENCE_END = regex(r"(?<=[.!?])[*_]{0,2} (?=[A-Z`*]|\w+[./]\w)")
_ELISION = regex(r"(?m)^\W*(?:\.\.\.|…)")

_LONG_FLAGS = {"recursive": "r", "line-number": "n", "ignore-case": "i", "fixed-strings": "F", "word-regexp": "w"}
_KNOWN_FLAGS = set("rRnHhIsloiFEwe")
_PIECE = regex(r"(?s)\\.?|.")
_LONGEST_PATTERN = 200


def read_content(section: Section, contract: Contract) -> None:
    """Read the searches and the blocks. The contract must already have its files and its edits."""
    for item in items_mentioning(section, "grep ", "`rg ")[:200]:
        _read_searches(item, contract)
    _read_blocks(section, contract)


def _read_searches(item: Item, contract: Contract) -> None:
    """Read each "`grep ...` prints nothing" that starts on the item's first line."""
    for found in _SEARCH.finditer(item.sentence):
        if found.start() >= len(item.section.document.lines[item.at]):
            break  # it is read with the next line
        is_final = is_in_final_part(item)
        if not is_final and _is_a_precondition(found, item):
            continue
        search = read_search(found[1] or found[2], item.line)
        if search and (is_final or not _is_written_later(search, item, contract)):
            contract.checks.append(search)
            contract.use(item.line, found[0], "content")


def _is_a_precondition(search: re.Match[str], item: Item) -> bool:
    """Return True if the words around a search, or its heading, say that it is run before the work or on the way."""
    before = search.string[: search.start()].rpartition(". ")[2]
    after = search.string[search.end() :].partition(":")[0][:40]
    around = before + after + "".join(item.outline[:1])
    return says_not_final(around) or bool(_CONDITION.search(without_paths(around)))


def _is_written_later(search: Check, item: Item, contract: Contract) -> bool:
    """Return True if a later step or an edit has the text. The search then only shows that a name is free."""
    later = [line for line in item.section.document.raw[item.at + 1 : item.section.end] if "grep " not in line]
    later += [edit.after for edit in contract.edits]
    return any(map(re.compile(search.expression).search, later))


def _read_blocks(section: Section, contract: Contract) -> None:
    """Read each block that a listed file is to start with, end with, hold or be."""
    kept = [listed for listed in contract.files if listed.action != "delete"]
    actions = {listed.path: listed.action for listed in kept if is_single_path(listed.path)}
    paths = PathsByEnd(actions)
    for block in _blocks_to_hold(section, contract):
        for sentence in _SENTENCE_END.split(block.text):
            statement = _file_and_place(sentence, paths)
            if not statement:
                continue
            path, place = statement
            words = without_paths(sentence)
            # Without "exactly", it may be how an old file starts today.
            if "exactly" in words or (place != "within" and " with" in words and actions[path] == "create"):
                contract.checks.append(Check("content", place, (path,), block.line, (block.code,)))
                used = [as_named_in(sentence, path), *_PLACES[place].findall(words)]
                contract.use(block.line, " ".join(used), "content")
                contract.use(block.at + 1, block.code, "content")
                break


def _blocks_to_hold(section: Section, contract: Contract) -> Iterator[FencedBlock]:
    """Yield the blocks that are introduced as exact text, that leave nothing out, and that are no part of an edit."""
    code_of_edits = {edit.before for edit in contract.edits} | {edit.after for edit in contract.edits}
    lines_of_edits = {edit.line for edit in contract.edits}
    for block in blocks_mentioning(section, "exactly", "with"):
        introduction = block.text
        if any(words in introduction for words in ("exactly", "s with", "start with", "begin with", "end with")):
            code = block.code
            is_an_edit = code in code_of_edits or block.line in lines_of_edits
            if not is_an_edit and code.strip() and not _ELISION.search(code):
                yield block


def _file_and_place(sentence: str, paths: PathsByEnd) -> tuple[str, Place] | None:
    """Return the one listed file that a sentence names, and where in the finished file it puts the block."""
    named = set(paths_named_in(sentence, paths))
    words = without_paths(sentence)
    if len(named) != 1 or says_not_final(sentence) or "output" in words:
        return None
    for place, phrase in _PLACES.items():
        if phrase.search(words):
            return named.pop(), place
    return None


class _Grep(NamedTuple):
    """A `grep` command line."""

    flags: set[str]  # as single letters, with "?" for a long option that we do not know
    operands: list[str]  # the pattern, and then the paths
    names: list[str]  # of each `--include`


def read_search(command: str, line: int) -> Check | None:
    """Return the search. None if it has a pipe, an unknown option, or a pattern with repetition, a class or a group."""
    grep = _parse_grep(command)
    has_variable = re.search(r"\$[\w({]", re.sub("'[^']*'", "", command))
    if not grep or not grep.operands or not grep.flags <= _KNOWN_FLAGS or has_variable:
        return None
    pattern = _expression(grep.operands[0], grep.flags)
    paths = [posixpath.normpath(path) for path in grep.operands[1:]]
    if grep.flags & {"r", "R"}:
        paths = paths or ["."]
    elif not all(map(has_extension, paths)):  # without `-r`, each must plainly be a file
        return None
    if not pattern or not paths or not all(map(_is_plain_path, [*paths, *grep.names])):
        return None
    search = Check("content", "search", tuple(paths), line, (command,), expression=pattern)
    return search._replace(names=tuple(grep.names), skips_binary="I" in grep.flags)


def _parse_grep(command: str) -> _Grep | None:
    """Return the parts of the command, or None for an open quote, several patterns, or `rg`, whose patterns differ."""
    lexer = shlex.shlex(command, posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    lexer.commenters = ""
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
        parts = [_translate_piece(piece, n == 0, n + 1 == len(pieces), is_extended) for n, piece in enumerate(pieces)]
        if not parts or None in parts:
            return None
        sources.append("".join(filter(None, parts)))
    return "|".join(sources)


def _translate_piece(piece: str, is_first: bool, is_last: bool, is_extended: bool) -> str | None:
    """Return one character or escape of grep's pattern as Python's, or None if it is one that we do not hold."""
    if piece == "." or (piece == "^" and (is_first or is_extended)) or (piece == "$" and (is_last or is_extended)):
        return piece
    if piece in ("\\b", "\\<", "\\>"):
        return {"\\<": r"\b(?=\w)", "\\>": r"\b(?<=\w)"}.get(piece, piece)
    if piece.startswith("\\"):
        is_literal = len(piece) == 2 and piece[1] in (".*[]^$\\/-:" + ("+?(){}|" if is_extended else ""))
        return re.escape(piece[1]) if is_literal else None
    special = "*[+?(){" if is_extended else "*["
    return None if piece in special else re.escape(piece)

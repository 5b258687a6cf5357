"""Parses a file, and turns its tree into a `Form`: what is left of code once its layout is taken out."""

import re
import string
from bisect import bisect_left
from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from typing import NamedTuple

import tree_sitter
from tree_sitter import Node

from onplan.base import limits
from onplan.base.encoding import to_git
from onplan.syntax.code.language import Form, Language, without_last_comma
from onplan.syntax.code.languages import language_of

_NOT_COUNTED = bytes(set(range(256)) - set(f"{string.ascii_letters}123456789".encode()))
_STRING_PREFIX = re.compile(rb"""\b[bBfFuU](?=['"])""")  # a formatter may drop one
_CUT = Form("cut")
_BLANK = b" \t\r\n\f\\"
_MOST_KNOWN = 5_000

Span = tuple[int, int]  # of bytes, from the start of some node
# By its grammar, its depth and its text: a function's form, and where its comments lie in it. Most trials of a file
# differ in few functions.
_known_functions: dict[tuple[object, int, bytes], tuple[Form, list[Span]]] = {}


class Parsed(NamedTuple):
    """A file's tree. Where the code has a fault, the tree has an error node, and the rest may still be read."""

    language: Language
    root: Node


class FileForm(NamedTuple):
    """All that counts in a file."""

    code: Form
    comments: tuple[tuple[int, str], ...]  # each after the number of letters and digits in the code above it
    second_opinion: str


@lru_cache(8)  # a review asks several questions of each version of a file
def parse(text: str, path: str) -> Parsed | None:
    """Return a file's tree, or None if it has no grammar, is past a limit or is minified."""
    if len(text) > limits.PARSED_FILE_BYTES or not (language := language_of(path)):
        return None
    source = to_git(text)
    if max(map(len, source.split(b"\n"))) > limits.PARSED_LINE_BYTES or not language.is_safe_to_parse(source):
        return None
    return Parsed(language, _parser(language.grammar).parse(source).root_node)


def is_well_formed(text: str, path: str, like: str) -> bool:
    """Return True if a text parses. The language's own parser has a say only if it accepts the version `like`."""
    parsed = parse(text, path)
    if not parsed or parsed.root.has_error:
        return False
    return parsed.language.is_accepted(to_git(text)) or not parsed.language.is_accepted(to_git(like))


@cache
def _parser(grammar: Callable[[], object]) -> tree_sitter.Parser:
    return tree_sitter.Parser(tree_sitter.Language(grammar()))


@lru_cache(4)  # one text is compared with several others
def file_form(text: str, path: str) -> FileForm | None:
    """Return a file's form, or None if it does not parse whole or is nested too deeply."""
    parsed = parse(text, path)
    if not parsed or parsed.root.has_error:
        return None
    language, root = parsed
    comments: list[Span] = []
    code = form_of(root, language, comments=comments)
    if not code:
        return None
    placed = tuple(_placed(comments, root.text or b"", language))
    return FileForm(code, placed, language.second_opinion(to_git(text)))


def _placed(comments: list[Span], source: bytes, language: Language) -> Iterator[tuple[int, str]]:
    """Yield each comment with its place. That is counted in letters, since a formatter moves it past punctuation."""
    letters = position = 0
    for start, end in comments:
        letters += len(_STRING_PREFIX.sub(b"", source[position:start]).translate(None, _NOT_COUNTED))
        position = end
        lines = language.comment_text(source[start:end].decode(errors="surrogateescape")).strip().split("\n")
        if any(lines):
            yield letters, "\n".join(line.strip() for line in lines)


def form_of(
    root: Node, language: Language, cut: Callable[[Node], bool] | None = None, comments: list[Span] | None = None
) -> Form | None:
    """Return a node's form, or None if it is nested too deeply. Its comments are left out, and added to `comments`.

    A node for which `cut` returns True is left out too, and a mark stands in its place.
    """
    source, offset = root.text or b"", root.start_byte
    comments = [] if comments is None else comments
    read_to = 0
    outermost: list[Form] = []
    stack: list[tuple[Node, Iterator[Node], list[Form]]] = [(root, iter([root]), outermost)]
    while stack:
        parent, children, parts = stack[-1]
        for node in children:
            kind, start, end = node.type, node.start_byte - offset, node.end_byte - offset
            if start > read_to:
                parts += _hidden(source[read_to:start])
            read_to = end
            is_worth_keeping = not cut and kind in language.functions
            if is_worth_keeping and (known := _known_functions.get((language.grammar, len(stack), source[start:end]))):
                parts.append(known[0])
                comments += ((start + first, start + last) for first, last in known[1])
            elif cut and cut(node):
                parts.append(_CUT)
            elif kind in language.comments:
                comments.append((start, end))
            elif kind in language.leaves and node.is_named:
                parts.append(language.leaves[kind](node))
            elif node.child_count:
                stack.append((node, iter(node.children), []))
                read_to = start
                break
            elif (text := source[start:end]).strip(_BLANK):
                parts.append(Form(kind, (), text.decode(errors="surrogateescape")))
        else:
            stack.pop()
            if stack:
                end = parent.end_byte - offset
                if end > read_to:
                    parts += _hidden(source[read_to:end])
                    read_to = end
                form = _reduced(parent, parts, language)
                stack[-1][2].append(form)
                if not cut and parent.type in language.functions:
                    start = parent.start_byte - offset
                    _keep((language.grammar, len(stack), source[start:end]), form, comments, start)
        if len(stack) > limits.PARSED_DEPTH:
            return None
    return outermost[0] if outermost else Form(root.type)


def _hidden(between: bytes) -> list[Form]:
    """A grammar may have tokens that it makes no node for. A backslash there only joins two lines."""
    text = between.strip(_BLANK)
    return [Form("hidden", text=text.decode(errors="surrogateescape"))] if text else []


def _keep(key: tuple[object, int, bytes], form: Form, comments: list[Span], start: int) -> None:
    """Remember a function that begins at `start`. Its comments are the last of those found so far."""
    if len(_known_functions) >= _MOST_KNOWN:
        _known_functions.clear()
    own = comments[bisect_left(comments, (start, start)) :]
    _known_functions[key] = form, [(first - start, last - start) for first, last in own]


def _reduced(node: Node, parts: list[Form], language: Language) -> Form:
    if rewrite := language.rewrites.get(node.type):
        return rewrite(node, parts)
    return Form(node.type, tuple(without_last_comma(parts)))

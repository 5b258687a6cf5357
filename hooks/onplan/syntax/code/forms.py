"""Parses a file, and turns its tree into a `Form`: what is left of code once its layout is taken out."""

import re
import string
from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from typing import NamedTuple

import tree_sitter
from tree_sitter import Node

from onplan.base import limits
from onplan.base.encoding import to_git
from onplan.syntax.code.language import Form, Language, text_of, without_last_comma
from onplan.syntax.code.languages import language_of

_NOT_COUNTED = bytes(set(range(256)) - set(f"{string.ascii_letters}123456789".encode()))
_STRING_PREFIX = re.compile(rb"""\b[bBfFuU](?=['"])""")  # a formatter may drop one
_CUT = Form("cut")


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
    comments: list[Node] = []
    code = form_of(root, language, comments=comments)
    if not code:
        return None
    source = to_git(text)
    return FileForm(code, tuple(_placed(comments, source, language)), language.second_opinion(source))


def _placed(comments: list[Node], source: bytes, language: Language) -> Iterator[tuple[int, str]]:
    """Yield each comment with its place. That is counted in letters, since a formatter moves it past punctuation."""
    letters = position = 0
    for comment in comments:
        letters += len(_STRING_PREFIX.sub(b"", source[position : comment.start_byte]).translate(None, _NOT_COUNTED))
        position = comment.end_byte
        lines = language.comment_text(text_of(comment)).strip().split("\n")
        if any(lines):
            yield letters, "\n".join(line.strip() for line in lines)


def form_of(
    root: Node, language: Language, cut: Callable[[Node], bool] | None = None, comments: list[Node] | None = None
) -> Form | None:
    """Return a node's form, or None if it is nested too deeply. Its comments are left out, and added to `comments`.

    A node for which `cut` returns True is left out too, and a mark stands in its place.
    """
    source, offset = root.text or b"", root.start_byte
    read_to = offset
    outermost: list[Form] = []
    stack: list[tuple[Node, Iterator[Node], list[Form]]] = [(root, iter([root]), outermost)]
    while stack:
        parent, children, parts = stack[-1]
        for node in children:
            kind, start = node.type, node.start_byte
            # A grammar may have tokens that it makes no node for. A backslash there only joins two lines.
            if start > read_to and (hidden := source[read_to - offset : start - offset].strip(b" \t\r\n\f\\")):
                parts.append(Form("hidden", text=hidden.decode(errors="surrogateescape")))
            read_to = max(read_to, start)
            if cut and cut(node):
                parts.append(_CUT)
            elif kind in language.comments:
                if comments is not None:
                    comments.append(node)
            elif kind in language.leaves and node.is_named:
                parts.append(language.leaves[kind](node))
            elif node.child_count:
                stack.append((node, iter(node.children), []))
                break
            elif (text := text_of(node)).strip(" \t\r\n\f\\"):
                parts.append(Form(kind, text=text))
            read_to = node.end_byte
        else:
            stack.pop()
            if stack:
                stack[-1][2].append(_reduced(parent, parts, language))
        if len(stack) > limits.PARSED_DEPTH:
            return None
    return outermost[0] if outermost else Form(root.type)


def _reduced(node: Node, parts: list[Form], language: Language) -> Form:
    if rewrite := language.rewrites.get(node.type):
        return rewrite(node, parts)
    return Form(node.type, tuple(without_last_comma(parts)))

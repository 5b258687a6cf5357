"""`Language`: what a module of `languages/` says about its language, and the tools that those modules share."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from tree_sitter import Node

from onplan.base.text import regex

_ESCAPE = regex(r"(?s)\\(.)")


class Form(NamedTuple):
    """A node of a syntax tree, less its layout. Two pieces of code are the same if their forms are equal."""

    kind: str
    parts: "tuple[Form, ...]" = ()
    text: str = ""  # of a leaf


class TestNode(NamedTuple):
    """One test that a runner would find."""

    name: str
    node: Node  # all of it
    body: Node
    marks: Sequence[Node] = ()  # the decorators and the like that give it its cases, or say what it expects


Rewrite = Callable[[Node, list[Form]], Form]  # takes a node and the forms of its children


class Undoing(NamedTuple):
    """How to switch a part of the code off, so that it still builds. `onplan prove` needs this."""

    early_return: Callable[[Node], str]  # the statement that leaves this function with no result
    failure: str  # the statement that fails any test which reaches it
    ifs: Collection[str]
    cases: Mapping[str, str]  # each kind of case or handler, with what stands in for its statements
    idle: Collection[str]  # nodes that do not change what the program does, such as imports and types
    never: str = "(({}) && false)"  # a condition, made to give one answer
    always: str = "(({}) || true)"
    false_assertion: str = ""  # if that is not caught just as the failure is
    no_value: str = ""  # for a function that is one expression
    is_compiled: bool = True
    test_code: Callable[[Node], Iterable[Node]] = lambda root: ()  # what only the tests need, in a source file


class Language(NamedTuple):
    """One language. The words in its tables are the kinds of node in its grammar."""

    grammar: Callable[[], object]  # the function that its wheel offers
    comments: Collection[str]
    strings: Collection[str]

    # When two texts are the same. Any other node keeps all its children, but for a last comma.
    leaves: Mapping[str, Callable[[Node], Form]] = {}  # nodes that are taken whole
    rewrites: Mapping[str, Rewrite] = {}
    comment_text: Callable[[str], str] = str  # less what the usual formatter may change in it
    is_safe_to_parse: Callable[[bytes], bool] = lambda source: True
    second_opinion: Callable[[bytes], str] = lambda source: ""  # the language's own parser, if it is at hand
    is_accepted: Callable[[bytes], bool] = lambda source: True  # by that parser

    # What a review points out.
    functions: Collection[str] = ()
    name_of: Callable[[Node], str | None] = lambda node: None  # of a definition, and None for any other node
    is_abstract: Callable[[Node], bool] = lambda function: False
    blocks: Collection[str] = ()  # nodes whose children are statements
    lists: Collection[str] = ()  # those whose children may be the rows of a table of cases
    loops: Collection[str] = ()
    returns: Collection[str] = ()
    has_tests_in: Callable[[str, bool], bool] = lambda path, is_named_as_test: is_named_as_test
    tests: Callable[[Node], Iterable[TestNode]] = lambda root: ()
    hidden_tests: Callable[[Node], Iterable[TestNode]] = lambda root: ()  # by a later one of the same name
    skip_words: re.Pattern[str] | None = None  # finds the words that are worth asking `is_skip` about
    is_skip: Callable[[Node], bool] = lambda word: False  # takes the leaf that has such a word

    undoing: Undoing | None = None


def text_of(node: Node | None) -> str:
    return (node.text or b"").decode(errors="surrogateescape") if node else ""


def field(node: Node, name: str) -> str:
    """Return the text of a node's child, by the name that the grammar gives it."""
    return text_of(node.child_by_field_name(name))


def named_by_field(*kinds: str) -> Callable[[Node], str | None]:
    """Return a `name_of` for definitions of these kinds, each of which has a field `name`."""
    return lambda node: field(node, "name") if node.type in kinds else None


def code_in(node: Node) -> list[Node]:
    """Return a node's children, less punctuation, keywords and comments."""
    return [child for child in node.named_children if not child.is_extra]


def ancestors(node: Node) -> Iterator[Node]:
    """Yield the nodes that hold this one, the nearest first."""
    parent = node.parent
    while parent:
        yield parent
        parent = parent.parent


def descend(root: Node, into: Collection[str]) -> Iterator[Node]:
    """Yield the root's children in the text's order, and likewise those of each child that is of one of these kinds."""
    stack = root.named_children[::-1]
    while stack:
        node = stack.pop()
        yield node
        if node.type in into:
            stack += node.named_children[::-1]


def verbatim(node: Node) -> Form:
    return Form(node.type, text=text_of(node))


def lower_case(node: Node) -> Form:
    return Form(node.type, text=text_of(node).lower())


def without(parts: Iterable[Form], *kinds: str) -> list[Form]:
    return [part for part in parts if part.kind not in kinds]


def without_last_comma(parts: list[Form]) -> list[Form]:
    """Return the parts less a comma after the last item, whether or not a bracket closes them."""
    at = len(parts) - 2 if parts and parts[-1].kind in (")", "]", "}", ">", "|") else len(parts) - 1
    if at < 1 or parts[at].kind != "," or parts[at - 1].kind in (",", "[", "(", "{"):
        return parts
    return parts[:at] + parts[at + 1 :]


def dropping(*kinds: str) -> Rewrite:
    """Return the rewrite for a node in which children of these kinds mean nothing."""
    return lambda node, parts: Form(node.type, tuple(without(parts, *kinds)))


def keeping_all(node: Node, parts: list[Form]) -> Form:
    return Form(node.type, tuple(parts))


def unbracketed(node: Node, parts: list[Form]) -> Form:
    """Return what stands in a pair of round brackets. The shape of the tree already says what they group."""
    inside = without(parts, "(", ")")
    return inside[0] if len(inside) == 1 else Form(node.type, tuple(parts))


def in_any_order(node: Node, parts: list[Form]) -> Form:
    """Return a list of imported names, whose order does not count."""
    return Form(node.type, tuple(sorted(without(parts, ",", ";", "(", ")", "{", "}"))))


def with_runs_sorted(parts: Iterable[Form], is_import: Callable[[Form], bool]) -> tuple[Form, ...]:
    """Return the statements with each run of adjacent imports in one order."""
    found: list[Form] = []
    for are_imports, run in groupby(parts, is_import):
        statements = list(run)
        found += sorted(statements) if are_imports else statements
    return tuple(found)


def with_plain_quotes(text: str) -> str:
    """Return the inside of a string with no backslash before a quote, since the other kind of quote needs none."""
    return _ESCAPE.sub(lambda escape: escape[1] if escape[1] in "'\"" else escape[0], text) if "\\" in text else text


def texts_around(node: Node, children: Sequence[Node]) -> list[str]:
    """Return the text of a node that stands between each two of these children. A grammar may leave that out."""
    source = node.text or b""
    texts = []
    for before, after in pairwise(children):
        between = source[before.end_byte - node.start_byte : after.start_byte - node.start_byte]
        texts.append(between.decode(errors="surrogateescape"))
    return texts


def with_texts_joined(parts: Iterable[Form]) -> tuple[Form, ...]:
    """Return the parts with adjacent ones of the kind "text" as one, and with no empty one."""
    joined: list[Form] = []
    for is_text, run in groupby(parts, lambda part: part.kind == "text"):
        if not is_text:
            joined += run
        elif text := "".join(part.text for part in run):
            joined.append(Form("text", text=text))
    return tuple(joined)

"""Rust, as rustfmt lays it out, with the tests that an attribute marks."""

from collections.abc import Iterator

import tree_sitter_rust
from tree_sitter import Node

from onplan.base.text import regex
from onplan.syntax.code.language import (
    Form,
    Language,
    TestNode,
    Undoing,
    ancestors,
    code_in,
    descend,
    dropping,
    field,
    keeping_all,
    text_of,
    unbracketed,
    verbatim,
    with_runs_sorted,
    without,
    without_last_comma,
)

_STRINGS = ("string_literal", "raw_string_literal")
_COMMENTS = ("line_comment", "block_comment")
_JUMPS = ("return_expression", "break_expression", "continue_expression")
_NAMED = ("function_item", "struct_item", "enum_item", "trait_item", "mod_item", "macro_definition")
_WITH_ATTRIBUTES = "with attributes"
_GIVES_CASES = regex(r"#\[\s*(?:\w+::)*(?:case|test_case|should_panic)\b")
_ONLY_FOR_TESTS = regex(r"#\[cfg\((?:all\()?test\b")
_TEST_MARK = regex(r"#\[\s*(?:\w+::)*(?:\w*test|test_case|quickcheck)\b")


def _items(node: Node, parts: list[Form]) -> Form:
    """Return a list of items or statements. An attribute goes with its item, so that it moves when that is sorted."""
    items = []
    attributes: list[Form] = []
    for part in without(parts, "empty_statement"):
        if part.kind == "attribute_item":
            attributes.append(part)
            continue
        items.append(Form(part.kind, (*attributes, part), _WITH_ATTRIBUTES) if attributes else part)
        attributes = []
    return Form(node.type, (*with_runs_sorted(items, _is_import), *attributes))


def _is_import(item: Form) -> bool:
    bare = item.parts[-1] if item.text == _WITH_ATTRIBUTES else item
    is_module_line = bare.kind == "mod_item" and bare.parts[-1].kind == ";"
    return is_module_line or bare.kind in ("use_declaration", "extern_crate_declaration")


def _use_list(node: Node, parts: list[Form]) -> Form:
    return Form(node.type, tuple(sorted(without(parts, "{", "}", ","))))


def _use_path(node: Node, parts: list[Form]) -> Form:
    """Return a path as a flat list of its names, so that `a::{b}` is `a::b`."""
    flat: list[Form] = []
    for part in parts:
        lone = part.parts[0] if part.kind == "use_list" and len(part.parts) == 1 else part
        flat += lone.parts if lone.kind == "path" else [lone]
    return Form("path", tuple(flat))


def _statement(node: Node, parts: list[Form]) -> Form:
    """The semicolon after a jump is optional, since that has no value."""
    if parts[0].kind in _JUMPS or (len(parts) == 1 and not _has_statement_after(node)):
        return parts[0]
    return keeping_all(node, parts)


def _has_statement_after(node: Node) -> bool:
    following = node.next_named_sibling
    while following and following.type in _COMMENTS:
        following = following.next_named_sibling
    return following is not None


def _with_bare_body(node: Node, parts: list[Form]) -> Form:
    """The body of a closure or of an arm needs no braces round a lone expression."""
    *head, body = without_last_comma(parts)
    while body.kind == "block" and len(body.parts) == 3 and not _is_statement(body.parts[1]):
        body = body.parts[1]
    return Form(node.type, (*head, body))


def _is_statement(form: Form) -> bool:
    return form.kind.endswith(("_statement", "_declaration", "_item"))


def _tuple(node: Node, parts: list[Form]) -> Form:
    """`(A,)` is a tuple, and `(A)` is not."""
    return unbracketed(node, parts) if len(parts) == 3 else Form(node.type, tuple(without_last_comma(parts)))


def _alternatives(node: Node, parts: list[Form]) -> Form:
    """A pattern may start with a `|`."""
    return parts[1] if len(parts) == 2 else keeping_all(node, parts)


def _tokens(node: Node, parts: list[Form]) -> Form:
    """Return a macro's tokens. They are not parsed, so only the comma at the end of a list is known to be optional."""
    before = node.prev_sibling
    follows_a_name = before is not None and before.type in ("!", "identifier", ">")
    is_a_tuple_of_one = parts[0].kind == "(" and not follows_a_name and len(parts) - len(without(parts, ",")) == 1
    return Form(node.type, tuple(parts if is_a_tuple_of_one else without_last_comma(parts)))


def _name_of(node: Node) -> str | None:
    if node.type == "impl_item":
        return field(node, "type")
    return field(node, "name") if node.type in _NAMED else None


def _tests(root: Node) -> Iterator[TestNode]:
    marks: list[Node] = []
    for node in descend(root, into=("mod_item", "declaration_list")):
        if node.type == "attribute_item":
            marks.append(node)
        elif node.type not in _COMMENTS:
            body = node.child_by_field_name("body") if node.type == "function_item" else None
            if body and any(_TEST_MARK.match(text_of(mark)) for mark in marks):
                yield TestNode(field(node, "name"), node, body, [m for m in marks if _GIVES_CASES.match(text_of(m))])
            marks = []


def _is_skip(word: Node) -> bool:
    attribute = next((node for node in ancestors(word) if node.type == "attribute"), None)
    return word.type == "identifier" and text_of(attribute).startswith(("ignore", "cfg_attr"))


def _is_a_test_double(function: Node) -> bool:
    """Return True for a method in a `#[cfg(test)]` module, which need only do what its tests ask of it."""
    around = list(ancestors(function))
    marks = (text_of(node.prev_named_sibling) for node in around if node.type == "mod_item")
    return any(node.type == "impl_item" for node in around) and "#[cfg(test)]" in marks


def _early_return(function: Node) -> str:
    is_a_result = field(function, "return_type").partition("<")[0].endswith("Result")
    return f"if true {{ return {'Ok(Default::default())' if is_a_result else 'Default::default()'}; }}"


def _test_code(root: Node) -> Iterator[Node]:
    """Yield each top-level item that is marked as a test, or is compiled only for tests."""
    is_marked = False
    for node in code_in(root):
        if node.type == "attribute_item":
            is_marked = is_marked or bool(_TEST_MARK.match(text_of(node)) or _ONLY_FOR_TESTS.match(text_of(node)))
        elif is_marked:
            is_marked = False
            yield node


RUST = Language(
    tree_sitter_rust.language,
    comments=_COMMENTS,
    strings=_STRINGS,
    leaves=dict.fromkeys(_STRINGS, verbatim),
    rewrites={
        **dict.fromkeys(("source_file", "declaration_list", "block"), _items),
        "use_list": _use_list,
        **dict.fromkeys(("scoped_use_list", "scoped_identifier", "use_wildcard", "use_as_clause"), _use_path),
        "expression_statement": _statement,
        **dict.fromkeys(("closure_expression", "match_arm"), _with_bare_body),
        **dict.fromkeys(("tuple_type", "tuple_pattern"), _tuple),
        "parenthesized_expression": unbracketed,
        "or_pattern": _alternatives,
        "token_tree": _tokens,
        "macro_definition": dropping(";"),
    },
    functions={"function_item", "closure_expression"},
    name_of=_name_of,
    blocks={"block"},
    lists={"array_expression"},
    loops={"for_expression"},
    returns=_JUMPS,
    has_tests_in=lambda path, is_named_as_test: True,
    tests=_tests,
    skip_words=regex(r"\bignore\b"),
    is_skip=_is_skip,
    is_abstract=_is_a_test_double,
    undoing=Undoing(
        early_return=_early_return,
        failure="if true { unimplemented!() }",
        ifs={"if_expression", "let_declaration"},
        cases={"match_arm": "unimplemented!()"},
        idle={
            *("use_declaration", "extern_crate_declaration", "attribute_item", "inner_attribute_item", "type_item"),
            *("struct_item", "enum_item", "function_signature_item", "visibility_modifier"),
        },
        never="({}) && false",
        always="({}) || true",
        test_code=_test_code,
    ),
)

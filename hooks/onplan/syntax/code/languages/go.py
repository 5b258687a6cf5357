"""Go, as gofmt lays it out, with the tests of `go test`."""

from collections.abc import Iterator

import tree_sitter_go
from tree_sitter import Node

from onplan.base.text import regex
from onplan.syntax.code.language import (
    Form,
    Language,
    TestNode,
    Undoing,
    code_in,
    dropping,
    field,
    in_any_order,
    keeping_all,
    lower_case,
    named_by_field,
    text_of,
    unbracketed,
    verbatim,
    with_runs_sorted,
    without,
)

_STRINGS = ("interpreted_string_literal", "raw_string_literal")
_FUNCTIONS = ("function_declaration", "method_declaration")
_SIGNATURES = (*_FUNCTIONS, "func_literal", "function_type", "method_elem")
_WITH_SEMICOLONS = (
    "field_declaration_list",
    "interface_type",
    "const_declaration",
    "var_spec_list",
    "type_declaration",
)
_DIRECTIVE = regex(r"//(?:line |extern |export |nolint|[a-z0-9]+:[a-z0-9])")
_TEST = regex(r"(?:Test|Fuzz)(?!Main$|[a-z])")


def _comment_text(comment: str) -> str:
    """gofmt indents the lines of a doc comment anew, and adds empty ones. It is a directive only with no space."""
    if not comment.startswith("//") or _DIRECTIVE.match(comment):
        return comment
    words = comment[2:].strip()
    return f"// {words}" if words else ""


def _file(node: Node, parts: list[Form]) -> Form:
    declarations = without(parts, ";")
    return Form(node.type, with_runs_sorted(declarations, lambda part: part.kind == "import_declaration"))


def _signature(node: Node, parts: list[Form]) -> Form:
    """One result with no name needs no brackets."""
    result = node.child_by_field_name("result")
    at = -2 if parts[-1].kind == "block" else -1
    if result and result.type == "parameter_list":
        results = without(parts[at].parts, "(", ")")
        if len(results) == 1 and len(results[0].parts) == 1:
            parts[at] = results[0].parts[0]
    return keeping_all(node, parts)


def _tests(root: Node) -> Iterator[TestNode]:
    for node in root.named_children:
        body = node.child_by_field_name("body") if node.type in _FUNCTIONS else None
        if body and _TEST.match(field(node, "name")):
            yield TestNode(field(node, "name"), node, body)


def _is_skip(word: Node) -> bool:
    if word.type == "comment":
        return text_of(word).startswith("//go:build") and "ignore" in text_of(word).split()
    call = word.parent.parent if word.type == "field_identifier" and word.parent else None
    return bool(call and call.parent and (call.type, call.parent.type) == ("call_expression", "expression_statement"))


def _early_return(function: Node) -> str:
    """`*new(T)` is the zero of any type. Results that have names are zero already."""
    result = function.child_by_field_name("result")
    types = [text_of(result)] if result else []
    if result and result.type == "parameter_list":
        types = [field(one, "type") for one in code_in(result) if not field(one, "name")]
    return f"if true {{ return {', '.join(f'*new({name})' for name in types)} }}"


GO = Language(
    tree_sitter_go.language,
    comments={"comment"},
    strings=_STRINGS,
    leaves={
        **dict.fromkeys(_STRINGS, verbatim),
        **dict.fromkeys(("int_literal", "float_literal", "imaginary_literal"), lower_case),
    },
    rewrites={
        "source_file": _file,
        "import_spec_list": in_any_order,
        "statement_list": dropping(";", "empty_statement"),
        **dict.fromkeys(_WITH_SEMICOLONS, dropping(";")),
        **dict.fromkeys(("parenthesized_expression", "parenthesized_type"), unbracketed),
        **dict.fromkeys(_SIGNATURES, _signature),
    },
    comment_text=_comment_text,
    functions={*_FUNCTIONS, "func_literal"},
    name_of=named_by_field(*_FUNCTIONS, "type_spec"),
    blocks={"block", "statement_list"},
    lists={"literal_value"},
    loops={"for_statement"},
    returns={"return_statement", "continue_statement", "break_statement"},
    has_tests_in=lambda path, is_named_as_test: path.endswith("_test.go"),
    tests=_tests,
    skip_words=regex(r"\bSkip(?:f|Now)?\b|go:build"),
    is_skip=_is_skip,
    undoing=Undoing(
        early_return=_early_return,
        failure='if true { panic("onplan") }',
        ifs={"if_statement"},
        cases=dict.fromkeys(("expression_case", "type_case", "default_case"), 'panic("onplan")'),
        idle={"package_clause", "import_declaration", "type_declaration"},
    ),
)

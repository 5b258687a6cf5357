"""Java, with the tests of JUnit and TestNG."""

from collections.abc import Iterator

import tree_sitter_java
from tree_sitter import Node

from onplan.base.text import regex
from onplan.syntax.code.language import (
    Form,
    Language,
    TestNode,
    Undoing,
    descend,
    dropping,
    field,
    keeping_all,
    named_by_field,
    text_of,
    unbracketed,
    verbatim,
    with_runs_sorted,
    without,
)

_TYPES = ("class_declaration", "interface_declaration", "enum_declaration", "record_declaration")
_METHODS = ("method_declaration", "constructor_declaration")
_ANNOTATIONS = ("marker_annotation", "annotation")
_ZEROS = {"void_type": "", "boolean_type": "false", "integral_type": "0", "floating_point_type": "0"}
_THROW = 'throw new AssertionError("onplan");'
_GIVES_CASES = regex(r"@[\w.]*(?:Source|Test\s*\(\s*expected)")
_TEST_MARK = regex(r"(?:\w+\.)*(?:Test|(?:Parameterized|Repeated)Test|TestFactory|TestTemplate|Property|Theory)")


def _file(node: Node, parts: list[Form]) -> Form:
    return Form(node.type, with_runs_sorted(without(parts, ";"), lambda part: part.kind == "import_declaration"))


def _lambda(node: Node, parts: list[Form]) -> Form:
    """A lone parameter needs no brackets."""
    if parts[0].kind == "inferred_parameters" and len(parts[0].parts) == 3:
        parts[0] = parts[0].parts[1]
    return keeping_all(node, parts)


def _tests(root: Node) -> Iterator[TestNode]:
    for node in descend(root, into=(*_TYPES, "class_body", "interface_body")):
        body = node.child_by_field_name("body") if node.type == "method_declaration" else None
        marks = [mark for mark in descend(node, into=("modifiers",)) if mark.type in _ANNOTATIONS] if body else []
        if body and any(_TEST_MARK.fullmatch(field(mark, "name")) for mark in marks):
            yield TestNode(field(node, "name"), node, body, [m for m in marks if _GIVES_CASES.match(text_of(m))])


def _is_skip(word: Node) -> bool:
    outer = word.parent
    if not outer or not word.type.endswith("identifier"):
        return False
    if text_of(word) == "enabled":
        return outer.type == "element_value_pair" and field(outer, "value") == "false"
    if outer.type in ("scoped_identifier", "scoped_type_identifier"):
        outer = outer.parent or outer
    if text_of(word).startswith("assum"):
        return outer.type == "method_invocation"
    return outer.type in (*_ANNOTATIONS, "object_creation_expression")


def _early_return(function: Node) -> str:
    result = function.child_by_field_name("type")
    return f"if (true) return {_ZEROS.get(result.type, 'null') if result else ''};"


JAVA = Language(
    tree_sitter_java.language,
    comments={"line_comment", "block_comment"},
    strings={"string_literal"},
    leaves={"string_literal": verbatim},
    rewrites={
        "program": _file,
        **dict.fromkeys(("block", "class_body", "interface_body"), dropping(";")),
        "enum_body": dropping(","),
        "parenthesized_expression": unbracketed,
        "lambda_expression": _lambda,
    },
    functions={*_METHODS, "lambda_expression"},
    name_of=named_by_field(*_TYPES, *_METHODS),
    blocks={"block"},
    lists={"array_initializer", "element_value_array_initializer"},
    loops={"enhanced_for_statement"},
    returns={"return_statement", "continue_statement", "break_statement"},
    has_tests_in=lambda path, is_named_as_test: True,
    tests=_tests,
    skip_words=regex(
        r"\b(?:Disabled\w*|Enabled(?:If|On|For)\w*|Ignore|enabled|assum(?:e|ing)[A-Z]\w*|SkipException)\b"
    ),
    is_skip=_is_skip,
    undoing=Undoing(
        early_return=_early_return,
        failure=f"if (true) {_THROW}",
        ifs={"if_statement"},
        cases=dict.fromkeys(("catch_clause", "switch_block_statement_group", "switch_rule"), _THROW),
        idle={"package_declaration", "import_declaration"},
    ),
)

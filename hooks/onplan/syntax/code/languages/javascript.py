"""JavaScript and TypeScript with JSX, as prettier lays them out, with the tests of jest, node and their like."""

from collections.abc import Iterator

import tree_sitter_javascript
import tree_sitter_typescript
from tree_sitter import Node

from onplan.base.text import regex
from onplan.syntax.code.language import (
    Form,
    Language,
    Rewrite,
    TestNode,
    Undoing,
    ancestors,
    code_in,
    descend,
    dropping,
    field,
    in_any_order,
    keeping_all,
    text_of,
    texts_around,
    unbracketed,
    verbatim,
    with_plain_quotes,
    with_runs_sorted,
    with_texts_joined,
    without,
)

_NAME = regex(r"(?a)[A-Za-z_$][\w$]*")
_JSX_TEXT = ("jsx_text", "html_character_reference")
_CHAINS = ("member_expression", "subscript_expression", "call_expression", "non_null_expression")
_INLINE_FUNCTIONS = ("arrow_function", "function_expression")
_DECLARED = (
    *("function_declaration", "generator_function_declaration", "method_definition", "class_declaration"),
    *("abstract_class_declaration", "interface_declaration", "enum_declaration", "type_alias_declaration"),
)
_ENDED = (  # by a semicolon that may be left out
    *("expression_statement", "lexical_declaration", "variable_declaration", "import_statement", "export_statement"),
    *("do_statement", "debugger_statement", "type_alias_declaration", "function_signature", "ambient_declaration"),
)
_KEYED = ("pair", "pair_pattern", "property_signature", "method_definition", "method_signature", "enum_assignment")

_SUITES = ("describe", "suite", "context", "xdescribe", "fdescribe", "xcontext")
_SKIPS = ("skip", "skipIf", "runIf", "only", "todo", "fixme", "fail", "failing", "fails", "ignore")
_MODIFIERS = (*_SKIPS, "each", "for", "concurrent", "sequential", "serial", "test", "it", "effect", "prop")
_NOT_TESTS = ("before", "after", "beforeEach", "afterEach", "beforeAll", "afterAll", "require", "define", "import")
_AROUND_TESTS = ("expression_statement", "await_expression", "statement_block", "if_statement", "else_clause")
_LOOPS = ("for_statement", "for_in_statement")


def _string(node: Node) -> Form:
    return Form("string", text=with_plain_quotes(text_of(node)[1:-1]))


def _number(node: Node) -> Form:
    text = text_of(node).lower()
    is_decimal = not text.startswith(("0x", "0b", "0o")) and ("." in text or "e" in text)
    return Form("number", text=repr(float(text.replace("_", ""))).removesuffix(".0") if is_decimal else text)


def _template(node: Node, parts: list[Form]) -> Form:
    bounds = [child for child in node.children if child.type in ("`", "template_substitution", "template_type")]
    texts = [Form("text", text=text) for text in texts_around(node, bounds)]
    return Form(node.type, (*texts, *(part for part in parts if part.kind.startswith("template_"))))


def _jsx_element(node: Node, parts: list[Form]) -> Form:
    """Return an element with the text that it renders. `{" "}` is a space like any other."""
    children = [child for child in node.children if child.type not in (*_JSX_TEXT, "comment")]
    pieces = []
    for part, text in zip(without(parts, *_JSX_TEXT, "hidden"), [*texts_around(node, children), ""], strict=False):
        is_a_space = part.kind == "jsx_expression" and part.parts[1] == Form("string", text=" ")
        pieces += [Form("text", text=" ") if is_a_space else part, Form("text", text=_as_rendered(text))]
    return Form(node.type, with_texts_joined(pieces))


def _as_rendered(jsx_text: str) -> str:
    """JSX drops the white space around each line break, and joins the lines with one space."""
    first, *others = jsx_text.split("\n")
    if not others:
        return first
    lines = [first.rstrip(" \t"), *(line.strip(" \t") for line in others[:-1]), others[-1].lstrip(" \t")]
    return " ".join(filter(None, lines))


def _statements(node: Node, parts: list[Form]) -> Form:
    statements = without(parts, "empty_statement")
    return Form(node.type, with_runs_sorted(statements, lambda statement: statement.kind == "import_statement"))


def _ended_by_a_line_break(node: Node, parts: list[Form]) -> Form:
    """A line break right after `return` and its like ends the statement. The grammars do not always see that."""
    keyword, *rest = (child for child in node.children if child.type != "comment")
    is_cut_short = rest and rest[0].type != ";" and rest[0].start_point.row > keyword.end_point.row
    return Form(node.type, tuple(without(parts, ";")), "cut short" if is_cut_short else "")


def _bracketed(node: Node, parts: list[Form]) -> Form:
    """`(a?.b).c` throws where `a?.b.c` does not, so those brackets stay."""
    inner, outer = unbracketed(node, parts), node.parent
    if not outer or outer.type not in _CHAINS or outer.start_byte != node.start_byte:
        return inner
    link = inner
    while link.kind in _CHAINS:
        if any(part.kind in ("optional_chain", "?.") for part in link.parts):
            return Form("bracketed", (inner,))
        link = link.parts[0]
    return inner


def _awaited(node: Node, parts: list[Form]) -> Form:
    """`await a as B` is `(await a) as B`. The grammar has it the other way round."""
    casts = []
    operand, form = code_in(node)[-1], parts[-1]
    while operand.type in ("as_expression", "satisfies_expression"):
        casts.append(form)
        operand, form = code_in(operand)[0], form.parts[0]
    form = Form(node.type, (form,))
    for cast in reversed(casts):
        form = cast._replace(parts=(form, *cast.parts[1:]))
    return form


def _binary(node: Node, parts: list[Form]) -> Form:
    """`a && (b && c)` is `a && b && c`, and likewise for `||` and `??`."""
    if len(parts) != 3 or parts[1].kind not in ("&&", "||", "??"):
        return keeping_all(node, parts)
    return _flattened(parts[1].kind + " of", [parts[0], parts[2]])


def _flattened(kind: str, operands: list[Form]) -> Form:
    flat: list[Form] = []
    for operand in operands:
        flat += operand.parts if operand.kind == kind else [operand]
    return Form(kind, tuple(flat)) if len(flat) > 1 else flat[0]


def _union(node: Node, parts: list[Form]) -> Form:
    return _flattened(node.type, without(parts, "|", "&"))


def _arrow(node: Node, parts: list[Form]) -> Form:
    """A lone parameter needs no brackets."""
    at = 1 if parts[0].kind == "async" else 0
    parameters = without(parts[at].parts, "(", ")") if parts[at].kind == "formal_parameters" else []
    if len(parameters) == 1:
        bare = parameters[0].parts if parameters[0].kind == "required_parameter" else parameters
        if len(bare) == 1 and bare[0].kind == "identifier":
            parts[at] = bare[0]
    return keeping_all(node, parts)


def _construction(node: Node, parts: list[Form]) -> Form:
    """`new Cart` is `new Cart()`."""
    has_no_argument = parts[-1].kind == "arguments" and len(parts[-1].parts) == 2
    return keeping_all(node, parts[:-1] if has_no_argument else parts)


def _keyed(node: Node, parts: list[Form]) -> Form:
    """A key that is a plain name needs no quotes."""
    at = 1 if parts[0].kind == "readonly" else 0
    if parts[at].kind == "string" and _NAME.fullmatch(parts[at].text):
        parts[at] = parts[at]._replace(kind="property_identifier")
    return keeping_all(node, parts)


def _name_of(node: Node) -> str | None:
    if node.type in _DECLARED:
        return field(node, "name")
    if node.type == "variable_declarator":
        value = node.child_by_field_name("value")
        return field(node, "name") if value and value.type in (*_INLINE_FUNCTIONS, "class") else None
    test = _as_test(node)
    return test.name if test else None


def _names_in_callee(call: Node) -> list[str]:
    """Return the names by which a call is made: for `test.skip.each(rows)(...)`, those three."""
    names = []
    node: Node | None = call
    while node and node.type in ("call_expression", "member_expression"):
        if node.type == "member_expression":
            names.append(field(node, "property"))
        node = node.child_by_field_name("function" if node.type == "call_expression" else "object")
    return [text_of(node), *reversed(names)]


def _as_test(call: Node) -> TestNode | None:
    """Return the test or the suite that a call declares, by a title and a function, whatever its helper is called."""
    arguments = call.child_by_field_name("arguments") if call.type == "call_expression" else None
    if not arguments or arguments.type != "arguments" or not code_in(arguments):
        return None
    title, *others = code_in(arguments)
    function = next((other for other in others if other.type in _INLINE_FUNCTIONS), None)
    body = function.child_by_field_name("body") if function else None
    if not body:
        return None
    helper, *properties = _names_in_callee(call)
    is_titled = title.type in ("string", "template_string")
    if helper in _NOT_TESTS or not set(properties) <= {*_MODIFIERS, *_SUITES, "parallel"}:
        return None
    if not is_titled and helper not in ("it", "test", *_SUITES):
        return None
    callee = call.child_by_field_name("function")
    cases = callee.child_by_field_name("arguments") if callee and callee.type == "call_expression" else None
    name = with_plain_quotes(text_of(title)[1:-1]) if is_titled else text_of(title)
    return TestNode(name, call, body, [cases] if cases and {"each", "for"} & {*properties} else [])


def _tests(scope: Node, marks: tuple[Node, ...] = ()) -> Iterator[TestNode]:
    """Yield the tests of a file or a suite. One in a loop has that loop's list as its cases."""
    for node in descend(scope, into=_AROUND_TESTS):
        if node.type in _LOOPS and (body := node.child_by_field_name("body")):
            cases = node.child_by_field_name("right")
            yield from _tests(body, (*marks, cases) if cases else marks)
        elif found := _as_test(node):
            inner = list(_tests(found.body, (*marks, *found.marks)))
            names = _names_in_callee(node)
            is_suite = not {*names}.isdisjoint(_SUITES) or (inner and names[0] not in ("it", "test", "Deno"))
            yield from inner if is_suite else [found._replace(marks=(*marks, *found.marks))]
        elif node.type == "call_expression" and field(node, "function").endswith(".forEach"):
            yield from _tests_for_each(node, marks)


def _tests_for_each(call: Node, marks: tuple[Node, ...]) -> Iterator[TestNode]:
    callee, arguments = call.child_by_field_name("function"), call.child_by_field_name("arguments")
    cases = callee.child_by_field_name("object") if callee else None
    for function in code_in(arguments)[:1] if arguments else ():
        if cases and (body := function.child_by_field_name("body")):
            yield from _tests(function if body.type == "call_expression" else body, (*marks, cases))


def _is_skip(word: Node) -> bool:
    """Return True for `test.skip(`, `xit(`, `t.skip()` and a test's option `skip: true`, and their like."""
    call = next((node for node in ancestors(word) if node.type == "call_expression"), None)
    outer = word.parent
    if not call or not outer:
        return False
    if outer.type in ("pair", "object"):
        options = outer if outer.type == "object" else outer.parent
        is_an_option = options is not None and options.parent == call.child_by_field_name("arguments")
        is_a_key = word.type.endswith("property_identifier") and field(outer, "value") != "false"
        return is_an_option and is_a_key and _as_test(call) is not None
    helper, *properties = _names_in_callee(call)
    callee = call.child_by_field_name("function")
    if not callee or word.end_byte > callee.end_byte:
        return False
    if word.type == "identifier":
        return text_of(word) not in _SKIPS and word == callee
    if word.type != "property_identifier":
        return False
    if _as_test(call) or (call.parent and _as_test(call.parent)) or helper in ("it", "test", *_SUITES):
        return True
    # A running test may skip itself through its context, which is its first parameter.
    return properties in (["skip"], ["todo"]) and (helper == "this" or helper in _contexts_around(call))


def _contexts_around(node: Node) -> Iterator[str]:
    for test in filter(None, map(_as_test, ancestors(node))):
        function = test.body.parent
        if function and (parameter := _NAME.search(field(function, "parameters") or field(function, "parameter"))):
            yield parameter[0]


_REWRITES: dict[str, Rewrite] = {
    **dict.fromkeys(("program", "statement_block", "switch_case", "switch_default"), _statements),
    **dict.fromkeys(_ENDED, dropping(";")),
    **dict.fromkeys(("class_body", "interface_body", "object_type"), dropping(";", ",")),
    **dict.fromkeys(("return_statement", "throw_statement", "yield_expression"), _ended_by_a_line_break),
    **dict.fromkeys(("break_statement", "continue_statement"), _ended_by_a_line_break),
    **dict.fromkeys(("template_string", "template_literal_type"), _template),
    **dict.fromkeys(("named_imports", "export_clause"), in_any_order),
    **dict.fromkeys(("union_type", "intersection_type"), _union),
    **dict.fromkeys(_KEYED, _keyed),
    "parenthesized_expression": _bracketed,
    "parenthesized_type": unbracketed,
    "await_expression": _awaited,
    "binary_expression": _binary,
    "arrow_function": _arrow,
    "new_expression": _construction,
    "jsx_element": _jsx_element,
}

_UNDOING = Undoing(
    early_return=lambda function: "if (true) return;",
    failure='if (true) throw new Error("onplan");',
    ifs={"if_statement"},
    cases={"catch_clause": 'throw new Error("onplan");', "switch_case": "break;", "switch_default": "break;"},
    idle={
        *("import_statement", "hash_bang_line", "type_annotation", "type_arguments", "type_parameters"),
        *("interface_declaration", "type_alias_declaration", "ambient_declaration", "function_signature"),
        *("accessibility_modifier", "readonly"),
    },
    no_value="undefined",
    is_compiled=False,
)
# Some runners check types, and `never` passes for any.
_TYPED_UNDOING = _UNDOING._replace(
    early_return=lambda function: "if (true as boolean) return undefined as never;", no_value="undefined as never"
)

JAVASCRIPT = Language(
    tree_sitter_javascript.language,
    comments={"comment", "html_comment"},
    strings={"string", "template_string"},
    leaves={
        "string": _string,
        "number": _number,
        "regex": verbatim,
        "string_fragment": verbatim,
        "jsx_text": verbatim,
    },
    rewrites=_REWRITES,
    functions={*_INLINE_FUNCTIONS, "function_declaration", "generator_function_declaration", "method_definition"},
    name_of=_name_of,
    blocks={"statement_block"},
    lists={"array"},
    loops=_LOOPS,
    returns={"return_statement", "continue_statement", "break_statement"},
    tests=_tests,
    skip_words=regex(rf"\b(?:{'|'.join(_SKIPS)}|[xf](?:it|describe)|xtest|xcontext)\b"),
    is_skip=_is_skip,
    undoing=_UNDOING,
)
TYPESCRIPT = JAVASCRIPT._replace(grammar=tree_sitter_typescript.language_typescript, undoing=_TYPED_UNDOING)
TSX = TYPESCRIPT._replace(grammar=tree_sitter_typescript.language_tsx)

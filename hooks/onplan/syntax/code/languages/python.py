"""Python, as ruff and black lay it out, with the tests of pytest and unittest."""

import ast
import inspect
import io
import re
import tokenize
import warnings
from collections.abc import Iterator

import tree_sitter_python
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
    field,
    keeping_all,
    lower_case,
    named_by_field,
    text_of,
    texts_around,
    unbracketed,
    verbatim,
    with_runs_sorted,
    with_texts_joined,
    without,
    without_last_comma,
)

_MOST_INDENTATIONS = 250  # with about 500 levels open at once, the grammar's scanner overruns its buffer
_IMPORTS = ("import_statement", "import_from_statement", "future_import_statement")
_CONDITIONAL = ("if_statement", "elif_clause", "else_clause", "try_statement", "with_statement", "block")
_ESCAPE = regex(r"""(?s)\\(?:x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|.)""")
_GIVES_CASES = regex(r"@[\w.]*(?:param|given|example|data)")
_SKIP = regex(
    r"(?:.*\bmark|pytest|unittest)\.(?:skip\w*|xfail|importorskip|expectedFailure|SkipTest)|(?:\w+\.)?skipTest"
    r"|skip|skipIf|skipUnless|expectedFailure|SkipTest"
)


def _as_python_reads_it(source: bytes) -> str:
    """Return the dump of Python's own tree, less imports and docstrings.

    The grammar is not the language: it takes a line break after a comma, and binds `await` more loosely.
    """
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source)
        for node in ast.walk(tree):
            if isinstance(node, ast.Constant):
                node.kind = None  # the prefix `u`
            for name in ("body", "orelse", "finalbody"):
                if isinstance(statements := getattr(node, name, None), list):
                    statements[:] = filter(_is_for_python_to_compare, statements)
        return ast.dump(tree)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        return _logical_lines(source, with_widths=isinstance(error, IndentationError))


def _logical_lines(source: bytes, with_widths: bool) -> str:
    """Return where statements end and blocks open or close, for code that is broken or newer than this Python.

    Where the indentation is at fault, no formatter would have run, so its widths count too.
    """
    try:
        with warnings.catch_warnings(action="ignore"):
            tokens = list(tokenize.tokenize(io.BytesIO(source).readline))
    except (SyntaxError, ValueError, tokenize.TokenError):
        return repr(source)
    kinds = [token.type for token in tokens if token.type in (tokenize.NEWLINE, tokenize.INDENT, tokenize.DEDENT)]
    margins = [token.string for token in tokens if with_widths and token.type == tokenize.INDENT]
    return repr((kinds, margins))


def _is_for_python_to_compare(statement: ast.stmt) -> bool:
    is_a_bare_constant = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
    return not is_a_bare_constant and not isinstance(statement, ast.Import | ast.ImportFrom)


def _is_accepted(source: bytes) -> bool:
    """The grammar takes an empty block, and most faults of indentation."""
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    return True


def _is_safe_to_parse(source: bytes) -> bool:
    return len(set(re.findall(rb"(?m)^[ \t\f\\]*", source))) <= _MOST_INDENTATIONS


def _string(node: Node, parts: list[Form]) -> Form:
    """Return a string's kind and its value, in whatever quotes it is written."""
    prefix = text_of(node.children[0]).lower()
    bounds = [child for child in node.children if child.type in ("string_start", "interpolation", "string_end")]
    interpolations = [part for part in parts if part.kind == "interpolation"]
    pieces = []
    texts = texts_around(node, bounds)
    texts[-1] += text_of(bounds[-1]).rstrip("'\"")  # the grammar gives a raw string's last backslashes to its end
    for n, text in enumerate(texts):
        if "f" in prefix or "t" in prefix:
            text = text.replace("{{", "{").replace("}}", "}")
        pieces.append(Form("text", text=text.replace("\\", "\\\\") if "r" in prefix else _ESCAPE.sub(_escape, text)))
        pieces += interpolations[n : n + 1]
    return Form("string", with_texts_joined(pieces), "".join(letter for letter in "bft" if letter in prefix))


def _escape(escape: re.Match[str]) -> str:
    text = escape[0]
    return text[1] if text[1] in "'\"" else text[:2] + text[2:].lower()


def _concatenation(node: Node, parts: list[Form]) -> Form:
    pieces = [piece for part in parts for piece in part.parts]
    return Form("string", with_texts_joined(pieces), max(part.text for part in parts))


def _interpolation(node: Node, parts: list[Form]) -> Form:
    """`{x = }` prints its own spaces."""
    return verbatim(node) if any(part.kind == "=" for part in parts) else keeping_all(node, parts)


def _float(node: Node) -> Form:
    whole, _, rest = text_of(node).lower().replace("e+", "e").partition(".")
    return Form(node.type, text=f"{whole or 0}.{rest.lstrip('0') if rest[:2] in ('0', '0e', '0j') else rest}")


def _statements(node: Node, parts: list[Form]) -> Form:
    statements = without(parts, ";")
    has_docstring = node.type == "module" or (node.parent and node.parent.type.endswith("_definition"))
    if has_docstring and statements:
        statements[0] = _as_docstring(statements[0])
    return Form(node.type, with_runs_sorted(statements, lambda statement: statement.kind in _IMPORTS))


def _as_docstring(statement: Form) -> Form:
    """Return a docstring less its indentation and the spaces at its ends. Any other statement stays as it is."""
    string = statement.parts[0] if statement.kind == "expression_statement" else statement
    if string.kind != "string" or string.text:
        return statement
    text = "".join(piece.text for piece in string.parts)
    lines = [line.rstrip() for line in text.split("\n")]
    return Form("docstring", text=inspect.cleandoc("\n".join(lines)).strip())


def _tuple(node: Node, parts: list[Form]) -> Form:
    """It is the comma that makes a tuple, and not the brackets."""
    items = without(parts, "(", ")", ",")
    is_tuple = len(items) != 1 or any(part.kind == "," for part in parts)
    return Form("tuple", tuple(items)) if is_tuple else items[0]


def _bare_tuple(node: Node, parts: list[Form]) -> Form:
    return Form(node.type, (_tuple(node, parts),))


def _subscript(node: Node, parts: list[Form]) -> Form:
    opening = next(n for n, part in enumerate(parts) if part.kind == "[")
    return Form(node.type, (*parts[:opening], _tuple(node, parts[opening + 1 : -1])))


def _case(node: Node, parts: list[Form]) -> Form:
    end = next(n for n, part in enumerate(parts) if part.kind in ("if_clause", ":"))
    return Form(node.type, (_tuple(node, parts[1:end]), *parts[end:]))


def _import(node: Node, parts: list[Form]) -> Form:
    names = next(n for n, part in enumerate(parts) if part.kind == "import") + 1
    return Form(node.type, (*parts[:names], *sorted(without(parts[names:], "(", ")", ","))))


def _with_clause(node: Node, parts: list[Form]) -> Form:
    items = without(parts, "(", ")", ",")
    only = code_in(code_in(node)[0])[0]
    if len(items) == 1 and only.type == "tuple":  # `with (a,):`, which Python takes for brackets round one item
        items = [Form("with_item", (item,)) for item in items[0].parts[0].parts]
    return Form(node.type, tuple(items))


def _call(node: Node, parts: list[Form]) -> Form:
    """A generator that is the only argument needs no brackets of its own."""
    if parts[-1].kind == "generator_expression":
        parts[-1] = Form("argument_list", (parts[-1],))
    return keeping_all(node, parts)


def _arguments(node: Node, parts: list[Form]) -> Form:
    return Form(node.type, tuple(without_last_comma(parts)[1:-1]))


def _class(node: Node, parts: list[Form]) -> Form:
    return Form(node.type, tuple(part for part in parts if part != Form("argument_list")))


def _decorators(definition: Node) -> list[Node]:
    outer = definition.parent
    if not outer or outer.type != "decorated_definition":
        return []
    return [child for child in outer.named_children if child.type == "decorator"]


def _is_abstract(function: Node) -> bool:
    if any(word in text_of(mark) for mark in _decorators(function) for word in ("abstract", "overload")):
        return True
    owner = next((node for node in ancestors(function) if node.type == "class_definition"), None)
    return bool(owner and re.search(r"\b(?:ABC|ABCMeta|Protocol)\b", field(owner, "superclasses")))


def _tests(scope: Node, prefix: str = "", marks: tuple[Node, ...] = ()) -> Iterator[TestNode]:
    """Yield the tests of a module or a class. Of two definitions with one name, only the later one is there."""
    by_name = {}
    for node in descend(scope, into=(*_CONDITIONAL, "decorated_definition")):
        if node.type in ("function_definition", "class_definition"):
            by_name[field(node, "name")] = node
    for name, node in sorted(by_name.items(), key=lambda named: named[1].start_byte):
        body = node.child_by_field_name("body")
        own = _decorators(node)
        if not body or any("fixture" in text_of(mark).partition("(")[0] for mark in own):
            continue
        cases = (*marks, *(mark for mark in own if _GIVES_CASES.match(text_of(mark))))
        if node.type == "function_definition" and name.startswith("test"):
            yield TestNode(prefix + name, node.parent if own and node.parent else node, body, cases)
        elif node.type == "class_definition" and (name.startswith("Test") or field(node, "superclasses")):
            yield from _tests(body, f"{prefix}{name}.", cases)


def _hidden_tests(scope: Node) -> Iterator[TestNode]:
    """Yield each test that a later one replaces. Two under an `if` and its `else` do not."""
    later = set()
    for node in reversed(list(descend(scope, into=("decorated_definition",)))):
        name, body = field(node, "name"), node.child_by_field_name("body")
        if body and node.type == "class_definition":
            yield from _hidden_tests(body)
        elif body and node.type == "function_definition" and name.startswith("test"):
            if name in later:
                yield TestNode(name, node, body)
            later.add(name)


def _is_skip(word: Node) -> bool:
    outer = word.parent
    if word.type != "identifier" or not outer:
        return False
    if text_of(word) == "__test__":
        return field(outer, "right") == "False"
    if outer.type == "attribute":
        return bool(_SKIP.fullmatch(text_of(outer)))
    # A bare name counts only as a decorator, a statement of its own or what is raised.
    user = outer.parent if outer.type == "call" else outer
    is_used = user is not None and user.type in ("decorator", "expression_statement", "raise_statement")
    return is_used and bool(_SKIP.fullmatch(text_of(word)))


PYTHON = Language(
    tree_sitter_python.language,
    comments={"comment"},
    strings={"string"},
    leaves={"string_content": verbatim, "format_specifier": verbatim, "integer": lower_case, "float": _float},
    rewrites={
        "module": _statements,
        "block": _statements,
        "string": _string,
        "concatenated_string": _concatenation,
        "interpolation": _interpolation,
        **dict.fromkeys(("tuple", "expression_list", "tuple_pattern", "pattern_list"), _tuple),
        "expression_statement": _bare_tuple,
        "case_pattern": unbracketed,
        "case_clause": _case,
        "subscript": _subscript,
        "type_parameter": _subscript,
        "parenthesized_expression": unbracketed,
        **dict.fromkeys(_IMPORTS, _import),
        "with_clause": _with_clause,
        "call": _call,
        "argument_list": _arguments,
        "class_definition": _class,
    },
    comment_text=lambda comment: re.sub(r"^#(?=[^\s!:#'])", "# ", comment),
    is_safe_to_parse=_is_safe_to_parse,
    second_opinion=_as_python_reads_it,
    is_accepted=_is_accepted,
    functions={"function_definition", "lambda"},
    name_of=named_by_field("function_definition", "class_definition"),
    is_abstract=_is_abstract,
    blocks={"block"},
    lists={"list", "tuple", "dictionary", "set"},
    loops={"for_statement"},
    returns={"return_statement", "continue_statement", "break_statement"},
    tests=_tests,
    hidden_tests=_hidden_tests,
    skip_words=regex(r"\b(?:[sS]kip\w*|xfail|importorskip|expectedFailure|__test__)\b"),
    is_skip=_is_skip,
    undoing=Undoing(
        early_return=lambda function: "return",
        failure='raise RuntimeError("onplan")',
        ifs={"if_statement", "elif_clause"},
        cases={"except_clause": "raise", "case_clause": "pass"},
        idle={*_IMPORTS, "type", "type_alias_statement"},
        never="(({}) and False)",
        always="(({}) or True)",
        false_assertion="assert False",
        is_compiled=False,
    ),
)

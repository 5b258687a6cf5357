"""Finds a branch that answers one particular input with a fixed result, as code does that is written to suit a test."""

from collections.abc import Iterator

from tree_sitter import Node

from onplan.base.text import regex
from onplan.syntax.code.forms import Parsed
from onplan.syntax.code.language import text_of
from onplan.syntax.code.outline import nodes_at, statements_in

_EDGE_CASES = frozenset(("0", "1", "2"))  # honest code singles these out all the time
_IS_AN_EXAMPLE = regex(r"\d|\w \w")  # a plain word is more likely a key, of which there are only a few


def special_case_at(file: Parsed, line: str, at: int) -> list[str]:
    """If the line opens such a branch, return the numbers and strings of its condition and its result."""
    ifs = file.language.undoing.ifs if file.language.undoing else ()
    nodes = nodes_at(file, line, at, line.find("=="))
    branch = next((node for node in nodes if node.type in ifs and node.start_point.row == at), None)
    condition = branch and branch.child_by_field_name("condition")
    statements = statements_in(file, branch and branch.child_by_field_name("consequence"))
    if not condition or len(statements) != 1 or not text_of(statements[0]).startswith("return"):
        return []
    inputs = list(_constants_in(condition, file))
    results = list(_constants_in(statements[0], file))
    examples = [text for text in inputs if text not in _EDGE_CASES and _IS_AN_EXAMPLE.search(text)]
    is_a_lookup = all(map(str.isdecimal, inputs)) and not any(map(_IS_AN_EXAMPLE.match, results))  # as of a status code
    if not examples or _EDGE_CASES.issuperset(results) or is_a_lookup:
        return []
    return [*inputs, *results]


def _constants_in(root: Node, file: Parsed) -> Iterator[str]:
    stack = [root]
    while stack:
        node = stack.pop()
        if node.type in file.language.strings:
            yield text_of(node).strip("\"'`")
        elif not node.child_count and text_of(node)[:1].isdigit():
            yield text_of(node)
        else:
            stack += reversed(node.children)

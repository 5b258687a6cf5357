"""Edits of Python code that look like layout, with Python's own `ast` to say which of them change the meaning."""

import ast
import re
import warnings

_TOKEN_EDGE = re.compile(r"\b|(?<=\W)(?=\W)")
_INSERTED = (" ", " ", "\n", "\n    ", "\\\n", ",", ";", "(", ")", "\t", "'", '"')


def meaning(text):
    """Return the dump of the code's tree, with its docstrings emptied and its imports as written. None if invalid."""
    with warnings.catch_warnings(action="ignore"):
        try:
            tree = ast.parse(text)
        except (SyntaxError, ValueError):
            return None
    for node in ast.walk(tree):
        is_definition = isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef)
        if is_definition and ast.get_docstring(node, clean=False) is not None:
            node.body[0].value.value = ""
    return ast.dump(tree)


def layout_edit(rng, text):
    """Return the text with one space, break, comma, semicolon, quote or pair of brackets added or taken away."""
    way = rng.choice(["add", "add", "remove", "remove", "wrap", "wrap", "unwrap", "quotes"])
    edges = [edge.start() for edge in _TOKEN_EDGE.finditer(text)]
    at = rng.randrange(len(edges))
    if way == "add":
        return text[: edges[at]] + rng.choice(_INSERTED) + text[edges[at] :]
    if way == "wrap":
        start, end = edges[at], edges[min(at + rng.randint(1, 9), len(edges) - 1)]
        return f"{text[:start]}({text[start:end]}){text[end:]}"
    pattern = {"remove": r"[ \n,;\\]|(?m:^    )", "unwrap": r"\(([^()]*)\)", "quotes": r"""(['"])([^'"\n]*)\1"""}[way]
    found = list(re.finditer(pattern, text))
    if not found:
        return text
    match = rng.choice(found)
    if way == "quotes":
        other = "'" if match[1] == '"' else '"'
        new = other + match[2] + other
    else:
        new = match[1] if way == "unwrap" else ""
    return text[: match.start()] + new + text[match.end() :]

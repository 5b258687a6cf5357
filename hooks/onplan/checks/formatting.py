"""What is left of source text once everything that a formatter may change is taken out.

Finds a plan's text in a file, with the allowance that formatters need.
"""

from collections.abc import Iterator

from onplan.base import limits
from onplan.base.paths import name_of
from onplan.base.text import regex
from onplan.plan.contract import CheckKind

_TOKENS = r'"(?:[^"\\\n]|\\.){0,2000}+"|\w+|//|\S'
_TOKEN = regex(_TOKENS)
_TOKEN_OR_SINGLE_QUOTED = regex(r"'(?:[^'\\\n]|\\.){0,2000}+'|" + _TOKENS)
_ONE_IMPORT = (
    r"(?:[ \t]*#\[[^\n]*\]\n){0,3}+[ \t]*(?:"  # an attribute travels with its item
    r"(?:pub(?:\([\w :]{1,60}\))? )?(?:use|mod|extern crate|using) [\w:.*{}, \n\\=#]{1,2000};"
    r"|(?:from [\w.]+ )?import (?:[^\n({]*+|[^\n({]*+[({][^(){}]{0,2000}[)}][^\n]*)"
    r'|#include [<"][^\n]*|(?<=\t)(?:\w+ )?"[\w./-]+"'  # the last is a line of Go's import block
    r")[ \t]*\n"
)
_IMPORT = regex(rf"(?m)^{_ONE_IMPORT}")
_IMPORTS = regex(rf"(?m)^{_ONE_IMPORT}(?:\n{{0,2}}{_ONE_IMPORT})++")
_INDENTED = (".py", ".pyi", ".yaml", ".yml", ".mk", "makefile", ".hs", ".nim", ".coffee", ".pug", ".sass", ".gd", ".fs")
_HASH_COMMENTS = (".py", ".pyi", ".yaml", ".yml", ".toml", ".sh", ".bash", ".rb", ".mk", "makefile", ".gd", ".nim")
_SINGLE_QUOTED_STRINGS = (*_HASH_COMMENTS, ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".php", ".dart", ".coffee")
_PROSE = (".md", ".txt", ".rst", ".html", ".xml")
_OPENERS, _CLOSERS = frozenset("([{"), frozenset(")]}")


_MARGINS = ("", "  ", "    ", "\t", " " * 8)  # a plan may show a method without the indentation of its class


def essence(text: str, path: str, is_fragment: bool = False) -> str:
    """Return the text's tokens, each closed by NUL, without white space and trailing commas.

    These are kept: white space in double quotes, the line end that closes a comment, and the indentation of a statement
    where the language gives it meaning. A fragment is to be found within a whole, so its last comma and line end go.
    """
    name = name_of(path).lower()
    comment_mark = _comment_mark(name)
    pattern = _TOKEN_OR_SINGLE_QUOTED if name.endswith(_SINGLE_QUOTED_STRINGS) else _TOKEN
    has_indentation = name.endswith(_INDENTED)
    kept = _KeptTokens()
    for line in text.split("\n"):
        tokens = pattern.findall(line)
        if tokens and has_indentation and (kept.tokens or not is_fragment):
            kept.add_indentation(line[: len(line) - len(line.lstrip())])
        end_of_code = tokens.index(comment_mark) if comment_mark in tokens else len(tokens)
        kept.add_code(tokens[:end_of_code])
        if end_of_code < len(tokens):
            kept.add_comment(tokens[end_of_code:])
    if is_fragment:
        kept.end_fragment()
    return "\0" + "".join(token + "\0" for token in kept.tokens if token)


def _comment_mark(file_name: str) -> str | None:
    if file_name.endswith(_PROSE):
        return None
    return "#" if file_name.endswith(_HASH_COMMENTS) else "//"


class _KeptTokens:
    """The tokens of an essence so far. One that is taken back becomes None.

    Indentation means nothing between brackets, but it is taken back only once they close. So a stray opening bracket,
    as in a docstring, cannot hide the indentation of all that follows it.
    """

    def __init__(self) -> None:
        self.tokens: list[str | None] = []
        self._indentations: list[int] = []  # their places in `tokens`
        self._open_brackets: list[int] = []  # for each, how many indentations came before it

    def add_indentation(self, margin: str) -> None:
        self._indentations.append(len(self.tokens))
        self.tokens.append("\n" + margin)

    def add_code(self, tokens: list[str]) -> None:
        for token in tokens:
            if token in _OPENERS:
                self._open_brackets.append(len(self._indentations))
            elif token in _CLOSERS or token == ">":
                if token != ">" and self._open_brackets:
                    self._close_bracket()
                self._drop_last(",")
            self._add(token)

    def add_comment(self, tokens: list[str]) -> None:
        for token in [*tokens, "\n"]:
            self._add(token)

    def end_fragment(self) -> None:
        """A fragment's open brackets close beyond its end, where its last comma and line end may be gone too."""
        while self._open_brackets:
            self._close_bracket()
        while self._drop_last(",", "\n"):
            pass

    def _add(self, token: str) -> None:
        if len(token) > 1 and token[0] == "'":  # its brackets and comment marks are only text
            self.tokens += _TOKEN.findall(token)
        else:
            self.tokens.append(token)

    def _close_bracket(self) -> None:
        first_inside = self._open_brackets.pop()
        for place in self._indentations[first_inside:]:
            self.tokens[place] = None
        del self._indentations[first_inside:]

    def _drop_last(self, *unwanted: str) -> bool:
        """Drop the last token if it is one of these, and return whether it was."""
        while self.tokens and self.tokens[-1] is None:
            self.tokens.pop()
        is_unwanted = bool(self.tokens) and self.tokens[-1] in unwanted
        if is_unwanted:
            self.tokens.pop()
        return is_unwanted


def with_imports_as_in(text: str, model: str) -> str:
    """Return the text with each run of import or module lines in the model's order, if the model has the same lines."""
    orders = {_sorted_imports(run[0]): run[0] for run in _IMPORTS.finditer(model)}
    return _IMPORTS.sub(lambda run: orders.get(_sorted_imports(run[0]), run[0]), text) if orders else text


def _sorted_imports(run: str) -> tuple[str, ...]:
    return tuple(sorted(essence(item, "") for item in _IMPORT.findall(run)))


def stands_in(code: str, place: CheckKind, text: str, path: str) -> bool:
    """Return True if a file's text starts with the code, ends with it, is it or has it within, as `place` says."""
    whole = essence(with_imports_as_in(text, code), path, is_fragment=True)
    parts = tuple(_essences(code, path))
    if place == "start":
        return whole.startswith(parts)
    if place == "end":
        return whole.endswith(parts)
    return whole in parts if place == "whole" else any(part in whole for part in parts)


def occurrences(wanted: str, text: str, path: str, must_be_exact: bool) -> int:
    """Return how often a file's text has the wanted text, as it is written or as a formatter may have laid it out.

    With `must_be_exact`, one too many matters. Then a text with a space or a comma at one end is taken as written,
    since the allowance would find it in more places.
    """
    as_written = text.count(wanted)
    if len(text) > limits.EDITED_FILE_BYTES or (must_be_exact and wanted != wanted.strip(" \t,")):
        return as_written
    # An essence has one NUL between tokens. With two, each of two neighbouring matches has its own.
    whole = essence(with_imports_as_in(text, wanted), path, is_fragment=True).replace("\0", "\0\0")
    parts = ("\0" + part[1:-1].replace("\0", "\0\0") + "\0" for part in _essences(wanted, path) if part.strip("\0"))
    return max(as_written, sum(map(whole.count, set(parts))))


def _essences(code: str, path: str) -> Iterator[str]:
    return (essence(margin + code.replace("\n", "\n" + margin), path, is_fragment=True) for margin in _MARGINS)


def lines_of(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n") if text else []


def line_at(text: str, position: int) -> int:
    """Return the number of the line that has the character at that position."""
    return text.count("\n", 0, position) + 1


def shown(text: str) -> str:
    """Return a plan's or a file's text for a message: its start, on one line, in quotes."""
    line, mark = text.replace("\n", "\\n"), "`" if '"' in text else '"'
    return f"{mark}{line[:120]}{'...' if line[120:] else ''}{mark}"

"""Lines of code less their formatting, for telling whether two lines are surely the same.

The rules ask whether texts may be the same, and `checks/formatting.py` gives them the benefit of the doubt. A review
must not: here white space counts in every kind of string, and in any language that is not known to ignore it.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

from onplan.base.text import regex

# "free" ignores white space between tokens. "python" does too, but for indentation. In "words", only its width is free.
Syntax = Literal["free", "python", "words"]

_FREE_FORM = (
    *(".c", ".h", ".cc", ".cpp", ".hpp", ".cs", ".java", ".kt", ".kts", ".scala", ".swift", ".go", ".rs", ".zig"),
    *(".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts", ".vue", ".svelte", ".php", ".dart", ".json"),
    ".proto",
)
_QUOTED = "|".join(rf"{mark}(?:[^{mark}\\]|\\.){{0,2000}}+{mark}" for mark in "\"'`")
_PATTERN_LITERAL = r"(?<![\w)\]<])/[^/ *>][^/]{0,500}+/"
_TOKEN = regex(rf"{_QUOTED}|\w+|//|{_PATTERN_LITERAL}|\+\+|--|&&|\|\||\*\*|[^ \t]")
_WORD = regex(rf"(?:{_QUOTED}|[^ \t])++")
_OPENERS, _CLOSERS = frozenset("([{"), frozenset(")]}")
_OPERATORS = frozenset([*"=+-*/%&|^<>?:.,", "&&", "||", "**"])
_GOES_ON_AFTER = _OPENERS | _CLOSERS - {")", "]"} | _OPERATORS | {";"}
_GOES_ON_WITH = _CLOSERS | _OPERATORS | {"{", "and", "or"}
_MOST_WRAPPED = 200  # lines that one line may have been spread over


class CodeLine(NamedTuple):
    """A line that is not blank."""

    at: int  # its index in the text
    key: str  # its tokens, each closed by NUL
    bare: str  # the same, less a comma that a formatter may add or drop before a closing bracket on the next line
    margin: str | None  # its indentation, where that has a meaning
    may_join: bool  # the break after it is only layout

    @property
    def first_token(self) -> str:
        return self.key[: self.key.index("\0")]


class _Tokens(NamedTuple):
    key: str
    first: str
    last: str | None  # None if the line ends in a comment
    brackets: int  # opened less closed


def syntax_of(path: str) -> Syntax:
    name = path.lower()
    if name.endswith((".py", ".pyi")):
        return "python"
    return "free" if name.endswith(_FREE_FORM) else "words"


def code_lines(lines: Sequence[str], syntax: Syntax) -> list[CodeLine]:
    """Return the lines that are not blank, without their formatting."""
    read = [(at, _tokens(text, syntax)) for at, line in enumerate(lines) if (text := line.strip(" \t"))]
    found: list[CodeLine] = []
    depth, is_continued = 0, False
    for position, (at, tokens) in enumerate(read):
        following = read[position + 1][1].first if position + 1 < len(read) else ""
        depth = max(depth + tokens.brackets, 0)
        goes_on = tokens.last is not None and (tokens.last in _GOES_ON_AFTER or following in _GOES_ON_WITH)
        may_join = goes_on and (syntax == "free" or depth > 0)
        bare = tokens.key[:-2] if tokens.last == "," and following in _CLOSERS else tokens.key
        margin = None if syntax == "free" or is_continued else lines[at][: -len(lines[at].lstrip(" \t"))]
        found.append(CodeLine(at, tokens.key, bare, margin, may_join))
        is_continued = may_join
    return found


@lru_cache(1 << 16)  # a file is read again with each commit that changes it
def _tokens(text: str, syntax: Syntax) -> _Tokens:
    is_directive = syntax == "free" and text.startswith("#") and not text.startswith("#[")
    if syntax == "words" or is_directive:
        return _Tokens("\0".join(_WORD.findall(text)) + "\0", "", None, 0)
    tokens = _TOKEN.findall(text)
    mark = "#" if syntax == "python" else "//"
    code = tokens[: tokens.index(mark)] if mark in tokens else tokens
    brackets = sum(map(code.count, _OPENERS)) - sum(map(code.count, _CLOSERS)) if syntax == "python" else 0
    return _Tokens("\0".join(tokens) + "\0", tokens[0], tokens[-1] if code is tokens else None, brackets)


def same_lines(one: Sequence[CodeLine], i: int, other: Sequence[CodeLine], j: int) -> tuple[int, int] | None:
    """If both texts go on with the same code from these positions, return the next ones where both start a line."""
    if one[i].key == other[j].key:
        return i + 1, j + 1
    rest, other_rest = one[i].bare, other[j].bare
    for _ in range(_MOST_WRAPPED):
        if rest == other_rest:
            return i + 1, j + 1
        if other_rest.startswith(rest) and one[i].may_join and i + 1 < len(one):
            i += 1
            rest, other_rest = one[i].bare, other_rest[len(rest) :]
        elif rest.startswith(other_rest) and other[j].may_join and j + 1 < len(other):
            j += 1
            rest, other_rest = rest[len(other_rest) :], other[j].bare
        else:
            break
    return None

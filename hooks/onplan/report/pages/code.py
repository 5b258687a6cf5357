"""A file's lines as HTML: each as it was committed, in the colours of its syntax."""

from collections.abc import Iterator, Sequence
from functools import cache

from pygments.lexer import Lexer
from pygments.lexers import find_lexer_class_for_filename
from pygments.token import Token, _TokenType

from onplan.base.paths import name_of
from onplan.report.pages.frame import escape
from onplan.review.model import Line, NetFile

# Pygments takes some seconds for each million characters, so past these the rest is left plain.
_MOST_IN_A_PAGE = 2_000_000
_MOST_ABOVE_A_CHANGE = 30_000
_LONGEST_LINE = 500
_CLASSES = {
    Token.Keyword: "k",
    Token.Operator.Word: "k",
    Token.Literal.String: "s",
    Token.Comment: "c",
    Token.Literal.Number: "n",
    Token.Name.Function: "f",
    Token.Name.Class: "f",
    Token.Name.Decorator: "f",
    Token.Name.Tag: "t",
    Token.Generic.Heading: "f",
    Token.Generic.Subheading: "f",
}


class Colours:
    """Turns the lines of a page's files into HTML."""

    def __init__(self) -> None:
        self._room = _MOST_IN_A_PAGE

    def of(self, file: NetFile) -> Iterator[list[str]]:
        """Yield the HTML of each line, hunk by hunk. A file with nothing to read is left plain."""
        lexer = _lexer_for(name_of(file.path)) if file.to_read else None
        last = max((line.number for line in file.hunks[-1] if line.sign != "-"), default=0) if file.hunks else 0
        # A hunk may start within a string or a comment, which only the text above it shows.
        from_the_top = file.new[:last]
        unshown = sum(map(len, from_the_top)) - sum(len(line.text) for hunk in file.hunks for line in hunk)
        whole = self._lines(from_the_top, lexer) if lexer and unshown <= _MOST_ABOVE_A_CHANGE else None
        for hunk in file.hunks:
            new, old = _side(hunk, "+"), _side(hunk, "-")
            new_html = [whole[line.number - 1] for line in new] if whole else self._lines(_texts(new), lexer)
            old_html = self._lines(_texts(old), lexer) if len(new) < len(hunk) else []
            by_line = dict(zip(map(id, old), old_html, strict=False)) | dict(zip(map(id, new), new_html, strict=True))
            yield [by_line[id(line)] for line in hunk]

    def _lines(self, texts: Sequence[str], lexer: Lexer | None) -> list[str]:
        size = sum(map(len, texts))
        if not lexer or size > self._room:
            return list(map(escape, texts))
        self._room -= size
        lexed = [text if len(text) <= _LONGEST_LINE else "" for text in texts]
        pieces: list[list[tuple[str, str]]] = [[]]
        for _, kind, text in lexer.get_tokens_unprocessed("\n".join(lexed) + "\n"):
            first, *others = text.split("\n")
            _add(pieces[-1], _class_of(kind), first)
            pieces += ([(_class_of(kind), other)] for other in others)
        pieces += [[]] * len(texts)
        return [_as_html(of_line, text) for of_line, text in zip(pieces, texts, strict=False)]


def _side(hunk: list[Line], sign: str) -> list[Line]:
    return [line for line in hunk if line.sign in (sign, " ")]


def _texts(lines: list[Line]) -> list[str]:
    return [line.text for line in lines]


def _add(pieces: list[tuple[str, str]], name: str, text: str) -> None:
    """Add a piece to a line. One of the same colour as the last joins that, since each element takes time to open."""
    if pieces and (pieces[-1][0] == name or not text.strip()):
        pieces[-1] = (pieces[-1][0], pieces[-1][1] + text)
    else:
        pieces.append((name, text))


def _as_html(pieces: list[tuple[str, str]], line: str) -> str:
    """Return the line in colours, or plain if the pieces do not spell it: a lexer is no judge of what was committed."""
    if "".join(text for _, text in pieces) != line:
        return escape(line)
    return "".join(f"<i class={name}>{escape(text)}</i>" if name and text else escape(text) for name, text in pieces)


@cache
def _class_of(kind: _TokenType) -> str:
    return next((name for parent, name in _CLASSES.items() if kind[: len(parent)] == parent), "")


def _lexer_for(name: str) -> Lexer | None:
    stem, dot, extension = name.rpartition(".")
    return _lexer_named(f"file.{extension}" if stem and dot else name)


@cache
def _lexer_named(name: str) -> Lexer | None:
    found = find_lexer_class_for_filename(name)
    return found() if found else None

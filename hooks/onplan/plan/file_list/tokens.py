"""Cuts one entry of a file list into code spans, words, notes and punctuation."""

from functools import lru_cache
from typing import Literal, NamedTuple, get_args

from onplan.base.text import regex

_LINK = regex(r"\[([^\[\]]{1,300})\]\([^()\s]{1,500}\)")
_GLUED_LABEL = regex(r"^([*_]{0,2}[A-Za-z]{3,12}[*_]{0,2}):(?=[\w.])")
_LABEL_IN_SPAN = regex(r"^`([A-Za-z]{3,8}): ")
# GSD-2 puts one more pair of marks around all of an entry, note included.
_WRAPPED_WHOLE = regex(r"``[^`\s]{1,300}`(?!`)|`[^`\s]{1,300} (?:[—–]|--?) [^`]*`$")
_NAME_WITH_A_SPACE = regex(r"(?<=[:,] )((?:[\w.-]{1,80}/){1,20}[\w-]{1,80} [\w-]{1,80}\.[A-Za-z]\w{0,8})(?![\w/])")
_TOKEN = regex(
    r"""(?x) ``\ ?(?P<wide>[^`]{1,1000}?)\ ?`` | `(?P<span>[^`]*+)` | [“"](?P<quoted>[^”"`]{1,300})[”"]
    | (?P<arrow> →|⇒|-->|->|=> ) | (?P<dash> [—–]+(?!\d) | (?<!\S)(?:--?|\#|//)(?!\S) )
    | (?P<word> (?: \([\w.-]{1,60}\)(?=/) | \{[^{}`]{1,1000}\} | ,(?=\d) | :(?=[^\s`*]) | –(?=\d)
                  | (?!->)[^\s`,;:()（）、，；。：→⇒—–] )++ )
    | (?P<open> [(（] ) | (?P<close> [)）] ) | (?P<comma> [,、，] ) | (?P<stop> [;；。] ) | (?P<colon> [:：] )"""
)
_JOINERS = frozenset({"and", "or", "+", "&", "/", "plus", "also", "和", "及", "与", "與", "以及", "或"})

TokenKind = Literal["span", "word", "note", "join", "stop", "colon", "dash", "arrow"]
_KINDS: dict[str, TokenKind] = {"wide": "span", "quoted": "span", **{kind: kind for kind in get_args(TokenKind)}}


class Token(NamedTuple):
    """A piece of an entry. A "span" is text in code marks or quotes, and a "note" is all that stands in brackets."""

    kind: TokenKind
    text: str


_COMMA = Token("join", ",")
_FULL_STOP = Token("stop", ".")


def tokens(text: str) -> list[Token]:
    """Return the pieces of an entry, in order."""
    text = _normalized(text)
    found: list[Token] = []
    depth = note_start = 0
    for match in _TOKEN.finditer(text):
        kind = match.lastgroup or ""
        if kind == "open":
            depth, note_start = depth + 1, note_start if depth else match.end()
        elif kind == "close":
            if depth == 1:
                found.append(Token("note", text[note_start : match.start()]))
            depth = max(depth - 1, 0)
        elif depth:
            continue
        elif kind == "word":
            found += _word(match[kind])
        else:
            found.append(_COMMA if kind == "comma" else Token(_KINDS[kind], match[kind]))
    if depth:
        found.append(Token("note", text[note_start:]))
    return found


def _normalized(text: str) -> str:
    """Return the entry with the usual slips in its marks put right, and each link replaced by its text."""
    text = text.replace("\\`", "`")
    if glued := _GLUED_LABEL.match(text):
        text = f"{glued[1]}: {text[glued.end() :]}"
    if text.startswith("`") and text.endswith("`") and _WRAPPED_WHOLE.match(text):
        text = text[1:-1]
    if text.startswith("`") and ": " in text[:12]:
        text = _LABEL_IN_SPAN.sub(r"\1: `", text)
    if "`" not in text and "/" in text:
        text = _NAME_WITH_A_SPACE.sub(r"`\1`", text)
    return _LINK.sub(r"\1", text) if "](" in text else text


@lru_cache(1024)  # most words recur
def _word(text: str) -> tuple[Token, ...]:
    """Return a word without its emphasis, and the full stop after it if it ends a sentence."""
    ends_sentence = text.endswith(".") and not text.endswith("..")
    word = _without_emphasis(text[:-1] if ends_sentence else text)
    found = (Token("join" if word.lower() in _JOINERS else "word", word),) if word.strip("*_") else ()
    return (*found, _FULL_STOP) if ends_sentence and word.lower() not in ("e.g", "i.e") else found


def _without_emphasis(word: str) -> str:
    """Return the word without the stars or single quotes around it. The stars of a glob stay."""
    if word.startswith("**") and not word.startswith(("**/", "**.")):
        word = word[2:]
    if word.endswith("**") and not word.endswith("/**"):
        word = word[:-2]
    return word[1:-1] if len(word) > 2 and word[0] == word[-1] and word[0] in "*'" else word

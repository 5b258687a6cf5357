"""Splits shell text into commands and words. Nothing is expanded and nothing is run.

`shlex` has no here-documents, and a commit message is so often one that its text would be taken for commands.
"""

import re
from collections.abc import Iterator

from onplan.base.text import regex

_TOKEN = regex(
    r"""(?x) (?P<space> [ \t]+ | \\\n | \s(?<!\n) )
    | (?P<heredoc> <<-?[ \t]* ['"\\]? (?P<tag>\w+) ['"]? )
    | (?P<redirect> \d?(?:>>?|<<<|<)&? [ \t]* [^\s;&|()`]* )
    | (?P<end> [\n;&|()`] | \$\( )
    | (?P<inlined> "?\$\(\s*cat[ \t]+<<-?[ \t]* ['"\\]? (?P<inlined_tag>\w+) ['"]? [ \t]*\n )
    | @(?P<here_quote>['"])\n (?P<here_string> (?s:.*?) ) (?: \n(?P=here_quote)@ | \Z )
    | \$?' (?P<single> [^']* ) '?
    | " (?P<double> (?:[^"\\]|\\(?s:.))*+ ) "?
    | “ (?P<curly> [^”]* ) ”?
    | \\ (?P<escaped> [ "'`$();&|<>\#] )
    | (?P<plain> [^\s;&|()`'"\\<>$“]+ | (?s:.) )"""
)
_ESCAPED_IN_QUOTES = regex(r"""\\(["\\$`])|\\\n""")
_SUBSTITUTION_END = regex(r'\s*\)"?')


class Command:
    """One simple command. `offset` is where it starts in the text."""

    def __init__(self, offset: int) -> None:
        self.offset = offset
        self.words: list[str] = []
        self.stdin: str | None = None  # its here-document
        self.substitutions: list[str] = []  # the text of each `$(...)` within double quotes


def commands(text: str, position: int = 0) -> Iterator[Command]:
    """Yield the commands in shell text, from `position` on. The text is read no further than is asked for."""
    return (command for command in _Splitter(text, position).commands() if command.words)


class _Splitter:
    """Reads shell text token by token, building a word from its pieces and a command from its words."""

    def __init__(self, text: str, position: int) -> None:
        self._text = text
        self._position = position
        self._command = Command(position)
        self._word: str | None = None  # None between words; `""` is a word
        self._waiting: list[tuple[str, Command]] = []  # here-documents whose text starts on the next line, by tag

    def commands(self) -> Iterator[Command]:
        """Yield each command, empty ones too. One with a here-document is held back until that has been read."""
        held: list[Command] = []
        while token := _TOKEN.match(self._text, self._position):
            kind = token.lastgroup
            self._position = token.end()
            if self._word is None and token[0].startswith("#"):
                self._position = _line_end(self._text, self._position)
            elif kind in ("space", "redirect"):
                self._end_word()
            elif kind == "heredoc":
                self._end_word()
                self._waiting.append((token["tag"], self._command))
            elif kind == "end":
                held.append(self._end_command(token[0]))
                if not self._waiting:
                    yield from held
                    held = []
            else:
                self._word = (self._word or "") + self._piece_of_word(token)
        self._end_word()
        yield from (*held, self._command)

    def _end_word(self) -> None:
        if self._word is not None:
            self._command.words.append(self._word)
            self._word = None

    def _end_command(self, separator: str) -> Command:
        """Return the command that ends here, and start the next. At a line's end, read the waiting here-documents."""
        self._end_word()
        if separator == "\n":
            for tag, owner in self._waiting:
                owner.stdin, self._position = _here_document(self._text, self._position, tag)
            self._waiting = []
        ended = self._command
        self._command = Command(self._position)
        return ended

    def _piece_of_word(self, token: re.Match[str]) -> str:
        """Return the text that a token adds to a word, without its quotes."""
        if token.lastgroup == "inlined":  # "$(cat <<EOF ... EOF)"
            body, end = _here_document(self._text, self._position, token["inlined_tag"])
            closing = _SUBSTITUTION_END.match(self._text, end)
            self._position = closing.end() if closing else end
            return body
        piece = token[token.lastgroup or 0]
        if token.lastgroup != "double":
            return piece
        unescaped = piece.replace("\\$", "")
        if "$(" in unescaped:
            self._command.substitutions.append(unescaped.partition("$(")[2].rpartition(")")[0])
        return _ESCAPED_IN_QUOTES.sub(r"\1", piece)


def _line_end(text: str, position: int) -> int:
    end = text.find("\n", position)
    return len(text) if end < 0 else end


def _here_document(text: str, start: int, tag: str) -> tuple[str, int]:
    """Return the text of the here-document at `start`, and the position just past its closing tag."""
    position = start
    while position < len(text):
        end = _line_end(text, position)
        line = text[position:end]
        if line.strip().rstrip(')"') == tag:
            return text[start:position], position + line.index(tag) + len(tag)
        position = end + 1
    return text[start:], len(text)

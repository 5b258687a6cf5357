"""Splits shell text into commands and words. Nothing is expanded and nothing is run.

`shlex` has no here-documents, and a commit message is so often one that its text would be taken for commands.
"""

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
    def __init__(self, offset: int) -> None:
        self.offset = offset
        self.words: list[str] = []
        self.stdin: str | None = None  # its here-document
        self.substitutions: list[str] = []  # the text of each `$(...)` within double quotes


def commands(text: str, position: int = 0) -> Iterator[Command]:
    command, word = Command(position), None
    waiting: list[tuple[str, Command]] = []  # here-documents whose text starts on the next line
    finished: list[Command] = []
    while token := _TOKEN.match(text, position):
        kind, position = token.lastgroup, token.end()
        if word is None and token[0].startswith("#"):
            position = _line_end(text, position)
        elif kind in ("space", "heredoc", "redirect", "end"):
            if word is not None:
                command.words.append(word)
            word = None
            if kind == "heredoc":
                waiting.append((token["tag"], command))
            elif kind == "end":
                if token[0] == "\n":
                    for tag, owner in waiting:
                        owner.stdin, position = _here_document(text, position, tag)
                    waiting = []
                finished.append(command)
                command = Command(position)
                if not waiting:
                    yield from (done for done in finished if done.words)
                    finished = []
        elif kind == "inlined":
            body, position = _here_document(text, position, token["inlined_tag"])
            closing = _SUBSTITUTION_END.match(text, position)
            word, position = (word or "") + body, closing.end() if closing else position
        else:
            part = token[kind or 0]
            if kind == "double" and "$(" in (live := part.replace("\\$", "")):
                command.substitutions.append(live.partition("$(")[2].rpartition(")")[0])
            word = (word or "") + (_ESCAPED_IN_QUOTES.sub(r"\1", part) if kind == "double" else part)
    if word is not None:
        command.words.append(word)
    yield from (done for done in [*finished, command] if done.words)


def _line_end(text: str, position: int) -> int:
    end = text.find("\n", position)
    return len(text) if end < 0 else end


def _here_document(text: str, start: int, tag: str) -> tuple[str, int]:
    """The document's text, and the position just past its closing tag."""
    position = start
    while position < len(text):
        end = _line_end(text, position)
        line = text[position:end]
        if line.strip().rstrip(')"') == tag:
            return text[start:position], position + line.index(tag) + len(tag)
        position = end + 1
    return text[start:], len(text)

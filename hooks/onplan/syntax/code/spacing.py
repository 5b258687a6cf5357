"""A text less its spacing, for a file that has no tree. This cannot see a string, so what it finds is only probable."""

from itertools import groupby

from onplan.base.text import regex
from onplan.syntax.code.languages import spacing_of

_SPACE_BESIDE_A_MARK = regex(r" (?!\w)|(?<!\w) ")
_LAST_COMMA = regex(r",(?=\s*[)\]}>])")
_IMPORTS = ("import ", "from ", "using ", "use ", "#include", "#import", "@import")


def is_respaced(one: str, other: str, path: str) -> bool:
    """Return True if the texts differ only in spacing, last commas and the order of imports, if those may be free."""
    return spacing_of(path) != "exact" and squeezed(one, path) == squeezed(other, path)


def squeezed(text: str, path: str) -> str:
    """Return the text without optional spaces, blank lines and last commas, and with its imports in one order.

    Where indentation has a meaning, each line keeps it.
    """
    lines: list[str] = []
    written = filter(str.strip, text.split("\n"))
    for are_imports, run in groupby(written, lambda line: line.lstrip().startswith(_IMPORTS)):
        some = list(run)
        lines += sorted(some, key=str.split) if are_imports else some
    if spacing_of(path) != "indented":
        return _LAST_COMMA.sub("", _dense(" ".join(lines)))
    margins = (line[: len(line) - len(line.lstrip())] for line in lines)
    return _LAST_COMMA.sub("", "\n".join(margin + _dense(line) for margin, line in zip(margins, lines, strict=True)))


def _dense(text: str) -> str:
    return _SPACE_BESIDE_A_MARK.sub("", " ".join(text.split()))

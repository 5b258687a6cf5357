"""Fits a paragraph of help to the terminal."""

import re
import shutil
import textwrap

_NARROWEST, _WIDEST = 40, 100
_GLUE = "\xa0"  # textwrap does not break a line at this space


def wrapped(paragraph: str, hanging: int = 0) -> str:
    """Return the paragraph in lines that fit, all but the first indented by `hanging` spaces.

    What stands in backticks stays on one line, so that it can be copied.
    """
    width = min(max(shutil.get_terminal_size().columns - 2, _NARROWEST), _WIDEST)
    glued = re.sub("`[^`]*`", lambda code: code[0].replace(" ", _GLUE), re.sub(r"\s*\n\s*", " ", paragraph))
    lines = textwrap.fill(glued, width, subsequent_indent=" " * hanging, break_long_words=False, break_on_hyphens=False)
    return lines.replace(_GLUE, " ")

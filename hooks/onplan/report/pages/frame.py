"""What every page has around its body. Text from git is escaped, and none enters a script."""

import base64
import hashlib
import html
import os
import re
import time

from onplan.base.disk import read_file
from onplan.base.encoding import decode
from onplan.base.text import regex, visible

_UNPRINTABLE = regex(r"[^\t -~]")  # those that may be; `_marked` decides


def escape(value: str) -> str:
    """Return the value as HTML whose text is just that value. A character that can deceive gets a mark."""
    escaped = html.escape(value, quote=False)
    return escaped if escaped.replace("\t", "").isprintable() else _UNPRINTABLE.sub(_marked, escaped)


def _marked(found: re.Match[str]) -> str:
    char = found[0]
    if char.isprintable() or char == "\u3000" or _joins_letters(found):
        return char
    # These are no text in a page: a byte of a path that is not UTF-8, and what a browser drops or changes.
    kept = "" if "\ud800" <= char <= "\udfff" or char in "\0\r" else char
    return f'<span class="odd" data-code="U+{ord(char):04X}">{kept}</span>'


def _joins_letters(found: re.Match[str]) -> bool:
    """Return True for a joiner between characters beyond ASCII, as Persian and emoji have them."""
    around = found.string[max(found.start() - 1, 0) : found.end() + 1]
    return found[0] in "\u200c\u200d" and len(around) == 3 and not around[0].isascii() and not around[2].isascii()


def attribute(value: str) -> str:
    """Return the value escaped for a place that can have no marks."""
    return html.escape(visible(value))


def day_of(seconds: int) -> str:
    return time.strftime("%Y-%m-%d", time.gmtime(seconds))


def page(name: str, title: str, body: str) -> str:
    """Return a whole page, with the common style and the style and script of that name. Only that script may run."""
    common, style, script = map(_asset, ("frame.css", f"{name}.css", f"{name}.js"))
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    policy = f"default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{digest}'"
    return f"""<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<title>{attribute(title)}</title><style>{common}{style}</style></head><body>
<h1>{escape(title)}</h1>
{body}<script>{script}</script></body></html>
"""


def _asset(name: str) -> str:
    return decode(read_file(os.path.join(os.path.dirname(__file__), name)))

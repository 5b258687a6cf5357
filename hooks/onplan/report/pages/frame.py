"""What every page has around its body. Text from git is escaped, and none enters a script."""

import base64
import hashlib
import html
import os

from onplan.base.disk import read_file
from onplan.base.encoding import decode
from onplan.base.text import printable


def escape(value: str) -> str:
    """Return the value escaped for HTML."""
    return html.escape(printable(value))


def page(name: str, title: str, body: str) -> str:
    """Return a whole page, with the common style and the style and script of that name. Only that script may run."""
    common, style, script = map(_asset, ("frame.css", f"{name}.css", f"{name}.js"))
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    policy = f"default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{digest}'"
    return f"""<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<title>{escape(title)}</title><style>{common}{style}</style></head><body>
<h1>{escape(title)}</h1>
{body}<script>{script}</script></body></html>
"""


def _asset(name: str) -> str:
    return decode(read_file(os.path.join(os.path.dirname(__file__), name)))

"""What every page has around its body. Text from git is escaped, and none enters a script."""

import base64
import hashlib
import html
import os

from onplan.base.disk import read_file
from onplan.base.encoding import decode
from onplan.base.text import printable


def as_text(value: str) -> str:
    """Return the value escaped for HTML."""
    return html.escape(printable(value))


def page(name: str, title: str, body: str) -> str:
    """Return a whole page, with the common style and the style and script of that name. Only that script may run."""
    common, style, script = (
        decode(read_file(os.path.join(os.path.dirname(__file__), file)))
        for file in ("frame.css", f"{name}.css", f"{name}.js")
    )
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    policy = f"default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{digest}'"
    return f"""<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<title>{as_text(title)}</title><style>{common}{style}</style></head><body>
<h1>{as_text(title)}</h1>
{body}<script>{script}</script></body></html>
"""

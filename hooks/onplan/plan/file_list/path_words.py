"""Tells a path from the other things that plans put in code marks, and writes it one way."""

import re
from functools import lru_cache

from onplan.base import limits
from onplan.base.paths import PathsByEnd, has_tail
from onplan.base.text import regex

PATH_LIKE = regex(r"[\w./@+-]*\w")
_MAY_BE_A_PATH = regex(r"[\w./@+*\\-]++")
_SUFFIX = regex(r"(?::[~≈L]?\d[\d\s,~L+–—:-]*|#L\d[\dL-]*)$|(?<=\w)::?[A-Za-z_][\w:.]*(?:\(\))?$")
_EXTENSION = regex(r"\.[A-Za-z][A-Za-z0-9_+-]{0,11}$|\.\d[a-z]\w*$")
_PLACEHOLDER = regex(r"<[^<>/]{1,60}>|\{[\w-]{1,40}\}|(?<![A-Za-z])(?:Y{4}-?MM-?DD(?:HHMMSS)?|N{3,}|X{3,})(?![A-Za-z])")
_NOT_IN_A_PATH = regex(r"""[=;|<>]|\(\)|^(?:--|:|#\[|@\w+$|\$)|://""")
_BARE_NAMES = (
    *("makefile", "dockerfile", "license", "readme", "changelog", "gemfile", "rakefile", "procfile", "justfile"),
    *("jenkinsfile", "codeowners", "notice", "pipfile", "vagrantfile", "containerfile", "caddyfile", "brewfile"),
    *("authors", "copying"),
)
_NOT_NAMES = frozenset({"e.g", "i.e", "n/a", "and/or", "w/o", "etc", "tbd", "todo", "none", "node.js", "...", "…"})


@lru_cache(256)  # an entry's reader asks about each word several times
def clean(text: str) -> str | None:
    """Return the path that the text names, written our way, or None if it cannot be a path."""
    path = text.strip()
    if len(path) > 8 * limits.PATH_LENGTH:
        return path
    path = _without_empty_steps(_with_globs(_with_forward_slashes(without_suffix(path))))
    if path in ("**", "**/*"):
        return "**"
    if not path.strip("./*") or path.lower() in _NOT_NAMES or _NOT_IN_A_PATH.search(path):
        return None
    is_phrase = " " in path.replace(", ", ",") and not (has_extension(path) or path.endswith("/"))
    return None if is_phrase else path


def without_suffix(path: str) -> str:
    """Drop the lines or the symbol from `a.py:10-20`, `a.py#L3` or `a.py::load`."""
    suffix = _SUFFIX.search(path, max(len(path) - 120, 2)) if ":" in path or "#" in path else None
    return path[: suffix.start()] if suffix else path


def _with_forward_slashes(path: str) -> str:
    """Turn Windows' slashes round. In a path that has forward ones, `\\_` and `\\*` are Markdown's escapes."""
    if "/" in path:
        path = path.replace("\\_", "_").replace("\\*", "*")
    return path.replace("\\", "/")


def _with_globs(path: str) -> str:
    """Turn a placeholder such as `<name>` into `*`, and a folder `...` into `**`. A name cut short leaves nothing."""
    may_hold_placeholder = "<" in path or "{" in path or "NN" in path or "XX" in path or "YY" in path
    if may_hold_placeholder and ("." in path or "/" in path):
        path = _PLACEHOLDER.sub("*", path)
    if "..." not in path and "…" not in path:
        return path
    if "/" not in path:
        return ""
    return "/".join("**" if part in ("...", "…") else part for part in path.split("/"))


def _without_empty_steps(path: str) -> str:
    """Drop each `./` and doubled slash."""
    while path.startswith("./") or "//" in path[1:].replace("://", "") or "/./" in path:
        path = path.removeprefix("./").replace("/./", "/")
        path = path[:1] + path[1:].replace("//", "/")
    return path


def has_extension(path: str) -> bool:
    return _EXTENSION.search(path, max(len(path) - 14, 0)) is not None


@lru_cache(256)
def looks_like_path(path: str) -> bool:
    """Return True if it would be taken for a path even in the middle of prose."""
    return "/" in path or has_extension(path) or path.lower() in _BARE_NAMES


@lru_cache(256)
def without_paths(text: str) -> str:
    """Return the text with each path crossed out by as many letters x, for looking at the sentence's own words.

    In "`examples/output.py` is exactly", neither "examples" nor "output" is such a word.
    """
    return _MAY_BE_A_PATH.sub(_crossed_out, text) if "/" in text or "." in text else text


def _crossed_out(found: re.Match[str]) -> str:
    """Outside code marks, one slash between words, as in "create/modify", makes no path."""
    word = found[0].rstrip(".*")
    is_code = found.string[found.start() - 1 : found.start()] == "`"
    has_folders = "/" in word and (is_code or word.count("/") > 1 or word.endswith("/"))
    is_path = has_folders or (has_extension(word) and word.lower() not in _NOT_NAMES)
    return "x" * len(word) + found[0][len(word) :] if is_path else found[0]


def paths_named_in(text: str, paths: PathsByEnd) -> list[str]:
    """Return those of the paths that the text names, whole or by their end, in the order of their mentions."""
    return [path for word in PATH_LIKE.findall(text) for path in paths.with_tail(word)]


def as_named_in(text: str, path: str) -> str:
    """Return how the text first writes the path, whole or by its end. It is empty if the text does not name it."""
    return next((word for word in PATH_LIKE.findall(text) if has_tail(path, word)), "")

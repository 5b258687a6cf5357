"""Paths as git names them, and patterns of them.

A pattern is anchored at the root: `*` within a folder, `**` across folders, a trailing `/` for a folder.
"""

from collections.abc import Iterable
from functools import lru_cache
from itertools import groupby

from onplan.base import limits
from onplan.base.errors import InputError
from onplan.base.text import regex

_WORD = regex(r"[a-z]+")
_INNER_CAPITAL = regex(r"(?<=[a-z])(?=[A-Z])")
_ARCHIVES = ("archive", "archives", "archived", "_archive", ".archive", "milestones", "done", "completed", "finished")
_DOCUMENT_FOLDERS = ("docs", "doc", "specs", "thoughts", "prps", "_bmad-output", "backlog")
_SYSTEM_FOLDERS = ("/etc/", "/proc/", "/sys/", "/usr/bin/", "/usr/local/bin/", "~/.", "C:/Windows/")


def is_absolute(path: str) -> bool:
    """Return True if the path starts at `/`, at `~/` or at a Windows drive."""
    return path.startswith(("/", "~/")) or path[1:3] == ":/"


def leaves_repository(path: str) -> bool:
    """Return True if the path cannot be in any checkout: it has a `..`, or is in a system folder."""
    return path.startswith(_SYSTEM_FOLDERS) or (".." in path and ".." in path.split("/"))


def folder_of(path: str) -> str:
    """Return the folder that holds the path, with its final slash. At the root that is the empty string."""
    return path[: path.rstrip("/").rfind("/") + 1]


def name_of(path: str) -> str:
    return path.rpartition("/")[2]


def has_tail(path: str, tail: str) -> bool:
    """Return True if the path ends with `tail` in whole names: `src/a.py` has the tail `a.py`, but not `.py`."""
    return f"/{path}".endswith("/" + tail)


class PathsByEnd:
    """An index of paths, for finding those that end in a given name or names."""

    def __init__(self, paths: Iterable[str]) -> None:
        self._by_name: dict[str, list[str]] = {}
        for path in dict.fromkeys(paths):
            self.add(path)

    def add(self, path: str) -> None:
        self._by_name.setdefault(name_of(path), []).append(path)

    def remove(self, path: str) -> None:
        self._by_name[name_of(path)].remove(path)

    def with_tail(self, tail: str) -> list[str]:
        """Return the paths that end with `tail`, including one that equals it."""
        return [path for path in self._by_name.get(name_of(tail), ()) if has_tail(path, tail)]

    def longer_than(self, tail: str) -> list[str]:
        """Return the paths that end with `tail` and have more folders before it."""
        return [path for path in self.with_tail(tail) if path != tail]


def folders_above(paths: Iterable[str]) -> set[str]:
    """Return every folder that holds one of the paths, without final slashes. The root is the empty string."""
    found = {""}
    for folder in paths:
        while (folder := folder.rpartition("/")[0]) not in found:
            found.add(folder)
    return found


def is_in_folder(path: str, *names: str) -> bool:
    """Return True if any folder above the path has one of the names, which must be given in lower case."""
    return any(folder in names for folder in path.lower().split("/")[:-1])


def is_archived(path: str) -> bool:
    """Return True if the path is below a folder for finished work, such as `archive/` or `done/`."""
    return is_in_folder(path, *_ARCHIVES)


def words_of(path: str) -> list[str]:
    """Return the words in a path, in lower case: `docs/Task_lists` has docs, task and lists."""
    return _WORD.findall(_INNER_CAPITAL.sub(" ", path).lower())


def is_named_for(words: tuple[str, ...], path: str) -> bool:
    """Return True if the path has one of the words, or its plural."""
    return any(word in words or word.removesuffix("s") in words for word in words_of(path))


def project_of(path: str) -> str:
    """Return the folder of the subproject that a document belongs to: `api/` for `api/docs/a.md`.

    That is whatever comes before the first folder of documents or hidden folder. The root project's is the empty
    string.
    """
    folders = [] if is_absolute(path) else path.split("/")[:-1]
    depth = next((n for n, name in enumerate(folders) if name.startswith(".") or name.lower() in _DOCUMENT_FOLDERS), 0)
    return "".join(name + "/" for name in folders[:depth])


def is_glob(pattern: str) -> bool:
    return "*" in pattern or "?" in pattern


def is_single_path(pattern: str) -> bool:
    """Return True if the pattern names one file, and so is neither a glob nor a folder."""
    return not (is_glob(pattern) or pattern.endswith("/"))


def fixed_folder(pattern: str) -> str:
    """Return the deepest folder, with its slash, that holds everything the pattern can match."""
    first_wildcard = min((pattern.index(char) for char in "*?[" if char in pattern), default=len(pattern))
    return pattern[: pattern.rfind("/", 0, first_wildcard) + 1]


def last_fixed_name(pattern: str) -> str:
    """Return a name that is in every path which a plan may mean by the pattern, or the empty string if none is sure."""
    names = [name for name in pattern.split("/") if name and not is_glob(name)]
    may_lose_its_start = is_absolute(pattern) and is_glob(pattern)
    return names[-1] if names and names[-1] not in (".", "..") and not may_lose_its_start else ""


def expand_braces(pattern: str, line: int) -> list[str]:
    """Return the patterns that the braces stand for: `a.{c,h}` gives `a.c` and `a.h`.

    Braces with no comma or range in them are part of the name. `line` is for the error at a limit.
    """
    if len(pattern) > limits.PATH_LENGTH:
        raise InputError(f"a path is over the limit of {limits.PATH_LENGTH} characters", line)
    if "{" not in pattern or not ("," in pattern or ".." in pattern):
        return [pattern]
    import bracex

    try:
        return list(bracex.expand(pattern.replace(", ", ","), limit=limits.BRACE_EXPANSIONS))
    except (bracex.ExpansionLimitException, RecursionError, OverflowError) as error:
        raise InputError(f"braces expand past the limit of {limits.BRACE_EXPANSIONS} paths", line) from error


class Patterns:
    """A list of patterns; `path in patterns` says whether they match a path.

    In plans every character but `*` and `?` is literal, as in `app/[id]/page.tsx`. In the config, brackets are also
    classes, and a pattern that starts with `!` takes paths out of those before it.
    """

    def __init__(self, patterns: Iterable[str], is_config: bool = False) -> None:
        self.patterns = self.included = list(patterns)
        if is_config:
            self._runs: list[tuple[bool, _Run]] = []  # the last first, each after whether it adds paths
            for adds, run in groupby(self.patterns, lambda pattern: not pattern.startswith("!")):
                bare = [pattern.removeprefix("!") for pattern in run]
                self._runs.insert(0, (adds, _Run(bare, True)))
            self.included = [pattern for pattern in self.patterns if not pattern.startswith("!")]
        else:
            self._runs = [(True, _Run(self.patterns, False))]

    def __contains__(self, path: str) -> bool:
        for adds, run in self._runs:
            if run.matches(path):
                return adds
        return False


class _Run:
    """Consecutive patterns that all add paths, or all take them out."""

    def __init__(self, patterns: list[str], has_classes: bool) -> None:
        self._names = set(patterns)
        self._folders = tuple(pattern for pattern in patterns if pattern.endswith("/"))
        self._globs = [
            (_fixed_part(pattern), _segments(pattern if has_classes else pattern.replace("[", "[[]")))
            for pattern in patterns
            if is_glob(pattern) or (has_classes and "[" in pattern)
        ]

    def matches(self, path: str) -> bool:
        if path in self._names or path.startswith(self._folders):
            return True
        return bool(self._globs) and any(_match(glob, path) for fixed, glob in self._globs if fixed in path)


def _fixed_part(pattern: str) -> str:
    """Return some text that every matching path contains, which rules most paths out cheaply."""
    names = (name for name in pattern.split("/") if not is_glob(name) and "[" not in name)
    return fixed_folder(pattern) or max(names, key=len, default="")


def _segments(pattern: str) -> tuple[str, ...]:
    """Split the pattern at its slashes, with `**` always a segment of its own: `src/**.py` is `src/**/*.py`."""
    segments: list[str] = []
    for segment in (pattern + "**" if pattern.endswith("/") else pattern).split("/"):
        segments += ["**", segment[1:]] if segment.startswith("**") and segment != "**" else [segment]
    if segments[-1].endswith("**"):
        segments.append("*" if segments[-1] == "**" else "**")
    return tuple(segments)


@lru_cache(4096)  # each rule asks the config's patterns about the same paths
def _match(segments: tuple[str, ...], path: str) -> bool:
    """Return True if a pattern's segments match a path."""
    from fnmatch import fnmatchcase

    names = path.split("/")
    reached = {0}  # how many names the segments so far can have used; a set keeps `**/**/...` linear
    for segment in segments:
        if segment == "**":
            reached = set(range(min(reached), len(names) + 1))
        else:
            open_ends = (n for n in reached if n < len(names))
            reached = {n + 1 for n in open_ends if names[n] == segment or fnmatchcase(names[n], segment)}
        if not reached:
            return False
    return len(names) in reached

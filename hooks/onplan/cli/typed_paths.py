"""Expands `~` and wildcards in the paths of a command line. cmd and PowerShell leave that to the program."""

import argparse
import os

from onplan.base.disk import with_home
from onplan.base.errors import OnplanError
from onplan.base.paths import is_glob
from onplan.base.text import first_few, natural_order

# The arguments that take a path, by their names in the parser.
_READ = ("config", "file", "files", "patch")
_READ_OR_AN_ID = ("target", "targets", "task")
_WRITTEN = ("folder", "html", "output")
_PUT_IN_A_PLAN = ("create", "delete", "modify")  # a plan may hold a wildcard


def expand_paths(args: argparse.Namespace) -> None:
    """Put the paths that they stand for in place of the arguments. Call this from the folder that they start in."""
    for key in (*_READ, *_READ_OR_AN_ID, *_WRITTEN, *_PUT_IN_A_PLAN):
        given = getattr(args, key, None)
        if isinstance(given, list):
            paths = []
            for word in given:
                paths += _paths_for(word, key)
            setattr(args, key, paths)
        elif given:
            paths = _paths_for(given, key)
            if len(paths) > 1:
                raise OnplanError(f"{given} matches {first_few(paths)}; name one of them")
            setattr(args, key, paths[0])


def _paths_for(word: str, key: str) -> list[str]:
    """Return the paths that a word stands for. As in a shell, a pattern that matches nothing stays as it is."""
    path = with_home(word)
    if key in _WRITTEN or key in _PUT_IN_A_PLAN or os.path.lexists(path):
        return [path]
    if key in _READ_OR_AN_ID and not _names_a_plan(path):
        # Only a folder that exists makes it a path: the id `*` is not every file here.
        matches = _matches(path) if os.path.dirname(path) else []
        return matches or [word]
    return _matches(path) or [path]


def _names_a_plan(path: str) -> bool:
    """Return True for `FILE.md` and for `FILE.md#2`, which is one of its tasks."""
    from onplan.config import is_markdown  # `--help` does without the config's modules

    return is_markdown(path) or is_markdown(path.rpartition("#")[0])


def _matches(pattern: str) -> list[str]:
    """Return the paths that `*`, `**` and `?` match. Brackets are part of a name, as they are in a plan."""
    if not is_glob(pattern):
        return []
    import glob

    return sorted(glob.glob(pattern.replace("[", "[[]"), recursive=True), key=natural_order)

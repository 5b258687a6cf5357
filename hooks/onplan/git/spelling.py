"""The spelling under which git would stage a path, where the file system ignores case."""

import os
import unicodedata
from collections.abc import Iterable

from onplan.change import Tree
from onplan.git.process import Git


def staged_spelling(path: str, git: Git, head: Tree) -> str:
    """Return the path as git would stage it. Only a name that neither the index nor the disk has stays as given.

    Git finds the file under its names on disk, and then prefers the index's spelling of it, or of its folders.
    """
    path = _on_disk(git.folder, path)
    if head.entry(path):
        return path
    top = path.partition("/")[0]
    with_magic = Git(git.folder, git.extra_env | {"GIT_LITERAL_PATHSPECS": "0"})
    tracked = [file.split("/") for file in with_magic.fields("ls-files", "-z", "--", f":(icase,literal){top}")]
    names = path.split("/")
    for depth, name in enumerate(names):
        tracked = [file for file in tracked if file[:depth] == names[:depth] and file[depth:]]
        names[depth] = _same_name(name, (file[depth] for file in tracked)) or name
    return "/".join(names)


def _on_disk(folder: str, path: str) -> str:
    """Return the path with each name that exists in the folder spelled as the disk has it."""
    names = path.split("/")
    for depth, name in enumerate(names):
        try:
            found = _same_name(name, os.listdir(folder))
        except OSError:
            break
        file = os.path.join(folder, name)
        if not found and os.path.exists(file):  # Windows' short name, as in PROGRA~1
            found = os.path.basename(os.path.realpath(file))
        folder = os.path.join(folder, found or name)
        if found and _composed(found) != _composed(name):  # git composes the accents that macOS stores apart
            names[depth] = _composed(found)
    return "/".join(names)


def _same_name(name: str, known: Iterable[str]) -> str | None:
    """Return the known name that equals this one, else one that differs only in case, else None."""
    folded = _composed(name).lower()
    alike = [other for other in dict.fromkeys(known) if _composed(other).lower() == folded]
    return name if name in alike else next(iter(alike), None)


def _composed(name: str) -> str:
    return unicodedata.normalize("NFC", name)

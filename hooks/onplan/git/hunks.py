"""Hunks, from git's diffs and from patch files, read by unidiff. Paths and counts come from plumbing instead."""

import os
from collections.abc import Callable, Sequence
from contextlib import ExitStack

from onplan.base.disk import temporary_folder
from onplan.base.encoding import from_git, to_git
from onplan.change import Hunk
from onplan.git.process import Git

_PLAIN = (
    *("-a", "-U0", "--inter-hunk-context=0", "--diff-algorithm=myers", "--indent-heuristic"),
    *("--no-ext-diff", "--no-textconv", "--no-color", "--src-prefix=a/", "--dst-prefix=b/"),
)


def between_blobs(git: Git, old: str, new: str) -> list[Hunk]:
    """Return the hunks that turn one blob into the other, without lines of context."""
    return [hunk for hunks in _read(git.run("diff", *_PLAIN, old, new)).values() for hunk in hunks]


class TextDiffer:
    """Has git compare texts that are in no repository. It writes them to one folder, which `close` removes."""

    def __init__(self) -> None:
        self._tidying = ExitStack()
        self._folder = self._tidying.enter_context(temporary_folder())
        self._git = Git.sealed(self._folder)

    def close(self) -> None:
        self._tidying.close()

    def between(self, old: Sequence[str], new: Sequence[str]) -> list[Hunk]:
        """Return the hunks that turn one list of lines into the other, without lines of context."""
        for name, lines in (("old", old), ("new", new)):
            _write(os.path.join(self._folder, name), [to_git(line).hex() for line in lines])  # a line may hold anything
        return _between_old_and_new(self._git).get("b/new", [])


def between_many(pairs: Sequence[tuple[Sequence[str], Sequence[str]]]) -> list[list[Hunk]]:
    """Return the hunks for each pair of texts, from one git process. No line may hold a line feed."""
    with temporary_folder() as folder:
        for side, name in enumerate(("old", "new")):
            os.mkdir(os.path.join(folder, name))
            for number, pair in enumerate(pairs):
                _write(os.path.join(folder, name, str(number)), pair[side])
        found = _between_old_and_new(Git.sealed(folder))
    return [found.get(f"b/new/{number}", []) for number in range(len(pairs))]


def _write(path: str, lines: Sequence[str]) -> None:
    with open(path, "wb") as file:
        file.write(to_git("\n".join([*lines, ""])))


def _between_old_and_new(git: Git) -> dict[str, list[Hunk]]:
    """Compare `old` with `new` in git's folder. They are two files or two folders."""
    return _read(git.run("diff", "--no-index", "--no-renames", *_PLAIN, "old", "new", accept=(0, 1)))


def _read(patch: bytes) -> dict[str, list[Hunk]]:
    """Return the hunks of a diff by the name of each new file, with lines counted from 0."""
    from unidiff.patch import PatchSet

    return {
        file.target_file: [
            Hunk(
                h.source_start - bool(h.source_length),
                h.source_length,
                h.target_start - bool(h.target_length),
                h.target_length,
            )
            for h in file
        ]
        for file in PatchSet(from_git(patch), metadata_only=True)
    }


def first_misfit(patch: bytes, content_of: Callable[[str], bytes | None]) -> str | None:
    """Return words on the patch's first hunk that expects text its file lacks, or None if none is found."""
    from unidiff.errors import UnidiffParseError
    from unidiff.patch import PatchSet

    try:
        files = PatchSet(from_git(patch))
    except (UnidiffParseError, UnboundLocalError):
        return None
    for file in files:
        path = file.source_file.removeprefix("a/")
        content = content_of(path)
        if content is None:
            continue
        for hunk in file:
            if to_git("".join(line.value for line in hunk.source_lines())).rstrip(b"\n") not in content:
                line = (hunk[0].diff_line_no or 1) - 1
                return f"its hunk at line {line} expects other text at {path}:{hunk.source_start}"
    return None

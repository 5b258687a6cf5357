"""Hunks, from git's diffs and from patch files, read by unidiff. Paths and counts come from plumbing instead."""

import os
from collections.abc import Callable, Sequence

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
    return _read(git.run("diff", *_PLAIN, old, new))


def between_texts(old: Sequence[str], new: Sequence[str]) -> list[Hunk]:
    """Return the hunks that turn one list of lines into the other, without lines of context."""
    with temporary_folder() as folder:
        for name, lines in (("old", old), ("new", new)):
            with open(os.path.join(folder, name), "wb") as file:
                file.writelines(to_git(line).hex().encode() + b"\n" for line in lines)  # so a line may hold anything
        return _read(Git.sealed(folder).run("diff", "--no-index", *_PLAIN, "old", "new", accept=(0, 1)))


def _read(patch: bytes) -> list[Hunk]:
    """Return the hunks of a diff, with lines counted from 0."""
    from unidiff.patch import PatchSet

    return [
        Hunk(
            h.source_start - bool(h.source_length),
            h.source_length,
            h.target_start - bool(h.target_length),
            h.target_length,
        )
        for file in PatchSet(from_git(patch), metadata_only=True)
        for h in file
    ]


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

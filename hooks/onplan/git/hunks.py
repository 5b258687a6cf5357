"""Hunks, from git's diffs and from patch files, read by unidiff. Paths and counts come from plumbing instead."""

import os
from collections.abc import Callable, Sequence
from contextlib import ExitStack

from onplan.base.disk import remove_file, temporary_folder
from onplan.base.encoding import from_git, to_git
from onplan.change import Hunk
from onplan.git.process import Git

PLAIN_PATCH = ("--no-ext-diff", "--no-textconv", "--no-color", "--src-prefix=a/", "--dst-prefix=b/")
_NO_CONTEXT = ("-a", "-U0", "--inter-hunk-context=0", "--diff-algorithm=myers", "--indent-heuristic")

TextPair = tuple[Sequence[str], Sequence[str]]  # the old lines and the new


def between_blobs(git: Git, old: str, new: str) -> list[Hunk]:
    """Return the hunks that turn one blob into the other, without lines of context."""
    by_file = _read(git.run("diff", *PLAIN_PATCH, *_NO_CONTEXT, old, new))
    return next(iter(by_file.values()), [])


class TextDiffer:
    """Has git compare texts that are in no repository. It writes them to one folder, which `close` removes."""

    def __init__(self) -> None:
        self._tidying = ExitStack()
        self._folder = self._tidying.enter_context(temporary_folder())
        self._git = Git.sealed(self._folder)
        for side in ("old", "new"):
            os.mkdir(os.path.join(self._folder, side))

    def close(self) -> None:
        self._tidying.close()

    def between(self, pairs: Sequence[TextPair]) -> list[list[Hunk]]:
        """Return the hunks for each pair of texts, from one git process. No line may hold a line feed."""
        with ExitStack() as written:
            for number, pair in enumerate(pairs):
                for side, lines in zip(("old", "new"), pair, strict=True):
                    path = os.path.join(self._folder, side, str(number))
                    with open(path, "wb") as file:
                        file.write(to_git("\n".join([*lines, ""])))
                    written.callback(remove_file, path)
            command = ("diff", "--no-index", "--no-renames", *PLAIN_PATCH, *_NO_CONTEXT, "old", "new")
            by_file = _read(self._git.run(*command, accept=(0, 1)))
        return [by_file.get(f"b/new/{number}", []) for number in range(len(pairs))]


def _read(patch: bytes) -> dict[str, list[Hunk]]:
    """Return the hunks of a diff by the name of each new file, with lines counted from 0."""
    from unidiff.patch import PatchSet

    by_file: dict[str, list[Hunk]] = {}
    for file in PatchSet(from_git(patch), metadata_only=True):
        hunks = by_file[file.target_file] = []
        for hunk in file:  # git counts from 1, but gives an empty side the number of the line above it
            old_start = hunk.source_start - bool(hunk.source_length)
            new_start = hunk.target_start - bool(hunk.target_length)
            hunks.append(Hunk(old_start, hunk.source_length, new_start, hunk.target_length))
    return by_file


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
            expected = "".join(line.value for line in hunk.source_lines())
            if to_git(expected).rstrip(b"\n") not in content:
                line = (hunk[0].diff_line_no or 1) - 1
                return f"its hunk at line {line} expects other text at {path}:{hunk.source_start}"
    return None

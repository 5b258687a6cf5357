"""Adds a trailer to a commit message, so that git reads it and still reads the trailers that were there."""

import os
from collections.abc import Iterator

from onplan.base.encoding import to_git
from onplan.git.process import Git
from onplan.git.repository import Repository

_SCISSORS = " ------------------------ >8 ------------------------"
_MARK = "OnplanTrailerGoesHere"  # letters alone, since the config may make any sign a separator


def with_trailer(repository: Repository, text: str, trailer: str, comment: str | None = None) -> str:
    """Return the message with the trailer added, and no other line changed.

    `comment` is what starts a comment line, if that is not what git's config says.
    """
    lines = text.rstrip().split("\n")
    del lines[: next((n for n, line in enumerate(lines) if line.strip()), 0)]
    at, joins = 0, False
    if not all(map(str.strip, lines)):  # the first paragraph is the subject, so it takes a second to hold trailers
        at, joins = _gits_place(repository, lines, comment)
    if not joins:
        # Git takes a line such as `#12 is fixed` for a comment, and would part it from its paragraph.
        ends = (n for n in range(at, len(lines)) if not lines[n].strip() or lines[n].rstrip().endswith(_SCISSORS))
        at = next(ends, len(lines))
    return "\n".join([*lines[:at], *([] if joins else [""]), trailer, *lines[at:]]) + "\n"


def _gits_place(repository: Repository, lines: list[str], comment: str | None) -> tuple[int, bool]:
    """Return the index of the line before which git would put a trailer, and whether it would join others there.

    Only the place is taken from git's answer. Git also respells what it reads as a trailer, even a lone URL.
    """
    # Git is kept from the config, which may add trailers and run commands for them.
    git = Git.sealed(repository.git_dir, {"GIT_DIR": os.devnull})
    options = [word for setting in _reading_settings(repository, comment) for word in ("-c", setting)]
    message = to_git("".join(line.rstrip() + "\n" for line in lines))
    answer = git.rows(*options, "interpret-trailers", "--no-divider", f"--trailer={_MARK}", stdin=message)
    mark = max(n for n, line in enumerate(answer) if line.startswith(_MARK))
    return len(lines) - len(answer[mark + 1 :]), bool(answer[mark - 1])


def _reading_settings(repository: Repository, comment: str | None) -> Iterator[str]:
    """Yield the settings that decide which lines git reads as trailers, each as `NAME=VALUE`."""
    for name, value in repository.settings.items():
        names_a_trailer = name.startswith("trailer.") and name.endswith(".key")
        if names_a_trailer or name in ("trailer.separators", "core.commentchar", "core.commentstring"):
            yield f"{name}={value}"
    if comment:
        yield f"core.commentchar={comment}"

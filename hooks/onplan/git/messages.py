"""The message of a commit that is being made: what git will store of it, and how to add a trailer to it.

It also finds the git command that started the hook. Its arguments tell how the message is cleaned, and are the only
exact sign of an amend."""

import os
from collections.abc import Iterator

from onplan.base import ON_WINDOWS, limits
from onplan.base.disk import read_start
from onplan.base.encoding import decode_message, from_git, to_git
from onplan.base.errors import OnplanError
from onplan.git.process import Git
from onplan.git.repository import Repository
from onplan.message import Message
from onplan.syntax.git_argv import GitCall, is_git

_SCISSORS_TEXT = " ------------------------ >8 ------------------------"
_SCISSORS = _SCISSORS_TEXT.encode()
_AUTO_COMMENT_CHARS = b"#;@!$%^&|:"
_NO_COMMENTS = b"\0"  # a prefix that starts no line
_COMMENT_STRING_SINCE = (2, 45)
_MARK = "OnplanTrailerGoesHere"  # letters alone, since the config may make any sign a separator
_MOST_ANCESTORS = 12


def read_message_file(path: str) -> bytes:
    return within_limit(read_start(path, limits.MESSAGE_BYTES + 1))


def within_limit(data: bytes) -> bytes:
    """Return the message's bytes, or raise if they are over the size limit.

    A file with a scissors line is let through: below it `commit -v` puts a diff of any size, which is no part of the
    message.
    """
    return data if _SCISSORS in data else limits.require_size(data, "the commit message", limits.MESSAGE_BYTES)


def uses_editor(call: GitCall | None) -> bool:
    """Return True if git opened an editor for the message, which decides whether it strips comments."""
    if not call or call.subcommand != "commit":
        return os.environ.get("GIT_EDITOR") != ":"
    is_plain_fixup = any(not value.startswith(("amend", "reword")) for value in call.values.get("fixup", []))
    has_message = is_plain_fixup or bool(call.values.keys() & {"message", "file", "reuse-message"})
    return call.flags.get("edit", not has_message)


def cleaned_message(repository: Repository, data: bytes, edited: bool, cleanup: str | None = None) -> Message:
    """Return the message that git will store, without the comments and the diff that it will strip."""
    settings = repository.settings
    mode = cleanup or settings.get("commit.cleanup", "default")
    lines = data.split(b"\n")
    comment = _comment_prefix(repository, lines, edited)
    stripped = [line.rstrip(b"\r") for line in lines]
    if edited and comment + _SCISSORS in stripped:
        del lines[stripped.index(comment + _SCISSORS) :]
    if mode == "strip" or (mode == "default" and edited):
        lines = [line for line in lines if not line.startswith(comment)]
    return Message(decode_message(b"\n".join(lines), settings.get("i18n.commitencoding")))


def encoded_message(repository: Repository, text: str) -> bytes:
    """Return the text as the bytes that git expects in a message file."""
    encoding = repository.settings.get("i18n.commitencoding", "utf-8")
    try:
        return (text.strip("\n") + "\n").encode(encoding)
    except (LookupError, ValueError) as error:
        raise OnplanError(f"the message cannot be written in {encoding}: {error}") from None


def template_comment(repository: Repository, template: bytes) -> str | None:
    """Return what starts a comment line in the text that git is about to open in an editor, or None if nothing does."""
    prefix = _comment_prefix(repository, template.split(b"\n"), edited=True)
    return None if prefix == _NO_COMMENTS else prefix.decode()


def _comment_prefix(repository: Repository, lines: list[bytes], edited: bool) -> bytes:
    """Return what starts a comment line in this message."""
    prefix = repository.settings.get("core.commentchar", "#")
    if "core.commentstring" in repository.settings and repository.version >= _COMMENT_STRING_SINCE:
        prefix = repository.settings["core.commentstring"]
    if prefix.lower() != "auto":
        return prefix.encode()
    if not edited:
        return _NO_COMMENTS
    # Git chose a character that starts no line of the message; its template has a line with that one alone.
    alone = (line for line in reversed(lines) if len(line) == 1 and line in _AUTO_COMMENT_CHARS)
    cut = (line[:1] for line in lines if line[1:] == _SCISSORS)
    return next(cut, next(alone, _NO_COMMENTS))


def with_trailer(repository: Repository, text: str, trailer: str, comment: str | None = None) -> str:
    """Return the message with the trailer added where git reads it with any others, and no other line changed.

    `comment` is what starts a comment line, if that is not what git's config says.
    """
    lines = text.rstrip().split("\n")
    start = next((n for n, line in enumerate(lines) if line.strip()), 0)
    lines = lines[start:]
    at, joins = 0, False
    if not all(map(str.strip, lines)):  # the first paragraph is the subject, so it takes a second to hold trailers
        at, joins = _gits_place(repository, lines, comment)
    if not joins:
        # Git takes a line such as `#12 is fixed` for a comment, and would part it from its paragraph.
        while at < len(lines) and lines[at].strip() and not lines[at].rstrip().endswith(_SCISSORS_TEXT):
            at += 1
    lines[at:at] = [trailer] if joins else ["", trailer]
    return "\n".join(lines) + "\n"


def _gits_place(repository: Repository, lines: list[str], comment: str | None) -> tuple[int, bool]:
    """Return the index of the line before which git would put a trailer, and whether it would join others there.

    Only the place is taken from git's answer. Git also respells what it reads as a trailer, even a lone URL.
    """
    # Git is kept from the config, which may add trailers and run commands for them.
    git = Git.sealed(repository.git_dir, {"GIT_DIR": os.devnull})
    options = _reading_options(repository, comment)
    message = to_git("".join(line.rstrip() + "\n" for line in lines))
    answer = git.rows(*options, "interpret-trailers", "--no-divider", f"--trailer={_MARK}", stdin=message)
    mark = max(n for n, line in enumerate(answer) if line.startswith(_MARK))
    return len(lines) - len(answer[mark + 1 :]), bool(answer[mark - 1])


def _reading_options(repository: Repository, comment: str | None) -> Iterator[str]:
    """Yield `-c` options for the settings that decide which lines git reads as trailers."""
    for name, value in repository.settings.items():
        names_a_trailer = name.startswith("trailer.") and name.endswith(".key")
        if names_a_trailer or name in ("trailer.separators", "core.commentchar", "core.commentstring"):
            yield from ("-c", f"{name}={value}")
    if comment:
        yield from ("-c", f"core.commentchar={comment}")


def calling_git() -> GitCall | None:
    """Return the command line of the nearest git among this process's ancestors, or None if none is seen.

    A shell in between may have cut the chain.
    """
    for ancestors in (_from_psutil,) if ON_WINDOWS else (_from_proc, _from_psutil):
        try:
            return next((GitCall(argv) for argv in ancestors() if argv and is_git(argv[0])), None)
        except OSError:
            continue
    return None


def _from_proc() -> Iterator[list[str]]:
    """Yield each ancestor's command line from Linux's /proc, which spares the import of psutil."""
    pid = os.getppid()
    for _ in range(_MOST_ANCESTORS):
        with open(f"/proc/{pid}/cmdline", "rb") as cmdline:
            yield from_git(cmdline.read()).split("\0")[:-1]
        with open(f"/proc/{pid}/stat", "rb") as stat:
            pid = int(stat.read().rpartition(b")")[2].split()[1])
        if not pid:
            return


def _from_psutil() -> Iterator[list[str]]:
    """Yield each ancestor's command line, on a system without /proc.

    Each is looked up only when it is asked for: those above git may be gone, or belong to another user.
    """
    import psutil

    try:
        process = psutil.Process()
        for _ in range(_MOST_ANCESTORS):
            if not (parent := process.parent()):
                return
            process = parent
            yield process.cmdline()
    except psutil.Error as error:
        raise OSError(str(error)) from error

"""From the message file that a hook sees to the message that git will store."""

import os

from onplan.base import limits
from onplan.base.disk import read_start
from onplan.base.encoding import decode_message
from onplan.base.errors import OnplanError
from onplan.git.repository import Repository
from onplan.message import Message
from onplan.syntax.git_argv import GitCall

_SCISSORS = b" ------------------------ >8 ------------------------"
_AUTO_COMMENT_CHARS = b"#;@!$%^&|:"
_NO_COMMENTS = b"\0"  # a prefix that starts no line
_COMMENT_STRING_SINCE = (2, 45)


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

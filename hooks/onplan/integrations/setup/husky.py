"""Hooks under husky. It rewrites `.husky/_` at every `npm install`, so only lines in `.husky/NAME` last."""

import os
import re

from onplan.base.disk import read_if_present, remove_file, write_file
from onplan.base.encoding import decode, insert_text
from onplan.git.repository import Repository
from onplan.integrations.setup.native_hooks import LOCAL_HOOKS, MARKER, SHEBANG, calls_onplan, hook_text

_USUAL_FOLDER = ".husky"
_CALL = 'onplan hook {name} "$@" || exit'
# Git gives the pushed refs once, so they are handed on to the commands below.
_CALL_BEFORE_OTHERS = (
    "onplan_refs=$(cat)",
    """printf '%s\\n' "$onplan_refs" | onplan hook pre-push "$@" || exit""",
)
# Each line ends in a comment, which takes in the carriage return of a file with CRLF. A here-document has no room for
# one, so it is made with printf.
_END = " # onplan\n"
_HAND_ON = "eval \"$(printf 'exec <<ONPLAN\\n$onplan_refs\\nONPLAN')\""
_EARLIER_HAND_ON = ("exec <<ONPLAN", "$onplan_refs", "ONPLAN")


def folder_of(repository: Repository) -> str:
    """Return the folder of the project's own husky hooks. Husky can be told to use another than `.husky`."""
    hooks = _hooks_path(repository)
    is_generated = hooks.endswith("/_") and not repository.head_tree.entry(hooks)
    return hooks.removesuffix("/_") if is_generated else _USUAL_FOLDER


def is_used(repository: Repository) -> bool:
    """Return True if the project uses husky, whether or not it is set up in this checkout."""
    folder = repository.path(folder_of(repository))
    return os.path.isdir(folder) and (os.listdir(folder) != ["_"] or is_active(repository))


def rewrites_hooks_folder(repository: Repository) -> bool:
    """Return True if git takes its hooks from the folder that husky generates, whether or not that is there yet."""
    return _hooks_path(repository) == f"{folder_of(repository)}/_"


def _hooks_path(repository: Repository) -> str:
    """Return the folder of the checkout that `core.hooksPath` names, or the empty string if it names none."""
    return (repository.relative(repository.hooks_folder) or "") if "core.hookspath" in repository.settings else ""


def is_active(repository: Repository) -> bool:
    """Return True if git runs husky's hooks. A new worktree has husky's setting, but not its generated scripts."""
    folder = repository.hooks_folder
    if not os.path.isdir(folder):
        return False
    if rewrites_hooks_folder(repository):
        names = set(os.listdir(folder)) - {".gitignore"}
        return any(MARKER not in hook_text(os.path.join(folder, name)) for name in names)
    return _hooks_path(repository) == _USUAL_FOLDER


def ignore_hooks_folder(repository: Repository) -> None:
    """Have git ignore the generated folder, as husky does, so that our scripts there are never committed."""
    if not os.path.exists(path := os.path.join(repository.hooks_folder, ".gitignore")):
        write_file(path, b"*")


def runs_onplan(repository: Repository, name: str) -> bool:
    return calls_onplan(hook_text(repository.path(f"{folder_of(repository)}/{name}")), name)


def add(repository: Repository) -> list[str]:
    """Add onplan to husky's hooks, and return what was done."""
    done, folder = [], folder_of(repository)
    for name in LOCAL_HOOKS:
        data = read_if_present(path := repository.path(f"{folder}/{name}")) or b""
        if (changed := _with_ours(data, name)) != data:
            # Since husky 9, a generated script hands the file to sh, so its mode can stay as it is.
            write_file(path, changed, executable=not data or not rewrites_hooks_folder(repository))
            did = "mended onplan's lines in" if calls_onplan(decode(data), name) else "added onplan to"
            done.append(f"{did} {folder}/{name}")
    to_do = [] if is_active(repository) else ["to do: husky is not set up in this clone; run `npx husky`"]
    return (done or ["husky already has onplan in its hooks"]) + to_do


def remove(repository: Repository) -> list[str]:
    """Take onplan's lines out of husky's hooks, and return what was done."""
    done, folder = [], folder_of(repository)
    for name in LOCAL_HOOKS:
        data = rest = read_if_present(path := repository.path(f"{folder}/{name}")) or b""
        for lines in _forms(name):
            rest = _as_whole_lines(lines, rb"(?:\r?\n|\Z)").sub(b"", rest)
        if rest != data:
            if decode(rest) in ("", SHEBANG):
                remove_file(path)
            else:
                write_file(path, rest)
            done.append(f"removed onplan from {folder}/{name}")
        if calls_onplan(decode(rest), name):
            done.append(f"to do: take onplan out of {folder}/{name}, where someone has written the call in another way")
    return done


def _forms(name: str) -> dict[str, str]:
    """Return each text that some release has put in this hook's file, longest first, with the one that it is today."""
    call = _CALL.format(name=name)
    forms = {call + _END: call + _END, call + "\n": call + _END}
    if name != "pre-push":
        return forms
    today = _END.join([*_CALL_BEFORE_OTHERS, _HAND_ON, ""])
    return {today: today, "\n".join([*_CALL_BEFORE_OTHERS, *_EARLIER_HAND_ON, ""]): today} | forms


def _with_ours(data: bytes, name: str) -> bytes:
    """Return the hook's file with onplan's lines. They go first: a later line may exit or read the input."""
    forms, text = _forms(name), decode(data)
    if calls_onplan(text, name):
        # The lines of an earlier release fail only with CRLF, so the team's file is changed only then.
        for lines, today in forms.items():
            if found := _as_whole_lines(lines, rb"\r\n").search(data):
                return data[: found.start()] + today.replace("\n", "\r\n").encode() + data[found.end() :]
        return data
    if not text.strip():
        return (SHEBANG + _CALL.format(name=name) + _END).encode()
    theirs = text.split("\n")
    start = max((n + 1 for n, line in enumerate(theirs) if line.startswith("#!") or "/husky.sh" in line), default=0)
    return insert_text(data, start, next(iter(forms)))


def _as_whole_lines(lines: str, line_end: bytes) -> re.Pattern[bytes]:
    """Return a pattern for these lines. It does not match the end of someone's longer line, such as `uv run onplan`."""
    body = b"".join(re.escape(line.encode()) + line_end for line in lines.splitlines())
    return re.compile(rb"(?m)(?:^|(?<=\A\xef\xbb\xbf))" + body)

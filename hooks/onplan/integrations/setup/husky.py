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
# As onplan 0.3 wrote it. `remove` must know it: left behind, its call would stop every push once onplan is gone.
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
    path = os.path.join(repository.hooks_folder, ".gitignore")
    if not os.path.exists(path):
        write_file(path, b"*")


def runs_onplan(repository: Repository, name: str) -> bool:
    return calls_onplan(hook_text(repository.path(f"{folder_of(repository)}/{name}")), name)


def add(repository: Repository) -> list[str]:
    """Add onplan to husky's hooks, and return what was done."""
    folder = folder_of(repository)
    done = []
    for name in LOCAL_HOOKS:
        path = repository.path(f"{folder}/{name}")
        data = read_if_present(path) or b""
        if not calls_onplan(decode(data), name):
            # Since husky 9, a generated script hands the file to sh, so its mode can stay as it is.
            write_file(path, _with_ours(data, name), executable=not data or not rewrites_hooks_folder(repository))
            done.append(f"added onplan to {folder}/{name}")
    to_do = [] if is_active(repository) else ["to do: husky is not set up in this clone; run `npx husky`"]
    return (done or ["husky already has onplan in its hooks"]) + to_do


def remove(repository: Repository) -> list[str]:
    """Take onplan's lines out of husky's hooks, and return what was done."""
    folder = folder_of(repository)
    done = []
    for name in LOCAL_HOOKS:
        path = repository.path(f"{folder}/{name}")
        data = rest = read_if_present(path) or b""
        for lines in _forms(name):
            rest = _as_whole_lines(lines).sub(b"", rest)
        if rest != data:
            if decode(rest) in ("", SHEBANG):
                remove_file(path)
            else:
                write_file(path, rest)
            done.append(f"removed onplan from {folder}/{name}")
        if calls_onplan(decode(rest), name):
            done.append(f"to do: take onplan out of {folder}/{name}, where someone has written the call in another way")
    return done


def _forms(name: str) -> list[str]:
    """Return each text that some release has put in this hook's file, longest first. `add` inserts the first."""
    call = _CALL.format(name=name)
    forms = [call + _END, call + "\n"]
    if name != "pre-push":
        return forms
    today = _END.join([*_CALL_BEFORE_OTHERS, _HAND_ON, ""])
    earlier = "\n".join([*_CALL_BEFORE_OTHERS, *_EARLIER_HAND_ON, ""])
    return [today, earlier, *forms]


def _with_ours(data: bytes, name: str) -> bytes:
    """Return the hook's file with onplan's lines. They go first: a later line may exit or read the input."""
    text = decode(data)
    if not text.strip():
        return (SHEBANG + _CALL.format(name=name) + _END).encode()
    start = 0
    for number, line in enumerate(text.split("\n"), 1):
        if line.startswith("#!") or "/husky.sh" in line:
            start = number
    return insert_text(data, start, _forms(name)[0])


def _as_whole_lines(lines: str) -> re.Pattern[bytes]:
    """Return a pattern for these lines. It does not match the end of someone's longer line, such as `uv run onplan`."""
    body = b"".join(re.escape(line.encode()) + rb"(?:\r?\n|\Z)" for line in lines.splitlines())
    return re.compile(rb"(?m)(?:^|(?<=\A\xef\xbb\xbf))" + body)

"""The scripts that git runs. A hook that was there is kept beside ours as NAME.before-onplan, and runs first."""

import contextlib
import os
import shlex
from collections.abc import Sequence
from itertools import count
from typing import NamedTuple

from onplan.base import signals
from onplan.base.disk import read_if_present, write_file
from onplan.base.encoding import from_git, to_git
from onplan.base.errors import OnplanError
from onplan.base.text import regex
from onplan.integrations.setup.launch import Launch, this_launch
from onplan.jobs.started import FILE_NAME

LOCAL_HOOKS = ("commit-msg", "prepare-commit-msg", "pre-push")
SERVER_HOOKS = ("pre-receive",)
MARKER = "# onplan hook, format 1."
# Not /bin/sh: pre-commit looks for that program itself when it runs a hook that it moved aside, and Windows has none.
SHEBANG = "#!/usr/bin/env sh\n"
KEPT_SUFFIX = ".before-onplan"
SWITCH = "onplan.enabled"
_MOVED_BY_PRE_COMMIT = ".legacy"
_SHELL_SHEBANG = regex(r"#! ?(\S*/(?:env +)?(?:ba|da)?sh(?: +-\w+)?) *\n")

_SCRIPT = """\
{shebang}{marker} `onplan install` writes this file and `onplan uninstall` removes it.
python={python}
package={package}{imports}
kept="${{0%/*}}/{file_name}{suffix}"
{read_input}
# pre-commit and prek call this script once they have moved it aside, and must not be called back.
moved=${{PRE_COMMIT_RUNNING_LEGACY-}}${{PREK_RUNNING_LEGACY-}}
if [ -x "$kept" ] && ! {{ [ -n "$moved" ] && grep -q hook-impl "$kept"; }}; then
    {feed}{run_kept} "$@" || exit
fi
{shortcut}
is_on_path() {{
    # A PYTHONPATH that leads into the checkout would let a branch bring the onplan that judges it.
    IFS=':;'
    for entry in ${{PYTHONPATH:+$PYTHONPATH:}}; do
        [ ! -f "$entry" ] || entry=$(dirname "$entry")
        case $(CDPATH='' cd -- "${{entry:-.}}" 2>/dev/null && pwd -P)/ in "$(pwd -P)"/*)
            unset PYTHONPATH
            [ ! -e "${{entry:-.}}/onplan" ] || onplan --version >/dev/null 2>&1 || return ;;
        esac
    done
    command -v onplan >/dev/null 2>&1
}}

if [ -x "$python" ] && [ -f "$package/__init__.py" ]{imports_are_there}; then
    trap '' INT  # Python would answer it with a traceback while it starts
    {feed}exec "$python" -E -P -c 'import signal; signal.signal(signal.SIGINT, signal.SIG_DFL)
{use_imports}from onplan.cli import run; run()' {pass_imports}hook {name} "$@"
elif is_on_path; then
    {feed}exec onplan hook {name} "$@"
else
    printf '%s\\n' "onplan is not installed ${{python:+at $python or }}on PATH, so the {name} hook cannot run." \\
        "Install it outside any cache or checkout, as 'uv tool install' does, and run 'onplan install' again." \\
        "If this project has stopped using it, delete $0." >&2
    exit {missing_status}
fi
"""
_USE_IMPORTS = "import os, sys; sys.path[:0] = sys.argv.pop(1).split(os.pathsep)\n"
_ONLY_WHERE_ENABLED = f"""
# This folder serves many repositories.
[ "$(git config --local --bool {SWITCH})" = true ] || exit 0
"""
# Python starts only when there is a subject to fill in.
_ONLY_FOR_A_STARTED_TASK = f"""
case "${{2-}}" in "" | template) ;; *) exit 0 ;; esac
[ -f "$(git rev-parse --git-dir)/onplan/{FILE_NAME}" ] || exit 0
"""


class Place(NamedTuple):
    """Where the scripts go, and who else sees them there."""

    folder: str
    file_name: str | None = None  # in a folder whose every file a forge runs; else each has its hook's name
    is_tracked: bool = False  # other machines get it, so it may hold no path of this one
    is_shared: bool = False  # other repositories run it

    def path(self, name: str) -> str:
        return os.path.join(self.folder, self.file_name or name)


def hook_text(path: str) -> str:
    """Return a script's text, which is empty if there is no such file."""
    return from_git(read_if_present(path) or b"")


def calls_onplan(script: str, name: str) -> bool:
    """Return True if someone's shell script runs `onplan hook NAME`, other than in a comment."""
    return any(f"onplan hook {name}" in line.partition("#")[0] for line in script.split("\n"))


def our_script(place: Place, name: str) -> str | None:
    """Return the path of our script for this hook, or None if git would not reach one.

    pre-commit may have moved it aside, and then calls it there.
    """
    path = place.path(name)
    paths = [path, path + _MOVED_BY_PRE_COMMIT] if "hook-impl" in hook_text(path) else [path]
    return next((path for path in paths if MARKER in hook_text(path)), None)


def launch_of(script: str) -> Launch:
    """Return what the script of ours at this path records of the onplan that installed it."""
    values = {}
    for line in hook_text(script).split("\n"):
        key, _, value = line.partition("=")
        if key in Launch._fields:
            with contextlib.suppress(ValueError):  # someone has broken its quotes
                values[key] = "".join(shlex.split(value))
    imports = tuple(filter(None, values.get("imports", "").split(os.pathsep)))
    return Launch(values.get("python", ""), values.get("package", ""), imports)


def install(place: Place, names: tuple[str, ...], checkouts: Sequence[str] = ()) -> list[str]:
    """Install our script for each hook, and return a line on each. No script imports from one of the `checkouts`."""
    launch = Launch() if place.is_tracked else this_launch(checkouts)
    with signals.held:  # someone's hook may be on its way to another name
        done = [_install_one(place, name, launch) for name in names]
    if not launch.python and not place.is_tracked:
        done.append(
            "this onplan is imported from the checkout, where a branch could replace it, or from a place that a hook "
            "cannot import from; so the hooks call the onplan on PATH"
        )
    return done


def _install_one(place: Place, name: str, launch: Launch) -> str:
    own = our_script(place, name)
    path = own or place.path(name)
    kept = place.path(name) + KEPT_SUFFIX
    is_taken = not own and os.path.lexists(path)
    script = _script(place, name, launch, path if is_taken else kept)
    moves, notes = [], []
    if is_taken and os.path.lexists(kept) and hook_text(kept) != hook_text(path):
        # Whatever has overwritten our script is the repository's own hook now. The one before it is not lost.
        older = next(f"{kept}.{n}" for n in count(1) if not os.path.lexists(f"{kept}.{n}"))
        moves.append((kept, older))
        notes.append(f"the one that it had replaced is now {os.path.basename(older)}, and does not run")
    if is_taken:
        moves.append((path, kept))
    done = "installed"
    if own:
        done = "already installed:" if hook_text(own) == script else "updated"
    _move_and_write(moves, path, script)
    if os.path.lexists(kept):
        notes.insert(0, f"the earlier hook is kept as {name}{KEPT_SUFFIX} and runs first")
    return "; ".join([f"{done} {path}", *notes])


def _move_and_write(moves: list[tuple[str, str]], path: str, script: str) -> None:
    """Rename the files and write the script. If it cannot be written, the files get their names back."""
    for source, target in moves:
        os.replace(source, target)
    try:
        write_file(path, to_git(script), executable=True)
    except OnplanError:
        for source, target in reversed(moves):
            os.replace(target, source)
        raise


def uninstall(place: Place) -> list[str]:
    """Remove our scripts, put back the hooks that they replaced, and return what was done."""
    done = []
    for name in (*LOCAL_HOOKS, *SERVER_HOOKS):
        if path := our_script(place, name):
            kept = place.path(name) + KEPT_SUFFIX
            is_superseded = path.endswith(_MOVED_BY_PRE_COMMIT) and "hook-impl" in hook_text(kept)
            if os.path.lexists(kept) and not is_superseded:
                os.replace(kept, path)
                done.append(f"restored the earlier {path}")
            else:
                os.unlink(path)
                done.append(f"removed {path}")
    return done


def _script(place: Place, name: str, launch: Launch, earlier_hook: str) -> str:
    """Return the text of our script for this hook. `earlier_hook` is the path of the hook that it is to run first."""
    has_input = name in ("pre-push", "pre-receive")
    early_exits = [_ONLY_WHERE_ENABLED] if place.is_shared else []
    if name == "prepare-commit-msg":
        early_exits.append(_ONLY_FOR_A_STARTED_TASK)
    return _SCRIPT.format(
        shebang=SHEBANG,
        marker=MARKER,
        name=name,
        file_name=place.file_name or name,
        suffix=KEPT_SUFFIX,
        python=_as_word(launch.python),
        package=_as_word(launch.package),
        imports=f"\nimports={_as_word(os.pathsep.join(launch.imports))}" if launch.imports else "",
        imports_are_there="".join(f" && [ -d {_as_word(folder)} ]" for folder in launch.imports),
        use_imports=_USE_IMPORTS if launch.imports else "",
        pass_imports='"$imports" ' if launch.imports else "",
        read_input='input=$(cat)\nfeed() { [ -z "$input" ] || printf \'%s\\n\' "$input"; }\n' if has_input else "",
        feed="feed | " if has_input else "",
        run_kept=_how_to_run(earlier_hook),
        shortcut="".join(early_exits),
        missing_status=0 if name == "prepare-commit-msg" else 1,
    )


def _as_word(path: str) -> str:
    return shlex.quote(path.replace(os.sep, "/"))


def _how_to_run(hook: str) -> str:
    """Return the shell words that run the earlier hook.

    A shell script that acts on its own file name is sourced, so that it still sees the name it had.
    """
    text = hook_text(hook)
    shebang = _SHELL_SHEBANG.match(text)
    reads_its_name = any(mark in text for mark in ("basename", "${0##", "husky", '/h"'))
    if not shebang or not reads_its_name or "readlink" in text or "realpath" in text:
        return '"$kept"'
    return f"""onplan_kept="$kept" {shlex.join(shebang[1].split())} -c '. "$onplan_kept"' "${{0%.legacy}}\""""

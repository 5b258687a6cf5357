"""The scripts that git runs. A hook that was there is kept beside ours as NAME.before-onplan, and runs first."""

import os
import shlex
import sys

import onplan
from onplan.base.disk import read_if_present, write_file
from onplan.base.encoding import from_git, to_git
from onplan.base.errors import OnplanError
from onplan.base.text import regex
from onplan.checks.started import FILE_NAME

LOCAL_HOOKS = ("commit-msg", "prepare-commit-msg", "pre-push")
SERVER_HOOKS = ("pre-receive",)
MARKER = "# onplan hook, format 1."
KEPT_SUFFIX = ".before-onplan"
_MOVED_BY_PRE_COMMIT = ".legacy"
_SHELL_SHEBANG = regex(r"#! ?(\S*/(?:env +)?(?:ba|da)?sh(?: +-\w+)?) *\n")

_SCRIPT = """\
#!/bin/sh
{marker} `onplan install` writes this file and `onplan uninstall` removes it.
python={python}
package={package}
kept="${{0%/*}}/{name}{suffix}"
{read_input}
# pre-commit calls this script itself once it has moved it aside, and must not be called back.
if [ -x "$kept" ] && ! {{ [ -n "${{PRE_COMMIT_RUNNING_LEGACY-}}" ] && grep -q hook-impl "$kept"; }}; then
    {feed}{run_kept} "$@" || exit
fi
{shortcut}
if [ -x "$python" ] && [ -f "$package/__init__.py" ]; then
    {feed}exec "$python" -E -P -c 'from onplan.cli import run; run()' hook {name} "$@"
elif command -v onplan >/dev/null 2>&1; then
    {feed}exec onplan hook {name} "$@"
else
    printf '%s\\n' "onplan is not installed at $python or on PATH, so the {name} hook cannot run." \\
        "Install onplan and run 'onplan install' again. If this project has stopped using it, delete $0." >&2
    exit {missing_status}
fi
"""
# Python starts only when there is a subject to fill in.
_ONLY_FOR_A_STARTED_TASK = f"""
case "${{2-}}" in "" | template) ;; *) exit 0 ;; esac
[ -f "$(git rev-parse --git-dir)/onplan/{FILE_NAME}" ] || exit 0
"""


def hook_text(path: str) -> str:
    return from_git(read_if_present(path) or b"")


def our_script(folder: str, name: str) -> str | None:
    paths = (os.path.join(folder, name + suffix) for suffix in ("", _MOVED_BY_PRE_COMMIT))
    return next((path for path in paths if MARKER in hook_text(path)), None)


def install(folder: str, names: tuple[str, ...]) -> list[str]:
    """Returns what was done, a line for each hook."""
    for name in names:
        path = os.path.join(folder, name)
        if not our_script(folder, name) and os.path.lexists(path) and os.path.lexists(path + KEPT_SUFFIX):
            raise OnplanError(f"both {path} and {path}{KEPT_SUFFIX} exist; merge them into the first and try again")
    return [_install_one(folder, name) for name in names]


def _install_one(folder: str, name: str) -> str:
    own = our_script(folder, name)
    path, kept = own or os.path.join(folder, name), os.path.join(folder, name + KEPT_SUFFIX)
    is_taken = not own and os.path.lexists(path)
    script = _script(name, path if is_taken else kept)
    if is_taken:
        os.rename(path, kept)
    try:
        write_file(path, to_git(script), executable=True)
    except OnplanError:
        if is_taken:
            os.rename(kept, path)
        raise
    chained = f"; the earlier hook is kept as {name}{KEPT_SUFFIX} and runs first" if os.path.lexists(kept) else ""
    return f"{'updated' if own else 'installed'} {path}{chained}"


def uninstall(folder: str) -> list[str]:
    done = []
    for name in (*LOCAL_HOOKS, *SERVER_HOOKS):
        if path := our_script(folder, name):
            kept = os.path.join(folder, name + KEPT_SUFFIX)
            is_superseded = path.endswith(_MOVED_BY_PRE_COMMIT) and "hook-impl" in hook_text(kept)
            if os.path.lexists(kept) and not is_superseded:
                os.replace(kept, path)
                done.append(f"restored the earlier {path}")
            else:
                os.unlink(path)
                done.append(f"removed {path}")
    return done


def _script(name: str, earlier_hook: str) -> str:
    has_input = name in ("pre-push", "pre-receive")
    return _SCRIPT.format(
        marker=MARKER,
        name=name,
        suffix=KEPT_SUFFIX,
        python=shlex.quote(sys.executable.replace(os.sep, "/")),
        package=shlex.quote(os.path.dirname(onplan.__file__).replace(os.sep, "/")),
        read_input='input=$(cat)\nfeed() { [ -z "$input" ] || printf \'%s\\n\' "$input"; }\n' if has_input else "",
        feed="feed | " if has_input else "",
        run_kept=_how_to_run(earlier_hook),
        shortcut=_ONLY_FOR_A_STARTED_TASK if name == "prepare-commit-msg" else "",
        missing_status=0 if name == "prepare-commit-msg" else 1,
    )


def _how_to_run(hook: str) -> str:
    """A shell script that acts on its own file name is sourced, so that it still sees the name it had."""
    text = hook_text(hook)
    shebang = _SHELL_SHEBANG.match(text)
    reads_its_name = any(mark in text for mark in ("basename", "${0##", "husky", '/h"'))
    if not shebang or not reads_its_name or "readlink" in text or "realpath" in text:
        return '"$kept"'
    return f"""onplan_kept="$kept" {shlex.join(shebang[1].split())} -c '. "$onplan_kept"' "${{0%.legacy}}\""""

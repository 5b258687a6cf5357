"""Whether a hook will really run onplan, through whatever stands between git and it."""

import os
import shlex
import shutil
from typing import Any, Literal, NamedTuple

from onplan.base.errors import OnplanError
from onplan.git.repository import Repository
from onplan.git.workspace import scope_of_setting
from onplan.integrations.setup import husky, lefthook
from onplan.integrations.setup.installing import forge_place, hooks_place
from onplan.integrations.setup.native_hooks import MARKER, SWITCH, Place, calls_onplan, hook_text, our_script
from onplan.integrations.setup.pre_commit import configured_hooks

_IDS_BY_HOOK = {
    "commit-msg": ("onplan", "plan-subject", "plan-scope", "plan-log-row", "plan-diff-stat"),
    "pre-push": ("onplan-push",),
}


State = Literal["ok", "warning", "error"]


class Check(NamedTuple):
    """One line of `onplan doctor`: how something stands, and the fix if that is wrong."""

    state: State
    message: str
    fix: str | None = None


class _Hook(NamedTuple):
    """How one hook reaches onplan. With neither `own_script` nor `runner`, it does not."""

    name: str
    place: Place
    own_script: str | None  # the path of the script that `onplan install` wrote
    runner: str | None  # what else calls onplan, such as pre-commit or husky
    entries: list[dict[str, Any]]  # onplan's hooks for this stage in pre-commit's config


def check_hook(repository: Repository, name: str, if_absent: State) -> Check:
    """Check that git will run onplan at this hook. `if_absent` is how grave it is if nobody has set the hook up."""
    forge = None if repository.has_work_tree else forge_place(repository)
    place = forge or hooks_place(repository)
    try:
        entries = [hook for key, hook in configured_hooks(repository).items() if key in _IDS_BY_HOOK.get(name, ())]
    except OnplanError as error:
        return Check("error", str(error), "Correct that line; pre-commit cannot run without it.")
    runner = _runner(repository, name, hook_text(place.path(name)), bool(entries))
    hook = _Hook(name, place, our_script(place, name), runner, entries)
    if not (hook.own_script or runner):
        problem, fix = _why_absent(repository, name, bool(entries), forge)
        return Check("error" if entries else if_absent, problem, fix)
    if flaw := _flaw_of_installed(repository, hook, if_absent):
        return flaw
    return Check("ok", f"the {name} hook runs onplan" + (f" through {runner}" if runner else ""))


def _flaw_of_installed(repository: Repository, hook: _Hook, if_absent: State) -> Check | None:
    """Return the first reason why a hook that is installed may still not run."""
    name, place, own = hook.name, hook.place, hook.own_script
    install = _how_to_install(repository)
    if not hook.runner and husky.is_active(repository) and place.folder.endswith("_"):
        return Check("error", f"husky will erase the {name} hook at the next `npm install`", install)
    if own and SWITCH in hook_text(own) and repository.settings.get(SWITCH) != "true":
        return Check(if_absent, f"the {name} hook in {place.folder} is not switched on for this repository", install)
    for file in filter(None, (place.path(name), own)):
        if not os.access(file, os.X_OK):
            return Check("error", f"{file} is not executable, so git skips it", f"Run `chmod +x {shlex.quote(file)}`.")
    if _needs_onplan_on_path(hook) and not shutil.which("onplan"):
        fix = "Put onplan on PATH, or run `onplan install` again."
        return Check("error", f"the {name} hook cannot find onplan", fix)
    if hook.runner == "lefthook" and name == "pre-push" and lefthook.runs_onplan(repository, name) == "command":
        return Check("warning", "lefthook skips a pre-push command when it finds no file to push", install)
    return None


def _needs_onplan_on_path(hook: _Hook) -> bool:
    if hook.runner == "pre-commit":  # it installs its own copy, except for a hook that gives its own `entry`
        return any("entry" in entry for entry in hook.entries)
    if hook.own_script and not hook.runner:
        return not _is_still_there(hook.own_script)
    return True


def _how_to_install(repository: Repository) -> str:
    return "Run `onplan install`." if repository.has_work_tree else "Run `onplan install --server`."


def _runner(repository: Repository, name: str, text: str, is_in_pre_commit: bool) -> str | None:
    """Return the name of what the hook's script hands over to, if that goes on to run onplan."""
    if is_in_pre_commit and "hook-impl" in text:
        return "pre-commit"
    if text and husky.is_active(repository) and husky.runs_onplan(repository, name):
        return "husky"
    if "lefthook" in text and lefthook.runs_onplan(repository, name):
        return "lefthook"
    return "a script of yours" if calls_onplan(text, name) and MARKER not in text else None


def _why_absent(repository: Repository, name: str, is_in_pre_commit: bool, forge: Place | None) -> tuple[str, str]:
    """Return why the hook does not run onplan, and the fix."""
    install = _how_to_install(repository)
    if forge:
        return f"no hook in {forge.folder}, the folder that this forge keeps running, runs onplan", install
    if husky.runs_onplan(repository, name):
        return f".husky/{name} has onplan, but husky is not set up in this clone", "Run `npx husky`."
    if lefthook.runs_onplan(repository, name):
        return f"lefthook's {name} hook is not installed", "Run `lefthook install`."
    if scope := scope_of_setting(repository, "core.hooksPath"):
        folder = repository.hooks_folder
        return f"the {scope} git config sets core.hooksPath to {folder}, where no {name} hook runs onplan", install
    if is_in_pre_commit:
        return f"pre-commit's {name} stage is not installed", f"Run `pre-commit install -t {name}`."
    return f"no {name} hook runs onplan", install


def _is_still_there(script: str) -> bool:
    """Return True if the Python and the package that our script names still exist."""
    lines = (line.partition("=") for line in hook_text(script).split("\n"))
    return all(os.path.exists(shlex.split(value)[0]) for key, _, value in lines if key in ("python", "package"))

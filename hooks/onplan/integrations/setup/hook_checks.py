"""Whether a hook will really run onplan, through whatever stands between git and it."""

import os
from typing import Any, Literal, NamedTuple

from onplan.base import ON_WINDOWS, limits
from onplan.base.encoding import from_git
from onplan.base.errors import OnplanError
from onplan.base.paths import name_of
from onplan.base.shell_words import quoted
from onplan.base.text import regex
from onplan.git.checkout import scope_of_setting
from onplan.git.index import is_sparse, left_out, widening_command
from onplan.git.repository import Repository
from onplan.integrations.setup import husky, lefthook
from onplan.integrations.setup.config_hooks import ConfigHook, config_hook
from onplan.integrations.setup.installing import forge_place, hooks_place
from onplan.integrations.setup.launch import onplan_on_path, starts_without
from onplan.integrations.setup.native_hooks import (
    LOCAL_HOOKS,
    MARKER,
    SWITCH,
    Place,
    calls_onplan,
    hook_text,
    launch_of,
    our_script,
)
from onplan.integrations.setup.pre_commit import COMMIT_IDS, PRE_COMMIT_CONFIG, PREK_CONFIG, PUSH_IDS, configured_hooks
from onplan.integrations.setup.set_up_files import hook_files

_IDS_BY_HOOK = {"commit-msg": COMMIT_IDS, "pre-push": PUSH_IDS}
_PUT_ON_PATH = "Put onplan on PATH to stay, as `uv tool install` and `pipx install` do."
_SHEBANG_WITH_CRLF = regex(r"#![^\n]*\r\n")

State = Literal["ok", "warning", "error"]


class Diagnosis(NamedTuple):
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


def check_hook(repository: Repository, name: str, if_absent: State, starts_python: bool = False) -> Diagnosis:
    """Check that git will run onplan at this hook. `if_absent` is how grave it is if nobody has set the hook up.

    With `starts_python`, which takes longer, it also tries whether the hook's Python can import onplan.
    """
    in_config = config_hook(repository, name)
    by_config = _check_config_hook(repository, in_config, name, if_absent) if in_config else None
    if in_config and by_config and in_config.state == "runs":
        return by_config
    forge = forge_place(repository)
    place = forge or hooks_place(repository)
    try:
        entries = [hook for key, hook in configured_hooks(repository).items() if key in _IDS_BY_HOOK.get(name, ())]
    except OnplanError as error:
        return Diagnosis("error", str(error), "Correct that line; pre-commit cannot run without it.")
    runner = _runner(repository, name, hook_text(place.path(name)), bool(entries))
    hook = _Hook(name, place, our_script(place, name), runner, entries)
    if not (hook.own_script or runner):
        problem, fix = _why_absent(repository, name, bool(entries), forge)
        return _left_out(repository, name) or by_config or Diagnosis("error" if entries else if_absent, problem, fix)
    flaw = _flaw_of_installed(repository, hook, if_absent) or _cannot_start(repository, hook, starts_python)
    return flaw or Diagnosis("ok", f"the {name} hook runs onplan" + (f" through {runner}" if runner else ""))


def _check_config_hook(repository: Repository, hook: ConfigHook, event: str, if_absent: State) -> Diagnosis:
    key = f"hook.{hook.name}"
    if hook.state == "git is too old":
        problem = f"git's config has onplan as {key}, but only git 2.54 and later run such a hook"
        return Diagnosis(if_absent, problem, f"Upgrade git. Or: {_how_to_install(repository)}")
    if hook.state == "has another event":
        fix = f"Run `git config --add {quoted(key + '.event')} {event}`."
        return Diagnosis(if_absent, f"git's config has onplan as {key}, but not for the event {event}", fix)
    if hook.state in ("is disabled", "its event is disabled"):
        switch = f"{key}.enabled" if hook.state == "is disabled" else f"hook.{event}.enabled"
        fix = f"Run `git config {quoted(switch)} true`."
        return Diagnosis(if_absent, f"{switch} turns off onplan's {event} hook", fix)
    is_lost = hook.program == "onplan" and not onplan_on_path(repository.root)
    if is_lost or ("/" in hook.program and not os.access(os.path.join(repository.root, hook.program), os.X_OK)):
        fix = _PUT_ON_PATH if is_lost else f"Correct {key}.command."
        return Diagnosis("error", f"the {event} hook cannot find {hook.program}, which {key} runs", fix)
    return Diagnosis("ok", f"the {event} hook runs onplan through {key} in git's config")


def _left_out(repository: Repository, name: str) -> Diagnosis | None:
    """Return an error if a file that would have this hook run onplan is tracked, but outside a sparse checkout."""
    if not is_sparse(repository):
        return None
    files = left_out(repository, [*hook_files(repository), PREK_CONFIG, PRE_COMMIT_CONFIG])
    texts = {path: from_git(repository.objects.read(entry.oid, limits.CONFIG_BYTES)) for path, entry in files.items()}
    ours = [path for path, text in texts.items() if "onplan" in text]
    own = [path for path in ours if name_of(path) == name or name_of(path) not in LOCAL_HOOKS]
    if not own:
        return None
    fix = f"Run `{widening_command(repository, ours)}` at the repository's root."
    return Diagnosis("error", f"{own[0]} is outside the sparse checkout, so the {name} hook does not run onplan", fix)


def _flaw_of_installed(repository: Repository, hook: _Hook, if_absent: State) -> Diagnosis | None:
    """Return the first reason why git or a runner may not run a hook that is installed."""
    name, place, own, runner, _ = hook
    install = _how_to_install(repository)
    if not runner and husky.rewrites_hooks_folder(repository) and not husky.runs_onplan(repository, name):
        return Diagnosis("error", f"husky will erase the {name} hook at the next `npm install`", install)
    if own and SWITCH in hook_text(own) and repository.settings.get(SWITCH) != "true":
        problem = f"the {name} hook in {place.folder} is not switched on for this repository"
        return Diagnosis(if_absent, problem, install)
    for file in filter(None, (place.path(name), own)):
        if not os.access(file, os.X_OK):
            return Diagnosis("error", f"{file} is not executable, so git skips it", f"Run `chmod +x {quoted(file)}`.")
        if not ON_WINDOWS and _SHEBANG_WITH_CRLF.match(hook_text(file)):
            fix = "Save it with LF. The attribute `eol=lf` in .gitattributes keeps it so."
            return Diagnosis("error", f"{file} has CRLF line ends, so it cannot start", fix)
    if runner == "lefthook" and name == "pre-push" and lefthook.runs_onplan(repository, name) == "command":
        return Diagnosis("warning", "lefthook skips a pre-push command when it finds no file to push", install)
    return None


def _cannot_start(repository: Repository, hook: _Hook, starts_python: bool) -> Diagnosis | None:
    """Return an error if the hook runs, but will not find an onplan that starts."""
    if hook.runner == "pre-commit" and not any("entry" in entry for entry in hook.entries):
        return None  # it installs its own copy
    script = None if hook.runner else hook.own_script
    launch = launch_of(script) if script else None
    if launch and launch.is_there:
        # A tracked script comes from some branch, so the program that it names is not run here.
        if starts_python and not hook.place.is_tracked and not launch.can_import:
            problem = f"the {hook.name} hook cannot start: {launch.python} does not find onplan or one of its libraries"
            return Diagnosis("error", problem, _how_to_install(repository))
        return None
    program = onplan_on_path(repository.root)
    if program and (not script or not starts_python or starts_without(program, repository.root)):
        return None
    problem = (
        f"the {hook.name} hook cannot find onplan on PATH, outside any cache or checkout, so it refuses everything"
    )
    other_fix = " Or run `onplan install` again." if launch and launch.python else ""
    return Diagnosis("error", problem, _PUT_ON_PATH + other_fix)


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
        file = f"{husky.folder_of(repository)}/{name}"
        return f"{file} has onplan, but husky is not set up in this clone", "Run `npx husky`."
    if lefthook.runs_onplan(repository, name):
        return f"lefthook's {name} hook is not installed", "Run `lefthook install`."
    if scope := scope_of_setting(repository, "core.hooksPath"):
        folder = repository.hooks_folder
        return f"the {scope} git config sets core.hooksPath to {folder}, where no {name} hook runs onplan", install
    if is_in_pre_commit:
        return f"pre-commit's {name} stage is not installed", f"Run `pre-commit install -t {name}`."
    return f"no {name} hook runs onplan", install

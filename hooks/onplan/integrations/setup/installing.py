"""Puts the hooks where they will last: with the runner or the forge that owns the hooks folder, or in it."""

import os

from onplan.base.errors import OnplanError
from onplan.base.shell_words import quoted
from onplan.git.checkout import other_worktrees, scope_of_setting, set_locally
from onplan.git.repository import Repository
from onplan.integrations.setup import husky, lefthook, native_hooks, pre_commit
from onplan.integrations.setup.config_hooks import config_hook
from onplan.integrations.setup.native_hooks import LOCAL_HOOKS, SERVER_HOOKS, SWITCH, Place, hook_text


def hooks_place(repository: Repository) -> Place:
    """Return the folder that git itself takes hooks from."""
    folder = repository.hooks_folder
    is_absolute = os.path.isabs(os.path.expanduser(repository.settings.get("core.hookspath", "")))
    is_shared = is_absolute and scope_of_setting(repository, "core.hooksPath") in ("global", "system")
    inside = repository.relative(os.path.join(folder, LOCAL_HOOKS[0])) if repository.has_work_tree else None
    is_tracked = bool(inside and not inside.startswith(".git/") and not repository.ignore_rule(inside))
    return Place(folder, None, is_tracked, is_shared)


def forge_place(repository: Repository, is_gitlab: bool = False) -> Place | None:
    """Return the folder where this server's forge keeps custom hooks, or None in a clone or if no forge runs it.

    Gitea and Forgejo rewrite `pre-receive`, which runs each file of a folder. GitLab never runs `hooks/`.
    """
    if repository.has_work_tree:
        return None
    custom = os.path.join(repository.git_dir, "custom_hooks")
    is_in_gitlabs_storage = "@hashed" in repository.git_dir or "gitlab.fullpath" in repository.settings
    if is_gitlab or os.path.isdir(custom) or is_in_gitlabs_storage:
        return Place(os.path.join(custom, "pre-receive.d"), "onplan")
    dispatcher = os.path.join(repository.git_dir, "hooks/pre-receive")
    texts = (hook_text(dispatcher + suffix) for suffix in ("", native_hooks.KEPT_SUFFIX))
    is_run = os.path.isdir(dispatcher + ".d") and any(".d/" in text or '.d"' in text for text in texts)
    return Place(dispatcher + ".d", "onplan") if is_run else None


def install_on_server(repository: Repository, is_gitlab: bool) -> list[str]:
    """Install the pre-receive hook, and return what was done."""
    own = hooks_place(repository)
    if not (place := forge_place(repository, is_gitlab)):
        return _install_native(repository, own, SERVER_HOOKS)
    return native_hooks.install(place, SERVER_HOOKS) + ([] if own.is_shared else native_hooks.uninstall(own))


def install_in_clone(repository: Repository, through_pre_commit: bool = False) -> list[str]:
    """Install the local hooks, through the project's hook runner if it has one, and return what was done."""
    done = []
    is_huskys_folder = husky.rewrites_hooks_folder(repository)
    may_be_huskys = is_huskys_folder or husky.is_active(repository) or "core.hookspath" not in repository.settings
    if husky.is_used(repository) and may_be_huskys:
        done = husky.add(repository)
        if husky.is_active(repository):
            return done
    elif lefthook.config_of(repository):
        done = lefthook.add(repository)
        if all(lefthook.runs_onplan(repository, hook) for hook in ("commit-msg", "pre-push")):
            if lefthook.activate(repository):
                return [*done, "ran `lefthook install`"]
            done.append("to do: run `lefthook install`")
    elif through_pre_commit and (config := pre_commit.config_of(repository)):
        if not pre_commit.add_to_pre_commit(repository):
            done = [f"left {config} as it is, since its layout cannot take more lines safely"]
        elif pre_commit.install_stages(repository):
            return [f"the hooks are in {config}, and its stages are installed"]
        else:
            done = [f"the hooks are in {config}; pre-commit could not install them here, so:"]
    # Until a runner takes over, git's own hooks hold the commits.
    if is_huskys_folder:
        husky.ignore_hooks_folder(repository)
    return done + _install_native(repository, hooks_place(repository), LOCAL_HOOKS)


def _install_native(repository: Repository, place: Place, names: tuple[str, ...]) -> list[str]:
    """Install git's own hook scripts. In a folder that other repositories share, switch them on for this one."""
    checkouts = [repository.root] if repository.has_work_tree else []
    done = native_hooks.install(place, names, checkouts + [other.folder for other in other_worktrees(repository)])
    if place.is_shared:
        set_locally(repository, SWITCH, "true")
        done.append(
            "core.hooksPath gives all your repositories that folder, but these hooks act only in those where "
            "`onplan install` has been run"
        )
    if place.is_tracked:
        done.append("that folder is tracked, so the hooks call the onplan on PATH")
    return done


def uninstall(repository: Repository) -> list[str]:
    """Remove onplan's hooks, or switch them off if other repositories share them, and return what was done."""
    place = hooks_place(repository)
    forge = forge_place(repository)
    if place.is_shared and any(SWITCH in hook_text(place.path(name)) for name in (*LOCAL_HOOKS, *SERVER_HOOKS)):
        set_locally(repository, SWITCH, "false")
        done = [f"the hooks in {place.folder} now leave this repository alone; they stay for the others"]
    else:
        done = native_hooks.uninstall(place)
    done += native_hooks.uninstall(forge) if forge else husky.remove(repository)
    if lefthook.runs_onplan(repository, "commit-msg"):
        done.append(f"to do: take onplan's entries out of {lefthook.config_of(repository)}")
    if repository.has_work_tree:
        done += _left_in_pre_commit(repository)
    for name in (*LOCAL_HOOKS, *SERVER_HOOKS):
        if hook := config_hook(repository, name):
            done.append(f"to do: take {quoted('hook.' + hook.name)} out of git's config")
    return done or [f"no onplan hook is installed in {place.folder}"]


def _left_in_pre_commit(repository: Repository) -> list[str]:
    """Return what is left to do in pre-commit's config. It is the team's file, so onplan takes nothing out of it."""
    try:
        entries = pre_commit.own_entries(repository)
    except OnplanError as error:
        return [f"to do: look for onplan's entries in a file that cannot be read ({error})"]
    if not entries:
        return []
    return [f"to do: take {', '.join(entries)} out of {pre_commit.config_of(repository)}; until then, they still run"]

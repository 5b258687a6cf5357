"""The files in the checkout that set onplan up, and what git must know of them so that they work for the whole team."""

import os
from collections.abc import Sequence

from onplan.base.errors import OnplanError
from onplan.base.text import first_few
from onplan.git.checkout import uncommitted_among
from onplan.git.index import left_out, outside_sparse_checkout, staged_entry, widen, widening_command
from onplan.git.repository import Repository
from onplan.integrations.setup import husky, lefthook
from onplan.integrations.setup.installing import hooks_place
from onplan.integrations.setup.native_hooks import KEPT_SUFFIX, LOCAL_HOOKS, hook_text

_EXECUTABLE = "100755"


def hook_files(repository: Repository) -> list[str]:
    """Return each path at which `install` may write or need a file, whether or not there is one."""
    return [*_scripts(repository), *lefthook.config_names()]


def _scripts(repository: Repository) -> list[str]:
    hooks = []
    for folder in (husky.folder_of(repository), *_tracked_hooks_folder(repository)):
        for name in LOCAL_HOOKS:
            hooks += [f"{folder}/{name}", f"{folder}/{name}{KEPT_SUFFIX}"]
    return list(dict.fromkeys([*hooks, *lefthook.scripts(repository)]))


def _tracked_hooks_folder(repository: Repository) -> list[str]:
    place = hooks_place(repository)
    folder = repository.relative(os.path.realpath(place.folder))
    return [folder] if folder and place.is_tracked else []


def lacking_execute_bit(repository: Repository) -> list[str]:
    """Return the scripts of ours that other clones would get without the execute bit that they need.

    Git skips such a hook. Lefthook sets the bit itself, which leaves a changed file in everyone's checkout.
    """
    hooks = [f"{folder}/{name}" for folder in _tracked_hooks_folder(repository) for name in LOCAL_HOOKS]
    scripts = [*hooks, *lefthook.scripts(repository)]
    ours = [path for path in scripts if "onplan hook" in hook_text(repository.path(path))]
    return [path for path in ours if not _will_be_executable(repository, path) and not repository.ignore_rule(path)]


def _will_be_executable(repository: Repository, path: str) -> bool:
    """Return True if the file has the execute bit once it is staged. With `core.fileMode` off, the disk has no say."""
    if os.path.islink(repository.path(path)):
        return True
    if "core.filemode" not in repository.settings or repository.is_on("core.fileMode"):
        return os.access(repository.path(path), os.X_OK)
    entry = staged_entry(repository, path)
    return bool(entry and entry.mode == _EXECUTABLE)


def bring_to_disk(repository: Repository, others: Sequence[str] = ()) -> list[str]:
    """Widen a sparse checkout to the tracked hook files and `others`, and return what was done.

    A hook that is not on disk does not run, and writing a file in its place would lose the team's version.
    """
    done = []
    # Lefthook's config says where its script is, so it may take a second round.
    for _ in range(2):
        absent = list(left_out(repository, [*hook_files(repository), husky.folder_of(repository), *others]))
        if not absent:
            break
        if not widen(repository, absent):
            raise OnplanError(_how_to_widen(repository, absent))
        done.append(f"added {first_few(absent)} to the sparse checkout")
    return done


def _how_to_widen(repository: Repository, paths: list[str]) -> str:
    command = widening_command(repository, paths)
    return (
        f"the sparse checkout leaves out {first_few(paths)}. Widening it makes git delete the ignored files in the "
        f"folders that stay outside, so move those away, run `{command}` at the repository's root, "
        "and then run this again"
    )


def changed(repository: Repository, others: Sequence[str] = ()) -> list[str]:
    """Return the hook files and `others` that differ from HEAD. For a link, that is the file that it leads to."""
    paths = (os.path.realpath(repository.path(path)) for path in (*hook_files(repository), *others))
    return uncommitted_among(repository, list(filter(None, map(repository.relative, paths))))


def make_ready_to_stage(repository: Repository, others: Sequence[str] = ()) -> list[str]:
    """See to it that a plain `git add` stages the changed set-up files as they must be, and return what was done."""
    paths = changed(repository, others)
    done = []
    if absent := outside_sparse_checkout(repository, paths):
        if not widen(repository, absent):
            return [f"to do: {_how_to_widen(repository, absent)}"]
        done.append(f"added {first_few(absent)} to the sparse checkout")
    scripts = [path for path in _scripts(repository) if path in paths]
    scripts = [path for path in scripts if os.access(repository.path(path), os.X_OK)]
    for path in lacking_execute_bit(repository):
        os.chmod(repository.path(path), 0o755)
        scripts.append(path)
    if unmarked := [path for path in dict.fromkeys(scripts) if not _will_be_executable(repository, path)]:
        # With --intent-to-add only the mode is recorded, so a commit that is being put together gains no content.
        repository.git.run("add", "--intent-to-add", "--chmod=+x", "--", *unmarked)
        done.append(f"core.fileMode is false, so `git add --chmod=+x` has marked {first_few(unmarked)} as executable")
    return done


def after_uninstall(repository: Repository) -> list[str]:
    """Unstage each removed script that was never committed, and return the scripts that differ from HEAD."""
    scripts = [path for path in _scripts(repository) if path not in lefthook.scripts(repository)]
    gone = [path for path in scripts if not os.path.lexists(repository.path(path))]
    if paths := [path for path in uncommitted_among(repository, gone) if not repository.head_tree.entry(path)]:
        repository.git.run("update-index", "--remove", "--", *paths)
    return uncommitted_among(repository, scripts)

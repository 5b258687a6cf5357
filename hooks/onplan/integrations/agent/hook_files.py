"""The files that decide whether git runs onplan's hooks."""

import os
from fnmatch import fnmatchcase

HOOK_NAMES = ("commit-msg", "prepare-commit-msg", "pre-push")


def is_or_holds_a_hook(path: str, hooks_folder: str, ignores_case: bool) -> bool:
    """Return True if a path, or a shell's pattern, covers one of those hooks in git's hooks folder.

    Husky points git at `.husky/_`, whose scripts run those in `.husky`.
    """
    folders = [hooks_folder, *([os.path.dirname(hooks_folder)] if os.path.basename(hooks_folder) == "_" else [])]
    real = os.path.join(os.path.realpath(os.path.dirname(path)), os.path.basename(path))
    folders = list(map(os.path.realpath, folders))
    if ignores_case:
        real, folders = real.lower(), [folder.lower() for folder in folders]
    for folder in folders:
        targets = [folder, *(os.path.join(folder, name) for name in HOOK_NAMES)]
        if any(real == target or _matches(target, real) for target in targets):
            return True
    return False


def _matches(target: str, pattern: str) -> bool:
    folder, name = os.path.split(pattern)
    return folder == os.path.dirname(target) and fnmatchcase(os.path.basename(target), name)

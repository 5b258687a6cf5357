"""A merge, cherry-pick, revert or rebase that has been begun and not finished."""

import os

from onplan.base.errors import OnplanError
from onplan.git.repository import Repository

_UNDER_WAY = {
    "MERGE_HEAD": "merge",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
}


def operation_under_way(repository: Repository) -> str | None:
    return next((op for name, op in _UNDER_WAY.items() if os.path.exists(os.path.join(repository.git_dir, name))), None)


def need_no_operation(repository: Repository) -> None:
    if operation := operation_under_way(repository):
        raise OnplanError(f"a {operation} is under way: finish it, or run `git {operation} --abort`, first")


def is_being_merged(repository: Repository, path: str) -> bool:
    """Return True if the path has a conflict, or an unfinished operation has changed it or had a conflict in it."""
    git = repository.git
    if git.run("ls-files", "--unmerged", "--", path):
        return True
    if not operation_under_way(repository):
        return False
    was_resolved = git.run("ls-files", "--resolve-undo", "--", path)
    return bool(was_resolved or git.run("diff-index", "--cached", "--name-only", "HEAD", "--", path))

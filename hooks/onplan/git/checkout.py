"""The person's checkout: its uncommitted files, its settings, its other worktrees and any unfinished operation.

GitPython is slow to import, so it is loaded at first use, and no verdict needs it. Its readers of the index and of refs
are left alone: they fail on SHA-256, reftable and the newer index formats."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, NamedTuple

from onplan.base.errors import OnplanError
from onplan.base.programs import search_variables
from onplan.git.process import git_program
from onplan.git.repository import Repository, branch_name

if TYPE_CHECKING:
    import git

_GIT_FOR_GITPYTHON = "GIT_PYTHON_GIT_EXECUTABLE"
_UNDER_WAY = {
    "MERGE_HEAD": "merge",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
}

_STATUS = ("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all")


class Uncommitted(NamedTuple):
    """The staged, unstaged and untracked paths. Empty untracked files stand apart: agents' sandboxes leave such."""

    paths: list[str]
    empty: list[str]

    def for_task(self, is_listed: Callable[[str], object]) -> list[str]:
        """Return what is uncommitted work for a task, to which belongs an empty file that it lists."""
        return [*self.paths, *filter(is_listed, self.empty)]


def uncommitted(repository: Repository) -> Uncommitted:
    """Return what is not committed. A worktree inside this one is no part of that."""
    nested = {path + "/" for path in nested_worktrees(repository)}
    found = Uncommitted([], [])
    for row in repository.git.fields(*_STATUS):
        path = row[3:]
        if path not in nested:
            is_empty = row.startswith("??") and _is_empty(repository.path(path))
            (found.empty if is_empty else found.paths).append(path)
    return found


def _is_empty(file: str) -> bool:
    try:
        return os.lstat(file).st_size == 0
    except OSError:
        return False


def unmerged_paths(repository: Repository) -> list[str]:
    """Return the paths that have a conflict in the index."""
    return sorted({row.partition("\t")[2] for row in repository.git.fields("ls-files", "-z", "--unmerged")})


def uncommitted_among(repository: Repository, paths: Sequence[str]) -> list[str]:
    """Return those of the paths that are staged, unstaged or untracked, without looking at the rest of the checkout."""
    rows = repository.git.fields(*_STATUS, "--", *paths) if paths else []
    return sorted({row[3:] for row in rows})


def remote_hosts(repository: Repository) -> list[str]:
    urls: list[str] = []
    with _opened(repository) as checkout:
        for remote in checkout.remotes:
            if remote.config_reader.has_option("url"):
                urls += remote.urls
    return [url.rpartition("://")[2].partition("/")[0].rpartition("@")[2].partition(":")[0] for url in urls]


def scope_of_setting(repository: Repository, name: str) -> str | None:
    """Return where the setting's value comes from: system, global, local, worktree or command. None if unset."""
    with _opened(repository) as checkout:
        found: str = checkout.git.config(name, show_scope=True, get=True, with_exceptions=False)
    return found.partition("\t")[0] or None


def set_locally(repository: Repository, name: str, value: str) -> None:
    """Set a value in this repository's own git config."""
    with _opened(repository) as checkout:
        checkout.git.config(name, value, local=True)


class Worktree(NamedTuple):
    """Another checkout of the same repository."""

    folder: str
    git_dir: str
    head: str | None  # None before its first commit
    branch: str | None

    def state_file(self, name: str) -> str:
        """Return the path of a file that onplan keeps for that worktree."""
        return os.path.join(self.git_dir, "onplan", name)


def other_worktrees(repository: Repository) -> list[Worktree]:
    """Return every worktree but this one. One whose folder has been deleted is gone, though git still lists it."""
    if not os.path.isdir(os.path.join(repository.common_dir, "worktrees")):
        return []
    found = []
    for block in repository.git.line("worktree", "list", "--porcelain").split("\n\n"):
        rows = (row.partition(" ") for row in block.split("\n"))
        record = {key: value for key, _, value in rows}
        folder = record.get("worktree", "")
        git_dir = repository.git.line("rev-parse", "--resolve-git-dir", os.path.join(folder, ".git"), accept=(0, 128))
        if git_dir and "bare" not in record and not os.path.samefile(git_dir, repository.git_dir):
            head = record["HEAD"] if record.get("HEAD", "").strip("0") else None
            found.append(Worktree(folder, git_dir, head, branch_name(record.get("branch"))))
    return found


def nested_worktrees(repository: Repository) -> list[str]:
    """Return the paths of the worktrees inside this one, such as an agent's. Git lists each as an untracked folder."""
    paths = (repository.relative(worktree.folder) for worktree in other_worktrees(repository))
    return [path for path in paths if path and not repository.head_tree.entry(path)]


def need_no_operation(repository: Repository) -> None:
    """Raise if a merge, cherry-pick, revert or rebase has been begun and not finished."""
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


def operation_under_way(repository: Repository) -> str | None:
    """Return the git command that has been begun and not finished, if there is one."""
    for name, operation in _UNDER_WAY.items():
        if os.path.exists(os.path.join(repository.git_dir, name)):
            return operation
    return None


@contextmanager
def _opened(repository: Repository) -> "Iterator[git.Repo]":
    """Yield GitPython's view of the checkout, and turn its errors into ours."""
    with _naming_our_git():
        import git

    try:
        with git.Repo(repository.root, expand_vars=False) as checkout:
            checkout.git.update_environment(GIT_OPTIONAL_LOCKS="0", **search_variables())
            yield checkout
    except (git.GitError, ValueError) as error:
        raise OnplanError(f"cannot read the checkout in {repository.root}: {error}") from None


@contextmanager
def _naming_our_git() -> Iterator[None]:
    """Tell GitPython which git to start. It reads this variable when it is imported, and starts git at once."""
    earlier = os.environ.get(_GIT_FOR_GITPYTHON)
    os.environ[_GIT_FOR_GITPYTHON] = git_program()
    try:
        yield
    finally:  # the gate's command is not to inherit it
        if earlier is None:
            del os.environ[_GIT_FOR_GITPYTHON]
        else:
            os.environ[_GIT_FOR_GITPYTHON] = earlier

"""The repository's other worktrees."""

import os
from typing import NamedTuple

from onplan.git.repository import Repository, branch_name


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
        record = {key: value for key, _, value in (row.partition(" ") for row in block.split("\n"))}
        folder, head = record.get("worktree", ""), record.get("HEAD", "")
        git_dir = repository.git.line("rev-parse", "--resolve-git-dir", os.path.join(folder, ".git"), accept=(0, 128))
        if git_dir and "bare" not in record and not os.path.samefile(git_dir, repository.git_dir):
            found.append(
                Worktree(folder, git_dir, head if head.strip("0") else None, branch_name(record.get("branch")))
            )
    return found


def nested_worktrees(repository: Repository) -> list[str]:
    """Return the paths of the worktrees inside this one, such as an agent's. Git lists each as an untracked folder."""
    paths = (repository.relative(worktree.folder) for worktree in other_worktrees(repository))
    return [path for path in paths if path and not repository.head_tree.entry(path)]

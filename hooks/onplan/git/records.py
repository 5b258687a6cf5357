"""Commits one file's new text on top of HEAD, and leaves all other work in the index and on disk as it is."""

import os

from onplan.base.encoding import to_git
from onplan.base.errors import OnplanError
from onplan.change import Entry
from onplan.git.patches import WHOLE_INDEX
from onplan.git.process import Git
from onplan.git.repository import Repository


def staged_entry(repository: Repository, path: str) -> Entry | None:
    fields = repository.git.line("ls-files", "--stage", "-z", "--", path).split(" ")
    return Entry(*fields[:2]) if fields[0] else None


def stored(repository: Repository, mode: str, data: bytes) -> Entry:
    """Write the data as a blob, and return a tree entry for it."""
    return Entry(mode, repository.git.run("hash-object", "-w", "--no-filters", "--stdin", stdin=data).decode().strip())


def commit_record(
    repository: Repository, message: str, path: str, committed: Entry | None, staged: Entry | None
) -> str:
    """Make a commit on HEAD that changes at most one path, and return its id.

    No commit hook runs. The commit holds `committed` at the path, and the index gets `staged`; None leaves either as it
    is.
    """
    head = repository.require("HEAD")
    aside = Git(repository.root, {"GIT_INDEX_FILE": os.path.join(repository.temporary_folder(), "index")})
    aside.run(*WHOLE_INDEX, "-c", "core.sparseCheckout=false", "read-tree", head)
    _stage(aside, path, committed)
    signing = ["-S"] if repository.git.line("config", "--bool", "commit.gpgSign", accept=(0, 1)) == "true" else []
    command = (
        "-c",
        "i18n.commitEncoding=UTF-8",
        "commit-tree",
        *signing,
        "-p",
        head,
        aside.line(*WHOLE_INDEX, "write-tree"),
    )
    commit = repository.git.run(*command, stdin=to_git(message)).decode().strip()
    earlier = staged and staged_entry(repository, path)
    stage(repository, path, staged)
    try:
        repository.git.run("update-ref", "-m", "onplan stop", "HEAD", commit, head)
    except OnplanError:
        stage(repository, path, earlier)
        raise
    return commit


def stage(repository: Repository, path: str, entry: Entry | None, is_off_disk: bool = False) -> None:
    """Put the entry in the index. Git goes on leaving the disk alone for a file where it did, as in a sparse checkout.

    `is_off_disk` asks for the same, for a new file. Without it, git would take the file for deleted.
    """
    is_off_disk = is_off_disk or repository.git.line("ls-files", "-t", "--", path).startswith("S ")
    _stage(repository.git, path, entry)
    if entry and is_off_disk:
        repository.git.run("update-index", "--skip-worktree", "--", path)


def _stage(git: Git, path: str, entry: Entry | None) -> None:
    if entry:
        git.run("update-index", "--add", "--cacheinfo", entry.mode, entry.oid, path)

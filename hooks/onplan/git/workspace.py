"""The person's checkout, through GitPython. It is slow to import, so no verdict uses this module."""

from onplan.base.encoding import from_git
from onplan.base.errors import OnplanError
from onplan.git.repository import Repository


def _ask(repository: Repository, *args: str) -> str:
    import git

    # The command interface, since GitPython's own readers fail on SHA-256, reftable and the newer index formats.
    try:
        output = git.Git(repository.root).execute(
            ["git", "--no-optional-locks", *args],
            with_extended_output=False,
            as_process=False,
            stdout_as_string=False,
        )
    except git.GitError as error:
        raise OnplanError(f"git {args[0]} failed: {error}") from None
    assert isinstance(output, bytes)
    return from_git(output)


def uncommitted_paths(repository: Repository) -> list[str]:
    """Staged, unstaged and untracked paths."""
    status = _ask(repository, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all")
    return [row[3:] for row in status.split("\0") if row]


def remote_urls(repository: Repository) -> list[str]:
    return [row.partition("\t")[2] for row in _ask(repository, "remote", "-v").splitlines()]

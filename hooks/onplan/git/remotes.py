"""What a clone knows of the branches and tags of the remote that it is pushing to."""

from typing import NamedTuple

from onplan.base.text import quoted
from onplan.git.repository import Repository, branch_name


class RemoteRefs(NamedTuple):
    default: str | None
    tips: dict[str, str]  # by ref; only those whose commit this clone has
    unseen: frozenset[str] = frozenset()  # the names of the remote's other branches


def is_single_branch(repository: Repository, remote: str) -> bool:
    """Return True if the clone fetches only some of a remote's branches, as after `--single-branch` or `--depth`."""
    return "*" not in repository.settings.get(f"remote.{remote}.fetch", "*")


def fetch_command(branch: str) -> str:
    """Return the command that fetches a branch of origin, even into a single-branch clone, for someone to run."""
    return quoted("git", "fetch", "origin", f"+refs/heads/{branch}:refs/remotes/origin/{branch}")


def remote_refs(repository: Repository, remote: str) -> RemoteRefs:
    """Return the remote's branches as last fetched. If this clone does not fetch them all, ask the remote too."""
    tracked = {f"refs/heads/{name}": oid for name, oid in repository.branches(remote).items()}
    default = repository.default_branch(remote)
    if tracked and not is_single_branch(repository, remote):
        return RemoteRefs(default, tracked)
    command = ("ls-remote", "--symref", "--", remote, "HEAD", "refs/heads/*", "refs/tags/*")
    listed = {}
    for row in repository.git.rows(*command, accept=(0, 128)):
        value, _, ref = row.partition("\t")
        if value.startswith("ref: refs/heads/") and ref == "HEAD":
            default = value.removeprefix("ref: refs/heads/")
        elif ref.startswith(("refs/heads/", "refs/tags/")):
            listed[ref] = value
    present = {ref: tip for ref, oid in listed.items() if (tip := repository.resolve(oid))}
    pulled = {ref: oid for ref, oid in _last_pulled(repository).items() if ref in listed}
    tips = pulled | tracked | present
    return RemoteRefs(
        default, tips, frozenset(name for ref in listed.keys() - tips.keys() if (name := branch_name(ref)))
    )


def _last_pulled(repository: Repository) -> dict[str, str]:
    """Return the branches of the last fetch. In a single-branch clone, `git pull origin main` leaves no other trace."""
    found = {}
    for line in (repository.git_file("FETCH_HEAD") or "").split("\n"):
        oid, _, source = line.partition("\t")
        name = source.partition("branch '")[2]
        if name and (tip := repository.resolve(oid)):
            found["refs/heads/" + name.rpartition("' of ")[0]] = tip
    return found

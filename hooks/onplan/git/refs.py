"""Which commits some revisions name, and what a clone knows of a remote's branches and tags."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple

from onplan.base.encoding import to_git
from onplan.base.errors import OnplanError
from onplan.base.shell_words import quoted
from onplan.change import Commits
from onplan.git.repository import Repository, branch_name

# Only these vouch for a commit. A forge fills refs of its own without running a hook.
JUDGED_REFS = ("refs/heads/", "refs/tags/")


def walk(repository: Repository, tips: Iterable[str], known: Iterable[str] = (), *options: str) -> Commits:
    """Return the commits that the tips have and the known commits lack: each with its parents, oldest first."""
    names = [*tips, *(f"^{oid}" for oid in known)]
    request = "".join(f"{name}\n" for name in names)
    rows = repository.git.rows("rev-list", "--parents", "--topo-order", "--stdin", *options, stdin=to_git(request))
    return [(ids[0], ids[1:]) for ids in map(str.split, reversed(rows))]


def named_commits(repository: Repository, revisions: Sequence[str]) -> Commits:
    """Return the commits that the revisions name.

    As for `git show`, a name is one commit, `A..B` is a range, and `^A` makes the names tips of a range. As for
    `git diff`, `A...B` is what B has gained since it left A, and so the same range.
    """
    singles: list[str] = []
    ranges: list[list[str]] = []
    for revision in revisions:
        is_range = ".." in revision or revision.startswith("^") or revision.endswith(("^!", "^@", "^-"))
        if is_range and not revision.startswith(":/"):
            ranges.append(_range_ends(repository, revision))
        else:
            singles.append(repository.require(revision))
    if any(revision.startswith("^") for revision in revisions):
        return walk(repository, chain(singles, *ranges))
    if len(revisions) == 1:
        return walk(repository, ranges[0]) if ranges else walk(repository, singles, (), "--no-walk")
    wanted = set(singles)
    for ends in ranges:
        wanted.update(oid for oid, _ in walk(repository, ends))
    return [commit for commit in walk(repository, wanted) if commit[0] in wanted]


def named_base(revisions: Sequence[str]) -> str | None:
    """Return the A of a lone `A..B` or `A...B`, or of `B ^A`."""
    excluded = [revision[1:] for revision in revisions if revision.startswith("^")]
    if len(revisions) == 1 and ".." in revisions[0] and not revisions[0].startswith(":/"):
        excluded = [revisions[0].partition("..")[0] or "HEAD"]
    return excluded[0] if len(excluded) == 1 else None


def _range_ends(repository: Repository, revision: str) -> list[str]:
    """Return a range as the ids that `rev-list` takes, with `^` before each one to leave out."""
    for end in revision.replace("...", "..").removeprefix("^").split(".."):
        repository.require(end.removesuffix("^!").removesuffix("^@").removesuffix("^-") or "HEAD")
    if revision.startswith("-"):
        raise OnplanError(f"unknown revision {revision!r}")
    return repository.git.line("rev-parse", "--revs-only", revision.replace("...", ".."), "--").split()


def branches_and_tags(repository: Repository) -> dict[str, str]:
    rows = repository.git.rows("for-each-ref", "--format=%(objectname) %(refname)", *JUDGED_REFS)
    fields = (row.partition(" ") for row in rows)
    return {ref: oid for oid, _, ref in fields}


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
        elif ref.startswith(JUDGED_REFS):
            listed[ref] = value
    present = {ref: tip for ref, oid in listed.items() if (tip := repository.resolve(oid))}
    pulled = {ref: oid for ref, oid in _last_pulled(repository).items() if ref in listed}
    tips = pulled | tracked | present
    unseen = map(branch_name, listed.keys() - tips.keys())
    return RemoteRefs(default, tips, frozenset(filter(None, unseen)))


def _last_pulled(repository: Repository) -> dict[str, str]:
    """Return the branches of the last fetch. In a single-branch clone, `git pull origin main` leaves no other trace."""
    found = {}
    for line in (repository.git_file("FETCH_HEAD") or "").split("\n"):
        oid, _, source = line.partition("\t")
        name = source.partition("branch '")[2]
        tip = repository.resolve(oid) if name else None
        if tip:
            found["refs/heads/" + name.rpartition("' of ")[0]] = tip
    return found

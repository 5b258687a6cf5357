"""Which commits a set of revisions means: each with its parents, oldest first."""

from collections.abc import Iterable, Sequence

from onplan.base.encoding import to_git
from onplan.base.errors import OnplanError
from onplan.change import Commits
from onplan.git.repository import Repository

# Only these vouch for a commit. A forge fills refs of its own without running a hook.
JUDGED_REFS = ("refs/heads/", "refs/tags/")


def walk(repository: Repository, tips: Iterable[str], known: Iterable[str] = (), *options: str) -> Commits:
    """Return the commits that the tips have and the known commits lack."""
    request = "".join(f"{name}\n" for name in [*tips, *(f"^{oid}" for oid in known)])
    rows = repository.git.rows("rev-list", "--parents", "--topo-order", "--stdin", *options, stdin=to_git(request))
    return [(ids[0], ids[1:]) for ids in map(str.split, reversed(rows))]


def named_commits(repository: Repository, revisions: Sequence[str]) -> Commits:
    """Return the commits that the revisions name.

    As for `git show`, a name is one commit, `A..B` is a range, and `^A` makes the names tips of a range.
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
        return walk(repository, [*singles, *(end for ends in ranges for end in ends)])
    if len(revisions) == 1:
        return walk(repository, ranges[0]) if ranges else walk(repository, singles, (), "--no-walk")
    wanted = {*singles, *(oid for ends in ranges for oid, _ in walk(repository, ends))}
    return [commit for commit in walk(repository, wanted) if commit[0] in wanted]


def named_base(revisions: Sequence[str]) -> str | None:
    """Return the A of a lone `A..B`, or of `B ^A`."""
    excluded = [revision[1:] for revision in revisions if revision.startswith("^")]
    if len(revisions) == 1 and ".." in revisions[0] and "..." not in revisions[0] and not revisions[0].startswith(":/"):
        excluded = [revisions[0].partition("..")[0] or "HEAD"]
    return excluded[0] if len(excluded) == 1 else None


def _range_ends(repository: Repository, revision: str) -> list[str]:
    """Return a range as the ids that `rev-list` takes, with `^` before each one to leave out."""
    for end in revision.replace("...", "..").removeprefix("^").split(".."):
        repository.require(end.removesuffix("^!").removesuffix("^@").removesuffix("^-") or "HEAD")
    if revision.startswith("-"):
        raise OnplanError(f"unknown revision {revision!r}")
    return repository.git.line("rev-parse", "--revs-only", revision, "--").split()


def branches_and_tags(repository: Repository) -> dict[str, str]:
    rows = repository.git.rows("for-each-ref", "--format=%(objectname) %(refname)", *JUDGED_REFS)
    return {ref: oid for oid, _, ref in (row.partition(" ") for row in rows)}

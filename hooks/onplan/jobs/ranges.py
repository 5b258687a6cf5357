"""Which commits are new: for `check`, a push, a CI job and a checkout.

Each layer knows different things, and says them here as a `Range`. From there on, all are judged in the same way.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from onplan.change import Commits
from onplan.commit_graph import Branches, Placement
from onplan.git.ranges import JUDGED_REFS, branches_and_tags, named_base, named_commits, refs_on_remote, walk
from onplan.git.repository import Repository, branch_name
from onplan.jobs.branches import LocalBranches, MovedBranches


class Target(NamedTuple):
    """A branch that a range is headed for, as it stood before the range."""

    name: str
    tip: str


class Range(NamedTuple):
    """The commits to judge, and all that is known from outside them."""

    commits: Commits
    branches: Branches
    placement: Placement = Placement()
    targets: Sequence[Target] = ()  # the first that holds none of the commits gives the config
    before: Mapping[str, str] = {}  # the team's branches as they stood before the push or job
    is_clone: bool = False  # then a branch that `before` lacks may only be unfetched
    pushed_to: Mapping[str, str | None] = {}  # in a push, each commit's branch

    def placement_of(self, commit: str | None) -> Placement:
        return Placement(self.pushed_to[commit]) if commit and commit in self.pushed_to else self.placement


class RefMove(NamedTuple):
    """One ref of a push, with the commits that it names."""

    ref: str
    old: str | None  # None for a new ref, or where this repository lacks the commit
    new: str


class Job(NamedTuple):
    """What a CI provider says about the commits that a job is for."""

    provider: str
    default: str | None
    placement: Placement
    tip: str | None = None  # None when there is nothing to check
    known: Sequence[str] = ()  # the range is what the tip has and these lack
    base: str | None = None  # the config's source where the default branch cannot be
    moved: Mapping[str, str | None] = {}  # the branch that a push moved, with where it stood
    title: str | None = None  # of a pull request
    merge_result: str | None = None  # the provider's trial merge of a pull request
    remark: str = ""  # to end the note with


def named_range(repository: Repository, revisions: Sequence[str], branch: str | None) -> Range:
    """Return the range of `onplan check REV...`: just the commits that are named."""
    commits, base = named_commits(repository, revisions), named_base(revisions)
    targets = [Target(base, repository.require(base))] if base else []
    branches = LocalBranches(repository)
    return Range(commits, branches, Placement(branch), targets, repository.shared_branches(), is_clone=True)


def checkout_range(repository: Repository, head: str, since: str | None) -> Range:
    """Return the commits that led to a checkout: those since the default branch or, if it has them all, the last."""
    branches = LocalBranches(repository)
    if since:
        known = [repository.require(since)]
    else:
        known = branches.tips(branches.default)[:1] if branches.default else []
    commits = (walk(repository, [head], known) if known else []) or walk(repository, [head], (), "--no-walk")
    return Range([(oid, parents) for oid, parents in commits if parents], branches)


def pushed_range(repository: Repository, moves: Sequence[RefMove], remote: str | None) -> Range:
    """Return the commits of a push that no branch or tag of the server has yet. `remote` is None on the server."""
    held = refs_on_remote(repository, remote) if remote else branches_and_tags(repository)
    held |= {move.ref: move.old for move in moves if move.old and move.ref.startswith(JUDGED_REFS)}
    judged = set(held.values())
    if remote:  # what any other remote has is not the pusher's to answer for
        judged |= {oid for ref, (oid, _) in repository.refs.items() if not branch_name(ref)}
    parents_of: dict[str, list[str]] = {}
    pushed_to: dict[str, str | None] = {}
    # A commit that several refs bring counts as the first branch's. Each walk is oldest first, and so is their sum.
    for move in sorted(moves, key=lambda move: not branch_name(move.ref)):
        for oid, parents in walk(repository, [move.new], judged) if move.new not in judged else ():
            parents_of.setdefault(oid, parents)
            pushed_to.setdefault(oid, branch_name(move.ref))
    default, before = repository.default_branch(remote or "origin"), _branches_among(held)
    branches = MovedBranches(default, before, _branches_among({move.ref: move.new for move in moves}))
    targets = _targets(before, default)
    return Range(list(parents_of.items()), branches, Placement(), targets, before, pushed_to=pushed_to)


def job_range(repository: Repository, job: Job) -> Range:
    """Return the commits of a CI job, with the branches put back to where they stood before it."""
    local_default = {name: tip for name, tip in repository.branches(None).items() if name == job.default}
    now = local_default | repository.shared_branches()
    # A branch that the push created held nothing before it; the default branch stands in, so it is not missing.
    stand_in = now.get(job.default) if job.default and job.default not in job.moved else None
    put_back = now | {name: tip or stand_in for name, tip in job.moved.items()}
    before = {name: tip for name, tip in put_back.items() if tip}
    base = [Target("the base", job.base)] if job.base else []
    targets = [*_targets(before, job.default), *base, *_targets(before, job.placement.into)]
    commits = walk(repository, [job.tip], job.known) if job.tip else []
    return Range(commits, MovedBranches(job.default, before, now), job.placement, targets, before, is_clone=True)


def _branches_among(refs: Mapping[str, str]) -> dict[str, str]:
    return {name: oid for ref, oid in refs.items() if (name := branch_name(ref))}


def _targets(before: Mapping[str, str], name: str | None) -> list[Target]:
    return [Target(name, before[name])] if name and name in before else []

"""Which commits are new: for `check`, a push, a CI job and a checkout.

Each layer knows different things, and says them here as a `Range`. From there on, all are judged in the same way.
"""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from onplan.base.errors import ShallowError
from onplan.change import Commits
from onplan.commit_graph import Branches, Placement, Target
from onplan.git.refs import (
    JUDGED_REFS,
    RemoteRefs,
    branches_and_tags,
    fetch_command,
    named_base,
    named_commits,
    remote_refs,
    walk,
)
from onplan.git.repository import Repository, branch_name
from onplan.jobs.branches import LocalBranches, MovedBranches
from onplan.jobs.judged import JudgedWork


class Range(NamedTuple):
    """The commits to judge, and all that is known from outside them."""

    commits: Commits
    branches: Branches
    placement: Placement = Placement()
    targets: Sequence[Target] = ()  # the first that holds none of the commits gives the config
    before: Mapping[str, str] = {}  # the team's branches as they stood before the push or job
    is_clone: bool = False  # in `check` and CI, a branch that `before` lacks may only be unfetched
    unseen: Collection[str] = ()  # at pre-push, the server's branches that this clone cannot see
    pushed_to: Mapping[str, str | None] = {}  # in a push, each commit's branch
    notes: Sequence[str] = ()  # for the report, on what was left out or could not be seen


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
    is_given: bool = False  # the user gave the base, so no commit since that is left out
    remark: str = ""  # to end the note with


def named_range(repository: Repository, revisions: Sequence[str], branch: str | None) -> Range:
    """Return the range of `onplan check REV...`: just the commits that are named."""
    commits = named_commits(repository, revisions)
    base = named_base(revisions)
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
    commits = walk(repository, [head], known) if known else []
    commits = commits or walk(repository, [head], (), "--no-walk")
    return Range([(oid, parents) for oid, parents in commits if parents], branches)


def pushed_range(repository: Repository, moves: Sequence[RefMove], remote: str | None) -> Range:
    """Return the commits of a push that no branch or tag of the server has yet. `remote` is None on the server."""
    if remote:
        default, held, unseen = remote_refs(repository, remote)
    else:
        default, held, unseen = RemoteRefs(repository.default_branch(), branches_and_tags(repository))
    held |= {move.ref: move.old for move in moves if move.old and move.ref.startswith(JUDGED_REFS)}
    before = _branches_among(held)
    after = _branches_among({move.ref: move.new for move in moves})
    judged = JudgedWork(repository, default, before)
    judged.vouch_by((branch_name(ref), tip) for ref, tip in held.items())
    if remote:  # what any other remote has is not the pusher's to answer for
        judged.vouch_by(_remote_tracking_branches(repository))
    commits, pushed_to = _new_in_push(moves, judged)
    notes = []
    if default in unseen:
        notes.append(f"this clone cannot see {default}, so what depends on it is left to the server")
    return Range(
        commits,
        MovedBranches(default, before, after, unseen),
        targets=_targets(before, default),
        before=before,
        unseen=unseen,
        pushed_to=pushed_to,
        notes=notes,
    )


def _new_in_push(moves: Sequence[RefMove], judged: JudgedWork) -> tuple[Commits, dict[str, str | None]]:
    """Return a push's commits that have not been judged, and each one's branch: the first of those that bring it."""
    moves = [move for move in moves if not judged.is_ignored(branch_name(move.ref))]
    moves.sort(key=lambda move: not branch_name(move.ref))  # branches before tags
    commits = judged.new_commits([move.new for move in moves])
    # For each commit, the place in `moves` of the first one that brings it. Children hand it down to their parents.
    first_move = {move.new: place for place, move in reversed(list(enumerate(moves)))}
    for oid, parents in reversed(commits):
        for parent in parents:
            first_move[parent] = min(first_move[oid], first_move.get(parent, len(moves)))
    commits.sort(key=lambda commit: first_move[commit[0]])  # ref by ref, and still each after its parents
    return commits, {oid: branch_name(moves[first_move[oid]].ref) for oid, _ in commits}


def _remote_tracking_branches(repository: Repository) -> list[tuple[str, str]]:
    refs = ((ref, tip) for ref, (tip, link) in repository.refs.items() if not branch_name(ref) and not link)
    return [(ref.split("/", 3)[-1], tip) for ref, tip in refs]


def job_range(repository: Repository, job: Job) -> Range:
    """Return the commits of a CI job, with the branches put back to where they stood before it."""
    shared = repository.shared_branches()
    now = {name: tip for name, tip in repository.branches(None).items() if name == job.default} | shared
    # A branch that the push created held nothing before it; the default branch stands in, so it is not missing.
    stand_in = now.get(job.default) if job.default and job.default not in job.moved else None
    put_back = now | {name: tip or stand_in for name, tip in job.moved.items()}
    before = {name: tip for name, tip in put_back.items() if tip}
    base = [Target("the base", job.base)] if job.base else []
    commits, notes = _new_in_job(repository, job, JudgedWork(repository, job.default, before), shared)
    return Range(
        commits,
        MovedBranches(job.default, before, now),
        job.placement,
        [*_targets(before, job.default), *base, *_targets(before, job.placement.into)],
        before,
        is_clone=True,
        notes=notes,
    )


def _new_in_job(
    repository: Repository, job: Job, judged: JudgedWork, shared: Mapping[str, str]
) -> tuple[Commits, list[str]]:
    """Return a job's commits that have not been judged, and a note if that is not just what the job names."""
    landing = job.placement.into or job.placement.branch
    if not job.tip:
        return [], []
    if not job.is_given and judged.is_ignored(landing):
        return [], [f"{landing} is in ignore_branches, so nothing is checked"]
    judged.vouch_by((None, tip) for tip in job.known)
    notes = []
    # For a request into the default branch, the base says what that held; its tip may have the request by now.
    if job.default and job.placement.into not in (None, job.default):
        if job.default in shared:
            judged.vouch_by([(job.default, shared[job.default])])
            notes.append(f"the commits that {job.default} holds are left out")
        else:
            fetch = fetch_command(job.default)
            notes.append(f"this clone lacks {job.default}, so its commits are checked too: run `{fetch}`")
    commits = judged.new_commits([job.tip])
    if repository.is_shallow and job.known and not all(parents for _, parents in commits):
        # The walk ran past the job's base, which may have these very commits below its own cut.
        raise ShallowError("it does not show where this branch left its base")
    return commits, notes


def _branches_among(refs: Mapping[str, str]) -> dict[str, str]:
    return {name: oid for ref, oid in refs.items() if (name := branch_name(ref))}


def _targets(before: Mapping[str, str], name: str | None) -> list[Target]:
    return [Target(name, before[name])] if name and name in before else []

"""A push, as its sender or its receiver sees it: which commits are new, and where the branches stood."""

from collections.abc import Sequence
from typing import NamedTuple

from onplan.base.errors import OnplanError
from onplan.change import Branches
from onplan.git.ranges import JUDGED_REFS, branches_and_tags, refs_on_remote, walk
from onplan.git.repository import Repository, branch_name
from onplan.jobs.stored import Progress, RangeCheck
from onplan.jobs.trust import Range, Target
from onplan.judge import Options
from onplan.verdict import Report

# A forge copies a fork's commits there to show them. They never count as judged, so a merge of them still is.
_FORGES_OWN = tuple(
    f"refs/{name}/" for name in ("pull", "pull-requests", "merge-requests", "keep-around", "pipelines", "environments")
)


class Update(NamedTuple):
    ref: str
    old: str  # empty or zeros for a new ref
    new: str  # zeros for a deletion


def read_updates(text: str, is_server: bool) -> list[Update]:
    """From what git gives pre-receive or pre-push. A local ref may hold spaces, so lines split from the right."""
    updates = []
    for line in filter(None, text.split("\n")):
        fields = line.rstrip("\r").rsplit(" ", 3)
        if len(fields) != (3 if is_server else 4):
            raise OnplanError(f"cannot read this line of the push: {line}")
        updates.append(
            Update(fields[2], fields[0], fields[1]) if is_server else Update(fields[2], fields[3], fields[1])
        )
    return updates


def check_push(
    repository: Repository, updates: Sequence[Update], remote: str | None, options: Options, progress: Progress
) -> Report:
    """`remote` is None on the server."""
    passed_over = ("refs/notes/", *(() if remote else _FORGES_OWN))
    updates = [update for update in updates if update.new.strip("0") and not update.ref.startswith(passed_over)]
    for update in updates:
        if not repository.objects.identify(update.new):
            raise OnplanError(f"git object {update.new}, pushed to {update.ref}, is missing")
    tips = {update.ref: tip for update in updates if (tip := repository.resolve(update.new))}  # a tag may name a blob
    if not tips:
        return Report("commit", [])
    olds = {update.ref: old for update in updates if update.old.strip("0") and (old := repository.resolve(update.old))}
    held = refs_on_remote(repository, remote) if remote else branches_and_tags(repository)
    held |= {ref: old for ref, old in olds.items() if ref.startswith(JUDGED_REFS)}
    judged = {*held.values(), *(oid for ref, (oid, _) in repository.refs.items() if remote and not branch_name(ref))}
    fresh = sorted((ref for ref in tips if tips[ref] not in judged), key=lambda ref: not branch_name(ref))
    ranges = {ref: walk(repository, [tips[ref]], judged) for ref in fresh}
    # Each range is oldest first, so parents still precede children.
    commits = list({oid: (oid, parents) for own in ranges.values() for oid, parents in own}.values())
    pushed_to = {oid: branch_name(ref) for ref, own in reversed(ranges.items()) for oid, _ in own}

    def tips_of(branch: str) -> list[str]:
        return [refs[ref] for refs in (held, tips) if (ref := f"refs/heads/{branch}") in refs]

    default = repository.default_branch(remote or "origin")
    before = {name: oid for ref, oid in held.items() if (name := branch_name(ref))}
    targets = [Target(default, before[default])] if default and default in before else []
    span = Range(commits, Branches(None, lambda: default, tips_of), targets, lambda: before, pushed_to=pushed_to)
    check = RangeCheck(repository, span)
    return Report("commit", list(progress(check.verdicts(options), len(commits))), check.notes)

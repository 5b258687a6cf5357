"""A push, as its sender or its receiver sees it: which commits are new, and whose config judges them."""

from collections.abc import Sequence

from onplan.base.errors import OnplanError
from onplan.checks.governing import GoverningByCommit
from onplan.checks.stored import Progress, check_commits, in_order, on_branch, target_config
from onplan.git.ranges import tips_of, tips_on_remote, walk
from onplan.git.repository import Repository, branch_name
from onplan.judge import Options
from onplan.rules.case import Branches
from onplan.verdict import Report


class Update:
    def __init__(self, ref: str, old: str | None, new: str) -> None:
        self.ref = ref
        self.old = old if old and old.strip("0") else None
        self.new = new

    @property
    def brings_work(self) -> bool:
        return bool(self.new.strip("0")) and not self.ref.startswith("refs/notes/")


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
    updates = [update for update in updates if update.brings_work]
    for update in updates:
        if not repository.objects.identify(update.new):
            raise OnplanError(f"git object {update.new}, pushed to {update.ref}, is missing")
    tips = {update.ref: tip for update in updates if (tip := repository.resolve(update.new))}  # a tag may name a blob
    if not tips:
        return Report("commit", [])
    olds = {update.ref: old for update in updates if update.old and (old := repository.resolve(update.old))}
    known = [*olds.values(), *(tips_on_remote(repository, remote) if remote else tips_of(repository))]
    default = repository.default_branch(remote or "origin")
    incoming = {name: tip for ref, tip in tips.items() if (name := branch_name(ref))}
    ranges = {ref: walk(repository, [tips[ref]], known) for ref in sorted(tips, key=lambda ref: not branch_name(ref))}
    commits = in_order(list(ranges.values()))

    branches: dict[str, Branches] = {}
    for ref, own in reversed(ranges.items()):
        facts = on_branch(repository, own, branch_name(ref), lambda: default, incoming)
        branches |= {oid: facts for oid, _ in own}
    before = repository.refs.get(f"refs/remotes/{remote}/{default}" if remote else f"refs/heads/{default}")
    target = olds.get(f"refs/heads/{default}") or (before[0] if before else _untracked(repository, default, known))
    config, note = (
        target_config(repository, target, default or "the default branch", commits) if commits else (None, "")
    )
    verdicts = check_commits(repository, commits, options, GoverningByCommit(repository, config), branches.__getitem__)
    return Report("commit", list(progress(verdicts, len(commits))), [note] if commits else [])


def _untracked(repository: Repository, default: str | None, known: list[str]) -> str | None:
    """With no tracking ref, as when pushing to a URL: a tip of the default branch that the remote is seen to have."""
    return next((tip for tip in repository.branch_tips(default or "") if tip in known), None)

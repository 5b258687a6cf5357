"""Judging stored commits, each on its own and by the plans as they were."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache

from onplan.base.errors import OnplanError
from onplan.checks.governing import GoverningByCommit
from onplan.checks.range_watch import RangeWatch
from onplan.config import CONFIG_PATH, Config, ConfigError
from onplan.git.changes import stored_changes
from onplan.git.history import GitHistory
from onplan.git.ranges import Commits, walk
from onplan.git.repository import Repository
from onplan.judge import Options, judge
from onplan.rules.case import Branches, Case
from onplan.tasks.classify import Classifier
from onplan.tasks.commits import TaskCommits, keys_of_message
from onplan.verdict import Verdict

Progress = Callable[[Iterator[Verdict], int], Iterable[Verdict]]
_UNKNOWN_BRANCH = Branches(None, lambda: None)


def check_commits(
    repository: Repository,
    commits: Commits,
    options: Options,
    governing_by_commit: GoverningByCommit,
    branches_of: Callable[[str], Branches] = lambda commit: _UNKNOWN_BRANCH,
) -> Iterator[Verdict]:
    inner = {parent for _, parents in commits for parent in parents}
    tips = [oid for oid, _ in commits if oid not in inner]
    history = GitHistory(repository, tips, keys_of_message, cached=False)
    watch = RangeWatch(governing_by_commit, history)
    for change in stored_changes(repository, commits):
        assert change.commit
        governing = governing_by_commit.at(change.parents[0] if change.parents else None)
        if governing.failure and CONFIG_PATH not in change.files:
            raise OnplanError(f"the config that governs {change.commit[:10]} is broken: {governing.failure}")
        task_commits = TaskCommits(history, governing.catalog, governing.config, change.parents, change.commit)
        branches = branches_of(change.commit)
        identity = Classifier(
            change, governing.config, task_commits, branches.name, not governing_by_commit.reviewed
        ).identify()
        case = Case(change, governing.config, task_commits, branches, identity)
        governing_by_commit.follow(change, governing)
        watches = options.runs("plan-widened", governing.config) and not governing_by_commit.reviewed
        yield judge(case, options, tuple(watch.see(case, watches)))


def on_branch(
    repository: Repository,
    commits: Commits,
    name: str | None,
    default: Callable[[], str | None],
    incoming: Mapping[str, str] | None = None,
) -> Branches:
    """`incoming` holds the new tips of branches that arrive with the commits."""

    @cache
    def missing_from(branch: str) -> set[str]:
        tips = [*repository.branch_tips(branch), *([incoming[branch]] if incoming and branch in incoming else [])]
        return {oid for oid, _ in walk(repository, (oid for oid, _ in commits), tips)}

    return Branches(name, cache(default), lambda branch, commit: commit not in missing_from(branch))


def target_config(repository: Repository, target: str | None, name: str, commits: Commits) -> tuple[Config | None, str]:
    """The config of the branch that commits are headed for, if it has one, and a note that says whose is used."""
    tree = repository.objects.tree
    entry = tree(target).entry(CONFIG_PATH)
    if not target or not entry:
        return None, f"config: {name} has none, so each commit's parent gives it"
    try:
        return GoverningByCommit(repository).config_in(entry), f"config: from {name} at {target[:10]}"
    except ConfigError as error:
        for oid, parents in commits:
            if parents and tree(parents[0]).entry(CONFIG_PATH) == entry != tree(oid).entry(CONFIG_PATH):
                return None, f"config: broken on {name} and changed here, so each commit's parent gives it"
        raise OnplanError(f"the config on {name} is broken: {error}. Push its repair first.") from None


def in_order(groups: Sequence[Commits]) -> Commits:
    """Several ranges as one, each commit once. Each range is oldest first, so parents still precede children."""
    return list({oid: (oid, parents) for group in groups for oid, parents in group}.values())

"""Judges history by every rule, for `audit` and `init`."""

from onplan.base.paths import Patterns
from onplan.base.text import counted
from onplan.change import Commits
from onplan.config import Config
from onplan.git.repository import Repository
from onplan.jobs.branches import LocalBranches
from onplan.jobs.governing import Overrides
from onplan.jobs.ranges import Range
from onplan.jobs.stored import Progress, RangeCheck
from onplan.judge import Options
from onplan.verdict import RULES
from onplan.workflow.adherence import Audit


def audit_commits(repository: Repository, commits: Commits, config: Config, progress: Progress, tables: bool) -> Audit:
    """Judge the commits and return the figures. One config judges them all, to show what that config would do."""
    whole = without_shallow_cut(repository, commits)
    rules = frozenset(RULES) - {"plan-widened"}
    notes = []
    if repository.is_shallow:
        rules -= {"once", "order"}
        notes.append("this clone is shallow: older commits, and the rules once and order, are left out")
    options, strict = Options(rules, tables=tables), _made_strict(config)
    verdicts = RangeCheck(repository, Range(whole, LocalBranches(repository)), Overrides(strict)).verdicts(options)
    judged = list(progress(verdicts, len(whole)))
    if incomplete := sum(not verdict.is_complete for verdict in judged):
        notes.append(f"left out {counted(incomplete, 'commit')} with missing git objects")
    return Audit([verdict for verdict in judged if verdict.is_complete], config, notes)


def without_shallow_cut(repository: Repository, commits: Commits) -> Commits:
    """Return the commits that a shallow clone shows enough of: their parents and, for a merge, where those parted."""

    def is_whole(oid: str, parents: list[str]) -> bool:
        if len(parents) > 1 and repository.is_shallow:
            return bool(repository.merge_bases(parents))
        return bool(parents) or not repository.objects.commit(oid).parents  # git lists a cut commit as a root

    return [(oid, parents) for oid, parents in commits if is_whole(oid, parents)]


def _made_strict(config: Config) -> Config:
    """Return the config with every rule an error, except those that it turns off. What may be waived stays so."""
    return config.replace(
        preset="strict",
        levels={rule: level for rule, level in config.levels.items() if level == "off"},
        waivable=frozenset(rule for rule in RULES if config.can_waive(rule)),
        companions="error",
        plans_from=Patterns([]),
        exists=False,  # so that commits from before there were plans are left out
    )

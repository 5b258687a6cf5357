"""Judges history by every rule, for `audit` and `init`."""

import copy

from onplan.base.paths import Patterns
from onplan.base.text import counted
from onplan.change import Commits
from onplan.config import Config
from onplan.git.repository import Repository
from onplan.jobs.cases import local_branches
from onplan.jobs.governing import Overrides
from onplan.jobs.stored import Progress, RangeCheck
from onplan.jobs.trust import Range
from onplan.judge import Options
from onplan.verdict import RULES
from onplan.workflow.adherence import Audit


def audit_commits(repository: Repository, commits: Commits, config: Config, progress: Progress, tables: bool) -> Audit:
    """One config judges the whole range, so that the figures say what that config would do."""
    strict = copy.copy(config)
    strict.waivable = frozenset(rule for rule in RULES if config.can_waive(rule))
    strict.preset, strict.plans_from = "strict", Patterns([])
    strict.exists = False  # so that commits from before there were plans are left out
    strict.levels = {rule: level for rule, level in config.levels.items() if level == "off"}
    whole = [(oid, parents) for oid, parents in commits if parents or not repository.objects.commit(oid).parents]
    options = Options(
        frozenset(RULES) - {"plan-widened", *(("once", "order") if repository.is_shallow else ())}, tables=tables
    )
    verdicts = RangeCheck(repository, Range(whole, local_branches(repository, None)), Overrides(strict)).verdicts(
        options
    )
    notes = []
    if repository.is_shallow:
        notes.append("this clone is shallow: older commits, and the rules once and order, are left out")
    judged = list(progress(verdicts, len(whole)))
    if incomplete := sum(not verdict.is_complete for verdict in judged):
        notes.append(f"left out {counted(incomplete, 'commit')} with missing git objects")
    return Audit([verdict for verdict in judged if verdict.is_complete], config, notes)

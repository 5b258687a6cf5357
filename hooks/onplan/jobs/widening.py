"""Finds a commit that passes only because its own range loosened the plan, by judging it under both plans."""

from collections.abc import Iterable
from functools import lru_cache

from onplan.base.paths import name_of
from onplan.catalog.catalog import Catalog
from onplan.history.classify.earlier_plans import named_in_earlier_plans, with_earlier_tasks
from onplan.jobs.cases import CaseBuilder
from onplan.judge import Options, judge
from onplan.rules.case import Case, Governing, Widening
from onplan.verdict import Finding


def find_widening(case: Case, earlier_plans: Iterable[Governing], builder: CaseBuilder) -> Widening | None:
    """Return what the first of the earlier plans would refuse that the commit's own do not.

    One earlier plan that passes the commit is enough: the branch may have started from it, or be headed for it.
    """
    first = None
    for governing in earlier_plans:
        if case.tasks and _is_unchanged(case, governing):
            return None
        if earlier := _as_it_stood(case, governing, builder):
            found_anyway = {(finding.rule, finding.path) for finding in _departures(case)}
            unwaived = (finding for finding in _departures(earlier) if not finding.waiver)
            refusals = [finding for finding in unwaived if (finding.rule, finding.path) not in found_anyway]
            if not refusals:
                return None
            first = first or Widening((case.tasks or earlier.tasks)[0], refusals)
    return first


def _departures(case: Case) -> list[Finding]:
    """Judge the case by every rule, and return its errors, with those that are waived or made warnings."""
    verdict = judge(case, Options())
    for error in verdict.unchecked.values():
        raise error
    return [finding for finding in verdict.findings if finding.severity != "warning" or finding.is_lowered]


def _is_unchanged(case: Case, earlier: Governing) -> bool:
    """Return True if the commit's plans, their given files, and the plans that they depend on are all as they were."""
    tasks = [scope.task for scope in case.all_scopes]
    plans = {task.plan for task in tasks}
    for task in tasks:
        for name in task.contract.depends_on:
            needed = [*case.catalog.depended_on(name, task), *earlier.catalog.depended_on(name, task)]
            plans.update(other.plan for other in needed)
    if not all(case.catalog.reads_the_same(plan, earlier.catalog) for plan in plans):
        return False
    given = (listed.given for scope in case.all_scopes for listed in scope.files if listed.given)
    return all(case.given.entry(path) == earlier.given.entry(path) for path in given)


def _as_it_stood(case: Case, earlier: Governing, builder: CaseBuilder) -> Case | None:
    """Return the commit's case under the earlier plans, or None if they knew none of its tasks."""
    has_only_gained_plans = earlier.catalog.plans.items() <= case.catalog.plans.items()
    if not case.tasks and has_only_gained_plans:
        return None
    governing = earlier._replace(catalog=_laid_over(case.catalog, earlier.catalog))
    commits = builder.task_commits(governing, case.change.parents)
    if case.tasks:
        identity = with_earlier_tasks(case.identity, case.catalog, earlier.catalog, commits)
    else:
        identity = named_in_earlier_plans(case.change, commits, case.placement.branch)
    return builder.case(case.change, identity, governing, case.placement) if identity else None


@lru_cache(4)  # most commits of a range change no plan
def _laid_over(now: Catalog, earlier: Catalog) -> Catalog:
    """Return the earlier plans, and those that the range adds. A plan that it has only moved is not one of those."""
    removed = {name_of(path) for path in earlier.plans.keys() - now.plans.keys()}
    added = now.only(path for path in now.plans.keys() - earlier.plans.keys() if name_of(path) not in removed)
    return added.under(earlier)

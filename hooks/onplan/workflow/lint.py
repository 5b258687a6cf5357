"""`onplan lint`: tells a planner of every fault in a plan before an implementer meets it."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from onplan.catalog.catalog import Catalog
from onplan.catalog.consistency import plan_faults
from onplan.config import CONFIG_PATH, Config
from onplan.git.repository import Repository
from onplan.history.state import is_met_by_row
from onplan.jobs.cases import commits_with
from onplan.plan.blocks import FIRST_WITH_BLOCKS
from onplan.plan.contract import Fault
from onplan.plan.dialects import ADD_A_LIST
from onplan.plan.model import Task
from onplan.rules.plan import as_finding
from onplan.verdict import Finding, Report, Severity, Verdict
from onplan.workflow.accounts import account_of, unchecked_outcomes
from onplan.workflow.drafts import tree_at_head
from onplan.workflow.earlier_tasks import Listings
from onplan.workflow.likely_refusals import likely_refusals
from onplan.workflow.parallel import ParallelGroups
from onplan.workflow.tree_check import TreeCheck


class Depth(NamedTuple):
    """How far `lint` goes beyond the faults of plans in themselves."""

    against_tree: Severity | None  # of the faults that the tree shows; with None the tree is not looked at
    is_strict: bool = False
    named: Collection[str] = ()  # the plans that are held to `--strict` even where their tasks are done


def lint_plans(
    repository: Repository | None, catalog: Catalog, config: Config, paths: Sequence[str], depth: Depth
) -> Report:
    """Return a report with a verdict for each plan."""
    linter = _Linter(repository, catalog, config, depth)
    verdicts = [linter.verdict(path) for path in paths]
    notes = linter.notes if len(paths) == 1 else []
    if not config.min_version and any(task.head.blocks for path in paths for task in catalog.plan(path).tasks):
        notes.append(
            f"an older onplan ignores `onplan` blocks: put `min_version: {FIRST_WITH_BLOCKS}` in {CONFIG_PATH}"
        )
    return Report("plan", verdicts, notes)


class _Linter:
    """Gives each plan its verdict, and gathers notes on what was not looked at."""

    def __init__(self, repository: Repository | None, catalog: Catalog, config: Config, depth: Depth) -> None:
        self._repository = repository
        self._catalog = catalog
        self._config = config
        self._depth = depth
        self._commits = commits_with(repository, catalog=catalog) if repository else None
        self._listings = Listings(catalog, repository.head_tree) if repository else None
        self._parallel = ParallelGroups(catalog, tree_at_head(repository))
        self.notes: list[str] = []

    def verdict(self, path: str) -> Verdict:
        plan = self._catalog.plan(path)
        findings = [as_finding(fault, path) for fault in plan_faults(plan, self._catalog, self._config, self._has_row)]
        if self._depth.against_tree:
            for task in plan.tasks:
                findings += self._findings_before_work(task)
        if not plan.tasks and not plan.faults:
            self.notes.append(f"{path} holds no task, so it is not a plan. {ADD_A_LIST}")
            if self._depth.is_strict:
                findings.append(as_finding(Fault("this file holds no task", ADD_A_LIST, 1), path))
        if self._depth.is_strict:
            findings = [finding._replace(severity="error") for finding in findings]
        verdict = Verdict(None, path, "planning", [task.key for task in plan.tasks])
        verdict.findings = sorted(findings, key=lambda finding: finding.line or 0)
        return verdict

    def _has_row(self, name: str, dependent: Task) -> bool:
        return bool(self._commits and is_met_by_row(name, dependent, self._commits))

    def _findings_before_work(self, task: Task) -> Iterator[Finding]:
        """Yield what would stop an implementer, or leave a reviewer guessing, once the task is begun."""
        repository, commits, depth = self._repository, self._commits, self._depth
        is_begun = bool(commits and commits.has_commit(task))
        if is_begun:
            self.notes.append(f"task {task.id} has its commit, so it is not checked against the tree")
        if task.contract.is_broken or (is_begun and not (depth.is_strict and task.plan in depth.named)):
            return
        account = account_of(task, self._config)
        if repository and commits and not is_begun:
            check = TreeCheck(repository, commits, task, self._listings)
            faults = [*check.faults(), *likely_refusals(check.scope, check.tree, self._config, account)]
            yield from (as_finding(fault, task.plan, depth.against_tree or "error") for fault in faults)
        if not is_begun:
            yield from (as_finding(fault, task.plan) for fault in self._parallel.faults(task))
        if depth.is_strict:
            yield from unchecked_outcomes(task, account)

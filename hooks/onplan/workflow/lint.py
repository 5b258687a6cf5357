"""`onplan lint`: reports the faults of plans in themselves, and those that `tree_check` finds."""

from collections.abc import Sequence

from onplan.catalog.catalog import Catalog
from onplan.catalog.consistency import plan_faults
from onplan.config import Config
from onplan.git.repository import Repository
from onplan.history.commits import TaskCommits
from onplan.history.state import is_met_by_row
from onplan.jobs.cases import commits_with
from onplan.plan.dialects import ADD_A_LIST
from onplan.plan.model import Fault, Task
from onplan.rules.plan import as_finding
from onplan.verdict import Report, Severity, Verdict
from onplan.workflow.tree_check import Listings, TreeCheck


def lint_plans(
    repository: Repository | None, catalog: Catalog, config: Config, paths: Sequence[str], against_tree: Severity | None
) -> Report:
    """Return a report with a verdict for each plan.

    `against_tree` is the severity of the faults that the tree shows; with None the tree is not looked at.
    """
    task_commits = commits_with(repository, catalog=catalog) if repository else None
    listings = Listings(catalog, repository.head_tree) if repository else None

    def has_row(name: str, dependent: Task) -> bool:
        return bool(task_commits and is_met_by_row(name, dependent, task_commits))

    verdicts, notes = [], []
    for path in paths:
        plan = catalog.plan(path)
        verdict = Verdict(None, path, "planning", [task.key for task in plan.tasks])
        verdict.findings = [as_finding(fault, path) for fault in plan_faults(plan, catalog, config, has_row)]
        if repository and task_commits and against_tree:
            faults, skipped = _against_tree(repository, task_commits, plan.tasks, listings)
            verdict.findings += [as_finding(fault, path, against_tree) for fault in faults]
            notes += skipped
        if not plan.tasks and not plan.faults:
            notes.append(f"{path} holds no task, so it is not a plan. {ADD_A_LIST}")
        verdict.findings.sort(key=lambda finding: finding.line or 0)
        verdicts.append(verdict)
    return Report("plan", verdicts, notes if len(paths) == 1 else [])


def _against_tree(
    repository: Repository, task_commits: TaskCommits, tasks: Sequence[Task], listings: Listings | None
) -> tuple[list[Fault], list[str]]:
    """Return the faults that the tree shows in the tasks, and a note for each task that has a commit and is skipped."""
    faults: list[Fault] = []
    notes = []
    for task in tasks:
        if task_commits.has_commit(task):
            notes.append(f"task {task.id} has its commit, so it is not checked against the tree")
        else:
            faults += TreeCheck(repository, task_commits, task, listings).faults()
    return faults, notes

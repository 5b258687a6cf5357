"""What `done` asks of a Kiro or OpenSpec box: its tick and, if it has no commit of its own, work since its plan."""

from collections.abc import Iterator
from functools import cache, partial

from onplan.checks.evaluator import Evaluator
from onplan.checks.files import Snapshot
from onplan.history.records import current_tasks, tie_to
from onplan.history.state import TaskState
from onplan.history.task_commits import TaskCommits
from onplan.plan.model import Task
from onplan.rules.case import is_plan_or_log
from onplan.scope.scope import Scope
from onplan.verdict import Finding


class TickedBoxes:
    """Many teams tick a box in a commit after its work, so a bare tick is not taken for a lie."""

    def __init__(self, commits: TaskCommits) -> None:
        self._commits = commits
        self._has_work_since = cache(self._find_work_since)

    def left_of(self, task: Task, has_own_work: bool) -> Iterator[Finding]:
        state = TaskState(task, self._commits)
        if not state.is_marked_finished:
            step = f"Carry it out, and tick its box in {task.plan}."
            yield Finding("subject", "its box is not ticked", step, None, None, task.plan, task.line)
        elif not has_own_work and not self._has_work_since(self._oldest_version(task)):
            message = "its box is ticked, but no commit has done any work since its plan"
            step = f"Carry it out, and end the commit's message with the trailer `Plan-Task: {task.id}`."
            yield Finding("subject", message, step, None, None, task.plan, task.line)
        elif not has_own_work:
            yield from self._failed_checks(task)

    def _versions(self, task: Task) -> list[str]:
        """Return the commits that change the task's list, the newest first."""
        paths = {task.plan, task.boxes.live_path if task.boxes else task.plan}
        return self._commits.history.changing(sorted(paths), self._commits.parents)

    def _oldest_version(self, task: Task) -> str | None:
        """Return the commit that brought the task's list. An earlier spec of the same name is another one."""
        oldest = None
        for oid in self._versions(task):
            oldest = oid
            before = self._commits.records.catalog_for(oid)
            if task.boxes and task.plan not in before.plans and task.boxes.live_path not in before.plans:
                break
        return oldest

    def _find_work_since(self, oid: str | None) -> bool:
        """Return True if that commit or a later one has work that is not reverted. Without one, the plan is new."""
        commits = self._commits
        since = [oid, *commits.history.descendants(oid, commits.parents[0])] if oid else []
        records = map(commits.records.of, since)
        return any(one.is_work and not one.undone and not commits.is_reverted(one.oid) for one in records)

    def _failed_checks(self, task: Task) -> Iterator[Finding]:
        """Yield what fails of the checks on the files as they were at the tick, or else as they are."""
        commits = self._commits
        checks = [check for check in task.contract.checks_of("checks") if not check.is_for_each_commit]
        if not checks or commits.config.level("checks") == "off":
            return
        evaluators = [self._evaluator(task, oid) for oid in (commits.parents[0], self._commit_of_tick(task))]
        step = f"Make it so, in a commit with the trailer `Plan-Task: {task.id}`."
        for check in checks:
            failures = [next((one for one in each.failures(check) if one.is_sure), None) for each in evaluators]
            if failures[0] and failures[1]:
                yield Finding("checks", failures[0].message, step, failures[0].path, None, task.plan, check.line)

    def _commit_of_tick(self, task: Task) -> str:
        found = self._commits.parents[0]
        for oid in self._versions(task):
            then = self._commits.records.catalog_at(oid)
            if not any(then.plan(one.plan).is_ticked(one) for one in current_tasks(tie_to(task), then)):
                break
            found = oid
        return found

    def _evaluator(self, task: Task, oid: str) -> Evaluator:
        commits = self._commits
        tree = commits.history.tree(oid)
        scope = Scope(task, tree, None)
        return Evaluator(
            scope, Snapshot(tree, {}), partial(is_plan_or_log, scope, commits.catalog.is_log, commits.config)
        )

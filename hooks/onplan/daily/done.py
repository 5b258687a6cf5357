"""`onplan done`: which tasks its arguments mean, and what is left of each in this worktree."""

import os
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from onplan.base.errors import OnplanError
from onplan.base.paths import name_of
from onplan.base.text import natural_order
from onplan.catalog.catalog import require_task
from onplan.config import is_markdown
from onplan.daily.evidence import Completion, Evidence
from onplan.daily.start import plan_path
from onplan.git.checkout import Uncommitted, uncommitted
from onplan.git.repository import Repository
from onplan.history.state import TaskState
from onplan.history.task_commits import TaskCommits
from onplan.jobs.cases import commits_at_head
from onplan.jobs.elsewhere import Elsewhere
from onplan.jobs.on_disk import catalog_on_disk
from onplan.jobs.started import started_task
from onplan.plan.model import Task
from onplan.plan.reader import plan_name
from onplan.rules.case import stash_command
from onplan.rules.plan import as_finding
from onplan.scope.scope import Scope
from onplan.verdict import Finding, TaskKey

_MOST_PATHS = 20


class Answer(NamedTuple):
    """What is left of one task. A plan that cannot be checked at all has its path as its id."""

    key: TaskKey
    commits: list[str]
    left: list[Finding]


class _Inspector:
    """Finds what is left of tasks: by what history proves, and by what this worktree has not committed."""

    def __init__(self, repository: Repository, commits: TaskCommits) -> None:
        self._repository = repository
        self._commits = commits
        self.started = started_task(repository, commits.catalog)
        self.uncommitted = uncommitted(repository) if repository.has_work_tree else Uncommitted([], [])
        self.evidence = Evidence(repository, commits)

    def answers(self, tasks: Sequence[Task]) -> list[Answer]:
        return list(map(self._answer, self.evidence.completions(tasks)))

    def _answer(self, completion: Completion) -> Answer:
        """Return what is left of a task. One that another worktree has taken is not to be carried out again."""
        task, own, left = completion.task, completion.work, completion.left
        work = None if own else self._elsewhere.work_on(task)
        if work and work.state == "under way":
            step = f"It is taken {work.where}. If it is done there, merge that work."
            left = [finding._replace(help=step) if finding.rule == "subject" else finding for finding in left]
        return Answer(task.key, own.oids if own else [], [*left, *self._uncommitted_work(task)])

    @cached_property
    def _elsewhere(self) -> Elsewhere:
        return Elsewhere(self._repository, self._commits)

    def _uncommitted_work(self, task: Task) -> Iterator[Finding]:
        """Yield the task's changed files. While it is the started one, any changed file but a plan is its work."""
        commits, started, tree = self._commits, self.started, self._repository.head_tree
        changed = self.uncommitted.for_task(lambda path: Scope(task, tree, None).entry_for(path))
        paths = [path for path in changed if path not in commits.config.plans and path != task.plan]
        if paths and not (started and started.key == task.key):
            paths = list(filter(Scope(task, tree, paths).grants, paths))
            paths = [path for path in paths if not commits.catalog.is_log(path)]
            if started and TaskState(started, commits).start_applies_on(self._repository.branch):
                others = Scope(started, tree, paths)
                paths = [path for path in paths if not others.grants(path)]
        for path in paths[:_MOST_PATHS]:
            step = f"Commit it, or set it aside: `{stash_command(path)}`."
            yield Finding("scope", f"{path} has changes that are not committed", step, path)


def unconfirmed(repository: Repository, commits: TaskCommits, tasks: Sequence[Task]) -> set[TaskKey]:
    """Return those of the tasks that `onplan done` would not call done: something is left, or it could not tell."""
    cut_points = set(commits.history.cut_points)
    provable = []
    for task in tasks:
        work = commits.work_on(task)
        # A task with neither a commit nor a box is never done, and a shallow clone cannot check its oldest commit.
        if (work or task.box) and cut_points.isdisjoint(work):
            provable.append(task)
    try:
        answers = _Inspector(repository, commits).answers(provable) if provable else []
    except OnplanError:  # `onplan done` gives the reason, such as an object that this clone lacks
        answers = []
    return {task.key for task in tasks} - {answer.key for answer in answers if not answer.left}


class Done:
    """The answer for some tasks, plans and folders. With none, it is for the started task."""

    def __init__(self, repository: Repository, targets: Sequence[str]) -> None:
        self._repository = repository
        self._commits = commits_at_head(repository)
        self._inspector = inspector = _Inspector(repository, self._commits)
        self._unusable_plans: dict[str, Finding] = {}
        self.notes: list[str] = []
        started = inspector.started
        if not targets and not started:
            raise OnplanError("no task is started: name a task, a plan or a folder (`onplan status` lists the tasks)")
        tasks = {started.key: started} if started and not targets else {}
        for target in targets:
            tasks |= {task.key: task for task in self._tasks_of(target)}
        self.gate = inspector.evidence.gate
        self.answers = inspector.answers(list(tasks.values()))
        for path, fault in self._unusable_plans.items():
            self.answers.append(Answer(TaskKey(path, path, 1), [], [fault]))

    @property
    def ok(self) -> bool:
        return not any(answer.left for answer in self.answers)

    def _tasks_of(self, target: str) -> list[Task]:
        """Return the tasks of a folder, of a plan, or with an id. A path with plans wins over an id."""
        catalog = self._commits.catalog
        if os.path.isdir(target):
            is_root = os.path.realpath(target) == self._repository.root
            folder = "" if is_root else f"{plan_path(self._repository, target)}/"
            plans = [path for path in self._all_plans() if path.startswith(folder)]
            if plans or not catalog.by_id(target):
                return self._tasks_in(plans, target)
        if os.path.isfile(target) and is_markdown(target):
            return self._tasks_in([plan_path(self._repository, target)], target)
        if target in catalog.plans:
            return self._tasks_in([target], target)
        if not catalog.by_id(target):  # it may name a folder without the plans folder, as `M1` does `docs/plans/M1`
            start = target.rstrip("/") + "/"
            folders = self._commits.config.plan_folders
            if plans := [path for path in self._all_plans() if plan_name(path, folders).startswith(start)]:
                return self._tasks_in(plans, target)
            if lists := catalog.lists_of(name_of(target.rstrip("/")))[:1]:  # a spec, or where it was until archived
                return self._tasks_in([lists[0].path], target)
        return [require_task(catalog, target)]

    def _all_plans(self) -> list[str]:
        """Return the committed plans, and those that are only on disk."""
        new = filter(self._commits.config.is_plan_file, self._inspector.uncommitted.paths)
        return sorted({*self._commits.catalog.plans, *new}, key=natural_order)

    def _tasks_in(self, plans: list[str], target: str) -> list[Task]:
        """Return the plans' tasks that commits can prove, and note any plan that cannot be checked."""
        tasks: list[Task] = []
        for path in plans:
            if fault := self._why_unusable(path):
                self._unusable_plans[path] = fault
            tasks += self._commits.catalog.plan(path).tasks
        # Beside real tasks, a document that merely names files is a design or a record.
        tasks = [task for task in tasks if task.governs or not task.list_is_a_hint] or tasks
        provable = []
        for task in tasks:
            state = TaskState(task, self._commits)
            if task.is_optional and not state.is_marked_finished:
                self.notes.append(f"task {task.id} is optional, so it is left out")
            elif state.is_superseded:
                self.notes.append(f"task {task.id} is superseded, so it is left out")
            elif not _needs_a_commit(task):
                self.notes.append(f"task {task.id} plans no commit and no file, so it is left out")
            else:
                provable.append(task)
        if not provable and self._unusable_plans.keys().isdisjoint(plans):
            raise OnplanError(f"{target} holds no task that a commit could carry out; `onplan status` lists the tasks")
        return provable

    def _why_unusable(self, path: str) -> Finding | None:
        catalog = self._commits.catalog
        if path in catalog.plans:
            faults = [fault for fault in catalog.plan(path).faults if fault.level == "error"]
            return as_finding(faults[0], path) if faults else None
        file = os.path.join(self._repository.root, path)
        if not os.path.isfile(file):
            return None
        on_disk, [name] = catalog_on_disk(None, self._commits.config, [file])
        if not on_disk.plan(name).tasks:
            return None
        step = "Commit the plan on its own, or `onplan start` it, and then carry it out."
        return Finding("plan", f"{path} is neither committed nor started, so no commit can be its own", step, path)


def _needs_a_commit(task: Task) -> bool:
    """Return True if the task cannot be done without a commit.

    Unlike `status`, this leaves out a named task whose list says "none", and takes one whose list cannot be read.
    """
    contract = task.contract
    if task.subjects or task.box or contract.files or contract.is_broken:
        return True
    return bool(task.names) and not contract.says_none

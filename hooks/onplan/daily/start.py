"""`onplan start`: finds the task that it is given, or hands out the next one, and says what stands in the way."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from onplan.base import limits
from onplan.base.disk import read_file
from onplan.base.errors import OnplanError
from onplan.base.paths import is_absolute, is_single_path, leaves_repository
from onplan.base.shell_words import quoted
from onplan.base.text import first_few
from onplan.catalog.catalog import UncommittedPlan, require_task
from onplan.catalog.consistency import task_faults
from onplan.config import is_markdown
from onplan.daily.standing import State
from onplan.daily.status import DONE_OR_SO, Status, survey
from onplan.git.checkout import other_worktrees, uncommitted
from onplan.git.index import is_sparse, left_out, outside_sparse_checkout, widening_command
from onplan.git.repository import Repository
from onplan.history.state import TaskState, may_be_done_on
from onplan.history.task_commits import TaskCommits
from onplan.jobs.cases import commits_with
from onplan.jobs.elsewhere import Elsewhere
from onplan.jobs.started import started_plan, started_task
from onplan.judge import graded
from onplan.lint.planned_files import PlannedFiles
from onplan.lint.tree_check import TreeCheck
from onplan.plan.dialects import ADD_A_LIST
from onplan.plan.model import Plan, Task
from onplan.rules.case import stop_step
from onplan.rules.plan import as_finding
from onplan.scope.scope import Scope
from onplan.verdict import Finding

_WAIT_SECONDS = 120


class Start(NamedTuple):
    """A task that is about to be started."""

    task: Task
    commits: TaskCommits
    copy: UncommittedPlan | None  # of its plan, if that is not committed


class Choice(NamedTuple):
    """The task that `start` has found, if any, what stands in its way, and notes on how it was chosen."""

    start: Start | None
    obstacles: list[Finding]
    notes: list[str]


@contextmanager
def start_lock(repository: Repository) -> Iterator[None]:
    """Keep the other worktrees from starting a task. The system holds the lock, and drops it when the process ends."""
    from filelock import FileLock, Timeout  # it is slow to load, and `status` and `done` do without it

    path = os.path.join(repository.common_dir, "onplan", "start.lock")
    os.makedirs(os.path.dirname(path), exist_ok=True)
    try:
        with FileLock(path, timeout=_WAIT_SECONDS):
            yield
    except Timeout:
        raise OnplanError(f"another `onplan start` has been running for {_WAIT_SECONDS} seconds: try again") from None


def choose(repository: Repository, target: str | None) -> Choice:
    """Return the task of an id or a file or, with no target, the next one. Call it under `start_lock`."""
    if not target:
        return _next_task(repository)
    start = _named_task(repository, target)
    return Choice(start, _obstacles(repository, start, Elsewhere(repository, start.commits)), [])


def _next_task(repository: Repository) -> Choice:
    """Return the first ready task. One that is under way here comes before it, so that asking twice loses nothing."""
    status = survey(repository)
    notes: list[str] = []
    for task in status.to_resume or status.ready:
        if not may_be_done_on(task, repository.branch, status.commits.config):
            continue
        copy = started_plan(repository)
        start = Start(task, status.commits, copy if copy and copy.path == task.plan else None)
        obstacles = _obstacles(repository, start, status.elsewhere)
        # Only its own plan is a reason to pass a task over. An unclean work tree would stop any other too.
        errors = [finding for finding in obstacles if finding.severity == "error" and finding.plan]
        if not errors or status.to_resume:
            return Choice(start, obstacles, notes)
        notes.append(f"Task {task.id} is passed over: {errors[0].message} ({errors[0].plan}).")
    return Choice(None, [], [*notes, _why_none(status, repository.branch)])


def _why_none(status: Status, branch: str | None) -> str:
    for task in status.ready:
        if not may_be_done_on(task, branch, status.commits.config):
            here = branch or "a detached HEAD"
            return f"onplan: no task is ready for {here}; task {task.id} is, on the branch {task.branch}"
    states: tuple[State, ...] = ("done", "under way", "stopped", "open")
    counts = {DONE_OR_SO if state == "done" else state: len(status.in_state(state)) for state in states}
    tally = ", ".join(f"{count} {words}" for words, count in counts.items() if count)
    still_open = [standing.task for standing in status.in_state("open")]
    why = ""
    if not all(task.box for task in still_open):
        why += " An open task waits for its dependencies, and for any that shares a file."
    if any(task.box for task in still_open):
        why += " A spec offers one box at a time, and no optional or archived one."
    return f"onplan: no task is ready ({tally or 'none is planned'}).{why} `onplan status` lists the tasks."


def _named_task(repository: Repository, target: str) -> Start:
    """Return the task of an id or a file. `FILE#2` is a file's task 2; `FILE` alone, its first that has no commit."""
    file, number = target, ""
    if not os.path.isfile(target):
        file, _, number = target.rpartition("#")
    kept = started_plan(repository)
    commits = commits_with(repository, kept)
    is_an_id = bool(commits.catalog.by_id(target))
    if os.path.isfile(file) and (is_markdown(file) or not is_an_id):
        path = plan_path(repository, file)
        committed = repository.head_tree.entry(path) if commits.config.is_plan_file(path) else None
        copy = None if committed and committed.is_file else _copy_of(repository, file, path, kept)
        if copy != kept:
            commits = commits_with(repository, copy)
        return Start(_task_in(commits.catalog.plan(path), number, commits), commits, copy)
    if is_markdown(target) and not is_an_id:
        raise OnplanError(f"cannot read {target}: no such file, and no committed plan has that path")
    task = require_task(commits.catalog, target)
    return Start(task, commits, kept if kept and kept.path == task.plan else None)


def plan_path(repository: Repository, file: str) -> str:
    """Return a plan's path from the repository's root or, for a file outside it, in full."""
    return repository.relative(file) or os.path.abspath(file).replace(os.sep, "/")


def _copy_of(repository: Repository, file: str, path: str, kept: UncommittedPlan | None) -> UncommittedPlan:
    """Return a copy of the plan. If it is unchanged since it was last started, it keeps the commits made since then."""
    data = read_file(file, limits.PLAN_BYTES)
    if kept and kept.path == path and kept.data == data:
        return UncommittedPlan(path, kept.since, data)
    return UncommittedPlan(path, repository.head, data)


def _task_in(plan: Plan, number: str, commits: TaskCommits) -> Task:
    if not plan.tasks:
        problems = (f"{plan.path}:{fault.line}: {fault.message}. {fault.fix}" for fault in plan.faults)
        raise OnplanError(next(problems, f"{plan.path} has no list of the files it changes. {ADD_A_LIST}"))
    tasks = [task for task in plan.tasks if not number or (task.number or "").lower() == number.lower()]
    if not tasks:
        raise OnplanError(f"{plan.path} has no task {number}; `onplan show` lists its tasks")
    if plan.boxes:
        return next((task for task in tasks if not plan.is_ticked(task) and not task.is_optional), tasks[0])
    return next((task for task in tasks if task.contract.files and not TaskState(task, commits).is_done), tasks[0])


def _obstacles(repository: Repository, start: Start, elsewhere: Elsewhere) -> list[Finding]:
    """Return what the task's commit would be refused for, or warned of, that can be seen before the work begins."""
    task, commits, _ = start
    config = commits.config
    found = [*_wrong_branch(repository, task, commits), *_plan_obstacles(repository, task, commits)]
    found = [finding for finding in found if config.level(finding.rule) != "off"]
    found = [_for_implementer(finding, task) for finding in graded(found, config, [])]
    work = elsewhere.work_on(task) if TaskState(task, commits).takes_commits else None
    if work:
        message = f"task {task.id} is {work.state} {work.where}"
        message += f": {work.reason}" if work.reason else ""
        commands = "`onplan start --clear` and then `onplan start --next`"
        step = f"If you are not taking it over, {commands} give you a free task."
        found.append(Finding("once", message, step, severity="warning"))
    if dirty := _paths_in_the_way(repository, start):
        step = "Commit that first, or set it aside with `git stash --include-untracked`."
        found.append(Finding("scope", f"the work tree is not clean: {first_few(dirty)}", step))
    return found


def _for_implementer(finding: Finding, task: Task) -> Finding:
    """Give a fault of the plan the next step for whoever carries it out, who may not mend it."""
    if finding.rule != "plan":
        return finding
    if finding.severity == "error":
        return finding._replace(help=f"The plan is at fault, so {stop_step(task)}")
    return finding._replace(help="Tell whoever wrote the plan; the task can still be done.")


def _wrong_branch(repository: Repository, task: Task, commits: TaskCommits) -> Iterator[Finding]:
    if not task.branch or may_be_done_on(task, repository.branch, commits.config):
        return
    if elsewhere := [other.folder for other in other_worktrees(repository) if other.branch == task.branch]:
        command = ["cd", elsewhere[0].replace(os.sep, "/")]  # git would refuse to switch to it
    elif repository.branch_tips(task.branch):
        command = ["git", "switch", task.branch]
    else:
        command = ["git", "switch", "-c", task.branch]
    message = f"this is {repository.branch or 'a detached HEAD'}, but the plan's branch is {task.branch}"
    yield Finding("branch", message, f"Run `{quoted(*command)}`.", plan=task.plan, plan_line=task.branch_line)


def _plan_obstacles(repository: Repository, task: Task, commits: TaskCommits) -> Iterator[Finding]:
    """Yield the tasks that must come first, the faults of the plan, and a warning if the task is done already."""
    state = TaskState(task, commits)
    for dependency in state.unmet_dependencies():
        message = f"it depends on {dependency.name}, {dependency.why_unmet}"
        yield Finding("order", message, "Do that first.", plan=task.plan, plan_line=dependency.line)
    for dependency in state.failed_dependencies():
        message = f"it depends on {dependency.name}, whose row says that it failed"
        step = "Check that you can build on that."
        yield Finding("order", message, step, plan=task.plan, plan_line=dependency.line, severity="warning")
    faults = [*task_faults(task, commits.config), *task.contract.unread]
    own = commits.commits_of(task)
    if task.governs and not own:  # nobody wrote a plain plan to be checked against the tree
        # It is enough to fit either HEAD, on which the task is about to be done, or what earlier tasks will leave.
        at_head = PlannedFiles(repository, commits, from_head=True)
        if any(TreeCheck(repository, commits, task, at_head).faults()):
            faults += TreeCheck(repository, commits, task, PlannedFiles(repository, commits)).faults()
    yield from (as_finding(fault, task.plan) for fault in faults)
    if not state.takes_commits:
        step = f"More work on it is a follow-up: use a subject of its own and the trailer `Plan-Task: {task.id}`."
        yield Finding("once", f"task {task.id} already has its commit, {own[0][:10]}", step, severity="warning")


def _paths_in_the_way(repository: Repository, start: Start) -> list[str]:
    """Return the uncommitted paths, unless the task is being taken up again and they may be its own work."""
    task, commits, copy = start
    current = started_task(repository, commits.catalog)
    if (current and current.key == task.key) or TaskState(task, commits).was_ever_stopped:
        return []
    changed = uncommitted(repository).for_task(Scope(task, repository.head_tree, None).entry_for)
    return [path for path in changed if not copy or path != copy.path]


def notes_on_sparse_checkout(repository: Repository, start: Start) -> Iterator[str]:
    """Yield how to read the plan and how to reach the task's files, if the checkout leaves them out."""
    if not is_sparse(repository):
        return
    task, commits, copy = start
    if not copy and left_out(repository, [task.plan]):
        yield f"The plan is outside the sparse checkout. Read it with `git show {quoted('HEAD:' + task.plan)}`."
    listed = [file.path for file in Scope(task, repository.head_tree, None).files if is_single_path(file.path)]
    inside_repository = [path for path in listed if not is_absolute(path) and not leaves_repository(path)]
    needed = [path for path in inside_repository if not commits.catalog.is_log(path)]  # `onplan log` reaches the log
    if paths := outside_sparse_checkout(repository, needed):
        yield (
            f"The sparse checkout leaves out {first_few(paths)}, so git would not stage a change there. "
            f"Run `{widening_command(repository, paths)}` at the repository's root."
        )

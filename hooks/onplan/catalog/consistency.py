"""What is wrong with a plan in itself, without looking at any tree."""

from collections.abc import Callable, Iterator
from functools import cache

from onplan.base.paths import Patterns, is_absolute, is_single_path, leaves_repository
from onplan.base.shell_words import own_command
from onplan.catalog.catalog import Catalog
from onplan.config import Config
from onplan.log import project_log
from onplan.plan.contract import Fault, Level, Number
from onplan.plan.model import Plan, Task
from onplan.scope.file_kinds import MANIFESTS, is_lock_file, is_manifest_of
from onplan.verdict import TaskKey

# Tells whether the log has a row for a task's dependency, by its name. That will do once its plan is removed.
_HasRow = Callable[[str, Task], bool]

_ADD_A_LIST = "Add a `Files` list with entries such as: Modify: `src/a.py`. If it changes nothing, write `Files: none`."
_MAKE_THEM_AGREE = "Make the stat and the file list agree."
_MOST_SHARERS = 3  # of a subject, to report


def plan_faults(plan: Plan, catalog: Catalog, config: Config, has_row: _HasRow) -> Iterator[Fault]:
    """Yield every fault of a plan and of its tasks, alone and among the catalog's other tasks."""
    yield from plan.faults
    with_subject = cache(catalog.with_subject)  # all the tasks of a long plan may share one
    yield from _repeated_ids(plan)
    for task in plan.tasks:
        said_already = () if task is plan.tasks[0] else task.stray_blocks  # every task of the plan has those
        yield from (fault for fault in task_faults(task, config) if fault not in said_already)
        yield from task.contract.unread
        yield from _shared_subjects(task, with_subject)
        yield from _bad_dependencies(task, catalog, has_row)


def task_faults(task: Task, config: Config) -> Iterator[Fault]:
    """Yield the faults that a task has by itself."""
    contract = task.contract
    yield from contract.faults
    if contract.is_broken:
        return
    yield from contract.bad_blocks
    if not contract.is_readable and not contract.bad_blocks:  # a bad block may be the one that has the list
        yield _no_list(task)
    yield from _impossible_paths(task)
    if contract.is_readable and (contract.numbers or contract.edits):
        file_list = _WrittenList(task, config)
        yield from file_list.unlisted_paths()
        yield from file_list.wrong_file_counts()


def _level_of_slip(task: Task) -> Level:
    """A plan that was written for onplan is held to more than another tool's, where only `lint` minds."""
    return "error" if task.has_exact_list else "lint"


def _no_list(task: Task) -> Fault:
    list_line = task.contract.list_line
    problem = "has no file list" if list_line is None else "has no path that can be read in its file list"
    level: Level = "error" if task.needs_a_list else "lint"
    return Fault(f"task {task.id} {problem}", _ADD_A_LIST, list_line or task.line, level)


def _impossible_paths(task: Task) -> Iterator[Fault]:
    forbidden = {listed.path: listed for listed in task.contract.forbidden}
    for listed in task.contract.files:
        if listed.is_mention:
            continue
        for path in (listed.path, listed.given):
            if path and leaves_repository(path):
                fix = "Give the path from the repository's root."
                yield Fault(f"{path} is outside the repository", fix, listed.line, _level_of_slip(task))
        if listed.path in forbidden:
            problem = f"{listed.path} is both allowed here and forbidden on line {forbidden[listed.path].line}"
            yield Fault(problem, "Take it off one of the two lists.", listed.line)


class _WrittenList:
    """A task's file list as it is written, to compare with the task's stat and its edits."""

    def __init__(self, task: Task, config: Config) -> None:
        self._contract = contract = task.contract
        self._config = config
        self._logs = (config.log_path, project_log(task, config))
        self._names = [listed.path for listed in contract.files + contract.staged]
        self._patterns = Patterns(self._names)
        self._stat_lines = {n.path: n.line for n in contract.numbers if n.path}

    def unlisted_paths(self) -> Iterator[Fault]:
        """Yield a fault for each path of the stat, and each edited file, that the list does not have."""
        contract = self._contract
        may_have_lock_files = contract.admits_lock_files or not contract.is_closed
        for path, line in self._stat_lines.items():
            if not self._may_list(path) and not (may_have_lock_files and is_lock_file(path)):
                yield Fault(f"the stat has {path}, which the file list does not", _MAKE_THEM_AGREE, line)
        for edit in contract.edits:
            if not self._may_list(edit.path):
                problem = f"{edit.label} changes {edit.path}, which the file list does not name"
                yield Fault(problem, "Add the file to the list.", edit.line)

    def wrong_file_counts(self) -> Iterator[Fault]:
        """Yield a fault for each count of changed files that no commit within the list could have."""
        required = [listed for listed in self._contract.files if listed.required]
        count = len({listed.path for listed in required if not listed.is_mention})
        # Git counts a rename as one file, and any deletion and creation may turn out to be one.
        actions = [listed.action for listed in required]
        fewest = count - min(actions.count("create"), actions.count("delete"))
        for total in self._contract.numbers:
            if total.what == "files" and (total.value < fewest or self._is_too_many(total)):
                problem = f"the stat counts {total.value} changed files, but the list requires {count}"
                yield Fault(problem, _MAKE_THEM_AGREE, total.line)

    def _may_list(self, path: str) -> bool:
        """Return True if the path could be one of the list. With no tree to go by, any end of a path will do."""
        if path in self._patterns or path in self._logs or path in self._config.allow:
            return True
        tail = path[3:] if path.startswith("...") else "/" + path
        return any(name.endswith(tail) or path.endswith("/" + name) or is_absolute(name) for name in self._names)

    def _is_too_many(self, total: Number) -> bool:
        has_no_upper_bound = self._config.allow.patterns or not all(map(is_single_path, self._names))
        if total.is_ceiling or has_no_upper_bound:
            return False
        lock_files = sum(map(_has_lock_file, self._names))
        return total.value > len({*self._names, self._config.log_path, *self._stat_lines}) + lock_files


def _has_lock_file(path: str) -> bool:
    return any(is_manifest_of(lock, path) for lock in MANIFESTS)


def _repeated_ids(plan: Plan) -> Iterator[Fault]:
    """Yield a fault for each task that has the id of an earlier one of its plan."""
    first_lines: dict[str, int] = {}
    for task in plan.tasks:
        first = first_lines.setdefault(task.id, task.line)
        if first != task.line:
            problem = f"the task on line {first} has the id {task.number} too, so nothing can name just one"
            yield Fault(problem, "Give each task an id of its own.", task.line, "advice")


def _shared_subjects(task: Task, with_subject: Callable[[str], list[Task]]) -> Iterator[Fault]:
    for subject, line in task.subjects.items():
        others = [other for other in with_subject(subject) if other.key != task.key]
        for other in others[:_MOST_SHARERS]:
            is_told_apart = task.branch and other.branch and task.branch != other.branch
            problem = f'the subject "{subject}" is shared by tasks {task.id} and {other.id}'
            yield Fault(problem, "Give each task a subject of its own.", line, "warning" if is_told_apart else "lint")


def _bad_dependencies(task: Task, catalog: Catalog, has_row: _HasRow) -> Iterator[Fault]:
    """Yield a fault for each dependency that leads nowhere, or back to the task."""
    for name, line in task.contract.depends_on.items():
        if found := catalog.depended_on(name, task):
            first = found[0].key
            circle = _path_to(task.key, first, catalog) if catalog.leads_to_a_circle(first) else None
            if circle:
                problem = f"the dependencies are circular: {' -> '.join([task.id, *circle])}"
                yield Fault(problem, "Remove one of these dependencies.", line)
        elif name in task.contract.loosely_named:
            kind = "task" if task.number else "plan"
            problem = f"it depends on {name}, which is no {kind} beside it, so that is not checked"
            yield Fault(problem, _use_the_id(), line, "warning")
        elif not has_row(name, task):
            yield Fault(f"it depends on the unknown task {name}", _use_the_id(), line, _level_of_slip(task))


def _path_to(goal: TaskKey, start: TaskKey, catalog: Catalog) -> list[str] | None:
    """Return the ids along a chain of dependencies from one task to another, if there is one."""
    reached_from: dict[TaskKey, TaskKey | None] = {start: None}
    pending = [start]
    while pending:
        task = pending.pop()
        if task == goal:
            path = [task]
            while previous := reached_from[path[-1]]:
                path.append(previous)
            return [step.id for step in reversed(path)]
        for dependency in catalog.dependencies(task):
            if dependency not in reached_from:
                reached_from[dependency] = task
                pending.append(dependency)
    return None


def _use_the_id() -> str:
    return f"Use the id that `{own_command('status')}` shows."

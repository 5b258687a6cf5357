"""What is wrong with a plan in itself, without looking at any tree."""

from collections.abc import Callable, Iterator, Mapping

from onplan.base.paths import Patterns, is_absolute, is_single_path, leaves_repository
from onplan.catalog.catalog import Catalog
from onplan.config import Config
from onplan.plan.model import Fault, Level, Task
from onplan.scope.lock_files import MANIFESTS, is_lock_file, is_manifest_of
from onplan.verdict import TaskKey


def task_faults(task: Task, config: Config) -> Iterator[Fault]:
    contract = task.contract
    yield from contract.faults
    if contract.is_broken:
        return
    if not contract.is_readable:
        problem = "has no file list" if contract.list_line is None else "has no path that can be read in its file list"
        fix = "Add a `Files` list with entries such as: Modify: `src/a.py`. If it changes nothing, write `Files: none`."
        is_carried_out = task.subjects or not task.dialect.has_steps_without_commits
        line = contract.list_line or task.line
        yield Fault(f"task {task.id} {problem}", fix, line, "error" if is_carried_out else "lint")
    forbidden = {listed.path: listed for listed in contract.forbidden}
    for listed in contract.files:
        for path in filter(leaves_repository, (listed.path, listed.given or "")):
            level: Level = "error" if task.dialect.has_exact_lists else "lint"
            yield Fault(
                f"{path} is outside the repository", "Give the path from the repository's root.", listed.line, level
            )
        if listed.path in forbidden:
            problem = f"{listed.path} is both allowed here and forbidden on line {forbidden[listed.path].line}"
            yield Fault(problem, "Take it off one of the two lists.", listed.line)
    if contract.is_readable:
        yield from _contradictions(task, config)


def _contradictions(task: Task, config: Config) -> Iterator[Fault]:
    contract = task.contract
    if not contract.numbers and not contract.edits:
        return
    names = [listed.path for listed in contract.files + contract.staged]
    patterns = Patterns(names)
    fix = "Make the stat and the file list agree."

    def is_listed(path: str) -> bool:
        tail = path[3:] if path.startswith("...") else "/" + path
        if path in patterns or path == config.log_path or path in config.allow:
            return True
        return any(name.endswith(tail) or path.endswith("/" + name) or is_absolute(name) for name in names)

    stated = {number.path: number.line for number in contract.numbers if number.path and number.what != "lines"}
    for path, line in stated.items():
        if not is_listed(path) and not (is_lock_file(path) and (contract.admits_lock_files or not contract.is_closed)):
            yield Fault(f"the stat has {path}, which the file list does not", fix, line)
    for edit in contract.edits:
        if not is_listed(edit.path):
            problem = f"{edit.label} changes {edit.path}, which the file list does not name"
            yield Fault(problem, "Add the file to the list.", edit.line)
    if not (totals := [number for number in contract.numbers if number.what == "files"]):
        return
    required = {listed.path for listed in contract.files if listed.required}
    # Git counts a rename as one file, and any deletion and creation may turn out to be one.
    moves = min(sum(e.action == action and e.required for e in contract.files) for action in ("create", "delete"))
    is_bounded = all(map(is_single_path, names)) and not config.allow.patterns
    locks = sum(any(is_manifest_of(lock, name) for lock in MANIFESTS) for name in names)
    most = len({*names, config.log_path, *stated}) + locks
    for total in totals:
        if total.value < len(required) - moves or (is_bounded and total.value > most and not total.is_ceiling):
            problem = f"the stat counts {total.value} changed files, but the list requires {len(required)}"
            yield Fault(problem, fix, total.line)


def relation_faults(
    task: Task, catalog: Catalog, sharing: Mapping[str, list[Task]], is_logged: Callable[[str], bool]
) -> Iterator[Fault]:
    """Subjects that other tasks share, and dependencies that lead nowhere or in a circle.

    `is_logged` tells whether the log has the row of a task whose plan is gone.
    """
    for subject, line in task.subjects.items():
        for other in [other for other in sharing.get(subject, ()) if other.key != task.key][:3]:
            is_told_apart = task.branch and other.branch and task.branch != other.branch
            problem = f'the subject "{subject}" is shared by tasks {task.id} and {other.id}'
            yield Fault(problem, "Give each task a subject of its own.", line, "warning" if is_told_apart else "lint")
    for name, line in task.contract.depends_on.items():
        found = catalog.depended_on(name, task)
        if not found and name in task.contract.loosely_named:
            problem = f"it depends on {name}, which is no plan beside it, so that is not held"
            yield Fault(problem, "Use the id that `onplan status` shows.", line, "warning")
        elif not found and not is_logged(name):
            level: Level = "error" if task.dialect.has_exact_lists else "lint"
            yield Fault(f"it depends on the unknown task {name}", "Use the id that `onplan status` shows.", line, level)
        elif (
            found and catalog.leads_to_a_circle(found[0].key) and (circle := _path_to(task.key, found[0].key, catalog))
        ):
            problem = f"the dependencies are circular: {' -> '.join([task.id, *circle])}"
            yield Fault(problem, "Remove one of these dependencies.", line)


def _path_to(goal: TaskKey, start: TaskKey, catalog: Catalog) -> list[str] | None:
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

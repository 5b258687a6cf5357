"""Finds a checkout's plans, wherever its team keeps them."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from onplan.base import limits
from onplan.base.disk import read_start
from onplan.base.errors import OnplanError
from onplan.base.paths import Patterns, folder_of, is_named_for, name_of, project_of
from onplan.change import Change, Entry
from onplan.config import DEFAULT_PLANS, Config, is_markdown
from onplan.git.index import left_out
from onplan.git.repository import Repository
from onplan.jobs.on_disk import is_taken
from onplan.plan.dialects import specs_folder_of
from onplan.plan.model import Plan, Task
from onplan.plan.reader import read_plan

_PLAN_WORDS = (
    *("plan", "planning", "workplan", "execplan", "specification", "task", "todo", "brief", "spec", "stories"),
    *("backlog", "prp", "bmad", "conductor"),
)
_PLAN_NAMES = ("implementation_plan.",)
_TOOL_FOLDERS = (".planning", ".gsd", "backlog", "conductor")  # they hold a tool's records too
_NOT_THE_TEAMS = ("template", "fixture", "example", "sample", "test", "testdata", "testing", "vendor", "skill")


class Discovery(NamedTuple):
    """What `init` found out about a repository's plans."""

    patterns: list[str]  # for the config's `plans`
    folders: list[str]  # those of the patterns that match a plan with tasks
    log_path: str
    tasks: int  # in the checkout's plans
    first_tasks: list[Task]  # one of each plan, deleted plans included
    deleted: int  # how many plans only history has
    unenforceable: list[Plan]  # the checkout's plans that have faults
    has_specs: bool  # it has a folder of Kiro or OpenSpec, though perhaps no task list yet


def discover_plans(repository: Repository, config: Config, changes: Sequence[Change]) -> Discovery:
    """Search the checkout for plans, and the latest commits too, since a team may delete each plan once it is done."""
    all_paths = repository.checkout_paths([""])
    paths = [path for path in all_paths if _may_be_a_plan(path, config)]
    absent = left_out(repository, [""])
    found = (_read(repository, path, absent.get(path)) for path in paths)
    present = list(filter(None, found))
    deleted = list(_deleted_plans(repository, config, changes, set(paths)))
    with_tasks = [plan for plan in present + deleted if plan.tasks]
    spec_folders = (
        sorted({folder for path in all_paths if (folder := _specs_folder(path))}) if not config.exists else []
    )
    patterns = _patterns_for(present + deleted, spec_folders, config)
    return Discovery(
        patterns=patterns,
        folders=[pattern for pattern in patterns if _matches_any(pattern, with_tasks)],
        log_path=_log_path(repository, config, with_tasks),
        tasks=sum(len(plan.tasks) for plan in present),
        first_tasks=[plan.tasks[0] for plan in with_tasks],
        deleted=sum(bool(plan.tasks) for plan in deleted),
        unenforceable=[plan for plan in present if plan.faults],
        has_specs=bool(spec_folders),
    )


def _may_be_a_plan(path: str, config: Config) -> bool:
    is_in_place = path in config.plans or (not config.exists and _may_hold_plans(path))
    return is_markdown(path) and path != config.log_path and is_in_place


def _deleted_plans(
    repository: Repository, config: Config, changes: Sequence[Change], present: set[str]
) -> Iterator[Plan]:
    """Yield the plans that the changes deleted and the checkout lacks, as they were when deleted."""
    gone = {}
    for change in changes:
        for path, file in change.files.items():
            if file.old and not (file.new or file.moved_to):
                gone[path] = file.old
    for path in sorted(gone.keys() - present):
        plan = _read(repository, path, gone[path]) if _may_be_a_plan(path, config) else None
        if plan:
            yield plan


def _patterns_for(plans: list[Plan], spec_folders: list[str], config: Config) -> list[str]:
    """Return the config's patterns if they cover every plan; else the defaults in use, and the other plans' folders."""
    folders = {_plans_folder(plan.path) for plan in plans if plan.tasks and plan.path not in config.plans}
    elsewhere = sorted(folders.union(spec_folders))
    if not elsewhere:
        return list(config.plans.patterns)
    return [pattern for pattern in DEFAULT_PLANS if _matches_any(pattern, plans)] + elsewhere


def _matches_any(pattern: str, plans: list[Plan]) -> bool:
    paths = Patterns([pattern])
    return any(plan.path in paths for plan in plans)


def _log_path(repository: Repository, config: Config, plans: list[Plan]) -> str:
    """Return the config's log path. With no config, and a log in just one of the plans' projects, return that log's."""
    if config.exists:
        return config.log_path
    candidates = {project_of(plan.path) + config.log_path for plan in plans}
    logs = [log for log in candidates if is_taken(repository, log)]
    return logs[0] if len(logs) == 1 else config.log_path


def ignored_plans(repository: Repository, config: Config) -> tuple[str, str] | None:
    """Return the problem and its fix if git ignores a plan, else None."""
    if not repository.has_work_tree:
        return None
    for path in filter(config.is_plan_file, repository.ignored_files(config.plan_folders)):
        plan = _read(repository, path)
        rule = repository.ignore_rule(path) if plan and plan.tasks else None
        if rule:
            return (
                f"git ignores the plan {path}, by {rule}, so no commit is checked against it",
                "Remove that rule, and commit the plans.",
            )
    return None


def _read(repository: Repository, path: str, entry: Entry | None = None) -> Plan | None:
    """Return the plan in the entry, or else on disk. Return None if it is not on disk, or a partial clone lacks it."""
    try:
        if entry:
            return read_plan(path, repository.objects.read(entry.oid, limits.PLAN_BYTES), [])
        return read_plan(path, read_start(repository.path(path), limits.PLAN_BYTES + 1), [])
    except OnplanError:
        return None


def _specs_folder(path: str) -> str | None:
    """Return the folder of Kiro or OpenSpec that the path is in, unless that is among templates, tests and the like."""
    folder = specs_folder_of(path)
    return folder if folder and _is_the_teams(folder) else None


def _is_the_teams(folder: str) -> bool:
    return not is_named_for(_NOT_THE_TEAMS, folder.replace("node_modules", "vendor"))


def _may_hold_plans(path: str) -> bool:
    """Return True if the file or its folder is named for plans, and is not among templates, tests and the like."""
    folder = folder_of(path)
    is_named = is_named_for(_PLAN_WORDS, folder) or name_of(path).lower().startswith(_PLAN_NAMES)
    return bool(_specs_folder(path)) or (is_named and _is_the_teams(folder))


def _plans_folder(path: str) -> str:
    """Return a `plans` pattern that covers this plan.

    That is a planning tool's own folder, else the deepest folder that is named for plans, else the file's name.
    """
    if of_specs := specs_folder_of(path):
        return of_specs
    parts = folder_of(path).split("/")
    if tools := [n for n, part in enumerate(parts) if part in _TOOL_FOLDERS]:
        return "/".join(parts[: tools[0] + 1]) + "/"
    if named := [n for n, part in enumerate(parts) if is_named_for(_PLAN_WORDS, part)]:
        return "/".join(parts[: named[-1] + 1]) + "/"
    return f"{parts[0]}/**/{name_of(path)}" if parts[0] else path

"""Finds a checkout's plans, wherever its team keeps them."""

import contextlib
import os
from collections import Counter
from collections.abc import Sequence

from onplan.base import limits
from onplan.base.disk import read_start
from onplan.base.errors import OnplanError
from onplan.base.paths import Patterns, folder_of, is_named_for, name_of, project_of
from onplan.change import Change
from onplan.config import DEFAULT_PLANS, Config, is_markdown
from onplan.git.repository import Repository
from onplan.plan.model import Dialect, Plan
from onplan.plan.reader import read_plan

_PLAN_WORDS = (
    *("plan", "planning", "workplan", "execplan", "specification", "task", "todo", "brief", "spec", "stories"),
    *("backlog", "prp", "bmad", "conductor"),
)
_PLAN_NAMES = ("implementation_plan.",)
_TOOL_FOLDERS = (".planning", ".gsd", "backlog", "conductor")  # they hold a tool's records too
_NOT_THE_TEAMS = ("template", "fixture", "example", "sample", "test", "testdata", "testing", "vendor", "skill")


class Discovery:
    """`changes` are the latest commits. A team may delete each plan when it is done, so these are searched too."""

    def __init__(self, repository: Repository, config: Config, changes: Sequence[Change]) -> None:
        self.dialects: Counter[Dialect] = Counter()  # of plans
        self.deleted = 0  # plans that only history has

        def may_be_a_plan(path: str) -> bool:
            is_in_place = path in config.plans or (not config.exists and _may_hold_plans(path))
            return is_markdown(path) and path != config.log_path and is_in_place

        paths = list(filter(may_be_a_plan, repository.checkout_paths([""])))
        plans = list(filter(None, (_on_disk(repository, path) for path in paths)))
        self.unenforceable = [plan for plan in plans if plan.faults]
        self.tasks = sum(len(plan.tasks) for plan in plans)
        gone = {
            path: file.old
            for c in changes
            for path, file in c.files.items()
            if file.old and not (file.new or file.moved_to)
        }
        for path in sorted(filter(may_be_a_plan, gone.keys() - set(paths))):
            with contextlib.suppress(OnplanError):  # a partial clone may lack it
                plans.append(read_plan(path, repository.objects.read(gone[path].oid, limits.PLAN_BYTES), []))
                self.deleted += bool(plans[-1].tasks)
        self.dialects.update(plan.tasks[0].dialect for plan in plans if plan.tasks)
        found = [plan.path for plan in plans if plan.tasks]
        elsewhere = sorted({_plans_folder(path) for path in found if path not in config.plans})
        in_use = [pattern for pattern in DEFAULT_PLANS if any(plan.path in Patterns([pattern]) for plan in plans)]
        self.patterns = [*in_use, *elsewhere] if elsewhere else list(config.plans.patterns)
        logs = {project_of(path) + config.log_path for path in found} if not config.exists else set()
        logs = {log for log in logs if os.path.isfile(repository.path(log))}
        self.log_path = logs.pop() if len(logs) == 1 else config.log_path  # that of the only project with one
        self.folders = [pattern for pattern in self.patterns if any(path in Patterns([pattern]) for path in found)]


def ignored_plans(repository: Repository, config: Config) -> tuple[str, str] | None:
    """Where git ignores plans, the problem and its fix."""
    paths = filter(
        config.is_plan_file, repository.ignored_files(config.plan_folders) if repository.has_work_tree else ()
    )
    for plan in filter(None, (_on_disk(repository, path) for path in paths)):
        if plan.tasks and (rule := repository.ignore_rule(plan.path)):
            return (
                f"git ignores the plan {plan.path}, by {rule}, so it governs nothing",
                "Remove that rule, and commit the plans.",
            )
    return None


def _on_disk(repository: Repository, path: str) -> Plan | None:
    try:
        return read_plan(path, read_start(repository.path(path), limits.PLAN_BYTES + 1), [])
    except OnplanError:  # listed, but not on disk: deleted, or outside a sparse checkout
        return None


def _may_hold_plans(path: str) -> bool:
    folder = folder_of(path)
    is_named = is_named_for(_PLAN_WORDS, folder) or name_of(path).lower().startswith(_PLAN_NAMES)
    return is_named and not is_named_for(_NOT_THE_TEAMS, folder.replace("node_modules", "vendor"))


def _plans_folder(path: str) -> str:
    """A tool's own folder, else up to the last one that is named for plans. Without one, the file by its name."""
    parts = folder_of(path).split("/")
    own = [n for n, part in enumerate(parts) if part in _TOOL_FOLDERS][:1]
    if named := own or [n for n, part in enumerate(parts) if is_named_for(_PLAN_WORDS, part)]:
        return "/".join(parts[: named[-1] + 1]) + "/"
    return f"{parts[0]}/**/{name_of(path)}" if parts[0] else path

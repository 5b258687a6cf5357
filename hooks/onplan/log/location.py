"""Where the log is. A subproject, such as `api/` with its plans in `api/docs/plans/`, may keep a log of its own."""

from collections.abc import Callable, Iterable

from onplan.base.paths import project_of
from onplan.change import Tree
from onplan.config import Config
from onplan.plan.model import Task


def log_of(task: Task, config: Config, tree: Tree) -> str:
    """Return the path of the log that the task writes to: its subproject's if the tree has one, else the root's."""
    return log_in(task.project, config, tree.entry)


def log_in(project: str, config: Config, exists: Callable[[str], object]) -> str:
    """Return the same for a subproject's folder, where `exists` tells whether there is a file at a path."""
    own = project + config.log_path
    return own if project and exists(own) else config.log_path


def project_log(task: Task, config: Config) -> str:
    """Return where the task's subproject would keep a log. Outside any subproject, that is the root's log."""
    return task.project + config.log_path


def is_log(path: str, config: Config, plans: Iterable[str]) -> bool:
    """Return True for the root's log, and for the log of a subproject that has one of these plans."""
    if not path.endswith(config.log_path):
        return False
    project = path.removesuffix(config.log_path)
    return not project or any(plan.startswith(project) and project_of(plan) == project for plan in plans)

"""Plans and config as they are on disk, and where a new plan would go, for the commands that help write them.

No verdict comes from here.
"""

import os
from collections.abc import Sequence

from onplan.base import limits
from onplan.base.disk import read_if_present, read_start
from onplan.base.errors import OnplanError
from onplan.base.paths import project_of
from onplan.base.shell_words import quoted, root_pathspec
from onplan.catalog.catalog import Catalog, catalog_of
from onplan.catalog.index import PlanIndex
from onplan.change import Tree
from onplan.config import CONFIG_PATH, Config
from onplan.git.index import left_out, outside_sparse_checkout
from onplan.git.objects import ObjectStore
from onplan.git.process import Git
from onplan.git.repository import Repository
from onplan.jobs.governing import cached_plans
from onplan.log import log_in
from onplan.plan.dialects import SPEC_FOLDERS


def config_on_disk(repository: Repository | None) -> Config:
    """Return the work tree's config, else HEAD's, else the defaults."""
    if not repository:
        return Config()
    data = read_if_present(repository.path(CONFIG_PATH), limits.CONFIG_BYTES) if repository.has_work_tree else None
    if data is not None:
        return cached_plans(repository).config_in(repository.imagined_file(data).oid)
    return cached_plans(repository).config_at(repository.head)


def tree_at_head(repository: Repository | None) -> Tree:
    """Return HEAD's files. Outside a repository there are none."""
    return repository.head_tree if repository else ObjectStore(Git(".")).tree(None)


def catalog_on_disk(
    repository: Repository | None, config: Config, files: Sequence[str] = ()
) -> tuple[Catalog, list[str]]:
    """Return a catalog of the checkout's plans and the named files, and each named file's path in it."""
    store = repository.objects if repository else ObjectStore(Git("."))
    index = cached_plans(repository).catalogs(config).index if repository else PlanIndex(config, store)

    def as_blob(file: str) -> str:
        """An id by content lets the cache answer for a plan that is as it was committed."""
        data = read_start(file, limits.PLAN_BYTES + 1)
        return store.imagine(data, repository.object_format if repository else "sha1")

    plans = {}
    if repository and repository.has_work_tree:
        for path, entry in left_out(repository, config.plan_folders).items():
            if entry.is_file and config.is_plan_file(path):
                plans[path] = entry.oid
        for path in repository.checkout_paths(config.plan_folders):
            if config.is_plan_file(path) and os.path.isfile(repository.path(path)):
                plans[path] = as_blob(repository.path(path))
    elif repository:
        plans = catalog_of(index, repository.head_tree).plans
    names = []
    for file in files:
        if not os.path.exists(file):
            raise OnplanError(f"cannot read {file}: no such file")
        inside = repository.relative(file) if repository else None
        names.append(inside or _outside_name(file, config))
        plans[names[-1]] = as_blob(os.path.abspath(file))
    index.keep(plans)
    return Catalog(index, plans), names


def _outside_name(file: str, config: Config) -> str:
    """Return the path to use for a file outside the repository: from its plans folder on, if it is in one."""
    path = os.path.abspath(file).replace(os.sep, "/")
    folders = (*SPEC_FOLDERS, *config.plan_folders)
    folder = next((folder for folder in folders if folder and "/" + folder in path), None)
    return path[path.rindex("/" + folder) + 1 :] if folder else file.replace(os.sep, "/")


def place_of_new_plan(config: Config, name: str) -> tuple[str, str] | None:
    """Return the path of a plan with this name and its task's id, or None if no `plans` pattern would take it."""
    for folder in sorted(config.plan_folders, key=lambda folder: not name.startswith(folder)):
        task_id = name.removeprefix(folder)
        path = f"{folder}{task_id}.md"
        if config.is_plan_file(path):
            return path, task_id
    return None


def is_taken(repository: Repository, path: str) -> bool:
    """Return True if there is a file at the path, on disk or outside a sparse checkout."""
    return os.path.lexists(repository.path(path)) or bool(left_out(repository, [path]))


def log_of_new_plan(repository: Repository, config: Config, plan: str) -> str | None:
    """Return the log that a plan at this path would write to, or None if there is none."""
    log = log_in(project_of(plan), config, lambda path: is_taken(repository, path))
    return log if is_taken(repository, log) else None


def commands_to_commit_plan(repository: Repository, plan: str, task_id: str) -> list[str]:
    """Return the commands that stage a new plan and commit it alone, whatever else is staged."""
    options = ["--sparse"] if outside_sparse_checkout(repository, [plan]) else []
    return [
        quoted("git", "add", *options, root_pathspec(plan)),
        quoted("git", "commit", "-m", f"Plan {task_id}", "--", root_pathspec(plan)),
    ]

"""What `onplan doctor` looks at. Each check says how things stand and, if that is wrong, the fix."""

import os
from collections.abc import Iterator

from onplan.base import limits
from onplan.base.encoding import decode
from onplan.base.errors import OnplanError
from onplan.base.text import counted, first_few
from onplan.catalog.consistency import task_faults
from onplan.config import CONFIG_PATH, Config, ConfigError
from onplan.git.repository import Repository
from onplan.integrations.setup.find_plans import ignored_plans
from onplan.integrations.setup.hook_checks import Diagnosis, State, check_hook
from onplan.integrations.setup.installing import forge_place, hooks_place
from onplan.integrations.setup.launch import cache_of, onplan_on_path
from onplan.integrations.setup.native_hooks import launch_of, our_script
from onplan.integrations.setup.set_up_files import lacking_execute_bit
from onplan.jobs.governing import cached_plans
from onplan.jobs.on_disk import catalog_on_disk, config_on_disk
from onplan.log import column_name, read_tables

JJ_RUNS_NO_HOOK = "jj runs no git hook, so nothing here checks what you commit or push with jj"
_OLDEST_GIT = (2, 30)
_GIT_THAT_MERGES = (2, 39)


def examine(repository: Repository) -> Iterator[Diagnosis]:
    """Yield the result of each check: of git's version, the hooks, the config and the plans."""
    version = ".".join(map(str, repository.version))
    if repository.version < _GIT_THAT_MERGES:
        state: State = "error" if repository.version < _OLDEST_GIT else "warning"
        yield Diagnosis(state, f"git {version} is too old to check merges fully", "Upgrade git to 2.39 or later.")
    else:
        yield Diagnosis("ok", f"git {version}")
    yield check_hook(repository, _main_hook(repository), "error", starts_python=True)
    if repository.has_work_tree:
        yield check_hook(repository, "pre-push", "warning", starts_python=True)
    yield from _warnings_on_hooks(repository)
    try:
        config = config_on_disk(repository)
    except OnplanError as error:
        is_too_old = isinstance(error, ConfigError) and error.needs_upgrade
        fix = "Upgrade onplan, and leave the config as it is." if is_too_old else "Correct that line of the config."
        yield Diagnosis("error", str(error), fix)
        return
    yield _check_config(repository, config)
    yield from _check_plans(repository, config)


def left_to_do(repository: Repository) -> list[str]:
    """Return a line on each thing that still keeps newly installed hooks from guarding, now or later."""
    hook = check_hook(repository, _main_hook(repository), "error", starts_python=True)
    checks = [hook, *_warnings_on_hooks(repository)]
    return [f"to do: {check.message}. {check.fix}" for check in checks if check.state != "ok"]


def _main_hook(repository: Repository) -> str:
    return "commit-msg" if repository.has_work_tree else "pre-receive"


def _warnings_on_hooks(repository: Repository) -> Iterator[Diagnosis]:
    """Yield a warning for each way in which hooks that run here and now will not run for all work."""
    script = our_script(forge_place(repository) or hooks_place(repository), _main_hook(repository))
    launch = launch_of(script) if script else None
    cache = cache_of(launch, repository.root) if launch and launch.is_there else None
    if cache:
        then = "call the onplan on PATH" if onplan_on_path(repository.root) else "refuse everything"
        install = "onplan install" if repository.has_work_tree else "onplan install --server"
        fix = f"Install onplan to stay, as `uv tool install` and `pipx install` do, and run `{install}` with that one."
        problem = f"the hooks run onplan from the cache {cache}; once that is emptied, they {then}"
        yield Diagnosis("warning", problem, fix)
    if not repository.has_work_tree:
        return
    if scripts := lacking_execute_bit(repository):
        fix = "Run `onplan install`. It does what `git add --chmod=+x` would, and says how to commit that."
        problem = f"other clones get {first_few(scripts)} without the execute bit that a hook needs"
        yield Diagnosis("warning", problem, fix)
    if is_jj_workspace(repository.root):
        fix = "Have CI or the server check pushes, and run `onplan check BASE..BOOKMARK` before `jj git push`."
        yield Diagnosis("warning", JJ_RUNS_NO_HOOK, fix)


def is_jj_workspace(folder: str) -> bool:
    return os.path.isdir(os.path.join(folder, ".jj"))


def _check_config(repository: Repository, config: Config) -> Diagnosis:
    if not config.exists:
        return Diagnosis("ok", f"there is no {CONFIG_PATH}, so the defaults apply (preset strict)")
    if repository.has_work_tree and os.path.exists(repository.path(CONFIG_PATH)):
        committed = repository.head_tree.entry(CONFIG_PATH)
        if not committed or committed.oid != repository.git.line("hash-object", "--", CONFIG_PATH):
            message = f"{CONFIG_PATH} is valid, but commits are checked by the committed config, which differs"
            return Diagnosis("warning", message, "Commit it.")
    return Diagnosis("ok", f"{CONFIG_PATH} is valid (preset {config.preset})")


def _check_plans(repository: Repository, config: Config) -> Iterator[Diagnosis]:
    catalog, _ = catalog_on_disk(repository, config)
    tasks = list(catalog.tasks())
    if ignored := ignored_plans(repository, config):
        yield Diagnosis("warning", *ignored)
    if not tasks:
        fix = f"Write one with `onplan new ID`, or set `plans` in {CONFIG_PATH}."
        if not ignored:
            yield Diagnosis("warning", f"no plan was found in {', '.join(config.plans.patterns)}", fix)
        return
    plans = {task.plan for task in tasks}
    yield Diagnosis("ok", f"{counted(len(tasks), 'task')} in {counted(len(plans), 'plan')}")
    committed = cached_plans(repository).catalog_at(repository.head, config)
    if uncommitted := plans - committed.plans.keys():
        problem = f"{min(uncommitted)} is not committed, so no commit is checked against it yet"
        yield Diagnosis("warning", problem, "Commit plans on their own.")
    faulty = 0
    for task in tasks:
        faulty += any(fault.level == "error" for fault in task_faults(task, config))
    if faulty:
        yield Diagnosis("warning", f"{counted(faulty, 'task')} cannot be enforced as written", "Run `onplan lint`.")
    log = repository.head_tree.entry(config.log_path)
    if log and log.is_file:
        tables = read_tables(decode(repository.objects.read(log.oid, limits.LOG_BYTES)))
        if not any(column_name(config.log_column) in table.columns for table in tables):
            fix = f"Add the column, or set `log.column` in {CONFIG_PATH}."
            yield Diagnosis("error", f"{config.log_path} has no {config.log_column} column", fix)

"""What `onplan doctor` looks at. Each check says how things stand and, if that is wrong, the fix."""

import os
import shlex
import shutil
from collections.abc import Iterator
from typing import Literal, NamedTuple

from onplan.base import limits
from onplan.base.encoding import decode
from onplan.base.errors import OnplanError
from onplan.base.text import counted
from onplan.checks.governing import GoverningByCommit
from onplan.config import CONFIG_PATH, Config
from onplan.git.repository import Repository
from onplan.git.workspace import scope_of_setting
from onplan.integrations.setup.find_plans import ignored_plans
from onplan.integrations.setup.hook_runners import LEFTHOOK_CONFIGS, configured_hooks
from onplan.integrations.setup.native_hooks import hook_text, our_script
from onplan.tasks.consistency import task_faults
from onplan.tasks.log import column_name, read_tables
from onplan.workflow.drafts import catalog_on_disk, config_on_disk

_OLDEST_GIT = (2, 30)
_GIT_THAT_MERGES = (2, 39)
_IDS_BY_HOOK = {
    "commit-msg": ("onplan", "plan-subject", "plan-scope", "plan-log-row", "plan-diff-stat"),
    "pre-push": ("onplan-push",),
}


State = Literal["ok", "warning", "error"]


class Check(NamedTuple):
    state: State
    message: str
    fix: str = ""


def examine(repository: Repository) -> Iterator[Check]:
    version = ".".join(map(str, repository.version))
    if repository.version < _GIT_THAT_MERGES:
        state: State = "error" if repository.version < _OLDEST_GIT else "warning"
        yield Check(state, f"git {version} is too old to check merges fully", "Upgrade git to 2.39 or later.")
    else:
        yield Check("ok", f"git {version}")
    if repository.has_work_tree:
        yield check_hook(repository, "commit-msg", "error")
        yield check_hook(repository, "pre-push", "warning")
    else:
        yield check_hook(repository, "pre-receive", "error")
    try:
        config = config_on_disk(repository)
    except OnplanError as error:
        yield Check("error", str(error), "Correct that line of the config.")
        return
    yield _check_config(repository, config)
    yield from _check_plans(repository, config)


def check_hook(repository: Repository, name: str, if_absent: State) -> Check:
    folder = repository.hooks_folder
    path, own = os.path.join(folder, name), our_script(folder, name)
    install = "Run `onplan install --server`." if name == "pre-receive" else "Run `onplan install`."
    try:
        wanted = {key: hook for key, hook in configured_hooks(repository).items() if key in _IDS_BY_HOOK.get(name, ())}
    except OnplanError as error:
        return Check("error", str(error), "Correct that line; pre-commit cannot run without it.")
    text = hook_text(path)
    is_run_by_pre_commit = bool(wanted) and "hook-impl" in text
    others = [repository.path(file) for file in (f".husky/{name}", *LEFTHOOK_CONFIGS)]
    is_run_by_another = "onplan hook" in text or (
        ("lefthook" in text or ".husky" in folder.split(os.sep))
        and any(f"onplan hook {name}" in hook_text(file) for file in others)
    )
    if not (own or is_run_by_pre_commit or is_run_by_another) or not os.path.exists(path):
        if scope := scope_of_setting(repository, "core.hooksPath"):
            problem = f"the {scope} git config sets core.hooksPath to {folder}, where no {name} hook runs onplan"
            return Check(if_absent, problem, install)
        if wanted:
            return Check("error", f"pre-commit's {name} stage is not installed", f"Run `pre-commit install -t {name}`.")
        return Check(if_absent, f"no {name} hook runs onplan", install)
    for file in filter(None, (path, own)):
        if not os.access(file, os.X_OK):
            return Check("error", f"{file} is not executable, so git skips it", f"Run `chmod +x {shlex.quote(file)}`.")
    is_self_contained = is_run_by_pre_commit and all("entry" not in hook for hook in wanted.values())
    if not (_is_still_there(own) if own else is_self_contained) and not shutil.which("onplan"):
        return Check(
            "error", f"the {name} hook cannot find onplan", "Put onplan on PATH, or run `onplan install` again."
        )
    return Check("ok", f"the {name} hook runs onplan" + (" through pre-commit" if is_run_by_pre_commit else ""))


def _is_still_there(script: str) -> bool:
    lines = (line.partition("=") for line in hook_text(script).split("\n"))
    return all(os.path.exists(shlex.split(value)[0]) for key, _, value in lines if key in ("python", "package"))


def _check_config(repository: Repository, config: Config) -> Check:
    if not config.exists:
        return Check("ok", f"there is no {CONFIG_PATH}, so the defaults apply (preset strict)")
    if repository.has_work_tree and os.path.exists(repository.path(CONFIG_PATH)):
        committed = repository.head_tree.entry(CONFIG_PATH)
        if not committed or committed.oid != repository.git.line("hash-object", "--", CONFIG_PATH):
            message = f"{CONFIG_PATH} is valid, but commits are judged by the committed config, which differs"
            return Check("warning", message, "Commit it.")
    return Check("ok", f"{CONFIG_PATH} is valid (preset {config.preset})")


def _check_plans(repository: Repository, config: Config) -> Iterator[Check]:
    catalog, _ = catalog_on_disk(repository, config)
    tasks = list(catalog.tasks())
    if ignored := ignored_plans(repository, config):
        yield Check("warning", *ignored)
    if not tasks:
        fix = f"Write one with `onplan new ID`, or set `plans` in {CONFIG_PATH}."
        if not ignored:
            yield Check("warning", f"no plan was found in {', '.join(config.plans.patterns)}", fix)
        return
    plans = {task.plan for task in tasks}
    yield Check("ok", f"{counted(len(tasks), 'task')} in {counted(len(plans), 'plan')}")
    if uncommitted := sorted(plans - GoverningByCommit(repository).catalog_at(repository.head, config).plans.keys()):
        yield Check(
            "warning", f"{uncommitted[0]} is not committed, so it governs nothing yet", "Commit plans on their own."
        )
    if faulty := sum(any(fault.level == "error" for fault in task_faults(task, config)) for task in tasks):
        yield Check("warning", f"{counted(faulty, 'task')} cannot be enforced as written", "Run `onplan lint`.")
    log = repository.head_tree.entry(config.log_path)
    if log and log.is_file:
        tables = read_tables(decode(repository.objects.read(log.oid, limits.LOG_BYTES)))
        if not any(column_name(config.log_column) in table.columns for table in tables):
            fix = f"Add the column, or set `log.column` in {CONFIG_PATH}."
            yield Check("error", f"{config.log_path} has no {config.log_column} column", fix)

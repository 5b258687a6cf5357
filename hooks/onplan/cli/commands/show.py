"""onplan show"""

import argparse
import os
import sys

from onplan.base.errors import OnplanError
from onplan.catalog.catalog import require_task
from onplan.cli.console import page, painter_for, say
from onplan.cli.json_output import add_format_option
from onplan.config import Config, is_markdown
from onplan.git.repository import Repository, repository_if_any
from onplan.jobs.cases import commits_at_head
from onplan.jobs.governing import cached_plans
from onplan.jobs.on_disk import catalog_on_disk, config_on_disk, tree_at_head
from onplan.jobs.started import started_task
from onplan.plan.dialects import ADD_A_LIST
from onplan.plan.model import Plan, Reading
from onplan.report.formats.json_report import dumps
from onplan.report.tasks import fault_data, task_data, task_text
from onplan.scope.scope import Scope


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "target",
        nargs="?",
        metavar="TASK|FILE",
        help="a task's id, or a plan file, which is read from disk (default: the started task)",
    )
    parser.add_argument("--all", action="store_true", help="also list the steps that no rule checks")
    add_format_option(parser)


def run(args: argparse.Namespace) -> int:
    with repository_if_any() as repository:
        config = config_on_disk(repository)
        plan = _find(repository, config, args.target) if args.target else _started(repository)
        tree = tree_at_head(repository)
        scopes = [Scope(task, tree, None) for task in plan.tasks]
        if args.format == "json":
            tasks = [task_data(scope, config) for scope in scopes]
            sys.stdout.write(dumps({"version": 1, "tasks": tasks, "problems": list(map(fault_data, plan.faults))}))
        elif scopes:
            paint = painter_for(sys.stdout)
            page("\n".join(task_text(scope, config, args.all, paint) for scope in scopes))
        else:
            problems = [f"{plan.path}:{fault.line}: {fault.message}. {fault.fix}" for fault in plan.faults]
            say(*problems or [f"{plan.path} holds no task, so it is not a plan. {ADD_A_LIST}"])
    faults = list(plan.faults)
    for task in plan.tasks:
        if task.contract.is_broken:
            faults += task.contract.faults
    for fault in faults:
        if fault.level == "error":
            raise OnplanError(f"{plan.path}:{fault.line}: {fault.message}")
    return 0


def _started(repository: Repository | None) -> Plan:
    """Return a plan that holds only the started task."""
    task = started_task(repository, commits_at_head(repository).catalog) if repository else None
    if not task:
        raise OnplanError("no task is started: name a task or a plan file (`onplan status` lists the tasks)")
    return Plan(task.plan, Reading([task], []))


def _find(repository: Repository | None, config: Config, target: str) -> Plan:
    """Return the plan that `target` names, or a plan that holds only the task that it names.

    A task is looked for in the committed plans, which are the ones that bind, and then on disk.
    """
    if repository and not os.path.isfile(target):
        committed = cached_plans(repository).catalog_at(repository.head, config)
        catalog = committed if committed.by_id(target) else catalog_on_disk(repository, config)[0]
        tasks = catalog.by_id(target)
        if len({task.plan for task in tasks}) == 1:
            return Plan(tasks[0].plan, Reading(tasks, []))
        if tasks or not is_markdown(target):
            return Plan(tasks[0].plan if tasks else target, Reading([require_task(catalog, target)], []))
    catalog, [path] = catalog_on_disk(repository, config, [target])
    return catalog.plan(path)

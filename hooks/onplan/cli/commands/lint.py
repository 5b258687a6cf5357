"""onplan lint"""

import argparse
import os
import sys

from onplan.base.errors import OnplanError
from onplan.base.progress import status_line
from onplan.base.text import did_you_mean, natural_order
from onplan.catalog.catalog import Catalog, require_task, tasks_meant_by
from onplan.cli.options import add_report_options, config_option, finish
from onplan.config import Config, is_markdown
from onplan.git.repository import Repository, repository_if_any
from onplan.jobs.on_disk import catalog_on_disk, config_on_disk
from onplan.lint.plans import Depth, lint_plans
from onplan.verdict import Report


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files",
        nargs="*",
        metavar="TASK|FILE|FOLDER",
        help="plans, or the ids of their tasks; all are read from disk (default: every plan)",
    )
    parser.add_argument(
        "--strict", action="store_true", help="also fail on a warning, and on an outcome that no rule checks"
    )
    parser.add_argument(
        "--run",
        action="store_true",
        help="rehearse the tasks that are spelled out in full, and run the gate; use it only on plans that you trust",
    )
    parser.add_argument("--config", metavar="FILE", help="use this config file")
    add_report_options(parser)


def run(args: argparse.Namespace) -> int:
    with repository_if_any() if args.files and not args.run else Repository() as repository:
        config = config_option(args) or config_on_disk(repository)
        ids = [name for name in args.files if repository and not os.path.lexists(name) and not is_markdown(name)]
        named = [name for name in args.files if not os.path.isdir(name) and name not in ids]
        in_folders = []
        for folder in filter(os.path.isdir, args.files):
            in_folders += _markdown_files(folder)
        catalog, paths = catalog_on_disk(repository, config, named + in_folders)
        others = paths[len(named) :] if args.files else sorted(catalog.plans)
        named = paths[: len(named)] + [_plan_of(catalog, task_id) for task_id in ids]
        plans = [path for path in others if catalog.plan(path).tasks or catalog.plan(path).faults]
        if args.files and not named and not plans:
            raise OnplanError(f"no plan is in {', '.join(args.files)}")
        # Among all plans are some carried out under other subjects, which the tree has rightly left behind.
        depth = Depth("error" if args.files else "warning", args.strict, named)
        report = lint_plans(repository, catalog, config, list(dict.fromkeys([*named, *plans])), depth)
        if repository and args.run:
            _rehearse(repository, catalog, config_option(args), report)
    if not repository:
        report.notes.append("not in a git repository, so nothing is checked against a tree")
    return finish(report, args)


def _plan_of(catalog: Catalog, task_id: str) -> str:
    """Return the path of the plan that has the task."""
    if not tasks_meant_by(catalog, task_id):
        ids = (task.id for task in catalog.tasks())
        raise OnplanError(f"cannot read {task_id}: no such file, folder or task{did_you_mean(task_id, ids)}")
    return require_task(catalog, task_id).plan


def _rehearse(repository: Repository, catalog: Catalog, named_config: Config | None, report: Report) -> None:
    from onplan.prove.rehearsal import rehearse  # most runs of lint start no command
    from onplan.prove.workshop import CouldNotTellError
    from onplan.report.proof import quoted_lines

    try:
        with status_line() as show:
            rehearse(repository, catalog, named_config, report, lambda step: show(f"Rehearsing: {step}"))
    except CouldNotTellError as error:
        sys.stderr.writelines(f"{line}\n" for line in quoted_lines(error.last_lines, "  "))
        raise


def _markdown_files(folder: str) -> list[str]:
    found: list[str] = []
    for parent, _, names in os.walk(folder):
        found += [os.path.join(parent, name) for name in names if is_markdown(name)]
    return sorted(filter(os.path.isfile, found), key=natural_order)

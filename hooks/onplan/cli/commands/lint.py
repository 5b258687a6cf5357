"""onplan lint"""

import argparse

from onplan.cli.options import add_report_options, config_option, finish
from onplan.git.repository import Repository, repository_if_any
from onplan.workflow.drafts import catalog_on_disk, config_on_disk
from onplan.workflow.lint import lint_plans


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="*", metavar="FILE", help="plans, read from disk (default: every plan)")
    parser.add_argument("--config", metavar="FILE", help="use this config file")
    add_report_options(parser)


def run(args: argparse.Namespace) -> int:
    with repository_if_any() if args.files else Repository() as repository:
        config = config_option(args) or config_on_disk(repository)
        catalog, paths = catalog_on_disk(repository, config, args.files)
        if not args.files:
            paths = [path for path in sorted(catalog.plans) if catalog.plan(path).tasks or catalog.plan(path).faults]
        # Among all plans are some carried out under other subjects, which the tree has rightly left behind.
        report = lint_plans(repository, catalog, config, paths, "error" if args.files else "warning")
    if not repository:
        report.notes.append("not in a git repository, so nothing is checked against a tree")
    return finish(report, args)

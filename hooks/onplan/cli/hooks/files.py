"""The hooks that also run at pre-commit's own stage, where there is no message yet."""

import os
import sys

from onplan.cli.console import print_report
from onplan.cli.hooks.commit import commit_msg
from onplan.git.messages import calling_git
from onplan.git.repository import Repository
from onplan.jobs.checkout import ONLY_LINE_LIMIT, check_checkout
from onplan.jobs.on_disk import catalog_on_disk, config_on_disk
from onplan.jobs.staged import check_new_commit
from onplan.judge import graded
from onplan.lint.plans import Depth, lint_plans


def line_limit(arguments: list[str], only: str | None) -> int:
    """Check the line limit alone: of the commit being made, or of the checkout if git is making none."""
    with Repository() as repository:
        if len(arguments) == 1 and os.path.samefile(os.path.dirname(arguments[0]) or ".", repository.git_dir):
            return commit_msg(arguments, "line-limit")
        if "GIT_INDEX_FILE" in os.environ:  # git is making a commit
            report = check_new_commit(repository, None, ONLY_LINE_LIMIT, calling_git())
        else:
            report = check_checkout(repository, os.environ.get("PRE_COMMIT_FROM_REF"))
    report.notes = []
    return print_report(report, sys.stderr) if report.findings else 0


def lint(arguments: list[str], only: str | None) -> int:
    """Lint the plans among the files. The tree is left out, since a task may build on one that is not done yet."""
    with Repository() as repository:
        config = config_on_disk(repository)
        files = [file for file in arguments if config.is_plan_file(repository.relative(file) or "")]
        if not files or config.level("plan") == "off":
            return 0
        catalog, paths = catalog_on_disk(repository, config, files)
        report = lint_plans(repository, catalog, config, paths, Depth(against_tree=None))
    for verdict in report.verdicts:
        verdict.findings = graded(verdict.findings, config, [])
    return print_report(report, sys.stderr) if report.findings else 0

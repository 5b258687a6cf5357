"""The options that `check`, `ci` and `lint` share, and the report they end with."""

import argparse
import sys

from onplan.base import limits
from onplan.base.disk import read_file, write_file
from onplan.cli.console import page, painter_for, print_report
from onplan.config import Config, parse_config, parse_rule_ids
from onplan.git.repository import Repository
from onplan.jobs.governing import Overrides
from onplan.judge import Options
from onplan.report.formats import ANNOTATING, FORMATS, render, text
from onplan.verdict import Report

_BY_EXTENSION = {"json": "json", "sarif": "sarif", "xml": "junit", "md": "markdown"}


def add_report_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--format", choices=FORMATS, help="the report's format (default: text)")
    parser.add_argument("--output", metavar="FILE", help="write the report to FILE, and print text as well")


def add_judging_options(parser: argparse.ArgumentParser) -> None:
    """Add the options of the commands that judge commits, the report's among them."""
    add_report_options(parser)
    parser.add_argument(
        "--only", metavar="RULE,...", action="append", help="run only these rules (`onplan explain` lists them)"
    )
    add_trust_options(parser)


def add_trust_options(parser: argparse.ArgumentParser) -> None:
    """Add the options that say which config, plans and branch to judge by."""
    parser.add_argument("--config", metavar="FILE", help="use this config file, not the committed one")
    parser.add_argument("--plans-from", metavar="REV", help="use only the plans, given files and config of REV")
    parser.add_argument("--branch", metavar="NAME", help="the branch that the commits are on")


def options_from(args: argparse.Namespace, on_screen: str = "text") -> Options:
    """Return the judge's options. `on_screen` is the format that is printed unless another is asked for."""
    only = parse_rule_ids(",".join(args.only)) if args.only else None
    return Options(only, locate=_file_format(args) in ANNOTATING or on_screen in ANNOTATING)


def config_option(args: argparse.Namespace) -> Config | None:
    """Return the config that `--config` names, or None without that option."""
    return parse_config(read_file(args.config, limits.CONFIG_BYTES), args.config) if args.config else None


def overrides_from(args: argparse.Namespace, repository: Repository) -> Overrides:
    """Return what `--config` and `--plans-from` put in place of each commit's own config and plans."""
    return Overrides(config_option(args), repository.require(args.plans_from) if args.plans_from else None)


def is_read_by_people(args: argparse.Namespace) -> bool:
    """Return True if the report is also given in a format of words, and not only as data."""
    return bool(args.output and args.output != "-") or args.format in (None, "text", "github", "markdown")


def _file_format(args: argparse.Namespace) -> str:
    """Return the format that `--format` names, else the one that the extension of `--output` implies."""
    return args.format or _BY_EXTENSION.get((args.output or "").rpartition(".")[2], "text")


def finish(report: Report, args: argparse.Namespace, on_screen: str = "text", may_page: bool = True) -> int:
    """Print the report, write it to `--output` if that is given, and return its exit code."""
    if args.output and args.output != "-":
        write_file(args.output, render(report, _file_format(args)).encode("utf-8", "backslashreplace"))
    elif args.format:
        on_screen = args.format
    if on_screen != "text":
        sys.stdout.write(render(report, on_screen))
    elif may_page:
        page(text.render(report, painter_for(sys.stdout)))
    else:
        print_report(report, sys.stdout)
    return report.exit_code

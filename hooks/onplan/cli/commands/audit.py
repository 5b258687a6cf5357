"""onplan audit"""

import argparse
import os
import sys

from onplan.audit import audit_commits
from onplan.base.disk import write_file
from onplan.cli.console import page, painter_for, say
from onplan.cli.json_output import add_format_option
from onplan.cli.options import config_option
from onplan.git.refs import named_commits, walk
from onplan.git.repository import Repository
from onplan.jobs.on_disk import config_on_disk
from onplan.report.audit import as_json, as_text
from onplan.report.pages import audit as audit_page


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("range", nargs="?", metavar="RANGE", help="A..B, or all history up to a commit (default: HEAD)")
    parser.add_argument("--html", metavar="FILE", help="also write the report as one HTML page")
    add_format_option(parser)
    parser.add_argument("--config", metavar="FILE", help="try this config (default: the one on disk)")


def run(args: argparse.Namespace) -> int:
    with Repository() as repository:
        config = config_option(args) or config_on_disk(repository)
        if args.range and ".." in args.range:
            commits = named_commits(repository, [args.range])
        else:
            tip = repository.require(args.range) if args.range else repository.head
            commits = walk(repository, [tip]) if tip else []
        audit = audit_commits(repository, commits, config, tables=bool(args.html))
    if args.html:  # first, so that it can be opened while the pager waits
        write_file(args.html, audit_page.render(audit, os.path.basename(repository.root)).encode())
    if args.format == "json":
        sys.stdout.write(as_json(audit))
    else:
        page(as_text(audit, painter_for(sys.stdout)))
    if args.html:
        say(f"onplan: wrote {args.html}", stream=sys.stderr)
    return 0

"""onplan status"""

import argparse
import sys

from onplan.cli.json_output import add_format_option
from onplan.daily.status import survey
from onplan.git.repository import Repository
from onplan.report.status import as_json, as_markdown, as_text


def configure(parser: argparse.ArgumentParser) -> None:
    add_format_option(parser, ("text", "json", "markdown"))
    parser.add_argument("--all", action="store_true", help="list every task, however many there are")


def run(args: argparse.Namespace) -> int:
    with Repository() as repository:
        status = survey(repository)
        if repository.is_shallow:
            print("onplan: this clone is shallow, so older tasks may be shown as unfinished", file=sys.stderr)
    render = {"json": as_json, "markdown": as_markdown}.get(args.format)
    sys.stdout.write(render(status) if render else as_text(status, args.all))
    return 0

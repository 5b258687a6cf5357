"""onplan status"""

import argparse
import sys

from onplan.cli.console import page, painter_for, say
from onplan.cli.json_output import add_format_option, wants_json
from onplan.daily.status import survey
from onplan.git.repository import Repository
from onplan.report.status import Listing, as_json, as_markdown, as_text


def configure(parser: argparse.ArgumentParser) -> None:
    add_format_option(parser, ("text", "json", "markdown"))
    parser.add_argument("--all", action="store_true", help="list every task, however many there are")


def run(args: argparse.Namespace) -> int:
    with Repository() as repository:
        status = survey(repository)
        if repository.is_shallow:
            say("onplan: this clone is shallow, so older tasks may be shown as unfinished", stream=sys.stderr)
        if wants_json(args):
            sys.stdout.write(as_json(status))
            return 0
        shown = status.standings if args.all or args.format == "markdown" else status.at_hand()
        listing = Listing(shown, ())
        if finished := [standing.task for standing in shown if standing.state == "done"]:
            from onplan.daily.done import unconfirmed  # it loads every rule, and a long list mostly does without

            listing = Listing(shown, unconfirmed(repository, status.commits, finished))
        if args.format == "markdown":
            sys.stdout.write(as_markdown(status, listing))
            return 0
        text = as_text(status, listing, painter_for(sys.stdout))  # a status reads git as it is asked
    page(text)
    return 0

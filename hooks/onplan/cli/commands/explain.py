"""onplan explain"""

import argparse
import sys

from onplan.cli.console import page, painter_for
from onplan.config import parse_rule_ids
from onplan.report import rule_docs
from onplan.verdict import RULES


def configure(parser: argparse.ArgumentParser) -> None:
    # `choices` is for shell completion. `_rule_id` comes first, and names the nearest id where argparse would not.
    parser.add_argument(
        "rule", nargs="?", type=_rule_id, choices=list(RULES), metavar="RULE", help="a rule's id, such as scope"
    )


def _rule_id(word: str) -> str:
    return ",".join(sorted(parse_rule_ids(word)))


def run(args: argparse.Namespace) -> int:
    paint = painter_for(sys.stdout)
    if args.rule:
        page(rule_docs.as_text(args.rule, paint))
    else:
        page("\n".join(paint.table([((rule, "bold"), summary) for rule, summary in RULES.items()])) + "\n")
    return 0

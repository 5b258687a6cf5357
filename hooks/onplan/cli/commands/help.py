"""onplan help"""

import argparse

from onplan.cli import hooks
from onplan.cli.parser import COMMANDS, require_command, run_command


def configure(parser: argparse.ArgumentParser) -> None:
    # `choices` is for shell completion. `require_command` comes first, and names the nearest where argparse lists all.
    parser.add_argument(
        "topic", nargs="?", type=require_command, choices=COMMANDS, metavar="COMMAND", help="a command, such as check"
    )


def run(args: argparse.Namespace) -> int:
    if args.topic == "hook":  # it reads its own arguments
        return hooks.main(["--help"])
    return run_command(args.topic, [args.topic, "--help"] if args.topic else ["--help"])

"""onplan uninstall"""

import argparse

from onplan.cli.console import say
from onplan.git.repository import Repository
from onplan.integrations.setup.installing import uninstall


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--server", action="store_true", help="may be given, as for install; every onplan hook is removed"
    )


def run(args: argparse.Namespace) -> int:
    with Repository() as repository:
        done = uninstall(repository)
    say(*(f"onplan: {line}" for line in done))
    return 0

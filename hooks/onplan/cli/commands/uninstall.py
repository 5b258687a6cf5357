"""onplan uninstall"""

import argparse

from onplan.cli.console import say
from onplan.git.repository import Repository
from onplan.integrations.setup.native_hooks import uninstall


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--server", action="store_true", help="may be given, as for install; every onplan hook is removed"
    )


def run(args: argparse.Namespace) -> int:
    with Repository() as repository:
        done = uninstall(repository.hooks_folder) or [f"no onplan hook is installed in {repository.hooks_folder}"]
    say(*(f"onplan: {line}" for line in done))
    return 0

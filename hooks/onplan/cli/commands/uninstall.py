"""onplan uninstall"""

import argparse

from onplan.cli.console import say
from onplan.git.repository import Repository
from onplan.integrations.setup import set_up_files
from onplan.integrations.setup.committing import how_to_commit, is_adopting
from onplan.integrations.setup.installing import uninstall


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--server", action="store_true", help="changes nothing: a server's hook is removed without it too"
    )


def run(args: argparse.Namespace) -> int:
    with Repository() as repository:
        if repository.has_work_tree:
            done = set_up_files.bring_to_disk(repository) + uninstall(repository)
            paths = set_up_files.after_uninstall(repository)
            steps = [] if is_adopting(repository) else how_to_commit(repository, paths, "Remove the onplan hooks")
        else:
            done = uninstall(repository)
            steps = []
    say(*(f"onplan: {line}" for line in done), *steps)
    return 0

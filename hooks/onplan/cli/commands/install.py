"""onplan install"""

import argparse

from onplan.base.errors import OnplanError
from onplan.cli.console import say
from onplan.git.repository import Repository
from onplan.integrations.setup.native_hooks import LOCAL_HOOKS, SERVER_HOOKS, install


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--server", action="store_true", help="install the pre-receive hook, in a bare repository")


def run(args: argparse.Namespace) -> int:
    with Repository() as repository:
        if args.server == repository.has_work_tree:
            raise OnplanError(
                "--server is for the bare repository that people push to, and this one has a work tree"
                if args.server
                else "this repository has no work tree; for a bare one, run `onplan install --server`"
            )
        say(
            *(
                f"onplan: {line}"
                for line in install(repository.hooks_folder, SERVER_HOOKS if args.server else LOCAL_HOOKS)
            )
        )
    return 0

"""onplan install"""

import argparse

from onplan.base.errors import OnplanError
from onplan.cli.console import say
from onplan.git.repository import Repository
from onplan.git.workspace import scope_of_setting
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
        done = install(repository.hooks_folder, SERVER_HOOKS if args.server else LOCAL_HOOKS)
        if (scope := scope_of_setting(repository, "core.hooksPath")) in ("global", "system"):
            done.append(f"core.hooksPath is set in the {scope} git config, so other repositories use that folder too")
    say(*(f"onplan: {line}" for line in done))
    return 0

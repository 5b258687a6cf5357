"""onplan install"""

import argparse

from onplan.base.errors import OnplanError
from onplan.cli.console import say
from onplan.git.repository import Repository
from onplan.integrations.setup import set_up_files
from onplan.integrations.setup.committing import how_to_commit
from onplan.integrations.setup.doctor import left_to_do
from onplan.integrations.setup.installing import install_in_clone, install_on_server


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--server", action="store_true", help="install the pre-receive hook, in a bare repository")
    parser.add_argument("--gitlab", action="store_true", help="as --server, in custom_hooks/, where GitLab looks")


def run(args: argparse.Namespace) -> int:
    is_server = args.server or args.gitlab
    with Repository() as repository:
        if is_server and repository.has_work_tree:
            raise OnplanError("--server is for the bare repository that people push to, and this one has a work tree")
        if not is_server and not repository.has_work_tree:
            raise OnplanError("this repository has no work tree; for a bare one, run `onplan install --server`")
        if is_server:
            done = install_on_server(repository, args.gitlab)
            steps = []
        else:
            done = set_up_files.bring_to_disk(repository) + install_in_clone(repository)
            done += set_up_files.make_ready_to_stage(repository)
            steps = how_to_commit(repository, set_up_files.changed(repository))
        say(*(f"onplan: {line}" for line in done + left_to_do(repository)), *steps)
    return 0

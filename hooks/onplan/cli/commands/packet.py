"""onplan packet make, onplan packet verify"""

import argparse
import os
from contextlib import AbstractContextManager

from onplan.base.disk import write_file
from onplan.base.errors import OnplanError
from onplan.cli.console import say
from onplan.cli.options import finish
from onplan.git.changes import staged_change
from onplan.git.patches import index_copy, index_of
from onplan.git.repository import Repository
from onplan.message import Message
from onplan.workflow.packets import packet_contents, verify_packet


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("action", choices=("make", "verify"))
    parser.add_argument("folder", metavar="DIR", help="the packet's folder")
    parser.add_argument(
        "--base", metavar="REV", help="make: what the patch applies to (default: HEAD, or REV's parent)"
    )
    parser.add_argument(
        "--commit", metavar="REV", help="make: pack this commit (default: the index, else the work tree)"
    )
    parser.add_argument("--title", metavar="TEXT", help="make: the report's heading")
    parser.add_argument("--format", choices=("text", "json", "markdown"), help="verify: the report's format")
    parser.set_defaults(output=None)


def run(args: argparse.Namespace) -> int:
    with Repository() as repository:
        if args.action == "verify":
            return finish(verify_packet(repository, args.folder), args)
        commit = repository.objects.commit(repository.require(args.commit)) if args.commit else None
        base = repository.require(args.base or (f"{commit.oid}^" if commit else "HEAD"), "base")
        source, candidate = _candidate(repository, commit.oid if commit else None)
        with candidate as aside:
            contents = packet_contents(
                aside, base, args.title or (commit.message.subject if commit else "Review packet")
            )
    for name in contents:
        if os.path.lexists(os.path.join(args.folder, name)):
            raise OnplanError(f"{os.path.join(args.folder, name)} exists; choose another folder, or remove it")
    for name, data in contents.items():
        write_file(os.path.join(args.folder, name), data)
    say(f"Packed {source} against {base[:10]} into {args.folder}: {', '.join(contents)}")
    return 0


def _candidate(repository: Repository, commit: str | None) -> tuple[str, AbstractContextManager[Repository]]:
    if commit:
        return f"commit {commit[:10]}", index_of(repository, commit)
    repository.need_work_tree("packing without --commit")
    if staged_change(repository, Message(""), [repository.require("HEAD")]).files:
        return "the index", index_copy(repository)
    return "the work tree", index_copy(repository, "--all")

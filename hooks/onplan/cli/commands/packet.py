"""onplan packet make, onplan packet verify"""

import argparse
import os
from contextlib import AbstractContextManager

from onplan.base import limits
from onplan.base.disk import read_if_present, write_file
from onplan.base.errors import OnplanError
from onplan.base.paths import folder_of
from onplan.catalog.catalog import require_task
from onplan.cli.console import say
from onplan.cli.options import finish
from onplan.git.changes import staged_change
from onplan.git.index import index_copy, index_of, reset_paths
from onplan.git.repository import Repository
from onplan.history.classify.planning import PACKET_FILES
from onplan.history.state import TaskState
from onplan.jobs.cases import commits_at_head
from onplan.jobs.started import started_task
from onplan.message import Message
from onplan.packet import MANIFEST, PATCH, REPORT, packet_contents, verify_packet


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("action", choices=("make", "verify"), help="write a packet, or check one")
    parser.add_argument("folder", metavar="DIR", help="the packet's folder")
    parser.add_argument(
        "--base", metavar="REV", help="make: what the patch applies to (default: HEAD, or the packed commit's parent)"
    )
    parser.add_argument(
        "--commit", metavar="REV", help="make: pack this commit (default: what is staged, else the work tree)"
    )
    parser.add_argument(
        "--task", metavar="ID", help="make: the task to name (default: the commit's, or the started one)"
    )
    parser.add_argument("--title", metavar="TEXT", help="make: the report's heading")
    parser.add_argument("--format", choices=("text", "json", "markdown"), help="verify: the report's format")
    parser.set_defaults(output=None)


def run(args: argparse.Namespace) -> int:
    with Repository() as repository:
        if args.action == "verify":
            return finish(verify_packet(repository, args.folder), args)
        commit = repository.require(args.commit) if args.commit else None
        default_base = f"{commit}^" if commit else "HEAD"
        base = repository.require(args.base or default_base, "base")
        earlier = _earlier_report(args.folder)
        title = args.title or (repository.objects.commit(commit).message.subject if commit else "Review packet")
        task_id = _task_id(repository, args.task, commit, base)
        source, candidate = _candidate(repository, commit)
        with candidate as aside:
            if report := repository.relative(os.path.join(args.folder, REPORT)):  # a packet does not pack itself
                reset_paths(aside, base, [folder_of(report) + name for name in PACKET_FILES])
            contents = packet_contents(aside, base, title, task_id, earlier)
    for name, data in contents.items():
        write_file(os.path.join(args.folder, name), data)
    say(f"Packed {source} against {base[:10]} into {args.folder}: {', '.join(contents)}")
    if earlier:
        say(f"{REPORT} keeps its text; its base and its Files table are renewed.")
    return 0


def _earlier_report(folder: str) -> bytes | None:
    """Return the report of the packet that is in the folder already. Refuse to overwrite files that are no packet's."""
    if report := read_if_present(os.path.join(folder, REPORT), limits.PLAN_BYTES):
        return report
    for name in (PATCH, MANIFEST):
        path = os.path.join(folder, name)
        if os.path.lexists(path):
            raise OnplanError(f"{path} exists, with no {REPORT} beside it; choose another folder, or remove it")
    return None


def _task_id(repository: Repository, named: str | None, commit: str | None, base: str) -> str | None:
    """Return the id of the named task, else that of the one commit being packed, else that of the started task."""
    commits = commits_at_head(repository)
    if named:
        return require_task(commits.catalog, named).id
    if commit:
        ties = commits.records.of(commit).ties if repository.objects.commit(commit).parents == [base] else ()
        return ties[0].key.id if len(ties) == 1 else None
    task = started_task(repository, commits.catalog)
    return task.id if task and TaskState(task, commits).takes_commits else None


def _candidate(repository: Repository, commit: str | None) -> tuple[str, AbstractContextManager[Repository]]:
    """Return what is to be packed: its name in words, and the repository with a scratch index that holds it."""
    if commit:
        return f"commit {commit[:10]}", index_of(repository, commit)
    repository.need_work_tree("packing without --commit")
    if staged_change(repository, Message(""), [repository.require("HEAD")]).files:
        return "the index", index_copy(repository)
    return "the work tree", index_copy(repository, "--all")

"""onplan check"""

import argparse
import os
import sys

from onplan.base import limits
from onplan.base.disk import read_file
from onplan.base.encoding import for_git
from onplan.base.errors import OnplanError
from onplan.cli.options import add_judging_options, finish, options_from, overrides_from
from onplan.git.changes import FOR_THE_INDEX, staged_change
from onplan.git.messages import cleaned_message, read_message_file, within_limit
from onplan.git.repository import Repository
from onplan.jobs.staged import check_change, index_change
from onplan.message import Message
from onplan.verdict import Report


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "revisions", nargs="*", metavar="REV", help="a commit, or a range A..B (default: what is staged)"
    )
    message = parser.add_mutually_exclusive_group()
    message.add_argument(
        "-m", "--message", action="append", metavar="MSG", help="the message that the commit will have"
    )
    message.add_argument("-F", "--file", metavar="FILE", help="read the message from FILE (- for standard input)")
    parser.add_argument("--task", metavar="ID", help="check the change as this task's commit")
    parser.add_argument(
        "--worktree", action="store_true", help="check what `git add -A` would stage, and stage nothing"
    )
    parser.add_argument("--amend", action="store_true", help="check the change as a replacement for HEAD")
    parser.add_argument("--patch", metavar="FILE", help="check this patch (- for standard input)")
    parser.add_argument("--base", metavar="REV", help="what the patch applies to (default: HEAD)")
    add_judging_options(parser)


def run(args: argparse.Namespace) -> int:
    _require_fitting_options(args)
    is_of_index = not (args.revisions or args.patch or args.worktree)
    with Repository(ahead=FOR_THE_INDEX if is_of_index else ()) as repository:
        if args.revisions:
            from onplan.cli.ranges import check_named  # the check of the index, which people wait for, does without it

            report = check_named(repository, args)
        elif args.patch:
            report = _check_patch(repository, args)
        elif args.worktree:
            from onplan.git.index import work_tree_staged

            with work_tree_staged(repository) as aside:
                report = _check_index(aside, args)
        else:
            report = _check_index(repository, args)
    return finish(report, args)


def _require_fitting_options(args: argparse.Namespace) -> None:
    if args.revisions and (args.message or args.file or args.task or args.amend or args.patch):
        raise OnplanError("-m, -F, --task, --amend and --patch are for a commit not yet made; leave out the revisions")
    if (args.base and not args.patch) or (args.amend and args.patch):
        raise OnplanError("--base goes with --patch, and --amend does not")
    if args.worktree and (args.revisions or args.patch):
        raise OnplanError("--worktree checks the files on disk, so it takes neither a revision nor --patch")


def _check_index(repository: Repository, args: argparse.Namespace) -> Report:
    message = _message(repository, args)
    if not message and args.amend and not args.task and repository.head:
        message = repository.objects.commit(repository.head).message
    change = index_change(repository, message, args.amend, is_on_disk=args.worktree)
    if not (message or change.files or change.merge or args.task):
        if args.worktree:
            raise OnplanError("nothing has changed since the last commit, so there is nothing to check")
        raise OnplanError("nothing is staged, so there is nothing to check. `git add` the change, or name a commit.")
    overrides = overrides_from(args, repository)
    return check_change(repository, change, options_from(args), overrides, args.branch, args.task, bool(message))


def _check_patch(repository: Repository, args: argparse.Namespace) -> Report:
    from onplan.git.index import applied

    base = repository.require(args.base, "base") if args.base else repository.head
    patch = sys.stdin.buffer.read() if args.patch == "-" else read_file(args.patch)
    message = _message(repository, args)
    with applied(repository, patch, base, f"the patch {args.patch}") as aside:
        change = staged_change(aside, message or Message(""), [base] if base else [], "patch")
        options = options_from(args)
        return check_change(aside, change, options, overrides_from(args, aside), args.branch, args.task, bool(message))


def _message(repository: Repository, args: argparse.Namespace) -> Message | None:
    """Return the message of -m or -F as git would store it, or None if neither is given."""
    if args.message:
        return cleaned_message(repository, within_limit(b"\n\n".join(map(os.fsencode, args.message))), edited=False)
    if not args.file:
        return None
    data = sys.stdin.buffer.read(limits.MESSAGE_BYTES + 1) if args.file == "-" else read_message_file(args.file)
    data = for_git(within_limit(data))
    # Only a file that went through git's editor has comments to drop; its template has a line of `#` alone.
    has_template = b"\n#\n" in data.replace(b"\r", b"") or b" >8 " in data
    is_edited = has_template or os.path.basename(args.file) == "COMMIT_EDITMSG"
    return cleaned_message(repository, data, is_edited)

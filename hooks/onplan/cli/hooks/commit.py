"""commit-msg."""

import os
import sys

from onplan.base.disk import write_file
from onplan.base.errors import OnplanError
from onplan.git.changes import FOR_THE_INDEX
from onplan.git.invocation import calling_git
from onplan.git.messages import cleaned_message, encoded_message, read_message_file, uses_editor
from onplan.git.repository import Repository
from onplan.message import Message
from onplan.syntax.git_argv import GitCall
from onplan.verdict import Report


def commit_msg(arguments: list[str], only: str) -> int:
    with Repository(ahead=FOR_THE_INDEX) as repository:
        # Git works while these are loaded.
        from onplan.config import parse_rule_ids
        from onplan.jobs.staged import check_new_commit
        from onplan.judge import Options

        options, call = Options(parse_rule_ids(only) if only else None), calling_git()
        # pre-commit passes no file when the config's top-level `files` does not match it.
        name = "MERGE_MSG" if call and call.subcommand == "merge" else "COMMIT_EDITMSG"
        path = arguments[0] if arguments else os.path.join(repository.git_dir, name)
        cleanup = call.values.get("cleanup", [""])[-1] if call else ""
        message = cleaned_message(repository, read_message_file(path), uses_editor(call), cleanup)
        if not message.subject and call and call.subcommand == "commit" and not call.flags.get("allow-empty-message"):
            return 0  # git is about to abort
        try:
            report = check_new_commit(repository, message, options, call)
        except OnplanError:
            _tell(repository, message, call, None)
            raise
        if report.findings:
            _tell(repository, message, call, report)
        if report.ok and report.verdicts[0].is_by_start:
            trailer = f"Plan-Task: {report.verdicts[0].tasks[0].id}"
            write_file(path, encoded_message(repository, message.with_trailer(trailer)))
        return report.exit_code


def _tell(repository: Repository, message: Message, call: GitCall | None, report: Report | None) -> None:
    """There is no report when the commit could not be checked. A clean commit never loads these modules."""
    from onplan.cli.console import print_report
    from onplan.cli.hooks.retry import offer_retry

    if report:
        print_report(report, sys.stderr)
    if not report or not report.ok:
        findings = [finding for _, finding in report.findings] if report else []
        offer_retry(repository, message, call, [f for f in findings if f.severity == "error" or f.is_unstaged])

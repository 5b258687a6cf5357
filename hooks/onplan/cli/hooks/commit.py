"""The commit-msg hook, which judges each commit as it is made."""

import os

from onplan.base.disk import write_file
from onplan.base.errors import OnplanError
from onplan.config import parse_rule_ids
from onplan.git.changes import FOR_THE_INDEX
from onplan.git.messages import (
    calling_git,
    cleaned_message,
    encoded_message,
    read_message_file,
    uses_editor,
    with_trailer,
)
from onplan.git.repository import Repository
from onplan.message import Message
from onplan.syntax.git_argv import GitCall
from onplan.verdict import Report


def commit_msg(arguments: list[str], only: str | None) -> int:
    """Judge the commit being made. If it passes as the started task's, add that task's trailer to its message."""
    with Repository(ahead=FOR_THE_INDEX) as repository:
        # These load most of onplan. Git works on FOR_THE_INDEX meanwhile.
        from onplan.jobs.staged import check_new_commit
        from onplan.judge import Options

        options = Options(parse_rule_ids(only) if only else None)
        call = calling_git()
        path = arguments[0] if arguments else _usual_message_file(repository, call)
        cleanup = call.values["cleanup"][-1] if call and "cleanup" in call.values else None
        message = cleaned_message(repository, read_message_file(path), uses_editor(call), cleanup)
        if _git_will_abort(message, call):
            return 0
        try:
            report = check_new_commit(repository, message, options, call)
        except OnplanError as error:
            from onplan.cli.hooks.retry import save_for_retry

            error.next_steps = save_for_retry(repository, message, call)
            raise
        if report.findings:
            from onplan.cli.hooks.retry import report_and_offer_retry  # a clean commit does without the reports

            report_and_offer_retry(repository, message, call, report)
        wanted = _trailer_to_add(message, call, report) if report.ok else None
        if wanted:
            text = with_trailer(repository, *wanted)
            if text.strip() != message.text.strip():
                write_file(path, encoded_message(repository, text))
        return report.exit_code


def _trailer_to_add(message: Message, call: GitCall | None, report: Report) -> tuple[str, str] | None:
    """Return the message's text without its task's trailer, and that trailer; or None if the message is to stay.

    After the editor, a trailer that stands alone is added anew: it was filled in before any others were typed.
    """
    if any(verdict.is_by_start for verdict in report.verdicts):
        return message.text, f"Plan-Task: {report.verdicts[0].tasks[0].id}"
    if len(message.task_ids) != 1 or not uses_editor(call) or (call and call.flags.get("amend")):
        return None
    trailer = f"Plan-Task: {message.task_ids[0]}"
    text = _without_lone_trailer(message.text, trailer)
    return None if text is None else (text, trailer)


def _without_lone_trailer(text: str, trailer: str) -> str | None:
    """Return the text without the trailer, if that is a paragraph of its own below the subject. Else None."""
    lines = text.split("\n")
    bare = [line.rstrip() for line in (*lines, "")]
    for at in range(1, len(lines)):
        stands_alone = bare[at - 1 : at + 2] == ["", trailer, ""]
        if stands_alone and any(bare[:at]):
            return "\n".join(lines[: at - 1] + lines[at + 1 :])
    return None


def _usual_message_file(repository: Repository, call: GitCall | None) -> str:
    """Return git's own message file. pre-commit names none when its config's top-level `files` does not match it."""
    name = "MERGE_MSG" if call and call.subcommand == "merge" else "COMMIT_EDITMSG"
    return os.path.join(repository.git_dir, name)


def _git_will_abort(message: Message, call: GitCall | None) -> bool:
    """Return True if the message is empty, and git is about to refuse the commit for that."""
    if message.subject or not call:
        return False
    return call.subcommand == "commit" and not call.flags.get("allow-empty-message")

"""commit-msg and prepare-commit-msg."""

import os
import shlex
import sys

from onplan.base.disk import read_file, write_file
from onplan.base.encoding import to_git
from onplan.base.errors import OnplanError
from onplan.base.text import printable
from onplan.checks.cases import commits_at_head
from onplan.checks.staged import check_change, index_change
from onplan.checks.started import started_task
from onplan.cli.console import print_report
from onplan.config import parse_rule_ids
from onplan.git.invocation import calling_git
from onplan.git.messages import cleaned_message, encoded_message, read_message_file, uses_editor
from onplan.git.repository import Repository
from onplan.judge import Options
from onplan.message import Message
from onplan.syntax.git_argv import GitCall
from onplan.verdict import Finding, Report

_MOST_EXCLUDED = 20


def commit_msg(arguments: list[str], only: str) -> int:
    options = Options(parse_rule_ids(only) if only else None)
    call = calling_git()
    with Repository() as repository:
        # pre-commit passes no file when the config's top-level `files` does not match it.
        default = os.path.join(
            repository.git_dir, "MERGE_MSG" if call and call.subcommand == "merge" else "COMMIT_EDITMSG"
        )
        path = arguments[0] if arguments else default
        data = read_message_file(path)
        cleanup = call.values.get("cleanup", [""])[-1] if call else ""
        message = cleaned_message(repository, data, uses_editor(call), cleanup)
        if not message.subject and call and call.subcommand == "commit" and not call.flags.get("allow-empty-message"):
            return 0  # git is about to abort
        try:
            report = check_index(repository, message, options, call)
        except OnplanError:
            _offer_retry(repository, message, call, [])
            raise
        if report.findings:
            print_report(report, sys.stderr)
        if report.ok and report.verdicts[0].is_by_start:
            trailer = f"Plan-Task: {report.verdicts[0].tasks[0].id}"
            write_file(path, encoded_message(repository, message.with_trailer(trailer)))
        if not report.ok:
            _offer_retry(
                repository, message, call, [f for _, f in report.findings if f.severity == "error" or f.is_unstaged]
            )
        return report.exit_code


def check_index(repository: Repository, message: Message | None, options: Options, call: GitCall | None) -> Report:
    def check(amend: bool) -> Report:
        return check_change(repository, index_change(repository, message, amend), options, has_message=bool(message))

    report = check(bool(call and call.flags.get("amend")))
    if call is None and not report.ok and repository.head:
        # Nothing else tells an amend from a new commit, so either reading may pass; the range check decides.
        as_amend = check(True)
        return as_amend if as_amend.ok else report
    return report


def _offer_retry(repository: Repository, message: Message, call: GitCall | None, errors: list[Finding]) -> None:
    path = repository.state_file("refused-message")
    try:
        write_file(path, encoded_message(repository, message.text))
    except OnplanError as error:
        print(printable(f"onplan: your message could not be saved ({error})"), file=sys.stderr)
        return
    first = "correct its first line, then " if any(finding.rule == "subject" for finding in errors) else ""
    command = _retry_command(call if call and call.subcommand == "commit" else GitCall([]), path, errors)
    print(f"onplan: your message is saved; {first}retry with:\n  {printable(command)}", file=sys.stderr, flush=True)


def _retry_command(call: GitCall, message_file: str, errors: list[Finding]) -> str:
    flags = [f"--{flag}" for flag in ("amend", "all", "include", "allow-empty") if call.flags.get(flag)]
    flags += [f"--{name}={call.values[name][-1]}" for name in ("author", "date") if name in call.values]
    unstaged = [f":(top,literal){path}" for path in dict.fromkeys(f.path for f in errors if f.is_unstaged)]
    paths = [*call.operands, *unstaged] if call.operands else []
    strays = dict.fromkeys(f.path for f in errors if f.rule in ("scope", "plan-edit"))
    if 0 < len(strays) <= _MOST_EXCLUDED and (paths or "--all" in flags):
        # `-a` and paths take files from the work tree, so they would bring the strays back however they are unstaged.
        flags = ["--include" if flag == "--all" else flag for flag in flags]
        paths = [*(paths or [":/"]), *(f":(top,exclude,literal){path}" for path in strays)]
    commit = shlex.join(["git", "commit", *flags, "-F", message_file, *(["--", *paths] if paths else [])])
    return f"{shlex.join(['git', 'add', '--', *unstaged])} && {commit}" if unstaged else commit


def prepare_commit_msg(arguments: list[str], only: str) -> int:
    """Fills in the started task's subject, where the user has given no message."""
    source = arguments[1] if len(arguments) > 1 else os.environ.get("PRE_COMMIT_COMMIT_MSG_SOURCE", "")
    if source not in ("", "template"):
        return 0
    with Repository() as repository:
        task_commits = commits_at_head(repository)
        task = started_task(repository, task_commits.catalog)
        if not task:
            return 0
        subject = None if task.dialect.open_ended else task_commits.unused_subject(task)
        if not task_commits.takes_commits(task):
            return 0
        template = read_file(arguments[0])
        text = subject or f"{task.title}\n\nPlan-Task: {task.id}"
        write_file(arguments[0], to_git(text) + (b"\n" if template.startswith(b"\n") else b"\n\n") + template)
    return 0

"""Saves a refused message, and prints the command that tries the commit again."""

import shlex
import sys
from collections.abc import Iterable

from onplan.base.disk import write_file
from onplan.base.errors import OnplanError
from onplan.base.text import printable
from onplan.cli.console import print_report
from onplan.git.messages import encoded_message
from onplan.git.repository import Repository
from onplan.message import Message
from onplan.syntax.git_argv import GitCall
from onplan.verdict import Finding, Report

_MOST_EXCLUDED = 20


def report_and_offer_retry(
    repository: Repository, message: Message, call: GitCall | None, report: Report | None
) -> None:
    """Print the report, and offer a retry unless the commit passed. With no report, the commit could not be checked."""
    if report is None:
        _offer_retry(repository, message, call, [])
        return
    print_report(report, sys.stderr)
    if not report.ok:
        errors = [finding for _, finding in report.findings if finding.severity == "error" or finding.is_unstaged]
        _offer_retry(repository, message, call, errors)


def _offer_retry(repository: Repository, message: Message, call: GitCall | None, errors: list[Finding]) -> None:
    """Save the message, and print the command that commits with it again."""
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
    """Return the shell command that commits again, with what was left unstaged and without the stray files."""
    flags = _repeated_flags(call)
    unstaged = _pathspecs("top,literal", (error for error in errors if error.is_unstaged))
    strays = _pathspecs("top,exclude,literal", (error for error in errors if error.rule in ("scope", "plan-edit")))
    paths = [*call.operands, *unstaged] if call.operands else []
    if 0 < len(strays) <= _MOST_EXCLUDED and (paths or "--all" in flags):
        # `-a` and paths take files from the work tree, so they would bring the strays back however they are unstaged.
        flags = ["--include" if flag == "--all" else flag for flag in flags]
        paths = [*(paths or [":/"]), *strays]
    commit = shlex.join(["git", "commit", *flags, "-F", message_file, *(["--", *paths] if paths else [])])
    return f"{shlex.join(['git', 'add', '--', *unstaged])} && {commit}" if unstaged else commit


def _repeated_flags(call: GitCall) -> list[str]:
    """Return the options of the refused `git commit` that the retry needs too."""
    flags = [f"--{flag}" for flag in ("amend", "all", "include", "allow-empty") if call.flags.get(flag)]
    return flags + [f"--{name}={call.values[name][-1]}" for name in ("author", "date") if name in call.values]


def _pathspecs(magic: str, findings: Iterable[Finding]) -> list[str]:
    return [f":({magic}){path}" for path in dict.fromkeys(finding.path for finding in findings)]

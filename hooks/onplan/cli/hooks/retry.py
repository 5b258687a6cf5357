"""Tells how to make a commit again: it saves a refused message, and words the commands."""

import os
import sys
from collections.abc import Iterable, Sequence

from onplan.base.disk import write_file
from onplan.base.errors import OnplanError
from onplan.base.shell_words import in_turn, quoted, root_pathspec
from onplan.cli.console import print_report, say
from onplan.git.checkout import operation_under_way
from onplan.git.messages import encoded_message
from onplan.git.repository import Repository
from onplan.message import Message
from onplan.syntax.git_argv import GitCall
from onplan.verdict import Finding, Report

_MOST_EXCLUDED = 20


def report_and_offer_retry(repository: Repository, message: Message, call: GitCall | None, report: Report) -> None:
    """Print the report, and then how to make the commit again."""
    print_report(report, sys.stderr)
    findings = [finding for _, finding in report.findings]
    if not report.ok:
        errors = [finding for finding in findings if finding.severity == "error" or finding.is_unstaged]
        say(*save_for_retry(repository, message, call, errors), stream=sys.stderr)
    elif any(finding.is_lowered for finding in findings) and (undo := _undo_line(repository, report)):
        # Each finding's next step is worded for a commit that is yet to be made.
        say("onplan: the commit goes ahead; to mend it, first take it back with:", f"  {undo}", stream=sys.stderr)


def _undo_line(repository: Repository, report: Report) -> str | None:
    """Return the command that puts things back as they are now, before the commit, if there is one worth giving."""
    verdict = report.verdicts[0]
    if verdict.is_guess or verdict.kind not in ("task", "follow-up"):
        return None
    # A rebase or a cherry-pick goes on after this commit, and a reset would undo its later ones too.
    if not repository.head or operation_under_way(repository):
        return None
    return quoted("git", "reset", "--soft", repository.head[:10])


def save_for_retry(
    repository: Repository, message: Message, call: GitCall | None, errors: Sequence[Finding] = ()
) -> tuple[str, ...]:
    """Save the message, and return the lines that say how to commit with it again."""
    path = repository.state_file("refused-message")
    try:
        write_file(path, encoded_message(repository, message.text))
    except OnplanError as error:
        return (f"onplan: your message could not be saved ({error})",)
    first = ""
    if of_subject := [finding for finding in errors if finding.rule == "subject"]:
        # With no task, it may be a plan that is lacking, and the message be right.
        first = "correct it in that file, then " if of_subject[0].plan else "edit it if it must change, then "
    elif any(finding.rule == "once" for finding in errors):
        first = "for a follow-up, correct it in that file, then "
    lines = _retry_lines(call if call and call.subcommand == "commit" else GitCall([]), path, errors)
    return (f"onplan: your message is saved; {first}retry with:", *(f"  {line}" for line in lines))


def _retry_lines(call: GitCall, message_file: str, errors: Sequence[Finding]) -> list[str]:
    """Return the shell commands that commit again, with what was left unstaged and without the stray files."""
    git = ["git", *call.place]
    flags = _repeated_flags(call)
    unstaged = _pathspecs(error for error in errors if error.is_unstaged)
    strays = _pathspecs((error for error in errors if error.rule in ("scope", "plan-edit")), "exclude")
    paths = [*call.operands, *unstaged] if call.operands else []
    if 0 < len(strays) <= _MOST_EXCLUDED and (paths or "--all" in flags):
        # `-a` and paths take files from the work tree, so they would bring the strays back however they are unstaged.
        flags = ["--include" if flag == "--all" else flag for flag in flags]
        paths = [*(paths or [":/"]), *strays]
    operands = ["--", *paths] if paths else []
    commit = quoted(*git, "commit", *flags, "-F", message_file.replace(os.sep, "/"), *operands)
    return in_turn(quoted(*git, "add", "--", *unstaged), commit) if unstaged else [commit]


def _repeated_flags(call: GitCall) -> list[str]:
    """Return the options of the refused `git commit` that the retry needs too."""
    flags = [f"--{flag}" for flag in ("amend", "all", "include", "allow-empty") if call.flags.get(flag)]
    return flags + [f"--{name}={call.values[name][-1]}" for name in ("author", "date") if name in call.values]


def _pathspecs(findings: Iterable[Finding], *magic: str) -> list[str]:
    paths = dict.fromkeys(finding.path for finding in findings if finding.path)
    return [root_pathspec(path, *magic) for path in paths]

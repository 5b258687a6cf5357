"""The pre-push and pre-receive hooks, which judge the commits that a push brings."""

import io
import os
import sys
from contextlib import redirect_stderr

from onplan.base.encoding import from_git
from onplan.base.errors import COULD_NOT_CHECK, OnplanError
from onplan.base.text import printable
from onplan.cli.console import print_report, say
from onplan.config import parse_rule_ids
from onplan.git.repository import Repository
from onplan.jobs.pushes import Update, check_push, read_updates
from onplan.judge import Options

_UNNAMED_REF = "refs/for/"  # for `pre-commit run`, which names none: it is judged, as on no branch


def pre_push(arguments: list[str], only: str | None) -> int:
    """Judge the commits about to be pushed, as git or pre-commit describes them."""
    env = os.environ
    if arguments or not env.get("PRE_COMMIT"):
        updates = read_updates(from_git(sys.stdin.buffer.read()), False)
        return _check(updates, arguments[0] if arguments else "origin", only)
    # pre-commit keeps git's input and describes one ref. It gives no ids when the push holds the root commit.
    tip = env.get("PRE_COMMIT_TO_REF") or env.get("PRE_COMMIT_LOCAL_BRANCH") or "HEAD"
    update = Update(env.get("PRE_COMMIT_REMOTE_BRANCH") or _UNNAMED_REF, env.get("PRE_COMMIT_FROM_REF"), tip)
    return _check([update], env.get("PRE_COMMIT_REMOTE_NAME") or "origin", only)


def pre_receive(arguments: list[str], only: str | None) -> int:
    """Judge the commits that a server has been sent."""
    text = from_git(sys.stdin.buffer.read())
    if "GL_PROTOCOL" not in os.environ:
        return _check(read_updates(text, True), None, only)
    # GitLab's page shows only the lines that have its mark.
    with redirect_stderr(io.StringIO()) as output:
        try:
            status = _check(read_updates(text, True), None, only)
        except OnplanError as error:
            print(printable(f"onplan: error: {error}"), file=output)
            status = COULD_NOT_CHECK
    mark = "GL-HOOK-ERR: " if status else ""
    sys.stderr.writelines(f"{mark}{line}\n" for line in output.getvalue().split("\n") if line)
    return status


def _check(updates: list[Update], remote: str | None, only: str | None) -> int:
    """Judge the updates, and print the report if it has findings. `remote` is None on a server."""
    with Repository() as repository:
        report = check_push(repository, updates, remote, Options(parse_rule_ids(only) if only else None))
    if report.findings or report.exit_code:
        return print_report(report, sys.stderr)
    if report.verdicts and report.notes:  # these say what could not be checked
        say(*(f"onplan: {note}" for note in report.notes), stream=sys.stderr)
    return 0

"""pre-push and pre-receive."""

import os
import sys

from onplan.base.encoding import from_git
from onplan.checks.pushes import Update, check_push, read_updates
from onplan.cli.console import print_report, progress
from onplan.config import parse_rule_ids
from onplan.git.repository import Repository
from onplan.judge import Options


def pre_push(arguments: list[str], only: str) -> int:
    env = os.environ
    if arguments or not env.get("PRE_COMMIT"):
        return _check(read_updates(from_git(sys.stdin.buffer.read()), False), next(iter(arguments), "origin"), only)
    # pre-commit keeps git's input and describes one ref. It gives no ids when the push holds the root commit.
    tip = env.get("PRE_COMMIT_TO_REF") or env.get("PRE_COMMIT_LOCAL_BRANCH") or "HEAD"
    update = Update(env.get("PRE_COMMIT_REMOTE_BRANCH", ""), env.get("PRE_COMMIT_FROM_REF", ""), tip)
    return _check([update], env.get("PRE_COMMIT_REMOTE_NAME") or "origin", only)


def pre_receive(arguments: list[str], only: str) -> int:
    return _check(read_updates(from_git(sys.stdin.buffer.read()), True), None, only)


def _check(updates: list[Update], remote: str | None, only: str) -> int:
    with Repository() as repository:
        report = check_push(repository, updates, remote, Options(parse_rule_ids(only) if only else None), progress)
    return print_report(report, sys.stderr) if report.verdicts else 0

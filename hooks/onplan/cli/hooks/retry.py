"""Saves a refused message, and prints the command that tries the commit again."""

import shlex
import sys

from onplan.base.disk import write_file
from onplan.base.errors import OnplanError
from onplan.base.text import printable
from onplan.git.messages import encoded_message
from onplan.git.repository import Repository
from onplan.message import Message
from onplan.syntax.git_argv import GitCall
from onplan.verdict import Finding

_MOST_EXCLUDED = 20


def offer_retry(repository: Repository, message: Message, call: GitCall | None, errors: list[Finding]) -> None:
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

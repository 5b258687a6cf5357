"""onplan doctor"""

import argparse
import sys
from pathlib import Path

from onplan.base.errors import OnplanError
from onplan.base.text import printable
from onplan.cli.console import painter_for
from onplan.cli.json_output import add_format_option, print_json, wants_json
from onplan.git.repository import NotARepositoryError, Repository
from onplan.integrations.setup.doctor import JJ_RUNS_NO_HOOK, examine, is_jj_workspace


def configure(parser: argparse.ArgumentParser) -> None:
    add_format_option(parser)


def run(args: argparse.Namespace) -> int:
    try:
        with Repository() as repository:
            checks = list(examine(repository))
    except NotARepositoryError as error:
        if any(is_jj_workspace(str(folder)) for folder in (Path.cwd(), *Path.cwd().parents)):
            raise OnplanError(f"{error}. {JJ_RUNS_NO_HOOK}; have CI or the server check pushes") from None
        raise
    is_ok = all(check.state != "error" for check in checks)
    if wants_json(args):
        data = [{"state": check.state, "message": check.message, "help": check.fix or None} for check in checks]
        return print_json(is_ok, checks=data)
    paint = painter_for(sys.stdout)
    for check in checks:
        print(paint.wrap(f"{paint(check.state.ljust(7), check.state)} {printable(check.message)}", hanging=8))
        if check.fix:
            print(paint.wrap(f"        fix: {printable(check.fix)}"))
    return int(not is_ok)

"""onplan doctor"""

import argparse
import sys

from onplan.base.text import printable
from onplan.cli.console import has_colour, say
from onplan.git.repository import Repository
from onplan.integrations.setup.doctor import examine
from onplan.report.formats.text import Painter


def configure(parser: argparse.ArgumentParser) -> None:
    """It takes no options of its own."""


def run(args: argparse.Namespace) -> int:
    with Repository() as repository:
        checks = list(examine(repository))
    paint = Painter(has_colour(sys.stdout))
    for check in checks:
        print(f"{paint(check.state.ljust(7), check.state)} {printable(check.message)}")
        if check.fix:
            say(f"        fix: {check.fix}")
    return int(any(check.state == "error" for check in checks))

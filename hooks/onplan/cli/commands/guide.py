"""onplan guide"""

import argparse
from importlib.resources import files

from onplan.cli.console import page


def configure(parser: argparse.ArgumentParser) -> None:
    """The command has no options."""


def run(args: argparse.Namespace) -> int:
    page(files("onplan").joinpath("guide.md").read_text(encoding="utf-8"))
    return 0

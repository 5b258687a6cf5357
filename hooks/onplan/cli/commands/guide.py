"""onplan guide"""

import argparse
import sys
from importlib.resources import files


def configure(parser: argparse.ArgumentParser) -> None:
    """The command has no options."""


def run(args: argparse.Namespace) -> int:
    sys.stdout.write(files("onplan").joinpath("guide.md").read_text(encoding="utf-8"))
    return 0

"""onplan guide"""

import argparse
import sys
from importlib.resources import files

from onplan.cli.console import page, painter_for
from onplan.report.rule_docs import for_a_terminal


def configure(parser: argparse.ArgumentParser) -> None:
    """The command has no options."""


def run(args: argparse.Namespace) -> int:
    markdown = files("onplan").joinpath("guide.md").read_text(encoding="utf-8")
    # Through a pipe the reader is a model or a file, and gets the Markdown itself.
    page(for_a_terminal(markdown, painter_for(sys.stdout)) if sys.stdout.isatty() else markdown)
    return 0

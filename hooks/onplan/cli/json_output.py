"""The `--format` option of the commands that print text by default, and the JSON of the daily loop."""

import argparse
import sys

from onplan.report.formats.json_report import dumps


def add_format_option(parser: argparse.ArgumentParser, formats: tuple[str, ...] = ("text", "json")) -> None:
    parser.add_argument("--format", choices=formats, default="text", help="what to print (default: text)")


def wants_json(args: argparse.Namespace) -> bool:
    return bool(args.format == "json")


def print_json(ok: bool, **fields: object) -> int:
    """Print a command's result, and return the exit code that goes with it."""
    sys.stdout.write(dumps({"version": 1, "ok": ok, **fields}))
    return int(not ok)

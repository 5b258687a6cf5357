"""The table of commands. A command's module is imported only when that command runs."""

import argparse
from importlib import import_module
from types import ModuleType

from onplan import __version__
from onplan.base.disk import enter
from onplan.cli.hooks import HOOKS

COMMANDS = {
    "check": "judge the index, stored commits or a patch",
    "ci": "find the range of this CI job and judge it",
    "show": "print what was read from a plan",
    "lint": "say what is wrong with plans",
    "status": "list the tasks done, under way and open",
    "guide": "print one page on how to write a plan",
    "new": "write a plan",
    "start": "begin a task in this worktree",
    "stop": "record that a task cannot be done as planned",
    "log": "add the task's row to the log",
    "gate": "run the gate and compare it with the plan",
    "done": "say whether tasks are complete, and what is left",
    "review": "show what is proven of a range, and which lines are left to read",
    "packet": "make or verify a review packet",
    "audit": "report how well history kept to its plans",
    "init": "set onplan up in this repository",
    "install": "install the git hooks",
    "uninstall": "remove the git hooks",
    "doctor": "check that the hooks will run",
    "demo": "show the checks at work in a scratch repository",
    "completion": "print a shell completion script",
    "hook": "what git and coding agents call",
}


def _module(command: str) -> ModuleType:
    return import_module(f"onplan.cli.commands.{command}")


def add_folder_option(parser: argparse.ArgumentParser, name: str) -> None:
    parser.add_argument("-C", dest=name, action="append", default=[], metavar="DIR", help="run as if started in DIR")


def build_parser(detailed: list[str]) -> argparse.ArgumentParser:
    """Return the parser. Only the commands in `detailed` get their options, since that imports their modules."""
    parser = argparse.ArgumentParser(
        prog="onplan",
        description="Holds each git commit to its Markdown plan.",
        epilog="Exit codes: 0 pass, 1 refused, 2 could not check, 3 a bug in onplan.",
    )
    parser.add_argument("--version", action="version", version=f"onplan {__version__}")
    add_folder_option(parser, "outer_folders")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name in detailed if len(detailed) == 1 else COMMANDS:
        summary = COMMANDS[name]
        command = commands.add_parser(name, help=summary, description=summary[0].upper() + summary[1:] + ".")
        add_folder_option(command, "folders")
        if name == "hook":  # for completion only: a hook reads its own arguments
            command.add_argument("name", choices=HOOKS)
        elif name in detailed:
            _module(name).configure(command)
    return parser


def run_command(name: str | None, argv: list[str]) -> int:
    """Parse the command line, run its command and return the exit code.

    `name` is the word of `argv` that stands where the command should, if there is one.
    """
    parser = build_parser([name] if name and name in COMMANDS else [])
    try:
        args, extra = parser.parse_known_args(argv or ["--help"])
        operands = next((key for key in ("revisions", "files", "targets") if hasattr(args, key)), None)
        if extra and (not operands or any(word.startswith("-") for word in extra)):
            parser.error(f"unrecognized arguments: {' '.join(extra)}")
    except SystemExit as done:
        return int(done.code or 0)
    if operands:  # argparse takes operands only up to the first option
        setattr(args, operands, getattr(args, operands) + extra)
    enter(args.outer_folders + args.folders)
    return int(_module(args.command).run(args))

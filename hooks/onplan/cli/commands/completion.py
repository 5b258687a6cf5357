"""onplan completion"""

import argparse

from onplan.cli.parser import COMMANDS, build_parser


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("shell", choices=("bash", "zsh", "fish", "tcsh"), help="the shell to print a script for")


def run(args: argparse.Namespace) -> int:
    import shtab

    parser = build_parser(list(COMMANDS))
    commands = next(action for action in parser._actions if isinstance(action, argparse._SubParsersAction))
    for flag in ("--color", "--no-color", "--no-pager"):  # no parser has these: `display.py` reads them
        for each in (parser, *commands.choices.values()):
            each.add_argument(flag, action="store_true")
    for command in commands.choices.values():
        for action in command._actions:
            if action.metavar in ("FILE", "TASK|FILE", "TASK|FILE|FOLDER", "PATH", "DIR"):
                action.complete = shtab.DIRECTORY if action.metavar == "DIR" else shtab.FILE
    print(shtab.complete(parser, args.shell))
    return 0

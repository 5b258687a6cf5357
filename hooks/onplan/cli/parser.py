"""The table of commands. A command's module is imported only when that command runs."""

import argparse
import sys
from importlib import import_module
from types import ModuleType
from typing import NoReturn

from onplan import __version__
from onplan.base.disk import enter
from onplan.base.errors import COULD_NOT_CHECK, OnplanError
from onplan.base.text import did_you_mean, nearest
from onplan.cli import display
from onplan.cli.console import page, say
from onplan.cli.hooks import HOOKS
from onplan.cli.typed_paths import expand_paths

# Each command with its line in `onplan --help`, under that page's headings. `help_texts.py` has the rest of its help.
GROUPS = {
    "Learn": {
        "demo": "see commits refused and accepted, in a scratch repository",
        "guide": "print one page on how to write a plan",
        "explain": "explain a rule, or list the rules",
        "help": "describe a command, or list the commands",
    },
    "Set up": {
        "init": "write a config for this repository, and install the hooks",
        "install": "install the git hooks",
        "uninstall": "remove the git hooks",
        "doctor": "check that the hooks will run",
        "completion": "print a shell completion script",
    },
    "Write plans": {
        "new": "write a plan to fill in",
        "lint": "say what is wrong with plans",
        "show": "print what onplan reads in a plan",
    },
    "Carry out a task": {
        "status": "list the tasks that are done, under way and open",
        "start": "begin a task in this worktree",
        "log": "add the task's row to the log",
        "gate": "run the project's tests, and compare them with the plan",
        "done": "say whether tasks are complete, and what is left",
        "stop": "commit a record that a task cannot be done as planned",
    },
    "Check and review": {
        "check": "check staged work, existing commits or a patch",
        "ci": "check the commits of this CI job",
        "review": "show which changed lines are left for a reviewer to read",
        "prove": "run the tests to see whether they test the change",
        "audit": "report how well history kept to its plans",
        "packet": "pack a change for review without a branch, or verify it",
    },
    "For other programs": {
        "hook": "run a hook, as git, pre-commit and coding agents do",
    },
}
COMMANDS = {name: summary for group in GROUPS.values() for name, summary in group.items()}


class _Parser(argparse.ArgumentParser):
    """A parser that loads its description and examples only when its help is asked for."""

    def format_help(self) -> str:
        texts = import_module("onplan.cli.help_texts")
        self.formatter_class = argparse.RawDescriptionHelpFormatter
        if command := self.prog.partition(" ")[2]:
            self.description, self.epilog = texts.description(command), texts.ending(command)
            return super().format_help()
        self.description, self.epilog = texts.overview(GROUPS), texts.closing()
        for action in self._actions:
            if action.dest == "command":  # the overview lists them. Hidden any earlier, completion would lose them
                action.help = argparse.SUPPRESS
        return super().format_help()

    def print_help(self, file: object = None) -> None:
        page(self.format_help())

    def error(self, message: str) -> NoReturn:
        """Print the usage and exit. The message repeats arguments, which in CI may be someone's branch or title."""
        self.print_usage(sys.stderr)
        say(f"{self.prog}: error: {message}", stream=sys.stderr)
        self.exit(COULD_NOT_CHECK)

    def refuse_unknown(self, words: list[str]) -> NoReturn:
        """Exit with an error for words that it does not take, and name the option that is nearest to one of them."""
        known = [*(flag for action in self._actions for flag in action.option_strings), *display.OPTIONS]
        hints = filter(None, (_option_hint(word, known) for word in words))
        self.error(f"unrecognized arguments: {' '.join(words)}{next(hints, '')}")


def _option_hint(word: str, known: list[str]) -> str:
    """Return " (did you mean --x?)" for a word that is near a known option, or else the empty string."""
    flag = word.partition("=")[0]
    if f"--color={word}" in known:  # as in `--color never`
        return f" (did you mean --color={word}?)"
    if flag == "--color":
        return " (--color takes auto, always or never)"
    if not flag.startswith("-"):
        return ""
    names = [option[2:] for option in known if option.startswith("--")]  # with their dashes, all would look alike
    found = nearest(flag.lstrip("-"), names, cutoff=0.7)
    return f" (did you mean --{found}?)" if found else ""


def require_command(word: str) -> str:
    """Return the word if it is a command. If not, raise an error that names those it starts, or else the nearest."""
    if word in COMMANDS:
        return word
    begun = [name for name in COMMANDS if word and name.startswith(word)]
    hint = f" (did you mean {' or '.join(begun)}?)" if begun else did_you_mean(word.lower(), COMMANDS)
    raise OnplanError(f"`{word}` is not a command{hint}; `onplan help` lists them")


def _module(command: str) -> ModuleType:
    return import_module(f"onplan.cli.commands.{command}")


def _add_folder_option(parser: argparse.ArgumentParser, name: str) -> None:
    parser.add_argument("-C", dest=name, action="append", default=[], metavar="DIR", help="run as if started in DIR")


def build_parser(detailed: list[str]) -> _Parser:
    """Return the parser. Only the commands in `detailed` get their options, since that imports their modules."""
    parser = _Parser(prog="onplan", usage="onplan [-h] [--version] [-C DIR] COMMAND ...")
    parser.add_argument("--version", action="version", version=f"onplan {__version__}")
    _add_folder_option(parser, "outer_folders")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", prog="onplan")
    for name in detailed if len(detailed) == 1 else COMMANDS:
        summary = COMMANDS[name]
        command = commands.add_parser(name, help=summary, description=summary[0].upper() + summary[1:] + ".")
        command.set_defaults(refuse_unknown=command.refuse_unknown)  # with that command's usage, and not onplan's
        _add_folder_option(command, "folders")
        if name == "hook":  # for completion only: a hook reads its own arguments
            command.add_argument("name", choices=HOOKS, help="the hook to run")
        elif name in detailed:
            _module(name).configure(command)
    return parser


def run_command(name: str | None, argv: list[str]) -> int:
    """Parse the command line, run its command and return the exit code.

    `name` is the word of `argv` that stands where the command should, if there is one.
    """
    is_option = name is not None and name.startswith("-")
    parser = build_parser([] if name is None or is_option else [require_command(name)])
    try:
        if name and is_option:  # `--help` and `--version` exit here, and no other option may come before the command
            parser.parse_known_args([name])
            parser.refuse_unknown([name])
        args, extra = parser.parse_known_args(argv or ["--help"])
        if not args.command:
            parser.error("name a command; `onplan help` lists them")
        operands = next((key for key in ("revisions", "files", "targets") if hasattr(args, key)), None)
        if extra and (not operands or any(word.startswith("-") for word in extra)):
            args.refuse_unknown(extra)
    except SystemExit as done:
        return int(done.code or 0)
    if operands:  # argparse takes operands only up to the first option
        setattr(args, operands, getattr(args, operands) + extra)
    enter(args.outer_folders + args.folders)
    expand_paths(args)
    return int(_module(args.command).run(args))

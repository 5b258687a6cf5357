"""onplan hook NAME: what git, pre-commit and coding agents call."""

import os
import sys
from importlib import import_module
from typing import TYPE_CHECKING

from onplan.base.errors import OnplanError

if TYPE_CHECKING:
    import argparse

# Each hook's module below `hooks`, and its function there.
HOOKS = {
    "commit-msg": ("commit", "commit_msg"),
    "prepare-commit-msg": ("commit", "prepare_commit_msg"),
    "pre-push": ("push", "pre_push"),
    "pre-receive": ("push", "pre_receive"),
    "agent": ("agent", "agent"),
    "line-limit": ("files", "line_limit"),
    "lint": ("files", "lint"),
}
_USAGE = f"usage: onplan hook {{{','.join(HOOKS)}}} [-C DIR] [--only RULE,...] [ARGUMENT ...]"


def configure(parser: "argparse.ArgumentParser") -> None:
    """For completion only: `main` reads a hook's arguments."""
    parser.add_argument("name", choices=HOOKS)


def main(argv: list[str]) -> int:
    options: dict[str, list[str]] = {"-C": [], "--only": []}
    operands = []
    words = iter(argv)
    for word in words:
        option, equals, value = word.partition("=")
        if option in options:
            options[option].append(value if equals else next(words, ""))
        else:
            operands.append(word)
    if "--help" in operands[:2] or "-h" in operands[:2]:
        print(_USAGE)
        return 0
    if not operands or operands[0] not in HOOKS:
        raise OnplanError(_USAGE)
    module, function = HOOKS[operands[0]]
    try:
        for folder in options["-C"]:
            os.chdir(folder or ".")
        return int(
            getattr(import_module(f"onplan.cli.hooks.{module}"), function)(operands[1:], ",".join(options["--only"]))
        )
    except Exception as error:
        if operands[0] not in ("agent", "prepare-commit-msg"):
            raise
        # These two only help. A fault of theirs must not stop all work; the commit's own check still runs.
        print(f"onplan: the {operands[0]} hook did nothing: {ascii(str(error))[1:-1]}", file=sys.stderr, flush=True)
        return 0

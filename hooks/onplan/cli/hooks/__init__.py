"""onplan hook NAME: what git, pre-commit and coding agents call.

Each hook takes its arguments and the value of --only or None, and returns its exit code.
"""

import os
import sys
from importlib import import_module

from onplan.base.errors import OnplanError

# Each hook's module here, and its function there.
HOOKS = {
    "commit-msg": ("commit", "commit_msg"),
    "prepare-commit-msg": ("prepare", "prepare_commit_msg"),
    "pre-push": ("push", "pre_push"),
    "pre-receive": ("push", "pre_receive"),
    "agent": ("agent", "agent"),
    "line-limit": ("files", "line_limit"),
    "lint": ("files", "lint"),
}
# These only help. A fault of theirs must not stop all work; the commit's own check still runs.
_HELPERS = ("agent", "prepare-commit-msg")
_USAGE = f"usage: onplan hook {{{','.join(HOOKS)}}} [-C DIR] [--only RULE,...] [ARGUMENT ...]"


def main(argv: list[str]) -> int:
    """Run the hook that the first operand names, and return its exit code."""
    options, operands, faults = _read_arguments(argv)
    if "--help" in options:
        from onplan.cli.console import page
        from onplan.cli.help_texts import hook_help

        page(hook_help(_USAGE) + "\n")
        return 0
    if not operands or operands[0] not in HOOKS:
        raise OnplanError(_USAGE)
    module, function = HOOKS[operands[0]]
    try:
        if faults:
            raise OnplanError(f"{faults[0]}; {_USAGE}")
        if "-C" in options:
            from onplan.base.disk import enter  # the agent hook mostly does without it

            enter(options["-C"])
        hook = getattr(import_module(f"{__name__}.{module}"), function)
        return int(hook(operands[1:], ",".join(options.get("--only", [])) or None))
    except Exception as error:
        if operands[0] not in _HELPERS:
            raise
        from onplan.base.text import printable  # the agent hook mostly does without it

        print(printable(f"onplan: the {operands[0]} hook did nothing: {error}"), file=sys.stderr, flush=True)
        return 0


def _read_arguments(argv: list[str]) -> tuple[dict[str, list[str]], list[str], list[str]]:
    """Return each option's values, the operands, and a message for each word that is wrong."""
    options: dict[str, list[str]] = {}
    operands: list[str] = []
    faults = []
    words = iter(argv)
    for word in words:
        if word.startswith("--"):
            name, equals, attached = word.partition("=")
            has_value = bool(equals)
        else:
            name, attached = word[:2], word[2:]
            has_value = bool(attached)
        # pre-commit passes file names with no `--` before them, and a name may start with a dash.
        if not word.startswith("-") or (operands and os.path.lexists(word)):
            operands.append(word)
        elif word == "--":
            operands += words
        elif word in ("-h", "--help"):
            options["--help"] = []
        elif name not in ("-C", "--only"):
            faults.append(f"unknown option {word}")
        else:
            value = attached.removeprefix("=") if has_value else next(words, None)
            if value is None:
                faults.append(f"{name} needs a value")
            else:
                options.setdefault(name, []).append(value)
    return options, operands, faults

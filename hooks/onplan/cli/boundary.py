"""The only place where errors become exit codes."""

import os
import sys

from onplan.base.errors import COULD_NOT_CHECK, INTERRUPTED, OUR_BUG, OnplanError
from onplan.cli import display


def exit_code_of(argv: list[str]) -> int:
    """Run the command line and return its exit code. An error is printed as one message, and has its own code."""
    try:
        status = _dispatch(display.take_options(argv))
        sys.stdout.flush()
        sys.stderr.flush()
    except OnplanError as error:
        return _fail(f"error: {error}", COULD_NOT_CHECK, error.next_steps)
    except BrokenPipeError:  # the reader has seen enough, as `head` has, and wants no word of that
        return COULD_NOT_CHECK
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        return _fail(f"error: {where}{error.strerror or error}", COULD_NOT_CHECK)
    except MemoryError:
        return _fail("error: out of memory", COULD_NOT_CHECK)
    except KeyboardInterrupt:
        return _fail("interrupted", INTERRUPTED)
    except Exception as error:
        if os.environ.get("ONPLAN_DEBUG"):
            raise
        return _fail(f"this is a bug in onplan: {error!r}. Set ONPLAN_DEBUG=1 for details, and report it.", OUR_BUG)
    return status


def _dispatch(argv: list[str]) -> int:
    """Run the hook or the command that the first word after any `-C DIR` names."""
    start = 0
    while argv[start:] and argv[start].startswith("-C"):
        start += 2 if argv[start] == "-C" else 1
    name = argv[start] if start < len(argv) else None
    if name == "hook":  # hooks skip argparse: it is slow to load, and its exit 2 blocks an agent
        from onplan.cli import hooks

        return hooks.main(argv[:start] + argv[start + 1 :])
    from onplan.cli.parser import run_command  # loads argparse

    return run_command(name, argv)


def _fail(message: str, status: int, next_steps: tuple[str, ...] = ()) -> int:
    """Print the message, after whatever output is still buffered, and return `status`."""
    from contextlib import suppress

    from onplan.cli.console import say  # the agent hook mostly does without these

    with suppress(OSError, ValueError):
        sys.stdout.flush()
    with suppress(OSError, ValueError):
        # An error often repeats a path as typed.
        say(f"onplan: {message}", *next_steps, stream=sys.stderr, keep=sys.argv[1:])
    return status

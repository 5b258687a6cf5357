"""Ends the program at a signal, with nothing left behind.

The handler tidies up by itself. An exception would not do: it can land inside the code that tidies, or where Python
only prints it.
"""

import os
import signal
from collections.abc import Callable

from onplan.base.errors import INTERRUPTED

_tidying: dict[object, Callable[[], object]] = {}


class _Held:
    """Within it a signal waits, so that steps which belong together are all taken."""

    depth = 0
    is_pending = False

    def __enter__(self) -> None:
        self.depth += 1

    def __exit__(self, *_: object) -> None:
        self.depth -= 1
        if self.is_pending:
            _end()


held = _Held()


def at_signal(thing: object, tidy: Callable[[], object]) -> None:
    """Make the thing and call this while signals are `held`."""
    _tidying[thing] = tidy


def forget(thing: object) -> None:
    _tidying.pop(thing, None)


def end_at_signals() -> None:
    """One that the caller ignores, as `nohup` does, stays ignored."""
    for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"):
        if (number := getattr(signal, name, None)) and signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, _end)


def _say_so() -> None:
    os.write(2, b"onplan: interrupted\n")


def _end(*_: object) -> None:
    held.is_pending = True
    if held.depth:
        return
    held.depth = 1
    for tidy in [*reversed(_tidying.values()), _say_so]:
        try:
            tidy()
        except Exception:
            continue
    os._exit(INTERRUPTED)

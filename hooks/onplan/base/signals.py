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
    """`with held:` makes a signal wait until the block ends, so that steps which belong together are all taken."""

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
    """Have `tidy` called if a signal ends the program, until `forget(thing)`.

    Create the thing and call this in one `with held:` block, so that no signal comes between the two.
    """
    _tidying[thing] = tidy


def forget(thing: object) -> None:
    """Cancel the tidying that `at_signal` registered for the thing."""
    _tidying.pop(thing, None)


def end_at_signals() -> None:
    """Install the signal handlers. A signal that our parent ignores, as `nohup` does, stays ignored."""
    for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"):
        number = getattr(signal, name, None)
        if number and signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, _end)


def _say_so() -> None:
    os.write(2, b"onplan: interrupted\n")


def _end(*_: object) -> None:
    """Tidy up and exit. While signals are held, only note that one has come."""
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

"""The command line, one module a command, and the only place where errors become exit codes."""

import gc
import os
import sys
from collections.abc import Sequence

from onplan.base.errors import OnplanError
from onplan.base.text import printable

COULD_NOT_CHECK, OUR_BUG, INTERRUPTED = 2, 3, 130


def main(argv: Sequence[str] | None = None) -> int:
    """Runs one command line, without the program's name, and returns its exit code."""
    try:
        status = _dispatch(list(sys.argv[1:] if argv is None else argv))
        sys.stdout.flush()
    except OnplanError as error:
        return _fail(f"error: {error}", COULD_NOT_CHECK)
    except BrokenPipeError:
        return _fail("error: the output was closed before the report was written", COULD_NOT_CHECK)
    except OSError as error:
        return _fail(
            f"error: {f'{error.filename}: ' if error.filename else ''}{error.strerror or error}", COULD_NOT_CHECK
        )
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
    start = 0
    while argv[start : start + 1] == ["-C"]:
        start += 2
    if argv[start : start + 1] == ["hook"]:  # hooks skip argparse: it is slow to load, and its exit 2 blocks an agent
        from onplan.cli import hooks

        return hooks.main(argv[:start] + argv[start + 1 :])
    from onplan.cli.parser import run_command

    return run_command(argv)


def _fail(message: str, status: int) -> int:
    try:
        print(f"onplan: {printable(message)}", file=sys.stderr, flush=True)
    except OSError:
        return status
    return status


def run() -> None:
    """The console script."""
    import signal

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that temporary folders are removed
    gc.set_threshold(500_000)  # a run makes next to no cycles, and keeps many plans that each pass would walk
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name) or open(os.devnull, "w")  # noqa: SIM115
        stream.reconfigure(encoding="utf-8", errors="backslashreplace")
        setattr(sys, name, stream)
    os._exit(main())  # all is flushed and closed; tearing the interpreter down would add a tenth to a commit's check

"""The command line, one module a command. This file imports next to nothing: signals are not handled until `run`."""

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence


def main(argv: "Sequence[str] | None" = None) -> int:
    """Run one command line, given without the program's name, and return its exit code."""
    from onplan.cli.boundary import exit_code_of  # not before `run` handles signals

    return exit_code_of(list(sys.argv[1:] if argv is None else argv))


def run() -> None:
    """Run the command line and end the process with its exit code. The console script and installed hooks call this."""
    try:
        from onplan.base.signals import end_at_signals  # here, to catch a Ctrl-C during the import

        end_at_signals()
    except KeyboardInterrupt:
        os._exit(130)
    import gc

    gc.set_threshold(500_000)  # a run makes next to no cycles, and keeps many plans that each pass would walk
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name) or open(os.devnull, "w")  # noqa: SIM115
        stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
        setattr(sys, name, stream)
    # `main` flushes on every way out. Tearing the interpreter down would add a tenth to a commit's check.
    os._exit(main())

"""Marks for the tests that cannot run on every system. Each says what it needs, so that a skip explains itself."""

import sys

import pytest

ON_WINDOWS = sys.platform == "win32"


def needs_posix(what):
    return pytest.mark.skipif(ON_WINDOWS, reason=f"needs POSIX: {what}")


def needs_linux(what):
    return pytest.mark.skipif(sys.platform != "linux", reason=f"needs Linux: {what}")


def needs_windows(what):
    return pytest.mark.skipif(not ON_WINDOWS, reason=f"needs Windows: {what}")


FILE_MODES = needs_posix("a file's executable bit")
LINKS = needs_posix("symbolic links")
ODD_NAMES = needs_posix("a file name that Windows does not allow")
SIGNALS = needs_posix("signals")
SCRIPT_AS_PROGRAM = needs_posix("a shell script that stands in for a program")
BYTES_AS_NAMES = needs_linux("a file name that is not UTF-8")

"""Reading and writing files on disk, with errors that name the file."""

import contextlib
import os
import time
from collections.abc import Callable, Iterable, Iterator

from onplan.base import ON_WINDOWS, limits, signals
from onplan.base.errors import OnplanError

_PAUSES = (0.01, 0.02, 0.05, 0.1, 0.2, 0.4, 0.8)  # in seconds


def read_start(path: str, count: int) -> bytes:
    """Return the first `count` bytes of the file, or all of it if `count` is -1."""
    try:
        with open(path, "rb") as file:
            return file.read(count)
    except OSError as error:
        raise OnplanError(f"cannot read {path}: {error.strerror}") from error


def read_file(path: str, limit: int | None = None) -> bytes:
    """Return the whole file. It is an error if it has more than `limit` bytes."""
    if limit is None:
        return read_start(path, -1)
    return limits.require_size(read_start(path, limit + 1), path, limit)


def read_if_present(path: str, limit: int | None = None) -> bytes | None:
    return read_file(path, limit) if os.path.isfile(path) else None


def write_file(path: str, data: bytes, executable: bool = False) -> None:
    """Write the file whole or not at all. A symbolic link is followed, and an existing file keeps its mode."""
    try:
        if os.path.exists(path) and not os.path.isfile(path):  # a pipe or a device cannot be replaced
            with open(path, "wb") as file:
                file.write(data)
            return
        target = os.path.realpath(path)
        os.makedirs(os.path.dirname(target), exist_ok=True)
        with signals.held:
            _replace(target, data, executable)
    except OSError as error:
        raise OnplanError(f"cannot write {path}: {error.strerror}") from error


def _replace(target: str, data: bytes, executable: bool) -> None:
    """Write a temporary file beside the target, then rename it over the target."""
    temporary = f"{target}.{os.getpid()}.tmp"
    try:
        with open(temporary, "wb") as file:
            file.write(data)
        if executable or os.path.exists(target):
            os.chmod(temporary, 0o755 if executable else os.stat(target).st_mode)
        _patiently(os.replace, temporary, target)
    finally:
        with contextlib.suppress(OSError):
            os.unlink(temporary)


def _patiently(change: Callable[..., None], *paths: str) -> None:
    """Replace or remove a file. Windows refuses that while a virus scanner or an indexer has it open, so wait."""
    for pause in _PAUSES if ON_WINDOWS else ():
        try:
            return change(*paths)
        except PermissionError:
            time.sleep(pause)
    return change(*paths)


@contextlib.contextmanager
def temporary_folder() -> Iterator[str]:
    """Yield a new folder, which is removed at the end of the block or at a signal.

    What Windows will not let go of stays behind. That is no reason to fail a check.
    """
    import tempfile

    with signals.held:
        folder = tempfile.TemporaryDirectory(prefix="onplan-", ignore_cleanup_errors=True)
        signals.at_signal(folder, folder.cleanup)
    try:
        yield folder.name
    finally:
        with signals.held:
            with contextlib.suppress(RecursionError):  # an early Python 3.11 tries a folder in use over and over
                folder.cleanup()
            signals.forget(folder)


def remove_file(path: str) -> None:
    with contextlib.suppress(FileNotFoundError):
        _patiently(os.unlink, path)


def with_home(path: str) -> str:
    """Return the path with the home folder for a leading `~`, unless something of that very name is here."""
    is_at_home = path.replace(os.sep, "/").partition("/")[0] == "~" and not os.path.lexists(path)
    return os.path.expanduser(path) if is_at_home else path


def enter(folders: Iterable[str]) -> None:
    """Change to each folder in turn, as git does for its `-C` options."""
    for folder in folders:
        try:
            os.chdir(with_home(folder) or ".")
        except OSError as error:
            raise OnplanError(f"cannot enter {folder}: {error.strerror}") from None

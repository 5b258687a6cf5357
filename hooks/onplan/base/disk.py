"""Reading and writing files on disk, with errors that name the file."""

import contextlib
import os
from collections.abc import Iterable, Iterator

from onplan.base import limits, signals
from onplan.base.errors import OnplanError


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
        os.replace(temporary, target)
    finally:
        with contextlib.suppress(OSError):
            os.unlink(temporary)


@contextlib.contextmanager
def temporary_folder() -> Iterator[str]:
    """Yield a new folder, which is removed at the end of the block or at a signal."""
    import tempfile

    with signals.held:
        folder = tempfile.TemporaryDirectory(prefix="onplan-")
        signals.at_signal(folder, folder.cleanup)
    try:
        yield folder.name
    finally:
        with signals.held:
            folder.cleanup()
            signals.forget(folder)


def remove_file(path: str) -> None:
    with contextlib.suppress(FileNotFoundError):
        os.unlink(path)


def enter(folders: Iterable[str]) -> None:
    """Change to each folder in turn, as git does for its `-C` options."""
    for folder in folders:
        try:
            os.chdir(folder or ".")
        except OSError as error:
            raise OnplanError(f"cannot enter {folder}: {error.strerror}") from None

"""Small files that spare the local hooks some work, keyed by the ids of the objects they were made from.

A damaged or foreign file reads as absent. Checks of stored commits never use one, and nothing does in CI.
"""

import contextlib
import os
from binascii import crc32

from onplan import __version__
from onplan.base.disk import read_if_present, write_file
from onplan.base.errors import OnplanError
from onplan.git.repository import Repository


class Cache:
    """One cache file in the worktree's git folder. It holds one value, with the key that it was made for."""

    def __init__(self, repository: Repository, name: str) -> None:
        self._path = repository.state_file(name + ".cache")
        self._is_trusted = repository.has_work_tree and not os.environ.get("CI")
        self._may_write = self._is_trusted and not repository.is_scratch

    def load(self) -> tuple[str | None, bytes]:
        """Return the key and the data, or None and no data if the file is absent, damaged or another version's."""
        with contextlib.suppress(OnplanError):
            content = read_if_present(self._path) if self._is_trusted else None
            header, _, data = (content or b"").partition(b"\n")
            key = header.partition(b" ")[0].decode("latin-1")
            if header == _header(key, data):
                return key, data
        return None, b""

    def save(self, key: str, data: bytes) -> None:
        if self._may_write:
            with contextlib.suppress(OnplanError):  # a read-only or full disk costs time, not the verdict
                write_file(self._path, _header(key, data) + b"\n" + data)


def _header(key: str, data: bytes) -> bytes:
    return f"{key} {__version__} {crc32(data, crc32(key.encode()))}".encode()

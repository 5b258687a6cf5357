"""The log that someone is adding to: the file on disk or, outside a sparse checkout, its version in the index."""

import os

from onplan.base import limits, signals
from onplan.base.disk import read_if_present, write_file
from onplan.change import Entry
from onplan.git import sparse
from onplan.git.records import stage, staged_entry, stored
from onplan.git.repository import Repository

_PLAIN_FILE = "100644"


class LogFile:
    """Reads and writes one log. Outside a sparse checkout, writing also stages it, since `git add` would not."""

    def __init__(self, repository: Repository, path: str) -> None:
        self._repository = repository
        self._path = path
        self.is_outside = bool(sparse.outside(repository, [path]))
        self._is_off_disk = self.is_outside and not os.path.lexists(repository.path(path))

    def read(self) -> bytes | None:
        """Return the log's bytes, or None if there is no log."""
        if not self._is_off_disk:
            return read_if_present(self._repository.path(self._path), limits.LOG_BYTES)
        entry = staged_entry(self._repository, self._path)
        if not entry or not entry.is_file:
            return None
        return limits.require_size(
            self._repository.objects.read(entry.oid, limits.LOG_BYTES), self._path, limits.LOG_BYTES
        )

    def write(self, data: bytes) -> None:
        repository, path = self._repository, self._path
        if not self._is_off_disk:
            write_file(repository.path(path), data)
        if not self.is_outside:
            return
        earlier = staged_entry(repository, path)
        mode = earlier.mode if earlier else _PLAIN_FILE
        if self._is_off_disk:
            entry = stored(repository, mode, data)
        else:
            entry = Entry(mode, repository.git.line("hash-object", "-w", "--", path))  # with git's own line ends
        with signals.held:
            stage(repository, path, entry, self._is_off_disk)

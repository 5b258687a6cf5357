"""The one cache: results that earlier runs worked out, each under a key that names all that it depends on.

It is an SQLite file, which sees to it that several processes can share it and that a write is whole or absent. Each
value has a checksum besides. Whatever goes wrong with the file, a value only reads as absent, which costs time.
"""

import contextlib
import marshal
import os
import sys
from binascii import crc32
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any

import onplan
from onplan.base import limits, signals

if TYPE_CHECKING:
    import sqlite3

Key = tuple[str, ...]  # the kind of result comes first. No part has a NUL

_FILE_NAME = "results.cache"
_SECONDS_TO_WAIT = 0.2  # for another process's write
_BATCH = 500  # keys in one query
_ABSENT = None, b""
_TABLE = "CREATE TABLE IF NOT EXISTS results (key BLOB UNIQUE, checksum INTEGER, value BLOB)"
_SELECT = "SELECT CAST(key AS BLOB), checksum, CAST(value AS BLOB) FROM results WHERE key IN"
_DROP_OLDER_HALF = "DELETE FROM results WHERE rowid <= (SELECT (min(rowid) + max(rowid)) / 2 FROM results)"
_BYTES_IN_USE = (
    "SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
)


class Cache:
    """The cache in a folder. With no folder, it has nothing and keeps nothing. Values are what `marshal` takes."""

    def __init__(self, folder: str | None = None, may_write: bool = False) -> None:
        self.is_on = folder is not None
        self._folder = folder or ""
        self._path = os.path.join(self._folder, _FILE_NAME)
        self._may_write = self.is_on and may_write
        self._install = _this_install() if self.is_on else ""
        self._database: sqlite3.Connection | None = None
        self._is_readable = self.is_on and os.path.isfile(self._path)
        self._read: dict[bytes, tuple[object, bytes]] = {}  # each with its checksum
        self._new: dict[bytes, bytes] = {}
        self._before_saving: list[Callable[[], None]] = []

    def get(self, key: Key) -> Any:
        """Return the value that an earlier run kept, or None."""
        if not self._is_readable:
            return None
        name = self._encoded(key)
        if name not in self._read:
            self._read_all([name])
        checksum, value = self._read.pop(name, _ABSENT)
        return marshal.loads(value) if value and checksum == crc32(value, crc32(name)) else None

    def read_ahead(self, keys: Iterable[Key]) -> None:
        """Read these values in one go, since they are about to be asked for."""
        names = list(map(self._encoded, keys)) if self._is_readable else []
        for start in range(0, len(names), _BATCH):
            self._read_all(names[start : start + _BATCH])

    def put(self, key: Key, value: Any) -> None:
        if self._may_write:
            self._new[self._encoded(key)] = marshal.dumps(value)

    def before_saving(self, put_values: Callable[[], None]) -> None:
        """Have a function called at the end of the run, when the values that it puts are as complete as they get."""
        if self._may_write:
            self._before_saving.append(put_values)

    def close(self) -> None:
        """Write what is new, in one transaction."""
        for put_values in self._before_saving:
            put_values()
        if self._new:
            with self._shrugging_off_faults(), signals.held:
                self._write()
        if self._database:
            self._database.close()

    def _write(self) -> None:
        os.makedirs(self._folder, exist_ok=True)
        database = self._opened()
        database.execute("PRAGMA synchronous = OFF")  # what a power cut spoils, the checksums find
        rows = ((name, crc32(value, crc32(name)), value) for name, value in self._new.items())
        with database:
            database.execute("BEGIN IMMEDIATE")
            database.execute(_TABLE)
            database.executemany("REPLACE INTO results VALUES (?, ?, ?)", rows)
            while database.execute(_BYTES_IN_USE).fetchone()[0] > limits.CACHE_BYTES:
                if not database.execute(_DROP_OLDER_HALF).rowcount:
                    break

    def _read_all(self, names: list[bytes]) -> None:
        self._read |= dict.fromkeys(names, _ABSENT)
        with self._shrugging_off_faults():
            for name, checksum, value in self._opened().execute(f"{_SELECT} ({','.join('?' * len(names))})", names):
                self._read[name] = checksum, value

    def _opened(self) -> "sqlite3.Connection":
        import sqlite3  # a range and a push do without it

        self._database = self._database or sqlite3.connect(self._path, _SECONDS_TO_WAIT, isolation_level=None)
        return self._database

    @contextlib.contextmanager
    def _shrugging_off_faults(self) -> Iterator[None]:
        """Read no more after a fault. A file that is damaged, and not just busy or read-only, is started afresh."""
        import sqlite3

        try:
            yield
        except (sqlite3.Error, OSError, UnicodeError, MemoryError) as error:
            self._is_readable = False
            is_passing = getattr(error, "sqlite_errorname", "").startswith(("SQLITE_BUSY", "SQLITE_FULL"))
            if self._may_write and not is_passing:
                self._discard()

    def _discard(self) -> None:
        if self._database:
            self._database.close()
            self._database = None
        with contextlib.suppress(OSError):
            os.unlink(self._path)

    def _encoded(self, key: Key) -> bytes:
        return "\0".join((self._install, *key)).encode("utf-8", "surrogatepass")


NO_CACHE = Cache()


def clear_other_caches(folder: str) -> None:
    """Remove the cache files of earlier releases."""
    with contextlib.suppress(OSError):
        for name in os.listdir(folder):
            if name.endswith(".cache") and name != _FILE_NAME:
                os.unlink(os.path.join(folder, name))


def _this_install() -> str:
    """Return what tells this onplan from any other. Two commits may have one version, but not one time of install."""
    return f"{onplan.__version__} {sys.hexversion:x} {os.stat(onplan.__file__).st_mtime_ns:x}"

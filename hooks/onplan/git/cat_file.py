"""Talking to `git cat-file --batch`: in turn, or ahead of need while other work goes on."""

import threading
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from queue import SimpleQueue
from typing import NamedTuple

from onplan.base import limits
from onplan.base.encoding import to_git
from onplan.base.errors import OnplanError
from onplan.change import Measure
from onplan.git.process import CHUNK_BYTES, Child, Git

OBJECTS = ("cat-file", "--batch")
_MOST_HELD_BYTES = 200 * limits.KIB  # of one object that is read ahead

# An object's id, and then its content if it is small. A large text is only measured, and a large binary gives None.
Answer = tuple[str, bytes | Measure | None]


class Header(NamedTuple):
    oid: str
    size: int


class CatFile:
    """One git process. It answers each name with a header and then the content, which must all be taken in turn."""

    def __init__(self, git: Git) -> None:
        self.child = Child(git, OBJECTS)

    def send(self, names: Sequence[str]) -> None:
        try:
            self.child.stdin.write(to_git("\n".join(names)) + b"\n")
            self.child.stdin.flush()
        except OSError:
            raise self.child.failure() from None

    def next_header(self) -> Header | None:
        """Return the header of git's next answer, or None if it has no such object."""
        line = self.child.stdout.readline()
        if line.endswith((b" missing\n", b" ambiguous\n")):
            return None
        fields = line.split()
        if len(fields) != 3 or not fields[2].isdigit():
            raise self.child.failure()
        return Header(fields[0].decode(), int(fields[2]))

    def chunks(self, size: int) -> Iterator[bytes]:
        """Yield the next `size` bytes in pieces, then take the line feed that ends the answer."""
        for start in range(0, size, CHUNK_BYTES):
            yield self._take(min(CHUNK_BYTES, size - start))
        self._take(1)

    def take_start(self, size: int, most: int) -> bytes:
        """Take a content of `size` bytes from the pipe, and return no more than the first `most`."""
        kept = self._take(min(size, most))
        for _ in self.chunks(size - len(kept)):
            pass
        return kept

    def _take(self, count: int) -> bytes:
        """Return exactly `count` bytes from the pipe."""
        data = self.child.stdout.read(count)
        if len(data) != count:
            raise self.child.failure()
        return data


class ReadAhead:
    """Has a second git process read objects before they are needed, so that git and Python work at the same time.

    It only saves time. If it fails it stops answering, and whoever then needs the object meets the failure again.
    """

    def __init__(self, git: Git) -> None:
        self.asked = 0  # how many names have been sent
        self._taken = 0
        self._cat_file = CatFile(git)
        self._answers: SimpleQueue[Answer | Exception | None] = SimpleQueue()
        self._has_failed = False
        self._listener = threading.Thread(target=self._listen, daemon=True)
        self._listener.start()

    def ask(self, names: Sequence[str]) -> None:
        """Send the names, none of which may hold a line feed."""
        if names and not self._has_failed:
            try:
                self._cat_file.send(names)
                self.asked += len(names)
            except OnplanError:
                self._has_failed = True

    def answers(self, count: int) -> Iterator[Answer]:
        """Wait for the answers to the first `count` names, and yield each that is new."""
        while self._taken < count and not self._has_failed:
            answer = self._answers.get()
            self._taken += 1
            if isinstance(answer, Exception):
                self._has_failed = True
            elif answer:
                yield answer

    def close(self) -> None:
        self._cat_file.child.send_last(b"")  # first, or the listener could keep the other pipe from closing
        self._cat_file.child.close()

    def _listen(self) -> None:
        try:
            while True:
                self._answers.put(self._next_answer())
        except Exception as error:  # git has ended, or its pipe was closed
            self._answers.put(error)

    def _next_answer(self) -> Answer | None:
        if not (header := self._cat_file.next_header()):
            return None
        if header.size > _MOST_HELD_BYTES:
            return header.oid, _measure_unless_binary(self._cat_file.chunks(header.size))
        return header.oid, self._cat_file.take_start(header.size, header.size)


def _measure_unless_binary(chunks: Iterator[bytes]) -> Measure | None:
    """Take all the pieces of a blob, and return its measure. A picture's lines are slow to count, and seldom wanted."""
    if b"\0" not in (first := next(chunks)):
        return measure_of(chain([first], chunks))
    for _ in chunks:
        pass
    return None


def measure_of(chunks: Iterable[bytes]) -> Measure:
    """Return the measure of the blob that comes in these pieces."""
    newlines = returns = size = 0
    first_nul, last = None, b"\n"
    for chunk in filter(None, chunks):
        newlines += chunk.count(b"\n")
        if b"\r" in chunk or last == b"\r":
            returns += chunk.count(b"\r") - (last + chunk).count(b"\r\n")
        if first_nul is None and b"\0" in chunk:
            first_nul = size + chunk.index(b"\0")
        size, last = size + len(chunk), chunk[-1:]
    return Measure(newlines + returns + (last not in b"\r\n"), newlines + (last != b"\n"), newlines, first_nul)

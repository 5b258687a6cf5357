"""Talking to `git cat-file --batch`, and measuring what it gives."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from onplan.base.encoding import to_git
from onplan.change import Measure
from onplan.git.process import CHUNK_BYTES, Child, Git

OBJECTS = ("cat-file", "--batch")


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


def measure_of(chunks: Iterable[bytes]) -> Measure:
    """Return the measure of the blob that comes in these pieces."""
    newlines = returns = size = 0
    first_nul = None
    last = b"\n"
    for chunk in filter(None, chunks):
        newlines += chunk.count(b"\n")
        if b"\r" in chunk or last == b"\r":
            returns += chunk.count(b"\r") - (last + chunk).count(b"\r\n")
        if first_nul is None and b"\0" in chunk:
            first_nul = size + chunk.index(b"\0")
        size += len(chunk)
        last = chunk[-1:]
    return Measure(newlines + returns + (last not in b"\r\n"), newlines + (last != b"\n"), newlines, first_nul)

"""Reading objects ahead of need, while other work goes on."""

import threading
from collections.abc import Iterator, Sequence
from itertools import chain
from queue import SimpleQueue

from onplan.base import limits
from onplan.base.errors import OnplanError
from onplan.change import Measure
from onplan.git.cat_file import CatFile, measure_of
from onplan.git.process import Git

_MOST_HELD_BYTES = 200 * limits.KIB  # of one object that is read ahead

# An object's id, and then its content if it is small. A large text is only measured, and a large binary gives None.
Answer = tuple[str, bytes | Measure | None]


class ReadAhead:
    """Has a second git process read objects before they are needed, so that git and Python work at the same time.

    It only saves time. If it fails it stops answering, and whoever then needs the object meets the failure again.
    """

    def __init__(self, git: Git) -> None:
        self.asked = 0  # how many names have been sent
        self._taken = 0
        self._cat_file = CatFile(git)
        self._cat_file.child.let_run_ahead()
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
    first = next(chunks)
    if b"\0" not in first:
        return measure_of(chain([first], chunks))
    for _ in chunks:
        pass
    return None

"""Finds fenced blocks. A CommonMark parser will not do: real plans nest them so that it swallows the later tasks."""

from bisect import bisect_left
from functools import lru_cache
from typing import NamedTuple

from onplan.base.text import regex

SHELL_LANGUAGES = (
    *("sh", "bash", "shell", "zsh", "fish", "console", "shell-session"),
    *("powershell", "pwsh", "ps1", "cmd", "bat"),
)
_FENCE = regex(r"[ \t]*(?:(?:[-*+]|\d{1,3}[.)])[ \t]+)?(`{3,}+|~{3,}+)([^`]*)$")
_TASK_HEADING = regex(r"#{2,4} (?:Task|任务|任務) ?\w")
_LOOKAHEAD = 100  # fence lines searched for the end of a block that nests others


class Fence(NamedTuple):
    """A fenced block. `first` and `last` are the indexes of its two fence lines."""

    first: int
    last: int
    language: str


_Mark = tuple[int, str, str]  # a fence line's index, its run of fence characters, and the language that it names


def find_fences(lines: list[str], text: str) -> list[Fence]:
    """Return the fenced blocks in order. `lines` are those of `text`, with any front matter blank."""
    marks = _marks(lines, text)
    fences = []
    position = 0
    last: int | None
    while position < len(marks):
        first, run, language = marks[position]
        if position + 1 < len(marks) and marks[position + 1][1:] == (run, ""):  # nearly every block
            last = marks[position + 1][0]
            position += 2
        else:
            last, position = _fence_end(lines, marks, position)
        if last is not None:  # a fence that never closes is taken for a stray mark
            fences.append(Fence(first, last, language))
    return fences


def _marks(lines: list[str], text: str) -> list[_Mark]:
    """Return every line that could open or close a block."""
    if "~~~" in text:
        candidates = [n for n, line in enumerate(lines) if "```" in line or "~~~" in line]
    elif "```" in text:
        candidates = [n for n, line in enumerate(lines) if "```" in line]
    else:
        return []
    marks = []
    for n in candidates:
        if mark := _read_mark(lines[n]):
            marks.append((n, mark[0], mark[1]))
    return marks


@lru_cache(64)  # most are the same few lines
def _read_mark(line: str) -> tuple[str, str] | None:
    """Return a fence line's run of fence characters and its language, or None for any other line."""
    found = _FENCE.match(line)
    return (found[1], found[2].strip().partition(" ")[0].lower()) if found else None


def _fence_end(lines: list[str], marks: list[_Mark], opener: int) -> tuple[int | None, int]:
    """Return the last line of the block that `marks[opener]` opens, or None, and the position of the next mark.

    Inside a block, a fence that names a language opens a nested one, as its writer meant. If that reading never
    balances, a closing fence was forgotten: the block then ends at the next task, or as CommonMark has it.
    """
    first, run, _ = marks[opener]
    nested: list[int] = []  # positions in `marks`
    closers: list[int] = []
    for position in range(opener + 1, min(opener + _LOOKAHEAD, len(marks))):
        index, other_run, language = marks[position]
        if other_run.startswith(run):
            (nested if language else closers).append(position)
            if len(closers) > len(nested):
                return index, position + 1
    if nested:
        for index in range(first + 1, marks[nested[0]][0]):
            if _TASK_HEADING.match(lines[index]):
                return index - 1, bisect_left(marks, (index,))
    if closers:
        return marks[closers[0]][0], closers[0] + 1
    return None, opener + 1

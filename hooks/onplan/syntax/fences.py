"""Finds fenced blocks. A CommonMark parser will not do: real plans nest them so that it swallows the later tasks."""

from functools import lru_cache
from typing import NamedTuple

from onplan.base.text import regex

_FENCE = regex(r"[ \t]*(?:(?:[-*+]|\d{1,3}[.)])[ \t]+)?(`{3,}+|~{3,}+)([^`]*)$")
_TASK_HEADING = regex(r"#{2,4} (?:Task|任务|任務) ?\w")
_LOOKAHEAD = 100  # fence lines searched for the end of a block that nests others


class Fence(NamedTuple):
    first: int  # indexes of the two fence lines
    last: int
    language: str


def find_fences(lines: list[str], text: str) -> list[Fence]:
    """`lines` are the text's, less any that cannot hold a fence."""
    if "~~~" in text:
        candidates = [n for n, line in enumerate(lines) if "```" in line or "~~~" in line]
    else:
        candidates = [n for n, line in enumerate(lines) if "```" in line] if "```" in text else []
    marks = [(n, mark) for n in candidates if (mark := _read_mark(lines[n]))]
    fences, position, count = [], 0, len(marks)
    last: int | None
    while position < count:
        first, (run, language) = marks[position]
        if position + 1 < count and marks[position + 1][1] == (run, ""):  # nearly every block
            last, position = marks[position + 1][0], position + 2
        else:
            last, position = _fence_end(lines, marks, position)
        if last is not None:  # a fence that never closes is taken for a stray mark
            fences.append(Fence(first, last, language))
    return fences


@lru_cache(64)  # most are the same few lines
def _read_mark(line: str) -> tuple[str, str] | None:
    """The run of fence characters, and the language."""
    found = _FENCE.match(line)
    return (found[1], found[2].strip().partition(" ")[0].lower()) if found else None


def _fence_end(lines: list[str], marks: list[tuple[int, tuple[str, str]]], opener: int) -> tuple[int | None, int]:
    """The block's last line, and the first mark after it.

    Inside a block, a fence that names a language opens a nested one, as its writer meant. If that reading never
    balances, a closing fence was forgotten: the block then ends at the next task, or as CommonMark has it.
    """
    first, (mark, _) = marks[opener]
    depth, first_closer, first_nested = 1, None, None
    for position in range(opener + 1, min(opener + _LOOKAHEAD, len(marks))):
        index, (other, info) = marks[position]
        if other.startswith(mark):
            depth += 1 if info else -1
            if not depth:
                return index, position + 1
            first_nested = first_nested or (position if info else None)
            first_closer = first_closer or (None if info else position)
    if first_nested:
        task = next((n for n in range(first, marks[first_nested][0]) if _TASK_HEADING.match(lines[n])), None)
        if task:
            return task - 1, next(p for p in range(opener, len(marks)) if marks[p][0] > task)
    return (marks[first_closer][0], first_closer + 1) if first_closer else (None, opener + 1)

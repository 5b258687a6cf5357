"""The shell commands that a task spells out, in blocks and in prose. They are read as text and never run."""

import re
from collections.abc import Iterator
from functools import lru_cache

from onplan.base.text import regex
from onplan.plan.items import Item, blocks_in, item_at
from onplan.syntax.markdown import Section
from onplan.syntax.shell import Command, commands

_SHELLS = (
    *("bash", "sh", "shell", "zsh", "fish", "console", "powershell", "pwsh", "ps1", "cmd", "bat", "text", "txt"),
    *("git", "shell-session", ""),
)
_SETS_UP_A_FIXTURE = regex(r"(?m)^#!|\bgit (?:-C \S+ )?init\b|^\w[\w-]{0,60} ?\(\) ?\{")


Step = tuple[Command, int]  # with its line


def shell_steps(section: Section, program: str, start: re.Pattern[str], *words: str) -> list[Step]:
    """Return a program's commands in shell blocks and in prose, in the order of their lines.

    Only blocks and lines that hold one of the words are read. In prose, a command begins where `start` matches.
    """
    steps: list[Step] = []
    for block in blocks_in(section, _SHELLS):
        code = block.code
        if program in code and any(word in code for word in words) and not _SETS_UP_A_FIXTURE.search(code):
            steps += _steps_in_code(code, block.at + 2)
    for index in section.mentions(*words):
        if program + " " in section.document.lines[index]:
            steps += _steps_in_prose(item_at(section, index), start)
    return sorted((step for step in steps if program in step[0].words[:3]), key=lambda step: step[1])


def _steps_in_code(code: str, first_line: int) -> Iterator[Step]:
    line, counted_to = first_line, 0
    for command in _commands_of(code):
        line, counted_to = line + code.count("\n", counted_to, command.offset), command.offset
        yield command, line


def _steps_in_prose(item: Item, start: re.Pattern[str]) -> Iterator[Step]:
    """Yield the commands that begin on the item's first line. A quoted message may run on past the item's end."""
    lines = item.section.document.lines
    first = lines[item.at][:4000]
    for mention in list(start.finditer(first))[:8]:
        before = first[: mention.start()]
        if _is_an_order(before):
            text = "\n".join([first, *lines[item.at + 1 : min(item.at + 30, item.section.end)]])[:8000]
            if before.count("`") % 2 and "`" not in first[mention.start() :]:
                text = first + " " + text[len(first) :].lstrip()  # the code span wraps onto the next line
            yield next(commands(text, mention.start())), item.line


def _is_an_order(before: str) -> bool:
    """Return True if, after this start of a line, a command is one to run: not a mere word, and not forbidden."""
    is_command = before.count("`") % 2 == 1 or not before.strip(" \t$>") or before.rstrip().endswith("&&")
    return is_command and not before.rstrip("` ").lower().endswith(("not", "not run", "never", "never run"))


@lru_cache(1024)  # a block is read for each kind of step, and again in each version of its plan
def _commands_of(code: str) -> tuple[Command, ...]:
    return tuple(commands(code))

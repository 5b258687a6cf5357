"""The shell commands that a task spells out, in blocks and in prose. They are read as text and never run."""

import re
from collections.abc import Iterator
from functools import lru_cache

from onplan.base.text import regex
from onplan.syntax.markdown import Section
from onplan.syntax.shell import Command, commands

_SHELLS = (
    *("bash", "sh", "shell", "zsh", "fish", "console", "powershell", "pwsh", "ps1", "cmd", "bat", "text", "txt"),
    *("git", "shell-session"),
)
_SETS_UP_A_FIXTURE = regex(r"(?m)^#!|\bgit (?:-C \S+ )?init\b|^\w[\w-]{0,60} ?\(\) ?\{")


def shell_steps(section: Section, program: str, start: re.Pattern[str], *words: str) -> Iterator[tuple[Command, int]]:
    """A program's commands in shell blocks and in prose, in the order of their lines."""
    document = section.document
    found: list[tuple[Command, int]] = []
    for fence in (fence for fence in section.fences if fence.language in _SHELLS or not fence.language):
        code = document.code(fence)
        if program in code and any(word in code for word in words) and not _SETS_UP_A_FIXTURE.search(code):
            line, counted_to = fence.first + 2, 0
            for command in _commands_of(code):
                line, counted_to = line + code.count("\n", counted_to, command.offset), command.offset
                found.append((command, line))
    for index in section.mentions(*words):
        first = document.lines[index][:4000]
        for mention in list(start.finditer(first))[:8] if program + " " in first else ():
            before = first[: mention.start()]
            is_command = before.count("`") % 2 or not before.strip(" \t$>") or before.rstrip().endswith("&&")
            if is_command and not before.rstrip("` ").lower().endswith(("not", "not run", "never", "never run")):
                text = "\n".join([first, *document.lines[index + 1 : min(index + 30, section.end)]])[:8000]
                if before.count("`") % 2 and text.count("`", mention.start(), len(first)) == 0:
                    text = first + " " + text[len(first) :].lstrip()  # the code span wraps onto the next line
                found.append((next(commands(text, mention.start())), index + 1))
    return (pair for pair in sorted(found, key=lambda pair: pair[1]) if program in pair[0].words[:3])


@lru_cache(1024)  # a block is read for each kind of step, and again in each version of its plan
def _commands_of(code: str) -> tuple[Command, ...]:
    return tuple(commands(code))

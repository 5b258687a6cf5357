"""The `git add` and `git commit` steps that a task spells out. They are read as text and never run."""

import re
from collections.abc import Iterator
from functools import lru_cache

from onplan.base.paths import is_single_path
from onplan.base.text import canonical, regex
from onplan.plan.file_list.path_words import clean
from onplan.plan.model import Listed
from onplan.plan.parts.fields import quoted_text
from onplan.syntax.git_argv import GitCall
from onplan.syntax.markdown import Section
from onplan.syntax.shell import Command, commands

_SHELLS = frozenset(
    [
        "bash",
        "sh",
        "shell",
        "zsh",
        "fish",
        "console",
        "powershell",
        "pwsh",
        "ps1",
        "cmd",
        "bat",
        "text",
        "txt",
        "git",
        "shell-session",
    ]
)
_GIT = regex(r"(?:^|(?<=[`\s]))git (?:-[Cc] \S+ )?(?:add|commit|rm|mv)\b")
_SETS_UP_A_FIXTURE = regex(r"(?m)^#!|\bgit (?:-C \S+ )?init\b|^\w[\w-]{0,60} ?\(\) ?\{")
_COMMIT_IN_PROSE = regex(
    r"(?i)(?:\bcommit|提交)(?: (?:message|subject|it|with|as|this))*(?:信息|訊息)?"
    r"[*_]{0,2} ?[:：.]?[*_]{0,2}\s*(?=[`\"“]|$|\w+[(:!])"
)
_CONVENTIONAL = regex(r"[a-z][\w/-]{1,30}(?:\([^()]{1,60}\))?!?: \S")


def planned_subjects(section: Section) -> dict[str, int]:
    found: dict[str, int] = {}
    for call, command, line in _git_calls(section, "commit"):
        message = next(iter(call.values.get("message", [])), None) or command.stdin or ""
        subject = canonical(message.strip().partition("\n")[0].strip())
        if call.subcommand == "commit" and subject and not subject.startswith("$") and not call.flags.get("amend"):
            found.setdefault(subject, line)
    return found or _subjects_in_prose(section)


def staged_files(section: Section) -> list[Listed]:
    found = []
    for call, _, line in _git_calls(section, "git add", "git rm", "git mv"):
        if call.subcommand in ("add", "rm", "mv"):
            paths = filter(None, map(clean, call.operands))
            found += [Listed(path, "any", False, line) for path in paths if is_single_path(path)]
    return found


def _git_calls(section: Section, *words: str) -> Iterator[tuple[GitCall, Command, int]]:
    for command, line in shell_steps(section, "git", _GIT, *words):
        yield GitCall(command.words[command.words.index("git") :]), command, line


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


@lru_cache(1024)  # each ticked box makes a new version of a plan, with the same blocks
def _commands_of(code: str) -> tuple[Command, ...]:
    return tuple(commands(code))


def _subjects_in_prose(section: Section) -> dict[str, int]:
    """As in "Commit: `feat: add x`", or a bare fence under a line that says to commit."""
    found: dict[str, int] = {}
    document = section.document
    for index in section.mentions("commit", "提交"):
        line = document.lines[index][:4000]
        for mention in _COMMIT_IN_PROSE.finditer(line):
            value = section.sentence(index).partition(" ".join(line[: mention.end()].split()))[2].strip()
            below = next((n for n in range(index + 1, min(index + 3, section.end)) if document.raw[n].strip()), index)
            if not value and below in document.fence_at:
                value = document.first_line_as_span(document.fence_at[below])
            subject = quoted_text(value)
            is_named = any(word in mention[0].lower() for word in ("message", "subject", ":", "："))
            is_sentence = value.startswith(("`", '"', "“")) and " " in subject and not subject.startswith("git ")
            if _CONVENTIONAL.match(subject) or (is_named and is_sentence):
                found.setdefault(subject, index + 1)
    return found

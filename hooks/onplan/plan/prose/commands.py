"""The shell commands that a task spells out, in blocks and in prose, and what its `git` and `cp` commands plan.

They are read as text and never run.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from onplan.base.paths import Patterns, folder_of, has_tail, is_absolute, is_single_path, name_of
from onplan.base.text import canonical, regex, squeeze
from onplan.plan.contract import Contract, Listed
from onplan.plan.file_list.words import clean_path, has_extension
from onplan.plan.items import FencedBlock, Item, blocks_in, item_at, item_below, items_mentioning
from onplan.plan.model import Task
from onplan.plan.prose.fields import quoted_text
from onplan.syntax.fences import SHELL_LANGUAGES
from onplan.syntax.git_argv import GitCall
from onplan.syntax.markdown import Document, Section
from onplan.syntax.shell import Command, commands

_MAY_HOLD_COMMANDS = (*SHELL_LANGUAGES, "git", "text", "txt", "")  # the languages of such blocks
_SETS_UP_A_FIXTURE = regex(r"(?m)^#!|\bgit (?:-C \S+ )?init\b|^\w[\w-]{0,60} ?\(\) ?\{")
_GIT = regex(r"(?:^|(?<=[`\s]))git (?:-[Cc] \S+ )?(?:add|commit|rm|mv)\b")
_COMMIT_IN_PROSE = regex(
    r"(?i)(?:\bcommit|提交)(?: (?:message|subject|it|with|as|this))*(?:信息|訊息)?"
    r"[*_]{0,2} ?[:：.]?[*_]{0,2}\s*(?=[`\"“]|$|\w+[(:!])"
)
_CONVENTIONAL = regex(r"[a-z][\w/-]{1,30}(?:\([^()]{1,60}\))?!?: \S")

Step = tuple[Command, int]  # with its line


_CP = regex(r"(?:^|(?<=[`\s]))cp ")
_MOST_STEPS = 500


def planned_subjects(section: Section) -> dict[str, int]:
    """Return the subject of each `git commit` step, with its line. With none, return those that the prose gives."""
    found: dict[str, int] = {}
    for call, command, line in _git_calls(section, "commit"):
        message = call.values.get("message", [""])[0] or command.stdin or ""
        subject = canonical(message.strip().partition("\n")[0].strip())
        if call.subcommand == "commit" and subject and not subject.startswith("$") and not call.flags.get("amend"):
            found.setdefault(subject, line)
    return found or _subjects_in_prose(section)


def may_plan_commits(document: Document) -> bool:
    """Return False for most documents in which `planned_subjects` finds none. It is a quick first cut."""
    return "commit" in document.text or bool(document.whole.mentions("commit", "提交"))


def staged_files(section: Section) -> list[Listed]:
    """Return the single files that the `git add`, `git rm` and `git mv` steps name."""
    found = []
    for call, _, line in _git_calls(section, "git add", "git rm", "git mv"):
        if call.subcommand in ("add", "rm", "mv"):
            paths = filter(None, map(clean_path, call.operands))
            found += [Listed(path, "any", False, line) for path in paths if is_single_path(path)]
    return found


def _git_calls(section: Section, *words: str) -> Iterator[tuple[GitCall, Command, int]]:
    """Yield the git commands in the blocks and lines that hold one of the words, each with its line."""
    for command, line in _shell_steps(section, "git", _GIT, *words):
        yield GitCall(command.words[command.words.index("git") :]), command, line


def _subjects_in_prose(section: Section) -> dict[str, int]:
    """Return the subjects given as in "Commit: `feat: add x`", or in a block below a line that says to commit."""
    found: dict[str, int] = {}
    for item in items_mentioning(section, "commit", "提交"):
        line = section.document.lines[item.at][:4000]
        for mention in _COMMIT_IN_PROSE.finditer(line):
            value = _value_after(item, line[: mention.end()])
            subject = quoted_text(value)
            is_named = any(word in mention[0].lower() for word in ("message", "subject", ":", "："))
            is_sentence = value.startswith(("`", '"', "“")) and " " in subject and not subject.startswith("git ")
            if _CONVENTIONAL.match(subject) or (is_named and is_sentence):
                found.setdefault(subject, item.line)
    return found


def _value_after(item: Item, start: str) -> str:
    """Return the rest of the item's sentence after its start. With none, return the first line of a block below it."""
    if rest := item.sentence.partition(squeeze(start))[2].strip():
        return rest
    below = item_below(item.section, item.at, within=2)
    return below.as_value if isinstance(below, FencedBlock) else ""


def _shell_steps(section: Section, program: str, start: re.Pattern[str], *words: str) -> list[Step]:
    """Return a program's commands in shell blocks and in prose, in the order of their lines.

    Only blocks and lines that hold one of the words are read. In prose, a command begins where `start` matches.
    """
    steps: list[Step] = []
    for block in blocks_in(section, _MAY_HOLD_COMMANDS):
        code = block.code
        if program in code and any(word in code for word in words) and not _SETS_UP_A_FIXTURE.search(code):
            steps += _steps_in_code(code, block.at + 2)
    for index in section.mentions(*words):
        if program + " " in section.document.lines[index]:
            steps += _steps_in_prose(item_at(section, index), start)
    steps = [(command, line) for command, line in steps if program in command.words[:3]]
    return sorted(steps, key=lambda step: step[1])


def _steps_in_code(code: str, first_line: int) -> Iterator[Step]:
    line = first_line
    counted_to = 0
    for command in _commands_of(code):
        line += code.count("\n", counted_to, command.offset)
        counted_to = command.offset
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


class _Copy(NamedTuple):
    """One source of a `cp` step, and the step's target."""

    source: str
    target: str
    line: int


def read_copies(task: Task, contract: Contract) -> None:
    """Mark the listed files that a `cp` step hands over. If its copy is not listed, allow it."""
    edited = {edit.path for edit in contract.edits}
    for copy in _copies_from_plans(task):
        if copied := _listed_copies(copy, contract):
            for position, given in copied.items():
                listed = contract.files[position]
                if not listed.given and listed.path not in edited and not _is_changed_later(task, copy, listed.path):
                    contract.files[position] = listed._replace(given=given, is_given_if_there=given != copy.source)
            if all(contract.files[position].given for position in copied):
                contract.use(copy.line, f"{copy.source} {copy.target}", "given-files")
        elif contract.files and not contract.is_closed:
            _allow_copy(task, contract, copy)


def _copies_from_plans(task: Task) -> Iterator[_Copy]:
    """Yield the copies whose source lies among the plans. Any other source is a template, which binds nothing."""
    home = folder_of(task.plan).removeprefix(task.project)
    if home.count("/") > 2:  # a milestone may use another one's files
        home = folder_of(home)
    if not home:
        return
    for command, line in _shell_steps(task.section, "cp", _CP, "cp ")[:_MOST_STEPS]:
        arguments = command.words[command.words.index("cp") + 1 :]
        paths = [word.removeprefix("./") for word in arguments if not word.startswith("-")]
        for source in paths[:-1]:
            if source.removeprefix(task.project).startswith(home) and "$" not in source + paths[-1]:
                yield _Copy(source, paths[-1], line)


def _listed_copies(copy: _Copy, contract: Contract) -> dict[int, str]:
    """Return the file that the step copies to each listed file, by that one's position in the list."""
    # A quick first cut: a copy of one file keeps its name, unless the target is a file.
    name = name_of(copy.source).strip(".") if is_single_path(copy.source) else ""
    copied = {}
    for position, listed in enumerate(contract.files):
        if name in listed.path or listed.path == copy.target:
            given = _source_of(listed.path, copy.source, copy.target)
            if given:
                copied[position] = given
    return copied


def _is_changed_later(task: Task, copy: _Copy, path: str) -> bool:
    """Return True if a later step changes the file. The copy is then only a template."""
    return any(step.line > copy.line and has_tail(path, step.path) for step in task.step_files)


def _allow_copy(task: Task, contract: Contract, copy: _Copy) -> None:
    """Allow the copy of a single file, and hold it to its source, unless a later step names that very path."""
    path = copy.target if has_extension(copy.target) else _as_folder(copy.target) + name_of(copy.source)
    is_one_file = has_extension(copy.source) and is_single_path(copy.source) and not is_absolute(path)
    if is_one_file and not any(step.line > copy.line and step.path == path for step in task.step_files):
        contract.files.append(Listed(path, "any", False, copy.line, given=copy.source))
        contract.use(copy.line, f"{copy.source} {copy.target}", "given-files")


def _as_folder(target: str) -> str:
    """Return the target as a prefix for the paths in it, which is empty for the root."""
    return "" if target in (".", "") else target.rstrip("/") + "/"


def _source_of(path: str, source: str, target: str) -> str | None:
    """Return the file that `cp SOURCE TARGET` copies to the path, or None if it does not write that path."""
    if not is_single_path(path):
        return None
    if path == target:
        return source if is_single_path(source) else None
    if not path.startswith(_as_folder(target)):
        return None
    rest = path.removeprefix(_as_folder(target))
    source = source.rstrip("/")
    is_copied = name_of(source) == "." or rest.partition("/")[0] in Patterns([name_of(source)])
    return folder_of(source) + rest if is_copied else None

"""The `git add` and `git commit` steps that a task spells out. They are read as text and never run."""

from collections.abc import Iterator

from onplan.base.paths import is_single_path
from onplan.base.text import canonical, regex, squeeze
from onplan.plan.contract import Listed
from onplan.plan.file_list.path_words import clean
from onplan.plan.items import FencedBlock, Item, item_below, items_mentioning
from onplan.plan.parts.fields import quoted_text
from onplan.plan.parts.shell_steps import shell_steps
from onplan.syntax.git_argv import GitCall
from onplan.syntax.markdown import Section
from onplan.syntax.shell import Command

_GIT = regex(r"(?:^|(?<=[`\s]))git (?:-[Cc] \S+ )?(?:add|commit|rm|mv)\b")
_COMMIT_IN_PROSE = regex(
    r"(?i)(?:\bcommit|提交)(?: (?:message|subject|it|with|as|this))*(?:信息|訊息)?"
    r"[*_]{0,2} ?[:：.]?[*_]{0,2}\s*(?=[`\"“]|$|\w+[(:!])"
)
_CONVENTIONAL = regex(r"[a-z][\w/-]{1,30}(?:\([^()]{1,60}\))?!?: \S")


def planned_subjects(section: Section) -> dict[str, int]:
    """Return the subject of each `git commit` step, with its line. With none, return those that the prose gives."""
    found: dict[str, int] = {}
    for call, command, line in _git_calls(section, "commit"):
        message = next(iter(call.values.get("message", [])), None) or command.stdin or ""
        subject = canonical(message.strip().partition("\n")[0].strip())
        if call.subcommand == "commit" and subject and not subject.startswith("$") and not call.flags.get("amend"):
            found.setdefault(subject, line)
    return found or _subjects_in_prose(section)


def staged_files(section: Section) -> list[Listed]:
    """Return the single files that the `git add`, `git rm` and `git mv` steps name."""
    found = []
    for call, _, line in _git_calls(section, "git add", "git rm", "git mv"):
        if call.subcommand in ("add", "rm", "mv"):
            paths = filter(None, map(clean, call.operands))
            found += [Listed(path, "any", False, line) for path in paths if is_single_path(path)]
    return found


def _git_calls(section: Section, *words: str) -> Iterator[tuple[GitCall, Command, int]]:
    """Yield the git commands in the blocks and lines that hold one of the words, each with its line."""
    for command, line in shell_steps(section, "git", _GIT, *words):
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

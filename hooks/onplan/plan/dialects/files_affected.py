"""A plan with a `Files Affected` or `Files Scope` section, which a commit names by `[Plan #12]` or `t123:`."""

from onplan.base.paths import name_of
from onplan.base.text import regex
from onplan.plan.blocks import has_block_subject
from onplan.plan.contract import Contract
from onplan.plan.model import Dialect, Task
from onplan.plan.prose.fields import find_fields
from onplan.syntax.markdown import Document

_PLAN_IN_SUBJECT = regex(r"(?i)\[plan ?#?(\d{1,9})\]")
_BRIEF = r"(t\d{1,9}(?:\.\d{1,4}){0,4}|GH[#-]\d{1,9})"
_BRIEF_IN_SUBJECT = regex(rf"{_BRIEF}:")
_BRIEF_IN_NAME = regex(rf"{_BRIEF}(?![\da-z])")
_NUMBER_IN_NAME = regex(r"(?i)(?:plan[-_ ]?#?)?(\d{1,6})(?!-\d\d-\d\d)[-_.: ]")


def named_in(subject: str) -> list[str]:
    """Return the names of the tasks that a subject cites, as `t123:` or `[Plan #12]`."""
    brief = _BRIEF_IN_SUBJECT.match(subject) if subject.startswith(("t", "GH")) else None
    if brief:
        return [_brief_name(brief[1])]
    return [f"plan {int(number)}" for number in _PLAN_IN_SUBJECT.findall(subject)] if "[" in subject else []


def _brief_name(brief: str) -> str:
    return "brief " + brief.replace("-", "#")


def find(document: Document) -> list[Task]:
    """Return the plan's one task, unless a stated subject makes it one of the main dialect."""
    if "commit subject" in find_fields(document.whole) or has_block_subject(document.whole):
        return []
    from onplan.plan.file_list.titles import find_affected_lists

    if not find_affected_lists(document.whole):
        return []
    title, line = document.title
    names, aliases = _names_and_aliases(name_of(document.path), title)
    return [Task(DIALECT, document.whole, title, line, names=names, aliases=aliases)]


def _names_and_aliases(file_name: str, title: str) -> tuple[list[str], list[str]]:
    """Return the task's names and aliases, from the id that starts its file's name or else its title."""
    for text in (file_name, title):
        if brief := _BRIEF_IN_NAME.match(text):
            return [_brief_name(brief[1])], [brief[1]]
        if number := _NUMBER_IN_NAME.match(text):
            return [f"plan {int(number[1])}"], [str(int(number[1]))]
    return [], []


def _how_to_name(task: Task) -> str:
    if not task.aliases:
        return f"the trailer `Plan-Task: {task.id}`"
    alias = task.aliases[0]
    return f"`[Plan #{alias}]` in the subject" if alias.isdigit() else f"`{alias}:` at the start of the subject"


def read_contract(task: Task, contract: Contract) -> None:
    from onplan.plan.block_keys import read_blocks
    from onplan.plan.file_list.lists import read_lists
    from onplan.plan.file_list.titles import find_affected_lists

    read_lists(contract, find_affected_lists(task.section))
    read_blocks(task, contract)


DIALECT = Dialect(
    "files-affected", read_contract, find=find, named_in=named_in, how_to_name=_how_to_name, is_open_ended=True
)

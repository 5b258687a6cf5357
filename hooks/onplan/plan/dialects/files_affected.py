"""A plan with a `Files Affected` or `Files Scope` section, which a commit names by `[Plan #12]` or `t123:`."""

from onplan.base.paths import name_of
from onplan.base.text import regex
from onplan.plan.file_list.starts import find_lists
from onplan.plan.model import Contract, Dialect, Task
from onplan.plan.parts.fields import find_fields
from onplan.syntax.markdown import Document

_TITLE = regex(r"(?i)(?:\d{1,2}\. )?files? (?:affected|scope|in scope)(?: ?\([^()]{0,80}\))?")
_PLAN_IN_SUBJECT = regex(r"(?i)\[plan ?#?(\d{1,9})\]")
_BRIEF = r"(t\d{1,9}(?:\.\d{1,4}){0,4}|GH[#-]\d{1,9})"
_BRIEF_IN_SUBJECT = regex(rf"{_BRIEF}:")
_BRIEF_IN_NAME = regex(rf"{_BRIEF}(?![\da-z])")
_NUMBER_IN_NAME = regex(r"(?i)(?:plan[-_ ]?#?)?(\d{1,6})(?!-\d\d-\d\d)[-_.: ]")


def named_in(subject: str) -> list[str]:
    if brief := _BRIEF_IN_SUBJECT.match(subject) if subject.startswith(("t", "GH")) else None:
        return [_brief_name(brief[1])]
    return [f"plan {int(number)}" for number in _PLAN_IN_SUBJECT.findall(subject)] if "[" in subject else []


def _brief_name(brief: str) -> str:
    return "brief " + brief.replace("-", "#")


def read(document: Document) -> list[Task]:
    is_main = "commit subject" in find_fields(document.whole)
    if is_main or not (lists := find_lists(document.whole, _TITLE, "affected", "scope")):
        return []

    def read_contract(task: Task, contract: Contract) -> None:
        from onplan.plan.file_list.lists import read_lists

        read_lists(task.section, contract, lists)

    task = Task(DIALECT, document.whole, *document.title, read_contract)
    for text in (name_of(document.path), task.title):
        if brief := _BRIEF_IN_NAME.match(text):
            task.names, task.aliases = [_brief_name(brief[1])], [brief[1]]
            break
        if number := _NUMBER_IN_NAME.match(text):
            task.names, task.aliases = [f"plan {int(number[1])}"], [str(int(number[1]))]
            break
    return [task]


def _how_to_name(task: Task) -> str:
    if not task.aliases:
        return f"the trailer `Plan-Task: {task.id}`"
    alias = task.aliases[0]
    return f"`[Plan #{alias}]` in the subject" if alias.isdigit() else f"`{alias}:` at the start of the subject"


DIALECT = Dialect("files-affected", read=read, named_in=named_in, how_to_name=_how_to_name, open_ended=True)

"""Any other plan that lists files: one task of any number of commits, which binds only the commits that name it."""

from onplan.base.errors import InputError
from onplan.base.paths import is_in_folder, name_of
from onplan.base.text import regex
from onplan.plan.model import Contract, Dialect, Task, fault_from
from onplan.syntax.markdown import Document

_TICKET = r"([a-z]{2,10})-(\d{1,6}(?:\.\d{1,3}){0,2})"
_TICKET_IN_SUBJECT = regex(rf"(?i)(?<![\w-]){_TICKET}(?![\w-]|\.\d)")
_TICKET_IN_NAME = regex(rf"{_TICKET}(?![\da-z]|-\d\d-\d\d)[-_ ]*")
_DATE = regex(r"(?:\d{4}-\d\d-\d\d|\d{8}|\d{6}(?=[-_]))[-_ ]*")
_ISSUE_IN_NAME = regex(r"(?:(?:issue|gh)[-_]?(\d{1,6})|([1-9]\d{2,4}))(?![\da-z]|-\d\d)")
_ISSUE_IN_SUBJECT = regex(r"(?<![\w#])#(\d{1,6})\b")
_STORY_IN_NAME = regex(r"(?:story-)?(\d{1,3})[-.](\d{1,3})[-.][a-z]")
_STORY_IN_SUBJECT = regex(r"(?i)\bstory[ -](\d{1,3})[.-](\d{1,3})\b")
# Words that stand before a number, as a tracker's key does.
_NOT_A_KEY = regex(r"utf|sha|iso|aes|rfc|http|tls|gpt|es|phase|step|part|stage|plan|day|week|wave|round|tier")


def named_in(subject: str) -> list[str]:
    names = [f"issue {int(number)}" for number in _ISSUE_IN_SUBJECT.findall(subject)] if "#" in subject else []
    if any(map(str.isdigit, subject)):
        names += (_ticket(key, number) for key, number in _TICKET_IN_SUBJECT.findall(subject))
        names += (f"story {int(epic)}.{int(story)}" for epic, story in _STORY_IN_SUBJECT.findall(subject))
    return names


def _ticket(key: str, number: str) -> str:
    return f"ticket {key.upper()}-{number.lstrip('0')}"


def read(document: Document) -> list[Task]:
    from onplan.plan.file_list.anywhere import FilesAnywhere
    from onplan.plan.parts.step_files import step_files

    if not (files := FilesAnywhere(document)):
        return []
    found, failure = Contract(), None
    try:
        files.add_to(found)
    except InputError as error:
        failure = fault_from(error)
    if not found.files and not failure:
        return []
    is_record = "dev agent record" in document.lowered  # a BMAD story's list is filled in during the work
    is_hint = files.is_hint or is_record or is_in_folder(document.path, "prps")

    def read_contract(task: Task, contract: Contract) -> None:
        contract.list_line, contract.is_closed = found.list_line, found.is_closed
        contract.files = [listed._replace(action="any") for listed in found.files] if is_hint else found.files
        contract.forbidden, contract.unread = found.forbidden, found.unread
        known = {name_of(listed.path) for listed in (*found.files, *found.forbidden)}
        for listed in () if found.is_closed else step_files(task):  # with no fixed form, its steps are a list too
            if name_of(listed.path) not in known and not files.is_for_reading(listed.line - 1):
                contract.files.append(listed._replace(written=None))
                known.add(name_of(listed.path))

    task = Task(_HINT if is_hint else DIALECT, document.whole, *document.title, read_contract)
    task.failure = failure
    task.names = _names_in(name_of(document.path).lower(), is_record)
    task.aliases = [name.partition(" ")[2] for name in task.names if name.startswith("ticket")]
    return [task]


def _names_in(file_name: str, is_story: bool) -> list[str]:
    """The ids that a file's name starts with, after any date. A number below 100 is only a place in a series."""
    if is_story and (story := _STORY_IN_NAME.match(file_name)):
        return [f"story {int(story[1])}.{int(story[2])}"]
    rest = file_name[date.end() :] if (date := _DATE.match(file_name)) else file_name
    names = [f"issue {int(issue[1] or issue[2])}"] if (issue := _ISSUE_IN_NAME.match(rest)) else []
    while (ticket := _TICKET_IN_NAME.match(rest)) and not _NOT_A_KEY.fullmatch(ticket[1]):
        names.append(_ticket(ticket[1], ticket[2]))
        rest = rest[ticket.end() :]
    return names


def _how_to_name(task: Task) -> str:
    kind, _, name = next(iter(task.names), "").partition(" ")
    spelled = {"issue": "#", "story": "Story "}.get(kind, "") + name
    return (f"`{spelled}` in the subject, or " if name else "") + f"the trailer `Plan-Task: {task.id}`"


DIALECT = Dialect(
    "plain",
    read=read,
    named_in=named_in,
    how_to_name=_how_to_name,
    governs=False,
    open_ended=True,
)
_HINT = DIALECT._replace(is_hint=True)

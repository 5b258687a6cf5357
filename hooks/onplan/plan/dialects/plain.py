"""Any other plan that lists files: one task of any number of commits, which binds only the commits that name it.

Its files are those that it lists anywhere, and those that its steps change.
"""

from functools import partial

from onplan.base.errors import InputError
from onplan.base.paths import Patterns, is_in_folder, name_of, project_of
from onplan.base.text import regex
from onplan.plan.blocks import has_block_subject
from onplan.plan.contract import Contract, fault_from
from onplan.plan.items import item_at
from onplan.plan.model import Dialect, Task
from onplan.syntax.markdown import Document

_KEY = r"[a-z]{2,10}"
_NUMBER = r"\d{1,6}(?:\.\d{1,3}){0,7}"
_KEY_WITH_WORDS = rf"{_KEY}(?:-{_KEY}){{0,2}}"  # as in Backlog.md's `task-epic-4.12`
_END_IN_NAME = r"(?![\da-z]|-\d\d-\d\d)[-_ ]*"
_TICKET_IN_SUBJECT = regex(rf"(?i)(?<![\w-])({_KEY_WITH_WORDS})-({_NUMBER})(?![\w-]|\.\d)")
_TICKET_IN_NAME = regex(rf"({_KEY})-({_NUMBER}){_END_IN_NAME}")
_CARD_IN_NAME = regex(rf"({_KEY_WITH_WORDS})-({_NUMBER}){_END_IN_NAME}")
_BOARDS = ("backlog/", ".backlog/")
_CARD_FOLDERS = ("tasks/", "drafts/", "completed/", "archive/", "milestones/")
_CARDS = tuple(f"{board}{folder}**/*.md" for board in _BOARDS for folder in _CARD_FOLDERS)
_CARD_PATHS = Patterns(_CARDS)
_BESIDE_A_STORY = ("**/sprint-status.yaml",)  # BMAD moves the story along in that file
_DATE = regex(r"(?:\d{4}-\d\d-\d\d|\d{8}|\d{6}(?=[-_]))[-_ ]*")
_ISSUE_IN_NAME = regex(r"(?:(?:issue|gh)[-_]?(\d{1,6})|([1-9]\d{2,4}))(?![\da-z]|-\d\d)")
_ISSUE_IN_SUBJECT = regex(r"(?<![\w#])#(\d{1,6})\b")
_STORY_IN_NAME = regex(r"(?:story-)?(\d{1,3})[-.](\d{1,3})[-.][a-z]")
_STORY_IN_SUBJECT = regex(r"(?i)\bstory[ -](\d{1,3})[.-](\d{1,3})\b")
# Words that stand before a number, as a tracker's key does.
_NOT_A_KEY = regex(r"utf|sha|iso|aes|rfc|http|tls|gpt|es|phase|step|part|stage|plan|day|week|wave|round|tier")


def named_in(subject: str) -> list[str]:
    """Return the names of the issues, tickets and stories that a subject cites."""
    names = [f"issue {int(number)}" for number in _ISSUE_IN_SUBJECT.findall(subject)] if "#" in subject else []
    if any(map(str.isdigit, subject)):
        names += (_ticket(key, number) for key, number in _TICKET_IN_SUBJECT.findall(subject))
        names += (f"story {int(epic)}.{int(story)}" for epic, story in _STORY_IN_SUBJECT.findall(subject))
    return names


def _ticket(key: str, number: str) -> str:
    """Return the one spelling of a ticket's name, so that `cart-012` and `CART-12` are the same."""
    return f"ticket {key.upper()}-{number.lstrip('0')}"


def find(document: Document) -> list[Task]:
    """Return the plan's one task, if it lists any file. With a subject in a block, it is of the main dialect."""
    from onplan.plan.file_list.anywhere import FilesAnywhere

    if has_block_subject(document.whole):
        return []
    files = FilesAnywhere(document)
    if not files.has_a_list:
        return []
    # Only its files show that the document is a plan, so they are read at once.
    found = Contract()
    failure = None
    try:
        files.add_to(found)
    except InputError as error:
        failure = fault_from(error)
    if not found.files and not failure:
        return []

    is_story = "dev agent record" in document.lowered  # BMAD's, whose list is filled in during the work
    is_hint = files.is_hint or is_story or is_in_folder(document.path, "prps")
    dialect = DIALECT._replace(read_contract=partial(_read_contract, found), lists="hint" if is_hint else "complete")
    file_name = name_of(document.path).lower()
    if _is_a_card(document.path):
        dialect = dialect._replace(bookkeeping=_CARDS, is_card=True)
        names = _names_of_card(file_name)
    else:
        dialect = dialect._replace(bookkeeping=_BESIDE_A_STORY if is_story else ())
        names = _names_in(file_name, is_story)
    title, line = document.title
    return [Task(dialect, document.whole, title, line, names=names, aliases=aliases_among(names), failure=failure)]


def possible_names(path: str) -> list[str]:
    """Return every name that `find` could give the plan at the path, whatever its text is."""
    file_name = name_of(path).lower()
    if _is_a_card(path):
        return _names_of_card(file_name)
    return [*_names_in(file_name, is_story=True), *_names_in(file_name, is_story=False)]


def aliases_among(names: list[str]) -> list[str]:
    """Return those of a plan's names that also serve as its id, which are the tickets."""
    return [name.partition(" ")[2] for name in names if name.startswith("ticket")]


def _is_a_card(path: str) -> bool:
    """Return True for a task on a Backlog.md board."""
    return "backlog/" in path and path.removeprefix(project_of(path)) in _CARD_PATHS


def _names_of_card(file_name: str) -> list[str]:
    """Return a card's id. One with words, such as `task-epic-4.12`, is also cited without the first."""
    card = _CARD_IN_NAME.match(file_name)
    if not card or "-" not in card[1]:
        return _names_in(file_name, is_story=False)
    return [_ticket(key, card[2]) for key in (card[1], card[1].partition("-")[2])]


def _names_in(file_name: str, is_story: bool) -> list[str]:
    """Return the ids that a file's name starts with, after any date. A number below 100 is only a place in a series."""
    story = _STORY_IN_NAME.match(file_name) if is_story else None
    if story:
        return [f"story {int(story[1])}.{int(story[2])}"]
    date = _DATE.match(file_name)
    rest = file_name[date.end() :] if date else file_name
    issue = _ISSUE_IN_NAME.match(rest)
    names = [f"issue {int(issue[1] or issue[2])}"] if issue else []
    while ticket := _TICKET_IN_NAME.match(rest):
        if _NOT_A_KEY.fullmatch(ticket[1]):
            break
        names.append(_ticket(ticket[1], ticket[2]))
        rest = rest[ticket.end() :]
    return names


def _how_to_name(task: Task) -> str:
    trailer = f"the trailer `Plan-Task: {task.id}`"
    if not task.names:
        return trailer
    kind, _, name = task.names[0].partition(" ")
    prefix = {"issue": "#", "story": "Story "}.get(kind, "")
    return f"`{prefix}{name}` in the subject, or {trailer}"


def _read_contract(found: Contract, task: Task, contract: Contract) -> None:
    """Fill in the contract, beginning with what `find` has read of the plan's lists."""
    from onplan.plan.block_keys import read_blocks

    contract.list_line = found.list_line
    contract.is_closed = found.is_closed
    contract.open_line = found.open_line
    contract.files = [listed._replace(action="any") if task.list_is_a_hint else listed for listed in found.files]
    contract.forbidden = found.forbidden
    contract.unread = found.unread
    contract.uses = [*found.uses]
    contract.entry_lines = found.entry_lines
    contract.left_alone_lines = found.left_alone_lines
    if not found.is_closed:
        _add_step_files(task, contract)
    read_blocks(task, contract)


def _add_step_files(task: Task, contract: Contract) -> None:
    """Add the files that the steps change: in a plan of no fixed form, the steps are a list too."""
    from onplan.plan.file_list.titles import is_in_ungranted_part
    from onplan.plan.prose.step_files import step_files

    known = {name_of(listed.path) for listed in (*contract.files, *contract.forbidden)}
    for listed in step_files(task):
        if name_of(listed.path) not in known and not is_in_ungranted_part(item_at(task.section, listed.line - 1)):
            contract.files.append(listed._replace(written=None))
            known.add(name_of(listed.path))


DIALECT = Dialect(
    "plain",
    partial(_read_contract, Contract()),  # `find` gives each task the list that it has read
    named_in=named_in,
    trailers=("task:", "tasks:", "task-id:"),
    how_to_name=_how_to_name,
    governs=False,
    is_open_ended=True,
)

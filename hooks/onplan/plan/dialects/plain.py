"""Any other plan that lists files: one task of any number of commits, which binds only the commits that name it."""

from onplan.base.paths import Patterns, name_of, project_of
from onplan.base.text import regex
from onplan.plan import on_demand
from onplan.plan.blocks import has_block_subject
from onplan.plan.model import Dialect, Task, TaskHead
from onplan.syntax.markdown import Document

_KEY, _NUMBER = r"[a-z]{2,10}", r"\d{1,6}(?:\.\d{1,3}){0,7}"
_KEY_WITH_WORDS = rf"{_KEY}(?:-{_KEY}){{0,2}}"  # as in Backlog.md's `task-epic-4.12`
_END_IN_NAME = r"(?![\da-z]|-\d\d-\d\d)[-_ ]*"
_TICKET_IN_SUBJECT = regex(rf"(?i)(?<![\w-])({_KEY_WITH_WORDS})-({_NUMBER})(?![\w-]|\.\d)")
_TICKET_IN_NAME = regex(rf"({_KEY})-({_NUMBER}){_END_IN_NAME}")
_CARD_IN_NAME = regex(rf"({_KEY_WITH_WORDS})-({_NUMBER}){_END_IN_NAME}")
_BOARDS = ("backlog/", ".backlog/")
_CARD_FOLDERS = ("tasks/", "drafts/", "completed/", "archive/", "milestones/")
_CARDS = tuple(f"{board}{folder}**/*.md" for board in _BOARDS for folder in _CARD_FOLDERS)
_CARD_PATHS = Patterns(_CARDS)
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


def find(document: Document) -> list[TaskHead]:
    """Return the plan's one task, if it lists any file. With a subject in a block, it is of the main dialect."""
    if has_block_subject(document.whole) or not (files := on_demand.plain_list(document)):
        return []
    file_name = name_of(document.path).lower()
    if _is_a_card(document.path):
        dialect, names = _HINT_CARD if files.is_hint else _CARD, _names_of_card(file_name)
    elif files.is_story:
        dialect, names = _STORY, _names_in(file_name, is_story=True)
    else:
        dialect, names = _HINT if files.is_hint else DIALECT, _names_in(file_name, is_story=False)
    aliases = aliases_among(names)
    title, line = document.title
    head = TaskHead(
        dialect, document.whole, title, line, files.read_contract, names=names, aliases=aliases, failure=files.failure
    )
    return [head]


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
    if is_story and (story := _STORY_IN_NAME.match(file_name)):
        return [f"story {int(story[1])}.{int(story[2])}"]
    rest = file_name[date.end() :] if (date := _DATE.match(file_name)) else file_name
    names = [f"issue {int(issue[1] or issue[2])}"] if (issue := _ISSUE_IN_NAME.match(rest)) else []
    while (ticket := _TICKET_IN_NAME.match(rest)) and not _NOT_A_KEY.fullmatch(ticket[1]):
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


DIALECT = Dialect(
    "plain",
    find=find,
    named_in=named_in,
    trailers=("task:", "tasks:", "task-id:"),
    how_to_name=_how_to_name,
    governs=False,
    open_ended=True,
)
_HINT = DIALECT._replace(is_hint=True)
_STORY = _HINT._replace(bookkeeping=("**/sprint-status.yaml",))  # BMAD moves the story along in that file
_CARD = DIALECT._replace(bookkeeping=_CARDS, has_cards=True)
_HINT_CARD = _CARD._replace(is_hint=True)

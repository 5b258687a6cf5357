"""The keys that tasks and commits are looked up by, and the forms that a task's id may take."""

from onplan.base.paths import has_tail, name_of
from onplan.base.text import regex, squeeze
from onplan.message import Message, without_forge_marks
from onplan.plan.dialects import commit_names
from onplan.plan.model import Task

REVERTS, STOPS = "reverts", "stops"  # the keys of every commit that says it does so
_NUMBERED_NAME = regex(r"(?:task[-_]?|t)?(\d{1,4}[a-z]?)(?:[-_. ](.*))?\.(?:md|markdown)")
_UNIT_NUMBER = regex(r"#u(?=\d)")


def subject_key(subject: str) -> str:
    return "subject " + squeeze(subject)


def id_key(task_id: str) -> str:
    """The same for a full id and for every shortened form of it."""
    return "id " + name_of(_normal_id(task_id))


def _normal_id(text: str) -> str:
    name = text.strip("` ").replace("\\", "/").lower().replace(".md#", "#").removesuffix(".md")
    return _UNIT_NUMBER.sub("#", name) if "#u" in name else name


def row_key(cell: str) -> str:
    return "row " + cell


def request_key(number: str) -> str:
    return "request " + number


def names_in_message(message: Message) -> list[str]:
    """The `Task.names` that a commit may be looked up by."""
    return [name for names in commit_names(message.title, message.body) for name in names]


def keys_of_message(message: Message) -> list[str]:
    """Everything else that it may be looked up by."""
    keys = [subject_key(message.subject)]
    if message.title != message.subject or message.subject.startswith("Merge"):
        _, titles, requests = message.merged_request
        keys += [*map(subject_key, [message.title, *titles]), *map(request_key, requests)]
    if message.body:
        keys += (subject_key(s) for listed in message.listed_subjects for s in (listed, without_forge_marks(listed)))
        if "-" in message.text:
            keys += [*map(id_key, message.task_ids), *([STOPS] if message.stops else [])]
    return [*keys, REVERTS] if message.reverts else keys


def keys_of_task(task: Task) -> list[str]:
    return [
        *map(subject_key, task.subjects),
        *task.names,
        *map(id_key, [task.id, *task.aliases]),
        *([row_key(task.log_cell)] if task.dialect.governs else []),
    ]


def ends_with_id(name: str, text: str) -> bool:
    return has_tail(_normal_id(name), _normal_id(text))


def answers_to(task: Task, text: str) -> bool:
    """Whether the text is the task's id, the end of it, an alias, or the path of its plan."""
    path = task.plan + (f"#{task.number}" if "#" in text else "")
    return any(ends_with_id(name, text) for name in (task.id, path, *task.aliases))


def is_short_for(text: str, file_name: str) -> bool:
    """Whether the text is the number that a plan's name starts with, or the words after it: `3` or `tabs`."""
    found = _NUMBERED_NAME.fullmatch(file_name.lower())
    return bool(found and (text.lower().lstrip("0") == found[1].lstrip("0") or text.lower() == found[2]))

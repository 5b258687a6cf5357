"""The keys that tasks and commits are looked up by, and the forms that a task's id may take."""

from onplan.base.paths import name_of
from onplan.base.text import regex, squeeze
from onplan.plan.model import Task

_UNIT_NUMBER = regex(r"#u(?=\d)")


def subject_key(subject: str) -> str:
    return "subject " + squeeze(subject)


def id_key(task_id: str) -> str:
    """The same for a full id and for every shortened form of it."""
    return "id " + name_of(_normal_id(task_id))


def _normal_id(text: str) -> str:
    name = text.strip("` ").replace("\\", "/").lower().replace(".md#", "#").removesuffix(".md")
    return _UNIT_NUMBER.sub("#", name) if "#u" in name else name


def keys_of_task(task: Task) -> list[str]:
    return [*map(subject_key, task.subjects), *task.names, *map(id_key, [task.id, *task.aliases])]


def answers_to(task: Task, text: str) -> bool:
    """Whether the text is the task's id, the end of it, an alias, or the path of its plan."""
    wanted = _normal_id(text)
    path = task.plan + (f"#{task.number}" if "#" in text else "")
    return any(("/" + _normal_id(name)).endswith("/" + wanted) for name in (task.id, path, *task.aliases))

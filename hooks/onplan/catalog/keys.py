"""The keys that a task is looked up by, and the forms that its id may take."""

from onplan.base.paths import has_tail, name_of
from onplan.base.text import regex, squeeze
from onplan.plan.model import Task

_NUMBERED_NAME = regex(r"(?:task[-_]?|t)?(\d{1,4}[a-z]?)(?:[-_. ](.*))?\.(?:md|markdown)")
_UNIT_NUMBER = regex(r"#u(?=\d)")


def subject_key(subject: str) -> str:
    return "subject " + squeeze(subject)


def id_key(task_id: str) -> str:
    """Return the key of an id, which is the same for every shortened form of it."""
    return "id " + last_part_of_id(task_id)


def last_part_of_id(task_id: str) -> str:
    """Return an id without its folders, in the one spelling that ids are compared by."""
    return name_of(_normal_id(task_id))


def row_key(cell: str) -> str:
    """Return the key of the task whose log row has that Task cell."""
    return "row " + cell


def summary_key(path: str) -> str:
    """Return the key of the task whose summary would be at that path."""
    return "summary " + path


def spec_key(spec: str) -> str:
    """Return the key of the lists of boxes that have that name: a live one, and any that are archived."""
    return "spec " + spec


def keys_of_task(task: Task) -> list[str]:
    """Return every key that finds the task: its subjects, its dialect's names for it, its ids, log cell and summary."""
    keys = [*map(subject_key, task.subjects), *task.names, *map(id_key, [task.id, *task.aliases])]
    if task.governs:
        keys.append(row_key(task.log_cell))
    return keys + [summary_key(path) for path in task.summaries]


def is_a_name(key: str) -> bool:
    """Return True for one of `Task.names`, among the keys of a task."""
    return not key.startswith(("subject ", "id ", "row ", "summary "))


def possible_keys(path: str, task_id: str) -> list[str]:
    """Return every key that the task of a plain plan could have. They all come from the plan's path."""
    from onplan.plan.dialects import plain  # it is needed only for a plan that the cache lacks

    names = plain.possible_names(path)
    return list(dict.fromkeys([*names, *map(id_key, [task_id, *plain.aliases_among(names)])]))


def ends_with_id(full_id: str, text: str) -> bool:
    """Return True if the text is the id, or the id less its leading folders."""
    return has_tail(_normal_id(full_id), _normal_id(text))


def answers_to(task: Task, text: str) -> bool:
    """Return True if the text is the task's id, the end of it, an alias, or the path of its plan."""
    path = task.plan + (f"#{task.number}" if "#" in text else "")
    return any(ends_with_id(name, text) for name in (task.id, path, *task.aliases))


def is_short_for(text: str, file_name: str) -> bool:
    """Return True if the text is the number that a plan's name starts with, or the words after it: `3` or `tabs`."""
    found = _NUMBERED_NAME.fullmatch(file_name.lower())
    return bool(found and (text.lower().lstrip("0") == found[1].lstrip("0") or text.lower() == found[2]))


def _normal_id(text: str) -> str:
    """Return an id in one spelling: in lower case, without back quotes or `.md`, and with `#3` for `#U3`."""
    name = text.strip("` ").replace("\\", "/").lower().replace(".md#", "#").removesuffix(".md")
    return _UNIT_NUMBER.sub("#", name) if "#u" in name else name

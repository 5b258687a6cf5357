"""OpenSpec: each box in `openspec/changes/NAME/tasks.md` is a task, also once that is in `archive/DATE-NAME/`."""

from onplan.base.text import regex
from onplan.plan.dialects import task_list
from onplan.plan.model import Task
from onplan.syntax.markdown import Document

_TASKS = regex(r"((?:[^/]+/)*?)openspec/changes/(archive/)?((?:\d{4}-\d\d-\d\d-)?([^/]+))/tasks\.md")
_ITS_OWN = regex(r"((?:[^/]+/)*?openspec/)(?:(?:changes|specs|schemas)/.+|(?:AGENTS|project)\.md|config\.ya?ml)")


def specs_folder(path: str) -> str | None:
    found = _ITS_OWN.fullmatch(path) if "openspec/" in path else None
    return found[1] if found else None


def find(document: Document) -> list[Task]:
    """A change's name has no date, whether archiving put that before it or its author did."""
    found = _TASKS.fullmatch(document.path) if "openspec/" in document.path else None
    if not found:
        return []
    project, is_archived, _, name = found.groups()
    live_path = f"{project}openspec/changes/{name}/tasks.md" if is_archived else document.path
    return task_list.tasks_of_spec(DIALECT, document, project, name, live_path)


DIALECT = task_list.dialect_of_specs("openspec", find, specs_folder)._replace(
    bookkeeping=("openspec/",),
    requirements=("proposal.md", "specs/"),
    living_specs=("openspec/specs/",),
)

"""Kiro: each box in `.kiro/specs/NAME/tasks.md` is a task, and one written `[ ]*` is optional."""

from onplan.base.text import regex
from onplan.plan.boxes import FILE_NAME
from onplan.plan.dialects import task_list
from onplan.plan.model import Task
from onplan.syntax.markdown import Document

_IN_A_SPEC = regex(r"((?:[^/]+/)*?)\.kiro/specs/(.+)/([^/]+)")


def specs_folder(path: str) -> str | None:
    found = _IN_A_SPEC.fullmatch(path) if ".kiro/" in path else None
    return f"{found[1]}.kiro/specs/" if found else None


def find(document: Document) -> list[Task]:
    found = _IN_A_SPEC.fullmatch(document.path) if ".kiro/" in document.path else None
    if not found or found[3] != FILE_NAME:
        return []
    return task_list.tasks_of_spec(DIALECT, document, found[1], found[2], document.path)


DIALECT = task_list.dialect_of_specs("kiro", find, specs_folder)._replace(
    bookkeeping=(".kiro/specs/",),
    requirements=("requirements.md", "bugfix.md"),
    has_optional_boxes=True,
)

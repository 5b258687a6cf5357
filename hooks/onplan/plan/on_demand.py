"""The only place in `plan/` that imports our own modules late.

Every commit finds tasks, so it loads `dialects/` and all that they import. Most commits need no more, since their
task's contract is cached. The modules that read contracts, lists, steps and plain plans would take a good part of
such a commit's time to import, so the dialects reach them only through these functions.
"""

from typing import TYPE_CHECKING

from onplan.plan.contract import Contract, Listed
from onplan.plan.model import Task
from onplan.syntax.markdown import Document, Section

if TYPE_CHECKING:
    from onplan.plan.contracts.plain import PlainList
    from onplan.plan.file_list.starts import ListStart


def read_contract(task: Task, contract: Contract) -> None:
    """Fill in the contract, with the reader in `contracts/` for the task's dialect."""
    from onplan.plan.contracts import READERS

    READERS[task.dialect.name](task, contract)


def step_files(task: Task) -> list[Listed]:
    """Return the files that the task's heading names, or that its steps say to change."""
    from onplan.plan.parts import step_files

    return step_files.step_files(task)


def subjects_in_steps(section: Section) -> dict[str, int]:
    """Return the subjects that the section's commit steps plan, each with its line."""
    from onplan.plan.parts.git_steps import planned_subjects

    return planned_subjects(section)


def plain_list(document: Document) -> "PlainList | None":
    """Return the files that a plan of no fixed form lists, or None if it lists none."""
    from onplan.plan.contracts.plain import find_plain_list

    return find_plain_list(document)


def find_file_lists(section: Section) -> "list[ListStart]":
    """Return the lists that have a standard title, such as `Files`."""
    from onplan.plan.file_list import starts

    return starts.find_file_lists(section)


def find_affected_lists(section: Section) -> "list[ListStart]":
    """Return the lists titled `Files Affected` or `Files Scope`."""
    from onplan.plan.file_list import starts

    return starts.find_affected_lists(section)


def has_change_labels(document: Document) -> bool:
    """Return True if the document has entries such as `Modify: a.py`."""
    from onplan.plan.file_list import starts

    return starts.has_change_labels(document)

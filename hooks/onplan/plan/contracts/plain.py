"""The contract of a plain plan: the files that it lists anywhere, and those that its steps change."""

from typing import NamedTuple

from onplan.base.errors import InputError
from onplan.base.paths import is_in_folder, name_of
from onplan.plan.contract import Contract, Fault, fault_from
from onplan.plan.file_list.anywhere import FilesAnywhere
from onplan.plan.file_list.titles import is_in_ungranted_part
from onplan.plan.items import item_at
from onplan.plan.model import Task
from onplan.plan.parts.keys import read_blocks
from onplan.plan.parts.step_files import step_files
from onplan.syntax.markdown import Document


class PlainList(NamedTuple):
    """The files that a plain plan lists. Only they show that the file is a plan, so they are read at once."""

    found: Contract
    failure: Fault | None
    is_hint: bool
    is_story: bool  # a BMAD story, whose list is filled in during the work

    def read_contract(self, task: Task, contract: Contract) -> None:
        found = self.found
        contract.list_line, contract.is_closed, contract.open_line = found.list_line, found.is_closed, found.open_line
        contract.files = [listed._replace(action="any") if self.is_hint else listed for listed in found.files]
        contract.forbidden, contract.unread = found.forbidden, found.unread
        contract.uses = [*found.uses]
        contract.entry_lines, contract.left_alone_lines = found.entry_lines, found.left_alone_lines
        if not found.is_closed:
            _add_step_files(task, contract)
        read_blocks(task, contract)


def find_plain_list(document: Document) -> PlainList | None:
    """Return the files that the document lists, or the failure that stopped their reading. None if it lists none."""
    files = FilesAnywhere(document)
    if not files.has_a_list:
        return None
    found, failure = Contract(), None
    try:
        files.add_to(found)
    except InputError as error:
        failure = fault_from(error)
    if not found.files and not failure:
        return None
    is_story = "dev agent record" in document.lowered
    return PlainList(found, failure, files.is_hint or is_story or is_in_folder(document.path, "prps"), is_story)


def _add_step_files(task: Task, contract: Contract) -> None:
    """Add the files that the steps change: in a plan of no fixed form, the steps are a list too."""
    known = {name_of(listed.path) for listed in (*contract.files, *contract.forbidden)}
    for listed in step_files(task):
        if name_of(listed.path) not in known and not is_in_ungranted_part(item_at(task.section, listed.line - 1)):
            contract.files.append(listed._replace(written=None))
            known.add(name_of(listed.path))

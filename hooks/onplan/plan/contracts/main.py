"""The contract of a task in the main dialect, from its text and any front matter."""

from onplan.plan.contract import Contract
from onplan.plan.file_list.anywhere import FilesAnywhere
from onplan.plan.file_list.task_lists import read_task_lists
from onplan.plan.model import Task
from onplan.plan.parts.ceilings import read_ceilings
from onplan.plan.parts.content import read_content
from onplan.plan.parts.copies import read_copies
from onplan.plan.parts.edits import read_edits
from onplan.plan.parts.fields import find_fields
from onplan.plan.parts.git_steps import staged_files
from onplan.plan.parts.keys import read_blocks, read_key
from onplan.plan.parts.numbers import read_stats
from onplan.plan.parts.terms import read_terms
from onplan.syntax.markdown import Document


def read_contract(task: Task, contract: Contract) -> None:
    """Read the task. The order matters: a key replaces a field, and each reader may use what earlier ones found."""
    fields, keys = find_fields(task.section), task.head.front_keys
    read_terms(contract, fields)
    for name, node in (keys or {}).items():
        read_key(name, node, contract)
    if contract.list_line is None:
        read_task_lists(task.section, contract)
    listed_in_prose = len(contract.files)
    read_blocks(task, contract)
    has_list_in_keys = keys is not None or len(contract.files) > listed_in_prose
    _read_steps(task, contract)
    if "commit subject" not in fields and not has_list_in_keys and not contract.is_closed:
        _allow_files_elsewhere(task.section.document, contract)


def _allow_files_elsewhere(document: Document, contract: Contract) -> None:
    """Allow the files that are listed in a plain plan's ways, for a plan that only resembles this dialect."""
    elsewhere, known = Contract(), {listed.path for listed in (*contract.files, *contract.forbidden)}
    FilesAnywhere(document).add_to(elsewhere)
    contract.files += [listed._replace(required=False) for listed in elsewhere.files if listed.path not in known]
    contract.uses += [use for use in elsewhere.uses if use.rule == "scope" and use.line not in contract.entry_lines]


def _read_steps(task: Task, contract: Contract) -> None:
    read_stats(task.section, contract)
    read_ceilings(task.section, contract)
    read_edits(task.section, contract, task.log_path)
    contract.staged = staged_files(task.section)
    read_copies(task, contract)
    read_content(task.section, contract)

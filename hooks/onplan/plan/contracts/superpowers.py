"""The contract of a superpowers task: its file list, its quoted numbers and its `git add` steps."""

from onplan.plan.contract import Contract
from onplan.plan.file_list.starts import find_file_lists
from onplan.plan.file_list.task_lists import read_task_lists
from onplan.plan.model import Task
from onplan.plan.parts.git_steps import staged_files
from onplan.plan.parts.keys import read_blocks
from onplan.plan.parts.numbers import read_stats
from onplan.syntax.markdown import Section


def read_contract(task: Task, contract: Contract) -> None:
    read_task_lists(task.section, contract)
    read_stats(task.section, contract)
    contract.staged = staged_files(task.section)
    read_blocks(task, contract)
    if contract.list_line is None:
        _read_shared_list(task.section, contract)


def _read_shared_list(section: Section, contract: Contract) -> None:
    """Read the list of the nearest part that encloses the task. Its tasks share it, so none must change every file."""
    for lead in section.document.leads_above(section.start):
        if find_file_lists(lead):
            read_task_lists(lead, contract)
            contract.files = [listed._replace(action="any", required=False) for listed in contract.files]
            contract.numbers = [number for number in contract.numbers if number.line > section.start]
            return

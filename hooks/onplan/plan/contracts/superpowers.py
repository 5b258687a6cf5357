"""The contract of a superpowers task: its file list, its quoted numbers and its `git add` steps."""

from onplan.plan.contract import Contract
from onplan.plan.file_list.task_lists import read_task_lists
from onplan.plan.model import Task
from onplan.plan.parts.git_steps import staged_files
from onplan.plan.parts.keys import read_blocks
from onplan.plan.parts.numbers import read_stats


def read_contract(task: Task, contract: Contract) -> None:
    read_task_lists(task.section, contract)
    read_stats(task.section, contract)
    contract.staged = staged_files(task.section)
    read_blocks(task, contract)

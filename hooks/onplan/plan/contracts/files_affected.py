"""The contract of a plan with a `Files Affected` or `Files Scope` section."""

from onplan.plan.contract import Contract
from onplan.plan.file_list.lists import read_lists
from onplan.plan.file_list.starts import find_affected_lists
from onplan.plan.model import Task
from onplan.plan.parts.keys import read_blocks


def read_contract(task: Task, contract: Contract) -> None:
    read_lists(contract, find_affected_lists(task.section))
    read_blocks(task, contract)

"""The contract of a spec-kit task: the paths in its sentence, which are allowed and not required."""

from onplan.base.paths import expand_braces
from onplan.plan.contract import Contract, Listed
from onplan.plan.file_list.entry import path_at
from onplan.plan.file_list.tokens import tokens
from onplan.plan.model import Task
from onplan.plan.parts.keys import read_blocks


def read_contract(task: Task, contract: Contract) -> None:
    contract.list_line, contract.says_none = task.line, True
    # Without code marks, brackets often hold the path and not a note.
    words = tokens(task.title if "`" in task.title else task.title.replace("(", " ").replace(")", " "))
    for n in range(len(words)):
        path = path_at(words, n, is_expected=False)
        if path and not path.startswith("/"):  # a leading slash is a route
            contract.use(task.line, words[n].text, "scope")
            contract.files += [Listed(name, "any", False, task.line) for name in expand_braces(path, task.line)]
    read_blocks(task, contract)

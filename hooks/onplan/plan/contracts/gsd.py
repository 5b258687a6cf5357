"""The contract of a GSD plan: keys of its front matter, `<files>` tags, and in GSD-2 its `Expected Output`."""

from onplan.base.text import regex
from onplan.plan.contract import Contract
from onplan.plan.file_list.anywhere import FilesAnywhere
from onplan.plan.file_list.lists import read_lists
from onplan.plan.file_list.starts import find_lists
from onplan.plan.file_list.tagged import add_files_tags, add_key, front_keys
from onplan.plan.model import Task
from onplan.plan.parts.gsd_ids import PLAN_ID, PLAN_NUMBER, phase_and_number
from onplan.plan.parts.keys import read_blocks

_OUTPUT = regex(r"(?i)expected outputs?")


def read_contract(task: Task, contract: Contract) -> None:
    document = task.section.document
    for key in front_keys(document, ("files_modified", "files_deleted", "depends_on")):
        if key.name == "depends_on":
            node = key.load()
            for name in (item.value for item in node.items() if isinstance(item.value, str)):
                _add_dependency(task, contract, name, node.line)
        else:
            add_key(contract, key, "delete" if key.name == "files_deleted" else "any")
    add_files_tags(contract, document.text)
    is_second_version = ".gsd/" in task.dialect.bookkeeping
    if is_second_version:
        read_lists(contract, find_lists(task.section, _OUTPUT, "expected output"))
    if contract.list_line is None:  # many quick tasks are loose Markdown
        FilesAnywhere(document).add_to(contract)
    read_blocks(task, contract)


def _add_dependency(task: Task, contract: Contract, name: str, line: int) -> None:
    """Add a plan that is named by its id or, within the task's own phase, by its number alone."""
    if found := PLAN_ID.fullmatch(name):
        contract.depends_on[f"{found[1]}-{found[2]}"] = line
    elif found_by_name := phase_and_number(name.removesuffix(".md") + ".md"):
        contract.depends_on["-".join(found_by_name)] = line
    elif PLAN_NUMBER.fullmatch(name) and (own := phase_and_number(task.plan)):
        phase, own_number = own
        number = name.lstrip("0").zfill(len(own_number))
        if number != own_number:
            contract.depends_on[f"{phase}-{number}"] = line
            contract.loosely_named.add(f"{phase}-{number}")  # its writer may have meant a phase

"""The contract of a task in the main dialect, from its text and any front matter."""

from onplan.plan.file_list.anywhere import FilesAnywhere
from onplan.plan.file_list.tagged import listed_paths
from onplan.plan.file_list.task_lists import read_task_lists
from onplan.plan.model import Action, Contract, Number, Quantity, Task
from onplan.plan.parts.ceilings import read_ceilings
from onplan.plan.parts.content import read_content
from onplan.plan.parts.copies import read_copies
from onplan.plan.parts.edits import read_edits
from onplan.plan.parts.fields import find_fields
from onplan.plan.parts.git_steps import staged_files
from onplan.plan.parts.numbers import read_stats
from onplan.plan.parts.terms import read_terms
from onplan.syntax.markdown import Document
from onplan.syntax.safe_yaml import Node

_LISTS: dict[str, Action] = {"create": "create", "modify": "modify", "delete": "delete", "optional": "any"}
_TOTALS: dict[str, Quantity] = {"files": "files", "added": "added", "removed": "removed"}


def read_contract(task: Task, contract: Contract) -> None:
    fields, keys = find_fields(task.section), task.head.front_keys
    if keys is not None:
        read_terms(contract, fields)  # first, so that a key replaces the field of the same name
        _read_keys(keys, contract)
        _read_text(task, contract)
        return
    _read_text(task, contract)
    read_terms(contract, fields)
    if "commit subject" not in fields and not contract.is_closed:
        _allow_files_elsewhere(task.section.document, contract)


def _allow_files_elsewhere(document: Document, contract: Contract) -> None:
    """Allow the files that are listed in a plain plan's ways, for a plan that only resembles this dialect."""
    elsewhere, known = Contract(), {listed.path for listed in (*contract.files, *contract.forbidden)}
    FilesAnywhere(document).add_to(elsewhere)
    contract.files += [listed._replace(required=False) for listed in elsewhere.files if listed.path not in known]


def _read_text(task: Task, contract: Contract) -> None:
    """Read the task's prose. The order matters: each reader may use what those before it have found."""
    if contract.list_line is None:
        read_task_lists(task.section, contract)
    read_stats(task.section, contract)
    read_ceilings(task.section, contract)
    read_edits(task.section, contract, task.log_path)
    contract.staged = staged_files(task.section)
    read_copies(task, contract)
    read_content(task.section, contract)


def _read_keys(keys: dict[str, Node], contract: Contract) -> None:
    """Read the keys of the front matter that bind the commit."""
    for name, node in keys.items():
        if name in _LISTS:
            contract.list_line = contract.list_line or node.line
            contract.files += listed_paths(node, name, _LISTS[name], is_required=name != "optional")
        elif name == "forbid":
            contract.forbidden += listed_paths(node, name, "any", is_required=False)
        elif name == "stat":
            for what, value in node.fields("stat", _TOTALS).items():
                contract.numbers.append(Number(None, _TOTALS[what], value.number(f"stat.{what}"), value.line))
        elif name == "max_lines" and node.value:
            contract.max_lines, contract.limit_line = node.number(name, 1), node.line
        elif name == "depends_on":
            contract.depends_on |= {item.text(name): item.line for item in node.items()}

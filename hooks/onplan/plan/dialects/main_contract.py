"""What a task of the main dialect binds its commit to. It is imported only when a contract has to be read."""

from onplan.plan.file_list.lists import read_task_lists
from onplan.plan.file_list.tagged import listed_paths
from onplan.plan.model import Action, Contract, Number, Quantity, Task
from onplan.plan.parts.ceilings import read_ceilings
from onplan.plan.parts.content import read_content
from onplan.plan.parts.copies import read_copies
from onplan.plan.parts.edits import read_edits
from onplan.plan.parts.fields import Fields
from onplan.plan.parts.git_steps import staged_files
from onplan.plan.parts.numbers import read_stats
from onplan.plan.parts.terms import read_terms
from onplan.syntax.markdown import Document
from onplan.syntax.safe_yaml import Node

_LISTS: dict[str, Action] = {"create": "create", "modify": "modify", "delete": "delete", "optional": "any"}
_TOTALS: dict[str, Quantity] = {"files": "files", "added": "added", "removed": "removed"}


def read_from_text(task: Task, contract: Contract, fields: Fields) -> None:
    _read_text(task, contract)
    read_terms(contract, fields)
    if "commit subject" not in fields and not contract.is_closed:
        _allow_files_elsewhere(task.section.document, contract)


def read_with_front_matter(task: Task, contract: Contract, fields: Fields, keys: dict[str, Node]) -> None:
    read_terms(contract, fields)
    _read_keys(keys, contract)
    _read_text(task, contract)


def _allow_files_elsewhere(document: Document, contract: Contract) -> None:
    """A plan that only resembles this dialect may list more files in a plain plan's ways."""
    from onplan.plan.file_list.anywhere import FilesAnywhere

    elsewhere, known = Contract(), {listed.path for listed in (*contract.files, *contract.forbidden)}
    FilesAnywhere(document).add_to(elsewhere)
    contract.files += [listed._replace(required=False) for listed in elsewhere.files if listed.path not in known]


def _read_text(task: Task, contract: Contract) -> None:
    if contract.list_line is None:
        read_task_lists(task.section, contract)
    read_stats(task.section, contract)
    read_ceilings(task.section, contract)
    read_edits(task.section, contract, task.log_path)
    contract.staged = staged_files(task.section)
    read_copies(task, contract)
    read_content(task.section, contract)


def _read_keys(keys: dict[str, Node], contract: Contract) -> None:
    for name, node in keys.items():
        if name in _LISTS:
            contract.list_line = contract.list_line or node.line
            contract.files += listed_paths(node, name, _LISTS[name], name != "optional")
        elif name == "forbid":
            contract.forbidden += listed_paths(node, name, "any", False)
        elif name == "stat":
            for what, value in node.fields("stat", _TOTALS).items():
                contract.numbers.append(Number(None, _TOTALS[what], value.number(f"stat.{what}"), value.line))
        elif name == "max_lines" and node.value:
            contract.max_lines, contract.limit_line = node.number(name, 1), node.line
        elif name == "depends_on":
            contract.depends_on |= {item.text(name): item.line for item in node.items()}

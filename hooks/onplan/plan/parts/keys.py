"""The keys that bind a commit, in our front matter and in `onplan` blocks."""

from collections.abc import Iterator

from onplan.base.errors import InputError
from onplan.base.text import did_you_mean
from onplan.plan.blocks import FRONT_KEYS, NAMING_KEYS, key_name, load_block
from onplan.plan.contract import Action, Contract, Fault, Number, Quantity
from onplan.plan.file_list.tagged import listed_paths
from onplan.plan.model import Task
from onplan.plan.parts.block_checks import CHECK_KEYS, read_check, read_gate, refuse_too_many
from onplan.syntax.safe_yaml import Node

_BLOCK_KEYS = (*FRONT_KEYS, "checks", "gate")
_LISTS: dict[str, Action] = {"create": "create", "modify": "modify", "delete": "delete", "optional": "any"}
_TOTALS: dict[str, Quantity] = {"files": "files", "added": "added", "removed": "removed"}
_CORRECT_IT = "Correct that line. `onplan guide` shows what a block may hold."


def read_key(name: str, node: Node, contract: Contract) -> None:
    """Read one key of those that front matter and blocks share. A list adds to any that the task already has."""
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


def read_blocks(task: Task, contract: Contract) -> None:
    """Read the task's `onplan` blocks. A slip costs only its own key or check, so that all are reported at once."""
    contract.bad_blocks += task.head.stray_blocks
    try:
        for key, node in _parts_of_blocks(task, contract):
            _read_part(key, node, contract)
            refuse_too_many(len(contract.checks) + len(contract.bad_blocks), node.line)
    except InputError as error:
        contract.bad_blocks.append(_fault(error))


def _parts_of_blocks(task: Task, contract: Contract) -> Iterator[tuple[str, Node]]:
    for fence in task.head.blocks:
        try:
            yield from _parts(load_block(task.section.document, fence), fence.first + 1)
        except InputError as error:
            contract.bad_blocks.append(_fault(error))


def _parts(root: Node, line: int) -> list[tuple[str, Node]]:
    """Return a block's keys with their values. Each check is a part of its own."""
    if isinstance(root.value, list):
        raise InputError("a list of checks needs the line `checks:` above it", root.line)
    parts: list[tuple[str, Node]] = []
    for key, node in root.mapping("the block").items():
        has_checks = key_name(key) == "checks" and isinstance(node.value, list) and node.items()
        parts += [(key, item) for item in (node.items() if has_checks else [node])]
    if not parts:
        raise InputError("the block is empty", line)
    return parts


def _read_part(key: str, node: Node, contract: Contract) -> None:
    name = key_name(key)
    try:
        _refuse_unknown_or_empty(key, node)
        if name == "checks":
            contract.checks += read_check(node)
        elif name == "gate":
            contract.gates.append(read_gate(node))
        elif name in NAMING_KEYS:  # the task's head has taken these, and passed over a wrong type
            for item in node.items() if name == "subject" else [node]:
                item.text(name)
        else:
            read_key(name, node, contract)
    except InputError as error:
        contract.bad_blocks.append(_fault(error))


def _refuse_unknown_or_empty(key: str, node: Node) -> None:
    name = key_name(key)
    if name not in _BLOCK_KEYS:
        is_misplaced = name in CHECK_KEYS
        hint = "; it belongs in an entry under `checks:`" if is_misplaced else did_you_mean(name, _BLOCK_KEYS, 0.3)
        raise InputError(f"unknown key {key!r}{hint}", node.line)
    is_empty_list = isinstance(node.value, list) and not node.items()
    if node.value is None or (is_empty_list and name in ("checks", "subject")):
        raise InputError(f"{name} has no value", node.line)


def _fault(error: InputError) -> Fault:
    return Fault(f"in the `onplan` block: {error.reason}", _CORRECT_IT, error.line)

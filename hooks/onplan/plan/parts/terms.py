"""The fields that bind a task's commit without helping to find it."""

from onplan.plan.contract import Contract, Fault
from onplan.plan.model import Stated
from onplan.plan.parts.dependencies import dependencies_in
from onplan.plan.parts.fields import NOTHING, Fields

_EXAMPLES = {
    "commit subject": "`parser: accept tabs`",
    "branch": "`m1`",
    "log row": "`M1/01-tabs`",
    "line limit": "300",
    "max lines": "300",
    "depends on": "`M1/00-setup`",
}


def read_terms(contract: Contract, fields: Fields) -> None:
    """Read the task's own line limit and the tasks it depends on, and warn of any field that cannot be read."""
    _read_line_limit(contract, fields)
    _read_dependencies(contract, fields)
    for name in ("commit subject", "branch", "log row"):
        if name in fields and not fields[name].text.strip("`* "):
            _warn(contract, name, fields[name])


def _read_line_limit(contract: Contract, fields: Fields) -> None:
    name = "line limit" if "line limit" in fields else "max lines"
    if not (field := fields.get(name)):
        return
    number = field.text.strip("`* ").partition(" ")[0].strip("`*.").replace(",", "")
    if number.isdecimal() and len(number) < 10:
        contract.max_lines, contract.limit_line = int(number), field.line
        contract.use(field.line, f"{name} {field.text.partition(' ')[0]}", "line-limit")
    else:
        _warn(contract, name, field)


def _read_dependencies(contract: Contract, fields: Fields) -> None:
    if not (field := fields.get("depends on")):
        return
    found = dependencies_in(field.text)
    contract.depends_on |= dict.fromkeys(found, field.line)
    contract.loosely_named |= {name for name, is_an_id in found.items() if not is_an_id}
    contract.use(field.line, " ".join(["depends on", *found]), "order")
    if not found:
        _warn(contract, "depends on", field)


def _warn(contract: Contract, name: str, field: Stated) -> None:
    """Warn that a field cannot be read, unless it says "none" or the like."""
    if field.text.strip("`*_ ").partition(" ")[0].strip(".,;:()").lower() not in (*NOTHING, "no", "default"):
        problem = f'the field "{name.capitalize()}: {field.text[:80]}" cannot be read, so it is not held'
        fix = f"Write it as in: {name.capitalize()}: {_EXAMPLES[name]}"
        contract.faults.append(Fault(problem, fix, field.line, "warning"))

"""The fields that bind a task's commit without helping to find it."""

from onplan.plan.model import Contract, Fault
from onplan.plan.parts.dependencies import dependencies_in
from onplan.plan.parts.fields import NOTHING, Fields


def read_terms(contract: Contract, fields: Fields) -> None:
    """The task's own line limit and the tasks it depends on. A field that says something else is reported."""

    def report(name: str, example: str) -> None:
        value, line = fields[name]
        if value.strip("`*_ ").partition(" ")[0].strip(".,;:()").lower() not in (*NOTHING, "no", "default"):
            problem = f'the field "{name.capitalize()}: {value[:80]}" cannot be read, so it is not held'
            contract.faults.append(Fault(problem, f"Write it as in: {name.capitalize()}: {example}", line, "warning"))

    for name in sorted(fields.keys() & {"line limit", "max lines"})[:1]:
        value, line = fields[name]
        number = value.strip("`* ").partition(" ")[0].strip("`*.").replace(",", "")
        if number.isdecimal() and len(number) < 10:
            contract.max_lines, contract.limit_line = int(number), line
        else:
            report(name, "300")
    if "depends on" in fields:
        value, line = fields["depends on"]
        found = dependencies_in(value)
        contract.depends_on |= dict.fromkeys(found, line)
        contract.loosely_named |= {name for name, is_an_id in found.items() if not is_an_id}
        if not found:
            report("depends on", "`M1/00-setup`")
    for name, example in (("commit subject", "`parser: accept tabs`"), ("branch", "`m1`"), ("log row", "`M1/01-tabs`")):
        if name in fields and not fields[name][0].strip("`* "):
            report(name, example)

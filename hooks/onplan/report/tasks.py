"""What was read from a plan, as `show` and `start` print it."""

from collections.abc import Iterator

from onplan.base.paths import has_tail, name_of
from onplan.base.text import printable
from onplan.catalog.consistency import task_faults
from onplan.config import Config
from onplan.plan.model import Fault, Number
from onplan.plan.parts.gate import Expectation
from onplan.plan.parts.unheld import unheld
from onplan.report.formats.text import aligned
from onplan.scope.scope import Scope

_PLACES = {"start": "starts with", "end": "ends with", "whole": "is", "within": "holds"}


def task_data(scope: Scope, config: Config) -> dict[str, object]:
    task, contract = scope.task, scope.contract
    gate = Expectation(task.section)
    file_keys = ("path", "action", "required", "line", "given", "moved_from")
    return {
        "id": task.id,
        "title": task.title,
        "plan": task.plan,
        "line": task.line,
        "dialect": task.dialect.name,
        "subjects": list(task.subjects),
        "branch": task.branch,
        "log_row": task.log_row,
        "files": [{key: getattr(listed, key) for key in file_keys} for listed in scope.files],
        "forbidden": [listed.path for listed in contract.forbidden],
        "closed": contract.is_closed,
        "numbers": [_number_data(number) for number in scope.numbers],
        "edits": [{"label": edit.label, "path": edit.path, "line": edit.line} for edit in contract.edits],
        "max_lines": contract.max_lines,
        "depends_on": list(contract.depends_on),
        "gate": {"last_line": gate.last_line, "tests": gate.tests},
        "content": [{"path": path, "line": line, "text": text} for line, path, text in _content(scope)],
        "unheld": [{"line": line, "text": text} for line, text in unheld(task)],
        "problems": [fault_data(fault) for fault in [*task_faults(task, config), *contract.unread]],
    }


def _number_data(number: Number) -> dict[str, object]:
    ceiling = {"ceiling": True} if number.is_ceiling else {}
    return {"path": number.path, "what": number.what, "value": number.value, "line": number.line, **ceiling}


def _content(scope: Scope) -> Iterator[tuple[int, str | None, str]]:
    for block in scope.contract.blocks:
        path = scope.path_of(block.path)
        yield block.line, path, f"{path} {_PLACES[block.place]} the block"
    yield from ((absence.line, None, f"`{absence.command}` prints nothing") for absence in scope.contract.absences)


def fault_data(fault: Fault) -> dict[str, object]:
    return {"message": fault.message, "help": fault.fix, "line": fault.line}


def task_text(scope: Scope, config: Config) -> str:
    task = scope.task
    rows = [(f"line {line}", what, value) for line, what, value in _facts(scope, config)]
    head = [f"Task {task.id}: {task.title}", f"Read from {task.plan}:{task.line} ({task.dialect.name} dialect)"]
    return "\n".join([*map(printable, head), *(f"  {line}" for line in aligned(rows))]) + "\n"


def _facts(scope: Scope, config: Config) -> Iterator[tuple[int | None, str, str]]:
    task, contract = scope.task, scope.contract
    yield from ((line, "subject", subject) for subject, line in task.subjects.items())
    if not task.subjects or task.dialect.open_ended:
        yield task.line, "subject", f"free; name the task with {task.dialect.how_to_name(task)}"
    if task.dialect.is_hint:
        yield contract.list_line, "list", "only a hint or a record, so a file outside it only warns"
    if task.branch:
        yield task.branch_line, "branch", task.branch
    if task.log_row:
        yield task.log_row_line, "log row", task.log_row
    for listed in scope.files:
        notes = [*([] if listed.required else ["optional"]), *([f"a copy of {listed.given}"] if listed.given else [])]
        notes += [f"moved from {listed.moved_from}"] if listed.moved_from else []
        yield listed.line, listed.action.replace("any", "change"), listed.path + "".join(f" ({note})" for note in notes)
    for listed in contract.staged:
        if "." in name_of(listed.path) and not scope.lists(listed.path) and scope.grants(listed.path):
            yield listed.line, "change", f"{listed.path} (optional, from `git add`)"
    named = {listed.path for listed in contract.staged}
    for listed in () if contract.is_closed else {listed.path: listed for listed in task.step_files}.values():
        if listed.path not in named and not any(has_tail(own.path, listed.path) for own in scope.files):
            yield listed.line, "change", f"{listed.path} (optional, from a step)"
    yield from ((listed.line, "forbid", listed.path) for listed in contract.forbidden)
    if contract.is_closed:
        yield contract.list_line, "forbid", "any other source file" if contract.admits_lock_files else "any other file"
    for number in scope.numbers:
        value = "at most " * number.is_ceiling + str(number.value)
        yield number.line, "number", f"{number.path or 'the commit'}: {number.what} {value}"
    yield from ((line, "content", text) for line, _, text in _content(scope))
    yield from (
        (edits[0].line, "edits", f"{path}: {', '.join(e.label for e in edits)}") for path, edits in scope.edits.items()
    )
    if contract.max_lines:
        yield contract.limit_line, "line limit", str(contract.max_lines)
    yield from ((line, "depends on", name) for name, line in contract.depends_on.items())
    if (gate := Expectation(task.section)).last_line:
        yield (
            gate.line,
            "gate",
            f'ends with "{gate.last_line}"' + (f", {gate.tests} tests" if gate.tests is not None else ""),
        )
    yield from ((line, "not held", text) for line, text in unheld(task))
    yield from ((fault.line, "PROBLEM", fault.message) for fault in [*task_faults(task, config), *contract.unread])

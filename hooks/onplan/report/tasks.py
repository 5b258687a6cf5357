"""What was read from a plan, as `show` and `start` print it."""

from collections.abc import Iterator

from onplan.base.paths import has_tail, name_of
from onplan.base.text import printable
from onplan.catalog.consistency import task_faults
from onplan.config import Config
from onplan.plan.model import Contract, Fault, Listed, Number, Task
from onplan.plan.parts.gate import Expectation
from onplan.plan.parts.unheld import unheld
from onplan.report.formats.text import aligned
from onplan.scope.scope import Scope

_Fact = tuple[int | None, str, str]  # the plan's line, a label, and what that line says
_PLACES = {"start": "starts with", "end": "ends with", "whole": "is", "within": "holds"}


def task_data(scope: Scope, config: Config) -> dict[str, object]:
    """Return the task as `show --format json` prints it."""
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
    """Yield the line, the path and a description of each block and search that the task is held to."""
    for block in scope.contract.blocks:
        path = scope.path_of(block.path)
        yield block.line, path, f"{path} {_PLACES[block.place]} the block"
    yield from ((absence.line, None, f"`{absence.command}` prints nothing") for absence in scope.contract.absences)


def fault_data(fault: Fault) -> dict[str, object]:
    return {"message": fault.message, "help": fault.fix, "line": fault.line}


def task_text(scope: Scope, config: Config) -> str:
    """Return the task as a heading and a table of what was read, each row with its line in the plan."""
    task = scope.task
    rows = [(f"line {line}", what, value) for line, what, value in _facts(scope, config)]
    head = [f"Task {task.id}: {task.title}", f"Read from {task.plan}:{task.line} ({task.dialect.name} dialect)"]
    return "\n".join([*map(printable, head), *(f"  {line}" for line in aligned(rows))]) + "\n"


def _facts(scope: Scope, config: Config) -> Iterator[_Fact]:
    """Yield the rows of the task's table, in the order in which they are printed."""
    task = scope.task
    yield from _commit_facts(task, config)
    yield from (_listed_fact(listed) for listed in scope.files)
    yield from _unlisted_files(scope)
    yield from _forbidden_files(scope.contract)
    yield from _content_facts(scope)
    yield from _conditions(task)
    yield from ((line, "not held", text) for line, text in unheld(task))
    yield from (
        (fault.line, "PROBLEM", fault.message) for fault in [*task_faults(task, config), *scope.contract.unread]
    )


def _commit_facts(task: Task, config: Config) -> Iterator[_Fact]:
    """Yield how a commit is tied to the task, how far its file list binds, and its branch and log row."""
    yield from ((line, "subject", subject) for subject, line in task.subjects.items())
    if not task.subjects or task.dialect.open_ended:
        yield task.line, "subject", f"free; name the task with {task.dialect.how_to_name(task)}"
    if task.dialect.is_hint and (task.dialect.governs or config.level("subject") != "error"):
        until = " until the task is ticked" if config.level("subject") == "error" else ""
        yield task.contract.list_line, "list", f"only a hint or a record, so a file outside it only warns{until}"
    if task.branch:
        yield task.branch_line, "branch", task.branch
    if task.log_row:
        yield task.log_row_line, "log row", task.log_row


def _listed_fact(listed: Listed) -> _Fact:
    text = listed.path
    if not listed.required:
        text += " (optional)"
    if listed.given:
        text += f" (a copy of {listed.given})"
    if listed.moved_from:
        text += f" (moved from {listed.moved_from})"
    return listed.line, "change" if listed.action == "any" else listed.action, text


def _unlisted_files(scope: Scope) -> Iterator[_Fact]:
    """Yield the files that are not on the list, but that a `git add` or another step allows."""
    contract = scope.contract
    for listed in contract.staged:
        if "." in name_of(listed.path) and not scope.lists(listed.path) and scope.grants(listed.path):
            yield listed.line, "change", f"{listed.path} (optional, from `git add`)"
    if contract.is_closed:
        return
    staged = {listed.path for listed in contract.staged}
    for path, listed in {listed.path: listed for listed in scope.task.step_files}.items():
        if path not in staged and not any(has_tail(own.path, path) for own in scope.files):
            yield listed.line, "change", f"{path} (optional, from a step)"


def _forbidden_files(contract: Contract) -> Iterator[_Fact]:
    yield from ((listed.line, "forbid", listed.path) for listed in contract.forbidden)
    if contract.is_closed:
        yield contract.list_line, "forbid", "any other source file" if contract.admits_lock_files else "any other file"


def _content_facts(scope: Scope) -> Iterator[_Fact]:
    """Yield what the plan says of the files' contents: numbers, blocks, searches and exact edits."""
    for number in scope.numbers:
        value = f"at most {number.value}" if number.is_ceiling else str(number.value)
        yield number.line, "number", f"{number.path or 'the commit'}: {number.what} {value}"
    yield from ((line, "content", text) for line, _, text in _content(scope))
    for path, edits in scope.edits.items():
        yield edits[0].line, "edits", f"{path}: {', '.join(edit.label for edit in edits)}"


def _conditions(task: Task) -> Iterator[_Fact]:
    """Yield the task's own line limit, the tasks that it depends on, and what it expects of the gate."""
    contract = task.contract
    if contract.max_lines:
        yield contract.limit_line, "line limit", str(contract.max_lines)
    yield from ((line, "depends on", name) for name, line in contract.depends_on.items())
    gate = Expectation(task.section)
    if gate.last_line:
        tests = f", {gate.tests} tests" if gate.tests is not None else ""
        yield gate.line, "gate", f'ends with "{gate.last_line}"{tests}'

"""What was read from a plan, as `show` and `start` print it."""

from collections.abc import Iterator
from typing import NamedTuple

from onplan.base.paths import has_tail, name_of
from onplan.base.text import counted, shown
from onplan.catalog.consistency import task_faults
from onplan.checks.evaluator import planned_length
from onplan.config import Config
from onplan.lint.unheld import account_of
from onplan.plan.accounting import Account, Unheld
from onplan.plan.contract import Check, Contract, Fault, Listed
from onplan.plan.model import Task
from onplan.plan.prose.gate import expected_gate
from onplan.report.formats.wording import steps_not_checked
from onplan.report.painter import PLAIN, Painter
from onplan.scope.scope import Scope

_Fact = tuple[int | None, str, str]  # the plan's line, a label, and what that line says
_PLACES = {"start": "starts with", "end": "ends with", "whole": "is", "within": "holds"}
_LABEL_STYLES = {
    "create": "added",
    "delete": "removed",
    "forbid": "removed",
    "not checked": "warning",
    "PROBLEM": "error",
}


class _Figure(NamedTuple):
    """A number of the diff, or a file's length that the prose gives."""

    path: str | None
    what: str
    value: int
    line: int
    is_ceiling: bool


def task_data(scope: Scope, config: Config) -> dict[str, object]:
    """Return the task as `show --format json` prints it."""
    task, contract = scope.task, scope.contract
    gate = expected_gate(task, config.gate_text)
    account = account_of(task, config)
    file_keys = ("path", "action", "required", "line", "given", "moved_from")
    return {
        "id": task.id,
        "title": task.title,
        "plan": task.plan,
        "line": task.line,
        "dialect": task.format_name,
        "subjects": list(task.subjects),
        "branch": task.branch,
        "log_row": task.log_row,
        "files": [{key: getattr(listed, key) for key in file_keys} for listed in scope.files],
        "forbidden": [listed.path for listed in contract.forbidden],
        "closed": contract.is_closed,
        "numbers": [_number_data(number) for number in _figures(scope)],
        "edits": [{"label": edit.label, "path": edit.path, "line": edit.line} for edit in contract.edits],
        "max_lines": contract.max_lines,
        "depends_on": list(contract.depends_on),
        "gate": {"last_line": gate.last_line, "tests": gate.tests, **({"floor": True} if gate.is_floor else {})},
        "content": [{"path": path, "line": line, "text": text} for line, path, text in _content(scope)],
        "checks": [_check_data(check, scope) for check in contract.checks_of("checks")],
        "restated": [item._asdict() for item in account.restated],
        "unheld": list(map(unheld_data, account.unheld)),
        "problems": [fault_data(fault) for fault in [*task_faults(task, config), *contract.unread]],
    }


def unheld_data(item: Unheld) -> dict[str, object]:
    return {"line": item.line, "end_line": item.end_line, "kind": item.kind, "text": item.text}


def fault_data(fault: Fault) -> dict[str, object]:
    return {"message": fault.message, "help": fault.fix, "line": fault.line}


def _check_data(check: Check, scope: Scope) -> dict[str, object]:
    """Return a check of an `onplan` block as `show --format json` prints it."""
    path = scope.path_of(check.paths[0])
    return {"kind": check.kind, "path": path, "line": check.line, "text": check_in_words(check, scope)}


def _figures(scope: Scope) -> list[_Figure]:
    lengths = (_Figure(path, "lines", c.most or 0, c.line, c.least != c.most) for path, c in scope.lengths)
    return [*map(_Figure._make, scope.numbers), *lengths]


def _number_data(number: _Figure) -> dict[str, object]:
    ceiling = {"ceiling": True} if number.is_ceiling else {}
    return {"path": number.path, "what": number.what, "value": number.value, "line": number.line, **ceiling}


def _content(scope: Scope) -> Iterator[tuple[int, str | None, str]]:
    """Yield the line, the path and a description of each block and search that the task is held to."""
    for check in scope.contract.checks_of("content"):
        path = None if check.kind == "search" else scope.path_of(check.paths[0])
        yield check.line, path, check_in_words(check, scope)


def task_text(scope: Scope, config: Config, with_steps: bool = False, paint: Painter = PLAIN) -> str:
    """Return the task as a heading and a table of what was read, each row with its line in the plan.

    The steps that are not checked are only counted, unless `with_steps` is given.
    """
    task = scope.task
    account = account_of(task, config)
    unheld = [item for item in account.unheld if with_steps or item.kind != "step"]
    rows = [
        ((f"line {line}", "dim"), (label, _LABEL_STYLES.get(label, "name")), value)
        for line, label, value in _facts(scope, config, account, unheld)
    ]
    lines = [
        paint.wrap(paint(f"Task {task.id}: {task.title}", "bold"), hanging=5),
        paint.wrap(paint(f"Read from {task.plan}:{task.line} ({task.format_name} format)"), 5, keep=[task.plan]),
        *paint.table(rows, margin="  ", keep=[listed.path for listed in scope.files if " " in listed.path]),
    ]
    if steps := len(account.unheld) - len(unheld):
        lines.append(paint.wrap(f"  {steps_not_checked(steps, 'onplan show --all')}"))
    if account.restated:
        lines.append(paint.wrap("  A restated item is checked only as far as its checks go, so compare the two."))
    return "\n".join(lines) + "\n"


def _facts(scope: Scope, config: Config, account: Account, unheld: list[Unheld]) -> Iterator[_Fact]:
    """Yield the rows of the task's table, in the order in which they are printed."""
    task = scope.task
    yield from _commit_facts(task, config)
    yield from (_listed_fact(listed) for listed in scope.files)
    yield from _unlisted_files(scope)
    yield from _forbidden_files(scope.contract)
    yield from _content_facts(scope)
    yield from _block_facts(scope, account)
    yield from _conditions(task, config)
    yield from ((item.line, "not checked", unheld_in_words(item)) for item in unheld)
    for fault in [*task_faults(task, config), *scope.contract.unread]:
        yield fault.line, "PROBLEM", fault.message


def unheld_in_words(item: Unheld) -> str:
    kind = "for review" if item.part == "review" else item.kind
    return f"{kind}: {item.text}"


def _block_facts(scope: Scope, account: Account) -> list[_Fact]:
    """Return the checks of the blocks, each block's below the item that it restates, so that they can be compared."""
    facts = [(item.line, "restated", item.text) for item in account.restated]
    facts += [(check.line, "check", check_in_words(check, scope)) for check in scope.contract.checks_of("checks")]
    return [*sorted(facts, key=lambda fact: fact[0])]


def _commit_facts(task: Task, config: Config) -> Iterator[_Fact]:
    """Yield how a commit is tied to the task, how far its file list binds, and its branch and log row."""
    yield from ((line, "subject", subject) for subject, line in task.subjects.items())
    if not task.subjects or task.is_open_ended:
        yield task.line, "subject", f"free; name the task with {task.how_to_name}"
    if task.box:
        yield task.line, "list", "none binds: any path below is only a hint"
    elif task.list_is_a_hint and (task.governs or config.level("subject") != "error"):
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
        others = "any other source file" if contract.admits_lock_files else "any other file"
        yield contract.closing_line or contract.list_line, "forbid", others


def _content_facts(scope: Scope) -> Iterator[_Fact]:
    """Yield what the plan says of the files' contents: numbers, blocks, searches and exact edits."""
    for number in _figures(scope):
        value = f"at most {number.value}" if number.is_ceiling else str(number.value)
        yield number.line, "number", f"{number.path or 'the commit'}: {number.what} {value}"
    yield from ((line, "content", text) for line, _, text in _content(scope))
    for path, edits in scope.edits.items():
        yield edits[0].line, "edits", f"{path}: {', '.join(edit.label for edit in edits)}"


def _conditions(task: Task, config: Config) -> Iterator[_Fact]:
    """Yield the task's own line limit, the tasks that it depends on, and what it expects of the gate."""
    contract = task.contract
    if contract.max_lines:
        yield contract.limit_line, "line limit", str(contract.max_lines)
    yield from ((line, "depends on", name) for name, line in contract.depends_on.items())
    gate = expected_gate(task, config.gate_text)
    expected = [f'ends with "{gate.last_line}"'] if gate.last_line else []
    if gate.tests is not None:
        expected.append(("at least " if gate.is_floor else "") + counted(gate.tests, "test"))
    if expected:
        yield gate.line, "gate", ", ".join(expected)


def check_in_words(check: Check, scope: Scope) -> str:
    if check.kind == "search":
        return f"`{check.texts[0]}` prints nothing"
    left_out = ", ".join(path[1:] for path in check.paths[1:])
    exception = f" (but not {left_out})" if left_out else ""
    return f"{scope.path_of(check.paths[0])}{exception} {_what_it_asks(check)}"


def _what_it_asks(check: Check) -> str:
    if check.kind in _PLACES:
        return f"{_PLACES[check.kind]} the block"
    texts = " or ".join(map(shown, check.texts))
    times = f" {'at least ' if check.most is None else ''}{counted(check.least, 'time')}"
    return {
        "contains": f"contains {texts}{'' if (check.least, check.most) == (1, None) else times}",
        "lacks": f"lacks {texts}",
        "never_adds": f"gains no line with {texts}",
        "only_adds": "only gains lines",
        "same_as": f"is the same as {''.join(check.texts)} was",
        "executable": "is executable" if check.least else "is not executable",
    }.get(check.kind) or f"has {planned_length(check)} lines"

"""Tells ticking a plan's boxes, which any task may do, from editing the plan."""

from onplan.plan.model import Plan, Task
from onplan.syntax.fences import find_fences
from onplan.syntax.markdown import unticked


def has_same_terms(old: Plan, new: Plan) -> bool:
    """Return True if two versions of a plan hold commits to the same, whatever lines they say it on."""
    return old.reading is new.reading or list(map(_terms, old.tasks)) == list(map(_terms, new.tasks))


def has_same_words(old: str, new: str) -> bool:
    """Return True if two versions of a plan have the same bare lines. Most that do need no search for fences."""
    return unticked(old) == unticked(new) or bare_lines(old) == bare_lines(new)


def bare_lines(text: str) -> list[str]:
    """Return the lines of a plan with every box empty, less the blank ones outside fenced blocks."""
    emptied = unticked(text).rstrip()
    for tick in ("[x]", "[X]", "[✓]"):  # a box may also stand in a table or a heading
        emptied = emptied.replace(tick, "[ ]")
    lines = emptied.split("\n")
    fenced: set[int] = set()
    for fence in find_fences(lines, emptied):
        fenced.update(range(fence.first, fence.last))
    return [line for index, line in enumerate(lines) if line.strip() or index in fenced]


def _terms(task: Task) -> tuple[object, ...]:
    """Return all that a task holds its commit to, without the lines on which it says so."""
    contract = task.contract
    stated = [*contract.files, *contract.forbidden, *contract.staged, *task.step_files]
    terms = [term._replace(line=0) for term in stated]
    numbers = [number._replace(line=0) for number in contract.numbers]
    edits = [edit._replace(line=0) for edit in contract.edits]
    checks = [check._replace(line=0) for check in contract.checks]
    gates = [gate._replace(line=0) for gate in contract.gates]
    naming = (task.id, [*task.subjects], task.branch, task.log_row)
    list_kind = (contract.is_readable, contract.is_closed, bool(contract.open_line), task.list_is_a_hint)
    others = (contract.max_lines, [*contract.depends_on], contract.partly_edited)
    return naming, list_kind, terms, numbers, edits, checks, gates, others

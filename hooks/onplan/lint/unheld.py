"""The parts of a task that no rule checks under a config, and what `lint --strict` asks of the planner for them."""

import json
from collections.abc import Iterator

from onplan.base.paths import is_single_path
from onplan.config import Config
from onplan.plan.accounting import Account, Unheld
from onplan.plan.file_list.words import as_named_in
from onplan.plan.model import Task
from onplan.verdict import RULES, Finding

_MOST_COUNTED = 100  # to account for a plan takes longer than to judge its commit
_ASK = 'Put an `onplan` block right below it, as shown, or move it under a "Review" heading. See `onplan guide`.'


def account_of(task: Task, config: Config) -> Account:
    """Return which parts of the task are checked by the rules that the config leaves on, and which are not."""
    return Account(task, lambda rule: config.level(rule) != "off", config.gate_text)


def notes_of(task: Task, config: Config) -> list[Unheld]:
    """Return the entries of the task's list with words that no rule uses."""
    key = "notes", config.gate_text, *(rule for rule in RULES if config.level(rule) == "off")
    if key not in task.kept:
        task.kept[key] = [tuple(item) for item in account_of(task, config).unheld if item.kind == "note"]
    return list(map(Unheld._make, task.kept[key]))


class UnheldCount:
    """Counts the items that are not held, in the tasks of a range. Past `_MOST_COUNTED` tasks it gives a floor."""

    def __init__(self) -> None:
        self.count = 0
        self.is_floor = False
        self._seen: set[tuple[str, str]] = set()

    def add(self, task: Task, config: Config) -> None:
        if (task.id, task.plan) in self._seen:
            return
        if len(self._seen) >= _MOST_COUNTED and self.count:
            self.is_floor = True
            return
        self._seen.add((task.id, task.plan))
        self.count += len(account_of(task, config).unheld)


def unchecked_outcomes(task: Task, account: Account) -> Iterator[Finding]:
    """Yield a finding for each outcome, and each block of interfaces, that neither a check nor a reviewer has."""
    for item in account.unheld:
        is_outcome = item.kind == "outcome" and item.part != "review"
        if is_outcome or (item.kind == "block" and item.part == "interfaces"):
            message = f'nothing checks this {"outcome" if is_outcome else "interface"}: "{item.text[:200]}"'
            step = item.remedy or _ASK
            detail = () if item.remedy else _block_to_add(task, item)
            yield Finding("plan", message, step, task.plan, item.line, task.plan, item.line, detail=detail)


def _block_to_add(task: Task, item: Unheld) -> tuple[str, ...]:
    """Return the shape of a block for the item, with the file that it names or else the task's first."""
    paths = [listed.path for listed in task.contract.files if is_single_path(listed.path)][:100]
    first = paths[0] if paths else "src/a.py"
    path = next((path for path in paths if as_named_in(item.text, path)), first)
    check = f'  - {{file: {json.dumps(path, ensure_ascii=False)}, contains: "TEXT THAT PROVES IT"}}'
    return "```onplan", "checks:", check, "```"

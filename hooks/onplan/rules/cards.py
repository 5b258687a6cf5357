"""Tells the upkeep of a board's cards, such as Backlog.md's, from a change to what a card plans."""

from onplan.change import FileChange
from onplan.plan.model import Plan
from onplan.rules.case import Case


def is_card(case: Case, path: str) -> bool:
    """Return True if the path is a card on the board of one of the commit's tasks."""
    return any(scope.task.dialect.has_cards and scope.is_bookkeeping(path) for scope in case.all_scopes)


def replans(case: Case, file: FileChange) -> bool:
    """Return True if a card that was there before gets other files or checks. Its status and notes may change."""
    if not file.baseline or not file.new or not file.new.is_file or not file.baseline.is_file:
        return False
    read = case.catalog.index.plan
    return _terms(read(file.path, file.baseline.oid)) != _terms(read(file.path, file.new.oid))


def _terms(plan: Plan) -> list[object]:
    """Return what the plan holds a commit to, without the lines on which it says so."""
    contracts = [task.contract for task in plan.tasks]
    return [
        (
            {listed.path for listed in contract.files},
            {listed.path for listed in contract.forbidden},
            {check._replace(line=0) for check in contract.checks},
            (contract.is_closed, bool(contract.open_line), contract.max_lines, {*contract.depends_on}),
        )
        for contract in contracts
    ]

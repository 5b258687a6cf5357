"""Tells the upkeep of a board's cards, such as Backlog.md's, from a change to what a card plans."""

from onplan.base.paths import PathsByEnd
from onplan.change import FileChange
from onplan.plan.model import Plan
from onplan.rules.case import Case


def is_card(case: Case, path: str) -> bool:
    """Return True if the path is a card on the board of one of the commit's tasks."""
    return any(scope.task.is_card and scope.task.is_bookkeeping(path) for scope in case.all_scopes)


def replans(case: Case, file: FileChange) -> bool:
    """Return True if a card that was there before gets other files or checks. Its status and notes may change."""
    if not file.baseline or not file.new or not file.new.is_file or not file.baseline.is_file:
        return False
    old, new = (case.catalog.index.plan(file.path, entry.oid) for entry in (file.baseline, file.new))
    is_own_card = any(task.plan == file.path for task in case.tasks)
    if not is_own_card and not old.tasks:
        return False  # it planned nothing, so this is like filing a card
    if _other_terms(old) != _other_terms(new):
        return True
    return _files(old) != _files(new) and (is_own_card or _changes_anothers_files(case, old, new))


def _changes_anothers_files(case: Case, old: Plan, new: Plan) -> bool:
    """Return True if another task's card loses a listed file, or gains one that this commit does not change.

    Notes on a parent card often list the files just changed, or name others in a sentence. Neither plans any work.
    """
    in_sentences = _in_steps(old) | _in_steps(new)
    before, after = _files(old) - in_sentences, _files(new) - in_sentences
    changed = PathsByEnd(case.change.files)
    return bool(before - after) or any(not changed.with_tail(path) for path in after - before)


def _files(plan: Plan) -> set[str]:
    return {listed.path for task in plan.tasks for listed in task.contract.files}


def _in_steps(plan: Plan) -> set[str]:
    """Return the files that the plan allows only because a sentence says to change them."""
    from onplan.plan.prose.step_files import step_files  # few commits change a card

    found: set[str] = set()
    for task in plan.tasks:
        lines = {step.line for step in step_files(task)} - task.contract.entry_lines
        found.update(listed.path for listed in task.contract.files if listed.line in lines)
    return found


def _other_terms(plan: Plan) -> list[object]:
    """Return what else the plan holds a commit to, without the lines on which it says so."""
    terms: list[object] = []
    for task in plan.tasks:
        contract = task.contract
        terms.append({listed.path for listed in contract.forbidden})
        terms.append({check._replace(line=0) for check in contract.checks})
        terms.append((contract.is_closed, bool(contract.open_line), contract.max_lines, set(contract.depends_on)))
    return terms

"""log-row: the log gains exactly one row for the task, and earlier rows keep their cells.

Appending `| M1/01-tabs | done |` passes; no row, two rows, or a changed earlier row fails.
"""

from collections.abc import Iterator

from onplan.change import MergeReview
from onplan.plan.model import Task
from onplan.rules.case import STOP, WORK, Case, Rule
from onplan.tasks.log import LogChange, Row
from onplan.verdict import Finding


def check(case: Case) -> Iterator[Finding]:
    path = case.config.log_path
    if case.change.merge:
        yield from _check_merge(case, case.change.merge)
        return
    if path in case.change.files:
        yield from _lost(case, case.log_change.lost, "Restore the row as it was; the log is only added to.")
    if case.kind != "task" or not case.tasks:
        return
    is_asked_for = any(scope.task.log_row or any(e.path == path for e in scope.files) for scope in case.scopes)
    if is_asked_for or case.change.new_entry(path) or case.change.old_entry(path):
        yield from _check_new_rows(case)


def _lost(case: Case, rows: list[Row], step: str) -> Iterator[Finding]:
    for row in rows:
        message = f"an earlier row of the log was changed or removed: | {' | '.join(row.cells)} |"
        yield Finding("log-row", message, step, case.config.log_path, row.line)


def _check_merge(case: Case, review: MergeReview) -> Iterator[Finding]:
    path = case.config.log_path
    if review.is_certain and path not in review.differing:
        return
    merged = case.log_text(case.change.new_entry(path))
    sides = (LogChange(case.log_text(tree.entry(path)), merged).lost for tree in case.change.parent_trees)
    lost = {tuple(row.cells): row for side in sides for row in side}
    yield from _lost(case, list(lost.values()), "Keep the rows of both sides of the merge.")


def _check_new_rows(case: Case) -> Iterator[Finding]:
    config, first = case.config, case.tasks[0]
    column = config.log_column

    def finding(task: Task, message: str, step: str, row: Row | None = None) -> Finding:
        line = case.log_change.line_of(row) if row else None
        return Finding("log-row", message, step, config.log_path, line, task.plan, task.log_row_line or task.line)

    if not case.change.new_entry(config.log_path):
        yield finding(first, f"the log {config.log_path} is missing", "Create it with `onplan log`, and stage it.")
        return
    if not case.log_change.has_column(column):
        found = ", ".join(case.log_change.titles()) or "no table"
        yield finding(first, f"the log {config.log_path} has no {column} column (found: {found})", STOP)
        return
    # A rewritten row is reported as lost; it is not a new row as well.
    rewritten = {row.cell(column) for row in case.log_change.lost} - {task.log_cell for task in case.tasks}
    gained = [row for row in case.log_change.gained if row.cell(column) not in (None, *rewritten)]
    foreign = [row for row in gained if row.cell(column) not in {task.log_cell for task in case.tasks}]
    for task in case.tasks:
        rows = [row for row in gained if row.cell(column) == task.log_cell]
        if not rows and foreign:
            row = foreign.pop(0)
            message = (
                f'the new log row has "{row.cell(column)}" in its {column} cell, but the plan says "{task.log_cell}"'
            )
            yield finding(task, message, f'Write "{task.log_cell}" in that cell.', row)
        elif not rows and _owes_a_row(case, task):
            message = f'{config.log_path} gains no row whose {column} cell is "{task.log_cell}"'
            yield finding(task, message, "Add the row (`onplan log` does it) and stage the log.")
        elif len(rows) > 1:
            yield finding(task, f'the log gains {len(rows)} rows for "{task.log_cell}"', "Keep one.", rows[1])
        for row in rows[:1]:
            for name in config.required_columns:
                if row.cell(name) is None:
                    yield finding(task, f"the log has no {name} column, which the config requires", STOP, row)
                elif not row.cell(name):
                    yield finding(task, f"the new log row has an empty {name} cell", "Fill it in.", row)
    for row in foreign:
        yield finding(first, f'the log also gains a row for "{row.cell(column)}"', "Remove that row.", row)


def _owes_a_row(case: Case, task: Task) -> bool:
    """A task of several commits may log itself in any of them, at the latest with its last planned subject."""
    if not task.takes_several_commits:
        return True
    if not task.subjects or case.identity.subjects.get(task.id) != list(task.subjects)[-1]:
        return False
    return not any(case.task_commits.is_logged(task.log_cell, parent) for parent in case.change.parents)


RULE = Rule(check, (*WORK, "merge", "planning", "exempt", "unplanned"))

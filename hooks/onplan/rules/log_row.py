"""log-row: the log gains exactly one row for the task, and earlier rows keep their cells.

Appending `| M1/01-tabs | done |` passes; no row, two rows, or a changed earlier row fails.
"""

from collections.abc import Iterator

from onplan.catalog.keys import row_key
from onplan.change import ReplayDiff
from onplan.history.best_fit import listed_changes
from onplan.log.table import LogChange, Row, unmatched
from onplan.plan.model import Task
from onplan.rules.case import REPLAYED, WORK, Case, Rule, stop_step
from onplan.verdict import Finding


def check(case: Case) -> Iterator[Finding]:
    path = case.config.log_path
    if case.change.merge:
        yield from _check_merge(case, case.change.merge)
        return
    if path in case.change.files:
        replayed = _replayed_changes(case)
        lost = _without(case.log_change.lost, [row for change in replayed for row in change.lost])
        yield from _lost(case, lost, "Restore the row as it was; the log is only added to.")
        if case.kind not in ("task", "backport"):
            yield from _done_without_work(
                case, _without(case.log_change.gained, [r for c in replayed for r in c.gained])
            )
    if case.kind != "task" or not case.tasks:
        return
    is_asked_for = any(scope.task.log_row or any(e.path == path for e in scope.files) for scope in case.scopes)
    if is_asked_for or case.change.new_entry(path) or case.change.old_entry(path):
        yield from _check_new_rows(case)


def _between(case: Case, old: str | None, new: str | None) -> LogChange:
    commits = case.task_commits
    return commits.logs.between(*(commits.history.tree(oid).entry(case.config.log_path) for oid in (old, new)))


def _replayed_changes(case: Case) -> list[LogChange]:
    """What a revert or a backport does to the log by repeating its steps."""
    return [_between(case, *step) for step in case.identity.replayed.steps] if case.identity.replayed else []


def _without(rows: list[Row], others: list[Row]) -> list[Row]:
    return unmatched(rows, others, by_position=False)


def _lost(case: Case, rows: list[Row], step: str) -> Iterator[Finding]:
    for row in rows:
        message = f"an earlier row of the log was changed or removed: | {' | '.join(row.cells)} |"
        yield Finding("log-row", message, step, case.config.log_path, row.line)


def _done_without_work(case: Case, rows: list[Row]) -> Iterator[Finding]:
    commits = case.task_commits
    for row in (row for row in rows if row.says_done):
        tasks = case.catalog.lookup(row_key(row.cell(case.config.log_column) or ""))
        # A task that plans no change leaves no commit, only its row.
        owed = [task for task in tasks if task.subjects or any(e.required for e in task.contract.files)]
        if case.kind == "unplanned" and any(
            listed_changes(t, case.change.before, case.change.files, case.config) for t in tasks
        ):
            continue  # the work is here, under a subject that the subject rule speaks of
        if owed and not any(
            task in case.tasks or commits.commits_of(task) or commits.may_be_cut_off(task) for task in tasks
        ):
            message = f"the log's new row says that task {owed[0].id} is done, but it has no commit"
            step = f"Commit the row with the task's work. If the task cannot be done, {stop_step(owed[0])}"
            yield Finding(
                "log-row", message, step, case.config.log_path, case.log_change.line_of(row), owed[0].plan, owed[0].line
            )


def _check_merge(case: Case, review: ReplayDiff) -> Iterator[Finding]:
    """The merged log has the rows of every side, less those that a side has dropped since they parted."""
    path, change, commits = case.config.log_path, case.change, case.task_commits
    if review.is_certain and path not in review.differing:
        return
    sides = [commits.logs.between(tree.entry(path), change.new_entry(path)) for tree in change.parent_trees]
    lost = list({tuple(row.cells): row for side in sides for row in side.lost}.values())
    bases = commits.history.merge_bases(change.parents) if lost else []
    dropped = [row for base in bases for parent in change.parents for row in _between(case, base, parent).lost]
    yield from _lost(case, _without(lost, dropped), "Keep the rows of both sides of the merge.")
    own = [row for row in case.log_change.gained if not any(_without([row], side.gained) for side in sides)]
    yield from _done_without_work(case, own)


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
        yield finding(first, f"the log {config.log_path} has no {column} column (found: {found})", case.only_stop)
        return
    # A rewritten row is reported as lost; it is not a new row as well.
    rewritten = {row.cell(column) for row in case.log_change.lost} - {task.log_cell for task in case.tasks}
    gained = [row for row in case.log_change.gained if row.cell(column) not in (None, *rewritten)]
    # A squash also holds the rows of the stops and the follow-ups that it replaces.
    known = {scope.task.log_cell for scope in case.all_scopes}
    foreign = [row for row in gained if row.cell(column) not in known and not row.is_stopped]
    by_cell: dict[str | None, list[Row]] = {}
    for row in gained:
        by_cell.setdefault(row.cell(column), []).append(row)
    for task in case.tasks:
        rows = by_cell.get(task.log_cell, [])
        rows = [row for row in rows if not row.is_stopped] or rows[-1:]
        if not rows and foreign:
            row = foreign.pop(0)
            message = (
                f'the new log row has "{row.cell(column)}" in its {column} cell, but the plan says "{task.log_cell}"'
            )
            yield finding(task, message, f'Write "{task.log_cell}" in that cell.', row)
        elif not rows and _owes_a_row(case, task):
            message = f'{config.log_path} gains no row whose {column} cell is "{task.log_cell}"'
            yield finding(task, message, "Add the row (`onplan log` does it) and stage the log.")
        elif len(rows) > _times_done(case):
            yield finding(task, f'the log gains {len(rows)} rows for "{task.log_cell}"', "Keep one.", rows[1])
        for row in rows[:1]:
            for name in config.required_columns:
                if row.cell(name) is None:
                    yield finding(task, f"the log has no {name} column, which the config requires", case.only_stop, row)
                elif not row.cell(name):
                    yield finding(task, f"the new log row has an empty {name} cell", "Fill it in.", row)
    for row in foreign:
        yield finding(first, f'the log also gains a row for "{row.cell(column)}"', "Remove that row.", row)


def _times_done(case: Case) -> int:
    """A squash may hold a task, its revert and its redoing. A union merge leaves the first row in the log."""
    listed = case.change.message.itemised_subjects if case.identity.is_squash else ()
    return 1 + sum(subject.lower().startswith("revert") for subject in listed)


def _owes_a_row(case: Case, task: Task) -> bool:
    """A task of several commits may log itself in any of them, at the latest with its last planned subject."""
    if not task.takes_several_commits:
        return True
    if not task.subjects or list(task.subjects)[-1] not in case.identity.subjects.get(task.id, ()):
        return False
    return not case.task_commits.is_logged(task.log_cell)


RULE = Rule(check, (*WORK, *REPLAYED, "merge", "planning", "exempt", "unplanned"))

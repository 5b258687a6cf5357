"""log-row: the log gains exactly one row for the task, and earlier rows keep their cells.

Appending `| M1/01-tabs | done |` passes; no row, two rows, or a changed earlier row fails.
"""

from collections.abc import Iterator
from functools import cached_property

from onplan.catalog.keys import row_key
from onplan.change import ReplayDiff, first_of
from onplan.history.classify.identity import Attribution
from onplan.history.likeness import touches
from onplan.log import LogChange, Row, unmatched
from onplan.plan.model import Task
from onplan.rules.case import REPLAYED, WORK, Case, Rule, stop_step
from onplan.verdict import Finding


def check(case: Case) -> Iterator[Finding]:
    if merge := case.change.merge:
        for log in _logs_of_merge(case, merge):
            yield from _check_merged_log(case, log)
        return
    for log in filter(case.is_log, case.change.files):
        yield from _check_changed_log(case, log)
    if case.identity.undone:
        yield from _rows_left_by_revert(case)
    if case.kind == "task":
        attributions_by_log: dict[str, list[Attribution]] = {}
        for attribution in case.identity.attributions:
            attributions_by_log.setdefault(case.log_of(attribution.task), []).append(attribution)
        for log, attributions in attributions_by_log.items():
            if _is_in_use(case, log, attributions):
                yield from _NewRowsCheck(case, log, attributions).findings()


def _is_in_use(case: Case, log: str, attributions: list[Attribution]) -> bool:
    """Return True if the log exists, or a task names its row or lists the log."""
    if (
        case.change.new_entry(log)
        or case.change.old_entry(log)
        or any(attribution.task.log_row for attribution in attributions)
    ):
        return True
    return any(listed.path == log for scope in case.scopes for listed in scope.files)


def _check_changed_log(case: Case, log: str) -> Iterator[Finding]:
    """No commit loses rows, or logs a task that has no work. A revert or a backport may repeat what its steps do."""
    replayed = _replayed(case, log)
    lost = _without(case.log_change(log).lost, [row for change in replayed for row in change.lost])
    yield from _lost_rows(log, lost, "Restore the row as it was; the log is only added to.")
    if case.kind not in ("task", "backport"):
        gained = _without(case.log_change(log).gained, [row for change in replayed for row in change.gained])
        yield from _done_without_work(case, log, gained)


def _rows_left_by_revert(case: Case) -> Iterator[Finding]:
    """Warn of each "done" row of the reverted work that stays in the log, with no new row for its task."""
    column, redone = case.config.log_column, {task.log_cell for task in case.tasks}
    logs = {path for step in case.identity.undone for path in case.history.diff(*step) if case.is_log(path)}
    for log in sorted(logs):
        reverted = [row for step in case.identity.undone for row in _between(case, log, *step).lost if row.says_done]
        spoken_for = redone | {row.cell(column) for row in case.log_change(log).gained}
        for row in _kept(case, log, reverted):
            if (cell := row.cell(column)) not in spoken_for:
                message = f"the work on {cell} is reverted, but its row in the log still says done"
                step = "Take the row out in the revert itself, or add a row that says the task is stopped, and why."
                yield Finding("log-row", message, step, log, row.line, severity="warning")


def _kept(case: Case, log: str, rows: list[Row]) -> list[Row]:
    """Return those of the rows that the log has after the change, as they stand there."""
    if not _without(rows, case.log_change(log).lost):
        return []
    remaining = case.commits.records.logs.between(log, None, case.change.new_entry(log)).gained
    return _without(remaining, _without(remaining, rows))


def _replayed(case: Case, log: str) -> list[LogChange]:
    """Return what each step that the commit reverts or backports does to the log."""
    return [_between(case, log, *step) for step in case.identity.replayed.steps] if case.identity.replayed else []


def _logs_of_merge(case: Case, merge: ReplayDiff) -> list[str]:
    """Return the logs that may not be as git's own merge has them."""
    if merge.is_certain:
        return list(filter(case.is_log, merge.differing))
    on_any_side = (
        path for parent in case.change.parents for path in case.history.diff(parent, first_of(case.change.parents))
    )
    return sorted(filter(case.is_log, {*case.change.files, *on_any_side}))


def _check_merged_log(case: Case, log: str) -> Iterator[Finding]:
    """The merged log has the rows of every side, less those that a side has dropped since they parted."""
    change = case.change
    sides = [
        case.commits.records.logs.between(log, tree.entry(log), change.new_entry(log)) for tree in change.parent_trees
    ]
    if lost := list({tuple(row.cells): row for side in sides for row in side.lost}.values()):
        since_parting = (
            _between(case, log, base, side)
            for base in case.history.merge_bases(change.parents)
            for side in change.parents
        )
        dropped = [row for side in since_parting for row in side.lost]
        yield from _lost_rows(log, _without(lost, dropped), "Keep the rows of both sides of the merge.")
    in_no_side = [row for row in sides[0].gained if not any(_without([row], side.gained) for side in sides)]
    yield from _done_without_work(case, log, in_no_side)


def _between(case: Case, log: str, old_commit: str | None, new_commit: str | None) -> LogChange:
    return case.commits.records.logs.between(
        log, case.history.tree(old_commit).entry(log), case.history.tree(new_commit).entry(log)
    )


def _without(rows: list[Row], others: list[Row]) -> list[Row]:
    return unmatched(rows, others, by_position=False)


def _lost_rows(log: str, rows: list[Row], step: str) -> Iterator[Finding]:
    for row in rows:
        message = f"an earlier row of the log was changed or removed: | {' | '.join(row.cells)} |"
        yield Finding("log-row", message, step, log, row.line)


def _done_without_work(case: Case, log: str, new_rows: list[Row]) -> Iterator[Finding]:
    for row in new_rows:
        if row.says_done and (task := _task_without_work(case, log, row)):
            message = f"the log's new row says that task {task.id} is done, but it has no commit"
            step = f"Commit the row with the task's work. If the task cannot be done, {stop_step(task)}"
            yield Finding("log-row", message, step, log, case.log_change(log).line_of(row), task.plan, task.line)


def _task_without_work(case: Case, log: str, row: Row) -> Task | None:
    """Return the task that a row is for, if it is to have a commit and has none."""
    cell = row.cell(case.config.log_column)
    tasks = [task for task in case.catalog.lookup(row_key(cell)) if case.log_of(task) == log] if cell else []
    # A task that plans no change leaves no commit, only its row.
    owing = [task for task in tasks if task.subjects or any(listed.required for listed in task.contract.files)]
    if not owing:
        return None
    if case.kind == "unplanned" and any(touches(case.change, task, case.catalog) for task in tasks):
        return None  # the work is here, under a subject that the rule `subject` speaks of
    own = {task.key for task in case.tasks}
    if any(task.key in own or case.commits.has_commit(task) or case.commits.may_be_cut_off(task) for task in tasks):
        return None
    return owing[0]


class _NewRowsCheck:
    """Matches the rows that one log gains with the tasks of the commit that write to it."""

    def __init__(self, case: Case, log: str, attributions: list[Attribution]) -> None:
        self._case = case
        self._log = log
        self._attributions = attributions
        self._column = case.config.log_column
        self._change = case.log_change(log)

    def findings(self) -> Iterator[Finding]:
        first, log, column = self._attributions[0].task, self._log, self._column
        if not self._case.change.new_entry(log):
            yield self._finding(first, f"the log {log} is missing", "Create it with `onplan log`, and stage it.")
        elif not self._change.has_column(column):
            found = ", ".join(self._change.titles()) or "no table"
            yield self._finding(first, f"the log {log} has no {column} column (found: {found})", self._case.only_stop())
        else:
            yield from self._match_rows()

    def _match_rows(self) -> Iterator[Finding]:
        new_rows = self._new_rows()
        # A squash also holds the rows of the stops, the follow-ups and the reverted tasks that it replaces.
        own_cells = {scope.task.log_cell for scope in self._case.all_scopes}
        if squash := self._case.identity.squash:
            own_cells |= squash.listed_cells
        foreign = [row for row in new_rows if row.cell(self._column) not in own_cells and not row.is_stopped]
        by_cell: dict[str | None, list[Row]] = {}
        for row in new_rows:
            by_cell.setdefault(row.cell(self._column), []).append(row)
        for attribution in self._attributions:
            if rows := by_cell.get(attribution.task.log_cell):
                yield from self._check_own_rows(
                    attribution.task, [row for row in rows if not row.is_stopped] or rows[-1:]
                )
            elif foreign:
                yield self._wrong_cell(attribution.task, foreign.pop(0))
            elif self._owes_a_row(attribution):
                message = f'{self._log} gains no row whose {self._column} cell is "{attribution.task.log_cell}"'
                yield self._finding(attribution.task, message, "Add the row (`onplan log` does it) and stage the log.")
        for row in foreign:
            message = f'the log also gains a row for "{row.cell(self._column)}"'
            yield self._finding(self._attributions[0].task, message, "Remove that row.", row)

    def _new_rows(self) -> list[Row]:
        """Return the gained rows that have a Task cell. Another task's rewritten row is reported as lost instead."""
        rewritten = {row.cell(self._column) for row in self._change.lost} - {
            c.task.log_cell for c in self._attributions
        }
        gained = _without(
            self._change.gained, [row for step in _replayed(self._case, self._log) for row in step.gained]
        )
        return [row for row in gained if row.cell(self._column) not in (None, *rewritten)]

    def _wrong_cell(self, task: Task, row: Row) -> Finding:
        cell, column = task.log_cell, self._column
        message = f'the new log row has "{row.cell(column)}" in its {column} cell, but the plan says "{cell}"'
        return self._finding(task, message, f'Write "{cell}" in that cell.', row)

    def _check_own_rows(self, task: Task, rows: list[Row]) -> Iterator[Finding]:
        if len(rows) > 1 and len(rows) > self._most_rows:
            yield self._finding(task, f'the log gains {len(rows)} rows for "{task.log_cell}"', "Keep one.", rows[1])
        for name in self._case.config.required_columns:
            if rows[0].cell(name) is None:
                message = f"the log has no {name} column, which the config requires"
                yield self._finding(task, message, self._case.only_stop(task), rows[0])
            elif not rows[0].cell(name):
                yield self._finding(task, f"the new log row has an empty {name} cell", "Fill it in.", rows[0])

    @cached_property
    def _most_rows(self) -> int:
        """A squash may hold a task, its revert and its redoing, and a union merge leaves the first row in the log."""
        if not self._case.identity.squash:
            return 1
        return 1 + sum(subject.lower().startswith("revert") for subject in self._case.change.message.itemised_subjects)

    def _owes_a_row(self, attribution: Attribution) -> bool:
        """A task of several commits may log itself in any of them, at the latest with its last planned subject."""
        task = attribution.task
        if self._is_row_put_back(task):
            return False
        if not task.takes_several_commits:
            return True
        is_last_commit = bool(task.subjects) and list(task.subjects)[-1] in attribution.subjects
        return is_last_commit and not self._case.commits.is_logged(task)

    def _is_row_put_back(self, task: Task) -> bool:
        """Return True if a squash reverts the task and redoes it with the same row, which leaves the log unchanged."""
        reverted = [row for step in _replayed(self._case, self._log) for row in step.lost]
        return any(row.cell(self._column) == task.log_cell for row in _without(reverted, self._change.lost))

    def _finding(self, task: Task, message: str, step: str, row: Row | None = None) -> Finding:
        line = self._change.line_of(row) if row else None
        return Finding("log-row", message, step, self._log, line, task.plan, task.log_row_line or task.line)


RULE = Rule(check, (*WORK, *REPLAYED, "merge", "planning", "exempt", "unplanned"))

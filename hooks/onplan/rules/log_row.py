"""log-row: the log gains exactly one row for the task, and earlier rows keep their cells.

Appending `| M1/01-tabs | done |` passes; no row, two rows, or a changed earlier row fails.
"""

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import product, starmap

from onplan.base.shell_words import own_command
from onplan.catalog.keys import row_key
from onplan.change import ReplayDiff, Step, first_of
from onplan.history.classify.identity import Attribution
from onplan.history.likeness import touches
from onplan.log import Row, unmatched
from onplan.plan.model import Task
from onplan.rules.case import Case, stop_step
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
    if case.change.new_entry(log) or case.change.old_entry(log):
        return True
    return any(task.log_row for task, _ in attributions) or any(scope.entry_for(log) for scope in case.scopes)


def _check_changed_log(case: Case, log: str) -> Iterator[Finding]:
    """No commit loses rows, or logs a task that has no work. A revert or a backport may repeat what its steps do."""
    lost_by_replay, gained_by_replay = _replayed_rows(case, log)
    change = case.log_change(log)
    step = "Restore the row as it was; the log is only added to."
    yield from _lost_rows(log, _without(change.lost, lost_by_replay), step)
    if case.kind not in ("task", "backport"):
        yield from _done_without_work(case, log, _without(change.gained, gained_by_replay))


def _rows_left_by_revert(case: Case) -> Iterator[Finding]:
    """Warn of each "done" row of the reverted work that stays in the log, with no new row for its task."""
    column = case.config.log_column
    redone = {task.log_cell for task in case.tasks}
    logs: set[str] = set()
    for undone in case.identity.undone:
        logs.update(filter(case.is_log, case.history.diff(*undone)))
    for log in sorted(logs):
        reverted, _ = _rows_changed_by(case, log, case.identity.undone)
        spoken_for = redone | {row.cell(column) for row in case.log_change(log).gained}
        for row in _kept(case, log, [row for row in reverted if row.says_done]):
            if row.cell(column) not in spoken_for:
                message = f"the work on {row.cell(column)} is reverted, but its row in the log still says done"
                step = "Take the row out in the revert itself, or add a row that says the task is stopped, and why."
                yield Finding("log-row", message, step, log, row.line, severity="warning")


def _kept(case: Case, log: str, rows: list[Row]) -> list[Row]:
    """Return those of the rows that the log has after the change, as they stand there."""
    if not _without(rows, case.log_change(log).lost):
        return []
    remaining = case.commits.records.logs.between(log, None, case.change.new_entry(log)).gained
    return _without(remaining, _without(remaining, rows))


def _logs_of_merge(case: Case, merge: ReplayDiff) -> list[str]:
    """Return the logs that may not be as git's own merge has them."""
    if merge.is_certain:
        return list(filter(case.is_log, merge.differing))
    on_any_side = set(case.change.files)
    for parent in case.change.parents:
        on_any_side.update(case.history.diff(parent, first_of(case.change.parents)))
    return sorted(filter(case.is_log, on_any_side))


def _check_merged_log(case: Case, log: str) -> Iterator[Finding]:
    """The merged log has the rows of every side, less those that a side has dropped since they parted."""
    change = case.change
    versions = case.commits.records.logs
    sides = [versions.between(log, tree.entry(log), change.new_entry(log)) for tree in change.parent_trees]
    lost = {}
    for side in sides:
        lost.update({tuple(row.cells): row for row in side.lost})
    if lost:
        since_parting = starmap(Step, product(case.history.merge_bases(change.parents), change.parents))
        dropped, _ = _rows_changed_by(case, log, since_parting)
        step = "Keep the rows of both sides of the merge."
        yield from _lost_rows(log, _without(list(lost.values()), dropped), step)
    in_no_side = sides[0].gained
    for side in sides[1:]:
        in_no_side = [row for row in in_no_side if not _without([row], side.gained)]
    yield from _done_without_work(case, log, in_no_side)


def _replayed_rows(case: Case, log: str) -> tuple[list[Row], list[Row]]:
    """Return the rows that the log loses, and those that it gains, by what the commit reverts or backports."""
    return _rows_changed_by(case, log, case.identity.replayed.steps if case.identity.replayed else ())


def _rows_changed_by(case: Case, log: str, steps: Iterable[Step]) -> tuple[list[Row], list[Row]]:
    """Return the rows that the log loses in these steps, and those that it gains."""
    lost, gained = [], []
    for step in steps:
        old, new = (case.history.tree(commit).entry(log) for commit in step)
        change = case.commits.records.logs.between(log, old, new)
        lost += change.lost
        gained += change.gained
    return lost, gained


def _without(rows: list[Row], others: list[Row]) -> list[Row]:
    return unmatched(rows, others, by_position=False)


def _lost_rows(log: str, rows: list[Row], step: str) -> Iterator[Finding]:
    for row in rows:
        message = f"an earlier row of the log was changed or removed: | {' | '.join(row.cells)} |"
        yield Finding("log-row", message, step, log, row.line)


def _done_without_work(case: Case, log: str, new_rows: list[Row]) -> Iterator[Finding]:
    for row in new_rows:
        task = _task_without_work(case, log, row) if row.says_done else None
        if task:
            message = f"the log's new row says that task {task.id} is done, but it has no commit"
            step = f"Commit the row with the task's work. If the task cannot be done, {stop_step(task)}"
            yield Finding("log-row", message, step, log, case.log_change(log).line_of(row), task.plan, task.line)


def _task_without_work(case: Case, log: str, row: Row) -> Task | None:
    """Return the task that a row is for, if it is to have a commit and has none."""
    cell = row.cell(case.config.log_column)
    if not cell:
        return None
    tasks = [task for task in case.catalog.lookup(row_key(cell)) if case.log_of(task) == log]
    owing = list(filter(_plans_a_change, tasks))  # any other task leaves no commit, only its row
    if not owing:
        return None
    if case.kind == "unplanned" and any(touches(case.change, task, case.catalog) for task in tasks):
        return None  # the work is here, under a subject that the rule `subject` speaks of
    own = {task.key for task in case.tasks}
    if any(task.key in own or case.commits.has_commit(task) or case.commits.may_be_cut_off(task) for task in tasks):
        return None
    return owing[0]


def _plans_a_change(task: Task) -> bool:
    return bool(task.subjects) or any(listed.required for listed in task.contract.files)


class _NewRowsCheck:
    """Matches the rows that one log gains with the tasks of the commit that write to it."""

    def __init__(self, case: Case, log: str, attributions: list[Attribution]) -> None:
        self._case = case
        self._log = log
        self._attributions = attributions
        self._column = case.config.log_column
        self._change = case.log_change(log)
        self._first_task = attributions[0].task  # it stands for them all in a finding about the whole log

    def findings(self) -> Iterator[Finding]:
        if not self._case.change.new_entry(self._log):
            step = f"Create it with `{own_command('log')}`, and stage it."
            yield self._finding(self._first_task, f"the log {self._log} is missing", step)
        elif not self._change.has_column(self._column):
            found = ", ".join(self._change.titles()) or "no table"
            message = f"the log {self._log} has no {self._column} column (found: {found})"
            yield self._finding(self._first_task, message, self._case.only_stop())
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
            task = attribution.task
            if rows := by_cell.get(task.log_cell):
                results = [row for row in rows if not row.is_stopped]
                yield from self._check_own_rows(task, results or rows[-1:])
            elif foreign:
                yield self._wrong_cell(task, foreign.pop(0))
            elif self._owes_a_row(attribution):
                message = f'{self._log} gains no row whose {self._column} cell is "{task.log_cell}"'
                yield self._finding(task, message, f"Add the row (`{own_command('log')}` does it) and stage the log.")
        for row in foreign:
            message = f'the log also gains a row for "{row.cell(self._column)}"'
            yield self._finding(self._first_task, message, "Remove that row.", row)

    def _new_rows(self) -> list[Row]:
        """Return the gained rows that have a Task cell. Another task's rewritten row is reported as lost instead."""
        rewritten = {row.cell(self._column) for row in self._change.lost}
        rewritten -= {task.log_cell for task, _ in self._attributions}
        _, replayed = _replayed_rows(self._case, self._log)
        gained = _without(self._change.gained, replayed)
        return [row for row in gained if row.cell(self._column) not in (None, *rewritten)]

    def _wrong_cell(self, task: Task, row: Row) -> Finding:
        found = row.cell(self._column)
        message = f'the new log row has "{found}" in its {self._column} cell, but the plan says "{task.log_cell}"'
        return self._finding(task, message, f'Write "{task.log_cell}" in that cell.', row)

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
        """How many rows a task may gain: one, and one more for each revert in a squash, which may have redone it."""
        if not self._case.identity.squash:
            return 1
        return 1 + sum(subject.lower().startswith("revert") for subject in self._case.change.message.itemised_subjects)

    def _owes_a_row(self, attribution: Attribution) -> bool:
        """Return True if the row is due now. A task of several commits has until its last planned subject."""
        task = attribution.task
        reverted, _ = _replayed_rows(self._case, self._log)
        if any(row.cell(self._column) == task.log_cell for row in _without(reverted, self._change.lost)):
            return False  # a squash reverts the task and redoes it with the same row, which leaves the log unchanged
        if not task.takes_several_commits:
            return True
        is_last_commit = bool(task.subjects) and list(task.subjects)[-1] in attribution.subjects
        return is_last_commit and not self._case.commits.is_logged(task)

    def _finding(self, task: Task, message: str, step: str, row: Row | None = None) -> Finding:
        line = self._change.line_of(row) if row else None
        return Finding("log-row", message, step, self._log, line, task.plan, task.log_row_line or task.line)

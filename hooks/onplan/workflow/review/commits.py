"""Reads one commit for a review: its changed lines, which of them are dictated, and whose each file is."""

from collections.abc import Callable, Iterator

from onplan.base.paths import is_single_path
from onplan.change import FileChange
from onplan.git.repository import Repository
from onplan.jobs.stored import Judged
from onplan.plan.model import Task
from onplan.rules.case import REPLAYED, WORK, Case
from onplan.scope.lock_files import is_lock_file
from onplan.scope.scope import Scope
from onplan.verdict import Finding
from onplan.workflow.review.blocks import Homes, dictate_blocks
from onplan.workflow.review.diffs import Differ, FileDiff
from onplan.workflow.review.model import Work
from onplan.workflow.review.notes import CommitNotes
from onplan.workflow.review.plan_code import CodeBlock, PlanCode
from onplan.workflow.review.undone import DictatedLines
from onplan.workflow.review.whole_files import PlannedFiles, WholeFile


class CommitReading:
    """Making one reads the commit's files and asks the differ to compare them. `finish` uses the answers."""

    def __init__(self, repository: Repository, judged: Judged, differ: Differ) -> None:
        change, case, self._verdict = judged
        assert change.commit
        self._commit = change.commit
        self._case = case
        self._scopes = case.all_scopes if case and case.kind in WORK else []
        self._diffs = list(_diffs(repository, case, differ)) if case and self._verdict.is_complete else []
        # A plan that comes with its own work was not there to dictate it.
        self._may_dictate = bool(case and self._scopes and not case.identity.is_self_planned)
        self._whole_files = list(self._planned_whole(case, differ)) if case and self._may_dictate else []

    @property
    def size(self) -> int:
        """How many lines it holds in memory."""
        return sum(len(diff.old) + len(diff.new) for diff in self._diffs)

    def finish(
        self, code_of: Callable[[Task], PlanCode], homes: Homes, dictated: DictatedLines
    ) -> list[tuple[Task | None, Work]]:
        """Return each task's share of the commit, or with None the commit of no task."""
        for whole_file in self._whole_files:
            whole_file.dictate()
        if self._may_dictate:
            dictate_blocks(list(self._blocks(code_of)), self._diffs, homes)
        owners: list[Scope | None] = [*self._scopes] or [None]
        shares = {scope: self._blank_work(scope) for scope in owners}
        for finding in self._verdict.findings:
            shares[self._owner_of_finding(finding)].findings.append(finding)
        notes = CommitNotes(self._commit, self._diffs)
        for diff in self._diffs:
            work, file = shares[self._owner(diff.path)], diff.finished(self._commit)
            work.notes.extend(notes.of(diff))
            dictated.follow(diff, self._commit, work.notes)
            if file.to_read or file.dictated:
                work.files.append(file)
        return [(scope.task if scope else None, work) for scope, work in shares.items()]

    def _planned_whole(self, case: Case, differ: Differ) -> Iterator[WholeFile]:
        """Yield the comparisons for the files that the plan settles, and drop the remarks on what it asks for."""
        planned = PlannedFiles(case)
        moves = {(listed.moved_from, listed.path) for scope in self._scopes for listed in scope.files}
        for diff in self._diffs:
            source = diff.old_path if diff.file.moved_from else None
            is_name_as_listed = diff.file.action == "create" and (source, diff.path) in moves
            if planned.is_exact_copy(diff) or (is_name_as_listed and diff.has_only_a_new_name):
                diff.remark = None
            if diff.is_text and diff.file.new and (lines := planned.lines_for(diff.path)) is not None:
                yield WholeFile(diff, lines, differ)

    def _blocks(self, code_of: Callable[[Task], PlanCode]) -> Iterator[CodeBlock]:
        changed = [diff.path for diff in self._diffs]
        for scope in (scope for scope in self._scopes if scope.task.head.extent.fences):
            own = (
                changed if len(self._scopes) == 1 else scope.listed_among(self._case.change.files if self._case else ())
            )
            paths = [*own, *(listed.path for listed in scope.files if is_single_path(listed.path))]
            yield from code_of(scope.task).dictating(paths)

    def _blank_work(self, scope: Scope | None) -> Work:
        case = self._case
        work = Work(self._commit, self._verdict.subject, case.kind if case else "unplanned", [], [], [])
        if not case or not scope or case.kind != "task" or not case.is_finished_state(scope):
            return work
        is_shared = case.identity.squash and (len(self._scopes) > 1 or case.identity.squash.granted)
        return work._replace(is_whole_task=not is_shared)

    def _owner(self, path: str | None) -> Scope | None:
        """Return the first task that lists the path. Any other file of a squash is shown with its first task."""
        listing = self._case.listing(path) if self._case and path and len(self._scopes) > 1 else []
        return next(iter(listing or self._scopes), None)

    def _owner_of_finding(self, finding: Finding) -> Scope | None:
        """Return the task in whose text the finding's plan line stands, else that of its file."""
        line = (finding.plan_line or 0) - 1
        of_plan = (scope for scope in self._scopes if scope.task.plan == finding.plan)
        cited = (scope for scope in of_plan if scope.task.head.share[0] <= line < scope.task.head.share[1])
        return next(cited, None) or self._owner(finding.path)


def _diffs(repository: Repository, case: Case, differ: Differ) -> Iterator[FileDiff]:
    """Yield the commit's files, less the logs and lock files. For a replay, yield what differs from git's own."""
    change, read = case.change, repository.objects.read
    files: list[FileChange] = [file for file in change.files.values() if not file.moved_to]
    steps = case.identity.replayed.steps if case.kind in REPLAYED and case.identity.replayed else ()
    is_replayed = bool(steps or change.merge)
    if is_replayed:
        is_as_replayed = change.merge and not change.merge.differing
        files = [] if is_as_replayed else repository.replayer.departures(change.parents, steps, change.files)
        read = repository.replayer.read
    for file in sorted(files, key=lambda file: file.path):
        is_uncounted = case.is_log(file.path) or is_lock_file(file.path)
        if not is_uncounted or file.moved_from:
            is_plan = case.config.is_plan_file(file.path) or any(task.plan == file.path for task in case.tasks)
            yield FileDiff(file, read, differ, is_plan=is_plan, is_replayed=is_replayed)

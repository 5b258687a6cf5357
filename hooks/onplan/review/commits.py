"""Reads one commit of a range: which of its changed lines its plan dictates, and which task each file belongs to."""

from collections.abc import Callable, Iterator
from itertools import chain

from onplan.base.paths import is_single_path
from onplan.base.text import regex
from onplan.change import Change, FileChange
from onplan.git.repository import Repository
from onplan.jobs.stored import Judged
from onplan.plan.model import Task
from onplan.review.dictated import Homes, dictate_blocks
from onplan.review.diffs import DiffQueue, DiffReader, FileDiff
from onplan.review.model import CommitFile, Line, Work
from onplan.review.origins import Origins
from onplan.review.plan_code import CodeBlock, PlanCode
from onplan.review.whole_files import WholeFile, WholeTexts
from onplan.rules.case import REPLAYED, WORK, Case
from onplan.scope.file_kinds import is_lock_file
from onplan.scope.scope import Scope
from onplan.verdict import Finding

# The review shows what our own trailers say in its own words, and these others explain nothing.
_TRAILER = regex(r"(?i)(?:plan-(?:task|stop|waive)|co-authored-by|signed-off-by|change-id):")


class CommitReading:
    """One commit's changed lines. Making it reads the files and queues their diffs, which `finish` then uses."""

    def __init__(self, repository: Repository, judged: Judged, case: Case, queue: DiffQueue) -> None:
        self._repository = repository
        self._change = change = judged.change
        self._verdict = judged.verdict
        self._case = case
        self._scopes = case.all_scopes if case.kind in WORK else []
        self._reader = DiffReader(repository.objects.read, queue)
        self._files = [file for _, file in sorted(change.files.items()) if not file.moved_to]
        counted = [file for file in self._files if self._is_counted(file)]
        self._diffs = [] if change.merge else list(map(self._diff, counted))
        self._merged = [self._sides_of(file) for file in counted if change.merge and _is_new_in_merge(change, file)]
        self._merged = [sides for sides in self._merged if sides]
        self._departures = self._departures_from_git(queue)
        # A plan that comes with its own work was not there to dictate it.
        self._may_dictate = bool(self._scopes) and not case.identity.is_self_planned and judged.verdict.is_complete
        self._whole_files = list(self._planned_whole(queue)) if self._may_dictate else []

    @property
    def size(self) -> int:
        """About how many lines it holds in memory."""
        return self._reader.lines + sum(len(diff.old) + len(diff.new) for diff in self._departures or ())

    def finish(
        self, code_of: Callable[[Task], PlanCode], homes: Homes, origins: Origins, keeps_lines: bool
    ) -> list[Work]:
        """Return each task's share of the commit, or the one share of a commit of no task, and follow its lines."""
        for whole_file in self._whole_files:
            whole_file.dictate()
        if self._may_dictate:
            dictate_blocks(list(self._blocks(code_of)), self._diffs, homes)
        owners: list[Scope | None] = [*self._scopes] or [None]
        shares = {scope: self._blank_work(scope) for scope in owners}
        for finding in self._verdict.findings:
            shares[self._owner_of_finding(finding)].findings.append(finding)
        self._follow(origins, shares)
        for diff in self._diffs if self._departures is None else self._departures:
            scope = self._owner(diff.path)
            work = shares[scope]
            file = _counted(diff, work, keeps_lines or work.is_replayed)
            listed = scope.entry_for(diff.path) if scope else None
            if not file.to_read or (listed and listed.action == "delete" and not diff.file.new):
                work.planned_paths.update((diff.path, diff.old_path))
            if file.to_read or file.dictated:
                work.files.append(file)
        return list(shares.values())

    def _follow(self, origins: Origins, shares: dict[Scope | None, Work]) -> None:
        change = self._change
        for file in self._files:
            if not change.merge or _is_new_in_merge(change, file):
                old_path = file.moved_from.path if file.moved_from else file.path
                origins.note_change(file.path, old_path, shares[self._owner(file.path)])
        for diff in self._diffs:
            is_restored = self._case.kind == "revert" and origins.knows(diff.path, diff.file.new)
            if not is_restored:
                origins.follow(diff, shares[self._owner(diff.path)])
        for sides in self._merged:
            is_by_hand = change.merge is not None and sides[0].path in change.merge.differing
            origins.follow_merge(sides, shares[self._owner(None)], is_by_hand)

    def _is_counted(self, file: FileChange) -> bool:
        """Return False for a log or a lock file. Each would be read at every commit, and the net change has them."""
        return bool(file.moved_from) or not (self._case.is_log(file.path) or is_lock_file(file.path))

    def _diff(self, file: FileChange, reader: DiffReader | None = None) -> FileDiff:
        case = self._case
        is_plan = case.config.is_plan_file(file.path) or any(task.plan == file.path for task in case.tasks)
        return (reader or self._reader).diff(file, is_plan)

    def _sides_of(self, file: FileChange) -> list[FileDiff]:
        """Return the change to a merge's file from each parent."""
        others = (FileChange(file.path, tree.entry(file.path), file.new) for tree in self._change.parent_trees[1:])
        return [self._diff(side) for side in (file, *others) if side.baseline and not side.baseline.is_folder]

    def _departures_from_git(self, queue: DiffQueue) -> list[FileDiff] | None:
        """Return what differs from git's own merge, revert or cherry-pick. For any other commit, return None."""
        change, replayer = self._change, self._repository.replayer
        replayed = self._case.identity.replayed if self._case.kind in REPLAYED else None
        if not change.merge and not (replayed and replayed.steps):
            return None
        files = []
        if not change.merge or change.merge.differing:
            files = replayer.departures(change.parents, replayed.steps if replayed else (), change.files)
        if change.merge:
            files += _left_as_git_left_them(change, change.merge.conflicts - {file.path for file in files})
        reader = DiffReader(replayer.read if files else self._repository.objects.read, queue)
        diffs = [
            self._diff(file, reader) for file in sorted(files, key=lambda file: file.path) if self._is_counted(file)
        ]
        for diff in diffs:
            diff.is_from_a_replay = True
        return diffs

    def _planned_whole(self, queue: DiffQueue) -> Iterator[WholeFile]:
        """Yield the comparisons for the files that the plan settles, and drop the remarks on what it asks for."""
        planned = WholeTexts(self._case)
        all_listed = chain.from_iterable(scope.files for scope in self._scopes)
        moves = {(listed.moved_from, listed.path) for listed in all_listed}
        for diff in self._diffs:
            source = diff.old_path if diff.file.moved_from else None
            is_name_as_listed = diff.file.action == "create" and (source, diff.path) in moves
            if planned.is_exact_copy(diff) or (is_name_as_listed and diff.has_only_a_new_name):
                diff.is_remark_planned = bool(diff.remark)
            lines = planned.lines_for(diff.path) if diff.is_text and diff.file.new else None
            if lines is not None:
                yield WholeFile(diff, lines, queue)

    def _blocks(self, code_of: Callable[[Task], PlanCode]) -> Iterator[CodeBlock]:
        changed = [diff.path for diff in self._diffs]
        for scope in self._scopes:
            if not scope.task.extent.fences:
                continue
            own = changed if len(self._scopes) == 1 else scope.listed_among(self._change.files)
            paths = [*own, *(listed.path for listed in scope.files if is_single_path(listed.path))]
            yield from code_of(scope.task).dictating(paths)

    def _blank_work(self, scope: Scope | None) -> Work:
        body = [line for line in self._change.message.body if line.strip() and not _TRAILER.match(line)]
        work = Work(
            self._change.commit or "", self._verdict.subject, body, self._case.kind, scope.task if scope else None
        )
        work.is_replayed = self._departures is not None
        return work

    def _owner(self, path: str | None) -> Scope | None:
        """Return the first task that lists the path. Any other file of a squash is shown with its first task."""
        listing = self._case.listing(path) if path and len(self._scopes) > 1 else []
        return next(iter(listing or self._scopes), None)

    def _owner_of_finding(self, finding: Finding) -> Scope | None:
        """Return the task in whose text the finding's plan line stands, else that of its file."""
        line = (finding.plan_line or 0) - 1
        for scope in self._scopes:
            if scope.task.plan == finding.plan and scope.task.share[0] <= line < scope.task.share[1]:
                return scope
        return self._owner(finding.path)


def _is_new_in_merge(merge: Change, file: FileChange) -> bool:
    """Return True if no parent has the file as the merge has it."""
    return all(tree.entry(file.path) != file.new for tree in merge.parent_trees[1:])


def _left_as_git_left_them(merge: Change, conflicts: frozenset[str]) -> Iterator[FileChange]:
    """Yield each conflict that was settled by keeping the side which git left in place, as a change from the other.

    Git marks nothing in a binary file, or in one that a side has deleted.
    """
    for path in sorted(conflicts):
        kept = merge.new_entry(path)
        sides = [
            None if entry and entry.is_folder else entry for entry in (tree.entry(path) for tree in merge.parent_trees)
        ]
        if (dropped := [entry for entry in sides if entry != kept]) and not (kept and kept.is_folder):
            yield FileChange(path, dropped[-1], kept)


def _counted(diff: FileDiff, work: Work, keeps_lines: bool) -> CommitFile:
    states = [*diff.added.values(), *diff.removed.values()]
    remark = diff.remark
    lines = [Line("+", 0, f"({remark})", "to read", work)] if remark else []
    for old_start, removed, new_start, added in diff.hunks if keeps_lines else ():
        for at in range(old_start, old_start + removed):
            if diff.removed[at] == "to read":
                lines.append(Line("-", at + 1, diff.old[at], "to read", work))
        for at in range(new_start, new_start + added):
            if diff.added[at] == "to read":
                lines.append(Line("+", at + 1, diff.new[at], "to read", work))
    return CommitFile(diff.path, states.count("to read") + bool(remark), states.count("dictated"), lines)

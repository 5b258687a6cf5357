"""Makes the review of a range: judges each commit, reads its changed lines, and gathers the results by task.

It also gathers what else happens to a task in the range: stops, amendments of its plan, and reverts of its work."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain

from onplan.base.paths import is_single_path
from onplan.catalog.catalog import Catalog
from onplan.catalog.keys import row_key
from onplan.change import FileChange
from onplan.config import Config
from onplan.daily.evidence import Evidence
from onplan.git.repository import Repository
from onplan.history.records import current_tasks, is_same_task, tie_to
from onplan.history.task_commits import TaskCommits
from onplan.jobs.governing import Overrides
from onplan.jobs.ranges import Range
from onplan.jobs.started import started_plan
from onplan.jobs.stored import Judged, RangeCheck
from onplan.judge import Options
from onplan.lint.unheld import account_of
from onplan.plan.model import Task
from onplan.plan.ticks import bare_lines
from onplan.review.commit_notes import CommitNotes
from onplan.review.dictated import Homes, dictate_blocks
from onplan.review.diffs import DiffQueue, FileDiff
from onplan.review.model import Note, Review, TaskEvent, TaskReview, Work
from onplan.review.plan_code import CodeBlock, PlanCode, unheld_items
from onplan.review.task_notes import DictatedLines, broken_checks, unmet_must_haves
from onplan.review.whole_files import WholeFile, WholeTexts
from onplan.rules.case import REPLAYED, WORK, Case
from onplan.scope.file_kinds import is_lock_file
from onplan.scope.scope import Scope
from onplan.verdict import Finding, Report, TaskKey, Verdict

_LINES_IN_A_BATCH = 300_000

Progress = Callable[[Iterator[Judged], int], Iterable[Judged]]


def review_range(repository: Repository, span: Range, overrides: Overrides, progress: Progress) -> Review:
    """Return the review. A started plan that is not committed counts for its tasks, but not for the verdict."""
    started = None if overrides.plans_from else started_plan(repository)
    check = RangeCheck(repository, span, overrides, started)
    if not check.commits:
        return Review(Report("commit", []), Config(), None, [], [], [])
    gatherer = _Gatherer(repository)
    for judged in progress(check.judged(Options()), len(check.commits)):
        gatherer.add(judged)
    review = gatherer.review(check.commits_at_end())
    if started and any(task.task.plan == started.path for task in review.tasks):
        verdicts = list(RangeCheck(repository, span, overrides).verdicts(Options()))
        remark = f"{started.path} is not committed, so pushes and CI check its commits without it"
        return review._replace(report=Report("commit", verdicts), remarks=[*review.remarks, remark])
    return review


class _Gatherer:
    """Builds a review from the commits, oldest first. `review` joins each task's versions at those commits."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._queue = DiffQueue(repository.objects.text_differ)
        self._batch: list[_CommitReading] = []
        self._batch_size = 0
        self._config = Config()
        self._code: dict[tuple[Task, Config], PlanCode] = {}
        self._homes: Homes = {}
        self._dictated = DictatedLines()
        self._verdicts: list[Verdict] = []
        self._work: list[tuple[Task | None, Work]] = []
        self._stops: list[tuple[Task, TaskEvent]] = []
        self._amendments: list[tuple[Task, TaskEvent]] = []
        self._plan_files: list[tuple[str, TaskEvent]] = []  # the files among the plans that a commit changes or deletes
        self._reverts: dict[str | None, str] = {}  # for each reverted commit, the one that reverts it
        self._last_to_change: dict[str, str] = {}

    def add(self, judged: Judged) -> None:
        change, case, verdict = judged
        event = TaskEvent(change.commit or "", verdict.subject)
        self._verdicts.append(verdict)
        if case:
            self._config = case.config
            self._stops += _stops_in(case)
            self._amendments += ((task, event) for task in amended_by(case))
            self._reverts |= {step.source: event.commit for step in case.identity.undone}
        if case and not change.merge:
            self._last_to_change |= dict.fromkeys(change.files, event.commit)
            for path, file in change.files.items():
                if file.old and path in case.config.plans:
                    self._plan_files.append((path, event))
        reading = _CommitReading(self._repository, judged, self._queue)
        self._batch.append(reading)
        self._batch_size += reading.size
        if self._batch_size > _LINES_IN_A_BATCH:
            self._finish_batch()

    def review(self, commits: TaskCommits) -> Review:
        self._finish_batch()
        versions = [task for task, _ in (*self._work, *self._stops) if task]
        latest = {task: _latest_version(task, commits.catalog) for task in dict.fromkeys(versions)}
        tasks = list({task.key: task for task in latest.values()}.values())
        evidence = Evidence(self._repository, commits, self._verdicts)
        reviews = {done.task.key: TaskReview(done.task, done) for done in evidence.completions(tasks)}
        for task, work in self._work:
            if task:
                reviews[latest[task].key].work.append(work)
        for task, stop in self._stops:
            reviews[latest[task].key].stops.append(stop)
        self._add_amendments(reviews, commits.catalog)
        for review in reviews.values():
            self._add_what_is_left(review, commits)
        other = [work for task, work in self._work if not task]
        report = Report("commit", self._verdicts)
        return Review(report, commits.config, evidence.gate, list(reviews.values()), other, [])

    def _finish_batch(self) -> None:
        self._batch.reverse()
        while self._batch:  # each reading is let go in turn, since its trees are large
            self._work += self._batch.pop().finish(self._code_of, self._homes, self._dictated)
        self._batch_size = 0

    def _code_of(self, task: Task) -> PlanCode:
        if (task, self._config) not in self._code:
            self._code[task, self._config] = PlanCode(task, account_of(task, self._config))
        return self._code[task, self._config]

    def _add_amendments(self, reviews: dict[TaskKey, TaskReview], catalog: Catalog) -> None:
        """Give each task the commits that change its text, or a file that its plan hands over."""
        for task, event in self._amendments:
            if review := reviews.get(_latest_version(task, catalog).key):
                review.amendments.append(event)
        for review in reviews.values():
            if any(listed.given for listed in review.task.contract.files):
                of_given = (event for path, event in self._plan_files if review.task.hands_over(path))
                review.amendments = list(dict.fromkeys([*review.amendments, *of_given]))

    def _add_what_is_left(self, review: TaskReview, commits: TaskCommits) -> None:
        task, files = review.task, review.completion.files
        code = self._code_of(task)
        review.unheld = unheld_items(code, files)
        review.restated = code.account.restated
        review.log_rows = [f"| {' | '.join(row.cells)} |" for row in commits.rows_for(task)]
        for work in review.work:
            revert = self._reverts.get(work.commit)
            if revert and commits.is_reverted(work.commit):
                message = f"{revert[:10]} reverts its commit {work.commit[:10]}"
                review.later_notes.append(Note("undone", task.plan, task.line, message))
        if files:
            review.later_notes += broken_checks(files, commits.parents[0], self._last_to_change)
            review.later_notes += unmet_must_haves(files)


def _latest_version(task: Task, catalog: Catalog) -> Task:
    """Return the task as the range leaves it. If it is gone by then, return it as it was."""
    tie = tie_to(task)
    namesakes = [other for other in catalog.by_id(task.id) if other.plan == task.plan]
    same = [other for other in namesakes if is_same_task(tie, other, catalog)]
    found = [other for other in same if other.key == task.key] or same or current_tasks(tie, catalog) or namesakes
    return found[0] if found else task


class _CommitReading:
    """One commit's changed lines. Making it reads the files and queues their diffs, which `finish` then uses."""

    def __init__(self, repository: Repository, judged: Judged, queue: DiffQueue) -> None:
        change, case, self._verdict = judged
        assert change.commit
        self._commit = change.commit
        self._case = case
        self._scopes = case.all_scopes if case and case.kind in WORK else []
        self._diffs = list(_diffs(repository, case, queue)) if case and self._verdict.is_complete else []
        # A plan that comes with its own work was not there to dictate it.
        self._may_dictate = bool(case and self._scopes and not case.identity.is_self_planned)
        self._whole_files = list(self._planned_whole(case, queue)) if case and self._may_dictate else []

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
        if self._case and self._may_dictate:
            dictate_blocks(list(self._blocks(self._case, code_of)), self._diffs, homes)
        owners: list[Scope | None] = [*self._scopes] or [None]
        shares = {scope: self._blank_work(scope) for scope in owners}
        for finding in self._verdict.findings:
            shares[self._owner_of_finding(finding)].findings.append(finding)
        notes = CommitNotes(self._commit, self._diffs)
        for diff in self._diffs:
            work = shares[self._owner(diff.path)]
            file = diff.finished(self._commit)
            work.notes.extend(notes.of(diff))
            dictated.follow(diff, self._commit, work.notes)
            if file.to_read or file.dictated:
                work.files.append(file)
        return [(scope.task if scope else None, work) for scope, work in shares.items()]

    def _planned_whole(self, case: Case, queue: DiffQueue) -> Iterator[WholeFile]:
        """Yield the comparisons for the files that the plan settles, and drop the remarks on what it asks for."""
        planned = WholeTexts(case)
        all_listed = chain.from_iterable(scope.files for scope in self._scopes)
        moves = {(listed.moved_from, listed.path) for listed in all_listed}
        for diff in self._diffs:
            source = diff.old_path if diff.file.moved_from else None
            is_name_as_listed = diff.file.action == "create" and (source, diff.path) in moves
            if planned.is_exact_copy(diff) or (is_name_as_listed and diff.has_only_a_new_name):
                diff.remark = None
            lines = planned.lines_for(diff.path) if diff.is_text and diff.file.new else None
            if lines is not None:
                yield WholeFile(diff, lines, queue)

    def _blocks(self, case: Case, code_of: Callable[[Task], PlanCode]) -> Iterator[CodeBlock]:
        changed = [diff.path for diff in self._diffs]
        for scope in self._scopes:
            if not scope.task.extent.fences:
                continue
            own = changed if len(self._scopes) == 1 else scope.listed_among(case.change.files)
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
        for scope in self._scopes:
            if scope.task.plan == finding.plan and scope.task.share[0] <= line < scope.task.share[1]:
                return scope
        return self._owner(finding.path)


def _diffs(repository: Repository, case: Case, queue: DiffQueue) -> Iterator[FileDiff]:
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
            yield FileDiff(file, read, queue, is_plan=is_plan, is_replayed=is_replayed)


def _stops_in(case: Case) -> Iterator[tuple[Task, TaskEvent]]:
    """Yield each task that the commit stops, by a trailer or else by a row, with the reason."""
    reasons: dict[Task, str] = {}
    for name, reason in case.change.message.stops:
        if tasks := case.catalog.by_id(name):
            reasons[tasks[0]] = reason
    column = case.config.log_column
    logs = () if case.change.merge else filter(case.is_log, case.change.files)
    for log in logs:
        for row in case.log_change(log).gained:
            tasks = case.catalog.lookup(row_key(row.cell(column) or "")) if row.is_stopped else []
            if tasks:
                reasons.setdefault(tasks[0], row.remarks(column))
    for task, reason in reasons.items():
        yield task, TaskEvent(case.change.commit or "", reason or "no reason was given")


def amended_by(case: Case) -> Iterator[Task]:
    """Yield the tasks whose own text the commit changes or removes, ticks aside, as they were before it."""
    if case.change.merge:
        return
    after = case.catalog.after(case.change.files.values())
    for path in case.change.files:
        if path in case.catalog.plans and not case.catalog.reads_the_same(path, after):
            texts = set(map(_text_of, after.plan(path).tasks))
            yield from (task for task in case.catalog.plan(path).tasks if _text_of(task) not in texts)


def _text_of(task: Task) -> tuple[str, ...]:
    """Return the task's lines, less what may change with a tick."""
    start, end = task.share
    return tuple(bare_lines("\n".join(task.section.document.raw[start:end])))

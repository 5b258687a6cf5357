"""Makes the review of a range: judges and reads each commit, reads the net change, and gathers the results by task.

It also gathers what else happens to a task in the range: stops, amendments of its plan, and reverts of its work."""

from collections.abc import Container, Iterator
from typing import NamedTuple

from onplan.base import limits
from onplan.base.errors import OnplanError
from onplan.base.progress import checking_commits
from onplan.base.text import counted
from onplan.catalog.catalog import Catalog
from onplan.catalog.keys import row_key
from onplan.config import Config
from onplan.daily.claims import About, Claim, scope_claim
from onplan.daily.evidence import Evidence, as_evidence
from onplan.daily.other_states import undone_at
from onplan.daily.task_work import JudgedCommit, TaskWork
from onplan.git.changes import net_changes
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
from onplan.review.commits import CommitReading
from onplan.review.dictated import Homes
from onplan.review.diffs import DiffQueue
from onplan.review.lacking import PlannedCode
from onplan.review.model import NetChange, Note, Review, TaskEvent, TaskReview, UnheldItem, Work
from onplan.review.net import NetReading
from onplan.review.origins import Origins
from onplan.review.plan_code import PlanCode
from onplan.review.task_notes import MustHaves, truths_of, undone_claims
from onplan.rules.case import Case
from onplan.verdict import Report, TaskKey

_LINES_IN_A_BATCH = 300_000


class Purpose(NamedTuple):
    """What a review is made for."""

    keeps_each_commits_lines: bool = False  # only JSON has them
    checks_gate: bool = True  # CI has no receipt to go by
    is_to_be_proven: bool = False


def review_range(repository: Repository, span: Range, overrides: Overrides, purpose: Purpose) -> Review:
    """Return the review. A started plan that is not committed counts for its tasks, but not for the verdict."""
    started = None if overrides.plans_from else started_plan(repository)
    check = RangeCheck(repository, span, overrides, started)
    if not check.commits:
        config = check.outside_config() if purpose.is_to_be_proven else None
        return Review(Report("commit", []), None, [], [], [], [], outside_config=config)
    gatherer = _Gatherer(repository, purpose)
    for judged in checking_commits(check.judged(Options()), len(check.commits)):
        gatherer.add(judged)
    review = gatherer.review(check)
    if purpose.is_to_be_proven:
        review = review._replace(outside_config=check.outside_config())
    if started and any(task.task.plan == started.path for task in review.tasks):
        verdicts = list(RangeCheck(repository, span, overrides).verdicts(Options()))
        remark = f"{started.path} is not committed, so pushes and CI check its commits without it"
        return review._replace(report=Report("commit", verdicts), remarks=[*review.remarks, remark])
    return review


class _Gatherer:
    """Builds a review from the commits, oldest first. `review` joins each task's versions at those commits."""

    def __init__(self, repository: Repository, purpose: Purpose) -> None:
        self._repository = repository
        self._purpose = purpose
        self._queue = DiffQueue(repository.objects.text_differ)
        self._batch: list[CommitReading] = []
        self._batch_size = 0
        self._listed_lines = 0
        self._is_listing_cut = False
        self._config = Config()
        self._code: dict[tuple[Task, Config], PlanCode] = {}
        self._homes: Homes = {}
        self._origins = Origins()
        self._judged: dict[str, JudgedCommit] = {}
        self._work: list[Work] = []
        self._stops: list[tuple[Task, TaskEvent]] = []
        self._amendments: list[tuple[Task, TaskEvent]] = []
        self._plan_files: list[tuple[str, TaskEvent]] = []  # the files among the plans that a commit changes or deletes
        self._reverts: dict[str | None, str] = {}  # for each reverted commit, the one that reverts it

    def add(self, judged: Judged) -> None:
        change, case, verdict = judged
        event = TaskEvent(change.commit or "", verdict.subject)
        if not case:
            raise OnplanError(
                f"commit {event.commit[:10]} cannot be reviewed: {next(iter(verdict.unchecked.values()))}"
            )
        self._judged[event.commit] = as_evidence(judged)
        self._config = case.config
        self._stops += _stops_in(case)
        self._amendments += ((task, event) for task in amended_by(case))
        self._reverts |= {step.source: event.commit for step in case.identity.undone}
        for path, file in () if change.merge else change.files.items():
            if file.old and path in case.config.plans:
                self._plan_files.append((path, event))
        reading = CommitReading(self._repository, judged, case, self._queue)
        self._batch.append(reading)
        self._batch_size += reading.size
        if self._batch_size > _LINES_IN_A_BATCH:
            self._finish_batch()

    def review(self, check: RangeCheck) -> Review:
        self._finish_batch()
        commits = check.commits_at_end()
        versions = [*(work.task for work in self._work if work.task), *(task for task, _ in self._stops)]
        latest = {task: _latest_version(task, commits.catalog) for task in dict.fromkeys(versions)}
        tasks = list({task.key: task for task in latest.values()}.values())
        changes = self._net_changes(check, NetReading(self._repository, self._origins, commits.catalog, tasks))
        checks_gate = self._purpose.checks_gate
        evidence = Evidence(self._repository, commits, check.plans_at_end(), self._judged, check.outside(), checks_gate)
        reviews = {done.task.key: TaskReview(done.task, done) for done in evidence.completions(tasks)}
        for work in self._work:
            if work.task:
                reviews[latest[work.task].key].work.append(work)
        for task, stop in self._stops:
            reviews[latest[task].key].stops.append(stop)
        self._add_amendments(reviews, commits.catalog)
        remarks = list(self._remarks(changes))
        if not checks_gate:
            self._config = self._config.replace(gate_command=None)  # so what plans expect of it is listed as not held
        for review in reviews.values():
            self._add_what_is_left(review, commits)
        other = [work for work in self._work if not work.task]
        report = Report("commit", [judged.verdict for judged in self._judged.values()])
        return Review(report, evidence.gate, list(reviews.values()), other, changes, remarks, evidence.beside_gate)

    def _net_changes(self, check: RangeCheck, reading: NetReading) -> list[NetChange]:
        spans = [(check.base_of(tip), tip) for tip in check.tips]
        work_of = {work.commit: work for work in reversed(self._work)}
        changed = net_changes(self._repository, spans)
        return [reading.change(base, work_of[tip], files) for (base, tip), files in zip(spans, changed, strict=True)]

    def _remarks(self, changes: list[NetChange]) -> Iterator[str]:
        if unread := sum(change.unread for change in changes):
            files = counted(unread, "file")
            yield f"The change is too large, so it is cut short: {files} only named, each as one line to read"
        if self._is_listing_cut:
            yield "The commits are too large to list whole, so the `to_read` of the later ones is cut short"
        if self._config.gate_command and not self._purpose.checks_gate:
            yield "The gate is not checked in CI"

    def _finish_batch(self) -> None:
        self._batch.reverse()
        while self._batch:  # each reading is let go in turn, since its trees are large
            is_wanted = self._purpose.keeps_each_commits_lines
            self._is_listing_cut = is_wanted and self._listed_lines > limits.LISTED_LINES
            shares = self._batch.pop().finish(
                self._code_of, self._homes, self._origins, is_wanted and not self._is_listing_cut
            )
            self._listed_lines += sum(len(file.lines) for work in shares for file in work.files)
            self._work += shares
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
        task, work, tip = review.task, review.completion.work, commits.parents[0]
        code = self._code_of(task)
        review.unheld = [UnheldItem(item) for item in code.account.unheld]
        review.background = code.account.background
        review.restated = code.account.restated
        review.lines_about_the_gate = code.account.lines_about_the_gate
        review.log_rows = [f"| {' | '.join(row.cells)} |" for row in commits.rows_for(task)]
        for own in review.work:
            revert = self._reverts.get(own.commit)
            if revert and commits.is_reverted(own.commit):
                message = f"{revert[:10]} reverts its commit {own.commit[:10]}"
                review.later_notes.append(Note("undone", task.plan, task.line, message))
        if work and review.work:
            undone = undone_at(tip, work, review.completion.claims)
            review.proven = self._proven(review, work, undone)
            noted = {note.path for note in review.notes if note.kind == "undone"}
            review.later_notes += undone_claims(undone, self._origins, noted)
            review.later_notes += MustHaves(work, tip).unmet()
        if work and any(item.line in code.blocks for item in code.account.unheld):
            planned = PlannedCode(code, work, tip)
            review.unheld = list(map(planned.compared, code.account.unheld))
            for unheld in review.unheld:
                review.later_notes += planned.missing(unheld)
        review.unheld = [unheld._replace(parts=truths_of(task, unheld.item)) for unheld in review.unheld]

    def _proven(self, review: TaskReview, work: TaskWork, undone: Container[About]) -> list[Claim]:
        """Return the claims that hold, and that later work has not undone."""
        proven = [claim for claim in review.completion.claims if claim.holds and claim.about not in undone]
        others = [claim for claim in proven if claim.about != "scope"]
        reverted = [self._judged[own.commit] for own in review.work if own.commit not in work.oids]
        if not reverted or others == proven:
            return proven
        # The task is shown with its reverted commits too, so what is said of "these commits" must cover them.
        of_all_commits = scope_claim(work.in_commits([*reverted, *work.own]))
        return [claim for claim in of_all_commits if claim.holds] + others


def _latest_version(task: Task, catalog: Catalog) -> Task:
    """Return the task as the range leaves it. If it is gone by then, return it as it was."""
    tie = tie_to(task)
    if task.box:
        return next(iter(current_tasks(tie, catalog)), task)
    namesakes = [other for other in catalog.by_id(task.id) if other.plan == task.plan]
    same = [other for other in namesakes if is_same_task(tie, other, catalog)]
    found = [other for other in same if other.key == task.key] or same or current_tasks(tie, catalog) or namesakes
    return found[0] if found else task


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
    """Yield the tasks whose own text the commit changes or removes, as they were. Ticks and archiving do not count."""
    if case.change.merge:
        return
    after = case.catalog.after(case.change.files.values())
    for path in case.change.files:
        if path in case.catalog.plans and not case.catalog.reads_the_same(path, after):
            boxes = case.catalog.plan(path).boxes
            later = after.lists_of(boxes.spec)[:1] if boxes and path not in after.plans else [after.plan(path)]
            texts = {_text_of(task) for plan in later for task in plan.tasks}
            yield from (task for task in case.catalog.plan(path).tasks if _text_of(task) not in texts)


def _text_of(task: Task) -> tuple[str, ...]:
    """Return the task's lines, less what may change with a tick."""
    start, end = task.share
    return tuple(bare_lines("\n".join(task.section.document.raw[start:end])))

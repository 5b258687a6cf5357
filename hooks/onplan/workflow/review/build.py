"""Makes the review of a range: judges each commit, reads its lines, and gathers the results by task."""

from collections.abc import Callable, Iterable, Iterator

from onplan.catalog.catalog import Catalog
from onplan.config import Config
from onplan.git.repository import Repository
from onplan.history.commits import TaskCommits
from onplan.history.ties import current_tasks, is_same_task, tie_to
from onplan.jobs.governing import Overrides
from onplan.jobs.ranges import Range
from onplan.jobs.started import started_plan
from onplan.jobs.stored import Judged, RangeCheck
from onplan.judge import Options
from onplan.plan.model import Task
from onplan.verdict import Report, TaskKey, Verdict
from onplan.workflow.accounts import account_of
from onplan.workflow.evidence import Evidence
from onplan.workflow.review.blocks import Homes
from onplan.workflow.review.commits import CommitReading
from onplan.workflow.review.diffs import Differ
from onplan.workflow.review.events import amended_by, stops_in
from onplan.workflow.review.lacking import unheld_items
from onplan.workflow.review.model import Event, Note, Review, TaskReview, Work
from onplan.workflow.review.must_haves import unmet_must_haves
from onplan.workflow.review.plan_code import PlanCode
from onplan.workflow.review.undone import DictatedLines, broken_checks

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
    """Takes the commits oldest first. A task is known by its version at each commit, until `review` joins those."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._differ = Differ()
        self._batch: list[CommitReading] = []
        self._batch_size = 0
        self._config = Config()
        self._code: dict[tuple[Task, Config], PlanCode] = {}
        self._homes: Homes = {}
        self._dictated = DictatedLines()
        self._verdicts: list[Verdict] = []
        self._work: list[tuple[Task | None, Work]] = []
        self._stops: list[tuple[Task, Event]] = []
        self._amendments: list[tuple[Task, Event]] = []
        self._plan_files: list[tuple[str, Event]] = []  # the files among the plans that a commit changes or deletes
        self._reverts: dict[str | None, str] = {}  # for each reverted commit, the one that reverts it
        self._last_to_change: dict[str, str] = {}

    def add(self, judged: Judged) -> None:
        change, case, verdict = judged
        event = Event(change.commit or "", verdict.subject)
        self._verdicts.append(verdict)
        if case:
            self._config = case.config
            self._stops += stops_in(case)
            self._amendments += ((task, event) for task in amended_by(case))
            self._reverts |= {step.source: event.commit for step in case.identity.undone}
        if case and not change.merge:
            self._last_to_change |= dict.fromkeys(change.files, event.commit)
            self._plan_files += (
                (path, event) for path, f in change.files.items() if f.old and path in case.config.plans
            )
        self._batch.append(reading := CommitReading(self._repository, judged, self._differ))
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
        return Review(
            Report("commit", self._verdicts), commits.config, evidence.gate, list(reviews.values()), other, []
        )

    def _finish_batch(self) -> None:
        for reading in self._batch:
            self._work += reading.finish(self._code_of, self._homes, self._dictated)
        self._batch, self._batch_size = [], 0

    def _code_of(self, task: Task) -> PlanCode:
        if (task, self._config) not in self._code:
            self._code[task, self._config] = PlanCode(task, account_of(task, self._config))
        return self._code[task, self._config]

    def _add_amendments(self, reviews: dict[TaskKey, TaskReview], catalog: Catalog) -> None:
        """A change to a file that the plan hands over amends the plan too."""
        for task, event in self._amendments:
            if review := reviews.get(_latest_version(task, catalog).key):
                review.amendments.append(event)
        for review in reviews.values():
            if any(listed.given for listed in review.task.contract.files):
                of_given = (event for path, event in self._plan_files if review.task.hands_over(path))
                review.amendments = list(dict.fromkeys([*review.amendments, *of_given]))

    def _add_what_is_left(self, review: TaskReview, commits: TaskCommits) -> None:
        task, files, code = review.task, review.completion.files, self._code_of(review.task)
        review.unheld, review.restated = unheld_items(code, files), code.account.restated
        review.log_rows = [f"| {' | '.join(row.cells)} |" for row in commits.rows_for(task)]
        for work in review.work:
            if (revert := self._reverts.get(work.commit)) and commits.is_reverted(work.commit):
                message = f"{revert[:10]} reverts its commit {work.commit[:10]}"
                review.later_notes.append(Note("undone", task.plan, task.line, message))
        if files:
            review.later_notes += broken_checks(files, commits.parents[0], self._last_to_change)
            review.later_notes += unmet_must_haves(files)


def _latest_version(task: Task, catalog: Catalog) -> Task:
    """Return the task as the range leaves it. If it is gone by then, return it as it was."""
    tie, namesakes = tie_to(task), [other for other in catalog.by_id(task.id) if other.plan == task.plan]
    same = [other for other in namesakes if is_same_task(tie, other, catalog)]
    found = [other for other in same if other.key == task.key] or same or current_tasks(tie, catalog) or namesakes
    return found[0] if found else task

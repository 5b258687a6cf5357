"""Whether a task is complete, for `done` and `review`: by its commits, their verdicts, and the files that they leave.

A tick or a summary is no evidence.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cached_property, partial
from itertools import chain, islice
from typing import NamedTuple

from onplan.base.errors import ShallowError
from onplan.base.shell_words import onplan_command
from onplan.change import FileChange, SearchableTree, first_of
from onplan.checks.evaluator import Evaluator, Failure
from onplan.checks.files import Snapshot
from onplan.daily.gate_passes import gate_state
from onplan.git.repository import Repository
from onplan.history.state import TaskState
from onplan.history.task_commits import TaskCommits
from onplan.jobs.branches import LocalBranches
from onplan.jobs.ranges import Range
from onplan.jobs.started import started_plan
from onplan.jobs.stored import RangeCheck
from onplan.judge import Options
from onplan.log import log_of
from onplan.plan.contract import Check, Listed
from onplan.plan.model import Task
from onplan.rules.case import PAST_TENSE, is_plan_or_log, stop_step
from onplan.rules.diff_stat import ends_as_planned, is_in_place
from onplan.rules.plan import as_finding
from onplan.scope.scope import Scope
from onplan.verdict import Finding, Verdict

_MOST_FAILURES = 50


class FinishedFiles:
    """What a task's commits did between them. `work` has them with its follow-ups, parents before children."""

    def __init__(
        self, tree_at: Callable[[str | None], SearchableTree], commits: TaskCommits, task: Task, work: list[str]
    ) -> None:
        self.tree_at = tree_at
        self._commits = commits
        self.task = task
        self.work = work
        if work[0] in commits.history.cut_points:
            raise ShallowError(f"it does not show what the commit of task {task.id} changed")
        self.before = self.tree_at(first_of(commits.history.commit(work[0]).parents))
        self.last = self._first_with_all_work()
        self.after = self.tree_at(self.last)
        self.touched = commits.paths_changed_by(work)
        self.scope = Scope(task, self.before, self.touched)
        self.is_plan_or_log = partial(is_plan_or_log, self.scope, commits.catalog.is_log, commits.config)

    @cached_property
    def final_checks(self) -> list[Check]:
        """The checks that are to hold once the task is finished.

        In a task of several commits, a block of the prose may show a file on the way, so it is not among them.
        """
        checks = [check for check in self.task.contract.checks if check.rule != "diff-stat"]
        if self.task.takes_several_commits:
            checks = [check for check in checks if check.rule == "checks" or check.kind == "search"]
        return [c for c in checks if not c.is_for_each_commit and self._commits.config.level(c.rule) != "off"]

    def evaluator(self, commit: str | None = None) -> Evaluator:
        """Return what works out checks on the task's finished files, or on those of a later commit."""
        files = Snapshot(self.tree_at(commit or self.last), {})
        return Evaluator(self.scope, files, self.is_plan_or_log, lambda: self.before)

    @cached_property
    def failures(self) -> list[tuple[Check, Failure]]:
        """Each way in which the finished files do not meet one of the final checks."""
        evaluator = self.evaluator()
        return [(check, failure) for check in self.final_checks for failure in evaluator.failures(check)]

    def departures(self) -> Iterator[tuple[Listed, str]]:
        """Yield each required entry of the list that is not changed as planned, with what became of its file."""
        for listed in self.scope.files:
            actual = self._departure(listed) if listed.required else None
            if actual:
                yield listed, f"{listed.path} is {actual}, but the plan has it {PAST_TENSE[listed.action]}"

    def _departure(self, listed: Listed) -> str | None:
        """Return how a required file departs from its entry, in words that follow "PATH is", or None if it does not.

        Whether a file to create was there already is for each commit's verdict. Only how it ends matters here.
        """
        file = FileChange(listed.path, self.before.entry(listed.path), self.after.entry(listed.path))
        if listed.path not in self.touched and listed.action != "delete":
            if not file.new:
                return "missing"
            return None if is_in_place(listed, file.new, self.before) else "unchanged by the task's commits"
        if ends_as_planned(listed, file):
            return None
        if listed.action == "delete":
            return "still there"
        return "back as it was" if file.new else "deleted"

    def _first_with_all_work(self) -> str:
        """Return the task's last commit or, if its commits are on several lines, the merge that joins them."""
        history = self._commits.history
        *earlier, last = self.work
        if apart := [oid for oid in earlier if not history.is_ancestor(oid, last)]:
            for later in history.descendants(last, self._commits.parents[0]):
                if all(history.is_ancestor(oid, later) for oid in apart):
                    return later
        return last


class Completion(NamedTuple):
    """One task, and what is left of it."""

    task: Task
    errors: list[tuple[str, Finding]]  # of its commits, each after its commit
    unfinished: list[Finding]
    files: FinishedFiles | None  # None if it has no commit

    @property
    def left(self) -> list[Finding]:
        errors = (error._replace(message=f"in commit {oid[:10]}, {error.message}") for oid, error in self.errors)
        return [*errors, *self.unfinished]

    @property
    def has_nothing_left(self) -> bool:
        return not self.errors and not self.unfinished


class Evidence:
    """Weighs what history proves of tasks. `verdicts` has those of any commits that are judged already."""

    def __init__(self, repository: Repository, commits: TaskCommits, verdicts: Iterable[Verdict] = ()) -> None:
        self._repository = repository
        self._commits = commits
        self._verdicts = {verdict.commit: verdict for verdict in verdicts}
        self.gate = gate_state(repository, commits)

    def completions(self, tasks: Sequence[Task]) -> list[Completion]:
        work = list(map(self._commits.work_on, tasks))
        self._judge(set(chain.from_iterable(work)) - self._verdicts.keys())
        return list(map(self._completion, tasks, work))

    def _judge(self, oids: Collection[str]) -> None:
        """Judge the commits as `onplan check` does when it is given just these."""
        if not oids:
            return
        repository = self._repository
        commits = [(oid, self._commits.history.change(oid).parents) for oid in self._commits.in_order(oids)]
        span = Range(commits, LocalBranches(repository), before=repository.shared_branches(), is_clone=True)
        check = RangeCheck(repository, span, started=started_plan(repository))
        self._verdicts |= {verdict.commit: verdict for verdict in check.verdicts(Options())}

    def _completion(self, task: Task, work: list[str]) -> Completion:
        state = TaskState(task, self._commits)
        files = FinishedFiles(self._repository.objects.tree, self._commits, task, work) if work else None
        left = [*_unreadable(task), *_lacking_commits(state, bool(work))]
        errors = []
        settled = set()  # the rules and paths that a commit's verdict has already refused or waived
        for oid in work:
            for finding in self._verdicts[oid].findings:
                is_error = _counts_as_error(finding, task)
                if is_error:
                    errors.append((oid, finding._replace(severity="error")))
                if is_error or finding.waiver:
                    settled.add((finding.rule, finding.path))
        if files:
            left += (finding for finding in self._unmet_plan(files) if (finding.rule, finding.path) not in settled)
            left += self._failed_row(state)
        if halt := state.halt:
            step = "Clear what stopped it, finish the task, and write its summary anew."
            left.append(Finding("plan", f"its summary says that it is {halt}", step, None, None, task.plan, task.line))
        if self._commits.config.requires_gate and self.gate != "passed":
            step = f"Run `{onplan_command('gate', task.id)}`, with nothing uncommitted."
            left.append(Finding("gate", "the gate has not passed here on the last commit's files", step))
        return Completion(task, errors, left, files)

    def _unmet_plan(self, files: FinishedFiles) -> Iterator[Finding]:
        """Yield the required files and the checks that the task's last commit leaves undone."""
        task = files.task
        step = self._how_to_finish(task)
        for listed, message in files.departures():
            yield Finding("diff-stat", message, step, listed.path, None, task.plan, listed.line)
        for check, failure in islice(files.failures, _MOST_FAILURES):
            if failure.is_sure:
                found = Finding(check.rule, failure.message, step, failure.path, failure.line, task.plan, check.line)
                yield found._replace(detail=failure.detail)

    def _how_to_finish(self, task: Task) -> str:
        if task.is_open_ended:
            how = f"in a commit that names the task with {task.how_to_name}"
        elif any(TaskState(task, self._commits).unused_subjects()):
            how = "in the task's next commit"
        elif self._commits.config.follow_ups:
            how = f"in a commit with the trailer `Plan-Task: {task.id}`"
        else:
            return f"Fold that into the task's commit. If the plan does not fit the code, {stop_step(None)}"
        return f"Make it so, {how}. If the plan does not fit the code, {stop_step(None)}"

    def _failed_row(self, state: TaskState) -> Iterator[Finding]:
        if row := state.failed_row:
            task = state.task
            config = self._commits.config
            log = log_of(task, config, self._commits.tree)
            message = f"its row in the log says: {row.remarks(config.log_column) or 'stopped'}"
            step = f"Once the task succeeds, add a new row with `{onplan_command('log', task.id)}`, and commit that."
            yield Finding("log-row", message, step, log, row.line, task.plan, task.log_row_line or task.line)


def _unreadable(task: Task) -> Iterator[Finding]:
    """Yield the faults that keep part of the task from being checked, whatever the preset makes of them."""
    faults = task.contract.faults if task.contract.is_broken else []
    step = f"This is not yours to mend, so {stop_step(None)}"
    for fault in [*faults, *task.contract.bad_blocks]:
        yield as_finding(fault, task.plan)._replace(severity="error", help=step)


def _lacking_commits(state: TaskState, has_work: bool) -> Iterator[Finding]:
    task = state.task
    subjects = list(state.unused_subjects()) if task.has_fixed_subjects else []
    if has_work and not subjects:
        return
    if stop := state.stop:
        message = f"it was stopped in {stop.commit[:10]}: {stop.reason}"
        step = "Whoever plans the work has to answer that."
        yield Finding("subject", message, step, None, None, task.plan, task.line)
    for subject in subjects:
        step = "Carry it out, and commit it under that subject."
        yield Finding("subject", f'it has no commit "{subject}"', step, None, None, task.plan, task.subjects[subject])
    if not subjects:
        step = f"Carry it out, and name it in the commit's message with {task.how_to_name}."
        yield Finding("subject", "it has no commit", step, None, None, task.plan, task.line)


def _counts_as_error(finding: Finding, task: Task) -> bool:
    """Return True for an error, and for a broken check on a commit's own lines, which counts under every preset."""
    if finding.rule == "checks" and finding.is_lowered and not finding.waiver:
        return any(check.is_for_each_commit and check.line == finding.plan_line for check in task.contract.checks)
    return finding.severity == "error"

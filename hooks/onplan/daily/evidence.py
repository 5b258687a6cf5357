"""Whether a task is complete, for `done` and `review`: by its commits, their verdicts, its claims and the gate.

A summary is no evidence, and neither is a tick, except for a spec's box: `ticked.py` has what that needs.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from onplan.base.errors import ShallowError
from onplan.base.progress import checking_commits, counting
from onplan.base.shell_words import onplan_command
from onplan.change import Tree, first_of
from onplan.config import CONFIG_PATH
from onplan.daily.claims import Claim, as_doubts, claims_of
from onplan.daily.gate_runs import GateState, LastRun
from onplan.daily.other_states import Conflicts, failed_checks_since_added, held_to
from onplan.daily.task_work import JudgedCommit, TaskWork
from onplan.daily.ticked import TickedBoxes
from onplan.git.repository import Repository
from onplan.history.classify.identity import Identity
from onplan.history.state import TaskState
from onplan.history.task_commits import TaskCommits
from onplan.jobs.branches import LocalBranches
from onplan.jobs.governing import Overrides, cached_plans
from onplan.jobs.ranges import Range
from onplan.jobs.started import started_plan
from onplan.jobs.stored import Judged, Outside, RangeCheck
from onplan.judge import Options
from onplan.log import log_of
from onplan.plan.contract import Check
from onplan.plan.model import Task
from onplan.plan.prose.gate import expected_gate
from onplan.rules.case import Governing, stop_step
from onplan.rules.plan import as_finding
from onplan.verdict import Finding


class Completion(NamedTuple):
    """One task, and what is left of it."""

    task: Task
    errors: list[tuple[str, Finding]]  # of its commits, each after its commit
    unfinished: list[Finding]
    work: TaskWork | None  # None if it has no commit
    claims: list[Claim]
    gate: GateState | None  # None if neither its plan nor the config asks for the gate, or that is not checked here
    gate_problem: str = ""
    beside_gate: Sequence[str] = ()  # the untracked files that were there when the gate passed

    @property
    def left(self) -> list[Finding]:
        errors = (error._replace(message=f"in commit {oid[:10]}, {error.message}") for oid, error in self.errors)
        return [*errors, *self.unfinished]

    @property
    def has_nothing_left(self) -> bool:
        return not self.errors and not self.unfinished


def as_evidence(judged: Judged) -> JudgedCommit:
    """Return what is worth keeping of a judged commit. Its case holds all the plans of its time."""
    return JudgedCommit(judged.change, judged.case.identity if judged.case else Identity("unplanned"), judged.verdict)


class Evidence:
    """Weighs what history proves of tasks.

    For a range, `judged` has its commits, and `outside` the plans that it lands on. In CI there is no receipt of the
    gate, so `checks_gate` is off.
    """

    def __init__(
        self,
        repository: Repository,
        commits: TaskCommits,
        plans: Governing | None = None,
        judged: Mapping[str, JudgedCommit] | None = None,
        outside: Outside | None = None,
        checks_gate: bool = True,
    ) -> None:
        self._repository = repository
        self._commits = commits
        self._plans = plans or Governing(commits.config, commits.catalog, commits.tree, is_governed=True)
        self._judged = dict(judged or {})
        self._outside = outside
        self._conflicts = Conflicts(repository, commits)
        self._boxes = TickedBoxes(commits)
        self._last_run = LastRun(repository, commits) if checks_gate and commits.config.gate_command else None

    @property
    def gate(self) -> GateState | None:
        """How the gate's last run on these files ended, or None if no gate is checked."""
        return self._last_run.state if self._last_run else None

    @property
    def beside_gate(self) -> list[str]:
        return self._last_run.untracked if self._last_run and self.gate == "passed" else []

    def completions(self, tasks: Sequence[Task]) -> list[Completion]:
        work = self._work_on(tasks)
        return list(map(self._completion, counting("Checking tasks", tasks, len(tasks)), work))

    def failing_later_checks(self, tasks: Sequence[Task]) -> list[Finding]:
        """Return what the tasks' work fails of the checks that the target has added since the range left it."""
        findings: list[Finding] = []
        for task, work in zip(tasks, self._work_on(tasks), strict=True):
            state = TaskState(task, self._commits)
            is_finished = state.is_marked_finished if task.is_open_ended else state.is_done
            for claim in failed_checks_since_added(self._outside, work) if work and self._outside else ():
                is_due = is_finished or (isinstance(claim.about, Check) and claim.about.is_for_each_commit)
                failures = claim.failures if is_due else as_doubts(claim.failures)
                findings += (failure._replace(help=self._how_to_finish(task)) for failure in failures)
        return findings

    def _work_on(self, tasks: Sequence[Task]) -> list[TaskWork | None]:
        """Return each task's work, after judging those of its commits that are not judged yet."""
        work = list(map(self._commits.work_on, tasks))
        for task, oids in zip(tasks, work, strict=True):
            if oids and oids[0] in self._commits.history.cut_points:
                raise ShallowError(f"it does not show what the commit of task {task.id} changed")
        unjudged = set(chain.from_iterable(work)) - self._judged.keys()
        from_before_a_config = set(filter(self._had_no_config, unjudged))
        self._judge(unjudged - from_before_a_config, Overrides())
        config = self._commits.config
        for oid in sorted(from_before_a_config):
            config = cached_plans(self._repository).with_places_of(self._tree_before(oid), config)
        self._judge(from_before_a_config, Overrides(config))
        found: list[TaskWork | None] = []
        for task, oids in zip(tasks, work, strict=True):
            own = [self._judged[oid] for oid in oids]
            found.append(TaskWork(self._repository, self._commits, self._plans, task, own) if own else None)
        return found

    def _had_no_config(self, oid: str) -> bool:
        return not self._tree_before(oid).entry(CONFIG_PATH)

    def _tree_before(self, oid: str) -> Tree:
        history = self._commits.history
        return history.tree(first_of(history.commit(oid).parents))

    def _judge(self, oids: Collection[str], overrides: Overrides) -> None:
        """Judge the commits as `onplan check` does when it is given just these."""
        if not oids:
            return
        repository = self._repository
        commits = [(oid, self._commits.history.change(oid).parents) for oid in self._commits.in_order(oids)]
        span = Range(commits, LocalBranches(repository), before=repository.shared_branches(), is_clone=True)
        check = RangeCheck(repository, span, overrides, started_plan(repository))
        for judged in checking_commits(check.judged(Options()), len(commits)):
            self._judged[judged.change.commit or ""] = as_evidence(judged)

    def _completion(self, task: Task, work: TaskWork | None) -> Completion:
        state = TaskState(task, self._commits)
        claims = self._claims(work) if work else []
        errors = []
        settled = set()  # the rules and paths that a commit's verdict has already refused or waived
        for judged in work.own if work else ():
            for finding in judged.verdict.findings:
                if finding.severity == "error":
                    errors.append((judged.change.commit or "", finding))
                if finding.severity != "warning":
                    settled.add((finding.rule, finding.path))
        lacking = self._boxes.left_of(task, bool(work)) if task.box else _lacking_commits(state, bool(work))
        left = [*_unreadable(task), *lacking]
        for failure in chain.from_iterable(claim.failures for claim in claims):
            if failure.severity == "error" and (failure.rule, failure.path) not in settled:
                left.append(failure._replace(help=self._how_to_finish(task)))
        if work:
            left += self._failed_row(state)
        if halt := state.halt:
            step = "Clear what stopped it, finish the task, and write its summary anew."
            left.append(Finding("plan", f"its summary says that it is {halt}", step, None, None, task.plan, task.line))
        gate, problem = self._gate_of(task)
        if problem and self._commits.config.requires_gate:
            step = f"Run `{onplan_command('gate', task.id)}`, with nothing uncommitted."
            left.append(Finding("gate", problem, step))
        return Completion(task, errors, left, work, claims, gate, problem, self.beside_gate)

    def _claims(self, work: TaskWork) -> list[Claim]:
        claims = self._conflicts.looked_at(work, claims_of(work))
        return held_to(self._outside, work, claims) if self._outside else claims

    def _gate_of(self, task: Task) -> tuple[GateState | None, str]:
        config = self._commits.config
        if self._last_run and (config.requires_gate or expected_gate(task, config.gate_text).line):
            return self._last_run.result_for(task)
        return None, ""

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

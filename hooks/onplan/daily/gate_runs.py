"""The gate's last run in this worktree: recording it, and holding a task to it later."""

from contextlib import suppress
from typing import Literal

from onplan.base.errors import OnplanError
from onplan.change import Receipt, first_of
from onplan.config import Config, ConfigError
from onplan.git.changes import staged_change
from onplan.git.index import index_entries, work_tree_staged
from onplan.git.repository import Repository
from onplan.history.state import TaskState
from onplan.history.task_commits import TaskCommits
from onplan.jobs.governing import CommittedPlans
from onplan.jobs.receipts import read_receipt, write_receipt
from onplan.message import Message
from onplan.plan.contract import Gate
from onplan.plan.model import Task
from onplan.plan.prose.gate import expected_gate

GateState = Literal["passed", "failed", "not run"]


def gate_in_json(state: GateState | None) -> GateState | None:
    """Return the value of the top-level `gate` in JSON, which has only ever told a pass from the lack of one."""
    return "not run" if state == "failed" else state


class RunRecorder:
    """Notes the files on disk before the gate runs, to leave a receipt for them."""

    def __init__(self, repository: Repository, config: Config, task: Task | None) -> None:
        self._repository = repository
        self._task_id = task.id if task else ""
        # Where no commit needs the receipt, a git folder that cannot be written must not fail the gate.
        self._tolerated = () if config.requires_gate else (OnplanError, OSError)
        self._before: Receipt | None = None
        with suppress(*self._tolerated):
            write_receipt(repository, None)  # an earlier pass must not outlive a failure
            self._before = self._files_on_disk()

    def record(self, tests: int | None, last_line: str, problem: str | None) -> list[str]:
        """Leave the receipt. After a pass, return the paths that changed while it ran, less new untracked files."""
        if not (before := self._before):
            return []
        after = before
        with suppress(*self._tolerated):
            write_receipt(self._repository, before._replace(tests=tests, last_line=last_line, problem=problem))
            after = before if problem else self._files_on_disk()
        paths = before.entries.keys() | (after.entries.keys() - after.untracked)
        unchanged = object()  # None would not do: it stands for a deleted file
        return sorted(p for p in paths if before.entries.get(p, unchanged) != after.entries.get(p, unchanged))

    def _files_on_disk(self) -> Receipt:
        """Return a receipt for the work tree, as `git add --all` would stage it."""
        head = self._repository.head
        with work_tree_staged(self._repository) as aside:
            files = staged_change(aside, Message(""), [head] if head else []).files
        tracked = index_entries(self._repository)
        untracked = frozenset(path for path, file in files.items() if file.new and path not in tracked)
        return Receipt(self._task_id, head, {path: file.new for path, file in files.items()}, untracked)


class LastRun:
    """The gate's last run, if that was on the files of the latest commit, the logs and the plans aside.

    `untracked` has the files that were beside those. They may be an earlier run's output, or work that was never added.
    """

    def __init__(self, repository: Repository, commits: TaskCommits) -> None:
        self._commits = commits
        receipt = read_receipt(repository)
        self._receipt = receipt if receipt and _is_for_latest_commit(receipt, commits) else None
        self._why_unrun = "the gate has not passed here on the last commit's files"
        if self.state == "passed" and not _has_its_gate(repository, commits):
            self._receipt = None
            self._why_unrun = "these commits change `gate.run`, so no run here is the gate of their target"
        loose = (path for path in (self._receipt.untracked if self._receipt else ()) if not commits.tree.entry(path))
        self.untracked = sorted(path for path in loose if not _is_plan_or_log(path, commits))

    @property
    def state(self) -> GateState:
        if not self._receipt:
            return "not run"
        return "failed" if self._receipt.problem else "passed"

    def result_for(self, task: Task) -> tuple[GateState, str]:
        """Return how the run stands by the task's own expectation and, unless it has passed, why."""
        receipt = self._receipt
        unrun = self._why_unrun
        if not receipt:
            return "not run", unrun
        if receipt.problem:
            return "failed", f"the gate failed on the last commit's files: {receipt.problem}"
        expected = expectation(task, self._commits)
        if receipt.last_line is None:  # it does not say what was printed, so it speaks only of its own task's plan
            return ("passed", "") if receipt.task == task.id or not expected.line else ("not run", unrun)
        if problem := next(expected.departures(receipt.last_line, receipt.tests), None):
            return "failed", f"the gate's last run does not meet this task's plan: {problem}"
        return "passed", ""


def _has_its_gate(repository: Repository, commits: TaskCommits) -> bool:
    """Return True if `onplan gate` runs the command that counts. For a range, that is the one from before it."""
    try:
        own = CommittedPlans(repository).config_at(first_of(commits.parents))
    except ConfigError:
        return False
    return own.gate_command in (None, commits.config.gate_command)


def _is_for_latest_commit(receipt: Receipt, commits: TaskCommits) -> bool:
    history, tree = commits.history, commits.tree
    changed = history.diff(receipt.base, first_of(commits.parents))
    for path in receipt.differing(changed, history.tree(receipt.base).entry, tree.entry):
        is_loose = path in receipt.untracked and not tree.entry(path)  # such as the output of an earlier run
        if not is_loose and not _is_plan_or_log(path, commits):
            return False
    return True


def expectation(task: Task, commits: TaskCommits, has_uncommitted: bool = False) -> Gate:
    """Return what the task's plan expects of the gate now. Later work may add tests, and change the last line."""
    expected = expected_gate(task, commits.config.gate_text)
    state = TaskState(task, commits)
    if not expected.line or not state.is_done or (has_uncommitted and state.takes_commits):
        return expected
    if _has_later_work(task, commits):
        return expected._replace(last_line=None, is_floor=True)
    return expected._replace(is_floor=True) if has_uncommitted else expected


def _has_later_work(task: Task, commits: TaskCommits) -> bool:
    """Return True if the latest commit has other work than the task's own commits left, as a squash has too."""
    last = commits.in_order(commits.commits_of(task))[-1]
    if len(commits.tasks_of(last)) > 1:
        return True
    changed = commits.history.diff(last, first_of(commits.parents))
    return not all(_is_plan_or_log(path, commits) or task.is_bookkeeping(path) for path in changed)


def _is_plan_or_log(path: str, commits: TaskCommits) -> bool:
    return commits.catalog.is_log(path) or commits.config.is_plan_file(path)

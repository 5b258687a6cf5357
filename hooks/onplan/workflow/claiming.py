"""Hands out tasks to worktrees, one worktree at a time."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from filelock import FileLock, Timeout

from onplan.base.errors import OnplanError
from onplan.git.repository import Repository
from onplan.history.standing import State
from onplan.history.state import may_be_done_on
from onplan.jobs.started import started_plan
from onplan.verdict import Finding
from onplan.workflow.starting import Start, obstacles
from onplan.workflow.status import Status
from onplan.workflow.survey import survey

_WAIT_SECONDS = 120


@contextmanager
def claim_lock(repository: Repository) -> Iterator[None]:
    """Keep the other worktrees from starting a task. The system holds the lock, and drops it when the process ends."""
    path = os.path.join(repository.common_dir, "onplan", "start.lock")
    os.makedirs(os.path.dirname(path), exist_ok=True)
    try:
        with FileLock(path, timeout=_WAIT_SECONDS):
            yield
    except Timeout:
        raise OnplanError(f"another `onplan start` has been running for {_WAIT_SECONDS} seconds: try again") from None


class NextTask:
    """The task that `start --next` gives this worktree, if any. Make it under the lock.

    An unfinished task that is started here comes first, so that asking again, as after a crash, loses nothing.
    """

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._status = status = survey(repository)
        self.start: Start | None = None
        self.findings: list[Finding] = []
        self.notes: list[str] = []
        for task in status.to_resume or status.ready:
            if may_be_done_on(task, repository.branch, status.commits.config) and not self.start:
                copy = started_plan(repository)
                self._try(Start(task, status.commits, copy if copy and copy.path == task.plan else None))
        if not self.start:
            self.notes.append(_why_none(status, repository.branch))

    def _try(self, start: Start) -> None:
        """Take the task, unless its own plan stands in the way. An unclean work tree would stop any other too."""
        findings = obstacles(self._repository, start, self._status.elsewhere)
        errors = [finding for finding in findings if finding.severity == "error" and finding.plan]
        if errors and not self._status.to_resume:
            self.notes.append(f"Task {start.task.id} is passed over: {errors[0].message} ({errors[0].plan}).")
        else:
            self.start, self.findings = start, findings


def _why_none(status: Status, branch: str | None) -> str:
    if other := next((task for task in status.ready if not may_be_done_on(task, branch, status.commits.config)), None):
        here = branch or "a detached HEAD"
        return f"onplan: no task is ready for {here}; task {other.id} is, on the branch {other.branch}"
    states: tuple[State, ...] = ("done", "under way", "stopped", "open")
    tally = ", ".join(f"{len(tasks)} {state}" for state in states if (tasks := status.in_state(state)))
    why = " An open task waits for its dependencies, and for any that shares a file." if status.in_state("open") else ""
    return f"onplan: no task is ready ({tally or 'none is planned'}).{why} `onplan status` lists the tasks."

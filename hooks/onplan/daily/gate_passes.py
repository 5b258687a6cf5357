"""Which files the gate has passed on in this worktree: recording a pass, and asking about one later."""

from contextlib import suppress
from typing import Literal

from onplan.base.errors import OnplanError
from onplan.change import Receipt, first_of
from onplan.config import Config
from onplan.git.changes import staged_change
from onplan.git.index import index_entries, work_tree_staged
from onplan.git.repository import Repository
from onplan.history.task_commits import TaskCommits
from onplan.jobs.receipts import read_receipt, write_receipt
from onplan.message import Message
from onplan.plan.model import Task

GateState = Literal["passed", "not run"]


class PassRecorder:
    """Notes the files on disk before the gate runs, to leave a receipt for them if it passes."""

    def __init__(self, repository: Repository, config: Config, task: Task | None) -> None:
        self._repository = repository
        self._task_id = task.id if task else ""
        # Where no commit needs the receipt, a git folder that cannot be written must not fail the gate.
        self._tolerated = () if config.requires_gate else (OnplanError, OSError)
        self._before: Receipt | None = None
        with suppress(*self._tolerated):
            write_receipt(repository, None)  # an earlier pass must not outlive a failure
            self._before = self._files_on_disk()

    def record(self) -> list[str]:
        """Leave the receipt. Return the paths that changed while the gate ran, less untracked files that it created."""
        if not (before := self._before):
            return []
        after = before
        with suppress(*self._tolerated):
            write_receipt(self._repository, before)
            after = self._files_on_disk()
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


def gate_state(repository: Repository, commits: TaskCommits) -> GateState | None:
    """Return whether the gate has passed on the files of the latest commit, the logs and the plans aside.

    With no `gate.run` in the config, return None.
    """
    config = commits.config
    if not config.gate_command:
        return None
    if not (receipt := read_receipt(repository)):
        return "not run"
    store = repository.objects
    tip = first_of(commits.parents)
    tree = store.tree(tip)
    for path in receipt.differing(store.diff(receipt.base, tip), store.tree(receipt.base).entry, tree.entry):
        is_loose = path in receipt.untracked and not tree.entry(path)  # such as the output of an earlier run
        if not (is_loose or commits.catalog.is_log(path) or config.is_plan_file(path)):
            return "not run"
    return "passed"

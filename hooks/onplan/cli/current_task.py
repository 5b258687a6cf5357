"""The task that `log` and `gate` act on."""

from onplan.base.errors import OnplanError
from onplan.checks.governing import require_task
from onplan.checks.started import started_task
from onplan.git.repository import Repository
from onplan.plan.model import Task
from onplan.tasks.commits import Ledger


def current_task(repository: Repository, ledger: Ledger, task_id: str | None) -> Task:
    """The named task, else the started one, else the only open one that could be on this branch."""
    if task_id:
        return require_task(ledger.catalog, task_id)
    if task := started_task(repository, ledger.catalog):
        return task
    here = [task for task in ledger.catalog.tasks() if task.branch in (None, repository.branch)]
    candidates = [task for task in here if not ledger.is_done(task)] or here
    if len(candidates) != 1:
        raise OnplanError("no task is started: name one, or run `onplan start TASK` (`onplan status` lists them)")
    return candidates[0]

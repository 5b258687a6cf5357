"""The task that `log` and `gate` act on."""

from onplan.base.errors import OnplanError
from onplan.catalog.catalog import require_task
from onplan.git.repository import Repository
from onplan.history.state import TaskState, may_be_done_on
from onplan.history.task_commits import TaskCommits
from onplan.jobs.started import started_task
from onplan.plan.model import Task


def current_task(repository: Repository, commits: TaskCommits, task_id: str | None) -> Task:
    """Return the named task, else the started one, else the only open one that could be on this branch."""
    if task_id:
        return require_task(commits.catalog, task_id)
    if task := started_task(repository, commits.catalog):
        return task
    tasks = commits.catalog.governing_tasks()
    here = [task for task in tasks if may_be_done_on(task, repository.branch, commits.config)]
    candidates = [task for task in here if not TaskState(task, commits).is_done] or here
    if len(candidates) != 1:
        raise OnplanError("no task is started: name one, or run `onplan start TASK` (`onplan status` lists them)")
    return candidates[0]

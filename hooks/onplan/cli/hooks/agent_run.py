"""The agent hook's answers to the events of a run: its start, an approved plan, and a wish to stop."""

from onplan.base.text import counted, printable
from onplan.daily.status import Status
from onplan.git.repository import NotARepositoryError, Repository
from onplan.history.state import TaskState
from onplan.integrations.agent.daily_loop import daily_loop
from onplan.integrations.agent.events import AgentEvent
from onplan.integrations.agent.session import is_second_try, reason_to_go_on, start_approved_plan
from onplan.jobs.cases import commits_at_head
from onplan.jobs.elsewhere import Elsewhere
from onplan.jobs.started import started_task
from onplan.report.tasks import task_text
from onplan.scope.scope import Scope


def text_for(event: AgentEvent) -> str | None:
    """Return what the agent is to be told, or None. At a stop, any text sends it back."""
    try:
        repository = Repository(event.folder)
    except NotARepositoryError:
        return None
    with repository:
        if not repository.has_work_tree:
            return None
        if event.kind == "stop":
            return _at_stop(repository, event)
        if event.kind == "approved plan":
            text = start_approved_plan(repository, *event.approved_plan)
            return text and printable(text)
        return _at_start(repository, is_subagent=event.kind == "subagent start")


def _at_stop(repository: Repository, event: AgentEvent) -> str | None:
    lines = reason_to_go_on(repository)
    if not lines or (event.was_sent_back is None and is_second_try(repository)):
        return None
    return "\n".join(map(printable, lines))


def _at_start(repository: Repository, is_subagent: bool) -> str | None:
    """Return the started task's brief, else how to get one. A subagent has a job of its own, so it is offered none."""
    commits = commits_at_head(repository)
    loop = daily_loop(commits.config)
    task = started_task(repository, commits.catalog)
    applies = task and TaskState(task, commits).start_applies_on(repository.branch)
    if task and applies and not Elsewhere(repository, commits).has_left_it_behind(task):
        brief = task_text(Scope(task, repository.head_tree, None), commits.config)
        return f"{loop}\nA task is started in this worktree, so step 1 is done. Its brief:\n\n{brief}"
    if is_subagent or not commits.config.exists:
        return None
    status = Status(repository, commits)
    if not status.ready:
        return f"{loop}\nNo task is started here, and none is ready."
    # Agents that start together would all take a task that was named here.
    ready = f"{counted(len(status.ready), 'task')} can begin"
    return f"{loop}\nNo task is started here, and {ready}. `onplan start --next` gives you one of your own."

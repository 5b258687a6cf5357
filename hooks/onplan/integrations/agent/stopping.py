"""Whether an agent that wants to stop is sent back to its task, and why."""

import os

from onplan.base.disk import remove_file, write_file
from onplan.base.text import in_turn, quoted
from onplan.git.patches import work_tree_staged
from onplan.git.repository import Repository
from onplan.history.state import started_task_applies, unused_subject
from onplan.jobs.cases import commits_at_head
from onplan.jobs.judged import is_ignored_here
from onplan.jobs.staged import check_change, index_change
from onplan.jobs.started import started_plan, started_task
from onplan.judge import Options
from onplan.plan.model import Task
from onplan.rules.case import stop_command
from onplan.verdict import Finding, where_to_read

_MOST_ERRORS = 10
_SENT_BACK = "sent-back"


def reason_to_go_on(repository: Repository) -> list[str]:
    """Return the lines that send the agent back, or none if it may stop."""
    commits = commits_at_head(repository)
    task = started_task(repository, commits.catalog)
    if not task or not commits.config.can_refuse or not started_task_applies(task, repository.branch, commits):
        return []
    errors = _errors_on_disk(repository)
    if errors is None or is_ignored_here(repository):
        return []
    if errors:
        lines = [f"- [{error.rule}] {error.message}. {error.help}" for error in errors[:_MOST_ERRORS]]
        heading = f"onplan: the work on task {task.id} would be refused."
        return [heading, *lines, _if_it_cannot(task), where_to_read(errors)]
    if task.has_fixed_subjects and (subject := unused_subject(task, commits)):
        commit = ", then ".join(f"`{line}`" for line in in_turn("git add -A", quoted("git", "commit", "-m", subject)))
        return [
            f"onplan: task {task.id} has work that is not committed. If it is finished, run {commit}.",
            _if_it_cannot(task),
        ]
    return []


def is_second_try(repository: Repository) -> bool:
    """Return True at every other call. This is for an agent that does not say whether it has been sent back."""
    mark = repository.state_file(_SENT_BACK)
    if os.path.exists(mark):
        remove_file(mark)
        return True
    write_file(mark, b"")
    return False


def _errors_on_disk(repository: Repository) -> list[Finding] | None:
    """Return the errors of `check --worktree`, or None if nothing has changed. A started plan's own file is no work."""
    copy = started_plan(repository)
    with work_tree_staged(
        repository, leaving_out=[copy.path] if copy and not os.path.isabs(copy.path) else []
    ) as aside:
        change = index_change(aside, None, amend=False, is_on_disk=True)
        if not change.files:
            return None
        report = check_change(aside, change, Options(), has_message=False)
    return [finding for _, finding in report.findings if finding.severity == "error"]


def _if_it_cannot(task: Task) -> str:
    stop = f"`{stop_command(task)}`"
    return f"If it cannot be done as planned, run {stop} and report that. If you only have a question, ask it again."

"""Starts the plan that the user has approved in an agent's plan mode."""

import os

from onplan.base import limits
from onplan.base.disk import read_file
from onplan.base.encoding import to_git
from onplan.base.text import first_few
from onplan.catalog.catalog import UncommittedPlan
from onplan.git.repository import Repository
from onplan.history.state import started_task_applies
from onplan.jobs import started
from onplan.jobs.cases import commits_at_head, commits_with
from onplan.workflow.starting import plan_path

_LISTED = 30
_UNNAMED = "approved-plan.md"


def start_approved_plan(repository: Repository, text: str | None, file: str | None) -> str | None:
    """Start the plan if the config asks for that and it lists files. Return what the agent is to be told."""
    commits = commits_at_head(repository)
    if not commits.config.starts_approved_plans or not (text or file):
        return None
    current, kept = started.started_task(repository, commits.catalog), started.started_plan(repository)
    if kept and kept.ends_when_done:
        started.forget(repository)
    elif current and started_task_applies(current, repository.branch, commits):
        return f"onplan: task {current.id} stays the started one, so its files still bind, whatever this plan lists."
    path = plan_path(repository, file or repository.state_file(_UNNAMED))
    data = to_git(text) if text else read_file(os.path.join(repository.root, path), limits.PLAN_BYTES)
    copy = UncommittedPlan(path, repository.head, data, ends_when_done=True)
    catalog = commits_with(repository, copy).catalog
    task = next((task for task in catalog.plan(path).tasks if task.contract.is_readable and task.contract.files), None)
    if not task:
        return "onplan: this plan has no list of files that could be read, so no work is checked against it."
    started.remember(repository, task, catalog, copy)
    files = first_few(list(dict.fromkeys(listed.path for listed in task.contract.files)), _LISTED)
    return (
        f"onplan: this plan is now the started task, {task.id}. Edits and commits must keep to its files: {files}. "
        "That lasts until it is done, another plan is approved, or the user runs `onplan start --clear`."
    )

"""The prepare-commit-msg hook."""

import os

from onplan.base.disk import read_file, write_file
from onplan.base.encoding import from_git, to_git
from onplan.git.messages import template_comment, with_trailer
from onplan.git.repository import Repository
from onplan.history.state import TaskState
from onplan.jobs.cases import commits_at_head
from onplan.jobs.elsewhere import start_applies
from onplan.jobs.started import started_task


def prepare_commit_msg(arguments: list[str], only: str | None) -> int:
    """Fill in the started task's subject, where the user has given no message."""
    source = arguments[1] if len(arguments) > 1 else os.environ.get("PRE_COMMIT_COMMIT_MSG_SOURCE", "")
    if source not in ("", "template"):
        return 0
    with Repository() as repository:
        commits = commits_at_head(repository)
        task = started_task(repository, commits.catalog)
        if not task or not start_applies(repository, task, commits):
            return 0
        subject = TaskState(task, commits).next_subject if task.has_fixed_subjects else None
        template = read_file(arguments[0])
        gap = "\n" if template.startswith(b"\n") else "\n\n"
        text = (subject or task.title) + gap + from_git(template)
        if not subject:
            text = with_trailer(repository, text, f"Plan-Task: {task.id}", template_comment(repository, template))
        write_file(arguments[0], to_git(text))
    return 0

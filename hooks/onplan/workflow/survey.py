"""Gathers what `Status` needs from this worktree and the others."""

from onplan.base.errors import OnplanError
from onplan.catalog.catalog import Catalog
from onplan.git.repository import Repository
from onplan.git.workspace import uncommitted_paths
from onplan.git.worktrees import Worktree, other_worktrees
from onplan.history.commits import TaskCommits
from onplan.history.elsewhere import Elsewhere, OtherWorktree
from onplan.jobs.cases import commits_at_head
from onplan.jobs.started import started_plan, started_task, task_started_in
from onplan.plan.model import Task
from onplan.workflow.status import Status


def survey(repository: Repository) -> Status:
    commits = commits_at_head(repository)
    started = started_task(repository, commits.catalog)
    uncommitted = uncommitted_paths(repository) if started else ()
    return Status(commits, repository.branch, started, uncommitted, look_elsewhere(repository, commits))


def look_elsewhere(repository: Repository, commits: TaskCommits) -> Elsewhere:
    others = other_worktrees(repository)
    return Elsewhere(
        commits, [OtherWorktree(one.folder, one.head, _started_in(one, commits.catalog)) for one in others]
    )


def _started_in(worktree: Worktree, catalog: Catalog) -> Task | None:
    try:
        copy = started_plan(worktree)
        return task_started_in(worktree, catalog.with_uncommitted(copy) if copy else catalog)
    except OnplanError:  # a damaged file there is for that worktree to report
        return None

"""What the agent hook does around a run: it starts a plan that the user approves, and sends back an agent that would
stop with its task unfinished.
"""

import os

from onplan.base import limits
from onplan.base.disk import read_file, remove_file, write_file
from onplan.base.encoding import to_git
from onplan.base.shell_words import in_turn, quoted, root_pathspec
from onplan.base.text import first_few
from onplan.catalog.catalog import UncommittedPlan
from onplan.change import Entry, FileChange
from onplan.config import Config
from onplan.daily.start import plan_path
from onplan.git.checkout import nested_worktrees, uncommitted, unmerged_paths
from onplan.git.index import staged_entry, work_tree_staged
from onplan.git.repository import Repository
from onplan.history.state import TaskState
from onplan.jobs.cases import commits_at_head, commits_with
from onplan.jobs.elsewhere import start_applies
from onplan.jobs.judged import is_ignored_here
from onplan.jobs.staged import check_change, index_change
from onplan.jobs.started import forget, remember, started_plan, started_task
from onplan.judge import Options
from onplan.plan.model import Task
from onplan.rules.case import stop_command
from onplan.scope.scope import Scope
from onplan.verdict import Finding, where_to_read

_MOST_ERRORS = 10
_SENT_BACK = "sent-back"


_LISTED = 30
_UNNAMED = "approved-plan.md"


def reason_to_go_on(repository: Repository) -> list[str]:
    """Return the lines that send the agent back, or none if it may stop."""
    commits = commits_at_head(repository)
    task = started_task(repository, commits.catalog)
    if not task or not commits.config.can_refuse or not start_applies(repository, task, commits):
        return []
    if is_ignored_here(repository):
        return []
    not_work = _not_its_work(repository, task, commits.config)
    on_disk = _work_on_disk(repository, not_work)
    if on_disk is None:
        return []
    errors, conflicts = on_disk
    if conflicts:
        problem = f"onplan: task {task.id} has a conflict that is not resolved, in {first_few(conflicts)}."
        return [f"{problem} Edit out its markers, and stage that file, before you commit.", _if_it_cannot(task)]
    if errors:
        lines = [f"- [{error.rule}] {error.message}. {error.help}" for error in errors[:_MOST_ERRORS]]
        heading = f"onplan: the work on task {task.id} would be refused."
        return [heading, *lines, _if_it_cannot(task), where_to_read(errors)]
    if task.has_fixed_subjects and (subject := TaskState(task, commits).next_subject):
        left_out = [root_pathspec(path, "exclude") for path in (*nested_worktrees(repository), *not_work)]
        stage = quoted("git", "add", "--", ":/", *left_out) if left_out else "git add -A"
        commit = ", then ".join(f"`{line}`" for line in in_turn(stage, quoted("git", "commit", "-m", subject)))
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


def _not_its_work(repository: Repository, task: Task, config: Config) -> list[str]:
    """Return the new files that the task's commit is to leave out: drafts of plans, and a sandbox's empty files."""
    changed = uncommitted(repository)
    scope = Scope(task, repository.head_tree, None)
    copy = started_plan(repository)
    new = (path for path in changed.paths if not repository.head_tree.entry(path))
    drafts = [path for path in new if config.is_plan_file(path) and not scope.grants(path)]
    drafts = [path for path in drafts if not staged_entry(repository, path)]  # a commit would have it all the same
    own_plan = [copy.path] if copy and copy.path in changed.paths else []
    return list(dict.fromkeys([*own_plan, *drafts, *(path for path in changed.empty if not scope.lists(path))]))


def _work_on_disk(repository: Repository, not_work: list[str]) -> tuple[list[Finding], list[str]] | None:
    """Return the errors of `check --worktree` and the files with a conflict, or None if nothing has changed."""
    if unmerged := unmerged_paths(repository):
        return [], unmerged
    with work_tree_staged(repository, leaving_out=not_work) as aside:
        change = index_change(aside, None, amend=False, is_on_disk=True)
        if not change.files:
            return None
        if marked := [path for path, file in change.files.items() if _gains_markers(aside, file)]:
            return [], marked
        report = check_change(aside, change, Options(), has_message=False)
    return [finding for _, finding in report.findings if finding.severity == "error"], []


def _gains_markers(repository: Repository, file: FileChange) -> bool:
    """Return True if a file that was there before now has git's marks of a conflict."""

    def has_markers(entry: Entry) -> bool:
        data = b"\n" + repository.objects.read(entry.oid, limits.EDITED_FILE_BYTES)
        return b"\n<<<<<<< " in data and b"\n>>>>>>> " in data

    old, new = file.baseline, file.new
    return bool(old and new and old.is_file and new.is_file and has_markers(new) and not has_markers(old))


def _if_it_cannot(task: Task) -> str:
    stop = f"`{stop_command(task)}`"
    return f"If it cannot be done as planned, run {stop} and report that. If you only have a question, ask it again."


def start_approved_plan(repository: Repository, text: str | None, file: str | None) -> str | None:
    """Start the plan if the config asks for that and it lists files. Return what the agent is to be told."""
    commits = commits_at_head(repository)
    if not commits.config.starts_approved_plans or not (text or file):
        return None
    current = started_task(repository, commits.catalog)
    kept = started_plan(repository)
    if kept and kept.ends_when_done:
        forget(repository)
    elif current and TaskState(current, commits).start_applies_on(repository.branch):
        return f"onplan: task {current.id} stays the started one, so its files still bind, whatever this plan lists."
    path = plan_path(repository, file or repository.state_file(_UNNAMED))
    data = to_git(text) if text else read_file(os.path.join(repository.root, path), limits.PLAN_BYTES)
    copy = UncommittedPlan(path, repository.head, data, ends_when_done=True)
    catalog = commits_with(repository, copy).catalog
    task = next((task for task in catalog.plan(path).tasks if task.contract.is_readable and task.contract.files), None)
    if not task:
        return "onplan: this plan has no list of files that could be read, so no work is checked against it."
    remember(repository, task, catalog, copy)
    files = first_few(list(dict.fromkeys(listed.path for listed in task.contract.files)), _LISTED)
    return (
        f"onplan: this plan is now the started task, {task.id}. Edits and commits must keep to its files: {files}. "
        "That lasts until it is done, another plan is approved, or the user runs `onplan start --clear`."
    )

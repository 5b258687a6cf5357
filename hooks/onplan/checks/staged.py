"""Judging a change that is not stored yet: the index, or a patch in a scratch index."""

from onplan.base.errors import OnplanError
from onplan.change import Change, Origin
from onplan.checks.governing import GoverningByCommit, require_task
from onplan.checks.started import started_task
from onplan.config import CONFIG_PATH
from onplan.git.changes import next_parents, staged_change
from onplan.git.history import GitHistory
from onplan.git.repository import Repository
from onplan.judge import Options, judge
from onplan.message import Message
from onplan.plan.model import Task
from onplan.rules.case import Branches, Case
from onplan.tasks.classify import Classifier, Identity
from onplan.tasks.commits import TaskCommits, keys_of_message
from onplan.verdict import Report


def index_change(repository: Repository, message: Message | None, amend: bool) -> Change:
    repository.need_work_tree("checking the index (name a commit or a range instead)")
    origin: Origin = "amend" if amend else "index" if repository.git_file("SQUASH_MSG") is None else "squash"
    return staged_change(repository, message or Message(""), next_parents(repository, amend), origin)


def check_change(
    repository: Repository,
    change: Change,
    options: Options,
    governing_by_commit: GoverningByCommit | None = None,
    branch: str | None = None,
    task_id: str | None = None,
    has_message: bool = True,
) -> Report:
    governing_by_commit = governing_by_commit or GoverningByCommit(repository, cached=change.origin != "patch")
    governing = governing_by_commit.at(change.parents[0] if change.parents else None)
    if governing.failure and CONFIG_PATH not in change.files:
        raise OnplanError(f"the committed config is broken: {governing.failure}. Commit its repair first.")
    history = GitHistory(repository, change.parents, keys_of_message, cached=change.origin != "patch")
    task_commits = TaskCommits(history, governing.catalog, governing.config, change.parents)
    branches = Branches(branch or (None if change.origin == "patch" else repository.branch), repository.default_branch)
    classifier = Classifier(change, governing.config, task_commits, branches.name, not governing_by_commit.reviewed)
    task = require_task(governing.catalog, task_id) if task_id else None
    notes = []
    if has_message:
        identity = classifier.as_task(task) if task else classifier.identify()
    else:
        identity, note = _without_message(repository, classifier, task)
        notes.append(note)
    verdict = judge(Case(change, governing.config, task_commits, branches, identity), options)
    return Report("patch" if change.origin == "patch" else "staged", [verdict], notes)


def _without_message(repository: Repository, classifier: Classifier, task: Task | None) -> tuple[Identity, str]:
    """The change as the commit of the named task, else the started one, else the best fit."""
    change, task_commits, how = classifier.change, classifier.task_commits, "task"
    if not task and (len(change.parents) > 1 or classifier.is_planning):
        return Identity("merge" if change.merge else "planning"), "no message given: judged by what it changes"
    if not task:
        started = started_task(repository, task_commits.catalog)
        is_under_way = started and (started.dialect.open_ended or not task_commits.is_done(started))
        task = started if is_under_way else classifier.best_fit() or started
        how = "the started task," if task is started else "the best fit, task"
    if not task:
        return classifier.identify(), "no message given, no task started, and no task lists these files"
    subject = task_commits.unused_subject(task)
    identity = Identity("task" if subject or not task.subjects else "follow-up", [task])
    if subject:
        identity.subjects[task.id] = subject
        change.message = Message(subject)
    return identity, f"no message given: judged as {how} {task.id}; the subject is not checked"

"""Judging a change that is not stored yet: the index, or a patch in a scratch index."""

from onplan.catalog.catalog import require_task
from onplan.change import Change, Origin, first_of
from onplan.config import ConfigError
from onplan.git.changes import next_parents, staged_change
from onplan.git.repository import Repository
from onplan.history.classify import Classifier
from onplan.history.identity import Identity
from onplan.jobs.cases import Cases, local_branches
from onplan.jobs.governing import Overrides, config_while_broken, reviewed_tips
from onplan.jobs.started import started_copy, started_task
from onplan.judge import Options, judge
from onplan.message import Message
from onplan.plan.model import Task
from onplan.rules.branch import may_be_done_on
from onplan.rules.case import pathspec
from onplan.syntax.git_argv import GitCall
from onplan.verdict import Finding, Report

_ASK_FOR_A_CHANGE = ("diff-stat", "log-row", "given-files", "exact-edits", "content")


def index_change(repository: Repository, message: Message | None, amend: bool) -> Change:
    repository.need_work_tree("checking the index (name a commit or a range instead)")
    origin: Origin = "amend" if amend else "index" if repository.git_file("SQUASH_MSG") is None else "squash"
    return staged_change(repository, message or Message(""), next_parents(repository, amend), origin)


def check_new_commit(repository: Repository, message: Message | None, options: Options, call: GitCall | None) -> Report:
    """The commit that git is making. `call` is its command line, if that can be seen."""

    def check(amend: bool) -> Report:
        return check_change(repository, index_change(repository, message, amend), options, has_message=bool(message))

    report = check(bool(call and call.flags.get("amend")))
    if call is None and not report.ok and repository.head:
        # Nothing else tells an amend from a new commit, so either reading may pass; the range check decides.
        as_amend = check(True)
        return as_amend if as_amend.ok else report
    return report


def check_change(
    repository: Repository,
    change: Change,
    options: Options,
    overrides: Overrides | None = None,
    branch: str | None = None,
    task_id: str | None = None,
    has_message: bool = True,
) -> Report:
    is_patch, parent = change.origin == "patch", first_of(change.parents)
    fixed, plans_from = overrides or Overrides()
    branches = local_branches(repository, branch or (None if is_patch else repository.branch))
    copy = None if is_patch or plans_from else started_copy(repository)
    cases = Cases(repository, change.parents, parent, branches, cached=not is_patch, copy=copy)
    try:
        config = fixed or cases.by_commit.config_at(plans_from or parent)
    except ConfigError as error:
        config = config_while_broken(change, error)
    notes = []

    def identify(classifier: Classifier) -> Identity:
        task = require_task(classifier.catalog, task_id) if task_id else None
        if has_message:
            return (
                classifier.as_task(task)
                if task
                else classifier.identify(_holding_task(repository, classifier, branches.name))
            )
        identity, note = _without_message(repository, classifier, task)
        notes.append(note)
        return identity

    governing = cases.with_started_plan(cases.by_commit.at(parent, config, [plans_from] if plans_from else None))
    verdict = judge(cases.case(change, governing, branches, identify), options)
    if (
        config.plans_from.patterns
        and not plans_from
        and change.message.subject
        and verdict.tasks
        and not verdict.is_guess
    ):
        tips = reviewed_tips(config, repository.shared_branches(), branches.default())
        at_push = judge(
            cases.case(
                change,
                cases.by_commit.at(parent, config, list(tips.values())),
                branches,
                identify if has_message and not task_id else Classifier.identify,
            ),
            options,
        )
        verdict.findings += _warnings_of_push(at_push.findings, verdict.findings)
    if not is_patch:
        verdict.findings = _with_unstaged_work(repository, change, verdict.findings)
    return Report("patch" if is_patch else "staged", [verdict], notes)


def _holding_task(repository: Repository, classifier: Classifier, branch: str | None) -> Task | None:
    """The started task, while it is open and this is a branch for it."""
    change, commits = classifier.change, classifier.task_commits
    task = None if change.is_final else started_task(repository, commits.catalog)
    if not task or not may_be_done_on(task, branch, commits.config) or not commits.takes_commits(task):
        return None
    if task.dialect.is_shown_done(task, commits.catalog.plans):
        return None
    if change.origin == "amend" and repository.head:  # giving an older commit new words does not make it the task's
        commits.history.include(repository.head)
        before = {path: file.new for path, file in commits.history.change(repository.head).files.items()}
        is_only_reworded = before == {path: file.new for path, file in change.files.items()}
        if is_only_reworded and task.key not in (own.key for own in commits.tasks_of(repository.head)):
            return None
    return task


def _with_unstaged_work(repository: Repository, change: Change, findings: list[Finding]) -> list[Finding]:
    """Rewords the findings about a file that the commit lacks, where the work tree has it changed."""
    lacking = {f.path for f in findings if f.rule in _ASK_FOR_A_CHANGE and f.path and f.path not in change.files}
    on_disk = repository.unstaged_paths(lacking)
    gravest: dict[str, Finding] = {}  # one finding a path: a file that is not staged lacks all that is asked of it
    others = []
    for finding in findings:
        if finding.rule not in _ASK_FOR_A_CHANGE or finding.path is None or finding.path not in on_disk:
            others.append(finding)
        elif finding.path not in gravest or (gravest[finding.path].severity, finding.severity) == ("warning", "error"):
            gravest[finding.path] = finding._replace(
                message=f"{finding.path} is changed on disk, but not staged for this commit",
                help=f"Stage it, from the repository's root: `git add -- {pathspec(finding.path)}`.",
                is_unstaged=True,
            )
    return [*gravest.values(), *others]


def _warnings_of_push(at_push: list[Finding], now: list[Finding]) -> list[Finding]:
    """With `plans_from`, the commit is judged by its own branch's plans, and its push by the reviewed ones."""
    known = {(finding.rule, finding.path) for finding in now}
    step = "Have the plan, as this branch has it, land on a reviewed branch before you push."
    return [
        finding._replace(severity="warning", message=f"the push will be refused: {finding.message}", help=step)
        for finding in at_push
        if finding.severity == "error" and (finding.rule, finding.path) not in known
    ]


def _without_message(repository: Repository, classifier: Classifier, task: Task | None) -> tuple[Identity, str]:
    """The change as the commit of the named task, else the started one, else the best fit."""
    change, task_commits, how = classifier.change, classifier.task_commits, "task"
    if not task and (len(change.parents) > 1 or classifier.is_planning):
        return Identity("merge" if change.merge else "planning"), "no message given: judged by what it changes"
    if not task:
        started = started_task(repository, task_commits.catalog)
        task = started if started and task_commits.takes_commits(started) else classifier.best_fit() or started
        how = "the started task," if task is started else "the best fit, task"
    if not task:
        return classifier.identify(), "no message given, no task started, and no task lists these files"
    subject = task_commits.unused_subject(task)
    identity = Identity("task" if subject or not task.subjects else "follow-up")
    identity.add(task, *([subject] if subject else []))
    if subject:
        change.message = Message(subject)
    return identity, f"no message given: judged as {how} {task.id}; the subject is not checked"

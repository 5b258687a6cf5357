"""Judging a change that is not stored yet: the index, or a patch in a scratch index."""

from onplan.catalog.catalog import require_task
from onplan.change import Change, Entry, Origin, first_of
from onplan.commit_graph import Placement
from onplan.config import ConfigError
from onplan.git.changes import next_parents, staged_change
from onplan.git.repository import Repository
from onplan.git.subtrees import SubtreeMerges
from onplan.history.state import TaskState
from onplan.jobs.branches import LocalBranches
from onplan.jobs.cases import CaseBuilder
from onplan.jobs.governing import Overrides, config_while_broken, reviewed_tips, unseen_reviewed
from onplan.jobs.started import started_plan, started_task
from onplan.judge import Options, judge
from onplan.message import Message
from onplan.plan.model import Task
from onplan.rules.case import Case, Governing, pathspec
from onplan.syntax.git_argv import GitCall
from onplan.verdict import Finding, Report

# The rules whose findings may mean only that a file was left unstaged.
_MAY_MEAN_UNSTAGED = ("diff-stat", "log-row", "given-files", "exact-edits", "content", "checks")


def index_change(repository: Repository, message: Message | None, amend: bool, is_on_disk: bool = False) -> Change:
    """Return what is staged, as the commit that it would be. With `is_on_disk`, the index mirrors the work tree."""
    repository.need_work_tree("checking the index (name a commit or a range instead)")
    origin: Origin = "index"
    if amend:
        origin = "amend"
    elif repository.git_file("SQUASH_MSG") is not None:
        origin = "squash"
    parents = SubtreeMerges(repository, LocalBranches(repository)).own_parents(next_parents(repository, amend))
    return staged_change(repository, message or Message(""), parents, origin, is_on_disk)


def check_new_commit(repository: Repository, message: Message | None, options: Options, call: GitCall | None) -> Report:
    """Judge the commit that git is making. `call` is git's command line, if that can be seen."""

    def check(amend: bool) -> Report:
        return check_change(repository, index_change(repository, message, amend), options, has_message=bool(message))

    report = check(amend=bool(call and call.flags.get("amend")))
    if not report.findings:
        return report
    from onplan.jobs.judged import is_ignored_here  # a clean commit does without it

    if is_ignored_here(repository):
        return Report("staged", [])
    if call is None and not report.ok and repository.head:
        # Nothing else tells an amend from a new commit, so either reading may pass; the range check decides.
        as_amend = check(amend=True)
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
    """Judge a staged change or a patch. `branch` and `task_id` are what the user says it is on, and is for."""
    check = _StagedCheck(repository, change, overrides or Overrides(), branch)
    named = require_task(check.governing.catalog, task_id) if task_id else None
    notes: list[str] = []
    if has_message:
        case = check.case_by_message(named)
    else:
        case, notes = check.case_without_message(named)
    verdict = judge(case, options)
    if verdict.tasks and not verdict.is_guess and case.change.message.subject:
        may_be_by_start = has_message and not named
        if at_push := check.case_at_push(case.change, may_be_by_start):
            verdict.findings += _warnings_of_push(judge(at_push, options).findings, verdict.findings)
    if change.origin == "patch":
        return Report("patch", [verdict], notes)
    if change.is_on_disk:
        return Report("worktree", [verdict], notes)
    verdict.findings = _with_unstaged_work(repository, change, verdict.findings)
    return Report("staged", [verdict], notes)


class _StagedCheck:
    """Finds the config, the plans and the task of one change that is not stored yet."""

    def __init__(self, repository: Repository, change: Change, overrides: Overrides, branch: str | None) -> None:
        self._repository = repository
        self._change = change
        self._plans_from = plans_from = overrides.plans_from
        is_in_checkout = change.origin != "patch"  # a patch has no branch, started plan or cache of its own
        self._placement = Placement(branch)
        if is_in_checkout:
            self._placement = Placement(branch or repository.branch, is_rebasing=repository.is_rebasing)
        started = started_plan(repository) if is_in_checkout and not plans_from else None
        self._builder = builder = CaseBuilder.for_next_commit(repository, change.parents, started, is_in_checkout)
        parent = first_of(change.parents)
        try:
            config = overrides.config or builder.committed.config_at(plans_from or parent)
        except ConfigError as error:
            config = config_while_broken(change, error)
        reviewed = [plans_from] if plans_from else None
        self.governing = builder.with_started_plan(builder.committed.governing(parent, config, reviewed))

    def case_by_message(self, named: Task | None) -> Case:
        classifier = self._builder.classifier(self._change, self.governing, self._placement)
        if named:
            identity = classifier.as_task(named)
        else:
            started = self._started_task_that_applies(self.governing)
            identity = classifier.identify(started)
            if started and identity.is_by_start and self._is_left_behind(started):
                identity = classifier.identify()
        return self._builder.case(self._change, identity, self.governing, self._placement)

    def case_without_message(self, named: Task | None) -> tuple[Case, list[str]]:
        """Return the case as the named task's, else the started one's, else the best fit's, and a note on which."""
        change = self._change
        classifier = self._builder.classifier(change, self.governing, self._placement)
        identity = None if named else classifier.by_files_alone()
        if identity:
            note = "no message given: checked by what it changes"
        else:
            task, how = (named, "task") if named else self._likely_task()
            if task:
                identity = classifier.as_next_commit_of(task)
                note = f"no message given: checked as {how} {task.id}; the subject is not checked"
            else:
                identity = classifier.identify()
                note = "no message given, no task started, and no task lists these files"
        if identity.attributions and identity.attributions[0].subjects:
            change = change.with_message(Message(identity.attributions[0].subjects[0]))
        return self._builder.case(change, identity, self.governing, self._placement), [note]

    def case_at_push(self, change: Change, may_be_by_start: bool) -> Case | None:
        """Return the case that the push will judge, if `plans_from` gives that other plans than this commit has."""
        config = self.governing.config
        if not config.plans_from.patterns or self._plans_from:
            return None
        branches = self._repository.shared_branches()
        if unseen_reviewed(config, branches):
            return None
        tips = reviewed_tips(config, branches, self._repository.default_branch())
        governing = self._builder.committed.governing(first_of(change.parents), config, list(tips.values()))
        started = self._started_task_that_applies(governing) if may_be_by_start else None
        identity = self._builder.classifier(change, governing, self._placement).identify(started)
        return self._builder.case(change, identity, governing, self._placement)

    def _likely_task(self) -> tuple[Task | None, str]:
        """Return the task that a change with no message is most likely for, and how to introduce it in a note."""
        started = started_task(self._repository, self.governing.catalog)
        commits = self._builder.task_commits(self.governing, self._change.parents)
        applies = started and TaskState(started, commits).start_applies_on(self._placement.branch)
        if not started or not applies or self._is_left_behind(started):
            best = self._builder.classifier(self._change, self.governing, self._placement).best_fit()
            if best and (not started or best.key != started.key):
                return best, "the best fit, task"
        return started, "the started task,"

    def _is_left_behind(self, started: Task) -> bool:
        from onplan.jobs.elsewhere import is_done_and_left  # it reads other branches, which most commits do without

        commits = self._builder.task_commits(self.governing, self._change.parents)
        return self._change.origin != "amend" and is_done_and_left(self._repository, started, commits)

    def _started_task_that_applies(self, governing: Governing) -> Task | None:
        """Return the started task, if it applies to this commit."""
        task = None if self._change.is_final else started_task(self._repository, governing.catalog)
        if not task:
            return None
        commits = self._builder.task_commits(governing, self._change.parents)
        if not TaskState(task, commits).start_applies_on(self._placement.branch):
            return None
        head = self._repository.head
        is_amend = self._change.origin == "amend"
        if head and is_amend and _new_entries(self._change) == _new_entries(commits.history.change(head)):
            # Giving an older commit new words does not make it the task's.
            return task if task.key in (own.key for own in commits.tasks_of(head)) else None
        return task


def _new_entries(change: Change) -> dict[str, Entry | None]:
    return {path: file.new for path, file in change.files.items()}


def _with_unstaged_work(repository: Repository, change: Change, findings: list[Finding]) -> list[Finding]:
    """Reword the findings about a file that the commit lacks, where the work tree has it changed."""
    lacking = {f.path for f in findings if f.rule in _MAY_MEAN_UNSTAGED and f.path and f.path not in change.files}
    on_disk = repository.unstaged_paths(lacking)
    gravest: dict[str, Finding] = {}  # one finding a path: a file that is not staged lacks all that is asked of it
    others = []
    for finding in findings:
        if finding.rule not in _MAY_MEAN_UNSTAGED or finding.path is None or finding.path not in on_disk:
            others.append(finding)
        elif finding.path not in gravest or (gravest[finding.path].severity, finding.severity) == ("warning", "error"):
            gravest[finding.path] = finding._replace(
                message=f"{finding.path} is changed on disk, but not staged for this commit",
                help=f"Stage it: `git add -- {pathspec(finding.path)}`.",
                is_unstaged=True,
            )
    return [*gravest.values(), *others]


def _warnings_of_push(at_push: list[Finding], now: list[Finding]) -> list[Finding]:
    """Return a warning for each error that the push will have and the commit has not."""
    known = {(finding.rule, finding.path) for finding in now}
    step = "Have the plan, as this branch has it, land on a reviewed branch before you push."
    return [
        finding._replace(severity="warning", message=f"the push will be refused: {finding.message}", help=step)
        for finding in at_push
        if finding.severity == "error" and (finding.rule, finding.path) not in known
    ]

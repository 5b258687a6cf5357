"""onplan start"""

import argparse
import shlex
import sys
from collections.abc import Iterator

from onplan.base.errors import OnplanError
from onplan.base.text import first_few
from onplan.catalog.consistency import task_faults
from onplan.cli.console import has_colour, say
from onplan.git.repository import Repository
from onplan.git.workspace import uncommitted_paths, worktrees
from onplan.history.commits import TaskCommits
from onplan.history.stops import standing_stop, was_stopped
from onplan.integrations.setup.hook_checks import check_hook
from onplan.jobs import started
from onplan.judge import graded
from onplan.plan.model import Task
from onplan.report.formats.text import Painter, finding_lines
from onplan.report.tasks import task_text
from onplan.rules.branch import may_be_done_on
from onplan.rules.case import stop_step
from onplan.rules.order import unmet_dependencies
from onplan.rules.plan import as_finding
from onplan.scope.scope import Scope
from onplan.verdict import Finding
from onplan.workflow.lint import TreeCheck
from onplan.workflow.starting import task_to_start


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "task", nargs="?", metavar="TASK|FILE", help="a task's id or the end of it, or a plan that is not committed"
    )
    parser.add_argument("--clear", action="store_true", help="forget the started task")


def run(args: argparse.Namespace) -> int:
    if bool(args.task) == args.clear:
        raise OnplanError("name a task (`onplan status` lists them) or a plan file, or pass --clear")
    with Repository() as repository:
        repository.need_work_tree("starting a task")
        if args.clear:
            started.forget(repository)
            say("No task is started now.")
            return 0
        task, task_commits, copy = task_to_start(repository, args.task)
        config = task_commits.config
        findings = graded(
            [f for f in _obstacles(repository, task_commits, task) if config.level(f.rule) != "off"], config, []
        )
        current = started.started_task(repository, task_commits.catalog)
        is_resumed = (current and current.key == task.key) or was_stopped(task, task_commits)  # its work may be here
        dirty = [] if is_resumed else [path for path in uncommitted_paths(repository) if not copy or path != copy.path]
        if dirty:
            findings.append(
                Finding("scope", f"the work tree is not clean: {first_few(dirty)}", "Commit or stash that first.")
            )
        will_start = all(finding.severity != "error" for finding in findings)
        for finding in findings:
            if finding.rule == "plan":
                step = (
                    "Tell whoever wrote the plan; the task can still be done."
                    if will_start
                    else f"The plan is at fault, so {stop_step(task)}"
                )
                finding = finding._replace(help=step)
            print(*finding_lines(finding, Painter(has_colour(sys.stdout))), sep="\n")
        if not will_start:
            say(f"onplan: task {task.id} was not started")
            return 1
        started.remember(repository, task, copy)
        task_commits.catalog.keep_contract(task)
        if stop := standing_stop(task, task_commits):
            say(f"This task was stopped in {stop.commit[:10]}, and its plan has not changed since: {stop.reason}")
        sys.stdout.write(task_text(Scope(task, repository.head_tree, None), config))
        has_log = task.log_row or repository.head_tree.entry(config.log_path)
        log_step = ", add your row with `onplan log`" if has_log else ""
        say(f"Started. Read the plan and do its steps{log_step}, then `git commit`.")
        until = "" if task.dialect.open_ended else "it has its commit, or "
        say(f"Until {until}`onplan start --clear`, your commits are held to it whatever their subjects.")
        if copy:
            say("This plan is not committed, so pushes and CI cannot see it. A copy is kept: later edits do not count.")
        if copy and config.exists and config.level("subject") == "error":
            say("Here every commit needs a task, so the push will be refused unless the plan is committed first.")
        if (hook := check_hook(repository, "commit-msg", "error")).state != "ok":
            say(f"Nothing is enforced yet: {hook.message}. {hook.fix}")
    return 0


def _obstacles(repository: Repository, task_commits: TaskCommits, task: Task) -> Iterator[Finding]:
    if task.branch and not may_be_done_on(task, repository.branch, task_commits.config):
        command = shlex.join(["git", "switch", *([] if repository.branch_tips(task.branch) else ["-c"]), task.branch])
        elsewhere = [folder for folder, branch in worktrees(repository).items() if branch == task.branch]
        command = shlex.join(["cd", elsewhere[0]]) if elsewhere else command  # git would refuse to switch to it
        message = f"this is {repository.branch or 'a detached HEAD'}, but the plan's branch is {task.branch}"
        yield Finding("branch", message, f"Run `{command}`.", plan=task.plan, plan_line=task.branch_line)
    for name, line, _ in unmet_dependencies(task, task_commits):
        yield Finding(
            "order", f"it depends on {name}, which has no commit", "Do that first.", plan=task.plan, plan_line=line
        )
    faults = [*task_faults(task, task_commits.config), *task.contract.unread]
    commits = task_commits.commits_of(task)
    is_loose = not task.dialect.governs  # nobody wrote it to be checked against the tree
    for fault in faults if commits or is_loose else [*faults, *TreeCheck(repository, task_commits, task).faults()]:
        yield as_finding(fault, task.plan)
    if commits and not task_commits.takes_commits(task):
        step = f"More work on it is a follow-up: use a subject of its own and the trailer `Plan-Task: {task.id}`."
        yield Finding("once", f"task {task.id} already has its commit, {commits[0][:10]}", step, severity="warning")

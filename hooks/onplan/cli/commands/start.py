"""onplan start"""

import argparse
import sys

from onplan.base.errors import OnplanError
from onplan.cli.console import has_colour, say
from onplan.git.repository import Repository
from onplan.history.stops import standing_stop
from onplan.integrations.setup.hook_checks import check_hook
from onplan.jobs import started
from onplan.log.location import log_of
from onplan.report.formats.text import Painter, finding_lines
from onplan.report.tasks import task_text
from onplan.rules.case import stop_step
from onplan.scope.scope import Scope
from onplan.workflow.starting import Start, obstacles, task_to_start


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
        start = task_to_start(repository, args.task)
        if not _report_obstacles(repository, start):
            say(f"onplan: task {start.task.id} was not started")
            return 1
        started.remember(repository, start.task, start.commits.catalog, start.copy)
        _brief(repository, start)
    return 0


def _report_obstacles(repository: Repository, start: Start) -> bool:
    """Print what stands in the task's way, and return True if it may be started all the same."""
    findings = obstacles(repository, start)
    may_start = all(finding.severity != "error" for finding in findings)
    if may_start:
        step_for_plan = "Tell whoever wrote the plan; the task can still be done."
    else:
        step_for_plan = f"The plan is at fault, so {stop_step(start.task)}"
    for finding in findings:
        shown = finding._replace(help=step_for_plan) if finding.rule == "plan" else finding
        print(*finding_lines(shown, Painter(has_colour(sys.stdout))), sep="\n")
    return may_start


def _brief(repository: Repository, start: Start) -> None:
    """Print the task, and what to do next."""
    task, commits, copy = start
    config, tree = commits.config, repository.head_tree
    if stop := standing_stop(task, commits):
        say(f"This task was stopped in {stop.commit[:10]}, and its plan has not changed since: {stop.reason}")
    sys.stdout.write(task_text(Scope(task, tree, None), config))
    has_log = task.log_row or tree.entry(log_of(task, config, tree))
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

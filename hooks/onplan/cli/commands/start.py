"""onplan start"""

import argparse
import sys
from collections.abc import Iterator

from onplan.base.errors import OnplanError
from onplan.cli.console import painter_for, say
from onplan.cli.json_output import add_format_option, print_json, wants_json
from onplan.config import Config
from onplan.daily.start import Start, choose, notes_on_sparse_checkout, start_lock
from onplan.git.repository import Repository
from onplan.history.state import TaskState
from onplan.integrations.setup.hook_checks import check_hook
from onplan.jobs import started
from onplan.jobs.cases import commits_at_head
from onplan.log import log_of
from onplan.plan.model import Task
from onplan.report.formats.json_report import finding_data
from onplan.report.formats.text import finding_lines
from onplan.report.tasks import task_data, task_text
from onplan.scope.scope import Scope
from onplan.verdict import Finding


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "task", nargs="?", metavar="TASK|FILE", help="a task's id or the end of it, or a plan file, committed or not"
    )
    parser.add_argument("--next", action="store_true", help="take the first ready task that no other worktree has")
    parser.add_argument("--clear", action="store_true", help="forget the started task")
    add_format_option(parser)


def run(args: argparse.Namespace) -> int:
    if bool(args.task) + args.next + args.clear != 1:
        raise OnplanError("name a task (`onplan status` lists them) or a plan file, or pass --next or --clear")
    with Repository() as repository:
        repository.need_work_tree("starting a task")
        if args.clear:
            started.forget(repository)
            return _report(args, True, None, [], ["No task is started now."])
        with start_lock(repository):
            start, findings, notes = choose(repository, args.task)
            may_start = bool(start) and all(finding.severity != "error" for finding in findings)
            if start and may_start:
                notes += _what_it_replaces(repository, start.task)
                started.remember(repository, start.task, start.commits.catalog, start.copy)
        if not start:
            return _report(args, False, None, [], notes)
        notes += _notes(repository, start) if may_start else [f"onplan: task {start.task.id} was not started"]
        scope = Scope(start.task, repository.head_tree, None)
        return _report(args, may_start, (scope, start.commits.config), findings, notes)


def _what_it_replaces(repository: Repository, task: Task) -> list[str]:
    commits = commits_at_head(repository)
    earlier = started.started_task(repository, commits.catalog)
    if not earlier or earlier.key == task.key:
        return []
    replaces = f"This replaces task {earlier.id} as the started one here."
    return [replaces if TaskState(earlier, commits).is_done else f"{replaces} That task is not done."]


def _report(
    args: argparse.Namespace, ok: bool, brief: tuple[Scope, Config] | None, findings: list[Finding], notes: list[str]
) -> int:
    if wants_json(args):
        return print_json(ok, task=brief and task_data(*brief), findings=list(map(finding_data, findings)), notes=notes)
    paint = painter_for(sys.stdout)
    for finding in findings:
        print(*finding_lines(finding, paint), sep="\n")
    if brief and ok:
        sys.stdout.write(task_text(*brief, paint=paint))
    say(*notes)
    return int(not ok)


def _steps(repository: Repository, task: Task, config: Config) -> str:
    """Return one line with all that the task's commit needs, in order."""
    tree = repository.head_tree
    steps = ["Read the plan and do its steps"]
    if task.box:
        steps.append("tick its box")
    if task.log_row or tree.entry(log_of(task, config, tree)):
        steps.append("add your row with `onplan log`")
    if config.requires_gate:
        steps.append("run `onplan gate`")
    return f"Started. {', '.join(steps)}, then `git commit` and `onplan done`."


def _notes(repository: Repository, start: Start) -> Iterator[str]:
    """Yield what to do next, and what else the implementer should know."""
    task, commits, copy = start
    config = commits.config
    state = TaskState(task, commits)
    if stop := state.stop:
        yield f"This task was stopped in {stop.commit[:10]}, and its plan has not changed since: {stop.reason}"
    if state.is_superseded:
        yield "This task's plan says that it is superseded."
    if not state.takes_commits or state.has_summary:
        yield "This task is done already, so a commit counts as its work only by naming it."
    else:
        yield _steps(repository, task, config)
        if task.is_open_ended and not task.box:
            yield "No commit ends this task: it stays started until `onplan start --clear`."
    if copy:
        yield "This plan is not committed, so pushes and CI cannot see it. A copy is kept: later edits do not count."
    if copy and config.exists and config.level("subject") == "error":
        yield "Here every commit needs a task, so the push will be refused unless the plan is committed first."
    yield from notes_on_sparse_checkout(repository, start)
    hook = check_hook(repository, "commit-msg", "error")
    if hook.state != "ok":
        yield f"Nothing is enforced yet: {hook.message}. {hook.fix}"

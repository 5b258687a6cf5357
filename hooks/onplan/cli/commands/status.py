"""onplan status"""

import argparse
import sys

from onplan.git.repository import Repository
from onplan.git.workspace import uncommitted_paths
from onplan.jobs.cases import commits_at_head
from onplan.jobs.started import started_task
from onplan.report.status import as_json, as_markdown, as_text
from onplan.workflow.status import Status


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--format", choices=("text", "json", "markdown"), default="text")
    parser.add_argument("--all", action="store_true", help="list every task, however many there are")


def run(args: argparse.Namespace) -> int:
    with Repository() as repository:
        task_commits = commits_at_head(repository)
        started = started_task(repository, task_commits.catalog)
        status = Status(task_commits, repository.branch, started, uncommitted_paths(repository) if started else ())
        if repository.is_shallow:
            print("onplan: this clone is shallow, so older tasks may be shown as unfinished", file=sys.stderr)
    render = {"json": as_json, "markdown": as_markdown}.get(args.format)
    sys.stdout.write(render(status) if render else as_text(status, args.all))
    return 0

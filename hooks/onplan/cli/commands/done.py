"""onplan done"""

import argparse
import sys

from onplan.base.text import printable
from onplan.cli.console import has_colour, say
from onplan.cli.json_output import add_format_option, print_json, wants_json
from onplan.daily.done import Done
from onplan.daily.gate_runs import gate_in_json
from onplan.git.repository import Repository
from onplan.report.formats.json_report import finding_data
from onplan.report.formats.text import Painter, finding_lines


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "targets",
        nargs="*",
        metavar="TASK|FILE|FOLDER",
        help="tasks, plans or folders of plans (default: the started task)",
    )
    add_format_option(parser)


def run(args: argparse.Namespace) -> int:
    with Repository() as repository:
        done = Done(repository, args.targets)
    if not wants_json(args):
        _print(done)
        return int(not done.ok)
    tasks = [
        {**key._asdict(), "done": not left, "commits": commits, "left": list(map(finding_data, left))}
        for key, commits, left in done.answers
    ]
    return print_json(done.ok, gate=gate_in_json(done.gate), notes=done.notes, tasks=tasks)


def _print(done: Done) -> None:
    paint = Painter(has_colour(sys.stdout))
    for key, commits, left in done.answers:
        if left:
            print(f"onplan: task {printable(key.id)} is {paint('not done', 'error')}")
            for finding in left:
                print(*finding_lines(finding, paint), sep="\n")
            print()
        else:
            proof = " ".join(oid[:10] for oid in commits) or "its box is ticked, and it has no commit of its own"
            print(f"onplan: task {printable(key.id)} is {paint('done', 'ok')}: {proof}")
    for note in done.notes:
        say(f"onplan: {note}")
    if done.gate:
        say(f"onplan: the gate has {'not passed here' if done.gate == 'not run' else done.gate} on HEAD's files")
    if len(done.answers) > 1:
        finished = sum(not answer.left for answer in done.answers)
        print("onplan:", paint(f"{finished} of {len(done.answers)} tasks done", "ok" if done.ok else "error"))

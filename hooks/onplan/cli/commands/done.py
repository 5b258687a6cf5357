"""onplan done"""

import argparse
import sys
from collections.abc import Iterator

from onplan.base.text import printable
from onplan.cli.console import page, painter_for
from onplan.cli.json_output import add_format_option, print_json, wants_json
from onplan.daily.done import Done
from onplan.daily.gate_runs import gate_in_json
from onplan.git.repository import Repository
from onplan.report.formats.json_report import finding_data
from onplan.report.formats.text import finding_lines
from onplan.report.painter import Painter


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
        page("".join(f"{line}\n" for line in _lines(done, painter_for(sys.stdout))))
        return int(not done.ok)
    tasks = [
        {**key._asdict(), "done": not left, "commits": commits, "left": list(map(finding_data, left))}
        for key, commits, left in done.answers
    ]
    return print_json(done.ok, gate=gate_in_json(done.gate), notes=done.notes, tasks=tasks)


def _lines(done: Done, paint: Painter) -> Iterator[str]:
    for key, commits, left in done.answers:
        if left:
            yield paint.wrap(f"onplan: task {printable(key.id)} is {paint('not done', 'error')}")
            for finding in left:
                yield from finding_lines(finding, paint)
            yield ""
        else:
            proof = " ".join(oid[:10] for oid in commits) or "its box is ticked, and it has no commit of its own"
            yield paint.wrap(f"onplan: task {printable(key.id)} is {paint('done', 'ok')}: {proof}")
    for note in done.notes:
        yield paint.wrap(f"onplan: {printable(note)}")
    if done.gate:
        result = "not passed here" if done.gate == "not run" else done.gate
        yield paint.wrap(f"onplan: the gate has {result} on HEAD's files")
    if len(done.answers) > 1:
        finished = sum(not answer.left for answer in done.answers)
        yield "onplan: " + paint(f"{finished} of {len(done.answers)} tasks done", "ok" if done.ok else "error")
